package pose

import (
	"cmp"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// tracks is the keys of the baked clips, as keys.wgsl reads them.
type tracks struct {
	channels []channelRecord
	keys     []float32
	ranges   map[int][2]uint32 // first and end channel, by the scene's clip
}

func newTracks(s *scene.Scene, h *hierarchy, clips []int, origin [3]float64) *tracks {
	t := &tracks{ranges: map[int][2]uint32{}}
	for _, clip := range clips {
		first := len(t.channels)
		var times []float32
		var timesAt int
		for i := range s.Clips[clip].Channels {
			channel := &s.Clips[clip].Channels[i]
			node, used := h.index[channel.Node]
			if !used {
				continue
			}
			if !slices.Equal(channel.Times, times) {
				times, timesAt = channel.Times, len(t.keys)
				t.keys = append(t.keys, times...)
			}
			valuesAt := len(t.keys)
			t.keys = append(t.keys, channel.Values...)
			if movesRoot(s, channel) {
				shiftKeys(channel, t.keys[valuesAt:], origin)
			} else if channel.Path == scene.Rotation && channel.Interpolation == scene.Linear {
				settleTies(t.keys[valuesAt:])
			}
			t.channels = append(t.channels, channelRecord{
				Property: 4*node + uint32(channel.Path), Interpolation: uint32(channel.Interpolation),
				Count: uint32(len(times)), Width: uint32(channel.Width), Times: uint32(timesAt), Values: uint32(valuesAt),
			})
		}
		slices.SortFunc(t.channels[first:], func(a, b channelRecord) int { return cmp.Compare(a.Property, b.Property) })
		t.ranges[clip] = [2]uint32{uint32(first), uint32(len(t.channels))}
	}
	t.keys = append(t.keys, 0, 0, 0) // the kernel reads four numbers at a time
	return t
}

func movesRoot(s *scene.Scene, channel *scene.Channel) bool {
	return channel.Path == scene.Translation && s.Nodes[channel.Node].Parent < 0
}

// keyValue returns one key's value, without a spline's tangents.
func keyValue(channel *scene.Channel, values []float32, key int) []float32 {
	if channel.Interpolation == scene.CubicSpline {
		key = 3*key + 1
	}
	return values[key*channel.Width:][:channel.Width]
}

func shiftKeys(channel *scene.Channel, values []float32, origin [3]float64) {
	for key := range channel.Times {
		value := keyValue(channel, values, key)
		for axis := range value {
			value[axis] = float32(float64(value[axis]) - origin[axis])
		}
	}
}

// tieMargin is twice the kernel's, so that rounding cannot fall between them.
const tieMargin = 2e-6

// settleTies picks the way round between rotations half a turn apart, where the
// sign of a float32 dot product would be left to chance.
func settleTies(quaternions []float32) {
	flipped := false
	for at := 4; at < len(quaternions); at += 4 {
		cosine := 0.0
		for c := range 4 {
			cosine += float64(quaternions[at-4+c]) * float64(quaternions[at+c])
		}
		// An exact tie goes the way the file has it, even after a flip.
		flipped = cosine < 0 && cosine > -tieMargin || cosine == 0 && flipped
		if flipped {
			for c := range 4 {
				quaternions[at+c] = -quaternions[at+c]
			}
		}
	}
}

// moment is a source time in one of the scene's clips.
type moment struct {
	clip int
	time float64
}

// frameRecord splits the time in two floats, so that a late clip keeps its
// precision and the kernel picks the same keys as float64 would.
func (t *tracks) frameRecord(at moment) frameRecord {
	time := floor32(at.time)
	return frameRecord{
		Time: time, TimeRest: float32(at.time - float64(time)), StepTime: floor32(at.time + scene.StepSlack(at.time)),
		FirstChannel: t.ranges[at.clip][0], EndChannel: t.ranges[at.clip][1],
	}
}

// floor32 returns the largest float32 that is not above v.
func floor32(v float64) float32 {
	nearest := float32(v)
	if float64(nearest) > v {
		return math.Nextafter32(nearest, float32(math.Inf(-1)))
	}
	return nearest
}
