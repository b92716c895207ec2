package run

import (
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
	started, index := time.Now(), c.Add(name, 0, overlapped)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.Timings[index].Seconds += time.Since(started).Seconds()
	}
}

// Add counts time towards a stage, and returns the stage's index.
func (c *Clock) Add(name string, elapsed time.Duration, overlapped bool) (index int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for index < len(c.Timings) && c.Timings[index].Stage != name {
		index++
	}
	if index == len(c.Timings) {
		c.Timings = append(c.Timings, Timing{Stage: name, Overlapped: overlapped})
	}
	c.Timings[index].Seconds += elapsed.Seconds()
	return index
}
