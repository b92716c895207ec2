package pose

import (
	"github.com/vatbake/vatbake/bake/scene"
)

// trs is a node's translation, rotation and scale, by their scene.Path.
type trs [3][4]float64

// keyPair is where a time falls among a channel's keys.
type keyPair struct {
	key         int
	share, span float64 // a span of 0 holds the key's value
}

// keys is the Go twin of keys.wgsl. It samples every node and morph weight.
func (s *Skeleton) keys(at *Posed, frame frameRecord) {
	copy(at.nodes, s.restNodes)
	for i, weight := range s.hierarchy.weights {
		at.Weights[i] = weight.Rest
	}
	var pair keyPair
	var searched *channelRecord
	channels := s.tracks.channels[frame.FirstChannel:frame.EndChannel]
	for i := range channels {
		channel := &channels[i]
		// Channels mostly share their times.
		if searched == nil || searched.Times != channel.Times || searched.Interpolation != channel.Interpolation {
			pair, searched = s.tracks.find(channel, frame), channel
		}
		node, path := channel.Property/4, scene.Path(channel.Property%4)
		if path != scene.Weights {
			s.tracks.sample(at.nodes[node][path][:channel.Width], channel, pair)
		} else if first, morphed := s.hierarchy.firstWeight[s.hierarchy.sources[node]]; morphed {
			s.tracks.sample(at.sampled[:channel.Width], channel, pair)
			for k, weight := range at.sampled[:channel.Width] {
				at.Weights[int(first)+k] = float32(weight)
			}
		}
	}
}

func (t *tracks) find(channel *channelRecord, frame frameRecord) keyPair {
	times, time, stepped := t.keys[channel.Times:][:channel.Count], frame.Time, scene.Interpolation(channel.Interpolation) == scene.Step
	if stepped {
		time = frame.StepTime
	}
	next := 0
	for high := len(times); next < high; {
		if middle := (next + high) >> 1; times[middle] <= time {
			next = middle + 1
		} else {
			high = middle
		}
	}
	if stepped || next == 0 || next == len(times) {
		return keyPair{key: max(next-1, 0)}
	}
	start := float64(times[next-1])
	span := float64(times[next]) - start
	return keyPair{next - 1, min((float64(time)-start+float64(frame.TimeRest))/span, 1), span}
}

func (t *tracks) sample(value []float64, channel *channelRecord, pair keyPair) {
	width, cubic := len(value), scene.Interpolation(channel.Interpolation) == scene.CubicSpline
	run := pair.key
	if cubic {
		run = 3*run + 1
	}
	keys, from, to := t.keys[int(channel.Values)+run*width:], 1-pair.share, pair.share
	switch {
	case pair.span == 0:
		for i := range value {
			value[i] = float64(keys[i])
		}
	case cubic:
		for i := range value {
			start, leaving, arriving, end := float64(keys[i]), float64(keys[width+i]), float64(keys[2*width+i]), float64(keys[3*width+i])
			value[i] = start + (end-start)*(to*to*(3-2*to)) + (leaving*from-arriving*to)*(from*to*pair.span)
		}
	case scene.Path(channel.Property%4) == scene.Rotation:
		slerp((*[4]float64)(value), (*[8]float32)(keys), to)
	default:
		for i := range value {
			value[i] = float64(keys[i]) + (float64(keys[width+i])-float64(keys[i]))*to
		}
	}
}

// slerp sums the kernel's series, which near keys exhaust in a few terms.
func slerp(q *[4]float64, keys *[8]float32, t float64) {
	const negligible = 1e-10
	cosine, side := 0.0, 1.0
	for i := range q {
		cosine += float64(keys[i]) * float64(keys[4+i])
	}
	if cosine < -tieMargin/2 {
		side = -1
	}
	s, bend := 1-t, min(side*cosine, 1)-1
	from, to := s, t
	for i, fromTerm, toTerm := 1.0, s, t; bend < 0 && fromTerm+toTerm > negligible; i++ {
		factor := bend / (i * (2*i + 1))
		fromTerm, toTerm = fromTerm*(s*s-i*i)*factor, toTerm*(t*t-i*i)*factor
		from, to = from+fromTerm, to+toTerm
	}
	for i := range q {
		q[i] = from*float64(keys[i]) + side*to*float64(keys[4+i])
	}
}

// matrix normalises the quaternion on the way.
func (n *trs) matrix(m *transform) {
	move, q, scale := &n[scene.Translation], &n[scene.Rotation], &n[scene.Scale]
	x, y, z, w := q[0], q[1], q[2], q[3]
	const leastSquare = 1e-30
	twice := 2 / (x*x + y*y + z*z + w*w + leastSquare)
	m[0] = row{(1 - twice*(y*y+z*z)) * scale[0], twice * (x*y - z*w) * scale[1], twice * (x*z + y*w) * scale[2], move[0]}
	m[1] = row{twice * (x*y + z*w) * scale[0], (1 - twice*(x*x+z*z)) * scale[1], twice * (y*z - x*w) * scale[2], move[1]}
	m[2] = row{twice * (x*z - y*w) * scale[0], twice * (y*z + x*w) * scale[1], (1 - twice*(x*x+y*y)) * scale[2], move[2]}
}
