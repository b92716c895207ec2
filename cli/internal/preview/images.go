package preview

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	_ "image/jpeg" // for image.Decode
	"io"
	"math"
	"runtime"
	"slices"

	_ "golang.org/x/image/webp" // for image.Decode
)

// A file of a few kilobytes can hold a huge image, and Go decodes an image whole.
const (
	// mostImagePixels is an 8192 square, which takes 256 MiB in 8-bit colour.
	mostImagePixels = 1 << 26
	// mostPixelsInAll bounds the time: it is sixteen 4096 squares.
	mostPixelsInAll = 1 << 28
)

// countPixels reads only the header of a PNG, JPEG, WebP or GIF.
func countPixels(file io.Reader) (int, error) {
	config, _, err := image.DecodeConfig(file)
	if errors.Is(err, image.ErrFormat) {
		return 0, errors.New("it is not a PNG, JPEG or WebP image")
	} else if err != nil {
		return 0, err
	}
	if pixels := float64(config.Width) * float64(config.Height); pixels < 1 || pixels > mostImagePixels {
		return 0, fmt.Errorf("it has %dx%d pixels, and must have from 1 to %d, as 8192x8192 has; scale it down", config.Width, config.Height, mostImagePixels)
	}
	return config.Width * config.Height, nil
}

// textureSide is the most texels on a side that can show in the picture.
func (o *Options) textureSide() int {
	const (
		perPixel = 4 // the side of an atlas that faces the camera is a part of it
		// least keeps the swatches of a palette apart; most is what every adapter takes.
		least, most = 512, 2048
	)
	return int(min(max(math.Ceil(perPixel*o.Zoom*float64(max(o.Width, o.Height))), least), most))
}

// baseColor is an encoded image, and the primitives that share it.
type baseColor struct {
	data       []byte
	pixels     int
	primitives []int
}

// loadBaseColors decodes the images that are within the limits, one at a time.
func (p *Preview) loadBaseColors(ctx context.Context) {
	p.images = slices.Repeat([]*mipmap{whiteImage}, len(p.mesh.Primitives))
	for _, color := range p.withinLimits(p.baseColors()) {
		if ctx.Err() != nil {
			return
		}
		decoded, _, err := image.Decode(bytes.NewReader(color.data))
		if err != nil {
			p.warnUntextured(color, err)
			continue
		}
		levels := newMipmap(shrunk(decoded, p.options.textureSide(), false))
		for _, primitive := range color.primitives {
			p.images[primitive] = levels
		}
		if color.pixels > mostImagePixels/8 {
			runtime.GC() // or several large images would be in memory at once
		}
	}
}

// baseColors goes by content, since a model may hold one image many times.
func (p *Preview) baseColors() (colors []*baseColor) {
	known, seed := map[uint64]*baseColor{}, maphash.MakeSeed()
	for i, primitive := range p.mesh.Primitives {
		if data := primitive.Material.BaseColorImage; data != nil {
			key := maphash.Bytes(seed, data)
			if known[key] == nil {
				known[key] = &baseColor{data: data}
				colors = append(colors, known[key])
			}
			known[key].primitives = append(known[key].primitives, i)
		}
	}
	return colors
}

// withinLimits keeps as many images as it can, and warns of the others.
func (p *Preview) withinLimits(colors []*baseColor) (kept []*baseColor) {
	for _, color := range colors {
		var err error
		if color.pixels, err = countPixels(bytes.NewReader(color.data)); err != nil {
			p.warnUntextured(color, err)
		} else {
			kept = append(kept, color)
		}
	}
	slices.SortStableFunc(kept, func(a, b *baseColor) int { return cmp.Compare(a.pixels, b.pixels) })
	total, fitting := 0, 0
	for _, color := range kept {
		if total += color.pixels; total <= mostPixelsInAll {
			fitting++
		}
	}
	if fitting < len(kept) {
		p.warn("the base colour textures have %d pixels in all, and the limit is %d, so the largest %d of %d are not drawn; scale them down",
			total, mostPixelsInAll, len(kept)-fitting, len(kept))
	}
	return kept[:fitting]
}

func (p *Preview) warnUntextured(color *baseColor, err error) {
	p.warn("primitive %d is drawn without its base colour texture: %v", color.primitives[0], err)
}
