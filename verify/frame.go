package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// frameCheck is the comparison of one frame.
type frameCheck struct {
	*Subject
	frameTallies
	passed      [3]passed // as in screened
	clip, index int
	box         *vat.Bounds
	pose        *Pose
	player      *playback
	rig         *rigPose // in place of player
	// reached and values are the boxes round the true positions and offsets.
	reached, values box
	relative        bool
}

// checkVertex is the obvious check of all that a frame has for a vertex.
func (c *Checker) checkVertex(f *frameCheck, part, vertex int) {
	if f.rig != nil {
		c.rig.checkVertex(f, part, vertex)
	} else {
		f.vertex(part, vertex)
	}
}

func (f *frameCheck) vertex(part, vertex int) {
	source := &f.Scene.Parts[part]
	var want Vertex
	f.pose.pose(&want, part, vertex-source.Offset)

	f.reach(vertex, want.Position)
	f.reached.slack = max(f.reached.slack, want.positionErr)

	got, allowed := f.player.position(vertex)
	allowed += want.positionErr
	if err := got.minus(want.Position).length(); f.position.add(err, allowed) {
		f.position.consider(observation{err, allowed, f.index, vertex, want.Position, got})
	}
	f.bounds.checkWithin(f.box, want.Position, allowed, f.index, vertex)

	textures := &f.Manifest.Textures
	if textures.Normal != nil {
		column, row := f.Mesh.cell(vertex)
		x, y, z := f.player.frame.NormalXYZ(column, row)
		if want.flat && want.Normal.dot(Vec{x, y, z}) < 0 {
			want.Normal = want.Normal.times(-1)
		}
		f.direction(&f.normal, textures.Normal.Encoding, vertex, want.Normal, want.normalErr, Vec{x, y, z})
		if f.hasSpare() {
			f.checkSpare(source, vertex)
		}
	}
	if textures.Tangent != nil && source.Tangents != nil {
		stored := vecOf(f.player.frame.Tangent(f.Mesh.cell(vertex)))
		f.direction(&f.tangent, textures.Tangent.Encoding, vertex, want.Tangent, want.tangentErr, stored)
	}
}

func (f *frameCheck) reach(vertex int, position Vec) {
	if f.reached.add(position); f.relative {
		f.values.add(position.minus(vecAt(f.Mesh.Positions, 3, vertex)))
	}
}

func (f *frameCheck) direction(t *tally, encoding vat.Encoding, vertex int, want Vec, wantErr float64, stored Vec) {
	f.compare(t, vertex, want, wantErr, stored, directionStep(encoding, want.Z, wantErr))
}

// With this much rounding (30 degrees) the transform has all but erased a
// direction, and only NaN is wrong.
const undefinedErr = 0.5

// compare tallies a direction that storing may rightly have turned by step.
func (f *frameCheck) compare(t *tally, vertex int, want Vec, wantErr float64, stored Vec, step float64) {
	if (wantErr > undefinedErr || step > undefinedErr) && !math.IsNaN(stored.taxicab()) {
		t.undefined++
		return
	}
	got := stored.times(1 / stored.length())
	allowed := step + 2*wantErr
	if err := got.minus(want).length(); t.add(err, allowed) {
		t.consider(observation{err, allowed, f.index, vertex, want, got})
	}
}

func (s *Subject) hasSpare() bool {
	return s.Manifest.Textures.Normal != nil && s.Manifest.Textures.Normal.Spare != ""
}

func (f *frameCheck) checkSpare(source *scene.Part, vertex int) {
	if source.Spare == nil {
		return
	}
	const allowed = byteStep/2 + 2*ulp
	want, got := float64(source.Spare[vertex-source.Offset]), f.player.frame.Spare(f.Mesh.cell(vertex))
	if err := math.Abs(got - want); f.spare.add(err, allowed) {
		f.spare.consider(observation{err, allowed, f.index, vertex, Vec{X: want}, Vec{X: got}})
	}
}

// checkWithin records only failures: engines cull by these bounds.
func (t *tally) checkWithin(bounds *vat.Bounds, p Vec, allowed float64, frame, vertex int) {
	low, high := &bounds.Min, &bounds.Max
	if p.X >= low[0] && p.Y >= low[1] && p.Z >= low[2] && p.X <= high[0] && p.Y <= high[1] && p.Z <= high[2] {
		return
	}
	nearest := p.clampedTo(bounds)
	if err := nearest.minus(p).length(); err > allowed && t.add(err, allowed) {
		t.consider(observation{err, allowed, frame, vertex, p, nearest})
	}
}
