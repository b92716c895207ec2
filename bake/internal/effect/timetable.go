// Package effect is the mode that simulates the particles of an effect's file.
package effect

import (
	"math"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

const (
	// stepRate is the least steps in a second. The frame rate has no say in it.
	stepRate = 120
	// ticks divide a step, so that births and deaths are whole numbers.
	ticks = 256
)

// timetable gives every slot a birth once a cycle, with the slots evenly in turn.
// So a kernel needs no list of free slots.
type timetable struct {
	*vat.Effect
	steps, slots, generations int // in the duration
	cycle                     int // ticks
}

func newTimetable(e *vat.Effect) timetable {
	t := timetable{Effect: e, steps: int(math.Ceil(e.Duration * stepRate)), slots: e.Emit.Burst, generations: 1}
	switch longest := e.Emit.Life[1]; {
	case e.Emit.Burst > 0 && e.Loop:
		t.cycle = t.steps * ticks
	case e.Emit.Burst > 0:
		t.cycle = (t.steps + 1) * ticks
	case e.Loop: // as many whole cycles as leave the rate within 1%
		births := e.Emit.Rate * e.Duration
		for t.generations = int(e.Duration / longest); ; t.generations-- {
			t.slots = max(1, int(math.Round(births/float64(t.generations))))
			if t.generations == 1 || math.Abs(float64(t.slots*t.generations)-births) <= births/100 {
				break
			}
		}
		each := kernel.CeilDiv(t.steps, t.generations)
		t.steps, t.cycle = each*t.generations, each*ticks
	default:
		t.slots = int(math.Ceil(e.Emit.Rate * min(longest, e.Duration+1.0/stepRate)))
		t.cycle = int(math.Ceil(float64(t.slots) / e.Emit.Rate / t.tick()))
		t.generations = 1 + t.steps*ticks/t.cycle
	}
	return t
}

// tick is in seconds.
func (t *timetable) tick() float64 { return t.Duration / float64(t.steps*ticks) }

// phase returns the tick of a slot's first birth.
func (t *timetable) phase(n int) int {
	if t.Emit.Burst > 0 {
		return 0
	}
	return n * t.cycle / t.slots
}

// unborn returns a slot before step 0, which ends at time 0.
func (t *timetable) unborn(n int) verify.EffectSlot {
	return verify.EffectSlot{Age: int32(t.cycle - ticks - t.phase(n))}
}

// lastStep ends the duration. A loop first runs for a period, to fill its slots.
func (t *timetable) lastStep() int {
	if t.Loop {
		return 2 * t.steps
	}
	return t.steps
}

// locate returns the first step that ends at or after a frame, and the share of a step by which it is late.
func (t *timetable) locate(frame, frames int) (step int, late float64) {
	left := (frames - 1 - frame) * t.steps
	return t.lastStep() - left/(frames-1), float64(left%(frames-1)) / float64(frames-1)
}

// sample returns where a particle is so long before the end of a step. One that is born or
// dies in that step is not shown.
func sample(before, after *verify.EffectSlot, late float64) (position [3]float64, shown bool) {
	for axis, end := range after.Position {
		position[axis] = float64(end) + late*(float64(before.Position[axis])-float64(end))
	}
	return position, after.Span > 0 && (late == 0 || after.Age >= ticks)
}
