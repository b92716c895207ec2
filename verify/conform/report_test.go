package conform

import (
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/fault"
)

func TestCasesAreManyAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range allCases() {
		if seen[c.ID] || !globCharacters.MatchString(c.ID) || c.ID != strings.ToLower(c.ID) || c.Rule == "" || len(c.steps) == 0 {
			t.Errorf("%q is repeated, badly named, or lacks a rule or steps", c.ID)
		}
		seen[c.ID] = true
	}
	if len(seen) < 100 {
		t.Errorf("there are only %d cases", len(seen))
	}
}

func TestPatterns(t *testing.T) {
	for patterns, want := range map[string][]string{
		"int/div-zero":         {"int/div-zero"},
		"int/*-zero":           {"int/div-zero", "int/rem-zero"},
		"^float/(sin|cos)$":    {"float/sin", "float/cos"},
		"rem-negative int/add": {"int/add", "int/rem-negative"},
	} {
		cases, err := Cases(strings.Fields(patterns)...)
		if err != nil || !slices.EqualFunc(cases, want, func(c Case, id string) bool { return c.ID == id }) {
			t.Errorf("%s gives %v, %v", patterns, cases, err)
		}
	}
	for _, pattern := range []string{"nothing", "("} {
		if _, err := Cases("int/add", pattern); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
}

func TestExpectationsMatchWholeIDsAndAdapters(t *testing.T) {
	list, err := ReadExpectations(strings.NewReader("# known\r\n# failures\rint/rem\nloop/* LLVMpipe gl # the cap\n\nint/typo\n"))
	if err != nil {
		t.Fatal(err)
	}
	results := []Result{{ID: "int/rem", Verdict: Pass}, {ID: "int/rem-zero", Verdict: Fail}, {ID: "loop/long", Verdict: Fail}}
	report := &Report{Adapters: []AdapterReport{
		{Name: "llvmpipe 15", Backend: "gl", Cases: slices.Clone(results)},
		{Name: "llvmpipe 15", Backend: "vulkan", Cases: slices.Clone(results)},
		{Name: "NVIDIA", Backend: "gl", Cases: slices.Clone(results)},
	}}
	list.Mark(report)
	for i, unexpected := range []int{1, 2, 2} {
		if a := report.Adapters[i]; a.Count(Result.Unexpected) != unexpected || a.Count(Result.Fixed) != 1 {
			t.Errorf("adapter %d: %+v", i, a.Cases)
		}
	}
	if unknown := list.Unknown(); !slices.Equal(unknown, []string{"int/typo"}) {
		t.Errorf("unknown ids: %v", unknown)
	}
	for _, line := range []string{`{"json": 1}`, "int/div-zero int/rem-zero"} {
		if _, err := ReadExpectations(strings.NewReader("int/add\r\n" + line)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s gives %v", line, err)
		}
	}
}

func TestTrustComesFromAllKernelCasesAlone(t *testing.T) {
	pass, other := Result{ID: "kernel/a", Verdict: Pass}, Result{ID: "int/div-zero", Verdict: Fail}
	for _, test := range []struct {
		cases []Result
		want  Trust
	}{
		{[]Result{pass, pass, other}, Trusted},
		{[]Result{pass, other}, Untested},
		{[]Result{pass, {ID: "kernel/b", Verdict: Skip}}, Untested},
		{[]Result{pass, {ID: "kernel/b", Verdict: Fail, ExpectedFailure: true}}, Untrusted},
	} {
		if got := (AdapterReport{Cases: test.cases}).trust(2); got != test.want {
			t.Errorf("%+v gives %s, want %s", test.cases, got, test.want)
		}
	}
}

func TestReadReportRefusesOtherFiles(t *testing.T) {
	for _, text := range []string{
		"", "[]", "{}", "null", `{"adapters": [null]}`, `{"adapters": [{"cases": [{"id": "a", "verdict": "maybe"}]}]}`,
		`{"adapters": [{"cases": [{"id": "a", "verdict": "pass"}, {"id": "a", "verdict": "fail"}]}]}`,
		strings.Repeat(`{"adapters": [{"cases": [{"id": "a", "verdict": "pass"}]}]}`, 2),
		`{"adapters": [` + strings.Repeat(`{"cases": [{"id": "a", "verdict": "pass"}]},`, mostAdapters) + `{"cases": [{"id": "a", "verdict": "pass"}]}]}`,
		`{"version": 2, "adapters": [{"cases": [{"id": "a", "verdict": "pass"}]}]}`,
	} {
		if _, err := ReadReport(strings.NewReader(text)); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
