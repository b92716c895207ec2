package browser_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// A vertex bake of one frame's file is what a topology bake must show at that frame.
func TestATopologyShowsTheNearestFrame(t *testing.T) {
	const cells, frames, fps = 20, 9, 8.0
	eachPlayer(t, func(t *testing.T, e engine) {
		for flags, shadow := range map[string]string{"--max-size 64": "", "--normal none --position unorm16 --compress best": "sun"} {
			bake := e.bake(t, cachetest.Fluid(t, cells, frames), append(strings.Fields(flags), "--source-fps", fmt.Sprint(fps))...)
			stage := take{View: framing(bake.Clips[0].Bounds), Shadow: shadow, Rays: [][6]float64{{-0.1, 0.65, 5, 0, 0, -1}, {-0.65, 0.6, 5, 0, 0, -1}}}
			got := e.drawBake(t, stage, bake, at(0, 0.3/fps), at(0, 4.6/fps), fadeAt(0.8, 0, 0.1, 0, 8/fps), at(0, 1/fps))
			met := e.readings(t)
			for i, number := range []int{0, 5, 8} {
				name := fmt.Sprintf("%s, frame %d", flags, number)
				still := gltftest.Write(t, t.TempDir(), "still.obj", cachetest.FluidFrame(cells, frames, number).OBJ())
				want := e.drawBake(t, stage, e.bake(t, still, strings.Fields(flags)...), at(0, 0))[0]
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
