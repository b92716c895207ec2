package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/wgsl"
)

// ReadReport reads the output of `bench --json`.
func ReadReport(path string) (*Report, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	report := &Report{}
	if err = json.Unmarshal(data, report); err == nil {
		err = report.validate()
	}
	if err != nil {
		return nil, fault.Input.Errorf("%s is not a report of `vatbake bench --json`: %w", path, err)
	}
	return report, nil
}

// validate covers what Compare relies on.
func (r *Report) validate() error {
	if r.Format != reportFormat || r.Version != reportVersion {
		return fmt.Errorf("its format is %q version %d, not %q version %d", r.Format, r.Version, reportFormat, reportVersion)
	}
	for _, sweep := range r.Kernels {
		if sweep == nil || sweep.Load.Elements < 1 || sweep.Load.Frames < 1 {
			return errors.New("a kernel has no load")
		}
		seen := map[wgsl.Shape]bool{}
		for _, c := range sweep.Candidates {
			if c == nil || c.Workgroup == (wgsl.Shape{}) {
				return fmt.Errorf("a candidate of %q has no workgroup", sweep.Name)
			}
			if seen[c.Workgroup] {
				return fmt.Errorf("%q lists %s twice", sweep.Name, c.Workgroup)
			}
			seen[c.Workgroup] = true
			if !c.Verified {
				c.Timing = nil
			} else if c.Timing == nil || len(c.Samples) == 0 || slices.ContainsFunc(c.Samples, implausible) {
				return fmt.Errorf("%q in %s has no usable samples", sweep.Name, c.Workgroup)
			}
		}
	}
	return nil
}

// implausible refuses times whose ratios could overflow.
func implausible(seconds float64) bool { return seconds < 1e-15 || seconds > 1e15 }
