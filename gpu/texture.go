package gpu

import (
	"cmp"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// TextureFormat is a texel format, by its name in WGSL.
type TextureFormat string

// Formats that only draws can use.
const (
	DepthFormat TextureFormat = "depth32float"
	SRGBFormat  TextureFormat = "rgba8unorm-srgb"
)

type formatTraits struct {
	native wgpu.TextureFormat
	bytes  int
}

var textureFormats = map[TextureFormat]formatTraits{
	"rgba8unorm": {wgpu.TextureFormatRGBA8Unorm, 4}, "rgba8snorm": {wgpu.TextureFormatRGBA8Snorm, 4},
	"rgba8uint": {wgpu.TextureFormatRGBA8Uint, 4}, "rgba8sint": {wgpu.TextureFormatRGBA8Sint, 4},
	"rgba16uint": {wgpu.TextureFormatRGBA16Uint, 8}, "rgba16sint": {wgpu.TextureFormatRGBA16Sint, 8},
	"rgba16float": {wgpu.TextureFormatRGBA16Float, 8},
	"r32uint":     {wgpu.TextureFormatR32Uint, 4}, "r32sint": {wgpu.TextureFormatR32Sint, 4},
	"r32float": {wgpu.TextureFormatR32Float, 4},
	"rg32uint": {wgpu.TextureFormatRG32Uint, 8}, "rg32sint": {wgpu.TextureFormatRG32Sint, 8},
	"rg32float":  {wgpu.TextureFormatRG32Float, 8},
	"rgba32uint": {wgpu.TextureFormatRGBA32Uint, 16}, "rgba32sint": {wgpu.TextureFormatRGBA32Sint, 16},
	"rgba32float": {wgpu.TextureFormatRGBA32Float, 16},
	DepthFormat:   {wgpu.TextureFormatDepth32Float, 4}, SRGBFormat: {wgpu.TextureFormatRGBA8UnormSrgb, 4},
}

func (f TextureFormat) traits() (formatTraits, error) {
	traits, known := textureFormats[f]
	if !known {
		return traits, fmt.Errorf("%q is not a storage format, nor one for draws", f)
	}
	return traits, nil
}

// Texture is a 2D image that kernels store to or load from.
type Texture struct {
	Width, Height int
	Format        TextureFormat

	native *wgpu.Texture
	view   *wgpu.TextureView
}

// RowStride returns the bytes between rows after Commands.ReadTexture.
func (t *Texture) RowStride() int {
	const alignment = wgpu.CopyBytesPerRowAlignment
	return (t.Width*textureFormats[t.Format].bytes + alignment - 1) / alignment * alignment
}

// Texture makes a zeroed texture in one of WGSL's storage formats.
func (a *Arena) Texture(width, height int, format TextureFormat) *Texture {
	usage := wgpu.TextureUsageStorageBinding | wgpu.TextureUsageCopySrc | wgpu.TextureUsageCopyDst
	return a.texture(width, height, format, textureShape{usage, wgpu.TextureViewDimension2D, 1, 1})
}

// textureShape is what differs between the kinds of texture.
type textureShape struct {
	usage          wgpu.TextureUsage
	dimension      wgpu.TextureViewDimension
	layers, levels int
}

func (a *Arena) texture(width, height int, format TextureFormat, shape textureShape) *Texture {
	t, what := &Texture{Width: width, Height: height, Format: format}, fmt.Sprintf("a %dx%d %s texture", width, height, format)
	traits, err := format.traits()
	t.native = own(a, what, func() (*wgpu.Texture, error) {
		if err != nil || min(width, height, shape.layers, shape.levels) < 1 { // the library would abort
			return nil, cmp.Or(err, fmt.Errorf("with %d layers and %d levels, it is empty", shape.layers, shape.levels))
		}
		return a.device.native.CreateTexture(&wgpu.TextureDescriptor{
			Usage: shape.usage | wgpu.TextureUsageTextureBinding, Dimension: wgpu.TextureDimension2D,
			Size:   wgpu.Extent3D{Width: uint32(width), Height: uint32(height), DepthOrArrayLayers: uint32(shape.layers)},
			Format: traits.native, MipLevelCount: uint32(shape.levels), SampleCount: 1,
		})
	})
	t.view = own(a, what, func() (*wgpu.TextureView, error) {
		return t.native.CreateView(&wgpu.TextureViewDescriptor{
			Format: traits.native, Dimension: shape.dimension, MipLevelCount: uint32(shape.levels), ArrayLayerCount: uint32(shape.layers),
		})
	})
	return t
}
