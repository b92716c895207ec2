package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

func storedEffect(ctx context.Context, bake *vat.Bake, options StoredOptions) (_ *Report, err error) {
	var source *scene.Scene
	if len(bake.Inputs) > 0 {
		if source, err = loadSource(ctx, bake, options); err != nil {
			return nil, err
		}
	}
	reference, err := NewEffectReference(bake.Effect, source)
	if err != nil {
		return nil, fault.Check.Wrap(err)
	}
	frameDone := options.frameCounter(bake.Elements, bake.Frames())
	return reference.CheckFiles(ctx, bake, requestOf(&bake.Manifest), func(int) { frameDone() })
}

// effectChecker holds stored frames against whole lives of the reference.
type effectChecker struct {
	*EffectReference
	manifest        *vat.Manifest
	encoding        float64
	paths           []effectPath
	first, previous *vat.Frame

	mu    sync.Mutex
	blend Blend
}

// CheckFiles checks all of an effect's bake but for its checksums. Progress is
// told of each finished frame, and may be nil.
func (r *EffectReference) CheckFiles(ctx context.Context, bake *vat.Bake, request *vat.Options, progress func(frames int)) (*Report, error) {
	m := &bake.Manifest
	if err := cmp.Or(r.checkManifest(m), checkOptions(m, request), checkEffectFile(bake), checkLook(bake), checkCards(m, filepath.Join(bake.Dir, bake.Mesh))); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	c := &effectChecker{EffectReference: r, manifest: m, encoding: PositionStep(m.Textures.Position), paths: make([]effectPath, r.slots)}
	for n := range c.paths {
		c.paths[n].after = r.unborn(n)
	}
	findings := &particleFindings{total: r.steady.total}
	err := framesInOrder(bake, func(index int, frame *vat.Frame) error {
		c.first = cmp.Or(c.first, frame)
		err := inTasks(ctx, r.slots, func(first, end int) {
			findings.gather(index, func(t *particleTallies) { c.checkRun(t, frame, first, end) })
		})
		if c.previous = frame; progress != nil {
			progress(index + 1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.report(findings), nil
}

func (r *EffectReference) checkManifest(m *vat.Manifest) error {
	e, clip, o := r.effect, &m.Clips[0], &m.Options
	frames := max(2, int(math.Floor(e.Duration*float64(o.FPS)+0.5))+1)
	switch want := (vat.Clip{Name: string(vat.KindParticles), Index: -1, Frames: frames, Duration: e.Duration, Loop: e.Loop, Bounds: clip.Bounds}); {
	case len(m.Clips) != 1 || *clip != want:
		return fmt.Errorf("its effect and options give one clip, %q, of %d frames in %g s with loop %t, and it has another", want.Name, frames, e.Duration, e.Loop)
	case m.Elements != r.slots:
		return fmt.Errorf("it has %d slots, and its effect needs %d", m.Elements, r.slots)
	case m.MaxAge != e.Emit.Life[1]:
		return fmt.Errorf("its maxAge is %g s, and the longest life is %g s", m.MaxAge, e.Emit.Life[1])
	case m.Mesh == "" && m.Elements <= schema.MostCards:
		return fmt.Errorf("it has no mesh, and %d particles get one of cards", m.Elements)
	case r.source != nil && !slices.EqualFunc(m.Inputs, r.source.Inputs, func(a vat.Input, b scene.Input) bool { return a.SHA256 == b.SHA256 }):
		return errors.New("its inputs are not the files of its model, in their order")
	case o.ParticleOptions != nil || !o.Absolute || m.Parts != nil || m.LODs != nil:
		return errors.New("it has options or fields that an effect cannot have")
	}
	return nil
}

func (c *effectChecker) checkRun(t *particleTallies, frame *vat.Frame, first, end int) {
	var worst Blend
	for t.particle = first; t.particle < end; t.particle++ {
		if stray := Number(toMillimetres(c.checkSlot(t, frame))); stray > worst.WorstMM {
			clip := &c.manifest.Clips[0]
			worst = Blend{WorstMM: stray, Time: frameTime(clip, t.frame), Location: Location{Clip: clip.Name, Frame: max(t.frame-1, 0), Vertex: t.particle}}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if worst.WorstMM > c.blend.WorstMM || worst.WorstMM == c.blend.WorstMM && worst.Frame == c.blend.Frame && worst.Vertex < c.blend.Vertex {
		c.blend = worst
	}
}

// checkSlot returns how far a player strays on the way to this frame, for the
// frame rate and the encoding: what float32 did to the path is left out.
func (c *effectChecker) checkSlot(t *particleTallies, frame *vat.Frame) (stray float64) {
	m, n, path := c.manifest, t.particle, &c.paths[t.particle]
	column, row := cellOf(m.Layout, n)
	now, stored, empty := c.timeOf(t.frame, m.Frames()), vecOf(frame.Position(column, row)), frame.Empty(column, row)
	stray, earlierMiss := c.reach(path, t, now, stored)
	// A frame shows only a particle that lives through the whole step round it.
	due := path.span > 0 && path.after.age < path.span && (now.share == 1 || path.bornAt < now.step)
	shown, truth, allowed, parted := due && path.after.span > 0, path.at(now.share), c.encoding+path.rounding.position, false
	miss := stored.minus(truth).length()
	if due && (shown == empty || shown && !(miss <= allowed)) {
		allowed += c.spread(path, n, now.share)
		if parted = path.shadows.parted; parted && slices.ContainsFunc(c.effect.Collide, func(solid vat.Collider) bool { return solid.Kill }) {
			shown = !empty && !path.ended
		}
	}
	age, jumped := frame.Age(column, row)
	blends := shown && path.shown
	path.shown, path.ended = shown, path.ended || due && !shown
	t.compare(compareSlot, Vec{X: flagValue(!shown), Y: flagValue(!blends)}, Vec{X: flagValue(empty), Y: flagValue(jumped)}, 0)
	if c.effect.Loop && t.frame == m.Frames()-1 {
		c.checkSeam(t, frame, column, row)
	}
	if !shown || empty {
		t.compare(compareAge, Vec{X: m.MaxAge}, Vec{X: age * m.MaxAge}, 0)
		t.compare(compareBounds, vecOf(m.Clips[0].Bounds.Min), stored, c.encoding+ulp*stored.taxicab())
		return 0
	}
	life := float64(path.span) * c.tick
	t.compare(compareAge, Vec{X: (float64(path.after.age) - (1-now.share)*stepTicks) * c.tick}, Vec{X: age * life}, ageStep*life)
	t.checkBounds(&m.Clips[0].Bounds, stored, c.encoding)
	if c.effect.Emit.Color {
		light := c.surface.spot(c.keyOf(n, path.bornAt*stepTicks-path.birthAge)).Color
		for k, encoded := range frame.Color(column, row) {
			t.checkChannel(k, append(light[:], 1)[k], encoded)
		}
	}
	if parted {
		t.tallies[comparePosition].undefined++
		return 0
	}
	t.compare(comparePosition, truth, stored, allowed)
	if !blends || path.shadows != nil && path.shadows.parted {
		return min(miss, c.encoding)
	}
	return max(stray-max(max(miss, earlierMiss)-c.encoding, 0), min(miss, c.encoding))
}

func (c *effectChecker) checkSeam(t *particleTallies, last *vat.Frame, column, row int) {
	start, end := vecOf(c.first.Position(column, row)), vecOf(last.Position(column, row))
	startAge, _ := c.first.Age(column, row)
	endAge, _ := last.Age(column, row)
	t.observe(compareSeam, flagValue(start != end || startAge != endAge || c.first.Empty(column, row) != last.Empty(column, row)), 0, start, end)
}

// reach follows a slot to a frame. It returns how far a blend from the frame before is
// from the steps on the way, and how far that frame was from the path.
func (c *effectChecker) reach(path *effectPath, t *particleTallies, now stepTime, stored Vec) (stray, earlierMiss float64) {
	var then stepTime
	var from Vec
	if path.shown {
		then, from = c.timeOf(t.frame-1, c.manifest.Frames()), vecOf(c.previous.Position(cellOf(c.manifest.Layout, t.particle)))
		earlierMiss = from.minus(path.at(then.share)).length()
	}
	for {
		if step := path.next - 1; path.shown && now.since(step) < 0 {
			played := from.plus(stored.minus(from).times(then.since(step) / (then.since(step) - now.since(step))))
			stray = max(stray, played.minus(path.after.position).length())
		}
		if path.next > now.step {
			return stray, earlierMiss
		}
		c.follow(path, t.particle)
	}
}

func (c *effectChecker) report(findings *particleFindings) *Report {
	m, scope := c.manifest, "the manifest, the cards, the sprite, and each particle's whole life against the float64 reference"
	if findings.total.tallies[compareStep].count > 0 {
		scope += ", as well as single steps of the kernel"
	}
	total := int64(m.Elements) * int64(m.Frames())
	report := findings.report(m.Clips[0].Name, total, total, scope)
	report.Position, report.Blend = cmp.Or(report.Position, &Errors{}), &c.blend
	report.Particles.Parted = report.Position.Undefined
	reached, margin := findings.total.reached, 0.0
	if reached.slack = c.encoding; m.Options.MaxError > 0 {
		margin = math.Inf(1) // a coarse grid compresses well, and the budget holds it
	}
	report.refute(checkBounds(&m.Clips[0], &reached), checkRange(m, &reached, margin))
	if limit := Number(toMillimetres(m.Options.MaxError)); limit > 0 && c.blend.WorstMM > limit {
		report.refute(fmt.Errorf("options.maxError promises %.6g mm, and it is off by up to %.6g mm", limit, c.blend.WorstMM))
	}
	return report
}
