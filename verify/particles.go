package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
)

// Particle is the state of one particle, laid out as the kernels hold it.
type Particle struct {
	Position [3]float32
	// Life is Age, with Jumped in its top bit.
	Life uint32
}

const jumpedBit = 1 << 31

// Age returns the steps since the particle's birth.
func (p Particle) Age() int { return int(p.Life &^ jumpedBit) }

// Jumped reports a rebirth or a scatter since the previous frame.
func (p Particle) Jumped() bool { return p.Life&jumpedBit != 0 }

func (p Particle) vec() Vec { return vecAt(p.Position[:], 3, 0) }

func particleAt(v Vec, life uint32) Particle {
	return Particle{[3]float32{float32(v.X), float32(v.Y), float32(v.Z)}, life}
}

// Flow is the float64 reference of a particle simulation, and the twin of
// particles.wgsl. It is safe for concurrent use.
type Flow struct {
	options flowOptions
	field   noiseField
	slope   float64 // radius gained over a unit of length
	placing float64 // the tolerance of a point that is placed, not moved
}

// NewFlow returns the reference for valid options.
func NewFlow(options *vat.ParticleOptions) *Flow {
	o := *options
	return &Flow{
		options: flowOptions{o}, field: noiseField(o.Seed), slope: (o.OutletRadius - o.InletRadius) / o.Length,
		placing: placingError*max(o.InletRadius, o.OutletRadius, o.GridRadius()) + 2*ulp*o.Length,
	}
}

// Step returns particle n after a step. Steps count from 0, warm-up included.
func (f *Flow) Step(n, step int, before Particle) Particle {
	var found outcomes
	f.outcomes(&found, n, step, before.vec(), 0)
	return particleAt(found.list[0].position, f.lifeAfter(&found.list[0], step, before))
}

// outcome is one way in which a step may end.
type outcome struct {
	position       Vec
	allowed        float64 // distance from position
	reborn, jumped bool
}

// outcomes has the exact end of a step first. More follow only where the
// particle lands so close to a wall or an end that float32 may decide otherwise.
type outcomes struct {
	list  [3]outcome
	count int
	// undirected is set where the curl is too small to have a direction.
	undirected bool
}

func (o *outcomes) add(next outcome) {
	o.list[o.count] = next
	o.count++
}

func (f *Flow) lifeAfter(end *outcome, step int, before Particle) uint32 {
	life := before.Life + 1
	if end.reborn {
		life = 0
	} else if step%f.options.Substeps == 0 {
		life &^= jumpedBit
	}
	if end.jumped {
		life |= jumpedBit
	}
	return life
}

// outcomes steps from a position that is known to within fromErr.
func (f *Flow) outcomes(found *outcomes, n, step int, from Vec, fromErr float64) {
	o, when := &f.options, uint32(step)
	if period := uint32(o.Period()); period > 0 {
		if when %= period; f.randomBits(n, atStart, drawPhase)%period == when {
			found.add(f.birth(n, when))
			return
		}
	}
	var moved outcome
	moved, found.undirected = f.move(from, fromErr)
	if o.Shape == vat.ShapeNone {
		found.add(moved)
		return
	}
	x := moved.position.X
	outside := max(-x, x-o.Length)
	if outside > 0 {
		found.add(f.birth(n, when))
	}
	if outside <= moved.allowed {
		f.meetWall(found, moved, n, when)
	}
	if outside <= 0 && outside > -moved.allowed {
		found.add(f.birth(n, when))
	}
}

// move follows the field and the drift, with no regard for the cone.
func (f *Flow) move(from Vec, fromErr float64) (moved outcome, undirected bool) {
	o := &f.options
	p, differences := from.times(o.Frequency), o.Curl == vat.CurlDifference
	var curl Vec
	if differences {
		curl = f.field.curlDifference(p)
	} else {
		curl = f.field.curlAnalytic(p)
	}
	const leastCurl = 1e-15 // the root of the kernel's LEAST_SQUARE
	length, err := max(curl.length(), leastCurl), curlError(p, fromErr*o.Frequency, differences)
	moved.position = from.plus(curl.times(o.Step / length)).plus(Vec{X: o.Drift})
	moved.allowed = fromErr + o.Step*directionError(length, err) + moveError*(from.length()+o.Step+math.Abs(o.Drift))
	return moved, err >= length
}

// beyondWall returns how far a point is outside the cone's side, at right angles to it.
func (f *Flow) beyondWall(p Vec) float64 {
	return (math.Sqrt(p.Y*p.Y+p.Z*p.Z) - f.radiusAt(p.X)) / math.Sqrt(1+f.slope*f.slope)
}

// meetWall adds the ends of a move that stays between the inlet and the outlet.
func (f *Flow) meetWall(found *outcomes, moved outcome, n int, when uint32) {
	p, beyond, doubt := moved.position, f.beyondWall(moved.position), moved.allowed+f.placing
	if beyond <= 0 {
		found.add(moved)
	}
	if beyond > -doubt {
		// Moving points to a convex shape never parts them, so the tolerance carries over.
		x := min(max(p.X+beyond*f.slope/math.Sqrt(1+f.slope*f.slope), 0), f.options.Length)
		onWall := outcome{position: p, allowed: doubt}
		if f.options.Wall == vat.WallScatter {
			onWall.position, onWall.jumped = f.onCircle(x, f.radiusAt(x), n, when), true
		} else if beyond > 0 {
			shrink := f.radiusAt(x) / max(math.Sqrt(p.Y*p.Y+p.Z*p.Z), math.SmallestNonzeroFloat32)
			onWall.position = Vec{x, p.Y * shrink, p.Z * shrink}
		}
		found.add(onWall)
	}
	if beyond > 0 && beyond <= doubt {
		found.add(moved)
	}
}

// nearest returns the outcome that best explains a position, of those that fit
// what else is known. If none fits, it returns the exact one and false.
func (o *outcomes) nearest(got Vec, fits func(*outcome) bool) (best *outcome, fitted bool) {
	excess := func(end *outcome) float64 { return got.minus(end.position).length() - end.allowed }
	best = &o.list[0]
	for i := range o.count {
		if end := &o.list[i]; fits(end) && (!fitted || excess(best) > 0 && excess(end) < excess(best)) {
			best, fitted = end, true
		}
	}
	return best, fitted
}
