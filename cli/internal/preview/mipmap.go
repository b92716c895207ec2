package preview

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/gpu"
)

// mipmap is an sRGB image at every size, the largest first.
type mipmap struct{ levels []*image.NRGBA }

func newMipmap(level *image.NRGBA) *mipmap {
	m := &mipmap{[]*image.NRGBA{level}}
	for level.Rect.Dx() > 1 || level.Rect.Dy() > 1 {
		level = reduced(level, 2, false)
		m.levels = append(m.levels, level)
	}
	return m
}

var whiteImage = newMipmap(&image.NRGBA{Pix: []byte{255, 255, 255, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)})

var linearTable = sync.OnceValue(func() (table *[256]float64) {
	table = new([256]float64)
	for i := range table {
		table[i] = linear(uint8(i))
	}
	return table
})

// encoded is the inverse of linear.
func encoded(light float64) uint8 { return uint8(math.Round(math.MaxUint8 * playback.SRGB(light))) }

func (c Color) encoded() color.RGBA {
	return color.RGBA{encoded(c[0]), encoded(c[1]), encoded(c[2]), math.MaxUint8}
}

// shrunk halves an image until no side is above the given one, all in one pass.
// If it is faded, its light is multiplied by its alpha, which becomes 1.
func shrunk(source image.Image, side int, faded bool) *image.NRGBA {
	size, factor := source.Bounds().Size(), 1
	for max(size.X, size.Y)/factor > side {
		factor *= 2
	}
	return reduced(source, factor, faded)
}

// reduced averages squares of texels. It averages light, not bytes, so that a
// small sprite is as bright as a large one.
func reduced(source image.Image, factor int, faded bool) *image.NRGBA {
	size, table, rowAt := source.Bounds().Size(), linearTable(), rowsOf(source)
	across, down := min(factor, size.X), min(factor, size.Y)
	small := image.NewNRGBA(image.Rect(0, 0, size.X/across, size.Y/down))
	sums := make([][4]float64, small.Rect.Dx())
	for y := range small.Rect.Dy() {
		if factor == 1 && !faded {
			copy(small.Pix[y*small.Stride:], rowAt(y))
			continue
		}
		clear(sums)
		for line := range down {
			row := rowAt(y*down + line)
			for x := range sums {
				sums[x] = addTexels(sums[x], row[4*across*x:][:4*across], table, faded)
			}
		}
		for x, sum := range sums {
			share := 1 / float64(across*down)
			mean := color.NRGBA(Color(vector(sum[:3]).times(share)).encoded())
			if !faded {
				mean.A = uint8(math.Round(sum[3] * share))
			}
			small.SetNRGBA(x, y, mean)
		}
	}
	return small
}

func addTexels(sum [4]float64, texels []byte, table *[256]float64, faded bool) [4]float64 {
	r, g, b, a := sum[0], sum[1], sum[2], sum[3]
	for ; len(texels) >= 4; texels = texels[4:] {
		alpha, weight := float64(texels[3]), 1.0
		if faded {
			weight = alpha / math.MaxUint8
		}
		r, g, b, a = r+weight*table[texels[0]], g+weight*table[texels[1]], b+weight*table[texels[2]], a+alpha
	}
	return [4]float64{r, g, b, a}
}

// rowsOf returns what gives each row as 8-bit RGBA with straight alpha, so that no
// second copy of a large image is made.
func rowsOf(source image.Image) func(y int) []byte {
	box := source.Bounds()
	// Converting would lose the colour of clear texels, which an opaque material shows.
	if straight, ok := source.(*image.NRGBA); ok {
		return func(y int) []byte { return straight.Pix[y*straight.Stride:][:4*box.Dx()] }
	}
	row := image.NewNRGBA(image.Rect(0, 0, box.Dx(), 1))
	target := draw.Image(row)
	if solid, ok := source.(interface{ Opaque() bool }); ok && solid.Opaque() {
		target = (*image.RGBA)(row) // the same bytes, by draw's fast paths
	}
	return func(y int) []byte {
		draw.Draw(target, row.Rect, source, box.Min.Add(image.Pt(0, y)), draw.Src)
		return row.Pix
	}
}

func (m *mipmap) upload(arena *gpu.Arena) *gpu.Texture {
	levels := make([][]byte, len(m.levels))
	for i, level := range m.levels {
		levels[i] = level.Pix
	}
	return arena.Image(m.levels[0].Rect.Dx(), m.levels[0].Rect.Dy(), gpu.SRGBFormat, levels...)
}
