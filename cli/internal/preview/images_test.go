package preview

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// claiming returns a PNG with a header of the given size, which fails to decode.
func claiming(width, height int) []byte {
	file := gltftest.PNG(1)
	binary.BigEndian.PutUint32(file[16:], uint32(width))
	binary.BigEndian.PutUint32(file[20:], uint32(height))
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

func TestImagesAreLimitedByTheirHeaders(t *testing.T) {
	f := gltftest.New()
	files := [][]byte{claiming(8193, 8192)}
	for i := range 12 {
		files = append(files, claiming(8192, 8180+i))
	}
	for _, file := range append(files, gltftest.PNG(5000)) {
		texture := object{"index": f.Texture(gltftest.DataURI("image/png", file))}
		addCard(f, 0, 0, object{"pbrMetallicRoughness": object{"baseColorTexture": texture}}, object{})
	}
	p := prepared(t, baked(t, f.Save(t), vat.Options{}), Options{Width: 32, Height: 32})
	warnings := strings.Join(p.Warnings, "\n")
	if decoded := strings.Count(warnings, "png:"); decoded != 4 || !strings.Contains(warnings, "8193x8192") || !strings.Contains(warnings, "largest 8 of 13") {
		t.Errorf("%d large images were decoded:\n%s", decoded, warnings)
	}
	if width := p.images[len(files)].levels[0].Rect.Dx(); width != 312 {
		t.Errorf("a texture of 5000 is kept at %d for a picture of 32", width)
	}

	sprite := gltftest.Write(t, t.TempDir(), "sprite.png", files[0])
	_, err := Prepare(t.Context(), drifting(t, 1, 1, 0), Options{Sprite: sprite, Output: filepath.Join(t.TempDir(), "a.png")})
	if err == nil || !strings.Contains(err.Error(), "8193x8192") {
		t.Errorf("a huge sprite gave %v", err)
	}
}

func TestShrinkingAveragesLight(t *testing.T) {
	box := image.Rect(0, 0, 16, 8)
	for _, source := range []draw.Image{image.NewGray(box), image.NewNRGBA(box), image.NewRGBA64(box), image.NewPaletted(box, color.Palette{color.Black, color.White})} {
		for i := range 16 * 8 {
			source.Set(i%16, i/16, color.Gray{uint8(255 * (i % 2))})
		}
		if small := shrunk(source, 2, false); small.Rect.Max != image.Pt(2, 1) || small.NRGBAAt(1, 0) != (color.NRGBA{188, 188, 188, 255}) {
			t.Errorf("stripes in a %T shrink to %v", source, small)
		}
	}
	half := &image.NRGBA{Pix: []byte{255, 0, 0, 255, 0, 255, 0, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	if got := shrunk(half, 1, true).NRGBAAt(0, 0); got != (color.NRGBA{188, 0, 0, 255}) {
		t.Errorf("red beside a clear green fades to %v", got)
	}
}
