package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// moment pairs what a player is told with the pose of the source that it should show.
type moment struct {
	name         string
	baked, truth shot
}

// expectMoments compares a bake with its source at each moment.
func (e engine) expectMoments(t *testing.T, scene take, bake baked, model string, moments ...moment) {
	t.Helper()
	var told, poses []shot
	for _, m := range moments {
		told, poses = append(told, m.baked), append(poses, m.truth)
	}
	got, want := e.drawBake(t, scene, bake, told...), e.drawSource(t, scene, model, poses...)
	for i, m := range moments {
		expectMatch(t, m.name, got[i], want[i])
	}
}

// expectFrames checks a bake on one frame of a clip and halfway to the next, and
// that neither picture passes for another time.
func (e engine) expectFrames(t *testing.T, scene take, bake baked, model string, clip, frame int) {
	t.Helper()
	stored := bake.Clips[clip]
	on, between := stored.Time(frame), (stored.Time(frame)+stored.Time(frame+1))/2
	got := e.drawBake(t, scene, bake, at(clip, on-stored.Start), at(clip, between-stored.Start))
	want := e.drawSource(t, scene, model, at(stored.Index, on), at(stored.Index, between), at(stored.Index, stored.Time(frame+1)))
	expectMatch(t, "on a frame", got[0], want[0])
	expectMatch(t, "between frames", got[1], want[1])
	expectDifference(t, "a frame late", got[0], want[2])
	expectDifference(t, "half a frame early", got[1], want[0])
	expectDifference(t, "half a frame late", got[1], want[2])
}

func TestBakeMatchesSkinnedPlayback(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		bake := e.bake(t, model)
		e.expectFrames(t, take{View: framing(bake.Clips[walk].Bounds)}, bake, model, walk, 13)
	})
}

func TestCorpusCharacters(t *testing.T) {
	models := filepath.Join(testenv.Corpus(t), "models")
	eachEngine(t, func(t *testing.T, e engine) {
		for _, test := range []struct{ file, clip, mode string }{{"Fox.glb", "Walk", "vertex"}, {"CesiumMan.glb", "0", "bone"}} {
			t.Run(test.file, func(t *testing.T) {
				model := served(t, filepath.Join(models, test.file))
				// At their own 24 fps, a straight blend strays visibly from these limbs' arcs.
				bake := e.bake(t, model, "--clip", test.clip, "--mode", test.mode, "--fps", "48")
				e.expectFrames(t, take{View: framing(bake.Clips[0].Bounds)}, bake, model, 0, 10)
			})
		}
	})
}

func TestEncodingsAndPages(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		// A plain material compiles several times faster, and shows normals as well.
		scene := take{Repaint: true, View: framing(e.bake(t, model, "--clip", "Walk").Clips[0].Bounds)}
		// Between frames 7 and 8, which the last bake has on different pages.
		moment := at(0, 7.5/30)
		want := e.drawSource(t, scene, model, moment)[0]
		for _, flags := range []string{
			"--position f32 --normal f16 --absolute",
			"--position unorm16 --normal oct8 --spare COLOR_0.r --pow2",
			"--position split16 --normal xy8 --range uniform",
			"--position f32bytes --normal ag8",
			"--position unorm8",
			"--max-size 96",
		} {
			bake := e.bake(t, model, append(strings.Fields(flags), "--clip", "Walk")...)
			if strings.HasPrefix(flags, "--max-size") && 8%bake.Layout.FramesPerPage != 0 {
				t.Errorf("frames 7 and 8 share a page: %+v", bake.Layout)
			}
			expectMatch(t, flags, e.drawBake(t, scene, bake, moment)[0], want)
		}
	})
}

func TestBoneMode(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		bake := e.bake(t, model, "--mode", "bone", "--clip", "Walk", "--max-size", "64")
		e.expectFrames(t, take{View: framing(bake.Clips[0].Bounds), Shadow: "sun"}, bake, model, 0, 7)
	})
}

// Bakes for WebGPU have no GLSL file, so their shaders come from their manifests.
func TestOneModulePlaysOtherBakes(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		own := e.bake(t, signs(t, "signs"))
		for maker, flags := range map[engine][]string{
			"webgpu": {"--position unorm16 --normal oct8 --max-size 96", "--mode bone"},
			"three":  {"--position split16"},
		} {
			for _, flags := range flags {
				other := maker.bake(t, model, append(strings.Fields(flags), "--clip", "Walk")...)
				scene, moment := take{Manifest: other.url("json"), Repaint: true, View: framing(other.Clips[0].Bounds)}, at(0, 7.5/30)
				expectMatch(t, flags, e.drawBake(t, scene, own, moment)[0], e.drawSource(t, scene, model, moment)[0])
			}
		}
	})
}

func TestEditsToTheShaderFileTakeEffect(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := signs(t, "signs")
		bake := e.bake(t, model, "--clip", "turn", "--position", "f32")
		shader, err := os.ReadFile(bake.stem + ".glsl")
		check(t, err)
		check(t, os.WriteFile(bake.stem+".glsl", bytes.Replace(shader, []byte("time / entry.z"), []byte("0.4 / entry.z"), 1), 0o644))
		e.expectMoments(t, take{View: signsView}, bake, model, moment{"held by the edit", at(0, 0), at(turn, 0.4)})
	})
}

func TestInstancesHaveTheirOwnClipTimeAndPlace(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		bake := e.bake(t, model)
		scene := take{View: framing(bake.Clips[walk].Bounds)}
		step := scene.View.Radius / 2
		crowd := func(wait float64, plays ...play) shot {
			return shot{Wait: wait, Actors: []actor{
				{placed(0.5, 0, -step, 0, step/2), plays[:1]},
				{placed(0.6, 1, step, 0, -step), plays[1:2]},
				{placed(0.4, -2, 0, step, 0), plays[2:]},
			}}
		}
		e.expectMoments(t, scene, bake, model, moment{"three instances",
			crowd(0.2, play{Clip: "Walk", Time: 0.1}, play{Clip: jump, Time: 0.1, Speed: 2}, play{Clip: idle, Time: 1, Speed: -1}),
			crowd(0, play{Clip: walk, Time: 0.3}, play{Clip: jump, Time: 0.5}, play{Clip: idle, Time: 0.8})})
	})
}

// signsView leaves out the clip that goes far away.
var signsView = view{Center: [3]float64{0, 0.8, 0}, Radius: 2.2, From: [3]float64{0.3, 0.5, 1}, Floor: -1}

func TestLoopOnceAndCrossfade(t *testing.T) {
	const week = 7 * 24 * 3600
	eachEngine(t, func(t *testing.T, e engine) {
		model := signs(t, "signs")
		fading := []play{{Clip: slide, Time: 0.3}, {Clip: trickyName, Time: 0.3, Fade: 2}}
		e.expectMoments(t, take{View: signsView}, e.bake(t, model, "--position", "f32"), model,
			moment{"a clip whose ends meet loops", after(2.3, play{Clip: turn}), at(turn, 0.3)},
			moment{"another holds its end", after(2.3, play{Clip: slide}), at(slide, 1)},
			moment{"told to loop", after(2.3, play{Clip: slide, Mode: loop}), at(slide, 0.3)},
			moment{"told to play once", after(2.3, play{Clip: turn, Mode: once}), at(turn, 1)},
			moment{"a fade starts", after(0, fading...), at(slide, 0.3)},
			moment{"a quarter of a fade", after(0.5, fading...), at(blend, 0.8)},
			moment{"a fade ends", after(2.1, fading...), at(lift, 1)},
			moment{"a week of looping", after(week+0.27, play{Clip: slide, Mode: loop}), at(slide, 0.27)},
			moment{"a fade after that", after(0.5, fading...), at(blend, 0.8)},
		)
	})
}

func TestMaterialsAndTangents(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := signs(t, "signs")
		scene, turned := take{View: signsView, RightHanded: true}, at(turn, 0.4)
		want := e.drawSource(t, scene, model, turned)[0]
		for _, flags := range []string{"--tangents", "--tangents=false", "--mode bone --position f16", "--normal none"} {
			bake := e.bake(t, model, append(strings.Fields(flags), "--clip", "turn")...)
			expectMatch(t, flags, e.drawBake(t, scene, bake, turned)[0], want)
		}
	})
}

func TestCullingFollowsTheAnimation(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := signs(t, "signs")
		scene := take{View: signsView}
		scene.View.Center[0] = 200
		moved := func(x, seconds float64) shot {
			return shot{Actors: []actor{{placed(1, 0, x, 0, 0), []play{{Clip: leave, Time: seconds}}}}}
		}
		e.expectMoments(t, scene, e.bake(t, model, "--position", "f32"), model,
			moment{"far from the rest pose", moved(160, 1), moved(160, 1)},
			moment{"moved out of the last bounds", moved(200, 0), moved(200, 0)})
	})
}

func TestShadows(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := signs(t, "signs")
		bake := e.bake(t, model, "--clip", "turn", "--position", "f32")
		// A lamp enlarges the shadow.
		for light, scale := range map[string]float64{"sun": 0.8, "lamp": 0.4} {
			// The camera looks down, and sees the shadow but never what casts it.
			scene := take{Shadow: light, View: view{Radius: 2.5, From: [3]float64{0, 1, 0.01}}}
			aloft := func(seconds float64) shot {
				return shot{Actors: []actor{{placed(scale, 0, 1, 3.3, 3.5), []play{{Clip: turn, Time: seconds}}}}}
			}
			got, want := e.drawBake(t, scene, bake, aloft(0.4)), e.drawSource(t, scene, model, aloft(0.4), aloft(0))
			expectMatch(t, light, got[0], want[0])
			expectDifference(t, light+" in the rest pose", got[0], want[1])
		}
	})
}
