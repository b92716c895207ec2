package players_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/testenv"
)

const (
	pictureSide  = 128
	spritePixels = 4
)

// camera looks down -Z at all that a bake's clips cover.
type camera struct {
	center vector
	radius float64
}

func (c camera) matrix() [16]float64 {
	s := 1 / c.radius
	return [16]float64{0: s, 5: s, 10: -s / 4, 12: -s * c.center[0], 13: -s * c.center[1], 14: 0.5 + s/4*c.center[2], 15: 1}
}

func (c camera) pixel(position vector) vector {
	offset := add(position, c.center, -1)
	return vector{(1 + offset[0]/c.radius) * pictureSide / 2, (1 - offset[1]/c.radius) * pictureSide / 2}
}

// silhouette draws, by the Go decoder, the pixels that an instance covers,
// with sprites of the given radius.
func silhouette(t *testing.T, e *expectation, view camera, one instance, radius float64) []bool {
	covered := make([]bool, pictureSide*pictureSide)
	fill := func(center vector, reach float64, inside func(vector) bool) {
		for y := max(0, int(center[1]-reach)); y <= min(pictureSide-1, int(center[1]+reach)); y++ {
			for x := max(0, int(center[0]-reach)); x <= min(pictureSide-1, int(center[0]+reach)); x++ {
				covered[y*pictureSide+x] = covered[y*pictureSide+x] || inside(vector{float64(x) + 0.5, float64(y) + 0.5})
			}
		}
	}
	for _, primitive := range readMesh(t, e.Bake).Primitives {
		for corners := range slices.Chunk(primitive.Indices, 3) {
			var p [3]vector
			var age float64
			for i, index := range corners {
				posed := e.play(vertexOf(primitive, int(index)), one)
				p[i], age = view.pixel(posed.position), posed.age
			}
			if e.Kind == vat.KindParticles {
				fill(p[0], spritePixels, func(q vector) bool { return age < 1 && distance(p[0], q) < radius })
				continue
			}
			fill(p[0], max(distance(p[0], p[1]), distance(p[0], p[2])), func(q vector) bool {
				side := func(a, b vector) float64 { return cross(add(b, a, -1), add(q, a, -1))[2] }
				return max(side(p[0], p[1]), side(p[1], p[2]), side(p[2], p[0])) <= 0 && side(p[0], p[1]) != side(p[1], p[0])
			})
		}
	}
	return covered
}

// mismatch returns the pixels that differ, as a share of those that must be set.
func mismatch(got, want, may []bool) float64 {
	var differing, set float64
	for i := range want {
		if got[i] != want[i] && got[i] != may[i] {
			differing++
		}
		if want[i] {
			set++
		}
	}
	return differing / set
}

type picture struct{ Covered, Shadowed []bool }

func drawInChromium(t *testing.T, bake *vat.Bake, view camera, instances []instance) []picture {
	testenv.NodePackage(t, "puppeteer-core")
	server := httptest.NewServer(http.FileServer(http.Dir(bake.Dir)))
	defer server.Close()
	var shots []map[string]any
	for _, one := range instances {
		shots = append(shots, map[string]any{"clock": clock, "track": one.Track, "previous": one.Previous, "fade": one.Fade})
	}
	request, err := json.Marshal(map[string]any{
		"side": pictureSide, "viewProjection": view.matrix(), "shots": shots,
		"particleSize": spritePixels * 2 * view.radius / pictureSide,
	})
	check(t, err)
	page := server.URL + "/" + url.PathEscape(bake.Name) + ".vat.html?count=2"
	var pictures []picture
	check(t, json.Unmarshal(runTool(t, "node", "testdata/webgpu.js", testenv.Tool(t, "chromium"), page, string(request)), &pictures))
	return pictures
}

func TestWebGPUPlayerInChromium(t *testing.T) {
	// A rasteriser snaps vertices to 1/16 of a pixel or finer, which moves a few
	// of an outline's pixels.
	const snap, allowed = 1.0 / 16, 0.01
	for flags, build := range map[string]func(*testing.T, ...string) *vat.Bake{
		"--position unorm16 --max-size 160": bakeCreature,
		"--mode bone --position f32":        bakeCreature,
		"--max-size 48":                     bakeSparks,
	} {
		t.Run(flags, func(t *testing.T) {
			bake := build(t, strings.Fields("--engine webgpu "+flags)...)
			last := len(bake.Clips) - 1
			box, seconds := bake.Clips[last].Bounds, float32(bake.Clips[last].Duration)
			view := camera{add(box.Min, add(box.Max, box.Min, -1), 0.5), box.Diagonal() / 2}
			instances := []instance{
				{Track: [4]float32{float32(last), 0.45 * seconds, 0, once}},
				{[4]float32{float32(last), 0.71*seconds - clock, 1, loop}, [4]float32{0, 0.1, 0, once}, [4]float32{clock - 0.25, 0.5}},
			}
			e := newExpectation(t, bake)
			pictures := drawInChromium(t, bake, view, instances)
			for i, one := range instances {
				// A sprite is nearly all outline, so its rim may go either way.
				want, may := silhouette(t, e, view, one, spritePixels/2-snap), silhouette(t, e, view, one, spritePixels/2+snap)
				share, other := mismatch(pictures[i].Covered, want, may), mismatch(pictures[1-i].Covered, want, may)
				if bake.Kind != vat.KindParticles {
					share = math.Max(share, mismatch(pictures[i].Shadowed, want, may))
				}
				t.Logf("pixels that differ: %.2f%%, and %.0f%% at another time", 100*share, 100*other)
				if !(share <= allowed && other > 10*allowed) {
					t.Errorf("the picture of %+v must match, and only at its own time", one)
				}
			}
		})
	}
}
