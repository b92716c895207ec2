package fbx

import (
	"math"
)

// The bits of KeyAttrFlags.
const (
	flagConstant        = 0x2
	flagCubic           = 0x8
	flagConstantNext    = 0x100 // with flagConstant
	flagTCB             = 0x200
	flagUser            = 0x400 // the slopes are stored
	flagClamp           = 0x1000
	flagTimeIndependent = 0x2000
	flagNoOvershoot     = 0x4000
	flagOutWeight       = 0x1000000
	flagNextInWeight    = 0x2000000
)

// keyStyle is what a run of keys shares. Its data is the slope out of a key, the
// slope into the next, and the bits of both weights. An automatic key has biases in
// place of the slopes, and a TCB key has its tension, continuity and bias.
type keyStyle struct {
	flags int32
	data  []float32
}

// readCurve returns nil for one without keys. The place is what it animates.
func (r *reader) readCurve(place string, from *object) *curve {
	c := &curve{times: numbers[float64](r, place, from.child("KeyTime")), values: numbers[float64](r, place, from.child("KeyValueFloat"))}
	if len(c.times) != len(c.values) {
		r.Broken(place, "its curve has %d times but %d values", len(c.times), len(c.values))
	}
	for i := 0; i < len(c.times) && r.Err == nil; i++ {
		switch c.times[i] /= r.ticks; {
		case !isFinite(c.times[i]) || !isFinite(c.values[i]):
			r.Broken(place, "key %d is %v at %v s", i, c.values[i], c.times[i])
		case i > 0 && c.times[i] < c.times[i-1]:
			r.Broken(place, "key times are out of order: key %d at %g s follows one at %g s", i, c.times[i], c.times[i-1])
		}
	}
	flags, runs := numbers[int32](r, place, from.child("KeyAttrFlags")), numbers[int32](r, place, from.child("KeyAttrRefCount"))
	data := r.readStyleData(place, from.child("KeyAttrDataFloat"))
	if len(runs) != len(flags) || len(data) < 4*len(flags) {
		r.Broken(place, "its curve has %d KeyAttrFlags, but %d KeyAttrRefCount and %d KeyAttrDataFloat", len(flags), len(runs), len(data))
	}
	if r.Err != nil || len(c.times) == 0 {
		return nil
	}
	c.spans = make([]span, len(c.times))
	key := 0
	for i, run := range runs {
		for end := min(key+int(run), len(c.times)); key < end; key++ {
			c.applyStyle(key, keyStyle{flags[i], data[4*i:]})
		}
	}
	r.Spend(place, 8*len(c.handles))
	return c
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }

// readStyleData reads floats, which a text file from 7.2 on gives as their bits.
func (r *reader) readStyleData(place string, from *record) []float32 {
	if !r.isText || r.version < 7200 {
		return numbers[float32](r, place, from)
	}
	var data []float32
	for _, bits := range numbers[float64](r, place, from) {
		data = append(data, math.Float32frombits(uint32(int64(bits))))
	}
	return data
}

// applyStyle sets the span after a key, and the slopes at it. Keys come in order.
func (c *curve) applyStyle(key int, style keyStyle) {
	switch {
	case style.flags&flagConstant != 0 && style.flags&flagConstantNext != 0:
		c.spans[key] = holdNext
	case style.flags&flagConstant != 0:
		c.spans[key] = hold
	case style.flags&flagCubic != 0:
		c.spans[key] = bezier
		c.setHandles(key, style)
	}
}

func (c *curve) setHandles(key int, style keyStyle) {
	if c.handles == nil {
		c.handles = make([]handles, len(c.times))
	}
	const weightSteps = 10000
	weights := math.Float32bits(style.data[2])
	after, before := &c.handles[key], &handles{inWeight: evenWeight}
	*after = handles{float64(style.data[0]), evenWeight, float64(style.data[1]), evenWeight}
	if style.flags&flagOutWeight != 0 {
		after.outWeight = min(float64(weights&0xffff)/weightSteps, 1)
	}
	if style.flags&flagNextInWeight != 0 {
		after.inWeight = min(float64(weights>>16)/weightSteps, 1)
	}
	if key > 0 && c.spans[key-1] == bezier {
		before = &c.handles[key-1]
	}
	switch around := c.neighbours(key); {
	case style.flags&flagTCB != 0:
		*after = handles{outWeight: evenWeight, inWeight: evenWeight}
		before.inSlope, after.outSlope = around.tcbSlopes(float64(style.data[0]), float64(style.data[1]), float64(style.data[2]))
	case style.flags&flagUser == 0:
		inWeight, outWeight := before.inWeight, after.outWeight
		before.inSlope = around.automaticSlope(style.flags, -before.inSlope, inWeight, outWeight)
		after.outSlope = around.automaticSlope(style.flags, after.outSlope, inWeight, outWeight)
	}
}

// chords are the straight lines into and out of a key. One that is missing takes no time.
type chords struct{ inTime, inSlope, outTime, outSlope float64 }

func (c *curve) neighbours(key int) (around chords) {
	chord := func(from int) (time, slope float64) {
		if from < 0 || from+1 == len(c.times) || c.times[from] == c.times[from+1] {
			return 0, 0
		}
		time = c.times[from+1] - c.times[from]
		return time, (c.values[from+1] - c.values[from]) / time
	}
	around.inTime, around.inSlope = chord(key - 1)
	around.outTime, around.outSlope = chord(key)
	return around
}

func (c chords) atEnd() bool { return c.inTime == 0 || c.outTime == 0 }

// tcbSlopes are those of a Kochanek-Bartels spline.
func (c chords) tcbSlopes(tension, continuity, bias float64) (in, out float64) {
	scale := (1 - tension) / 2
	if c.atEnd() {
		scale *= 2
	}
	behind, ahead := scale*(1+bias)*c.inSlope, scale*(1-bias)*c.outSlope
	return behind*(1-continuity) + ahead*(1+continuity), behind*(1+continuity) + ahead*(1-continuity)
}

// automaticSlope is the slope that Autodesk's programs choose for a key. A bias of
// 100 leans it all the way to the chord ahead, and -100 to the one behind.
func (c chords) automaticSlope(flags int32, bias, inWeight, outWeight float64) float64 {
	level := c.inTime > 0 && c.inSlope == 0 || c.outTime > 0 && c.outSlope == 0
	switch {
	case flags&flagClamp != 0 && level, flags&flagNoOvershoot != 0 && c.inSlope*c.outSlope <= 0:
		return 0
	case c.atEnd():
		return c.inSlope + c.outSlope
	}
	slope := (c.inSlope*c.inTime + c.outSlope*c.outTime) / (c.inTime + c.outTime)
	if flags&flagTimeIndependent == 0 {
		slope = (c.inSlope + c.outSlope) / 2
		slope += max(bias, 0)/100*(c.outSlope-slope) + max(-bias, 0)/100*(c.inSlope-slope)
	}
	if flags&flagNoOvershoot != 0 { // neither handle passes the neighbouring key's value
		slope = math.Copysign(min(math.Abs(slope), math.Abs(c.inSlope)/inWeight, math.Abs(c.outSlope)/outWeight), slope)
	}
	return slope
}
