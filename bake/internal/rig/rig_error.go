package rig

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/internal/parallel"
)

// tooFar stands for an error that is above every limit.
const tooFar = 1e30

// errors is the Go twin of rig_error.wgsl. It takes the spans of one start from the
// longest, since those above the limit show it at once and only one within it counts.
func (c *onCPU) errors(ctx context.Context, spans []spanRecord, g *gauge, limit float32) ([]float32, error) {
	errors, starts := make([]float32, len(spans)), []int(nil)
	for i := range spans {
		if errors[i] = tooFar; i == 0 || spans[i].First != spans[i-1].First {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(spans))
	return errors, parallel.For(ctx, len(starts)-1, func(n int) error {
		walk := spanWalk{onCPU: c, gauge: g, limit: limit}
		for i := starts[n+1] - 1; i >= starts[n]; i-- {
			if errors[i] = walk.measure(int(spans[i].First), int(spans[i].Last)); errors[i] <= limit {
				break
			}
		}
		return nil
	})
}

// spanWalk measures spans one after another.
type spanWalk struct {
	*onCPU
	gauge *gauge
	limit float32
	// culprit spoiled the last span, and so is tried first.
	culprit int
}

type jointSample = [jointFloats]float32

func (w *spanWalk) sampleAt(moment int) []float32 {
	return w.window.samples[moment*w.floats:][:w.floats]
}

func (w *spanWalk) measure(first, last int) (worst float32) {
	for n := range w.gauge.joints {
		j := (w.culprit + n) % len(w.gauge.joints)
		if worst = max(worst, w.follow(j, first, last)); worst > w.limit {
			w.culprit = j
			break
		}
	}
	return worst
}

// stored returns a number of a sample as a player gets it back.
func (g *gauge) stored(sample []float32, n int) float32 {
	if g.exact {
		return sample[n]
	}
	grid, channel := &g.grids[n>>2], n&3
	return grid.Bias[channel] + grid.Step[channel]*float32(grid.level(channel, sample[n]))
}

// follow takes the box of one joint through a span.
func (w *spanWalk) follow(j, first, last int) (worst float32) {
	g, joint, at, numbers := w.gauge, &w.gauge.joints[j], jointFloats*j, jointFloats
	if joint.Stretched == 0 {
		numbers = stretchAt + 1
	}
	var early, change, played jointSample
	from, to := w.sampleAt(first), w.sampleAt(last)
	for n := range numbers {
		early[n] = g.stored(from, at+n)
		change[n] = g.stored(to, at+n) - early[n]
	}
	// Past half a turn a blend may cross zero, even where a hidden joint shows no error.
	if q := turnOf(&early); q.dot(q)+q.dot(turnOf(&change)) < -0.1 {
		return tooFar
	}
	timings, count := w.window.timings, last-first+1
	seconds := timings[last].Time - timings[first].Time
	// The worst is most often in the middle, so the walk starts there.
	for k, moment := 0, first+count/2; k < count && worst <= w.limit; k, moment = k+1, moment+1 {
		if moment > last {
			moment = first
		}
		var share float32
		if seconds > 0 {
			share = (timings[moment].Time - timings[first].Time) / seconds
		}
		for n := range played[:numbers] {
			played[n] = early[n] + change[n]*share
		}
		truth := w.sampleAt(moment)
		err, off, gain := joint.boxError(&played, (*jointSample)(truth[at:]))
		for _, pull := range g.pulls[joint.FirstPull:joint.EndPull] {
			n := jointFloats*len(g.joints) + int(pull.Slot)
			weight := g.stored(from, n) + (g.stored(to, n)-g.stored(from, n))*share
			err += pull.Reach * (off*abs(truth[n]) + gain*abs(weight-truth[n]))
		}
		if err += timings[moment].Slack; err > worst {
			worst = err
		}
	}
	return worst
}

func turnOf(s *jointSample) quad { return quad{s[0], s[1], s[2], s[3]} }

// columnsOf returns a joint's rotation times its stretch, or times the first number of that.
func columnsOf(s *jointSample, stretched bool) (_, _, _ triple) {
	x, y, z := turnOf(s).columns()
	k := (*[9]float32)(s[stretchAt:])
	if !stretched {
		return x.times(k[0]), y.times(k[0]), z.times(k[0])
	}
	return triple{k[0], k[3], k[6]}.through(x, y, z), triple{k[1], k[4], k[7]}.through(x, y, z), triple{k[2], k[5], k[8]}.through(x, y, z)
}

// boxError returns the error of the worst corner. For a joint with morphs, it also returns
// the sizes of its matrix's error and of the matrix.
func (j *jointRecord) boxError(played, truth *jointSample) (err, off, gain float32) {
	playedX, playedY, playedZ := columnsOf(played, j.Stretched != 0)
	trueX, trueY, trueZ := columnsOf(truth, true)
	offX, offY, offZ := playedX.minus(trueX), playedY.minus(trueY), playedZ.minus(trueZ)
	centre := tripleOf((*[3]float32)(played[placeAt:])).minus(tripleOf((*[3]float32)(truth[placeAt:])))
	x, y, z := tripleOf(&j.X).through(offX, offY, offZ), tripleOf(&j.Y).through(offX, offY, offZ), tripleOf(&j.Z).through(offX, offY, offZ)
	// Floats that are not negative sort as integers.
	corners := func(corner triple) uint32 { return math.Float32bits(corner.dot(corner) + 2*abs(corner.dot(centre))) }
	sum, difference := x.plus(y), x.minus(y)
	worst := max(corners(sum.plus(z)), corners(sum.minus(z)), corners(difference.plus(z)), corners(difference.minus(z)))
	if err = sqrt(centre.dot(centre) + math.Float32frombits(worst)); j.FirstPull == j.EndPull {
		return err, 0, 0
	}
	if gain = abs(played[stretchAt]); j.Stretched != 0 {
		gain = sqrt(playedX.dot(playedX) + playedY.dot(playedY) + playedZ.dot(playedZ))
	}
	return err, sqrt(offX.dot(offX) + offY.dot(offY) + offZ.dot(offZ)), gain
}
