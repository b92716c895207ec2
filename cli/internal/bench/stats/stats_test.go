package stats

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noisy draws a time whose median is the given one: skewed, and with one
// sample in ten far off.
func noisy(random *rand.Rand, median, noise float64) float64 {
	if random.IntN(10) == 0 {
		noise *= 10
	}
	return median * math.Exp(noise*random.NormFloat64())
}

func draw(random *rand.Rand, n int, median, noise float64) []float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = noisy(random, median, noise)
	}
	return samples
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestMedianTakesTheRanksOfTheBinomial(t *testing.T) {
	for n, rank := range map[int]float64{1: 1, 5: 1, 6: 1, 8: 1, 9: 2, 20: 6, 100: 40, 2000: 956} {
		var ranks []float64
		for _, i := range seeded().Perm(n) {
			ranks = append(ranks, float64(i+1))
		}
		if got, want := Median(ranks), (Interval{float64(n+1) / 2, rank, float64(n+1) - rank}); got != want {
			t.Errorf("%d samples gave %v, want %v", n, got, want)
		}
	}
}

func TestIntervalCoversTheTrueMedian(t *testing.T) {
	const trials = 4000
	random := seeded()
	for _, n := range []int{8, 20, 75} {
		covered := 0.0
		for range trials {
			if i := Median(draw(random, n, 3, 0.2)); i.Low <= 3 && 3 <= i.High {
				covered++
			}
		}
		if share := covered / trials; share < Confidence || share > 0.997 {
			t.Errorf("with %d samples the interval held the median %.1f%% of the time", n, 100*share)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const trials = 1000
	for _, test := range []struct {
		name         string
		samples      int
		other, noise float64
		want         Verdict
	}{
		{"equal and noisy", 20, 1, 0.3, Undecided},
		{"equal and quiet", 200, 1, 0.001, Undecided},
		{"within the margin", 200, 1.01, 0.001, Undecided},
		{"too few samples", FewestSamples - 1, 10, 0.001, Undecided},
		{"faster", 40, 1.1, 0.02, Faster},
		{"slower", 40, 0.9, 0.02, Slower},
	} {
		for name, compare := range map[string]func(a, b []float64) Speedup{"paired": Paired, "unpaired": Unpaired} {
			random, wrong := seeded(), 0
			for range trials {
				if compare(draw(random, test.samples, 1, test.noise), draw(random, test.samples, test.other, test.noise)).Verdict != test.want {
					wrong++
				}
			}
			if wrong > trials/100 {
				t.Errorf("%s, %s: %d of %d verdicts were not %q", test.name, name, wrong, trials, test.want)
			}
		}
	}
}

func TestPairingSeesThroughDrift(t *testing.T) {
	var fast, slow []float64
	for round := range 20 {
		throttle := 1 + float64(round)/10
		fast, slow = append(fast, throttle), append(slow, 1.1*throttle)
	}
	if got := Paired(fast, slow); got.Verdict != Faster || math.Abs(got.Median-1.1) > 1e-9 {
		t.Errorf("paired: %+v", got)
	}
	if got := Unpaired(fast, slow); got.Verdict != Undecided {
		t.Errorf("unpaired: %+v", got)
	}
}

// race runs entrants of the given medians, with time for some number of samples.
func race(t *testing.T, random *rand.Rand, medians []float64, noise float64, budget int) (o *Outcome, order []int) {
	t.Helper()
	o, err := Race{
		Entrants: len(medians), Yardstick: 0, Random: random, TimeIsUp: func() bool { return len(order) >= budget },
		Sample: func(entrant int) (float64, error) {
			order = append(order, entrant)
			return noisy(random, medians[entrant], noise), nil
		},
	}.Run()
	if err != nil {
		t.Fatal(err)
	}
	return o, order
}

func TestRaceStops(t *testing.T) {
	for _, test := range []struct {
		noise          float64
		budget, rounds int
		want           Stop
	}{
		{1e-5, 1000, FewestSamples, Tight},
		{0.3, 0, FewestSamples, OutOfTime},
		{0.3, 60, 30, OutOfTime},
		{0.3, 1e6, mostRounds, OutOfRounds},
	} {
		if o, _ := race(t, seeded(), []float64{1, 1}, test.noise, test.budget); o.Stop != test.want || len(o.Times[0]) != test.rounds {
			t.Errorf("%+v: stopped after %d rounds, as %s", test, len(o.Times[0]), o.Stop)
		}
	}
}

func TestRaceInterleavesInShuffledRounds(t *testing.T) {
	_, order := race(t, seeded(), []float64{1, 1, 1, 1}, 0.3, 200)
	orders := map[[4]int]bool{}
	for round := range slices.Chunk(order, 4) {
		if orders[[4]int(round)] = true; !slices.Equal(slices.Sorted(slices.Values(round)), []int{0, 1, 2, 3}) {
			t.Fatalf("a round ran %v", round)
		}
	}
	if len(orders) < 12 {
		t.Errorf("50 rounds had only %d of the 24 orders", len(orders))
	}
}

func TestRaceDropsTheHopelessButNotTheYardstick(t *testing.T) {
	o, _ := race(t, seeded(), []float64{9, 9, 1, 1, 1.2}, 0.05, 300)
	rounds := len(o.Times[o.Leader])
	if len(o.Times[0]) != rounds || len(o.Times[1]) > rounds/2 || len(o.Times[4]) != rounds || rounds == FewestSamples {
		t.Errorf("of %d rounds, the yardstick ran %d, its twin %d and a near one %d", rounds, len(o.Times[0]), len(o.Times[1]), len(o.Times[4]))
	}
	for entrant, want := range []bool{false, false, true, true, false} {
		if o.Tied(entrant) != want {
			t.Errorf("entrant %d tied: %t", entrant, !want)
		}
	}
}

func TestASlowStartDoesNotStickToThoseThatLeave(t *testing.T) {
	const slowSamples = 9 // into the fifth round
	medians, taken := []float64{1, 2}, 0
	o, err := Race{Entrants: 2, Yardstick: -1, Random: seeded(), TimeIsUp: func() bool { return false }, Sample: func(entrant int) (float64, error) {
		if taken++; taken <= slowSamples {
			return 4 * medians[entrant], nil
		}
		return medians[entrant], nil
	}}.Run()
	if err != nil || o.Tied(1) || Median(o.Times[1]).Median != 2 {
		t.Errorf("%+v, %v", o, err)
	}
}

// The leader of many identical entrants owes its place to luck.
func TestIdenticalEntrantsTieAndTheIncumbentStays(t *testing.T) {
	const trials, entrants = 100, 20
	random, untied, replaced := seeded(), 0, 0
	for range trials {
		sweep, _ := race(t, random, slices.Repeat([]float64{1}, entrants), 0.05, 12*entrants)
		for entrant := range entrants {
			if !sweep.Tied(entrant) {
				untied++
			}
		}
		if final, _ := race(t, random, []float64{1, 1, 1}, 0.05, 60); final.Winner(1, 0) != 0 {
			replaced++
		}
	}
	if untied > trials*entrants/100 || replaced > trials/100 {
		t.Errorf("%d of %d entrants were called slower, and %d of %d incumbents replaced", untied, trials*entrants, replaced, trials)
	}
}

func TestWinnerOfAFinal(t *testing.T) {
	const favourite = 1
	for _, test := range []struct {
		name            string
		medians         []float64
		incumbent, want int
	}{
		{"confirmed", []float64{1.5, 1, 1.2}, 0, favourite},
		{"a tie does not unseat the favourite", []float64{1.5, 1, 0.99}, 0, favourite},
		{"overturned", []float64{1.5, 1.2, 1}, 0, 2},
		{"only the leader beats the incumbent", []float64{1.03, 1.015, 1}, 0, 2},
		{"no better than the incumbent", []float64{1.01, 1, 1}, 0, 0},
		{"no incumbent", []float64{1, 1, 1}, -1, favourite},
	} {
		if final, _ := race(t, seeded(), test.medians, 1e-4, 100); final.Winner(favourite, test.incumbent) != test.want {
			t.Errorf("%s: entrant %d won", test.name, final.Winner(favourite, test.incumbent))
		}
	}
}

func TestRaceEndsAtAFailedSample(t *testing.T) {
	failure := errors.New("device lost")
	_, err := Race{Entrants: 2, Random: seeded(), Sample: func(int) (float64, error) { return 0, failure }}.Run()
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
