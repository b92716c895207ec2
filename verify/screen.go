package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// screens is false only in the test that holds screening against the obvious check.
var screens = true

// passed sums up values that were screened. Only the worst of them is looked at again.
type passed struct {
	count, vertex int
	squares, most float64
}

// screening is what the lanes found of one quantity in one batch.
type screening struct {
	values        *lanes.Lane // in the order of their size; nil if there are none
	most, squares float64
}

func (p *passed) add(b *batch, found screening) {
	if found.values == nil {
		return
	}
	if found.most > p.most || p.count == 0 {
		lane := 0
		for lane < b.count-1 && found.values[lane] != found.most {
			lane++
		}
		p.most, p.vertex = found.most, b.first+lane
	}
	p.count, p.squares = p.count+b.count, p.squares+found.squares
}

// screen checks one frame of the batch, and sets its errors. It passes a batch whose
// values are all within a part of their tolerances that is quick to work out. Any
// other goes to the obvious check, which alone can fail a value.
func (s *scan) screen(at *instant, f *frameCheck, errors *lanes.Errors) {
	b, source := s.batch, s.batch.pieces[0].Part
	normals, tangents := s.Manifest.Textures.Normal != nil, s.Manifest.Textures.Tangent != nil && source.Tangents != nil
	if at.rig != nil {
		normals, tangents = source.HasNormals, source.Tangents != nil
	}
	slack := b.source.Pose(&s.truth, b.morph(&s.source, &s.morphed, at.truth, true), jointsOf(at.truth.palette), tangents)
	played := &s.played[0]
	if at.rig != nil {
		b.played.Pose(played, at.rig.morph(b, &s.mesh, &s.morphed, true), jointsOf(at.rig.joints), tangents)
	} else {
		played = s.decoded(at.from)
	}
	position, reached := screening{values: &errors.Length}, extentOf(b.count, &s.truth.Position, &zeros)
	position.most, position.squares = lanes.Compare(b.count, errors, s.base, &played.Position, &played.Position, 0, &s.truth.Position)
	clean := screens && s.positionsPass(f, position, played) && s.boundsPass(f, &reached)
	var normal, tangent screening
	if clean && normals {
		normal, clean = s.screenDirections(f, vat.RoleNormal, &s.chords[0], &s.truth.Normal, &played.Normal)
	}
	if clean && tangents {
		tangent, clean = s.screenDirections(f, vat.RoleTangent, &s.chords[1], &s.truth.Tangent, &played.Tangent)
	}
	if !clean {
		for lane := range b.count {
			piece, _ := b.pieceOf(lane)
			s.checkVertex(f, piece.part, b.first+lane)
		}
		return
	}
	f.passed[0].add(b, position)
	f.passed[1].add(b, normal)
	f.passed[2].add(b, tangent)
	reached.slack = slack
	f.reached.merge(&reached)
	if s.relative {
		f.values.merge(new(extentOf(b.count, &s.truth.Position, s.base)))
	}
	for i := 0; i < len(b.pieces) && s.hasSpare(); i++ {
		for p, v := &b.pieces[i], 0; v < p.count; v++ {
			f.checkSpare(p.Part, b.first+p.lane+v)
		}
	}
}

func (s *scan) positionsPass(f *frameCheck, found screening, played *lanes.Surface) bool {
	if math.IsNaN(found.squares) {
		return false
	} else if f.rig != nil {
		return found.most <= s.Manifest.Rig.MaxError
	}
	for lane := 0; lane < s.batch.count && found.most > f.player.step; lane++ {
		beyond := found.values[lane] - s.truth.Slack[lane]
		if beyond <= f.player.step || f.player.halfBones && beyond <= f.player.step+played.Slack[lane] {
			continue
		}
		if _, allowed := f.player.position(s.batch.first + lane); !(beyond <= allowed) {
			return false
		}
	}
	return true
}

func (s *scan) boundsPass(f *frameCheck, reached *box) bool {
	stored := box{low: vecOf(f.box.Min), high: vecOf(f.box.Max)}
	if stored.holds(reached.low) && stored.holds(reached.high) {
		return true
	}
	for lane := 0; lane < s.batch.count && f.rig == nil; lane++ {
		if p := laneVec(&s.truth.Position, lane); !stored.holds(p) && !(p.clampedTo(f.box).minus(p).length() <= f.player.step+s.truth.Slack[lane]) {
			return false
		}
	}
	return f.rig == nil
}

func (s *scan) screenDirections(f *frameCheck, role vat.Role, chords *lanes.Lane, want, got *lanes.Vectors) (found screening, clean bool) {
	var encoding vat.Encoding
	if found.values = chords; f.rig == nil {
		encoding = s.Manifest.Textures.Normal.Encoding // and the tangents'
		f.player.decodeDirections(got, s.batch, role, encoding)
	}
	if found.most, found.squares = lanes.Chords(s.batch.count, chords, want, got); math.IsNaN(found.squares) {
		return found, false
	}
	if s.rig != nil {
		return found, math.Sqrt(found.most) <= s.rig.leastStep(role)
	}
	// Of the steps of an encoding that rebuilds z, that at the poles is the least.
	least := directionStep(encoding, 1, 0)
	for lane := 0; lane < s.batch.count && !(found.most <= least*least); lane++ {
		if direction := laneVec(want, lane); !(chords[lane] <= least*least || math.Sqrt(chords[lane]) <= directionStep(encoding, direction.Z/direction.length(), 0)) {
			return found, false
		}
	}
	return found, true
}

// tallyPassed adds the screened values to a frame's tallies, with the worst of each
// quantity as the obvious check finds it.
func (c *Checker) tallyPassed(f *frameCheck) {
	for i, screened := range f.passed {
		if screened.count == 0 {
			continue
		}
		again := *f
		again.frameTallies = frameTallies{}
		c.checkVertex(&again, c.partOf(screened.vertex), screened.vertex)
		worst := again.screened()[i]
		worst.count, worst.squares, worst.undefined = int64(screened.count), screened.squares, 0
		f.screened()[i].merge(worst)
	}
}

func (t *frameTallies) screened() [3]*tally { return [...]*tally{&t.position, &t.normal, &t.tangent} }
