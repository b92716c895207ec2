package effect

import (
	"cmp"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/wgsl"
)

// BenchmarkEffectSteps times a million particles that never die, a step a
// dispatch, on the wall clock with recording included.
func BenchmarkEffectSteps(b *testing.B) {
	file, err := Parse("bench", []byte(`duration = 600
loop = true
emit = { burst = 1_000_000, position = [0, 1, 0], spread = 60, speed = [2, 6], life = 600 }
forces = { gravity = [0, -9.81, 0], drag = 0.2, turbulence = { strength = 12, change = 0.3 } }
collide = [{ floor = 0, bounce = 0.4 }]`))
	if err != nil {
		b.Fatal(err)
	}
	device, table, steps := gputest.Device(b), newTimetable(&file.Effect), 1024
	if device.Adapter.Software() {
		steps = 4
	}
	k := kernel.NewSet(device, kernel.Hooks{})
	defer k.Release()
	s, err := newGPU(k, &table, wgsl.Shape{}, nil)
	if err == nil {
		_, err = newPass(s, &table)
	}
	if err != nil {
		b.Fatal(err)
	}
	advance := func() { // an even number of steps, so each run starts on the same buffer
		if err := cmp.Or(s.advance(b.Context(), 0, steps), device.Wait(b.Context())); err != nil {
			b.Fatal(err)
		}
	}
	for advance(); b.Loop(); {
		advance()
	}
	b.ReportMetric(float64(b.N*steps*table.slots)/b.Elapsed().Seconds()/1e9, "Gsteps/s")
}
