package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
)

// pieceMoment is a time of a baked clip.
type pieceMoment struct {
	clip int
	time float64
}

// pieceMoments returns the cache's frames in each clip, and the stored ones between them.
func (c *rigChecker) pieceMoments() (moments []pieceMoment) {
	for i, timing := range c.timings {
		var times []float64
		for _, time := range c.Scene.Cache.Times {
			if slack := scene.FrameSlack(float64(time)); float64(time) > timing.Start+slack && float64(time) < timing.Start+timing.Duration-slack {
				times = append(times, float64(time))
			}
		}
		times = append(times, timing.Start+timing.Duration)
		for _, time := range c.reader.Times[timing.FirstFrame:][:timing.Frames] {
			// A jump is stored just before its frame.
			time, slack := timing.Start+time, 4*scene.StepSlack(timing.Start+time)
			if next, _ := slices.BinarySearch(times, time-slack); time > timing.Start+slack && next < len(times) && times[next] > time+slack {
				moments = append(moments, pieceMoment{i, time})
			}
		}
		for _, time := range slices.Compact(append([]float64{timing.Start}, times...)) {
			moments = append(moments, pieceMoment{i, time})
		}
	}
	slices.SortFunc(moments, func(a, b pieceMoment) int { return cmp.Or(a.clip-b.clip, cmp.Compare(a.time, b.time)) })
	return moments
}

// checkPieces checks a rig against the cache that it was fitted to, at all its moments, or
// only at the first of each clip.
func (c *rigChecker) checkPieces(ctx context.Context, all bool, progress func(frames int)) (*Report, error) {
	moments := c.pieceMoments()
	if !all {
		moments = slices.CompactFunc(moments, func(a, b pieceMoment) bool { return a.clip == b.clip })
	}
	for i := range c.timings {
		c.truths[i].gap, c.truths[i].gapSlack = c.endGap(i)
	}
	var askew, normals int64
	done, told := 0, 0
	err := parallel.For(ctx, len(moments), func(i int) error {
		clip, time := moments[i].clip, moments[i].time
		var found frameTallies
		var off int64
		cursor, truth := c.reader.Cursor(clip, time-c.timings[clip].Start), c.reference.At(c.Clips[clip], time)
		if len(truth.shares) == 2 {
			c.checkArcs(&found, cursor, truth)
		} else {
			off = c.checkFitted(&found, clip, cursor, truth)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.total.position.merge(&found.position)
		c.total.bounds.merge(&found.bounds)
		c.truths[clip].worst = max(c.truths[clip].worst, found.position.worst.err)
		for askew, normals, done = askew+off, normals+found.position.count, done+1; told < done*c.Manifest.Frames()/len(moments); told++ {
			progress(told + 1)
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

// checkFitted is for one of the cache's frames. It counts the normals that are off.
func (c *rigChecker) checkFitted(found *frameTallies, clip int, at vat.RigCursor, truth *Pose) (askew int64) {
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
	return askew
}

// checkArcs is for a moment between two of the cache's frames. A piece turns about its centre
// there, so a vertex may leave the straight line by half the chord of its arc. Only failures count.
func (c *rigChecker) checkArcs(found *frameTallies, at vat.RigCursor, truth *Pose) {
	type piece struct {
		count   float64
		centres [2]Vec
		shown   [2]bool
		first   int
	}
	pieces, played := make([]piece, len(c.reader.Joints)), c.played(at)
	pointAt := func(end, vertex int) Vec { return vecAt(truth.shares[end].Positions, 3, vertex) }
	for vertex := range c.vertices {
		p := &pieces[c.vertices[vertex].Influences[0].Joint]
		if p.count++; p.count == 1 {
			p.first = vertex
		}
		for end, centre := range p.centres {
			p.centres[end] = centre.plus(pointAt(end, vertex).minus(centre).times(1 / p.count))
			p.shown[end] = p.shown[end] || pointAt(end, vertex) != pointAt(end, p.first)
		}
	}
	for vertex := range c.vertices {
		p, got := &pieces[c.vertices[vertex].Influences[0].Joint], played.position(&c.vertices[vertex])
		want, allowed := pointAt(0, vertex), c.Manifest.Rig.MaxError
		if p.shown[0] == p.shown[1] { // otherwise it comes or goes on the next frame
			want, _, _ = truth.cached(vertex, false)
			allowed += pointAt(1, vertex).minus(p.centres[1]).minus(pointAt(0, vertex).minus(p.centres[0])).length() / 2
		}
		if err := got.minus(want).length(); err > allowed || math.IsNaN(err) {
			found.position.add(err, allowed)
			found.position.consider(observation{err, allowed, at.Frame, vertex, want, got})
		}
	}
}
