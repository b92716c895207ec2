package gpu

import (
	"context"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// Target makes a texture that one pass draws to and later passes sample.
// Commands.ReadTexture takes it if its format is one of WGSL's storage formats.
func (a *Arena) Target(width, height int, format TextureFormat) *Texture {
	return a.texture(width, height, format, textureShape{
		wgpu.TextureUsageRenderAttachment | wgpu.TextureUsageCopySrc, wgpu.TextureViewDimension2D, 1, 1,
	})
}

// Image makes a texture to sample from its mip levels, the largest first. Each
// has half the sides of the one before, rounded down but at least 1.
func (a *Arena) Image(width, height int, format TextureFormat, levels ...[]byte) *Texture {
	t := a.texture(width, height, format, textureShape{wgpu.TextureUsageCopyDst, wgpu.TextureViewDimension2D, 1, len(levels)})
	for level, data := range levels {
		a.create("an image's contents", func() error { return a.device.writeRows(t, level, wgpu.Origin3D{}, data) })
	}
	return t
}

// writeRows writes whole rows of one level, with the device locked.
func (d *Device) writeRows(t *Texture, level int, origin wgpu.Origin3D, data []byte) error {
	traits, err := t.Format.traits()
	if err != nil {
		return err
	}
	width := max(t.Width>>level, 1)
	stride := width * traits.bytes
	if len(data) == 0 || len(data)%stride != 0 {
		return fmt.Errorf("%d bytes are not whole rows of %d", len(data), stride)
	}
	rows := uint32(len(data) / stride)
	return d.queue.WriteTexture(&wgpu.ImageCopyTexture{Texture: t.native, MipLevel: uint32(level), Origin: origin}, data,
		&wgpu.TextureDataLayout{BytesPerRow: uint32(stride), RowsPerImage: rows},
		&wgpu.Extent3D{Width: uint32(width), Height: rows, DepthOrArrayLayers: 1})
}

// TextureArray is a stack of images that shaders bind as a texture_2d_array.
type TextureArray struct {
	device  *Device
	texture *Texture
}

func (t *TextureArray) entry() wgpu.BindGroupEntry { return t.texture.entry() }

// MaxLayers returns the most layers that a TextureArray can have.
func (d *Device) MaxLayers() int {
	return int(d.Adapter.native.GetLimits().Limits.MaxTextureArrayLayers)
}

// TextureArray makes a zeroed array with at least the given number of layers.
func (a *Arena) TextureArray(width, height, layers int, format TextureFormat) *TextureArray {
	// The GL back end guesses a texture's kind from its size: one layer makes a
	// plain image, and squares in sixes make cube maps.
	const cubeFaces = 6
	if a.device.Adapter.Backend == "gl" && (layers == 1 || width == height && layers%cubeFaces == 0) {
		layers++
	}
	shape := textureShape{wgpu.TextureUsageCopyDst, wgpu.TextureViewDimension2DArray, layers, 1}
	return &TextureArray{a.device, a.texture(width, height, format, shape)}
}

// Write replaces one whole layer, after all work submitted so far.
func (t *TextureArray) Write(ctx context.Context, layer int, data []byte) error {
	// Each write is staged in a copy, so a large layer goes some rows at a time.
	const mostBytes = 32 << 20
	height := t.texture.Height
	if len(data) == 0 || len(data)%height != 0 {
		return fmt.Errorf("%d bytes are not a layer of %d rows", len(data), height)
	}
	stride := len(data) / height
	for top, step := 0, max(mostBytes/stride, 1); top < height; top += step {
		origin, rows := wgpu.Origin3D{Y: uint32(top), Z: uint32(layer)}, data[top*stride:min(top+step, height)*stride]
		if err := t.device.Submit(func(c *Commands) {
			c.do(func() error { return t.device.writeRows(t.texture, 0, origin, rows) })
		}); err != nil {
			return err
		}
		if err := t.device.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Sampling is a kind of Sampler. All of them filter linearly.
type Sampling int

// The kinds of sampler.
const (
	Clamp   Sampling = iota
	Repeat           // the image tiles
	Compare          // a sampler_comparison: 1 where the given depth is at most the stored one
)

// Sampler says how a shader reads between and beyond texels.
type Sampler struct{ native *wgpu.Sampler }

func (s *Sampler) entry() wgpu.BindGroupEntry { return wgpu.BindGroupEntry{Sampler: s.native} }

// Sampler makes a sampler.
func (a *Arena) Sampler(kind Sampling) *Sampler {
	const everyLevel = 32
	edge := wgpu.AddressModeClampToEdge
	if kind == Repeat {
		edge = wgpu.AddressModeRepeat
	}
	descriptor := &wgpu.SamplerDescriptor{
		AddressModeU: edge, AddressModeV: edge, AddressModeW: edge, LodMaxClamp: everyLevel, MaxAnisotropy: 1,
		MagFilter: wgpu.FilterModeLinear, MinFilter: wgpu.FilterModeLinear, MipmapFilter: wgpu.MipmapFilterModeLinear,
	}
	if kind == Compare {
		descriptor.Compare, descriptor.MipmapFilter = wgpu.CompareFunctionLessEqual, wgpu.MipmapFilterModeNearest
	}
	return &Sampler{own(a, "a sampler", func() (*wgpu.Sampler, error) { return a.device.native.CreateSampler(descriptor) })}
}
