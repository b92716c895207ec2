package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// editedKeys is how many times as far as the keys of a file those that the baker made may
// round. They are cubic, and follow the edited motion to 2^-22 of its size.
const editedKeys = 2

type quaternion [4]float64

func (a quaternion) times(b quaternion) quaternion {
	u, v := Vec{a[0], a[1], a[2]}, Vec{b[0], b[1], b[2]}
	w := u.cross(v).plus(u.times(b[3])).plus(v.times(a[3]))
	return quaternion{w.X, w.Y, w.Z, a[3]*b[3] - u.dot(v)}
}

func (a quaternion) inverse() quaternion { return quaternion{-a[0], -a[1], -a[2], a[3]} }

func (a quaternion) dot(b quaternion) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }

func (a quaternion) plus(b quaternion, share float64) quaternion {
	return quaternion{a[0] + share*b[0], a[1] + share*b[1], a[2] + share*b[2], a[3] + share*b[3]}
}

// toward returns a at unit length, with the sign that is nearer to b.
func (a quaternion) toward(b quaternion) quaternion {
	return quaternion{}.plus(a, math.Copysign(1/math.Sqrt(a.dot(a)), a.dot(b)))
}

var unturned = quaternion{3: 1}

// inputsOf returns a channel and those of the nodes above it that reach its values.
func inputsOf(channel *scene.Channel) []*scene.Channel {
	inputs := []*scene.Channel{channel}
	if channel.Correction != nil {
		for i := range channel.Correction.Above {
			if above := &channel.Correction.Above[i]; channel.Path == scene.Translation {
				inputs = append(inputs, &above[0], &above[1], &above[2])
			} else {
				inputs = append(inputs, &above[channel.Path])
			}
		}
	}
	return inputs
}

// varies reports whether any key of a channel's inputs is clearly not the first.
func varies(channel *scene.Channel) bool {
	for _, c := range inputsOf(channel) {
		cubic, first := c.Interpolation == scene.CubicSpline, c.Values[:c.Width]
		if cubic {
			first = c.Values[c.Width:][:c.Width]
		}
		slack := 1e-5 * max(slices.Max(first), -slices.Min(first), 1)
		for i, v := range c.Values {
			want := first[i%c.Width]
			if cubic && i/c.Width%3 != 1 {
				want = 0
			}
			if v < want-slack || v > want+slack {
				return true
			}
		}
	}
	return false
}

// correctedKeys is keys, taken through the channel's correction if it has one.
func correctedKeys(channel *scene.Channel, time float64, value []float64) (magnitude float64) {
	magnitude = keys(channel, time, value)
	fix := channel.Correction
	if fix == nil {
		return magnitude
	}
	var above, link transform
	above.setTRS(vecOf(fix.Shift), &fix.Turn, Vec{fix.Reach, fix.Reach, fix.Reach})
	turn, size, reach := quaternion(fix.Turn), fix.Size, vecOf(fix.Shift).length()
	for i := range fix.Above {
		var node nodeState
		for path := range fix.Above[i] {
			node.animate(&track{Channel: &fix.Above[i][path]}, time)
		}
		node.local(&link, nil, false)
		reach += above.matrix.stretch() * node.translation.length()
		above.compose(new(above), &link, false)
		turn, size = turn.times(node.rotation), size*(node.scale.X+node.scale.Y+node.scale.Z)/3
	}
	var result Vec
	switch channel.Path {
	case scene.Rotation:
		*(*quaternion)(value) = turn.times(quaternion(value)).times(fix.Axes)
		return editedKeys * magnitude
	case scene.Translation:
		result, magnitude = above.point(vecOf([3]float64(value))), reach+above.matrix.stretch()*magnitude
	default:
		link.setTRS(Vec{}, &fix.Axes, Vec{1, 1, 1})
		along := func(axis Vec) float64 {
			return size * Vec{axis.X * axis.X, axis.Y * axis.Y, axis.Z * axis.Z}.dot(vecOf([3]float64(value)))
		}
		result, magnitude = Vec{along(link.x), along(link.y), along(link.z)}, math.Abs(size)*magnitude
	}
	*(*[3]float64)(value) = result.Array()
	return editedKeys * magnitude
}

// track is a channel in a clip.
type track struct {
	*scene.Channel
	closing *closing // nil unless the clip's loop is closed, and the channel varies
}

// closing is what the end of a channel lacks of its start.
type closing struct {
	start, end, seconds float64
	stepped             bool
	gap, lag            []float64 // in value, and in speed times the seconds
	magnitude           float64
}

func newTrack(channel *scene.Channel, clip *scene.Clip) track {
	if clip.Closing == 0 || !varies(channel) {
		return track{Channel: channel}
	}
	c := &closing{start: clip.Start, end: clip.Start + clip.Duration, seconds: clip.Closing}
	c.stepped = channel.Interpolation == scene.Step && len(inputsOf(channel)) == 1
	const moment = 0.001
	var at [6][]float64
	for i, time := range [...]float64{c.start, c.start + moment, c.start + 2*moment, c.end, c.end - moment, c.end - 2*moment} {
		at[i] = make([]float64, channel.Width)
		c.magnitude = max(c.magnitude, correctedKeys(channel, time, at[i]))
	}
	if channel.Path == scene.Rotation {
		c.setTurn(at, moment)
		return track{channel, c}
	}
	for i := range channel.Width {
		c.gap, c.lag = append(c.gap, at[0][i]-at[3][i]), append(c.lag, (at[2][i]-at[1][i]-at[4][i]+at[5][i])*c.seconds/moment)
		c.magnitude = max(c.magnitude, math.Abs(c.lag[i]))
	}
	return track{channel, c}
}

// setTurn takes the rotations at an end and at two moments from it, for the start and then the end.
func (c *closing) setTurn(at [6][]float64, moment float64) {
	var q [6]quaternion
	q[3] = quaternion(at[3]).toward(unturned)
	for _, pair := range [...][2]int{{4, 3}, {5, 4}, {0, 3}, {1, 0}, {2, 1}} {
		q[pair[0]] = quaternion(at[pair[0]]).toward(q[pair[1]])
	}
	turn := q[0].times(q[3].inverse())
	gap := turn.plus(unturned, -1)
	lag := quaternion{}.plus(q[2].plus(q[1], -1).plus(turn.times(q[4].plus(q[5], -1)), -1).times(q[3].inverse()), c.seconds/moment)
	c.gap, c.lag = gap[:], lag[:]
}

// sample is keys, for the edited motion.
func (t *track) sample(time float64, value []float64) (magnitude float64) {
	c := t.closing
	if c == nil {
		return correctedKeys(t.Channel, time, value)
	}
	if c.stepped {
		if time+scene.StepSlack(time) >= c.end {
			time = c.start
		}
		return correctedKeys(t.Channel, time, value)
	}
	magnitude = editedKeys * max(correctedKeys(t.Channel, time, value), c.magnitude)
	u := min(max((time-c.end)/c.seconds+1, 0), 1)
	ofGap, ofLag := 3*u*u-2*u*u*u, u*u*u-u*u
	if t.Path == scene.Rotation {
		*(*quaternion)(value) = unturned.plus(quaternion(c.gap), ofGap).plus(quaternion(c.lag), ofLag).times(quaternion(value))
		return magnitude
	}
	for i := range value {
		value[i] += ofGap*c.gap[i] + ofLag*c.lag[i]
	}
	return magnitude
}
