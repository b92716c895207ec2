package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

const reportFormat, reportVersion = "vatbake-bench", 1

// The values of Report.Clock.
const (
	Timestamps = "timestamps"
	WallClock  = "wall"
)

// Report is everything that one run measured. docs/tuning.md describes its JSON.
type Report struct {
	Format  string      `json:"format"`
	Version int         `json:"version"`
	Adapter gpu.Adapter `json:"adapter"`
	Clock   string      `json:"clock"`
	// TickNanoseconds is the calibrated period of the timestamps.
	TickNanoseconds float64  `json:"tickNanoseconds,omitempty"`
	Fill            Fill     `json:"fill"`
	Kernels         []*Sweep `json:"kernels"`
	Seconds         float64  `json:"seconds"`
}

// DescribeClock says in words how the kernels were timed.
func (r *Report) DescribeClock() string {
	if r.Clock == Timestamps {
		return fmt.Sprintf("GPU timestamps (calibrated to %.4g ns a tick)", r.TickNanoseconds)
	}
	return "the wall clock, over batches"
}

// Fill is the rate of a kernel that only writes memory.
type Fill struct {
	Bytes          int       `json:"bytes"` // in one run
	BytesPerSecond float64   `json:"bytesPerSecond"`
	Samples        []float64 `json:"samples"`
}

// Sweep is the ranking of one kernel's shapes.
type Sweep struct {
	Name   Kernel `json:"name"`
	Shader string `json:"shader"` // wgsl.Hash
	Load   Load   `json:"load"`
	// CPUItemsPerSecond is the rate of the float64 reference on CPUCores.
	CPUItemsPerSecond float64    `json:"cpuItemsPerSecond"`
	CPUCores          int        `json:"cpuCores"`
	Rounds            int        `json:"rounds"`
	Stop              stats.Stop `json:"stop,omitempty"`
	Default           wgsl.Shape `json:"default"`
	// Winner is the shape to use, or zero when none was verified.
	Winner wgsl.Shape `json:"winner,omitzero"`
	// Confirmed reports that fresh samples bore out the first of the ranking.
	Confirmed bool `json:"confirmed"`
	// Candidates are the ranked ones from the fastest down, then the others.
	Candidates []*Candidate `json:"candidates"`
	// Final has the fresh samples of the best shapes and the default.
	Final []*Candidate `json:"final,omitempty"`
}

// Load is the work of one run of a kernel.
type Load struct {
	Name     string `json:"name"` // of the model's file, or "built-in"
	Unit     string `json:"unit"`
	Elements int    `json:"elements"`
	Frames   int    `json:"frames"`
	Bytes    int    `json:"bytes"` // written
}

func (l Load) String() string {
	if l.Frames == 1 {
		return fmt.Sprintf("%d %s a run (%s)", l.Elements, l.Unit, l.Name)
	}
	return fmt.Sprintf("%d x %d %s a run (%s)", l.Elements, l.Frames, l.Unit, l.Name)
}

// Items returns how many of Unit one run computes.
func (l Load) Items() float64 { return float64(l.Elements) * float64(l.Frames) }

// Status is how a candidate fared.
type Status string

// The statuses. The first three are ranked.
const (
	Fastest    Status = "fastest"
	Tie        Status = "tie" // not shown to be slower than the fastest
	Slower     Status = "slower"
	NotAllowed Status = "not allowed"
	Wrong      Status = "wrong"
	OtherBytes Status = "other bytes"
)

// Candidate is one shape of one kernel.
type Candidate struct {
	Workgroup wgsl.Shape `json:"workgroup"`
	Threads   int        `json:"threads"`
	Verified  bool       `json:"verified"`
	Status    Status     `json:"status"`
	Reason    string     `json:"reason,omitempty"` // why it is not ranked
	*Timing              // nil unless it is verified
}

// Timing is the speed of a candidate. Times are in seconds for one run.
type Timing struct {
	Seconds        stats.Interval `json:"seconds"`
	ItemsPerSecond float64        `json:"itemsPerSecond"`
	BytesPerSecond float64        `json:"bytesPerSecond"`
	FillShare      float64        `json:"fillShare"`
	// OverDefault is nil when the default itself is not ranked.
	OverDefault *stats.Speedup `json:"speedupOverDefault,omitempty"`
	OverCPU     float64        `json:"speedupOverCpu"`
	Batch       int            `json:"batch"` // the runs that each sample is the mean of
	Samples     []float64      `json:"samples"`
}

// Ranked returns the candidates that have a Timing.
func (s *Sweep) Ranked() []*Candidate {
	return slices.DeleteFunc(slices.Clone(s.Candidates), func(c *Candidate) bool { return c.Timing == nil })
}

// Find returns the candidate of a shape if that has a Timing, or else nil.
func Find(candidates []*Candidate, shape wgsl.Shape) *Candidate {
	for _, c := range candidates {
		if c.Workgroup == shape && c.Timing != nil {
			return c
		}
	}
	return nil
}

// rank puts ties before the slower, and each of them in order of their medians.
func rank(candidates []*Candidate) {
	order := []Status{Fastest, Tie, Slower, Wrong, OtherBytes, NotAllowed}
	slices.SortStableFunc(candidates, func(a, b *Candidate) int {
		if a.Status != b.Status || a.Timing == nil {
			return slices.Index(order, a.Status) - slices.Index(order, b.Status)
		}
		return cmp.Compare(a.Seconds.Median, b.Seconds.Median)
	})
}

// Err reports the shapes that computed wrong results, and kernels left without
// any shape.
func (r *Report) Err() error {
	var wrong []string
	for _, sweep := range r.Kernels {
		for _, c := range sweep.Candidates {
			if c.Status == Wrong {
				wrong = append(wrong, string(sweep.Name)+" "+c.Workgroup.String())
			}
		}
	}
	if len(wrong) > 0 {
		return fault.Check.Errorf("%s computed wrong results in %s; `vatbake conform` may show why", r.Adapter, strings.Join(wrong, ", "))
	}
	for _, sweep := range r.Kernels {
		if len(sweep.Ranked()) == 0 {
			return fault.System.Errorf("%s could not run %s in any shape", r.Adapter, sweep.Name)
		}
	}
	return nil
}
