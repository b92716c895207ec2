package verify

import (
	"context"
	"fmt"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
)

// checkPieces checks a rig against the cache that it was fitted to, on each of the cache's
// frames, or only on the first of each clip. The cache says nothing of the way between two.
func (c *rigChecker) checkPieces(ctx context.Context, all bool, progress func(frames int)) (*Report, error) {
	type moment struct {
		clip int
		time float64
	}
	var moments []moment
	for i := range c.timings {
		start, end := c.timings[i].Start, c.timings[i].Start+c.timings[i].Duration
		c.truths[i].gap, c.truths[i].gapSlack = c.endGap(i)
		moments = append(moments, moment{i, start})
		for _, time := range c.Scene.Cache.Times {
			if all && float64(time) > start && float64(time) < end {
				moments = append(moments, moment{i, float64(time)})
			}
		}
		if all && end > start {
			moments = append(moments, moment{i, end})
		}
	}
	var askew, normals int64
	done := 0
	err := parallel.For(ctx, len(moments), func(i int) error {
		clip, time := moments[i].clip, moments[i].time
		cursor := c.reader.Cursor(clip, time-c.timings[clip].Start)
		found, off := c.checkFitted(clip, cursor, c.reference.At(c.Clips[clip], time))
		c.mu.Lock()
		defer c.mu.Unlock()
		c.total.position.merge(&found.position)
		c.total.bounds.merge(&found.bounds)
		c.truths[clip].worst = max(c.truths[clip].worst, found.position.worst.err)
		for askew, normals = askew+off, normals+found.position.count; done < int(normals)/c.Scene.Vertices()*c.Manifest.Frames()/len(moments); done++ {
			progress(done + 1)
		}
		return c.Scene.Cache.Err()
	})
	report := c.report()
	report.Total, report.Share, report.Scope = report.Checked, 1, "every vertex in every frame of the cache, against the pieces as they play"
	const mostAskew = 0.01 // since slivers have no steady normals
	if float64(askew) > mostAskew*float64(normals) {
		report.refute(fmt.Errorf("%.3g%% of the normals are over 6 degrees from the cache's", 100*float64(askew)/float64(normals)))
	}
	return report, err
}

// checkFitted also counts the normals that are off.
func (c *rigChecker) checkFitted(clip int, at vat.RigCursor, truth *Pose) (found frameTallies, askew int64) {
	const sameNormal = 0.9945 // the cosine of 6 degrees
	played, allowed := c.played(at), c.Manifest.Rig.MaxError
	for vertex := range c.vertices {
		stored := &c.vertices[vertex]
		want, wantNormal, _ := truth.cached(vertex, true)
		got := played.position(stored)
		if err := got.minus(want).length(); found.position.add(err, allowed) {
			found.position.consider(observation{err, allowed, at.Frame, vertex, want, got})
		}
		found.bounds.checkWithin(&c.timings[clip].Bounds, want, 0, at.Frame, vertex)
		var normal Vec
		for _, influence := range stored.Influences {
			normal = normal.plus(played.joints[influence.Joint].vector(stored.normal))
		}
		// A hidden piece has none.
		if size := normal.length(); size > rigTurnStep && !(normal.dot(wantNormal) >= sameNormal*size*wantNormal.length()) {
			askew++
		}
	}
	return found, askew
}
