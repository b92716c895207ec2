package preview

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/texfile"
)

// spareBytes is the GPU memory up to which pages stay loaded for later frames.
const spareBytes = 512 << 20

// pagesOf returns the pages that a cell reads on a frame of the output.
func (s *storyboard) pagesOf(c *cell, frame int) map[int]bool {
	pages, perPage := map[int]bool{}, s.manifest.Layout.FramesPerPage
	if s.manifest.Topology != nil { // the decoder finds a frame's pages, so all are loaded in order
		for page := range s.manifest.Pages(vat.RolePosition) {
			pages[page] = true
		}
		return pages
	}
	for _, m := range c.members {
		clip := &s.manifest.Clips[m.clip]
		var place float64
		if clip.Duration > 0 {
			place = s.seconds(m, frame) / clip.Duration * float64(clip.Frames-1)
		}
		// The decoder finds the place in float32, which may round it across a frame.
		const slack = 0x1p-20
		first, last := int(place*(1-slack)), min(int(place*(1+slack))+1, clip.Frames-1)
		if s.manifest.Rig != nil { // its frames lie at free times, and are few
			first, last = 0, clip.Frames-1
		}
		for page := (clip.FirstFrame + first) / perPage; page <= (clip.FirstFrame+last)/perPage; page++ {
			pages[page] = true
		}
	}
	return pages
}

// pagesNeeded returns every page that is read, and the most in any one draw.
func (s *storyboard) pagesNeeded(ctx context.Context) (all []int, atOnce int, err error) {
	seen, total := map[int]bool{}, s.manifest.Layout.Pages(s.manifest.LayoutFrames())
	for frame := 0; frame < s.frames && atOnce < total && ctx.Err() == nil; frame++ {
		for i := range s.cells {
			pages := s.pagesOf(&s.cells[i], frame)
			maps.Copy(seen, pages)
			atOnce = max(atOnce, len(pages))
		}
	}
	return slices.Sorted(maps.Keys(seen)), atOnce, ctx.Err()
}

// pageCache keeps some of a bake's pages in the texture arrays that the decoder
// reads.
type pageCache struct {
	bake   *vat.Bake
	arrays map[vat.Role]*gpu.TextureArray
	held   []int   // the page in each layer, or -1
	layers []int32 // layers in play.wgsl
	next   int     // the layer that was filled longest ago
}

// arrayFormats are what players.WGSLDecoder expects.
var arrayFormats = [...]gpu.TextureFormat{texfile.Uint8: "rgba8unorm", texfile.Uint16: "rgba16uint", texfile.Half: "rgba16float", texfile.Float: "rgba32float"}

// newPageCache makes room for the pages in use, of which a draw reads up to
// atOnce, and adds the arrays to resources.
func newPageCache(s *studio, bake *vat.Bake, inUse, atOnce int) (*pageCache, error) {
	if atOnce > mostLayers(s) {
		return nil, fault.Input.Errorf("this picture reads %d pages at once, and %s holds %d: lower --crowd, or bake with a larger --max-size",
			atOnce, s.device.Adapter, mostLayers(s))
	}
	pages := bake.Layout.Pages(bake.LayoutFrames())
	fitting := int(min(spareBytes/(bake.TextureBytes()/int64(pages)), math.MaxInt32))
	c := &pageCache{
		bake: bake, arrays: map[vat.Role]*gpu.TextureArray{}, layers: make([]int32, pages),
		held: slices.Repeat([]int{-1}, max(atOnce, min(inUse, fitting, mostLayers(s)))),
	}
	for _, role := range bake.Textures.FrameRoles() {
		var err error
		if c.arrays[role], err = newArray(s, bake, role, len(c.held)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// mostLayers leaves one spare, since GL may take one more than it is asked for.
func mostLayers(s *studio) int { return s.device.MaxLayers() - 1 }

// newArray makes the texture array that the decoder reads for a role.
func newArray(s *studio, bake *vat.Bake, role vat.Role, layers int) (*gpu.TextureArray, error) {
	format, adapter := bake.PageFormat(role), s.device.Adapter
	if side := adapter.Limits.TextureSide; max(format.Width, format.Height) > side {
		return nil, fault.Input.Errorf("the %s pages are %dx%d texels, and %s takes %d a side: bake with --max-size %[5]d",
			role, format.Width, format.Height, adapter, side)
	}
	array := s.arena.TextureArray(format.Width, format.Height, layers, arrayFormats[format.Sample])
	s.resources["vat_"+string(role)] = array
	return array, s.arena.Err()
}

// load reads those of the pages that are not in the arrays yet.
func (c *pageCache) load(ctx context.Context, pages map[int]bool) error {
	var missing []int
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		if c.held[c.layers[page]] == page {
			continue
		}
		for pages[c.held[c.next]] {
			c.next = (c.next + 1) % len(c.held)
		}
		c.held[c.next], c.layers[page] = page, int32(c.next)
		missing = append(missing, page)
	}
	roles := c.bake.Textures.FrameRoles()
	return parallel.For(ctx, len(missing)*len(roles), func(i int) error {
		page, role := missing[i/len(roles)], roles[i%len(roles)]
		data, _, _, err := c.bake.ReadRGBA(role, page)
		if err != nil {
			return err
		}
		return c.arrays[role].Write(ctx, int(c.layers[page]), data)
	})
}
