package verify

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
)

// particlesPerTask is under a millisecond of reference steps.
const particlesPerTask = 4096

// ParticleChecker checks a running simulation. Paths are chaotic, so it never
// follows one: it takes single steps from the simulation's own state.
//
// Its methods take the particles that Pick chose for the same frame, and are
// safe for concurrent use.
type ParticleChecker struct {
	flow      *Flow
	sample    sample
	everyStep bool
	findings  *particleFindings
	// CheckClaims sets these.
	manifest *vat.Manifest
	claimErr error
}

// NewParticleChecker returns a checker for a simulation with valid options.
func NewParticleChecker(o *vat.ParticleOptions, coverage Coverage) *ParticleChecker {
	return &ParticleChecker{
		findings: newParticleFindings(), flow: NewFlow(o), sample: newSample(coverage, o.Count, o.Frames),
		everyStep: coverage == Full || o.Count*o.StepsBefore(o.Frames-1) <= AutoLimit,
	}
}

// Wants reports whether a step is to be checked. A sample has one step of each
// frame, and takes the substeps in turn.
func (c *ParticleChecker) Wants(step int) bool {
	o := &c.flow.options
	return c.everyStep || step >= o.StepsBefore(-1) && step%o.Substeps == step/o.Substeps%o.Substeps
}

// Pick copies the particles that are checked in a frame.
func (c *ParticleChecker) Pick(frame int, particle func(n int) Particle) []Particle {
	picked, n := make([]Particle, c.sample.perFrame), c.sample.first(frame)
	for i := range picked {
		picked[i], n = particle(n), c.sample.next(n)
	}
	return picked
}

// each visits some of a frame's picks, with their particle in the tallies.
func (c *ParticleChecker) each(frame, first, end int, visit func(t *particleTallies, pick int)) {
	c.findings.gather(frame, func(t *particleTallies) {
		t.particle = (c.sample.first(frame) + first*c.sample.stride) % c.sample.vertices
		for pick := first; pick < end; pick++ {
			visit(t, pick)
			t.particle = c.sample.next(t.particle)
		}
	})
}

// CheckStart checks frame 0's picks before the first step.
func (c *ParticleChecker) CheckStart(picked []Particle) {
	c.each(0, 0, len(picked), func(t *particleTallies, i int) {
		t.compare(compareStart, c.flow.startPosition(t.particle), picked[i].vec(), c.flow.placing)
		t.compare(compareLife, Vec{}, lifeVec(picked[i]), 0)
	})
}

func lifeVec(p Particle) Vec { return Vec{X: float64(p.Age()), Y: flagValue(p.Jumped())} }

// CheckStep checks one of the steps that lead to a frame, on every core.
func (c *ParticleChecker) CheckStep(ctx context.Context, frame, step int, before, after []Particle) error {
	return inTasks(ctx, len(before), func(first, end int) {
		c.each(frame, first, end, func(t *particleTallies, i int) {
			var found outcomes
			c.flow.outcomes(&found, t.particle, step, before[i].vec(), 0)
			t.noteDoubts(&found)
			got := after[i].vec()
			best, _ := found.nearest(got, func(end *outcome) bool { return c.flow.lifeAfter(end, step, before[i]) == after[i].Life })
			t.compare(compareStep, best.position, got, best.allowed)
			t.compare(compareLife, lifeVec(Particle{Life: c.flow.lifeAfter(best, step, before[i])}), lifeVec(after[i]), 0)
		})
	})
}

func inTasks(ctx context.Context, particles int, task func(first, end int)) error {
	return parallel.For(ctx, ceilDiv(particles, particlesPerTask), func(i int) error {
		task(i*particlesPerTask, min((i+1)*particlesPerTask, particles))
		return nil
	})
}

// CheckGuard checks the record that lies where particle n would, after the last
// of a buffer. It starts as zero, and only a thread that should be idle can change it.
func (c *ParticleChecker) CheckGuard(frame, n int, guard Particle) {
	c.findings.gather(frame, func(t *particleTallies) {
		t.particle = n
		t.observe(compareGuard, flagValue(guard != Particle{}), 0, Vec{}, guard.vec())
	})
}

// ageStep is the error of a stored age as a share of maxAge: half a byte's
// step, and three roundings on the way to it.
const ageStep = 0.5/math.MaxUint8 + 3*ulp

// CheckTexels checks a decoded frame against the state that was packed into it.
func (c *ParticleChecker) CheckTexels(m *vat.Manifest, frame int, state []Particle, decoded *vat.Frame) {
	allowed, stepSeconds := PositionStep(m.Textures.Position), stepSeconds(m)
	c.each(frame, 0, len(state), func(t *particleTallies, i int) {
		column, row := cellOf(m.Layout, t.particle)
		t.compare(comparePosition, state[i].vec(), vecOf(decoded.Position(column, row)), allowed)
		t.checkBounds(&m.Clips[0].Bounds, state[i].vec(), 0)
		share, jumped := decoded.Age(column, row)
		t.compare(compareAge, Vec{X: min(float64(state[i].Age())*stepSeconds, m.MaxAge)}, Vec{X: share * m.MaxAge}, ageStep*m.MaxAge)
		t.compare(compareJump, Vec{X: flagValue(state[i].Jumped())}, Vec{X: flagValue(jumped)}, 0)
	})
}

func stepSeconds(m *vat.Manifest) float64 {
	return 1 / (float64(m.Options.FPS) * float64(m.Options.Substeps))
}

// CheckClaims checks what the bake says beside its texels, and its cards if it has
// any. Call it before Report, which has the outcome.
func (c *ParticleChecker) CheckClaims(m *vat.Manifest, request *vat.Options, meshPath string) {
	if c.manifest, c.claimErr = m, checkParticleManifest(m, request); c.claimErr == nil {
		c.claimErr = checkCards(m, meshPath)
	}
}

// Report sums up what was checked so far.
func (c *ParticleChecker) Report() *Report {
	o := &c.flow.options
	report := c.findings.report(string(vat.KindParticles), int64(c.sample.perFrame)*int64(o.Frames), int64(o.Count)*int64(o.Frames),
		"single steps against the float64 reference, and decoded texels against the state")
	if report.refute(c.claimErr); c.manifest != nil && report.Checked == report.Total {
		report.refute(c.findings.checkMeasures(c.manifest, 0)...)
	}
	return report
}
