// Package conform tells whether an adapter computes as WGSL requires, and
// whether vatbake's own kernels give right bakes on it.
//
// Run drives the cases in child processes, so that a driver that crashes or
// hangs costs one case. The child is any program that calls Serve.
package conform

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/text"
)

const (
	reportFormat  = "vatbake-conform"
	reportVersion = 1
	// mostAdapters bounds a comparison, which has a cell for each adapter in every row.
	mostAdapters = 256
)

// Report is the outcome of one run. Its JSON form is stable.
type Report struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Platform string          `json:"platform"` // as in linux/amd64
	Seed     uint64          `json:"seed"`
	Adapters []AdapterReport `json:"adapters"`
}

// AdapterReport is the outcome on one adapter.
type AdapterReport struct {
	Name    string `json:"name"`
	Backend string `json:"backend"`
	Vendor  string `json:"vendor"`
	Type    string `json:"type"` // as in gpu.Adapter
	Trust   Trust  `json:"trust"`
	// Error says why the adapter could not be opened. The cases left are skipped.
	Error   string   `json:"error,omitempty"`
	Seconds float64  `json:"seconds"`
	Cases   []Result `json:"cases"`
}

// Trust says whether bakes on an adapter are right, from the cases under kernel/.
type Trust string

// The levels of trust.
const (
	Trusted   Trust = "yes"     // every kernel case passed
	Untrusted Trust = "no"      // one failed, even if that was expected
	Untested  Trust = "unknown" // none failed, but some did not run
)

// Verdict is the outcome of a case.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	Skip Verdict = "skip"
)

// Result is the outcome of one case on one adapter.
type Result struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Rule    string  `json:"rule"`
	// Reason explains a skip or a failure.
	Reason string `json:"reason,omitempty"`
	// ExpectedFailure is set by Expectations.Mark, whatever the verdict.
	ExpectedFailure bool `json:"expectedFailure,omitempty"`
	// Checked counts the values or vertex-frames judged, and Wrong the bad values.
	// Undefined counts further values for which WGSL permits anything.
	Checked   int `json:"checked"`
	Wrong     int `json:"wrong,omitempty"`
	Undefined int `json:"undefined,omitempty"`
	// WorstULP is the largest distance from an exact result, in units in the last
	// place of the result's type. For integers and texels the unit is one step. It
	// leaves out permitted results that had subnormal operands or over 1% of slack.
	WorstULP float64 `json:"worstUlp"`
	// Margin gives the worst errors of a kernel case, and what they were allowed.
	Margin string `json:"margin,omitempty"`
	// Choices holds what the adapter did where WGSL leaves it free, under keys
	// such as "rounding", "subnormals" and "multiply-add".
	Choices map[string]string `json:"choices,omitempty"`
	// Failures are the first few wrong values.
	Failures []Failure `json:"failures,omitempty"`
	Seconds  float64   `json:"seconds"`
}

// Failure is one wrong value. Its fields are text, which can hold NaN.
type Failure struct {
	Subject   string `json:"subject"` // the expression or the location
	Input     string `json:"input"`
	InputBits string `json:"inputBits,omitempty"`
	Result    string `json:"result"`
	Bits      string `json:"bits,omitempty"`
	Allowed   string `json:"allowed"`
}

// Unexpected reports whether the case failed without being listed as failing.
func (r Result) Unexpected() bool { return r.Verdict == Fail && !r.ExpectedFailure }

// Fixed reports whether the case passed although it is listed as failing.
func (r Result) Fixed() bool { return r.Verdict == Pass && r.ExpectedFailure }

// Kernel reports whether the case tests vatbake's own kernels.
func (r Result) Kernel() bool { return strings.HasPrefix(r.ID, kernelPrefix) }

// Count returns how many of the adapter's results match.
func (a AdapterReport) Count(match func(Result) bool) int {
	n := 0
	for _, result := range a.Cases {
		if match(result) {
			n++
		}
	}
	return n
}

// trust judges the results against the number of kernel cases that exist.
func (a AdapterReport) trust(kernelCases int) Trust {
	switch {
	case a.Count(func(r Result) bool { return r.Kernel() && r.Verdict == Fail }) > 0:
		return Untrusted
	case kernelCases > 0 && a.Count(func(r Result) bool { return r.Kernel() && r.Verdict == Pass }) == kernelCases:
		return Trusted
	}
	return Untested
}

// ReadReport decodes a report from JSON and checks its structure.
func ReadReport(r io.Reader) (*Report, error) {
	var report Report
	decoder := json.NewDecoder(text.NewReader(r))
	switch err := decoder.Decode(&report); {
	case errors.Is(err, io.EOF):
		return nil, fault.Input.Errorf("the report is empty; `vatbake conform ‹json›` prints one")
	case err != nil:
		return nil, fault.Input.Errorf("not a report from `vatbake conform ‹json›`: %w", err)
	case decoder.More():
		return nil, fault.Input.Errorf("more text follows the report; keep each report in a file of its own")
	}
	if report.Version > reportVersion {
		return nil, fault.Input.Errorf("the report has version %d, and this program reads up to %d", report.Version, reportVersion)
	}
	if len(report.Adapters) == 0 {
		return nil, fault.Input.Errorf("not a report from `vatbake conform ‹json›`: it lists no adapters")
	}
	if len(report.Adapters) > mostAdapters {
		return nil, fault.Input.Errorf("the report lists %d adapters, and the limit is %d", len(report.Adapters), mostAdapters)
	}
	for _, adapter := range report.Adapters {
		if err := adapter.validate(); err != nil {
			return nil, err
		}
	}
	return &report, nil
}

func (a AdapterReport) validate() error {
	if len(a.Cases) == 0 {
		return fault.Input.Errorf("adapter %q has no cases", a.Name)
	}
	seen := map[string]bool{}
	for _, result := range a.Cases {
		if result.ID == "" || seen[result.ID] {
			return fault.Input.Errorf("adapter %q has an empty or repeated case id %q", a.Name, result.ID)
		}
		if result.Verdict != Pass && result.Verdict != Fail && result.Verdict != Skip {
			return fault.Input.Errorf("case %q has the unknown verdict %q", result.ID, result.Verdict)
		}
		seen[result.ID] = true
	}
	return nil
}
