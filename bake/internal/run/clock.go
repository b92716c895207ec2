package run

import (
	"slices"
	"sync"
	"time"
)

// Timing is the time that one stage took.
type Timing struct {
	Stage      string
	Seconds    float64
	Overlapped bool
}

// Clock gathers timings from many goroutines.
type Clock struct {
	mu      sync.Mutex
	Timings []Timing
}

// Stage starts timing a step; the result ends it.
func (c *Clock) Stage(name string) func() { return c.start(name, false) }

// Overlapped is Stage for work that runs beside other work.
func (c *Clock) Overlapped(name string) func() { return c.start(name, true) }

func (c *Clock) start(name string, overlapped bool) func() {
	started := time.Now()
	c.Add(name, 0, overlapped) // stages are listed as they begin
	return func() { c.Add(name, time.Since(started), overlapped) }
}

// Add counts time towards a stage.
func (c *Clock) Add(name string, elapsed time.Duration, overlapped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.Timings, func(t Timing) bool { return t.Stage == name }); i >= 0 {
		c.Timings[i].Seconds += elapsed.Seconds()
	} else {
		c.Timings = append(c.Timings, Timing{name, elapsed.Seconds(), overlapped})
	}
}
