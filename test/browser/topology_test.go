package browser_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// paintedFluid writes frames with colours and a chequered material, and returns their pattern.
func paintedFluid(t *testing.T, cells, frames int) string {
	pattern := cachetest.Sequence(t, "fluid_%d.obj", 0, frames-1, func(number int) []byte {
		return append([]byte("mtllib a.mtl\nusemtl a\n"), cachetest.FluidFrame(cells, frames, number).Painted().OBJ()...)
	})
	var file bytes.Buffer
	check(t, png.Encode(&file, &image.Gray{Pix: []uint8{255, 40, 40, 255}, Stride: 2, Rect: image.Rect(0, 0, 2, 2)}))
	gltftest.Write(t, filepath.Dir(pattern), "a.png", file.Bytes())
	gltftest.Write(t, filepath.Dir(pattern), "a.mtl", []byte("newmtl a\nKd 1 1 1\nmap_Kd a.png\n"))
	return pattern
}

// A vertex bake of one frame's file is what a topology bake must show at that frame.
func TestATopologyShowsTheNearestFrame(t *testing.T) {
	const cells, frames, fps = 20, 9, 8.0
	eachPlayer(t, func(t *testing.T, e engine) {
		for flags, shadow := range map[string]string{"--max-size 64": "", "--normal none --position unorm16 --compress best": "sun"} {
			pattern := paintedFluid(t, cells, frames)
			if shadow != "" {
				pattern = cachetest.Fluid(t, cells, frames)
			}
			bake := e.bake(t, pattern, append(strings.Fields(flags), "--source-fps", fmt.Sprint(fps))...)
			stage := take{View: framing(bake.Clips[0].Bounds), Shadow: shadow, Rays: [][6]float64{{-0.1, 0.65, 5, 0, 0, -1}, {-0.65, 0.6, 5, 0, 0, -1}}}
			got := e.drawBake(t, stage, bake, at(0, 0.3/fps), at(0, 4.6/fps), fadeAt(0.8, 0, 0.1, 0, 8/fps), at(0, 1/fps))
			met := e.readings(t)
			for i, number := range []int{0, 5, 8} {
				name := fmt.Sprintf("%s, frame %d", flags, number)
				want := e.drawBake(t, stage, e.bake(t, fmt.Sprintf(pattern, number), strings.Fields(flags)...), at(0, 0))[0]
				expectMatch(t, name, got[i], want)
				expectDifference(t, name+" and the next shot", got[i+1], want)
				hits := e.readings(t)[0].Hits
				for ray, hit := range hits {
					if math.Abs(met[i].Hits[ray].Distance-hit.Distance) > 2e-3 || max(hits[0].Distance, hits[1].Distance) < 0 {
						t.Errorf("%s: the rays meet it after %v, and its file after %v", name, met[i].Hits, hits)
					}
				}
			}
			if empty := met[3].Hits; max(empty[0].Distance, empty[1].Distance) >= 0 {
				t.Errorf("%s: rays meet the empty frame: %v", flags, empty)
			}
		}
	})
}
