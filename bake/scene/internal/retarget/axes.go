package retarget

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

const (
	// Bones within samePose on average stand alike, whatever the build of the characters.
	samePose = 20 * degree
	// sameBuild is how far a joint's bones may be from the other's, once its axes are known.
	sameBuild = 30 * degree
	// Past widestSwing, a bone's roll cannot be told from its direction.
	widestSwing = 65 * degree
	rounding    = 0.02 * degree
)

// comparePoses finds how the bind poses differ, apart from a turn of the whole.
func (p *pairing) comparePoses() {
	var arrows []arrow
	for _, j := range p.bones {
		own, other := p.offsets(j)
		arrows = append(arrows, arrow{other, own, own.Len()})
	}
	p.overall = mgl64.QuatIdent()
	for _, start := range slices.Concat([]quat{p.following()}, rightAngles()) {
		if misfit(start, arrows) < misfit(p.overall, arrows)-degree {
			p.overall = start
		}
	}
	p.overall = swing(p.overall, arrows)
	p.meanPose = misfit(p.overall, arrows)
	for i := range arrows {
		p.worstPose = max(p.worstPose, misfit(p.overall, arrows[i:i+1]))
	}
}

// arrows returns a joint's bones in its own space, from the model's to the file's. No pose changes those.
func (p *pairing) arrows(j *Joint) (arrows []arrow) {
	for _, bone := range j.bones {
		inModel, inFile := p.passed(bone)
		length, _ := p.lengths(bone)
		arrows = append(arrows, arrow{originOf(p.model.product(append(inModel, bone.Model))), originOf(p.file.product(append(inFile, bone.File))), length})
	}
	return arrows
}

// findAxes gives each joint the axes that make the bind poses agree and its bones point
// as the file's do. It keeps the file's own where another pose would explain the difference.
func (p *pairing) findAxes() error {
	same := mgl64.QuatIdent()
	boned, strange := 0, 0
	for _, j := range p.Joints {
		if arrows := p.arrows(j); arrows != nil {
			if boned++; misfit(same, arrows) > sameBuild {
				strange++
			}
		}
	}
	explained := rounding
	switch foreign := 4*strange > boned; {
	case foreign:
	case p.model.Bound && p.file.Bound:
		explained += min(2*p.worstPose, 45*degree)
	case p.worstPose > degree:
		explained = 180 * degree
	}
	var ends []*Joint
	for _, j := range p.Joints {
		if j.aligned = j.alignedAbove(p.overall); j.bones != nil {
			if err := p.turnAxes(j, explained); err != nil {
				return err
			}
		} else if !p.leadsToHips(j) {
			ends = append(ends, j)
		}
	}
	// Without a skin, only the other joints tell an end's axes from its pose.
	if !p.file.Bound && p.OtherAxes == 0 {
		return nil
	}
	for _, j := range ends {
		_ = p.turnAxes(j, explained) // only bones can fail
	}
	return nil
}

// leadsToHips reports whether a joint moves vertices only through the hips.
func (p *pairing) leadsToHips(j *Joint) bool {
	for above := p.Hips.Parent; above != nil; above = above.Parent {
		if above == j {
			return true
		}
	}
	return false
}

func (j *Joint) alignedAbove(overall quat) quat {
	if j.Parent == nil {
		return overall
	}
	return j.Parent.aligned
}

func (p *pairing) turnAxes(j *Joint, explained float64) error {
	own, other, arrows, same := p.model.turns[j.Model], p.file.turns[j.File], p.arrows(j), mgl64.QuatIdent()
	bound := j.alignedAbove(p.overall).Mul(other).Conjugate().Mul(own)
	j.Axes = bound
	if arrows != nil {
		j.Axes = swing(bound, arrows)
	}
	switch {
	case angleOf(j.Axes) <= explained && (arrows == nil || misfit(same, arrows) <= sameBuild):
		j.Axes = same
	case arrows != nil && misfit(j.Axes, arrows) > sameBuild:
		return fmt.Errorf("the bones of joint %s spread in other directions than the model's, by %.0f degrees", p.name(j), misfit(j.Axes, arrows)/degree)
	case len(arrows) == 1 && angleApart(bound, j.Axes) > widestSwing:
		return fmt.Errorf("joint %s has other axes than the model's, and its bone points %.0f degrees away in the bind pose, so its roll is unknown", p.name(j), angleApart(bound, j.Axes)/degree)
	default:
		p.OtherAxes++
	}
	j.aligned = own.Mul(other.Mul(j.Axes).Conjugate())
	return nil
}

// savedAtAStart reports whether the file's joints stand as at the start of one of its clips.
func (p *pairing) savedAtAStart(starts func(node int) []matrix) bool {
	alike := slices.Repeat([]bool{true}, len(starts(p.Hips.File)))
	for _, j := range p.bones {
		for clip, start := range starts(j.File) {
			pose, _ := similarityOf(start) // a squashed start is still near enough
			alike[clip] = alike[clip] && angleApart(pose.turn, p.file.turns[j.File]) < degree
		}
	}
	return slices.Contains(alike, true)
}
