package verify

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// EffectSlot is the state of one slot of an effect, laid out as the kernel holds it.
// Age and Span count 256ths of a step, and an empty slot has no Span.
type EffectSlot struct {
	Position [3]float32
	Age      int32
	Velocity [3]float32
	Span     int32
}

// mote is an EffectSlot in float64.
type mote struct {
	position, velocity Vec
	age, span          int
}

func (s *EffectSlot) mote() mote {
	return mote{vecAt(s.Position[:], 3, 0), vecAt(s.Velocity[:], 3, 0), int(s.Age), int(s.Span)}
}

// moteErrors bound what float32 may do to a particle.
type moteErrors struct{ position, velocity float64 }

// stepNotes is what else is known of a step.
type stepNotes struct {
	moteErrors
	flightErr float64 // the velocity's, before any contact
	born      bool
	span      int    // of a new life, even if that ended in the step
	contacts  uint32 // a bit for each solid that was hit
	doubtful  bool   // float32 may decide otherwise about one
}

// EffectReference is the float64 twin of effect.wgsl. It is safe for concurrent use.
type EffectReference struct {
	timetable
	effect  *vat.Effect
	source  *scene.Scene
	surface *emittingSurface
	steady  *particleFindings // of single steps
}

// NewEffectReference takes a valid effect, and the model that it emits from, if any.
func NewEffectReference(effect *vat.Effect, source *scene.Scene) (r *EffectReference, err error) {
	r = &EffectReference{timetable: newTimetable(effect), effect: effect, source: source, steady: newParticleFindings()}
	if effect.Emit.Model != "" {
		r.surface, err = newEmittingSurface(&effect.Emit, source)
	}
	return r, err
}

// Step returns slot n once a step has been reached. Step 0 ends at time 0.
func (r *EffectReference) Step(n, step int, before EffectSlot) EffectSlot {
	m := before.mote()
	r.advance(&m, n, step)
	return EffectSlot{particleAt(m.position, 0).Position, int32(m.age), particleAt(m.velocity, 0).Position, int32(m.span)}
}

// CheckStep compares the slots round one step, for the report of CheckFiles. After
// the last slot comes a guard, which must stay zero. The frame is the one that the step leads to.
func (r *EffectReference) CheckStep(ctx context.Context, frame, step int, before, after []EffectSlot) error {
	return inTasks(ctx, len(after), func(first, end int) {
		r.steady.gather(frame, func(t *particleTallies) {
			for t.particle = first; t.particle < end; t.particle++ {
				want, got := before[t.particle].mote(), after[t.particle].mote()
				if t.particle == len(after)-1 {
					t.observe(compareGuard, flagValue(got != mote{}), 0, Vec{}, got.position)
					continue
				}
				notes := r.advance(&want, t.particle, step)
				if notes.doubtful {
					t.nearWall++
					continue
				}
				t.compare(compareLife, Vec{X: float64(want.age), Y: float64(want.span)}, Vec{X: float64(got.age), Y: float64(got.span)}, 0)
				t.compare(compareStep, want.position, got.position, notes.position)
				t.compare(compareVelocity, want.velocity, got.velocity, notes.velocity)
			}
		})
	})
}

func (r *EffectReference) advance(m *mote, n, step int) (notes stepNotes) {
	ticks := stepTicks
	if m.age += stepTicks; m.age >= r.cycle {
		ticks = m.age - r.cycle
		*m, notes.moteErrors = r.born(n, step*stepTicks-ticks)
		m.age, notes.born, notes.span = ticks, true, m.span
	}
	if m.span == 0 || m.age >= m.span {
		*m = mote{age: m.age}
		return notes
	}
	h := float64(ticks) * r.tick
	a, aErr := r.acceleration(m, step, notes.moteErrors)
	eased, x := 0.5, r.effect.Forces.Drag*h
	if x > 1e-6 { // below which the difference is lost
		eased = (x + math.Expm1(-x)) / (x * x)
	}
	notes.position += h*(notes.velocity+h*aErr) + 2*ulp*m.position.length() + moveError*h*(m.velocity.length()+h*a.length())
	notes.velocity += h*aErr + 2*ulp*m.velocity.length() + moveError*h*a.length()
	m.position = m.position.plus(m.velocity.times(h)).plus(a.times(h * h * eased))
	m.velocity, notes.flightErr = m.velocity.plus(a.times(h*(1-x*eased))), notes.velocity
	for i := range r.effect.Collide {
		solid := &r.effect.Collide[i]
		hit := touch(solid, m.position, notes.position)
		if notes.doubtful = notes.doubtful || hit.doubtful; hit.height >= 0 {
			continue
		}
		if notes.contacts |= 1 << i; solid.Kill {
			*m = mote{age: m.age}
			break
		}
		hit.bounce(m, &notes.moteErrors, solid, a, aErr)
	}
	return notes
}

const (
	// curlGain brings the curl near 1: its root mean square is then 0.63.
	curlGain = 16
	// swaySteps is the period of turbulence without a loop.
	swaySteps = 16 * effectStepRate
)

func (r *EffectReference) acceleration(m *mote, step int, errs moteErrors) (a Vec, err float64) {
	f, p := &r.effect.Forces, m.position
	add := func(part Vec, partErr float64) { a, err = a.plus(part), err+partErr+2*moveError*part.length() }
	add(vecOf(f.Gravity), 0)
	add(vecOf(f.Wind).minus(m.velocity).times(f.Drag), f.Drag*(errs.velocity+ulp*vecOf(f.Wind).length()))
	if t := f.Turbulence; t != nil {
		period := swaySteps
		if r.effect.Loop {
			period = r.steps
		}
		radius := t.Change * float64(period*stepTicks) * r.tick / (2 * math.Pi)
		sin, cos := math.Sincos((float64(step%period)/float64(period) - 0.5) * 2 * math.Pi)
		cell, gain := p.times(1/t.Size).plus(Vec{X: cos, Z: sin}.times(radius)), curlGain*t.Strength
		add(noiseField(r.effect.Seed).curlAnalytic(cell).times(gain), math.Abs(gain)*curlError(cell, errs.position/t.Size+2*placingError*radius, false))
	}
	if v := f.Vortex; v != nil {
		from := p.minus(vecOf(v.Position))
		around, fromErr := unit(v.Axis).cross(from), errs.position+ulp*vecOf(v.Position).length()+8*ulp*from.length()
		add(around.times(2*v.Strength*v.Radius/(around.dot(around)+v.Radius*v.Radius)), 2*math.Abs(v.Strength)/v.Radius*fromErr)
	}
	if pull := f.Attractor; pull != nil {
		inward, inwardErr := vecOf(pull.Position).minus(p), errs.position+ulp*vecOf(pull.Position).length()
		add(inward.times(pull.Strength/math.Hypot(inward.length(), pull.Radius)), math.Abs(pull.Strength)/pull.Radius*inwardErr)
	}
	return a, err
}
