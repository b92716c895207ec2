package scene

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/retarget"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Correction takes a channel of another file's joint to the model's. With the values t, q
// and s under the nodes Above, the model's are Shift + Reach Turn t, Turn q Axes, and Size
// times s along Axes. Of a scale above, only the mean of its axes reaches s.
type Correction struct {
	// Above has the translation, rotation and scale of nodes that the model lacks, from the top.
	Above       [][3]Channel
	Turn, Axes  [4]float64
	Reach, Size float64
	Shift       [3]float64
}

// Lender is a borrowed clip as its own file has it.
type Lender struct {
	Nodes    []Node
	Channels []Channel
	// Placement takes the file's world to the model's.
	Placement [16]float64
	Joints    []LentJoint
}

// LentJoint pairs a node of the model with the lender's: each is the joint's index and its parent's.
type LentJoint struct {
	Model, File [2]int
	// Spread is the angle by which the model's bone is built otherwise. Without a parent,
	// the joint is the hips, and it is how far their places may be apart.
	Spread float64
}

// borrowing moves the clips of one file, whose loader it has, onto the model.
type borrowing struct {
	*loader
	model               *Scene
	modelFile           *input
	modelBind, fileBind *retarget.Skeleton
	names               retarget.Names
	given               map[int]int
	fit                 *retarget.Result // nil if keys apply as they are
	warned              bool
}

func (l *loader) borrow(lender *loader, given []*givenJoint, carrying map[int]bool) (clips []Clip) {
	if lender.Run(lender.readNodes, lender.linkParents, lender.orderNodes, lender.readSkins); lender.Err != nil {
		return nil
	}
	b := &borrowing{loader: lender, model: l.scene, modelFile: l.input, modelBind: l.bindSkeleton(carrying), fileBind: lender.bindSkeleton(nil)}
	for _, clip := range lender.Clips {
		for _, channel := range clip.Channels {
			if channel.Skip == "" && lender.InRange(channel.Place+".node", "nodes", channel.Node, len(lender.Nodes)) && paths[channel.Path] <= Scale {
				b.fileBind.Nodes[channel.Node].Keyed = true
			}
		}
	}
	if l.adoptHelpers(lender.input, retarget.MatchNames(b.modelBind, b.fileBind, b.givenPairs(given)).Targets) {
		b.modelBind = l.bindSkeleton(carrying)
	}
	b.Run(func() { b.matchNodes(given) }, func() {
		clips = (&clipReader{input: lender.input, nodes: lender.scene.Nodes, morphs: b.morphs}).readAll()
	}, func() { b.checkMatches(clips) }, b.checkRivals, func() { b.reconcile(clips) })
	for i := 0; i < len(clips) && b.Err == nil; i++ {
		b.move(&clips[i])
	}
	if b.Err == nil && !slices.ContainsFunc(clips, func(clip Clip) bool { return len(clip.Channels) > 0 }) {
		b.Failf("animations: no channel applies to the model; use clips made for this rig")
	}
	if b.Err == nil {
		l.scene.Notes = append(l.scene.Notes, source.Printable(b.Path+": "+b.describe()))
	}
	return clips
}

func (b *borrowing) reconcile(clips []Clip) {
	markMotion(b.fileBind, clips)
	var err error
	b.fit, err = retarget.Reconcile(b.modelBind, b.fileBind, b.names.Targets, func(node int) (starts []mgl64.Mat4) {
		for i := range clips {
			if len(clips[i].Channels) > 0 {
				starts = append(starts, firstPose(b.scene.Nodes, tracksOf(&clips[i]), node))
			}
		}
		return starts
	})
	if err != nil {
		b.Failf("animations: %v; use clips made for this rig, pair the joint with another with ‹mapJoints› FROM=TO, or leave it still with ‹mapJoints› FROM=", err)
	} else if b.fit != nil && b.fit.RollsAssumed {
		b.Warnf("its joints have other axes than the model's, and it has no skin to tell its bind pose from the pose that it was saved in, so limbs may be rolled wrongly; export it with its skin, or saved in the model's bind pose")
	}
}

// move puts a clip's channels on the model's nodes.
func (b *borrowing) move(clip *Clip) {
	own, tracks, settled := clip.Channels, tracksOf(clip), clipTracks{}
	clip.Channels = nil
	add := func(node int, channel Channel) {
		if channel.Node = node; !settled.has(node, channel.Path) {
			settled[[2]int{node, int(channel.Path)}], clip.Channels = channel, append(clip.Channels, channel)
			if channel.Path <= Scale {
				b.model.Nodes[node] = b.model.Nodes[node].Split()
			}
		}
	}
	if b.fit != nil && len(own) > 0 {
		for _, joint := range b.fit.Joints {
			for _, channel := range b.channelsOf(joint, tracks) {
				add(joint.Model, channel)
			}
		}
		clip.Lender = b.lender(own, tracks)
	}
	for _, channel := range own {
		if target := b.names.Targets[channel.Node]; target >= 0 && (b.fit == nil || channel.Path > Scale) {
			add(target, b.byTargetNames(channel))
		}
	}
}

// channelsOf returns what drives a joint. One without keys stands as it does in the file.
func (b *borrowing) channelsOf(joint *retarget.Joint, tracks clipTracks) (channels []Channel) {
	fix := &Correction{Turn: arrayOf(joint.Turn), Axes: arrayOf(joint.Axes), Reach: joint.Reach, Size: joint.Size, Shift: joint.Shift}
	for _, node := range joint.Above {
		fix.Above = append(fix.Above, tracks.of(b.scene.Nodes, node))
	}
	same := mgl64.QuatIdent()
	stands := joint.Turn.Mul(quatOf(b.scene.Nodes[joint.File].Split().Rotation)).Mul(joint.Axes)
	atRest := math.Abs(stands.Dot(quatOf(b.model.Nodes[joint.Model].Split().Rotation))) > 1-1e-10
	own, saved := mgl64.Vec3(b.model.Nodes[joint.Model].Split().Translation), mgl64.Vec3(b.scene.Nodes[joint.File].Split().Translation)
	inPlace := joint.Travels || joint.Turn.Rotate(saved).Mul(joint.Reach).Add(joint.Shift).Sub(own).Len() <= 1e-3*own.Len()+1e-6
	plain := [...]bool{
		Translation: joint.Turn == same && joint.Reach == 1 && joint.Shift == mgl64.Vec3{},
		Rotation:    joint.Turn == same && joint.Axes == same,
		Scale:       joint.Axes == same && joint.Size == 1,
	}
	for path, channel := range tracks.of(b.scene.Nodes, joint.File) {
		if fix.Above != nil || !plain[path] {
			channel.Correction = fix
		}
		if fix.Above != nil || tracks.has(joint.File, channel.Path) || channel.Path == Rotation && !atRest || channel.Path == Translation && !inPlace {
			channels = append(channels, channel)
		}
		if channel.Path == Scale && !b.warned && shears(&channel, joint.Axes) {
			b.warned = true
			b.Warnf("joint %s is scaled unevenly along axes that the model's joint lacks, so that scale is only approximated; export both files with the same joint axes", b.nameOf(joint.File))
		}
	}
	return channels
}

// shears reports whether a scale is uneven along axes that lie between some others.
func shears(scale *Channel, axes mgl64.Quat) bool {
	const slack = 0.01
	turn := axes.Mat4()
	askew := slices.ContainsFunc(turn[:], func(v float64) bool { return math.Abs(v-math.Round(v)) > slack })
	for key := 0; key < len(scale.Times) && askew; key++ {
		if value := scale.value(key); slices.Max(value)-slices.Min(value) > slack {
			return true
		}
	}
	return false
}

func (b *borrowing) lender(channels []Channel, tracks clipTracks) *Lender {
	if b.fit.Placement == nil {
		return nil
	}
	lender := &Lender{Nodes: b.scene.Nodes, Channels: channels, Placement: *b.fit.Placement}
	for _, joint := range b.fit.Joints {
		if joint.Bone {
			lender.Joints = append(lender.Joints, LentJoint{[2]int{joint.Model, joint.Parent.Model}, [2]int{joint.File, joint.Parent.File}, joint.Spread})
		} else if joint == b.fit.Hips && joint.Parent == nil && tracks.has(joint.File, Translation) {
			lender.Joints = append(lender.Joints, LentJoint{[2]int{joint.Model, -1}, [2]int{joint.File, -1}, joint.Spread})
		}
	}
	return lender
}

// describe says what was matched, corrected and left still.
func (b *borrowing) describe() string {
	matched, loosely := 0, 0
	for node, target := range b.names.Targets {
		if target >= 0 && (b.fileBind.Nodes[node].Keyed || b.modelBind.Nodes[target].Joint) {
			if matched++; b.names.Loosely[node] {
				loosely++
			}
		}
	}
	said := []string{fmt.Sprintf("matched %d of its nodes", matched)}
	if loosely > 0 {
		said[0] += fmt.Sprintf(", %d of them past prefixes, case and separators", loosely)
	}
	still, _ := b.stillJoints()
	if fit := b.fit; fit == nil {
		said = append(said, "used the keys as they are, since the files have no bones to compare")
	} else {
		said, still = append(said, describeFit(fit)...), append(still, fit.Dropped...)
	}
	if len(still) > 0 {
		said = append(said, "left still: "+b.modelNames(still))
	}
	return strings.Join(said, "; ")
}

func describeFit(fit *retarget.Result) (said []string) {
	var corrected []string
	if math.Abs(fit.Units-1) > 1e-3 && !fit.OtherProportions {
		corrected = append(corrected, fmt.Sprintf("the units, by %.4g", fit.Units))
	}
	if fit.OtherPlacement {
		corrected = append(corrected, "the transform above the skeleton")
	}
	if fit.OtherAxes > 0 {
		corrected = append(corrected, fmt.Sprintf("the axes of %d joints", fit.OtherAxes))
	}
	if corrected != nil {
		said = append(said, "corrected "+strings.Join(corrected, ", and "))
	}
	if fit.OtherProportions {
		said = append(said, fmt.Sprintf("kept the model's bone lengths, and scaled the travel by %.4g", fit.Travel))
	}
	return said
}
