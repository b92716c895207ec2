package preview

import (
	"fmt"
	"image"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/wgsl"
)

// liveParticle stands in for particle.wgsl, and reads a simulation's own state.
const liveParticle = `
struct Live { position: vec3<f32>, life: u32 }
@group(0) @binding(0) var<storage, read> state: array<Live>;
fn particle(number: u32) -> Spark {
	return Spark(state[number].position, min(f32(state[number].life & 0x7fffffffu) / %.1f, 1.0), vec3<f32>(1.0), 1.0);
}
`

// BenchmarkMillionSprites times whole frames at 1920x1080, one after another:
// the draw, the glow and the read-back. "simulated" adds a simulation step to
// each, and "stored" decodes a bake instead.
func BenchmarkMillionSprites(b *testing.B) {
	device, flow := gputest.Device(b), vat.DefaultParticles()
	flow.Count, flow.Frames = 1_000_000, 8
	p := prepared(b, bakedParticles(b, device, vat.Options{ParticleOptions: flow, Compress: "none"}), Options{Output: ".gif", Width: 1920, Height: 1080})
	picture := image.NewRGBA(image.Rectangle{Max: p.size()})
	measure := func(b *testing.B, frame func(int) error) {
		must(0, frame(0))(b) // drivers finish compiling on first use
		for n := 0; b.Loop(); n++ {
			must(0, frame(n))(b)
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
		if light := exposure(picture, picture.Rect); light < float64(p.size().X*p.size().Y)/100 {
			b.Errorf("the picture is nearly dark: its light is %.0f", light)
		}
		clear(picture.Pix)
	}
	b.Logf("on %s", device.Adapter)

	b.Run("simulated", func(b *testing.B) {
		simulation := must(bake.NewSimulation(device, flow, wgsl.Shape{}))(b)
		defer simulation.Release()
		must(0, simulation.Advance(b.Context(), flow.StepsBefore(0)))(b)
		buffers, counts := simulation.State()
		s := newStudio(device, p.options.Width, p.options.Height)
		defer s.arena.Release()
		s.resources["state"] = buffers[0]
		longestLife := p.bake.MaxAge * float64(p.bake.Options.FPS)
		passes := spritePasses(s, fmt.Sprintf(liveParticle, longestLife), counts[0], p.sprite, &p.options)
		if err := s.arena.Err(); err != nil || counts[0] != flow.Count {
			b.Fatalf("drawing %d particles: %v", counts[0], err)
		}
		measure(b, func(int) error {
			if err := simulation.Advance(b.Context(), 1); err != nil {
				return err
			}
			return s.shoot(b.Context(), p.board.cells[0].record, func(*gpu.Commands) {}, passes, picture, image.Point{})
		})
	})
	b.Run("stored", func(b *testing.B) {
		r := rendererOn(b, device, p)
		measure(b, func(n int) error { return r.cell(b.Context(), &p.board.cells[0], n, picture, image.Point{}) })
	})
}
