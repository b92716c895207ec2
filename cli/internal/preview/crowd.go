package preview

import (
	"math"
	"math/rand/v2"

	"github.com/vatbake/vatbake/bake/vat"
)

const (
	// Members are off their places by this share of the spacing, and turn by
	// up to this many radians, so that the rows do not show.
	jitter, mostTurn = 0.12, 0.45
	// closest, in stage space, leaves room round a thin model.
	closest = 0.9
)

// crowd stands members in staggered rows that fill the picture. Clips take
// turns, and each clip's members are spread evenly over its length.
func crowd(m *vat.Manifest, clips []int, o *Options) []member {
	shown := clipsAt(m, clips)
	shrink := newStage(shown).shrink
	var footprint, tallness float64
	for _, clip := range shown {
		b := clip.Bounds
		footprint += math.Hypot(b.Max[0]-b.Min[0], b.Max[2]-b.Min[2]) * shrink / float64(len(shown))
		tallness = max(tallness, (b.Max[1]-b.Min[1])*shrink)
	}
	// Bounds hold every pose, so neighbours may come a little inside them.
	spacing := max(0.8*footprint, closest)

	columns := crowdColumns(o, tallness/spacing)

	random := rand.New(rand.NewPCG(1, 1)) // fixed, so that pictures repeat
	spread := func(most float64) float64 { return most * (2*random.Float64() - 1) }
	members := make([]member, o.Crowd)
	for i, turn := range random.Perm(o.Crowd) {
		row := i / columns
		inRow := min(columns, o.Crowd-row*columns)
		x := float64(i%columns+(columns-inRow)/2) - float64(columns-1)/2 + float64(row%2)/2
		z := float64(o.Crowd/columns)/2 - float64(row)
		clip, sharing := clips[turn%len(clips)], (o.Crowd+len(clips)-1)/len(clips)
		members[i] = member{
			clip: clip, start: o.Time + m.Clips[clip].Duration*float64(turn)/float64(sharing*len(clips)), speed: 1,
			place: vector{x + spread(jitter), 0, z + spread(jitter)}.times(spacing).turned(o.View.Azimuth * math.Pi / 180),
			turn:  spread(mostTurn),
		}
	}
	return members
}

// crowdColumns gives a crowd the picture's shape. Tallness is a member's height
// over the spacing.
func crowdColumns(o *Options, tallness float64) int {
	a, aspect := o.View.axes(), float64(o.Width)/float64(o.Height)
	// Rows look closer together from a low camera; the floor stops an endless file.
	row, standing := max(math.Abs(a.back[1]), 0.25), tallness*a.up[1]
	// This solves columns = aspect * (row * crowd / columns + standing).
	half := aspect * standing / 2
	columns := half + math.Sqrt(half*half+aspect*row*float64(o.Crowd))
	return int(min(max(columns, 1), float64(o.Crowd)))
}
