package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/wgsl"
)

// Comparison sets reports side by side. Its lists by report keep their order.
type Comparison struct {
	Reports  []ComparedReport  `json:"reports"`
	Kernels  []*ComparedKernel `json:"kernels"`
	Warnings []string          `json:"warnings"`
}

// ComparedReport names one report.
type ComparedReport struct {
	File    string `json:"file"`
	Adapter string `json:"adapter"`
}

// ComparedKernel is one kernel in every report.
type ComparedKernel struct {
	Name Kernel `json:"name"`
	// Portable is the shape whose worst loss is least: the first of Shapes.
	Portable wgsl.Shape `json:"portable"`
	// Shapes are those that every report ranked.
	Shapes []*ComparedShape `json:"shapes"`
}

// ComparedShape is one shape in every report.
type ComparedShape struct {
	Workgroup wgsl.Shape `json:"workgroup"`
	// WorstLoss is the largest Loss.
	WorstLoss float64        `json:"worstLoss"`
	Runs      []*ComparedRun `json:"runs"`
}

// ComparedRun is one shape in one report.
type ComparedRun struct {
	ItemsPerSecond float64 `json:"itemsPerSecond"`
	// Loss is the share of the speed of the report's fastest shape that it lacks.
	Loss float64 `json:"loss"`
	// OverFirst compares it with the same shape in the first report.
	OverFirst *stats.Speedup `json:"speedupOverFirst,omitempty"`
}

// Compare reads two or more reports, and works from their raw samples.
func Compare(paths []string) (*Comparison, error) {
	if len(paths) < 2 {
		return nil, fault.Input.Errorf("--compare needs at least two files from `vatbake bench --json`")
	}
	c := &Comparison{Warnings: []string{}}
	sweeps := map[Kernel][]*Sweep{}
	for _, path := range paths {
		report, err := ReadReport(path)
		if err != nil {
			return nil, err
		}
		c.Reports = append(c.Reports, ComparedReport{path, report.Adapter.String()})
		for _, kernel := range Kernels {
			if i := slices.IndexFunc(report.Kernels, func(s *Sweep) bool { return s.Name == kernel }); i >= 0 {
				sweeps[kernel] = append(sweeps[kernel], report.Kernels[i])
			}
		}
	}
	for _, kernel := range Kernels {
		if len(sweeps[kernel]) == len(paths) {
			c.add(sweeps[kernel])
		} else if len(sweeps[kernel]) > 0 {
			c.warn("%s is left out, as only some of the reports have it", kernel)
		}
	}
	if len(c.Kernels) == 0 {
		return nil, fault.Input.Errorf("the reports have no kernel and shape in common; make them with the same --kernel and --sizes")
	}
	return c, nil
}

func (c *Comparison) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// add compares one kernel, given its sweep in each report.
func (c *Comparison) add(sweeps []*Sweep) {
	first := sweeps[0]
	kernel := &ComparedKernel{Name: first.Name}
	best := make([]float64, len(sweeps))
	ranked := make([]map[wgsl.Shape]*Candidate, len(sweeps))
	for i, sweep := range sweeps {
		ranked[i] = map[wgsl.Shape]*Candidate{}
		for _, candidate := range sweep.Ranked() {
			ranked[i][candidate.Workgroup] = candidate
			best[i] = max(best[i], 1/stats.Median(sweep.itemTimes(candidate)).Median)
		}
	}
	for _, candidate := range first.Ranked() {
		if shape := compareShape(sweeps, ranked, best, candidate.Workgroup); shape != nil {
			kernel.Shapes = append(kernel.Shapes, shape)
		}
	}
	if len(kernel.Shapes) == 0 {
		c.warn("%s is left out, as no shape is ranked in all of the reports", first.Name)
		return
	}
	slices.SortStableFunc(kernel.Shapes, func(a, b *ComparedShape) int { return cmp.Compare(a.WorstLoss, b.WorstLoss) })
	kernel.Portable = kernel.Shapes[0].Workgroup
	c.Kernels = append(c.Kernels, kernel)
	if slices.ContainsFunc(sweeps, func(s *Sweep) bool { return s.Load != first.Load }) {
		c.warn("%s ran on different loads; rates are compared for each item", first.Name)
	}
	if slices.ContainsFunc(sweeps, func(s *Sweep) bool { return s.Shader != first.Shader }) {
		c.warn("%s ran different versions of its shader", first.Name)
	}
}

// compareShape returns nil unless every sweep ranked the shape. best has the
// highest rate of each.
func compareShape(sweeps []*Sweep, ranked []map[wgsl.Shape]*Candidate, best []float64, workgroup wgsl.Shape) *ComparedShape {
	shape := &ComparedShape{Workgroup: workgroup}
	var firstTimes []float64
	for i, sweep := range sweeps {
		candidate := ranked[i][workgroup]
		if candidate == nil {
			return nil
		}
		times := sweep.itemTimes(candidate)
		run := &ComparedRun{ItemsPerSecond: 1 / stats.Median(times).Median}
		if run.Loss = 1 - run.ItemsPerSecond/best[i]; i == 0 {
			firstTimes = times
		} else {
			run.OverFirst = new(stats.Unpaired(times, firstTimes))
		}
		shape.Runs, shape.WorstLoss = append(shape.Runs, run), max(shape.WorstLoss, run.Loss)
	}
	return shape
}

// itemTimes returns a candidate's samples in seconds for each item.
func (s *Sweep) itemTimes(c *Candidate) []float64 {
	times := make([]float64, len(c.Samples))
	for i, seconds := range c.Samples {
		times[i] = seconds / s.Load.Items()
	}
	return times
}
