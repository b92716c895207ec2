package fbx

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// How far linear keys may stray from the curves that they follow.
const (
	relativeTolerance = 1e-4 // of a scale, of a full morph weight, and of a translation's range
	angleTolerance    = 2e-4 // radians: 0.2 mm at the end of a limb of 1 m
	// A translation's tolerance stays between these, in metres. The finest keeps noise from adding keys.
	finestLength, coarsestLength = 1e-6, 1e-4
	shortestSpan                 = 1.0 / 8192 // seconds
	// widestTurn of Euler angles in one span, in degrees, keeps whole turns from passing unseen.
	widestTurn = 90
)

// track is one channel in the making.
type track struct {
	node  int
	path  string
	width int
	unit  float64 // for a translation: metres of the world in one of its own
	// direct says that only its keys matter: it is a sum of straight curves, or its
	// Euler angles only spell quaternions.
	direct   bool
	curves   []*curve
	evaluate func(time float64, to *sample)

	times, values []float32
	flips         bool // its Euler angles leap where its orientation hardly changes
}

type sample struct {
	time    float64
	value   []float64
	degrees mgl64.Vec3 // the Euler angles that went into it
}

// sampler halves the spans between a track's keys until straight lines fit them.
type sampler struct {
	*track
	afford    func(numbers int) bool
	tolerance float64 // of a translation
	probe     sample
	spare     [][]float64
	debt      int // numbers that afford has not been told of
	exhausted bool
}

// sample fills in the keys, unless afford refuses their cost first.
func (k *track) sample(t *take, afford func(numbers int) bool) {
	keys := 0
	for _, c := range k.curves {
		keys += len(c.times)
	}
	if !afford(keys) {
		return
	}
	times, jumps := t.moments(k.curves)
	if !afford(len(times) * (k.width + len(k.curves))) {
		return
	}
	k.times, k.values = make([]float32, 0, len(times)), make([]float32, 0, len(times)*k.width)
	s := &sampler{track: k, afford: afford, probe: sample{value: make([]float64, k.width)}}
	if k.path == "translation" && !k.direct {
		s.tolerance = s.lengthTolerance(times)
	}
	from := s.at(times[0])
	s.keep(from)
	for _, time := range times[1:] {
		jump := len(jumps) > 0 && jumps[0] == time
		if jump {
			jumps, time = jumps[1:], math.Nextafter(time, math.Inf(-1))
		}
		to := s.at(time)
		k.flips = k.flips || k.path == "rotation" && !k.direct && flips(from, to)
		s.follow(from, to)
		s.spare, from = append(s.spare, from.value), to
		if jump {
			from.time = math.Nextafter(time, math.Inf(1))
			k.evaluate(from.time, &from)
			s.keep(from)
		}
	}
	afford(s.debt)
}

func (s *sampler) at(time float64) sample {
	s.probe.time = time
	s.evaluate(time, &s.probe)
	made := s.probe
	if last := len(s.spare) - 1; last >= 0 {
		s.probe.value, s.spare = s.spare[last], s.spare[:last]
	} else {
		s.probe.value = make([]float64, s.width)
	}
	return made
}

func (s *sampler) keep(key sample) {
	s.times = append(s.times, float32(key.time))
	for _, value := range key.value {
		s.values = append(s.values, float32(value))
	}
}

// follow keeps the keys that lead from one sample, which is kept, to another.
func (s *sampler) follow(from, to sample) {
	if s.direct || s.exhausted || to.time-from.time < max(shortestSpan, source.StepSlack(to.time)) || s.fits(from, to) {
		s.keep(to)
		return
	}
	const effort, batch = 32, 1 << 12 // in numbers: the time to find a key, and what is paid at once
	if s.debt += effort + s.width + len(s.curves); s.debt > batch {
		s.exhausted, s.debt = !s.afford(s.debt), 0
	}
	middle := s.at((from.time + to.time) / 2)
	s.follow(from, middle)
	s.follow(middle, to)
	s.spare = append(s.spare, middle.value)
}

// fits tries two times, since a curve that eases in and out crosses the line halfway.
func (s *sampler) fits(from, to sample) bool {
	if turn := to.degrees.Sub(from.degrees); math.Abs(turn[0])+math.Abs(turn[1])+math.Abs(turn[2]) > widestTurn {
		return false
	}
	var thirds [2]mgl64.Vec4
	if s.path == "rotation" {
		thirds = slerpThirds(mgl64.Vec4(from.value), mgl64.Vec4(to.value))
	}
	for i, share := range [...]float64{1.0 / 3, 2.0 / 3} {
		s.evaluate(from.time+share*(to.time-from.time), &s.probe)
		if s.path == "rotation" {
			// Unit quaternions are half as far apart as their orientations.
			if mgl64.Vec4(s.probe.value).Sub(thirds[i]).LenSqr() > angleTolerance*angleTolerance/4 {
				return false
			}
			continue
		}
		for j, value := range s.probe.value {
			if math.Abs(from.value[j]+share*(to.value[j]-from.value[j])-value) > s.allowed(value) {
				return false
			}
		}
	}
	return true
}

func (s *sampler) allowed(value float64) float64 {
	const float32Steps, smallestScale = 0x1p-22, 1e-3
	switch s.path {
	case "translation":
		return max(s.tolerance, float32Steps*math.Abs(value))
	case "scale":
		return relativeTolerance * max(math.Abs(value), smallestScale)
	}
	return relativeTolerance * max(math.Abs(value), 1)
}

func (s *sampler) lengthTolerance(times []float64) float64 {
	const looks = 32 // enough for the order of magnitude
	var reach float64
	start := s.at(times[0])
	for part := range slices.Chunk(times, 1+len(times)/looks) {
		s.evaluate(part[len(part)-1], &s.probe)
		reach = max(reach, mgl64.Vec3(s.probe.value).Sub(mgl64.Vec3(start.value)).Len())
	}
	unit := s.unit
	if !(unit > 0) { // hidden at rest
		unit = 1
	}
	return min(max(relativeTolerance*reach, finestLength/unit), coarsestLength/unit)
}

// slerpThirds returns the unit quaternions a third and two thirds along the arc between two.
func slerpThirds(a, b mgl64.Vec4) [2]mgl64.Vec4 {
	// With c the cosine of a third of the arc, they lie along 2c·a + b and a + 2c·b, and the
	// cosine of the whole is 4c³ - 3c. Within widestTurn, two of Newton's steps find c.
	whole := a.Dot(b)
	c := 1 - (1-whole)/9
	for range 2 {
		c -= (4*c*c*c - 3*c - whole) / (12*c*c - 3)
	}
	scale := 1 / (4*c*c - 1)
	return [2]mgl64.Vec4{a.Mul(2 * c).Add(b).Mul(scale), b.Mul(2 * c).Add(a).Mul(scale)}
}

// flips recognises an angle that wraps round or a gimbal that turns over, within a frame.
func flips(from, to sample) bool {
	const longestFrame, leap, nearby = 1.0 / 20, 170, 0.92 // seconds; degrees; the cosine of half of 45°
	turn := to.degrees.Sub(from.degrees)
	return to.time-from.time < longestFrame && max(math.Abs(turn[0]), math.Abs(turn[1]), math.Abs(turn[2])) > leap &&
		math.Abs(mgl64.Vec4(from.value).Dot(mgl64.Vec4(to.value))) > nearby
}
