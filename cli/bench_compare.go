package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
)

func runBenchCompare(c *cli.Context) error {
	for _, flag := range c.LocalFlagNames() {
		if flag != "compare" && flag != "json" {
			return fault.Input.Errorf("--compare only reads reports, so --%s does not apply", flag)
		}
	}
	comparison, err := bench.Compare(c.Args().Slice())
	if err != nil {
		return err
	}
	for _, warning := range comparison.Warnings {
		warn(c, "%s", warning)
	}
	if c.Bool("json") {
		return printJSON(c, comparison)
	}
	for i, report := range comparison.Reports {
		say(c, "#%d  %s: %s", i+1, report.File, report.Adapter)
	}
	for _, kernel := range comparison.Kernels {
		say(c, "\n%s, in %s a second", kernel.Name, kernel.Name.Unit())
		printTable(c, comparedRows(kernel))
		printComparedVerdicts(c, kernel)
	}
	return nil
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

func printComparedVerdicts(c *cli.Context, kernel *bench.ComparedKernel) {
	for i := 1; i < len(kernel.Shapes[0].Runs); i++ {
		shapes := map[stats.Verdict]int{}
		for _, shape := range kernel.Shapes {
			shapes[shape.Runs[i].OverFirst.Verdict]++
		}
		say(c, "#%d against #1: %d faster, %d slower, %d undecided", i+1, shapes[stats.Faster], shapes[stats.Slower], shapes[stats.Undecided])
	}
	say(c, "%s loses least: at most %.1f%% of the best speed in any report", kernel.Portable, 100*kernel.Shapes[0].WorstLoss)
}
