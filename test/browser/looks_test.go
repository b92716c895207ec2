package browser_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/cli"
)

// flatEffect stays in the plane z = 0, where the stages' parallel view and the preview's perspective agree.
const flatEffect = `duration = 1.5
[emit]
shape = "box"
size = [2, 0.5, 0]
rate = 30
direction = [1, 2, 0]
spread = 0
speed = [1, 4]
life = [0.5, 1]
[forces]
gravity = [0, -5, 0]
[look]
`

var looks = map[string]string{
	"streaks": "size = [0.3, 0.15]\nstretch = 0.2\ncolor = ['#ffd080', '#ff2000']\nbrightness = [3, 1]\nopacity = [1, 1, 0]",
	"smoke":   "blend = 'alpha'\nsprite = 'puff'\nsize = [0.3, 0.9]\nvary = 0.5\nspin = 200\ncolor = ['#000000', '#303060']\nopacity = [0.9, 0.4]",
	"book":    "blend = 'alpha'\nsprite = 'book.png'\nflipbook = [3, 2]\nsize = 0.5\nspin = 90",
}

// writeFlipbook gives each cell its own colour, and a wedge that shows which way it faces.
func writeFlipbook(t *testing.T, path string) {
	t.Helper()
	const side = 16
	book := image.NewNRGBA(image.Rect(0, 0, 3*side, 2*side))
	for i := range len(book.Pix) / 4 {
		x, y := i%(3*side), i/(3*side)
		cell, u, v := uint8(1+x/side+3*(y/side)), x%side, y%side
		alpha := 60 * min(max(min(u-1, side-2-v, 2*v-3*u+4), 0), 4)
		book.SetNRGBA(x, y, color.NRGBA{cell & 1 * 200, cell >> 1 & 1 * 200, cell >> 2 * 200, uint8(alpha)})
	}
	var file bytes.Buffer
	check(t, png.Encode(&file, book))
	check(t, os.WriteFile(path, file.Bytes(), 0o644))
}

// previewsView is what `preview --view 0,0` sees of the plane z = 0, in a square picture.
func previewsView(bake baked) view {
	const halfView, filled = 0.268, 0.94
	box, margin := bake.Clips[0].Bounds, slices.Max(bake.Look.Size)/2
	half := max(box.Max[0]-box.Min[0], box.Max[1]-box.Min[1])/2 + margin
	v := framing(box)
	v.From, v.Radius = [3]float64{0, 0, 1}, half/filled+halfView*margin
	return v
}

func preview(t *testing.T, bake baked, seconds, grey float64) *image.RGBA {
	t.Helper()
	path := filepath.Join(t.TempDir(), "preview.png")
	var output bytes.Buffer
	if cli.Run(t.Context(), []string{
		"preview", bake.Dir, "-o", path, "--size", "256", "--view", "0,0", "--time", fmt.Sprint(seconds), "--background", fmt.Sprintf("%v,%[1]v,%[1]v", grey),
	}, &output, &output) != 0 {
		t.Fatal(&output)
	}
	file, err := os.ReadFile(path)
	check(t, err)
	return decode(t, [][]byte{file})[0]
}

func TestLooksMatchThePreview(t *testing.T) {
	const moment, grey = 1.21, 0.2
	sources := t.TempDir()
	writeFlipbook(t, filepath.Join(sources, "book.png"))
	eachPlayer(t, func(t *testing.T, e engine) {
		for name, look := range looks {
			file := filepath.Join(sources, name+".toml")
			check(t, os.WriteFile(file, []byte(flatEffect+look), 0o644))
			bake := e.bakeInto(t, newFolder(t), "particles", file)
			if name == "smoke" { // without a shader file, the player builds its own from the manifest
				bake.Player, bake.PlayerChecksums = nil, nil
				manifest, err := bake.Encode()
				check(t, err)
				check(t, os.WriteFile(bake.stem+".json", manifest, 0o644))
			}
			scene := take{View: previewsView(bake), ParticleSize: slices.Max(bake.Look.Size), Backdrop: grey}
			got, want := e.drawBake(t, scene, bake, at(0, moment), at(0, moment+0.02)), preview(t, bake, moment, grey)
			expectMatch(t, name, got[0], want)
			expectDifference(t, name+" late", got[1], want)
		}
	})
}
