// Package cache bakes motion that is stored vertex by vertex. Frames stream from their
// files, so it poses on the host, and a kernel only packs.
package cache

import (
	"sort"

	"github.com/vatbake/vatbake/bake/scene"
)

// term is a frame's share of a moment.
type term struct {
	frame  int
	weight float64
}

// Moment is a weighted sum of frames.
type Moment struct {
	cache *scene.Cache
	terms []term
}

// At returns a time of a clip, whose loop is closed as edit closes a channel's.
func At(s *scene.Scene, clip *scene.Clip, time float64) *Moment {
	const speedSeconds = 0.001
	m, end := &Moment{cache: s.Cache}, clip.Start+clip.Duration
	m.add(time, 1)
	if u := 1 - (end-time)/clip.Closing; clip.Closing > 0 && u > 0 {
		ofGap, ofLag := u*u*(3-2*u), clip.Closing*u*u*(u-1)/speedSeconds
		m.add(clip.Start, ofGap)
		m.add(end, -ofGap)
		m.add(clip.Start+2*speedSeconds, ofLag)
		m.add(clip.Start+speedSeconds, -ofLag)
		m.add(end-speedSeconds, -ofLag)
		m.add(end-2*speedSeconds, ofLag)
	}
	return m
}

func (m *Moment) add(time, weight float64) {
	times := m.cache.Times
	// A time that only rounding keeps from a frame's is that frame's, which saves reading another.
	next := sort.Search(len(times), func(i int) bool { return float64(times[i]) > time+scene.FrameSlack(time) })
	frame, share := max(next-1, 0), 0.0
	if past := time - float64(times[frame]); next < len(times) && past > scene.FrameSlack(time) {
		share = past / (float64(times[next]) - float64(times[frame]))
		m.terms = append(m.terms, term{next, weight * share})
	}
	m.terms = append(m.terms, term{frame, weight * (1 - share)})
}

// Positions returns 3 numbers for each vertex, which the caller must not change.
func (m *Moment) Positions() []float32 {
	return m.sum(func(f *scene.Frame) []float32 { return f.Positions })
}

// Normals is like Positions. They need not have unit length.
func (m *Moment) Normals() []float32 {
	return m.sum(func(f *scene.Frame) []float32 { return f.Normals() })
}

func (m *Moment) sum(of func(*scene.Frame) []float32) []float32 {
	var frames [][]float32
	for _, t := range m.terms {
		frames = append(frames, of(m.cache.Frame(t.frame)))
	}
	if len(frames) == 1 {
		return frames[0]
	}
	sums := make([]float32, len(frames[0]))
	for n := range sums {
		sum := 0.0
		for i, frame := range frames {
			sum += m.terms[i].weight * float64(frame[n])
		}
		sums[n] = float32(sum)
	}
	return sums
}
