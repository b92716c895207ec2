package browser_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/internal/cachetest"
)

// splatFountain draws the source's own points, a share of the way from one frame to the next.
func (e engine) splatFountain(scene take, bounds image.Rectangle, from, to cachetest.Frame, share float64) *image.RGBA {
	// WebGL adds encoded colours, and WebGPU's sRGB target adds light.
	early, late := srgb, func(v float64) float64 { return v }
	if e == "webgpu" {
		early, late = late, early
	}
	side := bounds.Dx()
	pixels, light := float64(side)/(2*scene.View.Radius), make([][3]float64, side*side)
	const widest = 0.04 + 0.16*10/11
	for i, id := range from.IDs {
		later, j := to, slices.Index(to.IDs, id)
		if j < 0 {
			later, j = from, i
		}
		var place, tint [3]float64
		for k := range 3 {
			linear := func(b uint8) float64 { return math.Pow((float64(b)/255+0.055)/1.055, 2.4) } // none is on the straight part
			place[k] = (1-share)*float64(from.Positions[3*i+k]) + share*float64(later.Positions[3*j+k])
			tint[k] = (1-share)*linear(from.Colors[3*i+k]) + share*linear(later.Colors[3*j+k])
		}
		radius := pixels * scene.ParticleSize / 2 * ((1-share)*float64(from.Sizes[i]) + share*float64(later.Sizes[j])) / widest
		right, up := scene.View.project(place)
		for at := range light {
			cover := max(1-math.Hypot(float64(at%side)+0.5-float64(side)/2-pixels*right, float64(at/side)+0.5-float64(side)/2+pixels*up)/radius, 0)
			for k := range tint {
				light[at][k] += cover * early(tint[k])
			}
		}
	}
	picture := image.NewRGBA(bounds)
	for at, sum := range light {
		level := func(k int) uint8 { return uint8(math.Round(255 * late(min(sum[k], 1)))) }
		picture.Set(at%side, at/side, color.RGBA{level(0), level(1), level(2), 255})
	}
	return picture
}

func srgb(light float64) float64 {
	if light <= 0.0031308 {
		return 12.92 * light
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}

func TestPointsMatchTheirSource(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		fountain := func(frame int) cachetest.Frame { return cachetest.Fountain(12, frame) }
		bake := e.bakeInto(t, newFolder(t), "bake", cachetest.Spray(t, 16, fountain), "--source-fps", "1", "--max-size", "32")
		scene := take{View: framing(bake.Clips[0].Bounds), ParticleSize: 0.3}
		// Slots are still empty at the first moment, and reused at the second.
		got := e.drawBake(t, scene, bake, at(0, 4.5), at(0, 12.5))
		expectMatch(t, "with empty slots", got[0], e.splatFountain(scene, got[0].Rect, fountain(4), fountain(5), 0.5))
		expectMatch(t, "with reused slots", got[1], e.splatFountain(scene, got[0].Rect, fountain(12), fountain(13), 0.5))
		expectDifference(t, "half a frame early", got[1], e.splatFountain(scene, got[0].Rect, fountain(12), fountain(13), 0))
	})
}
