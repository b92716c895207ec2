package fbx

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// settings are the file's units and axes.
type settings struct {
	metres float64 // in its unit of length
	// upright turns its axes to Y up and Z to the front. Those of a left-handed
	// file must also be negated.
	upright    mgl64.Quat
	leftHanded bool
	ticks      float64 // in a second
	rate       float64 // frames a second, or 0 if unknown
}

const (
	classicTicks = 46186158000
	// From 7.7 on, a file may count in newerTicks. It states which in its TCDefinition.
	newerTicks, classicDefinition = 141120000, 127
	customTimeMode                = 14
)

// frameRates are those of each TimeMode.
var frameRates = map[float64]float64{
	0: 30, 1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 6: 30, 7: 30, 8: 30 / 1.001, 9: 30 / 1.001, 10: 25, 11: 24, 12: 1000,
	13: 24 / 1.001, 15: 96, 16: 72, 17: 60 / 1.001, 18: 120 / 1.001,
}

func (r *reader) readSettings() {
	const place = "GlobalSettings"
	global := properties{own: ownProperties(r.root.child(place))}
	centimetres := global.number("UnitScaleFactor", 1)
	if r.metres = centimetres / 100; !(r.metres > 0) || math.IsInf(r.metres, 0) {
		r.Broken(place, "UnitScaleFactor is %v", centimetres)
	}

	var axes mgl64.Mat3
	for row, name := range []string{"CoordAxis", "UpAxis", "FrontAxis"} {
		if axis := global.number(name, float64(row)); axis == 0 || axis == 1 || axis == 2 {
			axes.Set(row, int(axis), math.Copysign(1, global.number(name+"Sign", 1)))
		}
	}
	handedness := axes.Det()
	if handedness == 0 {
		r.Broken(place, "CoordAxis, UpAxis and FrontAxis are not three different axes")
	}
	r.upright, r.leftHanded = mgl64.Mat4ToQuat(axes.Mul(handedness).Mat4()), handedness < 0

	r.ticks = classicTicks
	definition := r.root.child("FBXHeaderExtension").child("OtherFlags").child("TCDefinition")
	if r.version >= 7700 && definition != nil && definition.value(0).whole != classicDefinition {
		r.ticks = newerTicks
	}
	mode := global.number("TimeMode", -1)
	r.rate = frameRates[mode]
	if custom := global.number("CustomFrameRate", 0); mode == customTimeMode && custom > 0 && custom <= math.MaxFloat32 {
		r.rate = custom
	}
}
