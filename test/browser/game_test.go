package browser_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

var puppetView = view{Center: [3]float64{0, 1, 0}, Radius: 2, From: [3]float64{0.3, 0.8, 1}, Floor: -0.5}

// then is a shot that goes on from the last.
func then(wait float64, calls ...[]any) shot {
	return shot{Actors: []actor{}, Wait: wait, Calls: calls}
}

func call(name string, arguments ...any) []any { return append([]any{name}, arguments...) }

// boned is the puppet without its morphs, which a bone bake cannot hold.
func boned(t *testing.T) string {
	f := gltftest.Puppet(8, 4)
	for _, clip := range []string{"animations/0/channels", "animations/1/channels"} {
		f.Set(clip, slices.Delete(f.Get(clip).([]any), 1, 2))
	}
	return gltftest.Write(t, newFolder(t), "puppet.glb", f.GLB())
}

// eachKind bakes the puppet closely in each mode.
func (e engine) eachKind(t *testing.T, test func(t *testing.T, bake baked, model string), flags ...string) {
	for _, kind := range []struct{ model, flags string }{
		{puppet(t), "vertex --fps 100 --position unorm16 --max-size 128"},
		{boned(t), "bone --fps 100 --position f32 --max-size 64"},
		{puppet(t), "rig --max-error 0.2mm --max-size 32"},
	} {
		words := strings.Fields("--mode " + kind.flags)
		t.Run(words[1], func(t *testing.T) { test(t, e.bake(t, kind.model, append(words, flags...)...), kind.model) })
	}
}

func TestAFadeDuringAFadeDoesNotJump(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		e.eachKind(t, func(t *testing.T, bake baked, _ string) {
			// The clips stand still, so whatever moves is the fade. The third comes in 0.2 s after its call.
			hold := func(clip int, time, fade float64) []any {
				return call("play", 0, clip, object{"time": time, "speed": 0, "fade": fade})
			}
			for _, share := range []float64{0.25, 0.75} {
				got := e.drawBake(t, take{View: puppetView, Repaint: true}, bake,
					at(curl, 0), then(share, hold(curl, 0.4, 0), hold(twist, 0.4, 1)), then(0, hold(curl, 0.9, 1)), then(0, call("pause", 0), call("update", 7)),
					then(0.2-1e-5, call("resume", 0)), then(2e-5), then(0.8), then(0, hold(curl, 0.9, 0)))
				what := fmt.Sprintf("%g through a fade, ", share)
				expectMatch(t, what+"another starts", got[1], got[2])
				expectMatch(t, what+"a pause", got[2], got[3])
				expectDifference(t, what+"it goes on", got[3], got[4])
				expectMatch(t, what+"the third clip comes in", got[4], got[5])
				expectDifference(t, what+"it goes on again", got[5], got[6])
				expectMatch(t, what+"it ends on time", got[6], got[7])
			}
		})
	})
}

// fan returns rays from one point through a grid over the puppets.
func fan() (rays [][6]float64) {
	const side = 24
	for i := range side * side {
		x, y := 4*float64(i%side)/side-1.97, 2.6*float64(i/side)/side-0.13
		rays = append(rays, [6]float64{0.5, 2, 8, x - 0.5, y - 2, -8})
	}
	return rays
}

func expectHits(t *testing.T, what string, got, want []hit, tolerance float64) {
	t.Helper()
	met, wrong := 0, 0
	for i := range want {
		if want[i].Distance >= 0 {
			met++
		}
		if got[i].Actor != want[i].Actor || !(math.Abs(got[i].Distance-want[i].Distance) <= tolerance) {
			wrong++
		}
	}
	t.Logf("%s: %d rays meet the source, and %d differ", what, met, wrong)
	// A ray that grazes an outline may go either way.
	if met < 30 || wrong > 1 {
		t.Errorf("%s: %d rays meet the source, and %d differ", what, met, wrong)
	}
}

func expectMatrix(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(want) != 16 || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s: the matrix is %.4f, and the source's %.4f", what, got, want)
	}
}

func TestSocketsAndRaysFollowTheSource(t *testing.T) {
	// The bakes are within 0.2 mm. A socket's axes reach five times as far as its budget does, and rays meet faces at a slant.
	const tolerance = 0.002
	pair := func(one shot) shot {
		one.Actors[0].Matrix = placed(0.9, 0.5, -0.3, 0.1, 0.4)
		one.Actors = append(one.Actors, actor{placed(1.1, -2, 0.4, 0, -0.5), one.Actors[0].Plays})
		return one
	}
	scene := take{View: puppetView, Repaint: true, Socket: "flag", Rays: fan()}
	eachPlayer(t, func(t *testing.T, e engine) {
		e.eachKind(t, func(t *testing.T, bake baked, model string) {
			shots := []shot{pair(at(curl, 0.205)), pair(at(twist, 0.71))}
			// Only a rig fades as the engines do.
			if bake.Rig != nil {
				shots = append(shots, pair(fadeAt(0.3, curl, 0.6, twist, 0.4)))
			}
			e.drawBake(t, scene, bake, shots...)
			got, source := e.readings(t), scene
			source.Repaint = false
			engine("three").drawSource(t, source, model, shots...)
			for i, want := range engine("three").readings(t) {
				expectMatrix(t, fmt.Sprint("shot ", i), got[i].Socket, want.Socket, tolerance)
				expectHits(t, fmt.Sprint("shot ", i), got[i].Hits, want.Hits, tolerance)
			}
			if e == "babylon" && bake.Rig != nil {
				e.drawSource(t, scene, model, shots...)
				for i, want := range e.readings(t) {
					expectMatrix(t, fmt.Sprint("Babylon.js's shot ", i), got[i].Socket, want.Socket, tolerance)
				}
			}
		}, "--socket", "flag")
	})
}

// In a fade only the picture tells where the surface is. It looks straight down -Z, a ray through every fourth pixel.
func TestRaysMeetWhatIsDrawnInEveryEncoding(t *testing.T) {
	const e, side, step = engine("webgpu"), 256, 4
	scene := take{View: view{Center: [3]float64{0, 1, 0}, Radius: 1.5, From: [3]float64{0, 0, 1}}}
	var pixels []image.Point
	for i := range side * side / step / step {
		pixel := image.Pt(i%(side/step)*step, i/(side/step)*step)
		x, y := (float64(pixel.X)+0.5)/side*2-1, 1-(float64(pixel.Y)+0.5)/side*2
		pixels, scene.Rays = append(pixels, pixel), append(scene.Rays, [6]float64{1.5 * x, 1 + 1.5*y, 9, 0, 0, -1})
	}
	model := boned(t)
	for _, flags := range []string{
		"--position f16", "--position f32 --absolute", "--position unorm8", "--position split16 --pow2", "--position f32bytes",
		"--mode bone --position f16", "--mode rig --compress fast",
	} {
		bake := e.bake(t, model, append(strings.Fields(flags), "--switch", "sign")...)
		fading := fadeAt(0.4, curl, 0.6, twist, 0.4)
		pictures := e.drawBake(t, scene, bake, fading, then(0.05, call("play", 0, curl, object{"fade": 1}), call("setSwitch", 0, "sign", false)))
		for i, read := range e.readings(t) {
			var drawn, met []hit
			for ray, pixel := range pixels {
				drawn = append(drawn, hit{Distance: min(float64(pictures[i].RGBAAt(pixel.X, pixel.Y).R), 1) - 1})
				met = append(met, hit{Distance: min(read.Hits[ray].Distance, 0)})
			}
			expectHits(t, fmt.Sprint(flags, ", shot ", i), met, drawn, 0)
		}
	}
}

// cart has a red bar that travels and turns in its one clip, with a white card on each side.
func cart(t *testing.T, left, right []float64) string {
	f := gltftest.New()
	card := func(name string, x float32, color []float64) int {
		return f.Draw(object{"name": name}, quad(f, x, object{"pbrMetallicRoughness": object{"metallicFactor": 0, "baseColorFactor": color}}, "NORMAL"))
	}
	root := card("bar", -0.5, []float64{1, 0.1, 0.1, 1})
	var cards []int
	if left != nil {
		cards = append(cards, card("left", -1.6, left))
	}
	f.Set(fmt.Sprint("nodes/", root, "/children"), append(cards, card("right", 0.6, right)))
	f.Set("scene", f.Add("scenes", object{"nodes": []int{root}}))
	sin, cos := math.Sincos(0.3)
	f.Clip("drive", gltftest.Move(root, 0.8, 0, 0.5),
		gltftest.Channel{Node: root, Path: "rotation", Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 0, float32(sin), 0, float32(cos)}})
	return gltftest.Write(t, newFolder(t), "cart.glb", f.GLB())
}

var white = []float64{1, 1, 1, 1}

func TestRootMotionGivesBackTheSource(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		model, scene := cart(t, white, white), take{View: signsView, Repaint: true, Socket: "right"}
		start := shot{Actors: []actor{{placed(0.8, -0.7, 0.2, 0, 0), []play{{Clip: 0}}}}, Wait: 0.4, Calls: [][]any{call("set", object{"applyRootMotion": true})}}
		got := e.drawBake(t, scene, e.bake(t, model, "--root-motion", "bar", "--socket", "right"), start, then(0.5))
		socket := e.readings(t)[1].Socket
		start.Actors[0].Plays[0].Time = 0.9
		expectMatch(t, "after 0.9 s", got[1], e.drawBake(t, scene, e.bake(t, model, "--socket", "right"), shot{Actors: start.Actors})[0])
		engine("three").drawSource(t, scene, model, start)
		expectMatrix(t, "after 0.9 s", socket, engine("three").readings(t)[0].Socket, 1e-4)
	})
}

func TestColorsSwitchesAndGrowth(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		bake, green := e.bake(t, cart(t, white, white), "--tint", "right", "--switch", "left"), []float64{0.1, 0.8, 0.2, 1}
		const count, chosen = 40, 33
		here, away := actor{placed(1, 0, 0, 0, 0), []play{{Clip: 0, Time: 0.3}}}, actor{placed(1, 0, 100, 0, 0), []play{}}
		crowd := shot{Actors: slices.Repeat([]actor{away}, count)}
		crowd.Actors[0], crowd.Actors[chosen] = actor{placed(1, 0, 0, 1, 0), here.Plays}, here
		crowd.Calls = [][]any{call("remove", 0), call("setColor", 5, green), call("setSwitch", 6, "left", false)}
		scene := take{View: signsView, Grow: true}
		got := e.drawBake(t, scene, bake, shot{Actors: []actor{here}}, crowd,
			then(0, call("setColor", chosen, green), call("setSwitch", chosen, "left", false)),
			then(0, call("remove", chosen), call("update", 0), call("add"), call("add")), crowd)
		expectMatch(t, "others' colors and switches", got[1], got[0])
		expectDifference(t, "its own", got[2], got[0])
		expectMatch(t, "a model that is painted so", got[2], e.drawBake(t, scene, e.bake(t, cart(t, nil, green)), shot{Actors: []actor{here}})[0])
		expectMatch(t, "a new instance in its slot", got[4], got[0])
	})
}

func TestWebGPUPlaysACrowdThatOutgrowsItsPoses(t *testing.T) {
	const e, poseBytes = engine("webgpu"), 48
	bake := e.bake(t, puppet(t), "--mode", "rig")
	one := at(curl, 0.6)
	one.Calls = [][]any{call("setColor", 0, []float64{1, 3, 1})}
	many := shot{Actors: append(one.Actors, slices.Repeat([]actor{{placed(0.5, 0, 1, 0, 0), []play{{Clip: twist, Time: 0.5}}}}, 20)...)}
	scene := take{View: puppetView, Grow: true}
	want := e.drawBake(t, scene, bake, one, many)
	scene.BufferBytes = 5 * poseBytes * bake.Elements
	got := e.drawBake(t, scene, bake, one, many)
	expectMatch(t, "too many to pose", got[1], want[1])
	expectDifference(t, "before they came", got[1], got[0])
}

func TestLinesAndPointsTakeColorsToo(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		got := e.drawBake(t, take{View: signsView}, e.bake(t, signs(t, "signs"), "--clip", "turn"),
			at(0, 0), then(0, call("setColor", 0, white)), then(0, call("setColor", 0, []float64{0, 0, 0})))
		expectMatch(t, "white", got[1], got[0])
		expectDifference(t, "black", got[2], got[0])
	})
}

func TestCulledInstancesKeepTheirShadows(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		bake := e.bake(t, cart(t, white, white), "--switch", "left")
		// The camera looks down. The first is above the view and casts into it, and the second is on the far side.
		scene := take{Shadow: "sun", View: view{Radius: 2.5, From: [3]float64{0, 1, 0.01}}}
		shots := []shot{
			{Actors: []actor{{placed(0.6, 0, 0.6, 2.4, 4), []play{}}, {placed(1, 0, 0, 0, -30), []play{}}}},
			then(0, call("setSwitch", 0, "left", false)),
		}
		want, all := e.drawBake(t, scene, bake, shots...), e.readings(t)[0].Triangles
		scene.Cull = true
		got, culled := e.drawBake(t, scene, bake, shots...), e.readings(t)[0].Triangles
		expectMatch(t, "culled", got[0], want[0])
		expectDifference(t, "a part switched off", got[1], got[0])
		// Of two carts in two passes, one is left in one. Babylon.js draws at least one in each.
		if saved, least := all-culled, map[engine]int{"three": 18, "babylon": 12, "webgpu": 18}[e]; saved != least {
			t.Errorf("culling draws %d triangles of %d, want %d fewer", culled, all, least)
		}
	})
}

func TestLevelsStayWithinTheirError(t *testing.T) {
	eachPlayer(t, func(t *testing.T, e engine) {
		bake := e.bake(t, creature(t), "--mode", "rig", "--clip", "Walk", "--lod", "0.4,0.1")
		scene := take{View: framing(bake.Clips[0].Bounds), Repaint: true, Cull: true}
		pixel := 2 * scene.View.Radius / 256
		allowing := func(distance float64) shot { return then(0, call("set", object{"maxPixelError": distance / pixel})) }
		got := e.drawBake(t, scene, bake, at(0, 0.3), allowing(0.99*bake.LODs[0].Error), allowing(1.01*bake.LODs[0].Error), allowing(1.01*bake.LODs[1].Error))
		read := e.readings(t)
		// Babylon.js draws one instance of no size in each level, so there the count does not tell.
		if e != "babylon" && (read[1].Triangles <= bake.LODs[0].Triangles || read[2].Triangles != bake.LODs[0].Triangles || read[3].Triangles != bake.LODs[1].Triangles) {
			t.Errorf("it draws %+v, of the levels %+v", read[1:], bake.LODs)
		}
		expectDifference(t, "the coarsest, close up", got[3], got[1])
		for level, lod := range bake.LODs {
			if stray := strayPixels(got[2+level], got[1]); float64(stray) > math.Ceil(lod.Error/pixel) {
				t.Errorf("level %d strays %d pixels from the outline, and its error is %.1f", level+1, stray, lod.Error/pixel)
			}
		}
	})
}

// strayPixels returns how far, along an axis, a pixel that shows anything in one picture is from the nearest in the other.
func strayPixels(a, b *image.RGBA) (most int) {
	shows := func(picture *image.RGBA, box image.Rectangle) bool {
		for i := range box.Dx() * box.Dy() {
			if p := box.Min.Add(image.Pt(i%box.Dx(), i/box.Dx())); p.In(picture.Rect) && picture.RGBAAt(p.X, p.Y) != picture.RGBAAt(0, 0) {
				return true
			}
		}
		return false
	}
	for i := range a.Rect.Dx() * a.Rect.Dy() {
		pixel := image.Rect(0, 0, 1, 1).Add(image.Pt(i%a.Rect.Dx(), i/a.Rect.Dx()))
		for (shows(a, pixel) && !shows(b, pixel.Inset(-most)) || shows(b, pixel) && !shows(a, pixel.Inset(-most))) && most < a.Rect.Dx() {
			most++
		}
	}
	return most
}
