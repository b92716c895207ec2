package effect

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/internal/points"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// Order is an effect, the files that it names, and what the user asked of it.
type Order struct {
	*File
	Name    string
	Request vat.Options
	Sprite  []byte
	Model   *scene.Scene // nil unless the emitter is a mesh
	Inputs  []vat.Input
}

// Draft drafts a bake. Without an encoding or a rate, it takes those of the request.
func (o *Order) Draft(position vat.Encoding, rate vat.FrameRate) (*vat.Manifest, error) {
	chosen := o.Request
	if chosen.ParticleOptions != nil || chosen.MaxBytes != 0 {
		return nil, fault.Input.Errorf("an effect takes neither the cone's options nor ‹maxBytes›")
	}
	chosen.Position, chosen.FPS = cmp.Or(position, chosen.Position), cmp.Or(rate, chosen.FPS)
	settings, err := draft.Resolve(chosen, vat.KindParticles)
	if err != nil {
		return nil, err
	}
	settings.Absolute = true
	m := vat.Manifest{
		Kind: vat.KindParticles, Inputs: o.Inputs, Elements: newTimetable(&o.Effect).slots, MaxAge: o.Emit.Life[1],
		Effect: &o.Effect, Look: &o.Look, Sprite: o.Name + ".sprite.png", EffectFile: o.Name + ".effect.toml",
		Clips:    []vat.Clip{{Name: string(vat.KindParticles), Index: -1, Frames: vat.FrameCount(o.Duration, float64(settings.FPS)), Duration: o.Duration, Loop: o.Loop}},
		Textures: vat.Textures{Position: &vat.Texture{Encoding: settings.Position, Relative: new(false)}, Age: &vat.Texture{Encoding: vat.RGBA8}},
	}
	if o.Emit.Color {
		m.Textures.Color = &vat.Texture{Encoding: vat.SRGB8}
	}
	if o.Request.MaxError > 0 {
		m.Request = new(o.Request)
	}
	particles.NameCards(&m, o.Name)
	return draft.New(o.Name, settings, m)
}

// Bake is the run.Mode of one effect. The second pass repeats the steps of the first exactly.
type Bake struct {
	Coverage verify.Coverage
	Clock    *run.Clock
	Progress func(done, total int64) // in particle-steps; it may be nil
	Shape    wgsl.Shape              // that the kernel runs in

	order *Order
	timetable
	reference *verify.EffectReference
	surface   *surface
	kernels   *kernel.Set // nil on the CPU
	stepper   stepper
	spare     float64 // of a budget, for the encoding
}

// New prepares an effect for a device's kernels, or for the CPU when they are nil.
func New(ctx context.Context, order *Order, k *kernel.Set, shape wgsl.Shape) (b *Bake, err error) {
	b = &Bake{order: order, timetable: newTimetable(&order.Effect), kernels: k}
	var births []verify.EffectSlot
	if order.Model != nil {
		if b.surface, err = newSurface(&b.timetable, order.File, order.Model); err == nil && k != nil {
			births, err = b.surface.births(ctx, k)
		}
		if err != nil {
			return nil, err
		}
	}
	if b.reference, err = verify.NewEffectReference(b.Effect, order.Model); err != nil || k == nil {
		b.stepper = &onCPU{reference: b.reference}
		return b, err
	}
	compiled, err := newGPU(k, &b.timetable, shape, births)
	if err == nil {
		b.stepper, b.Shape = compiled, compiled.shape
	}
	return b, err
}

// frames starts a pass, and returns what sets the slots of one frame after another.
func (b *Bake) frames(m *vat.Manifest, final bool) (func(context.Context, int, []points.Slot) error, error) {
	p, err := newPass(b.stepper, &b.timetable)
	if final && b.kernels != nil && b.Coverage != verify.Off {
		const fewest = 8
		if p.checker, p.checkEvery = b.reference, 1; b.Coverage != verify.Full {
			p.checkEvery = max(1, min(kernel.CeilDiv(b.slots*b.lastStep(), verify.AutoLimit), b.lastStep()/fewest))
		}
	}
	const nobody, opaque = -1, math.MaxUint8 << 24
	born, corner := make([]int, b.slots), floats(m.Clips[0].Bounds.Min) // which the range covers
	return func(ctx context.Context, frame int, slots []points.Slot) error {
		step, late := b.locate(frame, m.Frames())
		if err := p.reach(ctx, frame, step); err != nil {
			return err
		}
		b.report(step, final)
		return inRuns(ctx, b.slots, func(first, end int) {
			for n := first; n < end; n++ {
				now, slot := &p.after[n], &slots[n]
				at, shown := sample(&p.before[n], now, late)
				if !shown {
					*slot, born[n] = points.Slot{X: corner[0], Y: corner[1], Z: corner[2], Color: opaque, Flags: points.Jumped | points.Empty}, nobody
					continue
				}
				slot.X, slot.Y, slot.Z, slot.Flags = float32(at[0]), float32(at[1]), float32(at[2]), 0
				slot.Age = float32((float64(now.Age) - late*ticks) / float64(now.Span) * m.MaxAge)
				if birth := step*ticks - int(now.Age); frame == 0 || birth != born[n] {
					if born[n], slot.Flags = birth, points.Jumped; final && b.Emit.Color {
						slot.Color = opaque | b.surface.color(birth/b.cycle%b.generations*b.slots+n)
					}
				}
			}
		})
	}, err
}

// report counts the two passes and the check as a third each.
func (b *Bake) report(step int, final bool) {
	if final {
		step += b.lastStep()
	}
	if b.Progress != nil {
		b.Progress(int64(step)*int64(b.slots), 3*int64(b.lastStep())*int64(b.slots))
	}
}

// Measure implements run.Mode.
func (b *Bake) Measure(ctx context.Context, m *vat.Manifest) (run.Extent, error) {
	defer b.Clock.Stage("find the range")()
	fill, err := b.frames(m, false)
	slots, clip := make([]points.Slot, b.slots), m.Clips[0]
	clip.Bounds = pack.EmptyBox()
	for frame := 0; frame < m.Frames() && err == nil; frame++ {
		err = fill(ctx, frame, slots)
		for _, slot := range slots {
			if slot.Flags&points.Empty == 0 {
				pack.Widen(&clip.Bounds, [3]float64{float64(slot.X), float64(slot.Y), float64(slot.Z)})
			}
		}
	}
	if err == nil && !pack.IsFinite(clip.Bounds) {
		err = fault.Input.Errorf("no frame shows a particle: they are born inside a solid that kills, or live between frames; move the emitter, or raise emit.life or ‹fps›")
	}
	return run.Extent{Values: coarsened(m, clip.Bounds, b.spare), Clips: []vat.Clip{clip}}, err
}

// Tiles implements run.Mode. They must start in order.
func (b *Bake) Tiles(m *vat.Manifest, write run.WriteFile) (tile.Source, error) {
	fill, err := b.frames(m, true)
	store := func(name string, data []byte) error {
		return write(name, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	if err = cmp.Or(err, store(m.Sprite, b.order.Sprite), store(m.EffectFile, b.order.data)); err != nil {
		return nil, err
	}
	return points.Pack(b.kernels, m, fill)
}

// Checker implements run.Mode. The check follows whole lives, so it waits for the files.
func (b *Bake) Checker(context.Context, *vat.Manifest) (run.Checker, error) { return nil, nil }

// WriteMesh implements run.Mode.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	return nil, nil, particles.WriteCards(w, m)
}

// CheckFiles implements run.Staged. A budget is always checked.
func (b *Bake) CheckFiles(ctx context.Context, staged *vat.Bake, request *vat.Options, _ func(int)) (*verify.Report, error) {
	if b.Coverage == verify.Off && request.MaxError == 0 {
		return nil, nil
	}
	return b.reference.CheckFiles(ctx, staged, request, func(frames int) { b.report(b.lastStep()+b.lastStep()*frames/staged.Frames(), true) })
}
