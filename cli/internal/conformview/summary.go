// Package conformview presents conformance reports: as text, as JUnit, and
// side by side.
package conformview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform"
)

func label(a conform.AdapterReport) string { return fmt.Sprintf("%s (%s)", a.Name, a.Backend) }

func withVerdict(v conform.Verdict) func(conform.Result) bool {
	return func(r conform.Result) bool { return r.Verdict == v }
}

// Summary returns a report as lines of text, the trust in each adapter first.
// With everyCase it lists passes too.
func Summary(report *conform.Report, everyCase bool) []string {
	var lines []string
	for _, adapter := range report.Adapters {
		lines = append(lines, trustLine(adapter))
	}
	for _, adapter := range report.Adapters {
		lines = append(lines, "", label(adapter))
		for _, line := range adapterLines(adapter, everyCase) {
			lines = append(lines, "  "+line)
		}
	}
	return append(lines, "", fmt.Sprintf("Random inputs came from --seed %d.", report.Seed))
}

func trustLine(a conform.AdapterReport) string {
	kernels := func(v conform.Verdict) int {
		return a.Count(func(r conform.Result) bool { return r.Kernel() && r.Verdict == v })
	}
	switch a.Trust {
	case conform.Trusted:
		return fmt.Sprintf("Bakes on %s can be trusted: all %d kernel cases pass.", label(a), kernels(conform.Pass))
	case conform.Untrusted:
		return fmt.Sprintf("Bakes on %s CANNOT be trusted: %d of its kernel cases failed.", label(a), kernels(conform.Fail))
	}
	return fmt.Sprintf("Whether bakes on %s can be trusted is unknown: not every kernel/ case ran.", label(a))
}

func tally(a conform.AdapterReport) string {
	failed := a.Count(withVerdict(conform.Fail))
	expected := ""
	if n := failed - a.Count(conform.Result.Unexpected); n > 0 {
		expected = fmt.Sprintf(" (%d expected)", n)
	}
	return fmt.Sprintf("%d pass, %d fail%s, %d skip", a.Count(withVerdict(conform.Pass)), failed, expected, a.Count(withVerdict(conform.Skip)))
}

// headlineChoices are the choices that most affect everyday shaders.
var headlineChoices = []struct{ id, question, title string }{
	{"float/add", "rounding", "f32 rounding"},
	{"float/mul", "subnormals", "subnormals"},
	{"float/mul-add", "multiply-add", "a * b + c"},
	{"float/fma", "multiply-add", "fma"},
	{"pack/2x16float", "rounding", "pack2x16float"},
	{"texture/rgba16float", "rounding", "rgba16float store"},
}

func adapterLines(a conform.AdapterReport, everyCase bool) []string {
	lines := []string{fmt.Sprintf("%s in %.1f s", tally(a), a.Seconds)}
	if a.Error != "" {
		lines = append(lines, "the adapter could not be opened: "+a.Error)
	}
	var choices []string
	for _, choice := range headlineChoices {
		at := slices.IndexFunc(a.Cases, func(r conform.Result) bool { return r.ID == choice.id })
		if at >= 0 && a.Cases[at].Choices[choice.question] != "" {
			choices = append(choices, choice.title+": "+a.Cases[at].Choices[choice.question])
		}
	}
	if len(choices) > 0 {
		lines = append(lines, "permitted choices: "+strings.Join(choices, "; "))
	}
	for _, result := range a.Cases {
		switch {
		case result.Unexpected():
			lines = append(lines, "FAIL "+result.ID+": "+firstLine(result.Reason))
			for _, line := range evidence(result) {
				lines = append(lines, "    "+line)
			}
		case result.Verdict == conform.Fail:
			lines = append(lines, "fail "+result.ID+": as expected")
		case result.Fixed():
			lines = append(lines, "UNEXPECTED PASS "+result.ID+": it is listed as an expected failure")
		case result.Verdict == conform.Skip && (a.Error == "" || everyCase):
			lines = append(lines, "skip "+result.ID+": "+result.Reason)
		case everyCase:
			lines = append(lines, "pass "+result.ID+": "+measurements(result))
		}
	}
	return lines
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// evidence returns the broken rule, the rest of the reason, and the first wrong value.
func evidence(r conform.Result) []string {
	lines := []string{"rule     " + r.Rule}
	for _, line := range strings.Split(r.Reason, "\n")[1:] {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, "         "+line)
		}
	}
	if len(r.Failures) == 0 {
		return lines
	}
	f := r.Failures[0]
	return append(lines, "of       "+f.Subject, "input    "+withBits(f.Input, f.InputBits),
		"result   "+withBits(f.Result, f.Bits), "allowed  "+f.Allowed)
}

func withBits(value, bits string) string {
	if bits == "" {
		return value
	}
	return value + " (" + bits + ")"
}

func ulp(r conform.Result) string {
	const plainBelow = 1e5
	if r.WorstULP >= 100 && r.WorstULP < plainBelow {
		return fmt.Sprintf("%.0f", r.WorstULP)
	}
	return fmt.Sprintf("%.3g", r.WorstULP)
}

func measurements(r conform.Result) string {
	parts := []string{fmt.Sprintf("%d checks, worst %s ULP", r.Checked, ulp(r))}
	if r.Margin != "" {
		parts = append(parts, r.Margin)
	}
	for _, question := range slices.Sorted(maps.Keys(r.Choices)) {
		parts = append(parts, question+": "+r.Choices[question])
	}
	return strings.Join(parts, "; ")
}
