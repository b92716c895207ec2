package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/stats"
)

func printBench(c *cli.Context, report *bench.Report) error {
	defer warnOfNoise(c, report)
	switch {
	case c.Bool("json"):
		return printJSON(c, report)
	case c.Bool("csv"):
		return report.WriteCSV(c.App.Writer)
	}
	say(c, "%s", report.Adapter)
	say(c, "timed by %s; fill rate %s", report.DescribeClock(), byteRate(report.Fill.BytesPerSecond))
	for _, sweep := range report.Kernels {
		printSweep(c, sweep)
	}
	say(c, "\ndone in %.1f s", report.Seconds)
	return nil
}

// warnOfNoise speaks up when intervals are so wide that ties say little.
func warnOfNoise(c *cli.Context, report *bench.Report) {
	for _, sweep := range report.Kernels {
		if ranked := sweep.Ranked(); len(ranked) > 0 && ranked[0].Seconds.Spread() > stats.LooseSpread {
			warn(c, "the best time of %s is only known to within %.0f%%; stop other work, or raise --time", sweep.Name, 100*ranked[0].Seconds.Spread())
		}
	}
}

func printSweep(c *cli.Context, sweep *bench.Sweep) {
	ranked := sweep.Ranked()
	say(c, "\n%s: %s; the CPU reference does %s a second on %s", sweep.Name, sweep.Load,
		bigNumber(sweep.CPUItemsPerSecond), counted(sweep.CPUCores, "core", "cores"))
	if len(ranked) > 0 {
		printRanking(c, sweep, ranked)
	}
	for _, candidate := range sweep.Candidates {
		if !candidate.Verified {
			say(c, "%s %s: %s", candidate.Workgroup, candidate.Status, candidate.Reason)
		}
	}
	if len(ranked) > 0 {
		say(c, "%s verified; stopped after %d rounds, as %s", counted(len(ranked), "shape", "shapes"), sweep.Rounds, sweep.Stop)
		say(c, "winner: %s", sweepVerdict(sweep))
	}
}

func printRanking(c *cli.Context, sweep *bench.Sweep, ranked []*bench.Candidate) {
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
	printTable(c, rows)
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
