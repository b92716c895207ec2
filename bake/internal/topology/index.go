package topology

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/texfile"
)

// Index implements run.Indexed: two texels for each overall frame, one for each triangle,
// and then one for each vertex if there are UVs or colours.
func (b *Bake) Index(ctx context.Context) func() (texfile.Texel, error) {
	left, frames, sections := b.heads(), &reader{Survey: b.Survey}, []func(*scene.FrameMesh) []texfile.Texel{triangles}
	if b.counts.Painted() {
		sections = append(sections, b.paint)
	}
	return func() (texel texfile.Texel, _ error) {
		for len(left) == 0 {
			if len(sections) == 0 {
				return texel, nil
			}
			switch next, err := frames.next(ctx); {
			case err != nil:
				return texel, err
			case next == nil:
				frames, sections = &reader{Survey: b.Survey}, sections[1:]
			default:
				left = sections[0](next)
			}
		}
		texel, left = left[0], left[1:]
		return texel, nil
	}
}

func (b *Bake) heads() (texels []texfile.Texel) {
	halves := func(a, b int) texfile.Texel {
		return texfile.Texel{uint32(a) & 0xffff, uint32(a) >> 16, uint32(b) & 0xffff, uint32(b) >> 16}
	}
	for _, place := range b.shown {
		f := &b.stored[place]
		texels = append(texels, halves(f.FirstVertex, f.FirstTriangle), halves(f.Vertices, f.Triangles))
	}
	return texels
}

func triangles(frame *scene.FrameMesh) []texfile.Texel {
	texels := make([]texfile.Texel, len(frame.Indices)/3)
	for corner, index := range frame.Indices {
		texel, k := &texels[corner/3], corner%3
		texel[k], texel[3] = index&0xffff, texel[3]|index>>16<<(5*k)
	}
	return texels
}

// paint gives a frame without UVs the least ones, and one without colours white.
func (b *Bake) paint(frame *scene.FrameMesh) []texfile.Texel {
	texels, uvs := make([]texfile.Texel, len(frame.Positions)/3), b.counts.UVs
	for v := range texels {
		texels[v] = texfile.Texel{2: 0xffff, 3: 0xffff}
		for axis := 0; axis < 2 && frame.UVs != nil && uvs != nil; axis++ {
			if uvs[2+axis] > 0 {
				texels[v][axis] = pack.UnormBits((float64(frame.UVs[2*v+axis])-uvs[axis])/uvs[2+axis], math.MaxUint16)
			}
		}
		if frame.Colors != nil {
			color := frame.Colors[4*v:]
			texels[v][2], texels[v][3] = srgb(color[0])|srgb(color[1])<<8, srgb(color[2])|pack.UnormBits(float64(color[3]), math.MaxUint8)<<8
		}
	}
	return texels
}

func srgb(light float32) uint32 {
	if light <= 0.0031308 {
		return pack.UnormBits(12.92*float64(light), math.MaxUint8)
	}
	return pack.UnormBits(1.055*math.Pow(float64(light), 1/2.4)-0.055, math.MaxUint8)
}
