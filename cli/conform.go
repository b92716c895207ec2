package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/conformview"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify/conform"
)

// conformChildFlag turns the command into the child process of another run.
const conformChildFlag = "serve-cases"

func conformCommand() *cli.Command {
	return &cli.Command{
		Name:      "conform",
		Usage:     "check adapters against the WGSL rules and the reference",
		UsageText: "vatbake conform [options]\nvatbake conform --compare A.json B.json... [--format FORMAT] [-o FILE]",
		Description: "Says whether bakes on each adapter can be trusted, which of WGSL's rules it breaks, and what it does\n" +
			"where WGSL leaves it free. Exits with 1 on any failure that --expect does not list.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "adapter", Usage: "test only this `GPU`: an index, part of a name, vulkan, gl, metal or dx12", DefaultText: "all"},
			&cli.StringSliceFlag{Name: "run", Usage: "run only cases whose id matches `PATTERN`, a regular expression or a glob such as 'int/*', or a comma list of them"},
			&cli.BoolFlag{Name: "list", Usage: "list the cases and their rules, and run nothing"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "`NUMBER` that picks the random inputs"},
			&cli.StringFlag{Name: "expect", Usage: "`FILE` of known failures, one case id a line"},
			&cli.StringFlag{Name: "timeout", Value: conform.DefaultTimeout.String(), Usage: "`TIME` after which a case counts as hung, such as 90 (seconds) or 2m"},
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list passes too, with their errors and choices"},
			jsonFlag(),
			&cli.StringFlag{Name: "junit", Usage: "also write a JUnit report to `FILE`"},
			&cli.BoolFlag{Name: "compare", Usage: "set reports from --json side by side; needs no GPU"},
			&cli.StringFlag{Name: "format", Usage: "`FORMAT` of --compare: table, markdown or html", DefaultText: "by the ending of -o, else table"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the comparison to `FILE`"},
			&cli.BoolFlag{Name: conformChildFlag, Hidden: true},
		},
		Action: runConform,
	}
}

func runConform(c *cli.Context) error {
	switch {
	case c.Bool(conformChildFlag):
		return conform.Serve(c.Context, os.Stdin, c.App.Writer)
	case c.Bool("compare"):
		return runConformCompare(c)
	case c.NArg() > 0:
		return fault.Input.Errorf("conform takes file names only with --compare; to pick cases, use --run %s", c.Args().First())
	}
	if err := refuseConformFlags(c, "without --compare", "format", "output"); err != nil {
		return err
	}
	cases, err := conform.Cases(c.StringSlice("run")...)
	if err != nil {
		return err
	}
	if c.Bool("list") {
		return listConformCases(c, cases)
	}
	return runConformCases(c, cases)
}

func refuseConformFlags(c *cli.Context, when string, names ...string) error {
	if at := slices.IndexFunc(names, c.IsSet); at >= 0 {
		return fault.Input.Errorf("--%s has no meaning %s", names[at], when)
	}
	return nil
}

func listConformCases(c *cli.Context, cases []conform.Case) error {
	if c.Bool("json") {
		return printJSON(c, map[string]any{"cases": cases})
	}
	var rows []string
	for _, listed := range cases {
		rows = append(rows, listed.ID+"\t"+listed.Rule)
	}
	printTable(c, rows)
	return nil
}

func runConformCases(c *cli.Context, cases []conform.Case) error {
	seconds, err := secondsFlag(c, "timeout")
	if err != nil {
		return err
	}
	const longest = 1e9 // seconds; ten times more would overflow a Duration
	timeout := time.Duration(min(seconds, longest) * float64(time.Second))
	if timeout <= 0 {
		return fault.Input.Errorf("--timeout must be above zero")
	}
	expected, err := readExpectations(c)
	if err != nil {
		return err
	}
	if err := checkConformOutput(c.String("junit"), c.String("expect")); err != nil {
		return err
	}
	adapters, err := conformAdapters(c.String("adapter"))
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bar := newProgressBar(c, "cases")
	report, err := conform.Run(c.Context, conform.Options{
		Adapters: adapters, Cases: cases, Seed: c.Uint64("seed"), Timeout: timeout,
		Child: []string{self, c.Command.Name, "--" + conformChildFlag}, Progress: bar.count,
	})
	bar.clear()
	if err != nil {
		return err
	}
	expected.Mark(report)
	if err := publishConformReport(c, report); err != nil {
		return err
	}
	return conformOutcome(report)
}

func readExpectations(c *cli.Context) (*conform.Expectations, error) {
	if !c.IsSet("expect") {
		return &conform.Expectations{}, nil
	}
	path := c.String("expect")
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input.Errorf("--expect: %w", err)
	}
	defer file.Close()
	expected, err := conform.ReadExpectations(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, id := range expected.Unknown() {
		warn(c, "%s lists %s, which is not a case", path, id)
	}
	return expected, nil
}

// conformAdapters returns every adapter that the selector covers.
func conformAdapters(selector string) ([]gpu.Adapter, error) {
	if strings.EqualFold(selector, "cpu") {
		return nil, fault.Input.Errorf("conform tests WebGPU adapters, so it cannot use --adapter cpu")
	}
	if _, err := gpu.Select(selector); err != nil {
		return nil, withDriverAdvice(err)
	}
	return slices.DeleteFunc(gpu.Adapters(), func(a gpu.Adapter) bool { return !a.Matches(selector) }), nil
}

func publishConformReport(c *cli.Context, report *conform.Report) error {
	if !c.Bool("json") {
		say(c, "%s", strings.Join(conformview.Summary(report, c.Bool("verbose")), "\n"))
	} else if err := printJSON(c, report); err != nil {
		return err
	}
	for _, adapter := range report.Adapters {
		for _, result := range adapter.Cases {
			if result.Fixed() && c.Bool("json") {
				warn(c, "unexpected pass: %s on %s is listed as an expected failure", result.ID, adapter.Name)
			}
		}
	}
	if c.String("junit") == "" {
		return nil
	}
	document, err := conformview.JUnit(report)
	if err != nil {
		return err
	}
	return writeConformOutput(c.String("junit"), document)
}

// conformOutcome puts an adapter that would not open ahead of failed cases,
// since the report on it is incomplete.
func conformOutcome(report *conform.Report) error {
	unexpected := 0
	for _, adapter := range report.Adapters {
		if adapter.Error != "" {
			return fault.System.Errorf("%s (%s) could not be opened: %s", adapter.Name, adapter.Backend, adapter.Error)
		}
		unexpected += adapter.Count(conform.Result.Unexpected)
	}
	if unexpected > 0 {
		return fault.Check.Errorf("failed cases: %d; list known ones in a file for --expect", unexpected)
	}
	return nil
}
