package verify

import "math"

// stepTime is the time of a frame: a share of the way through the step that is to be reached.
type stepTime struct {
	step  int
	share float64 // above 0, and up to 1
}

func (r *EffectReference) timeOf(frame, frames int) stepTime {
	step := ceilDiv(frame*r.steps, frames-1)
	at := stepTime{step, 1 - float64(step*(frames-1)-frame*r.steps)/float64(frames-1)}
	if r.effect.Loop { // the first period fills the slots
		at.step += r.steps
	}
	return at
}

// since returns the steps from the moment to the end of a step.
func (m stepTime) since(step int) float64 { return float64(step-m.step) + 1 - m.share }

// stride is a slot before and after its latest step.
type stride struct{ before, after mote }

func (s *stride) at(share float64) Vec {
	return s.after.position.plus(s.before.position.minus(s.after.position).times(1 - share))
}

// effectPath follows one slot in float64, from the start of time.
type effectPath struct {
	stride
	next int // the step to reach
	// These describe the latest life.
	bornAt, birthAge, span int
	rounding               moteErrors // summed over its steps
	shadows                *shadows
	shown                  bool // whether the frame before has it
	ended                  bool // whether an earlier frame has it dead
}

func (r *EffectReference) follow(p *effectPath, n int) {
	p.before = p.after
	notes := r.advance(&p.after, n, p.next)
	if notes.born {
		*p = effectPath{stride: p.stride, next: p.next, bornAt: p.next, birthAge: p.after.age, span: notes.span}
	}
	p.rounding.position += notes.position + p.rounding.velocity*stepTicks*r.tick
	p.rounding.velocity += notes.flightErr
	p.next++
}

// shadows show how far forces and solids can magnify rounding. Beside the exact particle
// go six that are each pushed one way, in every step, by the most that float32 could do.
type shadows struct {
	strides [7]stride
	next    int
	parted  bool // one has hit other solids than the exact one, or gone its own way
}

// spread brings a path's shadows up to it, and returns how far from it rounding could lead.
func (r *EffectReference) spread(p *effectPath, n int, share float64) (spread float64) {
	if p.shadows == nil {
		p.shadows = &shadows{next: p.bornAt}
		for i := range p.shadows.strides {
			p.shadows.strides[i].after.age = p.birthAge + r.cycle - stepTicks
		}
	}
	s := p.shadows
	for ; s.next < p.next && !s.parted; s.next++ {
		var exact stepNotes
		for i := range s.strides {
			shadow := &s.strides[i]
			shadow.before = shadow.after
			notes := r.advance(&shadow.after, n, s.next)
			if i == 0 {
				exact = notes
				continue
			}
			push, m := axes[i%3].times(float64(i%2*2-1)), &shadow.after
			m.position, m.velocity = m.position.plus(push.times(exact.position)), m.velocity.plus(push.times(exact.flightErr))
			s.parted = s.parted || notes.contacts != exact.contacts || exact.doubtful
		}
	}
	for i := range s.strides[1:] {
		spread = math.Hypot(spread, s.strides[i+1].at(share).minus(s.strides[0].at(share)).length())
	}
	// Beyond a part of an eddy, paths are unrelated, and six of them bound nothing.
	if t := r.effect.Forces.Turbulence; t != nil && spread > t.Size/4 {
		s.parted = true
	}
	return spread
}
