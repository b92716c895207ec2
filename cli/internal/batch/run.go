package batch

import (
	"context"
	"errors"
	"sync"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

// Status is what became of a model.
type Status string

// The outcomes.
const (
	Baked   Status = "baked"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Result is the outcome for one model. A failed one may still have a report.
type Result struct {
	Model  string `json:"model"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	*bake.Report
	Err error `json:"-"`
}

// Batch bakes many models with the same options.
type Batch struct {
	Job   bake.Job // without a model or a name
	All   []Model  // of every shard: no bake may replace their files
	Force bool     // bake even what is unchanged
	// Device waits for the device, which is nil for the CPU. It is only called
	// once a model needs it.
	Device func() (*gpu.Device, bake.Workgroups, error)
	// Replace, unless nil, reports whether a bake that ended so on a device should
	// be tried on the one that Device now gives.
	Replace func(*gpu.Device, error) bool
	// Done and Progress are called by one goroutine at a time. Progress gets the
	// share of the batch that is finished, and the vertex-frames baked so far.
	Done     func(*Result)
	Progress func(share float64, vertexFrames int64)
}

// Run returns a result for every model. It fails only for what stops them all:
// a device that does not open, or an interrupt.
func (b *Batch) Run(ctx context.Context, models []Model) ([]*Result, error) {
	results := make([]*Result, len(models))
	var paths []string
	for _, model := range b.All {
		paths = append(paths, model.Path)
	}
	shared := b.Job.Batch(paths)
	var mu sync.Mutex
	var share float64
	var vertexFrames int64
	err := parallel.For(ctx, len(models), func(i int) error {
		var ownShare float64
		var ownDone int64
		advance := func(newShare float64, done int64) {
			share += max(newShare-ownShare, 0) / float64(len(models))
			vertexFrames += max(done-ownDone, 0)
			ownShare, ownDone = max(ownShare, newShare), max(ownDone, done)
			b.Progress(share, vertexFrames)
		}
		job := shared
		job.Model, job.Name = models[i].Path, models[i].Name
		job.Progress = func(done, total int64) {
			mu.Lock()
			defer mu.Unlock()
			advance(float64(done)/float64(total), done)
		}
		result, err := b.one(ctx, job)
		if err != nil {
			return err
		}
		if errors.Is(result.Err, context.Canceled) {
			return result.Err
		}
		if result.Err != nil {
			result.Status, result.Error = Failed, result.Err.Error()
		}
		mu.Lock()
		defer mu.Unlock()
		results[i] = result
		b.Done(result)
		advance(1, 0)
		return nil
	})
	return results, err
}

func (b *Batch) one(ctx context.Context, job bake.Job) (*Result, error) {
	result := &Result{Model: job.Model, Status: Baked}
	var plan *bake.Plan
	if plan, result.Err = bake.Prepare(ctx, job); result.Err != nil {
		return result, nil //nolint:nilerr // one bad model does not stop the others
	}
	if !b.Force {
		result.Report = plan.Unchanged(ctx)
	}
	if result.Report != nil {
		result.Status = Skipped
		if job.Verify == verify.Full {
			// The earlier run may have checked less than is asked for now.
			result.Verify, result.Err = verify.Stored(ctx, result.Manifest, verify.StoredOptions{Root: job.Root})
		}
		return result, nil
	}
	for {
		device, shapes, err := b.Device()
		if err != nil {
			return nil, err
		}
		if result.Report, result.Err = plan.Bake(ctx, device, shapes); b.Replace == nil || !b.Replace(device, result.Err) {
			return result, nil
		}
	}
}

// Verdict returns nil if nothing failed, and otherwise an error of the gravest
// kind among the failures.
func Verdict(failures []error, total int) error {
	if len(failures) == 0 {
		return nil
	}
	if total == 1 {
		return failures[0]
	}
	kind := fault.Check
	for _, err := range failures {
		kind = max(kind, fault.KindOf(err))
	}
	return kind.Errorf("%d of %d failed:\n%w", len(failures), total, errors.Join(failures...))
}
