// Package preview draws a stored bake to a PNG or GIF, with a headless render
// pipeline and the same WGSL decoder that the players use.
package preview

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// Preview is a checked request, with all that it needs from the disk but pages.
type Preview struct {
	// Warnings tell where the picture may not show what the user expects.
	Warnings []string

	bake    *vat.Bake
	options Options
	board   *storyboard
	pages   []int // all that are read
	atOnce  int   // the most of them in one draw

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
	bake, err := openOnly(dirOrManifest)
	if err != nil {
		return nil, err
	}
	kind := schema.KindOf(bake.Kind)
	if err := options.validateFor(kind); err != nil {
		return nil, err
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
	for _, step := range []func(context.Context) error{p.checkPages, load, p.checkOutput} {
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

func openOnly(dirOrManifest string) (*vat.Bake, error) {
	manifests, err := vat.Find(dirOrManifest)
	if err != nil {
		return nil, err
	}
	if count := len(manifests); count > 1 {
		const listed = 5
		if count > listed {
			manifests = append(manifests[:listed], "...")
		}
		return nil, fault.Input.Errorf("%s holds %d bakes; name one of them: %s", dirOrManifest, count, strings.Join(manifests, ", "))
	}
	return vat.Open(manifests[0])
}

// checkPages opens the pages that will be read, so that the manifest alone never
// sizes a texture. A changed file is only a warning: seeing what a tool did to
// it is one use of a preview.
func (p *Preview) checkPages(ctx context.Context) error {
	read := map[string]bool{p.bake.Mesh: schema.KindOf(p.bake.Kind).FromModel}
	for _, page := range p.pages {
		reader, err := p.bake.OpenPage(page)
		if err != nil {
			return err
		}
		if err := reader.Close(); err != nil {
			return err
		}
		for _, role := range p.bake.Textures.Roles() {
			read[p.bake.Textures.Get(role).Files[page]] = true
		}
	}
	part := *p.bake
	part.Checksums = maps.Clone(part.Checksums)
	maps.DeleteFunc(part.Checksums, func(name, _ string) bool { return !read[name] })
	if err := part.CheckFiles(ctx); err != nil {
		p.warn("%v", err)
	}
	return ctx.Err()
}

func (p *Preview) loadMesh(ctx context.Context) (err error) {
	if p.mesh, err = scene.ReadMesh(filepath.Join(p.bake.Dir, p.bake.Mesh)); err != nil {
		return err
	}
	if err := checkLookups(p.bake, p.mesh); err != nil {
		return err
	}
	// Materials share images, and each has its own copy of the bytes.
	decoded, seed := map[uint64]*mipmap{}, maphash.MakeSeed()
	for i, primitive := range p.mesh.Primitives {
		key := maphash.Bytes(seed, primitive.Material.BaseColorImage)
		if decoded[key] == nil && ctx.Err() == nil {
			decoded[key] = p.baseColorImage(i, primitive.Material.BaseColorImage)
		}
		p.images = append(p.images, decoded[key])
	}
	if p.options.Error {
		return p.loadReference(ctx)
	}
	return ctx.Err()
}

func (p *Preview) baseColorImage(primitive int, data []byte) *mipmap {
	if data == nil {
		return whiteImage
	}
	decoded, err := decodeImage(data)
	if err != nil {
		p.warn("primitive %d is drawn without its base colour texture: %v", primitive, err)
		return whiteImage
	}
	return newMipmap(decoded)
}

func (p *Preview) loadParticles(context.Context) (err error) {
	if p.options.ParticleSize == 0 {
		p.options.ParticleSize = defaultParticleSize(p.bake.Elements, p.bake.Clips[p.board.clips[0]].Bounds)
	}
	p.sprite, err = loadSprite(p.options.Sprite)
	return err
}
