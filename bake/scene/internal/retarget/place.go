package retarget

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// findAbove finds the transforms above the skeletons. If one stretches or mirrors, no
// world is common to both, and it reports false and takes both away.
func (p *pairing) findAbove() bool {
	top := p.Hips
	for top.Parent != nil {
		top = top.Parent
	}
	inModel, inFile := p.passed(top)
	var modelKeeps, fileKeeps bool
	p.aboveModel, modelKeeps = similarityOf(p.model.product(inModel))
	if p.aboveFile, fileKeeps = similarityOf(p.file.product(inFile)); modelKeeps && fileKeeps {
		return true
	}
	p.size /= sizeOf(p.model.product(inModel))
	for skeleton, nodes := range map[*Skeleton][]int{p.model: inModel, p.file: inFile} {
		for _, i := range nodes {
			if node := &skeleton.Nodes[i]; !node.Keyed {
				node.Translation, node.Rotation, node.Scale = vec{}, mgl64.QuatIdent(), vec{1, 1, 1}
				node.Saved = node.local()
			}
		}
		skeleton.pose()
	}
	p.aboveModel = similarity{turn: mgl64.QuatIdent(), size: 1}
	p.aboveFile = p.aboveModel
	return false
}

// following returns the turn with which the skeleton follows what is above it in the model.
func (p *pairing) following() quat { return p.aboveModel.turn.Mul(p.aboveFile.turn.Conjugate()) }

// compareLengths finds the units from the typical bone, and the travel from the legs.
func (p *pairing) compareLengths() {
	const rounding, leastLeg = 1e-3, 0.1 // of the skeleton's size
	var ratios []float64
	foot := p.bones[0]
	for _, j := range p.bones {
		own, other := p.lengths(j)
		if ratios = append(ratios, own/other); p.model.place(j.Model).Y() < p.model.place(foot.Model).Y() {
			foot = j
		}
	}
	slices.Sort(ratios)
	p.Units = ratios[len(ratios)/2]
	p.OtherProportions = slices.ContainsFunc(p.bones, func(j *Joint) bool {
		own, other := p.lengths(j)
		return math.Abs(own-p.Units*other) > rounding*p.size
	})
	if p.Travel = p.Units; !p.OtherProportions {
		return
	}
	leg := p.bones
	if p.model.place(foot.Model).Y() < p.model.place(p.Hips.Model).Y()-leastLeg*p.size {
		// The first bone crosses the pelvis, and adds nothing to a stride.
		for leg = []*Joint{foot}; !foot.Parent.Travels && !foot.Parent.Parent.Travels; {
			foot = foot.Parent
			leg = append(leg, foot)
		}
	}
	var inModel, inFile float64
	for _, j := range leg {
		own, other := p.lengths(j)
		inModel, inFile = inModel+own, inFile+other
	}
	p.Travel = inModel / inFile
}

// place picks where clips play: as in their own world, or turned and moved with the
// bind pose. The clips' first poses, of the hips, have the last word.
func (p *pairing) place(starts []matrix) {
	const clearlyWorse, nearRightAngle = 45 * degree, 10 * degree
	same, turn := mgl64.QuatIdent(), p.following()
	if p.meanPose < samePose {
		for _, other := range rightAngles() {
			apart := angleApart(other, p.overall)
			if apart < angleApart(turn, p.overall)-rounding && (apart < nearRightAngle || angleOf(other) == 0) {
				turn = other
			}
		}
	}
	// Returns how far the hips start from the model's, in angle and in place.
	start := func(s similarity) (angle, distance float64) {
		for _, hips := range starts {
			pose, _ := similarityOf(hips) // a squashed start is still near enough
			angle += angleApart(s.turn.Mul(pose.turn).Mul(p.Hips.Axes), p.model.turns[p.Hips.Model]) / float64(len(starts))
			distance += s.point(pose.shift).Sub(p.model.place(p.Hips.Model)).Len() / float64(len(starts))
		}
		return angle, distance
	}
	turned, _ := start(similarity{turn: turn})
	if unturned, _ := start(similarity{turn: same}); turned > unturned+clearlyWorse {
		turn = same
	}
	own := similarity{turn: turn, size: p.Travel}
	p.placement = own
	p.placement.shift = p.aboveModel.shift.Sub(own.point(p.aboveFile.shift))
	_, moved := start(p.placement)
	if _, unmoved := start(own); unmoved < moved {
		p.placement = own
	}
	if p.Placement != nil {
		*p.Placement = p.placement.matrix()
	}
	const noise = 1e-5
	p.OtherPlacement = angleApart(p.aboveModel.turn, p.aboveFile.turn) > noise || angleOf(turn) > noise ||
		math.Abs(p.aboveModel.size/p.aboveFile.size-1) > noise || p.aboveModel.shift.Sub(p.aboveFile.shift).Len() > noise*p.size
	// What leads to the hips moves no vertex itself, and is best left at rest.
	for j := p.Hips.Parent; j != nil; j = j.Parent {
		if j.Axes = turn.Mul(p.file.turns[j.File]).Conjugate().Mul(p.model.turns[j.Model]); angleOf(j.Axes) < rounding {
			j.Axes = same
		}
	}
}
