package cli

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/vatbake/vatbake/cli/internal/crash"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

// crashGrace lets the bakes of a batch that are moving their files into place finish.
const crashGrace = 500 * time.Millisecond

// surviving runs a command, and turns its crash into an error.
func surviving(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fault.System.Errorf("crashed by a bug of its own: %v\n%s", cause, debug.Stack())
			}
		}()
		done <- run(ctx)
	}()
	select {
	case err := <-done:
		return err
	case <-crash.Native():
	}
	cancel()
	select {
	case <-done: //nolint:errcheck // it only tells of the cancellation
	case <-time.After(crashGrace):
	}
	return fault.System.Errorf("%w, or its driver crashed", gpu.ErrLost)
}
