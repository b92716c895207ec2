package retarget

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// Joint is a node of the model that a node of the file drives. With the file's
// translation t, rotation q and scale s under the nodes Above, the model's are
// Shift + Reach Turn t, Turn q Axes, and Size s along the new axes.
type Joint struct {
	Model, File int
	// Above has the file's nodes up to the next joint, from the top, if clips move any.
	Above       []int
	Turn, Axes  quat
	Reach, Size float64
	Shift       vec
	// A Bone hangs from its Parent at a length that says how the skeleton is built, and
	// Spread is the angle by which the model's points elsewhere. For the hips it is how far
	// they may be moved to keep the feet on the ground.
	Parent *Joint
	Bone   bool
	Spread float64

	bones []*Joint
	used  bool // vertices follow it, or something under it
	// Travels is set from the top down to the hips, whose places are not lengths of bones.
	Travels bool
	aligned quat // takes its bind pose in the file to that in the model, in the world
}

// Result is the joints, parents first, and what was found of the skeletons.
type Result struct {
	Joints []*Joint
	Hips   *Joint // the topmost with bones
	// Dropped has the model's idle nodes that hang elsewhere in the file.
	Dropped []int
	// Units takes the file's lengths to the model's, and Travel does that for the hips.
	Units, Travel float64
	// Placement takes the file's world to the model's. It is nil if no such transform keeps shapes.
	Placement *matrix
	// These tell what differs between the skeletons.
	OtherProportions, OtherPlacement bool
	OtherAxes                        int // joints
	// RollsAssumed is set if those had to be told from a file that was saved in a pose.
	RollsAssumed bool
}

// pairing is the work of Reconcile.
type pairing struct {
	Result
	model, file *Skeleton
	bones       []*Joint
	size        float64 // of the model's skeleton
	// overall takes the file's bind pose nearest to the model's, which leaves its bones
	// so far from the model's, at most and on average.
	overall             quat
	worstPose, meanPose float64
	// aboveModel and aboveFile are the transforms above the skeletons.
	placement, aboveModel, aboveFile similarity
}

// Reconcile returns nil if the skeletons have no bone in common to judge by. starts
// gives a node's transform in the file's world at the start of each clip.
func Reconcile(model, file *Skeleton, targets []int, starts func(node int) []mgl64.Mat4) (*Result, error) {
	p := &pairing{model: model, file: file}
	model.pose()
	file.pose()
	astray := p.link(targets)
	if p.findBones(); len(p.bones) == 0 {
		return nil, nil
	}
	if astray != nil {
		return nil, astray
	}
	if !p.findAbove() {
		starts = func(int) []matrix { return nil }
	} else {
		p.Placement = new(matrix)
	}
	p.compareLengths()
	p.comparePoses()
	if err := p.findAxes(); err != nil {
		return nil, err
	}
	p.RollsAssumed = p.OtherAxes > 0 && !file.Bound && (p.worstPose > 2*degree || p.savedAtAStart(starts))
	p.place(starts(p.Hips.File))
	for _, j := range p.Joints {
		if err := p.bridge(j); err != nil {
			return nil, err
		}
	}
	return &p.Result, nil
}

func (p *pairing) name(j *Joint) string {
	if j == nil {
		return "no joint"
	}
	return fmt.Sprintf("%q", p.file.Nodes[j.File].Name)
}

// link makes the joints, and returns an error for the first that hangs elsewhere in the file.
func (p *pairing) link(targets []int) (astray error) {
	sources, used := map[int]int{}, make([]bool, len(p.model.Nodes))
	for i, target := range slices.Backward(targets) {
		if target >= 0 && (p.file.Nodes[i].Keyed || p.model.Nodes[target].Joint) {
			sources[target] = i
		}
	}
	for _, i := range slices.Backward(p.model.Order) {
		node := &p.model.Nodes[i]
		if used[i] = used[i] || node.Carries; used[i] && node.Parent >= 0 {
			used[node.Parent] = true
		}
	}
	byFile, nearest, needed := map[int]*Joint{}, map[int]*Joint{}, map[int]bool{}
	for target, source := range sources {
		needed[source] = used[target]
	}
	for _, i := range p.model.Order {
		nearest[i] = nearest[p.model.Nodes[i].Parent]
		source, driven := sources[i]
		if !driven {
			continue
		}
		j := &Joint{Model: i, File: source, Axes: mgl64.QuatIdent(), Parent: nearest[i], used: used[i]}
		above := p.file.Nodes[source].Parent
		for above >= 0 && byFile[above] == nil && !needed[above] {
			above = p.file.Nodes[above].Parent
		}
		switch {
		case above < 0 && j.Parent == nil || j.Parent != nil && above == j.Parent.File:
			p.Joints, byFile[source], nearest[i] = append(p.Joints, j), j, j
		case !j.used:
			p.Dropped = append(p.Dropped, i)
		case astray == nil:
			other := (*Joint)(nil)
			if above >= 0 {
				other = &Joint{File: above}
			}
			astray = fmt.Errorf("joint %s hangs from %s here, and from %s in the model", p.name(j), p.name(other), p.name(j.Parent))
		}
	}
	return astray
}

// findBones keeps the offsets that are long enough to have a direction, and that no clip changes.
func (p *pairing) findBones() {
	const shortest = 0.01 // of the skeleton's size
	children := map[*Joint]int{}
	for _, j := range p.Joints {
		if j.used {
			children[j.Parent]++
		}
	}
	for _, j := range p.Joints {
		above := j.Parent
		j.Travels = above == nil || above.Travels && !p.model.Nodes[above.Model].Carries && children[above] == 1 && j.used && (children[j] > 0 || p.file.Nodes[j.File].Slides)
	}
	lengths := map[*Joint]float64{} // from the hips
	for _, j := range p.Joints {
		if !j.Travels && j.used {
			own, _ := p.lengths(j)
			lengths[j] = lengths[j.Parent] + own
			p.size = max(p.size, lengths[j])
		}
	}
	for _, j := range p.Joints {
		if j.Travels || !j.used || p.file.Nodes[j.File].Slides {
			continue
		}
		if own, other := p.lengths(j); own > shortest*p.size && other > 0 {
			j.Bone, p.bones, j.Parent.bones = true, append(p.bones, j), append(j.Parent.bones, j)
		}
	}
	if len(p.bones) > 0 {
		for p.Hips = p.bones[0]; !p.Hips.Travels; {
			p.Hips = p.Hips.Parent
		}
	}
}

// offsets returns the way from a joint's parent to it, in the world.
func (p *pairing) offsets(j *Joint) (model, file vec) {
	return p.model.place(j.Model).Sub(p.model.place(j.Parent.Model)), p.file.place(j.File).Sub(p.file.place(j.Parent.File))
}

func (p *pairing) lengths(j *Joint) (model, file float64) {
	own, other := p.offsets(j)
	return own.Len(), other.Len()
}

// passed returns the nodes of each skeleton between a joint and its parent.
func (p *pairing) passed(j *Joint) (model, file []int) {
	if j.Parent == nil {
		return p.model.between(-1, j.Model), p.file.between(-1, j.File)
	}
	return p.model.between(j.Parent.Model, j.Model), p.file.between(j.Parent.File, j.File)
}

// bridge sets all of a joint but its axes.
func (p *pairing) bridge(j *Joint) error {
	across, own, other := p.placement, &p.model.Nodes[j.Model], &p.file.Nodes[j.File]
	if above := j.Parent; above != nil {
		across = similarity{turn: above.Axes.Conjugate(), size: p.Units * sizeOf(p.file.world[above.File]) / sizeOf(p.model.world[above.Model])}
		if j.Travels {
			across.size *= p.Travel / p.Units
		}
	}
	inModel, inFile := p.passed(j)
	still, folded := p.file.savedProduct(inFile), Inverse(p.model.savedProduct(inModel)).Mul4(across.matrix())
	bound := mgl64.TransformCoordinate(other.Translation, Inverse(p.model.product(inModel)).Mul4(across.matrix()).Mul4(p.file.product(inFile)))
	j.Size = math.Cbrt(math.Abs(own.Scale[0] * own.Scale[1] * own.Scale[2] / (other.Scale[0] * other.Scale[1] * other.Scale[2])))
	if other.Swells && math.Abs(math.Log2(j.Size)) < 1 { // it was saved in a pose
		j.Size = 1
	}
	if slices.ContainsFunc(inFile, func(node int) bool { return p.file.Nodes[node].Keyed }) {
		j.Above, j.Size = inFile, j.Size/sizeOf(still)
	} else {
		folded = folded.Mul4(still)
	}
	before, keepsShapes := similarityOf(folded)
	if !keepsShapes {
		return fmt.Errorf("the nodes just above joint %s are stretched or mirrored in one file and not in the other", p.name(j))
	}
	j.Turn, j.Reach, j.Shift = before.turn, before.size, before.shift
	const noise, mostLift = 1e-5, 0.2 // of the skeleton's size
	size := p.size * sizeOf(own.local()) / sizeOf(p.model.world[j.Model])
	gap := own.Translation.Sub(bound)
	keepsLength := !j.Travels && (!other.Slides || p.OtherProportions)
	standsOnItsFeet := j == p.Hips && p.OtherProportions && p.meanPose < samePose && gap.Len() < mostLift*size
	if keepsLength || standsOnItsFeet {
		j.Shift = j.Shift.Add(gap)
	}
	if j == p.Hips {
		j.Spread = mostLift * p.size
	}
	for i, arrow := range p.arrows(j) {
		j.bones[i].Spread = angleBetween(j.Axes.Rotate(arrow.from), arrow.to)
	}
	// The same skeleton keeps the very same keys.
	if angleOf(j.Turn) < noise {
		j.Turn = mgl64.QuatIdent()
	}
	for _, factor := range []*float64{&j.Reach, &j.Size} {
		if math.Abs(*factor-1) < noise {
			*factor = 1
		}
	}
	if j.Shift.Len() < noise*size {
		j.Shift = vec{}
	}
	return nil
}
