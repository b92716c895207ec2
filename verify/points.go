package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

func storedPoints(ctx context.Context, bake *vat.Bake, options StoredOptions) (*Report, error) {
	source, err := loadSource(ctx, bake, options)
	if err != nil {
		return nil, err
	}
	frameDone := options.frameCounter(bake.Elements, bake.Frames())
	return CheckPoints(ctx, bake, source, requestOf(&bake.Manifest), func(int) { frameDone() })
}

// describesPoints has no short cut: what the manifest says depends on every point's life.
func describesPoints(ctx context.Context, bake *vat.Bake, source *scene.Scene) error {
	report, err := CheckPoints(ctx, bake, source, requestOf(&bake.Manifest), nil)
	if err != nil {
		return err
	}
	return report.Err()
}

// CheckPoints checks all of a bake of points, but for its checksums, against the loaded
// source and the request. Progress is told of each finished frame, and may be nil.
func CheckPoints(ctx context.Context, bake *vat.Bake, source *scene.Scene, request *vat.Options, progress func(frames int)) (*Report, error) {
	if source.Cache == nil || source.Cache.Flow != scene.Scattered {
		return nil, fault.Check.Errorf("it is a bake of points, and its source has faces")
	}
	cloud, err := source.Cache.Cloud(ctx)
	if err != nil {
		return nil, err
	}
	m := &bake.Manifest
	if _, err := NewSubject(source, m); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkOptions(m, request), checkPointContents(m, source, cloud), checkCards(m, filepath.Join(bake.Dir, bake.Mesh))); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	c := &pointChecker{manifest: m, cloud: cloud, times: source.Cache.Times, step: PositionStep(m.Textures.Position), clips: make([]pointClip, len(m.Clips))}
	if err := framesInOrder(bake, func(index int, frame *vat.Frame) error {
		err := c.check(ctx, index, frame)
		if progress != nil {
			progress(index + 1)
		}
		return err
	}); err != nil {
		return nil, err
	}
	return c.report(), nil
}

// checkPointContents checks what the source decides of the manifest.
func checkPointContents(m *vat.Manifest, source *scene.Scene, cloud *scene.Cloud) error {
	color, wanted := cmp.Or(m.Textures.Color, &vat.Texture{Encoding: vat.None}).Encoding, vat.None
	if cloud.Translucent {
		wanted = vat.SRGBA8
	} else if cloud.Colored {
		wanted = vat.SRGB8
	}
	switch o := &m.Options; {
	case !slices.EqualFunc(m.Inputs, source.Inputs, func(a vat.Input, b scene.Input) bool { return a.SHA256 == b.SHA256 }):
		return errors.New("its inputs are not the files of its source, in their order")
	case color != wanted:
		return fmt.Errorf("textures.color is %s, and its source needs %s", color, wanted)
	case m.MaxWidth != float64(cloud.Widest):
		return fmt.Errorf("maxWidth is %g, and the widest point of its source has %g", m.MaxWidth, cloud.Widest)
	case m.Mesh == "" && m.Elements <= schema.MostCards:
		return fmt.Errorf("it has no mesh, and %d particles get one of cards", m.Elements)
	case o.ParticleOptions != nil || o.CloseLoops != nil || !o.Absolute || m.Parts != nil || m.LODs != nil ||
		slices.ContainsFunc(m.Clips, func(clip vat.Clip) bool { return clip.ClipGame != nil }):
		return errors.New("it has options or fields that a bake of points cannot have")
	}
	return nil
}

func (c *pointChecker) report() *Report {
	m, findings := c.manifest, &particleFindings{total: c.particleTallies}
	total := int64(m.Elements) * int64(m.Frames())
	report := findings.report("", total, total, "the manifest, the cards, and that each point of the source has one slot for its life, with its values")
	locate := func(l *Location) {
		clip := &m.Clips[clipAt(m.Clips, l.Frame)]
		l.Clip, l.Frame = clip.Name, l.Frame-clip.FirstFrame
	}
	for i := range report.Particles.Checks {
		locate(&report.Particles.Checks[i].Location)
	}
	report.Position, report.Blend = cmp.Or(report.Position, &Errors{}), &c.blend
	locate(&report.Position.Location)
	locate(&report.Blend.Location)
	if c.miscount != "" { // the rest was not followed
		report.refute(errors.New(c.miscount))
		return report
	}
	values := emptyBox()
	for _, clip := range c.clips {
		if clip.points > 0 {
			values.merge(&clip.reached)
		}
	}
	most := 0
	for i := range c.clips {
		found := &c.clips[i]
		if most = max(most, found.points); found.points == 0 {
			found.reached = box{low: values.low, high: values.low}
		}
		report.ClipWorstMM, report.ClipBlendMM = append(report.ClipWorstMM, Number(toMillimetres(found.worst))), append(report.ClipBlendMM, Number(toMillimetres(found.stray)))
		report.refute(checkBounds(&m.Clips[i], &found.reached), checkLoop(&m.Clips[i], &clipTruth{gap: found.gap, gapSlack: found.gapSlack}))
	}
	if report.refute(checkRange(m, &values, 0)); most != m.Elements {
		report.refute(fmt.Errorf("it has %d slots, and at most %d points are alive at once", m.Elements, most))
	}
	if !(math.Abs(m.MaxAge-c.oldest) <= ulp*c.oldest) {
		report.refute(fmt.Errorf("maxAge is %g s, and the oldest point reaches %g s", m.MaxAge, c.oldest))
	}
	if limit, worst := Number(toMillimetres(m.Options.MaxError)), max(report.Position.Worst, c.blend.WorstMM); limit > 0 && worst > limit {
		report.refute(fmt.Errorf("options.maxError promises %.6g mm, and it is off by up to %.6g mm", limit, worst))
	}
	return report
}
