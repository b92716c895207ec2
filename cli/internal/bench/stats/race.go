package stats

import (
	"math/rand/v2"
	"slices"
)

const (
	// tightSpread ends a race: intervals this narrow resolve Margin.
	tightSpread = Margin / 2
	// LooseSpread is the widest interval that still says much about a time.
	LooseSpread = 0.1
	// hopelessSpeed is the share of the leader's speed under which an entrant
	// leaves the race, so that the time goes to those that could win.
	hopelessSpeed = 0.75
	// mostRounds bounds the raw samples of a report.
	mostRounds = 200
)

// Stop is why a race ended.
type Stop string

// The reasons to stop.
const (
	Tight       Stop = "the intervals are tight"
	OutOfTime   Stop = "time is up"
	OutOfRounds Stop = "the round limit is reached"
)

// Race samples entrants in rounds, each in a new order, so that drift and the
// after-effects of a neighbour fall on all of them alike.
type Race struct {
	Entrants int
	// Yardstick is an entrant that stays in however slow it is, or -1.
	Yardstick int
	Sample    func(entrant int) (seconds float64, err error)
	// TimeIsUp is asked after each round from FewestSamples on.
	TimeIsUp func() bool
	Random   *rand.Rand
}

// Outcome is what a race measured.
type Outcome struct {
	// Times has each entrant's samples by round. Those that left have fewer.
	Times  [][]float64
	Leader int // the lowest median of those that stayed
	Stop   Stop
}

// Run holds the race, which needs at least one entrant.
func (r Race) Run() (*Outcome, error) {
	o, running := &Outcome{Times: make([][]float64, r.Entrants)}, r.Random.Perm(r.Entrants)
	for round := 1; o.Stop == ""; round++ {
		r.Random.Shuffle(len(running), func(i, j int) { running[i], running[j] = running[j], running[i] })
		for _, entrant := range running {
			seconds, err := r.Sample(entrant)
			if err != nil {
				return nil, err
			}
			o.Times[entrant] = append(o.Times[entrant], seconds)
		}
		if round < FewestSamples {
			continue
		}
		o.Leader = o.fastest(running)
		running = slices.DeleteFunc(running, func(entrant int) bool {
			return entrant != r.Yardstick && o.hopeless(entrant)
		})
		switch {
		case !slices.ContainsFunc(running, func(entrant int) bool { return Median(o.Times[entrant]).Spread() > tightSpread }):
			o.Stop = Tight
		case r.TimeIsUp():
			o.Stop = OutOfTime
		case round == mostRounds:
			o.Stop = OutOfRounds
		}
	}
	return o, nil
}

// hopeless waits for an entrant's own times to settle, since its figures end here.
func (o *Outcome) hopeless(entrant int) bool {
	speed := Paired(o.Times[entrant], o.Times[o.Leader])
	return speed.Verdict == Slower && speed.High < hopelessSpeed && Median(o.Times[entrant]).Spread() <= LooseSpread
}

func (o *Outcome) fastest(entrants []int) int {
	best := entrants[0]
	for _, entrant := range entrants {
		if Median(o.Times[entrant]).Median < Median(o.Times[best]).Median {
			best = entrant
		}
	}
	return best
}

// Tied reports whether the samples fail to show an entrant slower than the leader.
func (o *Outcome) Tied(entrant int) bool {
	return Paired(o.Times[entrant], o.Times[o.Leader]).Verdict != Slower
}

// Winner judges a second race between the finalists of a first. Only one that
// beats the incumbent, which may be -1, replaces it. The favourite, which led
// the first race, has the first claim unless this race's leader beats it.
func (o *Outcome) Winner(favourite, incumbent int) int {
	beats := func(a, b int) bool { return b < 0 || Paired(o.Times[a], o.Times[b]).Verdict == Faster }
	switch {
	case beats(favourite, incumbent) && !beats(o.Leader, favourite):
		return favourite
	case beats(o.Leader, incumbent):
		return o.Leader
	}
	return incumbent
}
