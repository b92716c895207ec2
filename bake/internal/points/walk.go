// Package points is the mode that stores a cache's points as particles. Frames stream from
// their files, so it follows the points on the host, and a kernel only packs.
package points

import (
	"context"
	"sort"

	"github.com/vatbake/vatbake/bake/scene"
)

// none stands for a point or a slot where there is no such one.
const none = -1

// source is a cloud and the times of its frames.
type source struct {
	*scene.Cloud
	times []float32
}

// locate returns the last frame that a time has reached, and the share of the way to the next.
func (s *source) locate(time float64) (frame int, share float64) {
	slack := scene.FrameSlack(time)
	next := sort.Search(len(s.times), func(i int) bool { return float64(s.times[i]) > time+slack })
	frame = max(next-1, 0)
	if past := time - float64(s.times[frame]); next < len(s.times) && past > slack {
		share = past / (float64(s.times[next]) - float64(s.times[frame]))
	}
	return frame, share
}

// life is what a point carries from frame to frame.
type life struct {
	born float32 // seconds
	slot int32
}

// walk goes through every frame of the source, even those that are not stored: an id may
// die and come back between two that are. Advancing changes none of its slices, so a copy
// is a bookmark.
type walk struct {
	*source
	frame     int
	now, next *scene.CloudFrame
	lives     []life  // of now's points
	onward    []int32 // where each of them is in next
}

// reach advances to a frame, from the start if it has been passed.
func (w *walk) reach(ctx context.Context, frame int) (err error) {
	if w.now == nil || frame < w.frame {
		*w = walk{source: w.source, frame: -1}
		w.next, err = w.Frame(0)
	}
	for err == nil && w.frame < frame {
		if err = ctx.Err(); err == nil {
			err = w.advance()
		}
	}
	return err
}

func (w *walk) advance() (err error) {
	w.frame++
	lives := make([]life, len(w.next.Keys))
	for i := range lives {
		lives[i] = life{w.times[w.frame], none}
	}
	for i, to := range w.onward {
		if to != none {
			lives[to] = w.lives[i]
		}
	}
	if w.now, w.next, w.lives = w.next, new(scene.CloudFrame), lives; w.frame+1 < len(w.times) {
		if w.next, err = w.Frame(w.frame + 1); err != nil {
			return err
		}
	}
	w.onward = match(w.now.Keys, w.next.Keys)
	return nil
}

// match returns where each of some rising keys is among others.
func match(keys, others []scene.PointKey) []int32 {
	places, at := make([]int32, len(keys)), 0
	for i, key := range keys {
		for at < len(others) && others[at] != key && others[at].Compare(key) < 0 {
			at++
		}
		if places[i] = none; at < len(others) && others[at] == key {
			places[i], at = int32(at), at+1
		}
	}
	return places
}
