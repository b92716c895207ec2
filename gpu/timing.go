package gpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/cogentcore/webgpu/wgpu"
)

// Timer measures how long work takes. It uses the wall clock until Calibrate
// succeeds. Nothing else may use the device during a measurement.
type Timer struct {
	device   *Device
	queries  *wgpu.QuerySet // nil when the adapter has no timestamps
	stamps   *Buffer
	readback *Readback
	period   float64
}

const stampCount, stampBytes = 2, 8

// Timer makes a timer.
func (a *Arena) Timer() *Timer {
	const size = stampCount * stampBytes
	t := &Timer{device: a.device, stamps: &Buffer{size: size}, readback: a.Readback(size)}
	t.stamps.native = a.nativeBuffer(size, wgpu.BufferUsageQueryResolve|wgpu.BufferUsageCopySrc)
	if a.device.Adapter.Timestamps {
		t.queries = own(a, "timestamps", func() (*wgpu.QuerySet, error) {
			return a.device.native.CreateQuerySet(&wgpu.QuerySetDescriptor{Type: wgpu.QueryTypeTimestamp, Count: stampCount})
		})
	}
	return t
}

// Period returns the nanoseconds in one tick of the adapter's clock, or 0 while
// the timer uses the wall clock.
func (t *Timer) Period() float64 { return t.period }

// Time submits work, waits for it, and returns its duration in seconds. That
// leaves out recording; on the wall clock it includes submission.
func (t *Timer) Time(ctx context.Context, record func(*Commands)) (float64, error) {
	// A counter may wrap, or restart when the GPU changes its power state.
	const attempts = 4
	for range attempts {
		r, err := t.read(ctx, t.period > 0, record)
		switch {
		case err != nil:
			return 0, err
		case t.period == 0:
			return r.wall.Seconds(), nil
		case r.last > r.first:
			return float64(r.last-r.first) * t.period / float64(time.Second), nil
		}
	}
	return 0, fmt.Errorf("the timestamps of %s do not advance", t.device.Adapter)
}

// reading is one submission, as both clocks saw it.
type reading struct {
	submitted   time.Time
	wall        time.Duration
	first, last uint64
}

func (t *Timer) read(ctx context.Context, stamped bool, record func(*Commands)) (r reading, err error) {
	err = t.device.Submit(func(c *Commands) {
		if stamped {
			c.do(func() error { return c.encoder.WriteTimestamp(t.queries, 0) })
		}
		record(c)
		if stamped {
			c.do(func() error { return c.encoder.WriteTimestamp(t.queries, 1) })
			c.do(func() error { return c.encoder.ResolveQuerySet(t.queries, 0, stampCount, t.stamps.native, 0) })
		}
		c.ReadBuffer(t.readback, 0, t.stamps, t.stamps.size)
		r.submitted = time.Now()
	})
	if err != nil {
		return r, err
	}
	t.watch(ctx)
	r.wall = time.Since(r.submitted)
	data, err := t.readback.Wait(ctx)
	if err != nil {
		return r, err
	}
	r.first, r.last = binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[stampBytes:])
	return r, cmp.Or(t.readback.Recycle(), ctx.Err())
}

// watch returns as soon as the read-back arrives. The growing pauses of
// pollUntil would show in the measurement.
func (t *Timer) watch(ctx context.Context) {
	for ctx.Err() == nil {
		arrived, err := t.device.poll(func(bool) bool { return t.readback.status.get() != mapPending })
		switch {
		case arrived || err != nil:
			return
		case t.device.Adapter.Software():
			time.Sleep(100 * time.Microsecond) // spinning would take a core from the adapter
		default:
			runtime.Gosched()
		}
	}
}

// Calibrate finds the period of the adapter's clock, which the library does not
// report, and switches to that clock. An adapter that has no timestamps, or
// whose timestamps do not keep time, stays on the wall clock.
func (t *Timer) Calibrate(ctx context.Context) error {
	if t.queries == nil {
		return nil
	}
	const step, longest = 100 * time.Millisecond, time.Second
	var readings []reading
	// Submitting without a pause keeps the GPU awake, and its counter running.
	for started, span := time.Now(), step; t.period == 0 && span <= longest; span += step {
		for time.Since(started) < span {
			r, err := t.read(ctx, true, func(*Commands) {})
			if err != nil {
				return err
			}
			readings = append(readings, r)
		}
		t.period = periodOf(readings)
	}
	return nil
}

// periodOf returns the nanoseconds in a tick, or 0 if the readings do not fix
// it. A stamp is taken somewhere within its reading's wall time, so it relies
// on the quickest reading near each end.
func periodOf(readings []reading) float64 {
	const endShare, worstError = 4, 0.005
	end := len(readings) / endShare
	if end == 0 || !slices.IsSortedFunc(readings, func(a, b reading) int { return cmp.Compare(a.first, b.first) }) {
		return 0
	}
	quicker := func(a, b reading) int { return cmp.Compare(a.wall, b.wall) }
	early, late := slices.MinFunc(readings[:end], quicker), slices.MinFunc(readings[len(readings)-end:], quicker)
	elapsed, doubt := late.submitted.Sub(early.submitted)+(late.wall-early.wall)/2, (early.wall+late.wall)/2
	if late.first == early.first || float64(doubt) > worstError*float64(elapsed) {
		return 0
	}
	return float64(elapsed) / float64(late.first-early.first)
}
