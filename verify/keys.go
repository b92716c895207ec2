package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/scene"
)

// keys is the Go twin of keys.wgsl. It writes a channel's value at a time into
// value, as the glTF specification's appendix C defines it. It returns the size of
// the numbers that went in, which bounds the rounding error of doing this in float32.
func keys(channel *scene.Channel, time float64, value []float64) (magnitude float64) {
	if channel.Interpolation == scene.Step {
		time += scene.StepSlack(time)
	}
	next := 0
	for end := len(channel.Times); next < end; {
		if middle := (next + end) / 2; float64(channel.Times[middle]) > time {
			end = middle
		} else {
			next = middle + 1
		}
	}
	key := max(next-1, 0)

	clear(value)
	add := func(run int, weight, reach float64) {
		largest := 0.0
		for i, v := range channel.Values[run*channel.Width:][:channel.Width] {
			value[i] += weight * float64(v)
			if size := math.Abs(float64(v)); size > largest {
				largest = size
			}
		}
		magnitude += largest * reach
	}
	cubic := channel.Interpolation == scene.CubicSpline
	if channel.Interpolation == scene.Step || next == 0 || next == len(channel.Times) {
		if cubic {
			key = 3*key + 1
		}
		add(key, 1, 1)
		return magnitude
	}

	span := float64(channel.Times[next]) - float64(channel.Times[key])
	t := (time - float64(channel.Times[key])) / span
	from, to := 1-t, t
	switch {
	case cubic:
		add(3*key+1, 2*t*t*t-3*t*t+1, 1)
		add(3*key+2, span*(t*t*t-2*t*t+t), span)
		add(3*next+1, -2*t*t*t+3*t*t, 1)
		add(3*next, span*(t*t*t-t*t), span)
		return magnitude
	case channel.Path == scene.Rotation:
		from, to = slerpWeights(channel.Values[4*key:], channel.Values[4*next:], t)
	}
	add(key, from, 1)
	add(next, to, 1)
	return magnitude
}

// slerpWeights returns the weights of two unit quaternions on the shorter arc.
func slerpWeights(a, b []float32, t float64) (from, to float64) {
	cosine := 0.0
	for i := range 4 {
		cosine += float64(a[i]) * float64(b[i])
	}
	from, to = 1-t, t
	if near := math.Abs(cosine); near < 1 && t > 0 {
		sine := math.Sqrt((1 - near) * (1 + near))
		sin, cos := math.Sincos(t * math.Atan2(sine, near))
		to = sin / sine
		from = cos - near*to
	}
	if cosine < 0 {
		to = -to
	}
	return from, to
}
