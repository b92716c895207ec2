package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// cacheShare is one frame's part in a pose.
type cacheShare struct {
	*scene.Frame
	index  int
	weight float64
}

// cacheAt returns the frames that add up to a time of a clip.
func cacheAt(cache *scene.Cache, clip *scene.Clip, time float64) (shares []cacheShare) {
	add := func(frame int, weight float64) {
		if at := slices.IndexFunc(shares, func(s cacheShare) bool { return s.index == frame }); at >= 0 {
			shares[at].weight += weight
		} else {
			shares = append(shares, cacheShare{cache.Frame(frame), frame, weight})
		}
	}
	between := func(time, weight float64) {
		later, _ := slices.BinarySearchFunc(cache.Times, time-scene.FrameSlack(time), func(a float32, b float64) int { return int(math.Copysign(1, float64(a)-b)) })
		if later = min(later, len(cache.Times)-1); later == 0 || float64(cache.Times[later]) <= time+scene.FrameSlack(time) {
			add(later, weight)
			return
		}
		from, to := float64(cache.Times[later-1]), float64(cache.Times[later])
		add(later-1, weight*(to-time)/(to-from))
		add(later, weight*(time-from)/(to-from))
	}
	between(time, 1)
	end := clip.Start + clip.Duration
	if u := (time-end)/clip.Closing + 1; clip.Closing > 0 && u > 0 {
		const moment = 0.001
		ofGap, ofLag := 3*u*u-2*u*u*u, (u*u*u-u*u)*clip.Closing/moment
		for i, weight := range [...]float64{ofGap, -ofLag, ofLag} {
			between(clip.Start+float64(i)*moment, weight)
			between(end-float64(i)*moment, [...]float64{-ofGap, -ofLag, ofLag}[i])
		}
	}
	return shares
}

// cached returns a vertex of the scene, and the most that float32 may add to its position.
func (p *Pose) cached(vertex int, normals bool) (position, normal Vec, err float64) {
	for _, share := range p.shares {
		if position = position.plus(vecAt(share.Positions, 3, vertex).times(share.weight)); normals {
			normal = normal.plus(vecAt(share.Normals(), 3, vertex).times(share.weight))
		}
	}
	return position, normal, ulp * position.taxicab()
}

// loadCached sets a surface to a batch's vertices in a pose of a cache.
func (b *batch) loadCached(out *lanes.Surface, pose *Pose, directions bool) {
	for i, share := range pose.shares {
		if addLanes(&out.Position, share.Positions[3*b.first:][:3*b.count], share.weight, i > 0); directions {
			addLanes(&out.Normal, share.Normals()[3*b.first:][:3*b.count], share.weight, i > 0)
		}
	}
	pad(out, b.count)
}

func addLanes(out *lanes.Vectors, numbers []float32, weight float64, keep bool) {
	if !keep {
		*out = lanes.Vectors{}
	}
	for i := range len(numbers) / 3 {
		v, at := numbers[3*i:3*i+3], i&(lanes.Size-1)
		out.X[at], out.Y[at], out.Z[at] = out.X[at]+weight*float64(v[0]), out.Y[at]+weight*float64(v[1]), out.Z[at]+weight*float64(v[2])
	}
}
