package preview

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	"math"
	"sync"

	_ "golang.org/x/image/webp" // for image.Decode

	"github.com/vatbake/vatbake/gpu"
)

const (
	// mostImagePixels is an 8192 square, which takes 256 MiB to decode.
	mostImagePixels = 1 << 26
	// largestLevel is more than a preview can show, and what every adapter takes.
	largestLevel = 2048
)

// mipmap is an sRGB image at every size, the largest first.
type mipmap struct{ levels []*image.NRGBA }

// decodeImage reads a PNG, JPEG, WebP or GIF.
func decodeImage(data []byte) (*image.NRGBA, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("it is not a PNG, JPEG or WebP image")
	} else if err != nil {
		return nil, err
	}
	if pixels := float64(config.Width) * float64(config.Height); pixels < 1 || pixels > mostImagePixels {
		return nil, fmt.Errorf("it has %dx%d pixels, and must have from 1 to %d", config.Width, config.Height, mostImagePixels)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// Converting would lose the colour of clear texels, which an opaque material shows.
	if straight, ok := decoded.(*image.NRGBA); ok {
		return straight, nil
	}
	straight := image.NewNRGBA(image.Rectangle{Max: decoded.Bounds().Size()})
	draw.Draw(straight, straight.Rect, decoded, decoded.Bounds().Min, draw.Src)
	return straight, nil
}

func newMipmap(level *image.NRGBA) *mipmap {
	m := &mipmap{}
	for {
		side := max(level.Rect.Dx(), level.Rect.Dy())
		if side <= largestLevel {
			m.levels = append(m.levels, level)
		}
		if side == 1 {
			return m
		}
		level = halved(level)
	}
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
func encoded(light float64) uint8 {
	v := 12.92 * light
	if light > 0.0031308 {
		v = 1.055*math.Pow(light, 1/2.4) - 0.055
	}
	return uint8(math.Round(math.MaxUint8 * min(v, 1)))
}

func (c Color) encoded() color.RGBA {
	return color.RGBA{encoded(c[0]), encoded(c[1]), encoded(c[2]), math.MaxUint8}
}

// halved averages light, not bytes, so that a small sprite is as bright as a
// large one.
func halved(source *image.NRGBA) *image.NRGBA {
	width, height, table := source.Rect.Dx(), source.Rect.Dy(), linearTable()
	half := image.NewNRGBA(image.Rect(0, 0, max(width/2, 1), max(height/2, 1)))
	for y := range half.Rect.Dy() {
		for x := range half.Rect.Dx() {
			var light vector
			var alpha int
			for n := range 4 {
				texel := source.NRGBAAt(min(2*x+n%2, width-1), min(2*y+n/2, height-1))
				light, alpha = light.plus(vector{table[texel.R], table[texel.G], table[texel.B]}), alpha+int(texel.A)
			}
			mean := color.NRGBA(Color(light.times(0.25)).encoded())
			mean.A = uint8((alpha + 2) / 4)
			half.SetNRGBA(x, y, mean)
		}
	}
	return half
}

func (m *mipmap) upload(arena *gpu.Arena) *gpu.Texture {
	levels := make([][]byte, len(m.levels))
	for i, level := range m.levels {
		levels[i] = level.Pix
	}
	return arena.Image(m.levels[0].Rect.Dx(), m.levels[0].Rect.Dy(), gpu.SRGBFormat, levels...)
}
