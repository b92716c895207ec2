// Package preview draws a stored bake to a PNG or GIF, with a headless render
// pipeline and the same WGSL decoder that the players use.
package preview

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/internal/schema"
)

// Preview is a checked request, with all that it needs from the disk but pages.
type Preview struct {
	// Warnings tell where the picture may not show what the user expects.
	Warnings []string

	bake    *vat.Bake
	options Options
	board   *storyboard
	pages   []int    // all that are read
	atOnce  int      // the most of them in one draw
	table   [][]byte // the pages of a rig's table, or a topology's index

	mesh   *scene.Mesh // nil for particles
	images []*mipmap   // the base colour of each primitive
	heat   *heatMap    // nil without Options.Error
	sprite *mipmap     // nil for meshes
	// alsoRead are files that the output must not replace, beside the bake's own.
	alsoRead []string
}

// Prepare opens the one bake in a folder, or a manifest. It needs no GPU.
func Prepare(ctx context.Context, dirOrManifest string, options Options) (*Preview, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	bake, err := playback.Open(dirOrManifest)
	if err != nil {
		return nil, err
	}
	kind := schema.KindOf(bake.Kind)
	if err := cmp.Or(options.validateFor(kind), playback.CheckLOD(&bake.Manifest, options.LOD)); err != nil {
		return nil, err
	}
	if bake.Textures.Color != nil {
		options.Color = cmp.Or(options.Color, &Color{2, 2, 2}) // as bright as the usual one, and no tint
	}
	p := &Preview{bake: bake, options: options.withDefaults(kind), alsoRead: []string{options.Sprite}}
	if p.board, err = newStoryboard(&bake.Manifest, &p.options); err != nil {
		return nil, err
	}
	if p.pages, p.atOnce, err = p.board.pagesNeeded(ctx); err != nil {
		return nil, err
	}
	load := p.loadMesh
	if !kind.FromModel {
		load = p.loadParticles
	}
	for _, step := range []func(context.Context) error{p.readTable, p.checkPages, load, p.checkOutput} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if clip := bake.Clips[p.board.clips[0]]; !clip.Loop && !p.board.repeats && options.Time > clip.Duration {
		p.warn("clip %q ends at %.4g s, so the picture shows its last frame", clip.Name, clip.Duration)
	}
	return p, nil
}

func (p *Preview) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// checkPages opens the pages that will be read, so that the manifest alone never
// sizes a texture. A changed file is only a warning: seeing what a tool did to
// it is one use of a preview.
func (p *Preview) checkPages(ctx context.Context) error {
	for _, page := range p.pages {
		reader, err := p.bake.OpenPage(page)
		if err != nil {
			return err
		}
		if err := reader.Close(); err != nil {
			return err
		}
	}
	if err := playback.CheckFiles(ctx, p.bake, p.pages); err != nil {
		p.warn("%v", err)
	}
	return ctx.Err()
}

func (p *Preview) loadMesh(ctx context.Context) (err error) {
	if p.mesh, err = playback.ReadLOD(ctx, p.bake, p.options.LOD); err != nil {
		return err
	}
	p.loadBaseColors(ctx)
	if p.options.Error {
		return p.loadReference(ctx)
	}
	return ctx.Err()
}

func (p *Preview) loadParticles(context.Context) (err error) {
	if p.options.ParticleSize == 0 {
		p.options.ParticleSize = cmp.Or(p.bake.MaxWidth, defaultParticleSize(p.bake.Elements, p.bake.Clips[p.board.clips[0]].Bounds))
	}
	p.sprite, err = loadSprite(p.options.Sprite, p.options.textureSide())
	return err
}
