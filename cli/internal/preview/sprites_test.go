package preview

import (
	"image"
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

func bakedParticles(t testing.TB, device *gpu.Device, options vat.Options) string {
	t.Helper()
	dir := t.TempDir()
	must(bake.Particles(t.Context(), device, bake.ParticleJob{Dir: dir, Options: options, Verify: verify.Off}, bake.Workgroups{}))(t)
	return dir
}

// drifting bakes a column of particles that moves from x = 0 to 4 in a second.
func drifting(t *testing.T, count int, spacing float64, maxSize int) string {
	o := vat.DefaultParticles()
	o.Count, o.Grid, o.Spacing, o.Shape = count, [2]int{1, count}, spacing, vat.ShapeNone
	o.Step, o.Drift, o.Frames, o.Warmup = 0, 1, 5, 0
	return bakedParticles(t, nil, vat.Options{ParticleOptions: o, FPS: 4, MaxSize: maxSize})
}

func inTheDark(o Options) Options {
	o.Width, o.Height, o.Background = 96, 96, &Color{}
	return o
}

// exposure undoes the finishing of a picture, and sums its red light in a box.
func exposure(picture *image.RGBA, box image.Rectangle) (sum float64) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			sum -= math.Log(1 - min(linear(picture.RGBAAt(x, y).R), 0.999))
		}
	}
	return sum
}

func TestSpritesAreWhereTheParticlesAre(t *testing.T) {
	// Pages of two frames, so that the time lies between two of them.
	p := prepared(t, drifting(t, 5, 1, 4), inTheDark(Options{Time: 0.375, ParticleSize: 0.4, Color: &Color{1, 1, 1}, View: &Angle{40, 25}, Zoom: 0.9}))
	if len(p.pages) != 2 {
		t.Fatalf("pages %v are read", p.pages)
	}
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		r := rendererOn(t, device, p)
		picture := r.picture(t, 0)
		var found float64
		for n := range 5 {
			x, y := p.board.cells[0].project(&p.options, member{}, vector{1.5, float64(n - 2), 0})
			light := exposure(picture, image.Rect(-4, -4, 5, 5).Add(image.Pt(int(x), int(y))))
			if found += light; light < 1 {
				t.Errorf("particle %d gives %.2f of light at %.0f, %.0f", n, light, x, y)
			}
		}
		if all := exposure(picture, picture.Rect); all > 1.01*found {
			t.Errorf("of %.2f of light, only %.2f is at the particles", all, found)
		}
		if draws := r.passes[0].draws; len(draws) != 1 || draws[0].Indirect == nil {
			t.Errorf("the particles take the draws %v", draws)
		}
	})
}

func TestSpritesAddTheirLight(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		light := func(count int, size, red float64) float64 {
			p := prepared(t, drifting(t, count, 1e-6, 0), inTheDark(Options{Time: 0.5, ParticleSize: size, Color: &Color{red}, View: front}))
			picture := rendererOn(t, device, p).picture(t, 0)
			return exposure(picture, picture.Rect)
		}
		one := light(1, 1, 0.25)
		for name, ratio := range map[string]float64{
			"three in one place": light(3, 1, 0.25) / 3 / one,
			"twice the colour":   light(1, 1, 0.5) / 2 / one,
			"half the width":     light(1, 0.5, 0.25) * 4 / one,
			"under a pixel":      light(100, 0.03, 0.25) / (100 * 0.03 * 0.03) / one,
		} {
			if !(math.Abs(ratio-1) < 0.05) {
				t.Errorf("%s: the light is %.3f times what it should be", name, ratio)
			}
		}
	})
}

func TestOnlyLightOverOneGlows(t *testing.T) {
	dir := drifting(t, 1, 1, 0)
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		for red, glows := range map[float64]bool{1: false, 20: true} {
			p := prepared(t, dir, inTheDark(Options{Time: 0.5, ParticleSize: 0.5, Color: &Color{red}, View: front}))
			picture := rendererOn(t, device, p).picture(t, 0)
			if beside := p.colorAt(picture, vector{2, 0.5, 0}); beside.R > 0 != glows || beside.G > 0 {
				t.Errorf("with a red of %v, the pixel beside the sprite is %v", red, beside)
			}
		}
	})
}

func TestSpriteImageIsUpright(t *testing.T) {
	sprite := gltftest.Write(t, t.TempDir(), "sprite.png", quadrants(t))
	p, picture := drawn(t, drifting(t, 1, 1, 0), inTheDark(Options{Time: 0.5, ParticleSize: 2, Color: &Color{1, 1, 1}, View: front, Sprite: sprite}))
	for point, want := range map[vector]string{{1.5, 0.5}: "r", {2.5, 0.5}: "b", {1.5, -0.5}: "rgb", {2.5, -0.5}: "", {0.5, 0.5}: ""} {
		if got := p.colorAt(picture, point); hue(got) != want {
			t.Errorf("the picture is %v at %v, want %q", got, point, want)
		}
	}
}
