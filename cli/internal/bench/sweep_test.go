package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/wgsl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func line(threads int) wgsl.Shape { return wgsl.Shape{X: threads, Y: 1} }

// scriptedTrial fails the widths that it is told to. The others clear a buffer.
type scriptedTrial struct {
	buffer            *gpu.Buffer
	compiling, checks map[int]error
	running           int
	runs              map[int]int
}

func (s *scriptedTrial) Compile(shape wgsl.Shape) (func(*gpu.Commands), error) {
	return func(c *gpu.Commands) {
		if s.running = shape.X; c != nil {
			s.runs[shape.X]++
			c.Clear(s.buffer)
		}
	}, s.compiling[shape.X]
}

func (s *scriptedTrial) Verify(_ context.Context, run func(*gpu.Commands)) error {
	run(nil)
	return s.checks[s.running]
}

func (s *scriptedTrial) Reference(context.Context) (int, error) { return 1, nil }

// sweepScript sweeps the widths 1, which is the default, to 5.
func sweepScript(t *testing.T, script *scriptedTrial) *Sweep {
	device := gputest.Device(t)
	arena := device.NewArena()
	defer arena.Release()
	script.buffer, script.runs = arena.Buffer(4<<20), map[int]int{}
	s, err := newWorkbench(t.Context(), device, arena, Options{Shapes: []wgsl.Shape{line(2), line(3), line(4), line(5)}, Time: 1, WallClock: true})
	must(t, err)
	sweep := &Sweep{Name: Pose, Default: line(1), Load: Load{Elements: 1, Frames: 1}}
	must(t, (&sweeper{workbench: s, Sweep: sweep, trial: script, fill: Fill{BytesPerSecond: 1}}).run(t.Context()))
	return sweep
}

func TestFailedShapesAreListedAndNeverTimed(t *testing.T) {
	script := &scriptedTrial{
		compiling: map[int]error{2: errors.New("too wide")},
		checks:    map[int]error{1: fault.Check.Errorf("vertex 7 is off"), 3: bake.ErrOtherBytes, 4: errors.New("too many workgroups")},
	}
	sweep := sweepScript(t, script)
	var got []Candidate
	for _, c := range sweep.Candidates[1:] {
		got = append(got, *c)
	}
	if want := []Candidate{
		{Workgroup: line(1), Threads: 1, Status: Wrong, Reason: "vertex 7 is off"},
		{Workgroup: line(3), Threads: 3, Status: OtherBytes, Reason: bake.ErrOtherBytes.Error()},
		{Workgroup: line(2), Threads: 2, Status: NotAllowed, Reason: "too wide"},
		{Workgroup: line(4), Threads: 4, Status: NotAllowed, Reason: "too many workgroups"},
	}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if sweep.Winner != line(5) || len(script.runs) != 1 || sweep.Candidates[0].OverDefault != nil {
		t.Errorf("%s won, after the runs %v", sweep.Winner, script.runs)
	}
	if err := (&Report{Kernels: []*Sweep{sweep}}).Err(); fault.KindOf(err) != fault.Check {
		t.Errorf("the report's error is %v", err)
	}
}

func TestAKernelWithoutAnyShapeHasNoWinner(t *testing.T) {
	refused := errors.New("refused")
	sweep := sweepScript(t, &scriptedTrial{compiling: map[int]error{1: refused, 2: refused, 3: refused, 4: refused, 5: refused}})
	if err := (&Report{Kernels: []*Sweep{sweep}}).Err(); err == nil || sweep.Winner != (wgsl.Shape{}) {
		t.Errorf("%s won, with the error %v", sweep.Winner, err)
	}
}

func TestRunOnEveryBackend(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		report, err := Run(t.Context(), device, Options{Kernels: Kernels, Shapes: []wgsl.Shape{{X: 32, Y: 2}}, Time: time.Millisecond})
		must(t, err)
		must(t, report.Err())
		if len(report.Kernels) != len(Kernels) || (report.Clock == Timestamps) != (report.TickNanoseconds > 0) {
			t.Fatalf("%+v", report)
		}
		for _, sweep := range report.Kernels {
			if len(sweep.Ranked()) != 2 || sweep.Candidates[0].Status != Fastest || Find(sweep.Final, sweep.Winner) == nil {
				t.Fatalf("%+v", sweep)
			}
			for _, c := range sweep.Ranked() {
				checkFigures(t, report, sweep, c)
			}
		}
	})
}

func checkFigures(t *testing.T, report *Report, sweep *Sweep, c *Candidate) {
	sorted := slices.Sorted(slices.Values(c.Samples))
	median := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	for name, ratio := range map[string]float64{
		"median":            c.Seconds.Median / median,
		"items a second":    c.ItemsPerSecond * median / float64(sweep.Load.Elements*sweep.Load.Frames),
		"share of the fill": c.FillShare * report.Fill.BytesPerSecond * median / float64(sweep.Load.Bytes),
		"speed-up":          c.OverCPU * sweep.CPUItemsPerSecond / c.ItemsPerSecond,
	} {
		if !(math.Abs(ratio-1) < 1e-9) {
			t.Errorf("%s %s: the %s is %g times what the samples give", sweep.Name, c.Workgroup, name, ratio)
		}
	}
	if slices.Equal(c.Samples, Find(sweep.Final, c.Workgroup).Samples) {
		t.Errorf("%s %s was confirmed on its old samples", sweep.Name, c.Workgroup)
	}
}

func TestAnInterruptEndsEveryStep(t *testing.T) {
	for _, step := range []string{"measuring the fill rate", "pose: compiling", "pose: checking", "pose: timing", "pose: confirming"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Run(ctx, gputest.Device(t), Options{
			Kernels: []Kernel{Pose}, Shapes: []wgsl.Shape{line(8)}, Time: 1,
			Progress: func(now string, _ float64) {
				if now == step {
					cancel()
				}
			},
		})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", step, err)
		}
	}
}

func TestSweptShapes(t *testing.T) {
	looping, asked := wgsl.Shape{X: 8, Y: 8, Frames: 16}, []wgsl.Shape{{X: 8, Y: 8}, line(64), {X: 64, Y: 1, Frames: 4}}
	if got := sweptShapes(asked, looping, false); !slices.Equal(got, []wgsl.Shape{looping, {X: 64, Y: 1, Frames: 16}, asked[2]}) {
		t.Errorf("a kernel with a loop tries %v", got)
	}
	if got := sweptShapes(asked, line(256), false); !slices.Equal(got, []wgsl.Shape{line(256), asked[0], line(64)}) {
		t.Errorf("a kernel without one tries %v", got)
	}
	software, hardware := sweptShapes(nil, looping, true), sweptShapes(nil, looping, false)
	for _, shape := range []wgsl.Shape{{X: 1, Y: 1, Frames: 16}, {X: 1024, Y: 1, Frames: 16}, {X: 32, Y: 32, Frames: 16}, {X: 8, Y: 8, Frames: 1}} {
		if !slices.Contains(software, shape) {
			t.Errorf("a software adapter does not try %s", shape)
		}
	}
	for _, shape := range software {
		if !slices.Contains(hardware, shape) {
			t.Errorf("only a software adapter tries %s", shape)
		}
	}
}
