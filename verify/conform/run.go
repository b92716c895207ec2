package conform

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

// DefaultTimeout is ten times what the slowest case takes to compile on a
// software adapter.
const DefaultTimeout = time.Minute

// Options describe a run.
type Options struct {
	Adapters []gpu.Adapter // from gpu.Adapters
	Cases    []Case        // from Cases
	Seed     uint64        // of the random inputs
	// Child is the command line of a program that calls Serve on its standard
	// input and output.
	Child []string
	// Timeout is how long one case may take. Zero means DefaultTimeout.
	Timeout time.Duration
	// Progress, if set, is called after each case, with counts over all adapters.
	Progress func(done, total int64)
}

// Run tries each case on each adapter. Failures of cases and of adapters are in
// the report; an error means bad options or a cancelled context.
func Run(ctx context.Context, options Options) (*Report, error) {
	switch {
	case len(options.Adapters) == 0:
		return nil, fault.System.Wrap(gpu.ErrNoAdapter)
	case len(options.Cases) == 0:
		return nil, fault.Input.Errorf("there are no cases to run")
	case len(options.Child) == 0:
		return nil, fault.Input.Errorf("there is no command for the child process")
	case options.Timeout < 0:
		return nil, fault.Input.Errorf("the timeout is negative")
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	report := &Report{Format: reportFormat, Version: reportVersion, Platform: runtime.GOOS + "/" + runtime.GOARCH, Seed: options.Seed}
	// A child that is killed cannot remove its files, so they go in one folder.
	// Without it, the cases that need files say so and are skipped.
	scratch, _ := os.MkdirTemp("", "vatbake-conform-")
	defer func() { _ = os.RemoveAll(scratch) }()
	for i, adapter := range options.Adapters {
		s := supervisor{Options: options, adapter: adapter, scratch: scratch, earlier: i * len(options.Cases)}
		report.Adapters = append(report.Adapters, s.runAll(ctx))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// supervisor keeps a child alive on one adapter.
type supervisor struct {
	Options
	adapter gpu.Adapter
	scratch string
	earlier int    // cases run on other adapters
	child   *child // nil when the next case needs a new one
}

func (s *supervisor) runAll(ctx context.Context) AdapterReport {
	start := time.Now()
	report := AdapterReport{Name: s.adapter.Name, Backend: s.adapter.Backend, Vendor: s.adapter.Vendor, Type: s.adapter.Type}
	defer s.dismiss(false)
	for i, c := range s.Cases {
		if s.child == nil && report.Error == "" {
			if err := s.hire(ctx); err != nil {
				report.Error = err.Error()
			}
		}
		result := Result{ID: c.ID, Rule: c.Rule, Verdict: Skip, Reason: "the adapter could not be opened"}
		if s.child != nil {
			result = s.runOne(ctx, c)
		}
		if ctx.Err() != nil {
			break
		}
		report.Cases = append(report.Cases, result)
		if s.Progress != nil {
			s.Progress(int64(s.earlier+i+1), int64(len(s.Adapters)*len(s.Cases)))
		}
	}
	report.Trust, report.Seconds = report.trust(countKernelCases()), secondsSince(start)
	return report
}

func countKernelCases() (count int) {
	for _, c := range allCases() {
		if strings.HasPrefix(c.ID, kernelPrefix) {
			count++
		}
	}
	return count
}

// hire starts a child and has it open the adapter. A short timeout is meant for
// cases, and must not cut off a driver that is slow to start.
func (s *supervisor) hire(ctx context.Context) (err error) {
	if s.child, err = startChild(ctx, s.Child); err != nil {
		return err
	}
	opening := request{Adapter: s.adapter.Index, Name: s.adapter.String()}
	if _, err = s.child.ask(ctx, opening, max(s.Timeout, DefaultTimeout)); err != nil {
		s.dismiss(true)
	}
	return err
}

func (s *supervisor) dismiss(stuck bool) {
	if s.child != nil {
		s.child.stop(stuck)
		s.child = nil
	}
}

func (s *supervisor) runOne(ctx context.Context, c Case) Result {
	start := time.Now()
	response, err := s.child.ask(ctx, request{Case: c.ID, Seed: s.Seed, Scratch: s.scratch}, s.Timeout)
	if err != nil {
		response.Result = Result{ID: c.ID, Rule: c.Rule, Verdict: Fail, Reason: err.Error(), Seconds: secondsSince(start)}
	}
	if err != nil || response.Suspect {
		s.dismiss(err != nil)
	}
	return response.Result
}
