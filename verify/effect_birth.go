package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
)

// This is the float64 twin of the births in effect.wgsl.

const (
	effectStepRate = 120 // the least steps in a second
	stepTicks      = 256
)

// timetable says when an effect's particles are born. Each slot has a birth once
// a cycle, and the slots take turns evenly. Times are in ticks.
type timetable struct {
	steps, slots, generations int // in the duration
	cycle, until              int
	tick                      float64 // seconds
}

func newTimetable(e *vat.Effect) timetable {
	emit := &e.Emit
	t := timetable{steps: int(math.Ceil(e.Duration * effectStepRate)), slots: emit.Burst, generations: 1, until: math.MaxInt32}
	if births := emit.Rate * e.Duration; e.Loop && emit.Burst == 0 {
		slots := func(generations int) int { return max(1, int(math.Round(births/float64(generations)))) }
		for next := 2; next <= int(e.Duration/emit.Life[1]); next++ {
			if math.Abs(float64(next*slots(next))-births) <= births/100 {
				t.generations = next
			}
		}
		t.slots, t.steps = slots(t.generations), ceilDiv(t.steps, t.generations)*t.generations
	}
	t.tick = e.Duration / float64(t.steps*stepTicks)
	switch {
	case e.Loop:
		t.cycle = t.steps / t.generations * stepTicks
	case emit.Burst > 0:
		t.cycle = (t.steps + 1) * stepTicks
	default:
		t.slots = int(math.Ceil(emit.Rate * min(emit.Life[1], e.Duration+1.0/effectStepRate)))
		t.cycle = int(math.Ceil(float64(t.slots) / emit.Rate / t.tick))
		t.generations = t.steps*stepTicks/t.cycle + 1
	}
	if emit.Until > 0 {
		t.until = int(math.Ceil(emit.Until / t.tick))
	}
	return t
}

// unborn returns a slot as it is a step before time begins.
func (r *EffectReference) unborn(n int) mote {
	if r.effect.Emit.Burst > 0 {
		n = 0
	}
	return mote{age: r.cycle - stepTicks - n*r.cycle/r.slots}
}

// The draws of a birth.
const (
	drawSpan = iota
	drawSpeed
	drawAim       // and the next
	drawPlace = 4 // and the next four
)

// birthKey stands for the birth in a slot at a time.
type birthKey uint32

func (r *EffectReference) keyOf(n, time int) birthKey {
	return birthKey(scramble(scramble(r.effect.Seed) + uint32(time/r.cycle%r.generations*r.slots+n)))
}

func (k birthKey) random(draw uint32) float64 {
	return float64(scramble(uint32(k)+draw)>>8) / (1 << 24)
}

func unit(v [3]float64) Vec { return vecOf(v).times(1 / vecOf(v).length()) }

// sideways returns a unit vector at right angles to the emitter's direction.
func (r *EffectReference) sideways(share float64) Vec {
	forward, helper := unit(r.effect.Emit.Direction), Vec{Y: 1}
	if d := r.effect.Emit.Direction; math.Abs(d[1]) > math.Abs(d[0]) {
		helper = Vec{X: 1}
	}
	across := unit(helper.cross(forward).Array())
	sin, cos := math.Sincos((share - 0.5) * 2 * math.Pi)
	return across.times(cos).plus(forward.cross(across).times(sin))
}

func (r *EffectReference) tilted(drop, share float64) Vec {
	return unit(r.effect.Emit.Direction).times(1 - drop).plus(r.sideways(share).times(math.Sqrt(drop * (2 - drop))))
}

// born returns a new particle before it has moved, and what float32 may do to it.
func (r *EffectReference) born(n, time int) (m mote, errs moteErrors) {
	if time >= r.until {
		return m, errs
	}
	emit, key := &r.effect.Emit, r.keyOf(n, time)
	least, most := uint32(math.Round(emit.Life[0]/r.tick)), uint32(math.Round(emit.Life[1]/r.tick))
	m.span = int(least + scramble(uint32(key)+drawSpan)%(most-least+1))
	drop := key.random(drawAim) * (1 - math.Cos(emit.Spread*math.Pi/180))
	speed := emit.Speed[0] + key.random(drawSpeed)*(emit.Speed[1]-emit.Speed[0])
	m.velocity, errs.velocity = r.tilted(drop, key.random(drawAim+1)).times(speed), speed*2*placingError
	if drop > 1 { // 2 - drop cancels
		errs.velocity += speed * 4 * ulp / math.Sqrt(max(2-drop, ulp))
	}
	u := Vec{key.random(drawPlace), key.random(drawPlace + 1), key.random(drawPlace + 2)}
	switch emit.Shape {
	case "sphere":
		m.position = r.tilted(2*key.random(drawPlace+3), key.random(drawPlace+4)).times(emit.Radius * max(u.X, u.Y, u.Z))
	case "box":
		m.position = Vec{(u.X - 0.5) * emit.Size[0], (u.Y - 0.5) * emit.Size[1], (u.Z - 0.5) * emit.Size[2]}
	case "disc":
		m.position = r.sideways(u.Y).times(emit.Radius * math.Sqrt(u.X))
	case "cone":
		m.position = r.sideways(key.random(drawAim + 1)).times(emit.Radius * math.Sqrt(key.random(drawAim)))
	case "mesh":
		r.surface.launch(&m, &errs, r.surface.spot(key), float64(time%(r.generations*r.cycle))*r.tick)
	}
	errs.position += 2*placingError*(emit.Radius+vecOf(emit.Size).length()) + 2*ulp*(m.position.length()+vecOf(emit.Position).length())
	m.position = m.position.plus(vecOf(emit.Position))
	return m, errs
}
