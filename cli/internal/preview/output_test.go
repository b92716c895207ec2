package preview

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
)

func written(t *testing.T, p *Preview) []byte {
	t.Helper()
	report := must(p.Write(t.Context(), gputest.Device(t), func(_, _ int64) {}))(t)
	data := must(os.ReadFile(report.File))(t)
	if report.Bytes != int64(len(data)) {
		t.Errorf("the report says %d bytes, and the file has %d", report.Bytes, len(data))
	}
	return data
}

// played returns what a viewer shows for each frame of a GIF.
func played(film *gif.GIF) (pictures []*image.RGBA) {
	canvas := image.NewRGBA(film.Image[0].Rect)
	for _, frame := range film.Image {
		draw.Draw(canvas, canvas.Rect, frame, image.Point{}, draw.Over)
		pictures = append(pictures, &image.RGBA{Pix: slices.Clone(canvas.Pix), Stride: canvas.Stride, Rect: canvas.Rect})
	}
	return pictures
}

func TestGIFPlaysTheClip(t *testing.T) {
	p := prepared(t, creature(t, vat.Options{Clips: jump}), cutout(Options{Output: ".gif", FPS: 7.5}))
	film := must(gif.DecodeAll(bytes.NewReader(written(t, p))))(t)
	if want := []int{13, 14, 13, 13, 14, 13, 13, 14, 13}; !slices.Equal(film.Delay, want) || film.LoopCount != 0 {
		t.Errorf("the delays are %v with a loop count of %d, want %v for ever", film.Delay, film.LoopCount, want)
	}
	o := newOracle(t, p)
	for frame, picture := range played(film) {
		o.mustMatch(t, picture, 0, at(float64(frame)/7.5))
	}
}

func TestGIFKeepsColoursWithinTheLossAllowed(t *testing.T) {
	p := prepared(t, creature(t, vat.Options{Clips: jump}), Options{Output: ".gif", FPS: 4, Width: 160, Height: 120})
	r, background := rendererOn(t, gputest.Device(t), p), p.options.Background.encoded()
	var pictures []*image.RGBA
	for frame := range p.board.frames {
		pictures = append(pictures, r.picture(t, frame))
	}
	colors, sizes := newPalette(pictures, background, mostColors-1), map[float64]int{}
	for _, lossy := range []float64{0, 16} {
		film := newFilm(colors, p.size(), lossy)
		for _, picture := range pictures {
			film.add(picture, 25)
		}
		var file bytes.Buffer
		must(0, gif.EncodeAll(&file, &film.GIF))(t)
		sizes[lossy] = file.Len()
		for frame, shown := range played(must(gif.DecodeAll(&file))(t)) {
			var squares float64
			for i := 0; i < len(shown.Pix); i += 4 {
				want, got := pictures[frame].Pix[i:], shown.Pix[i:]
				wanted := shadeOf(want[0], want[1], want[2])
				least := squaredDistance(wanted, colors.shades[colors.search(wanted)])
				if squares += least; got[3] != 255 || squaredDistance(wanted, shadeOf(got[0], got[1], got[2])) > least+lossy*lossy+1e-3 {
					t.Fatalf("with a loss of %v, frame %d shows %v for %v", lossy, frame, got[:4], want[:4])
				}
			}
			if rms := math.Sqrt(squares / (160 * 120)); rms > 1.5 || shown.RGBAAt(0, 0) != background {
				t.Errorf("in frame %d the palette is off by %.2f levels, and the background is %v", frame, rms, shown.RGBAAt(0, 0))
			}
		}
	}
	if sizes[16] > sizes[0]*4/5 {
		t.Errorf("loss takes the file from %d to only %d bytes", sizes[0], sizes[16])
	}
}

func TestGIFsOfSeveralClipsLoopWithoutAJump(t *testing.T) {
	dir := creature(t, vat.Options{FPS: 2})
	for _, o := range []Options{{Crowd: 7}, {Crowd: 7, Duration: 0.7, Time: 5}, {Sheet: true}} {
		o.Output = ".gif"
		board := prepared(t, dir, o).board
		for _, c := range board.cells {
			for _, m := range c.members {
				first, wrapped := board.seconds(m, 0), board.seconds(m, board.frames)
				if math.Abs(math.Remainder(wrapped-first, board.manifest.Clips[m.clip].Duration)) > 1e-9 || board.seconds(m, 1) == first {
					t.Errorf("%+v: clip %d starts at %v s and comes round to %v s", o, m.clip, first, wrapped)
				}
			}
		}
	}
}

// texturedBake returns the folder of a bake, and the image beside its model.
func texturedBake(t *testing.T) (dir, texture string) {
	f, sources := gltftest.New(), t.TempDir()
	addCard(f, 0, 0, object{"pbrMetallicRoughness": object{"baseColorTexture": object{"index": f.Texture("skin.png")}}}, object{})
	texture = gltftest.Write(t, sources, "skin.png", quadrants(t))
	return baked(t, gltftest.Write(t, sources, "card.glb", f.GLB()), vat.Options{}), texture
}

func TestOutputReplacesNothingPrecious(t *testing.T) {
	dir, texture := texturedBake(t)
	other, _ := texturedBake(t)
	page, links := filepath.Join(dir, "card.normal.0.png"), t.TempDir()
	must(0, os.Symlink(dir, filepath.Join(links, "folder")))(t)
	must(0, os.Symlink(page, filepath.Join(links, "page.png")))(t)
	must(0, os.Mkdir(filepath.Join(links, "folder.png"), 0o777))(t)
	must(0, os.Remove(filepath.Join(other, "card.normal.0.png")))(t)
	for _, output := range []string{
		page, texture, filepath.Join(other, "card.normal.0.png"), filepath.Join(links, "folder", "card.normal.0.png"),
		filepath.Join(links, "page.png"), filepath.Join(links, "folder.png"), filepath.Join(texture, "under-a-file.png"),
	} {
		if _, err := Prepare(t.Context(), dir, Options{Output: output}); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("-o %s: %v", output, err)
		}
	}
	if _, err := Prepare(t.Context(), drifting(t, 1, 1, 0), Options{Output: texture, Sprite: texture}); err == nil {
		t.Error("the output may replace the sprite")
	}
}

func TestOutputIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir, _ := texturedBake(t)
	output := gltftest.Write(t, t.TempDir(), "old.png", []byte("old"))
	p := prepared(t, dir, Options{Output: output, Width: 32, Height: 24})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := p.Write(ctx, gputest.Device(t), func(_, _ int64) { cancel() })
	if data := must(os.ReadFile(output))(t); !errors.Is(err, context.Canceled) || string(data) != "old" {
		t.Errorf("an interrupted run gave %v, and left %d bytes", err, len(data))
	}
	data := written(t, p)
	if size := must(png.Decode(bytes.NewReader(data)))(t).Bounds().Size(); size != image.Pt(32, 24) {
		t.Errorf("the picture is %v", size)
	}
	if !bytes.Equal(data, written(t, p)) {
		t.Error("a second run gave other bytes")
	}
	if entries := must(os.ReadDir(filepath.Dir(output)))(t); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestDamagedBakes(t *testing.T) {
	change := func(name string, edit func([]byte) []byte) (*Preview, error) {
		dir, _ := texturedBake(t)
		gltftest.Write(t, dir, name, edit(must(os.ReadFile(filepath.Join(dir, name)))(t)))
		return Prepare(t.Context(), dir, Options{Output: filepath.Join(dir, "preview.png")})
	}
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(old), []byte(with)) }
	}
	p := must(change("card.normal.0.png", func(data []byte) []byte { return append(data, 0) }))(t)
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "checksum") {
		t.Errorf("a changed page gives the warnings %q", p.Warnings)
	}
	if _, err := change("card.vat.json", replace("TEXCOORD_1", "TEXCOORD_5")); err == nil || !strings.Contains(err.Error(), "has lost TEXCOORD_5") {
		t.Errorf("a mesh without its lookup: %v", err)
	}
	if _, err := change("card.normal.0.png", func([]byte) []byte { return quadrants(t) }); err == nil || !strings.Contains(err.Error(), "16 x 16") {
		t.Errorf("a page of another size: %v", err)
	}
}
