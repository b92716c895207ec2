package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/conformview"
	"github.com/vatbake/vatbake/cli/internal/keep"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify/conform"
)

// conformChildFlag turns the command into the child process of another run.
const conformChildFlag = "serve-cases"

type conformOptions struct {
	request
	adapter, junit, format, output string
	patterns                       cli.StringSlice
	seed                           uint64
	expect, timeout                typed
	list, verbose, compare, child  bool
}

func conformCommand() *cli.Command {
	o, flag := &conformOptions{seed: 1, timeout: typed{text: conform.DefaultTimeout.String()}}, general.flag
	return &cli.Command{
		Name:      "conform",
		Usage:     "check adapters against the WGSL rules and the reference",
		UsageText: "vatbake conform [options]\nvatbake conform --compare A.json B.json... [--format FORMAT] [-o FILE]",
		Description: "Says whether bakes on each adapter can be trusted, which of WGSL's rules it breaks, and what it does\n" +
			"where WGSL leaves it free. Exits with 1 on any failure that --expect does not list.",
		Flags: []cli.Flag{
			flag(&o.adapter, "adapter", "test only this `GPU`: an index, part of a name, vulkan, gl, metal or dx12", "all"),
			&cli.StringSliceFlag{Name: "run", Destination: &o.patterns, Usage: "run only cases whose id matches `PATTERN`, a regular expression or a glob such as 'int/*', or a comma list of them"},
			flag(&o.list, "list", "list the cases and their rules, and run nothing"),
			flag(&o.seed, "seed", "`NUMBER` that picks the random inputs"),
			flag(&o.expect, "expect", "`FILE` of known failures, one case id a line"),
			flag(&o.timeout, "timeout", "`TIME` after which a case counts as hung, such as 90 (seconds) or 2m"),
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Destination: &o.verbose, Usage: "list passes too, with their errors and choices"},
			o.jsonFlag(),
			flag(&o.junit, "junit", "also write a JUnit report to `FILE`"),
			flag(&o.compare, "compare", "set reports from --json side by side; needs no GPU"),
			flag(&o.format, "format", "`FORMAT` of --compare: table, markdown or html", "by the ending of -o, else table"),
			outputFlag(&o.output, "write the comparison to `FILE`"),
			&cli.BoolFlag{Name: conformChildFlag, Destination: &o.child, Hidden: true},
		},
		Action: o.action(o.run),
	}
}

func (o *conformOptions) run(ctx context.Context, t *terminal) error {
	switch {
	case o.child:
		return conform.Serve(ctx, os.Stdin, t)
	case o.compare:
		return o.runCompare(t)
	case len(o.args) > 0:
		return fault.Input.Errorf("conform takes file names only with --compare; to pick cases, use --run %s", o.args[0])
	}
	cases, err := conform.Cases(o.patterns.Value()...)
	if err = cmp.Or(o.refuse("without --compare", "format", "output"), err); err != nil {
		return err
	}
	if !o.list {
		return o.runCases(ctx, t, cases)
	}
	var rows []string
	for i := range cases {
		cases[i].Rule = withFlags(cases[i].Rule)
		rows = append(rows, cases[i].ID+"\t"+cases[i].Rule)
	}
	if o.json {
		return t.printJSON(map[string]any{"cases": cases})
	}
	t.printTable(rows)
	return nil
}

func (o *conformOptions) refuse(when string, flags ...string) error {
	if at := slices.IndexFunc(flags, o.gave); at >= 0 {
		return fault.Input.Errorf("--%s has no meaning %s", flags[at], when)
	}
	return nil
}

func (o *conformOptions) runCases(ctx context.Context, t *terminal, cases []conform.Case) error {
	seconds, err := o.timeout.seconds()
	if duration(seconds) <= 0 {
		return cmp.Or(err, fault.Input.Errorf("--timeout must be above zero"))
	}
	expected, err := o.expectations(t)
	if err = cmp.Or(err, keep.CheckReport(o.junit, o.expect.text)); err != nil {
		return err
	}
	if isCPU(o.adapter) {
		return fault.Input.Errorf("conform tests WebGPU adapters, so it cannot use --adapter cpu")
	}
	if _, err := gpu.Select(o.adapter); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bar := newProgressBar(t, "cases")
	report, err := conform.Run(ctx, conform.Options{
		Adapters: slices.DeleteFunc(gpu.Adapters(), func(a gpu.Adapter) bool { return !a.Matches(o.adapter) }),
		Cases:    cases, Seed: o.seed, Timeout: duration(seconds),
		Child: []string{self, "conform", "--" + conformChildFlag}, Progress: bar.count,
	})
	bar.clear()
	if err != nil {
		return err
	}
	expected.Mark(report)
	return cmp.Or(o.publish(t, wordedCases(report)), conformOutcome(report))
}

func (o *conformOptions) expectations(t *terminal) (*conform.Expectations, error) {
	if !o.expect.given {
		return &conform.Expectations{}, nil
	}
	file, err := os.Open(o.expect.text)
	if err != nil {
		return nil, fault.Input.Errorf("--expect: %w", err)
	}
	defer file.Close()
	expected, err := conform.ReadExpectations(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	for _, id := range expected.Unknown() {
		t.warn(file.Name() + " lists " + id + ", which is not a case")
	}
	return expected, nil
}

// wordedCases is worded for the rules and errors of a report.
func wordedCases(report *conform.Report) *conform.Report {
	for i, adapter := range report.Adapters {
		report.Adapters[i].Error = withFlags(adapter.Error)
		for k, result := range adapter.Cases {
			adapter.Cases[k].Rule, adapter.Cases[k].Reason = withFlags(result.Rule), withFlags(result.Reason)
		}
	}
	return report
}

func (o *conformOptions) publish(t *terminal, report *conform.Report) error {
	if !o.json {
		t.say("%s", strings.Join(conformview.Summary(report, o.verbose), "\n"))
	} else if err := t.printJSON(report); err != nil {
		return err
	}
	for _, adapter := range report.Adapters {
		for _, result := range adapter.Cases {
			if result.Fixed() && o.json {
				t.warn("unexpected pass: " + result.ID + " on " + adapter.Name + " is listed as an expected failure")
			}
		}
	}
	if o.junit == "" {
		return nil
	}
	document, err := conformview.JUnit(report)
	if err != nil {
		return err
	}
	return keep.WriteReport(o.junit, document)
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

func (o *conformOptions) runCompare(t *terminal) error {
	err := o.refuse("with --compare", "adapter", "run", "list", "seed", "expect", "timeout", "junit", "verbose")
	if o.json {
		err = cmp.Or(err, o.refuse("with --json", "format", "output"))
	}
	if len(o.args) == 0 {
		return cmp.Or(err, fault.Input.Errorf("--compare needs reports; make one with `vatbake conform --json > report.json`"))
	}
	if err = cmp.Or(err, keep.CheckReport(o.output, o.args...)); err != nil {
		return err
	}
	var sources []conformview.Source
	for _, path := range o.args {
		report, err := readConformReport(path)
		if err != nil {
			return err
		}
		sources = append(sources, conformview.Source{File: path, Report: wordedCases(report)})
	}
	comparison := conformview.Compare(sources)
	if o.json {
		return t.printJSON(comparison)
	}
	text, err := renderComparison(comparison, o.format, o.output)
	if err != nil {
		return err
	}
	if o.output != "" {
		return keep.WriteReport(o.output, []byte(text))
	}
	t.say("%s", strings.TrimSuffix(text, "\n"))
	return nil
}

func readConformReport(path string) (*conform.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	defer file.Close()
	report, err := conform.ReadReport(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

func renderComparison(comparison conformview.Comparison, format, output string) (string, error) {
	if format == "" {
		format = map[string]string{".md": "markdown", ".html": "html", ".htm": "html"}[strings.ToLower(filepath.Ext(output))]
	}
	switch strings.ToLower(format) {
	case "", "table":
		return comparison.Text(), nil
	case "markdown", "md":
		return comparison.Markdown(), nil
	case "html":
		return comparison.HTML()
	}
	return "", fault.Input.Errorf("--format %q is not table, markdown or html", format)
}
