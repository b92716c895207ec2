package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/stats"
)

func printBench(t *terminal, report *bench.Report) {
	t.say("%s", report.Adapter)
	t.say("timed by %s; fill rate %s", report.DescribeClock(), byteRate(report.Fill.BytesPerSecond))
	for _, sweep := range report.Kernels {
		printSweep(t, sweep)
	}
	t.say("\ndone in %.1f s", report.Seconds)
}

// warnOfNoise speaks up when intervals are so wide that ties say little.
func warnOfNoise(t *terminal, report *bench.Report) {
	for _, sweep := range report.Kernels {
		if ranked := sweep.Ranked(); len(ranked) > 0 && ranked[0].Seconds.Spread() > stats.LooseSpread {
			t.note("warning: the best time of %s is only known to within %.0f%%; stop other work, or raise --time", sweep.Name, 100*ranked[0].Seconds.Spread())
		}
	}
}

func printSweep(t *terminal, sweep *bench.Sweep) {
	ranked := sweep.Ranked()
	t.say("\n%s: %s; the CPU reference does %s a second on %s", sweep.Name, sweep.Load,
		bigNumber(sweep.CPUItemsPerSecond), counted(sweep.CPUCores, "core", "cores"))
	if len(ranked) > 0 {
		printRanking(t, sweep, ranked)
	}
	for _, candidate := range sweep.Candidates {
		if !candidate.Verified {
			t.say("%s %s: %s", candidate.Workgroup, candidate.Status, candidate.Reason)
		}
	}
	if len(ranked) > 0 {
		t.say("%s verified; stopped after %d rounds, as %s", counted(len(ranked), "shape", "shapes"), sweep.Rounds, sweep.Stop)
		t.say("winner: %s", sweepVerdict(sweep))
	}
}

func printRanking(t *terminal, sweep *bench.Sweep, ranked []*bench.Candidate) {
	fastest := 0.0
	for _, candidate := range ranked {
		fastest = max(fastest, candidate.ItemsPerSecond)
	}
	rows := []string{"WORKGROUP\tMEDIAN\t95% INTERVAL\tITEMS/S\tWRITTEN\tOF FILL\tVS DEFAULT\tVS CPU\tSPEED\tRANK"}
	for _, r := range ranked {
		overDefault := "-"
		if r.Workgroup == sweep.Default {
			overDefault = "default"
		} else if r.OverDefault != nil {
			overDefault = factor(r.OverDefault.Median)
		}
		scale, unit := timeUnit(r.Seconds.Median)
		rows = append(rows, fmt.Sprintf("%s\t%s %s\t%s-%s\t%s\t%s\t%.0f%%\t%s\t%s\t%s\t%s", r.Workgroup,
			threeDigits(scale*r.Seconds.Median), unit, threeDigits(scale*r.Seconds.Low), threeDigits(scale*r.Seconds.High),
			bigNumber(r.ItemsPerSecond), byteRate(r.BytesPerSecond), 100*r.FillShare, overDefault, factor(r.OverCPU),
			speedBar(r.ItemsPerSecond/fastest), r.Status))
	}
	t.printTable(rows)
}

// sweepVerdict says what the fresh samples showed.
func sweepVerdict(sweep *bench.Sweep) string {
	first, winner := sweep.Candidates[0], bench.Find(sweep.Final, sweep.Winner)
	switch {
	case sweep.Winner == sweep.Default && sweep.Confirmed:
		return fmt.Sprintf("%s, the default, confirmed on fresh samples", sweep.Winner)
	case sweep.Winner == sweep.Default:
		return fmt.Sprintf("%s, the default, as fresh samples did not show %s to be faster", sweep.Winner, first.Workgroup)
	}
	verdict := fmt.Sprintf("%s, confirmed on fresh samples", sweep.Winner)
	if !sweep.Confirmed {
		verdict = fmt.Sprintf("%s, chosen over %s on fresh samples", sweep.Winner, first.Workgroup)
	}
	if winner.OverDefault != nil {
		verdict += fmt.Sprintf(": %s as fast as the default %s", factorWithInterval(winner.OverDefault.Interval), sweep.Default)
	}
	return verdict
}

func comparedRows(kernel *bench.ComparedKernel) []string {
	header := "WORKGROUP\t#1"
	for i := 2; i <= len(kernel.Shapes[0].Runs); i++ {
		header += fmt.Sprintf("\t#%d\t#%d VS #1", i, i)
	}
	rows := []string{header + "\tWORST LOSS"}
	for _, shape := range kernel.Shapes {
		cells := []string{shape.Workgroup.String()}
		for _, run := range shape.Runs {
			if cells = append(cells, bigNumber(run.ItemsPerSecond)); run.OverFirst != nil {
				cells = append(cells, fmt.Sprintf("%s %s", factor(run.OverFirst.Median), run.OverFirst.Verdict))
			}
		}
		rows = append(rows, fmt.Sprintf("%s\t%.1f%%", strings.Join(cells, "\t"), 100*shape.WorstLoss))
	}
	return rows
}

func printComparedVerdicts(t *terminal, kernel *bench.ComparedKernel) {
	for i := 1; i < len(kernel.Shapes[0].Runs); i++ {
		shapes := map[stats.Verdict]int{}
		for _, shape := range kernel.Shapes {
			shapes[shape.Runs[i].OverFirst.Verdict]++
		}
		t.say("#%d against #1: %d faster, %d slower, %d undecided", i+1, shapes[stats.Faster], shapes[stats.Slower], shapes[stats.Undecided])
	}
	t.say("%s loses least: at most %.1f%% of the best speed in any report", kernel.Portable, 100*kernel.Shapes[0].WorstLoss)
}

func speedBar(share float64) string {
	const cells = 16
	eighths := max(1, int(math.Round(share*cells*8)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// timeUnit returns the unit that suits a time, and how many make a second.
func timeUnit(seconds float64) (scale float64, unit string) {
	switch {
	case seconds < 1e-3:
		return 1e6, "µs"
	case seconds < 1:
		return 1e3, "ms"
	}
	return 1, "s"
}

// threeDigits rounds a positive number, and never writes an exponent.
func threeDigits(n float64) string {
	const mostDecimals, roundsUp = 6, 1.0005 // 0.9996 is 1.00
	return fmt.Sprintf("%.*f", int(min(max(2-math.Floor(math.Log10(n*roundsUp)), 0), mostDecimals)), n)
}

func factor(n float64) string { return threeDigits(n) + "x" }

func factorWithInterval(i stats.Interval) string {
	return fmt.Sprintf("%s (%s to %s)", factor(i.Median), threeDigits(i.Low), threeDigits(i.High))
}

func byteRate(bytesPerSecond float64) string { return threeDigits(bytesPerSecond/1e9) + " GB/s" }
