package pose

import (
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

// drifting bakes particles that go along +X by a unit a frame, at a frame a second.
func drifting(t *testing.T, encoding vat.Encoding, change func(*vat.ParticleOptions)) *vat.Bake {
	o, dir := vat.DefaultParticles(), t.TempDir()
	o.Step, o.Drift, o.Frames, o.Warmup, o.Count = 0, 1, 5, 0, 40
	change(o)
	job := bake.ParticleJob{Dir: dir, Options: vat.Options{ParticleOptions: o, FPS: 1, Position: encoding, MaxSize: 24}, Verify: verify.Off}
	must(bake.Particles(t.Context(), nil, job, bake.Workgroups{}))(t)
	return must(playback.Open(dir))(t)
}

func TestParticlesDrift(t *testing.T) {
	for _, encoding := range vat.RolePosition.Encodings() {
		b := drifting(t, encoding, func(o *vat.ParticleOptions) { o.Count, o.Grid, o.Spacing, o.Shape = 3, [2]int{1, 3}, 2, vat.ShapeNone })
		p := posed(t, b, "", 2.25)[0]
		for n := range 3 {
			at := vectorAt(p.positions, n)
			wantNear(t, string(encoding), vector{at[0], math.Hypot(at[1], at[2])}, vector{2.25, 2 * math.Abs(float64(n-1))}, stepOf(b))
			wantNear(t, "age", vector{float64(p.ages[n])}, vector{2.25}, b.MaxAge/math.MaxUint8)
		}
		if r := written(t, b.Dir, Options{Time: 4}); r.Points != 3 || r.Hidden != 0 || len(r.Warnings) != 0 {
			t.Errorf("at the greatest age: %+v", r)
		}
	}
}

func TestAParticleWaitsForItsJump(t *testing.T) {
	const length = 6
	b := drifting(t, vat.F32, func(o *vat.ParticleOptions) { o.Length, o.Warmup = length, 20 })
	before, between, waiting := posed(t, b, "", 1)[0], posed(t, b, "", 1.5)[0], 0
	for n := range b.Elements {
		want := vectorAt(before.positions, n)
		if want[0]+1 > length {
			waiting++
		} else {
			want[0] += 0.5
		}
		wantNear(t, "position", vectorAt(between.positions, n), want, stepOf(b))
	}
	if waiting == 0 || waiting == b.Elements {
		t.Errorf("%d of %d particles jump", waiting, b.Elements)
	}
	if r := written(t, b.Dir, Options{Time: 2 - 1e-9}); r.Frame != 2 {
		t.Errorf("a time that is frame 2 but for rounding is at %v", r.Frame)
	}
}

func TestReleasedParticles(t *testing.T) {
	b := must(playback.Open(testenv.Path(t, "testdata", "v1", "particles")))(t)
	frame := must(b.ReadFrame(3))(t)
	for _, output := range []string{"a.obj", "a.ply"} {
		got := load(t, written(t, b.Dir, Options{Time: 0.1, Output: output}).File)[0].Position
		if len(got) != 3*b.Elements {
			t.Fatalf("%s has %d points, want %d", output, len(got)/3, b.Elements)
		}
		for n := range b.Elements {
			wantNear(t, output, vectorAt(got, n), frame.Position(n, 0), 0x1p-19) // a float32 step at the cone's length
		}
	}
}
