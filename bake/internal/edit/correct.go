package edit

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/curve"
)

func quatOf(q []float64) mgl64.Quat { return mgl64.Quat{W: q[3], V: mgl64.Vec3(q)} }

func sliceOf(q mgl64.Quat) []float64 { return append(q.V[:], q.W) }

// sourcesOf returns the keys that a channel's motion depends on.
func sourcesOf(channel *scene.Channel) []*scene.Channel {
	sources := []*scene.Channel{channel}
	for i := 0; channel.Correction != nil && i < len(channel.Correction.Above); i++ {
		for path := range channel.Correction.Above[i] {
			if channel.Path == scene.Translation || scene.Path(path) == channel.Path {
				sources = append(sources, &channel.Correction.Above[i][path])
			}
		}
	}
	return sources
}

func keysOf(channel *scene.Channel) curve.Keys {
	keys := curve.Keys{
		Times: channel.Times, Values: channel.Values, Width: channel.Width,
		Cubic: channel.Interpolation == scene.CubicSpline, Spherical: channel.Path == scene.Rotation,
	}
	if channel.Interpolation == scene.Step {
		keys.Steps = curve.Earlier(channel.Times, scene.StepSlack)
	}
	return keys
}

// correct is linear but for the shift, which slopes do not take.
func correct(fix *scene.Correction, path scene.Path, value []float64, shift float64) []float64 {
	turn, axes := quatOf(fix.Turn[:]), quatOf(fix.Axes[:])
	if path == scene.Rotation {
		return sliceOf(turn.Mul(quatOf(value)).Mul(axes))
	}
	moved := turn.Rotate(mgl64.Vec3(value)).Mul(fix.Reach).Add(mgl64.Vec3(fix.Shift).Mul(shift))
	for axis := 0; axis < len(moved) && path == scene.Scale; axis++ {
		along := axes.Mat4().Col(axis)
		moved[axis] = fix.Size * (along[0]*along[0]*value[0] + along[1]*along[1]*value[1] + along[2]*along[2]*value[2])
	}
	return moved[:]
}

// corrected corrects key by key, which is exact unless nodes above it move.
func corrected(channel scene.Channel) scene.Channel {
	fix := channel.Correction
	if fix == nil {
		return channel
	}
	channel.Values, channel.Correction = slices.Clone(channel.Values), nil
	value := make([]float64, channel.Width)
	for run := range len(channel.Values) / channel.Width {
		numbers, shift := channel.Values[run*channel.Width:][:channel.Width], 1.0
		for i, v := range numbers {
			value[i] = float64(v)
		}
		if channel.Interpolation == scene.CubicSpline && run%3 != 1 {
			shift = 0
		}
		for i, v := range correct(fix, channel.Path, value, shift) {
			numbers[i] = float32(v)
		}
	}
	return channel
}

// motionOf returns a channel's corrected motion. Rotations have unit length.
func motionOf(channel *scene.Channel) curve.Func {
	var sources []curve.Func
	for _, source := range sourcesOf(channel) {
		sources = append(sources, keysOf(source).Func())
	}
	return func(time float64) []float64 {
		value := sources[0](time)
		for above := sources[1:]; len(above) > 0; {
			value, above = under(channel.Path, value, above, time)
		}
		if channel.Correction != nil {
			value = correct(channel.Correction, channel.Path, value, 1)
		}
		if channel.Path == scene.Rotation {
			return sliceOf(quatOf(value).Normalize())
		}
		return value
	}
}

// under takes a value through the last node of some sources, and returns the others.
func under(path scene.Path, value []float64, above []curve.Func, time float64) (_ []float64, rest []curve.Func) {
	last := len(above) - 1
	switch own := above[last](time); path {
	case scene.Rotation:
		return sliceOf(quatOf(own).Mul(quatOf(value))), above[:last]
	case scene.Scale:
		return curve.Sum([]float64{(own[0] + own[1] + own[2]) / 3}, value), above[:last]
	default:
		turned := quatOf(above[last-1](time)).Normalize().Rotate(mgl64.Vec3{own[0] * value[0], own[1] * value[1], own[2] * value[2]})
		return curve.Sum([]float64{1, 1}, turned[:], above[last-2](time)), above[:last-2]
	}
}

// fitted returns a channel whose keys follow a motion through a clip.
func fitted(channel *scene.Channel, motion curve.Func, clip *scene.Clip) scene.Channel {
	end := clip.Start + clip.Duration
	breaks := []float32{float32(clip.Start), float32(end), float32(end - clip.Closing)}
	for _, source := range sourcesOf(channel) {
		for _, time := range keysOf(source).Breaks() {
			if time > breaks[0] && time < breaks[1] {
				breaks = append(breaks, time)
			}
		}
	}
	times, values := curve.Fit(motion, breaks)
	return scene.Channel{Node: channel.Node, Path: channel.Path, Interpolation: scene.CubicSpline, Times: times, Width: channel.Width, Values: values}
}
