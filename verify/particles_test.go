package verify

import (
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
)

func flowWith(change func(*vat.ParticleOptions)) *Flow {
	o := vat.DefaultParticles()
	o.InletRadius, o.OutletRadius, o.Length = 1, 11, 10 // a wall at 45 degrees
	change(o)
	return NewFlow(o)
}

func TestAStepIsTheStrideAlongTheCurlPlusTheDrift(t *testing.T) {
	f := flowWith(func(o *vat.ParticleOptions) { o.Shape, o.Step, o.Drift, o.Frequency = vat.ShapeNone, 0.3, 0.5, 2 })
	for n := range 1000 {
		before := f.Start(n)
		after := f.Step(n, 0, before)
		move, curl := after.vec().minus(before.vec()).minus(Vec{X: 0.5}), f.field.curlAnalytic(before.vec().times(2))
		if move.minus(curl.times(0.3/curl.length())).length() > 1e-5 || after.Age() != 1 || after.Jumped() {
			t.Fatalf("particle %d went from %v to %v where the curl is %v", n, before, after, curl)
		}
	}
}

func TestTheWallAndTheEnds(t *testing.T) {
	still := func(wall string) *Flow {
		return flowWith(func(o *vat.ParticleOptions) { o.Step, o.Drift, o.Wall = 0, 0, wall })
	}
	for name, c := range map[string]struct{ from, want Vec }{
		"inside":             {Vec{5, 1, 2}, Vec{5, 1, 2}},
		"the nearest point":  {Vec{2, 0, -5}, Vec{3, 0, -4}},
		"the rim is nearest": {Vec{9, 20, 0}, Vec{10, 11, 0}},
	} {
		before := particleAt(c.from, 7)
		if got := still(vat.WallSlide).Step(0, 0, before); got != particleAt(c.want, 8) {
			t.Errorf("%s: sliding gave %v, want %v", name, got, c.want)
		}
		got := still(vat.WallScatter).Step(0, 0, before)
		p, hit := got.vec(), c.from != c.want
		if p.X != c.want.X || math.Abs(p.length()-c.want.length()) > 1e-5 || (p != c.want) != hit || got.Jumped() != hit || got.Age() != 8 {
			t.Errorf("%s: scattering gave %v, want it on the circle through %v", name, got, c.want)
		}
	}
	for _, x := range []float64{-0.01, 10.01} {
		got := still(vat.WallSlide).Step(0, 0, particleAt(Vec{X: x}, 7))
		if got.Position[0] != 0 || got.vec().length() > 1 || got.Age() != 0 || !got.Jumped() {
			t.Errorf("from x = %g the particle became %v, not reborn at the inlet", x, got)
		}
	}
}

func TestParticlesStartEvenlyThroughTheCone(t *testing.T) {
	f := flowWith(func(o *vat.ParticleOptions) { o.InletRadius = 4 })
	const count = 100_000
	var nearHalf, innerHalf, quadrant float64
	for n := range count {
		p := f.Start(n).vec()
		if p.X < 0 || p.X > 10 || f.beyondWall(p) > 1e-6 {
			t.Fatalf("particle %d starts outside the cone, at %v", n, p)
		}
		nearHalf += flagValue(p.X < 5) / count
		innerHalf += flagValue(math.Hypot(p.Y, p.Z) < f.radiusAt(p.X)/2) / count
		quadrant += flagValue(p.Y > 0 && p.Z < 0) / count
	}
	volumeShare := (7.5*7.5*7.5 - 4*4*4) / (11*11*11 - 4*4*4)
	if got := (Vec{nearHalf, innerHalf, quadrant}); got.minus(Vec{volumeShare, 0.25, 0.25}).length() > 0.007 {
		t.Errorf("the shares in the near half, the inner half and a quadrant are %v, want %g, 0.25, 0.25", got, volumeShare)
	}
}

func TestAGridIsCentredOnTheInlet(t *testing.T) {
	f := flowWith(func(o *vat.ParticleOptions) { o.Grid, o.Count, o.Spacing = [2]int{3, 2}, 6, 0.5 })
	for n, want := range []Vec{{0, -0.25, -0.5}, {0, -0.25, 0}, {0, -0.25, 0.5}, {0, 0.25, -0.5}, {0, 0.25, 0}, {0, 0.25, 0.5}} {
		if got := f.Start(n).vec(); got != want {
			t.Errorf("particle %d starts at %v, want %v", n, got, want)
		}
	}
}

func TestEitherBranchIsAcceptedOnlyNearAWall(t *testing.T) {
	o := flowWith(func(o *vat.ParticleOptions) { o.Count, o.Step, o.Drift, o.Wall = 1, 0, 0, vat.WallScatter }).options
	const tiny, plain = 1e-6, 1e-3
	for name, c := range map[string]struct {
		from, other Vec // other takes the branch that from does not
		accepted    bool
	}{
		"just inside the wall":    {Vec{2, 3 - tiny, 0}, Vec{2, 3 + tiny, 0}, true},
		"just outside the wall":   {Vec{2, 3 + tiny, 0}, Vec{2, 3 - tiny, 0}, true},
		"just before the outlet":  {Vec{X: 10 - tiny}, Vec{X: 10 + tiny}, true},
		"just past the outlet":    {Vec{X: 10 + tiny}, Vec{X: 10 - tiny}, true},
		"clearly inside the wall": {Vec{2, 3 - plain, 0}, Vec{2, 3 + tiny, 0}, false},
		"clearly outside":         {Vec{2, 3 + plain, 0}, Vec{2, 3 - tiny, 0}, false},
		"clearly past the inlet":  {Vec{X: plain}, Vec{X: -tiny}, false},
	} {
		checker := NewParticleChecker(&o.ParticleOptions, Full)
		before, after := particleAt(c.from, 0), checker.flow.Step(0, 0, particleAt(c.other, 0))
		if err := checker.CheckStep(t.Context(), 0, 0, []Particle{before}, []Particle{after}); err != nil {
			t.Fatal(err)
		}
		if r := checker.Report(); r.Passed != c.accepted || float64(r.Particles.NearWall) != flagValue(c.accepted) {
			t.Errorf("%s: passed %t with %d near a wall", name, r.Passed, r.Particles.NearWall)
		}
	}
}

func TestToleranceFollowsTheCurlAndIsUsuallyTight(t *testing.T) {
	f := NewFlow(vat.DefaultParticles())
	const count = 20_000
	var loose, weak, strong float64
	for n := range count {
		p := f.Start(n).vec()
		moved, _ := f.move(p, 0)
		loose += flagValue(moved.allowed > f.options.Step/100) / count
		if curl := f.field.curlAnalytic(p.times(f.options.Frequency)).length(); curl < 0.002 {
			weak = max(weak, moved.allowed)
		} else if curl > 0.05 {
			strong = max(strong, moved.allowed)
		}
	}
	if loose > 0.02 || !(weak > 10*strong && strong > 0) {
		t.Errorf("%g of the tolerances exceed 1%% of a step; a weak curl allows %g and a strong one %g", loose, weak, strong)
	}
}

func TestANaNPositionFailsTheCheck(t *testing.T) {
	o := flowWith(func(o *vat.ParticleOptions) { o.Count = 1 }).options
	checker := NewParticleChecker(&o.ParticleOptions, Full)
	err := checker.CheckStep(t.Context(), 0, 0, []Particle{particleAt(Vec{X: 5}, 0)}, []Particle{particleAt(Vec{X: math.NaN()}, 1)})
	if err != nil || checker.Report().Err() == nil {
		t.Errorf("a NaN passed: %v", err)
	}
}
