package bake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

func TestCharactersOnEveryBackend(t *testing.T) {
	corpus := testenv.Corpus(t)
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		for _, name := range []string{"Fox", "CesiumMan", "RiggedFigure", "KayKitKnight"} {
			plan := planFor(t, filepath.Join(corpus, "models", name+".glb"), vat.Options{Compress: "none"})
			plan.job.Verify = verify.Auto
			report, stored := bakePlan(t, device, plan)
			for i, clip := range stored.Clips {
				warned := strings.Contains(fmt.Sprint(report.Warnings), "‹position› unorm16")
				if share := float64(report.Verify.ClipWorstMM[i]) / millimetres / clip.Bounds.Diagonal(); share > 0.0006 && !warned {
					t.Errorf("%s, clip %s is off by %g of its size without a warning", name, clip.Name, share)
				}
			}
		}
	})
}

func TestKnightsBoneTexturesAreTwentyTimesSmaller(t *testing.T) {
	knight := filepath.Join(testenv.Corpus(t), "models", "KayKitKnight.glb")
	plan := planFor(t, knight, vat.Options{Mode: vat.KindBone})
	plan.job.Verify = verify.Auto
	bones, _ := bakePlan(t, gputest.Device(t), plan)
	if vertices := planFor(t, knight, vat.Options{}).Manifest.TextureBytes(); vertices < 20*bones.TextureBytes {
		t.Errorf("bones take %d bytes and vertices %d", bones.TextureBytes, vertices)
	}
}

func TestClipsBoundsAndLoops(t *testing.T) {
	f := gltftest.New()
	f.Draw(nil, f.Triangle(nil))
	f.Clip("away", gltftest.Move(0, 3, 0, 0))
	f.Clip("back", gltftest.Channel{Path: "translation", Times: []float32{2, 2.25, 2.5}, Values: []float32{0, 0, 0, 0, 0, -4, 0, 0, 0}})
	f.Clip("unused", gltftest.Move(0, 100, 0, 0))
	want := []vat.Clip{
		{Name: "back", Index: 1, Frames: 3, Start: 2, Duration: 0.5, Loop: true, Bounds: vat.Bounds{Min: [3]float64{0, 0, -4}, Max: [3]float64{1, 1, 0}}},
		{Name: "away", FirstFrame: 3, Frames: 2, Duration: 1, Bounds: vat.Bounds{Max: [3]float64{4, 1, 0}}},
	}
	for _, device := range []*gpu.Device{gputest.Device(t), nil} {
		report, stored := bakeModel(t, device, f.Save(t), vat.Options{FPS: vat.SourceRate, Clips: []string{"back", "0", "back"}})
		if !slices.Equal(stored.Clips, want) {
			t.Errorf("got clips %+v", stored.Clips)
		}
		if strings.Contains(report.Verify.Scope, "only packing") {
			t.Errorf("the check's scope is %q", report.Verify.Scope)
		}
	}
}

func TestSmallClipInALargeRangeIsWarnedAbout(t *testing.T) {
	f := ballModel()
	if report, _ := bakeModel(t, gputest.Device(t), f.Save(t), vat.Options{}); len(report.Warnings) > 0 {
		t.Errorf("an ordinary bake warns: %v", report.Warnings)
	}
	f.Clip("dash", gltftest.Move(0, 200, 0, 0))
	report, _ := bakeModel(t, gputest.Device(t), f.Save(t), vat.Options{Position: vat.F16})
	if got := fmt.Sprint(report.Warnings); !strings.Contains(got, `clip "bend"`) || !strings.Contains(got, "‹position› unorm16 or f32") {
		t.Errorf("got warnings %s", got)
	}
}

func TestAPropParkedFarAwayDoesNotSpoilOtherClips(t *testing.T) {
	f := ballModel()
	f.Clip("drop", gltftest.Move(f.Draw(nil, f.Triangle(nil)), 0, -5000, 0))
	model := f.Save(t)
	for container, want := range map[string]vat.Encoding{"": vat.F32, "png": vat.F32Bytes} {
		plan := planFor(t, model, vat.Options{Container: container})
		report, stored := bakePlan(t, gputest.Device(t), plan)
		if got := stored.Textures.Position.Encoding; got != want || report.Verify.ClipWorstMM[0] > 1 || !strings.Contains(fmt.Sprint(report.Warnings), "stored as "+string(want)) {
			t.Errorf("%s is off by %g mm, with the warnings %q", got, report.Verify.ClipWorstMM[0], report.Warnings)
		}
		if plan.Unchanged(t.Context()) == nil {
			t.Error("it would be baked again")
		}
	}
}

func TestABakeInWhichNothingMovesIsWarnedAbout(t *testing.T) {
	hold := gltftest.Channel{Path: "rotation", Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1}}
	for want, c := range map[string]struct {
		channels []gltftest.Channel
		options  vat.Options
	}{
		"the file has no animation": {},
		"hold still or animate no":  {channels: []gltftest.Channel{hold, gltftest.Move(1, 1, 0, 0)}},
		"choose other":              {[]gltftest.Channel{hold, gltftest.Move(0, 1, 0, 0)}, vat.Options{Clips: []string{"0"}}},
		"":                          {channels: []gltftest.Channel{hold, gltftest.Move(0, 1, 0, 0)}},
	} {
		f := gltftest.New()
		f.Draw(nil, f.Triangle(nil))
		f.Node(gltftest.Object{})
		for _, channel := range c.channels {
			f.Clip("", channel)
		}
		if got := strings.Join(planFor(t, f.Save(t), c.options).Warnings, ""); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADeepHierarchyIsPosedThroughAnchors(t *testing.T) {
	const depth = 200
	f, mesh := gltftest.New(), 0
	f.Mesh(f.Triangle(nil))
	var channels []gltftest.Channel
	for level := range depth {
		// Each level has a leaf beside the next link, so that a level has two anchors.
		link := f.Node(gltftest.Object{"mesh": mesh, "translation": []float64{0.01, 0, 0}, "children": []int{2*level + 1, 2*level + 2}})
		f.Node(gltftest.Object{"mesh": mesh, "translation": []float64{0, 0, 0.1}})
		channels = append(channels, gltftest.Channel{Node: link, Path: "rotation", Times: []float32{0, 1}, Values: append(gltftest.TurnZ(0), gltftest.TurnZ(1)...)})
	}
	f.Node(gltftest.Object{})
	f.Clip("curl", channels...)
	model := f.Save(t)
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		plan, anchored := planFor(t, model, vat.Options{FPS: 10, Position: vat.F32}), 0
		plan.hooks.Edit = func(_, source string) string {
			anchored += strings.Count(source, "locals[anchor] = world")
			return source
		}
		if report, _ := bakePlan(t, device, plan); anchored != depth/16 || report.Verify.Position.Worst > 0.1 {
			t.Errorf("%d levels of anchors are off by %g mm", anchored, report.Verify.Position.Worst)
		}
	})
}

func TestBoneModeRefusesWhatItCannotHold(t *testing.T) {
	crowded := gltftest.New()
	var joints []int
	for range 5 {
		joints = append(joints, crowded.Node(gltftest.Object{}))
	}
	crowded.Draw(gltftest.Object{"skin": crowded.Skin(joints...)}, crowded.Triangle(gltftest.Object{
		"JOINTS_0": crowded.Accessor("VEC4", slices.Repeat([]uint8{0, 1, 2, 3}, 3)), "WEIGHTS_0": crowded.Same("VEC4", 0.2, 0.2, 0.2, 0.2),
		"JOINTS_1": crowded.Accessor("VEC4", slices.Repeat([]uint8{4, 0, 0, 0}, 3)), "WEIGHTS_1": crowded.Same("VEC4", 0.2, 0, 0, 0),
	}))
	for want, f := range map[string]*gltftest.File{"animates the morph targets": gltftest.Rig(), "5 joints": crowded} {
		_, err := Prepare(t.Context(), Job{Model: f.Save(t), Options: vat.Options{Mode: vat.KindBone}})
		if err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	// A morph that only rests at a weight goes into the mesh.
	still := gltftest.Rig()
	still.Set("nodes/2/weights", []float64{0.5})
	still.Set("animations/0/samplers/1/output", still.Floats("SCALAR", 0.5, 0.5))
	bakeModel(t, gputest.Device(t), still.Save(t), vat.Options{Mode: vat.KindBone})
}

func TestChunksAndPagesGiveTheSameTexels(t *testing.T) {
	device, err := gpu.Open(os.Getenv("VATBAKE_TEST_ADAPTER"))
	must(t, err)
	defer device.Close()
	// Rows of 430 vertices, pages of 43 frames, and chunks that end within rows.
	plan := planFor(t, demoModel(t), vat.Options{MaxSize: 450})
	_, whole := bakePlan(t, device, plan)
	device.Adapter.Limits.StorageBindingBytes = 128 << 10
	if _, chunked := bakePlan(t, device, plan); !maps.Equal(whole.Checksums, chunked.Checksums) || len(whole.Textures.Position.Files) < 2 {
		t.Errorf("one chunk wrote %v, and several %v", whole.Checksums, chunked.Checksums)
	}
}

func TestManyMorphsStayUnderTheLoopLimit(t *testing.T) {
	const targets = 4000
	f := gltftest.New()
	primitive := f.Triangle(nil)
	primitive["targets"] = slices.Repeat([]any{gltftest.Object{"POSITION": f.Positions(0, 0, 1, 0, 0, 1, 0, 0, 1)}}, targets)
	f.Draw(nil, primitive)
	f.Clip("swell", gltftest.Channel{
		Path: "weights", Times: []float32{0, 1}, Values: append(make([]float32, targets), slices.Repeat([]float32{0x1p-10}, targets)...),
	})
	_, stored := bakeModel(t, gputest.Device(t), f.Save(t), vat.Options{FPS: 64})
	if top := stored.Clips[0].Bounds.Max[2]; math.Abs(top-targets*0x1p-10) > 1e-4 {
		t.Errorf("the morphs reach %g", top)
	}
}

func TestOverflowIsBadInput(t *testing.T) {
	f := gltftest.New()
	f.Node(gltftest.Object{"scale": []float64{1e25, 1e25, 1e25}, "children": []int{1}})
	f.Draw(nil, f.Triangle(nil))
	f.Clip("burst", gltftest.Channel{Node: 1, Path: "scale", Times: []float32{0, 1}, Values: []float32{1, 1, 1, 1e25, 1e25, 1e25}})
	for _, device := range []*gpu.Device{gputest.Device(t), nil} {
		if _, err := planFor(t, f.Save(t), vat.Options{}).Bake(t.Context(), device, Workgroups{}); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("got %v", err)
		}
	}
}

func TestCancellingLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	dir := filepath.Join(t.TempDir(), "out")
	plan, err := Prepare(ctx, Job{Model: demoModel(t), Dir: dir, Options: vat.Options{MaxSize: 64}, Progress: func(done, total int64) {
		if done > total/2 { // files are being written
			cancel()
		}
	}})
	must(t, err)
	if _, err := plan.Bake(ctx, gputest.Device(t), Workgroups{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is still there")
	}
}

func TestRigidPartsGetACheaperKernel(t *testing.T) {
	f := ballModel()
	points := gltftest.Object{"mode": 0, "attributes": gltftest.Object{"POSITION": f.Get("meshes/0/primitives/0/attributes/POSITION")}}
	f.Set("nodes/1/mesh", f.Mesh(points, points, points))
	plan := planFor(t, f.Save(t), vat.Options{})
	var matrices []int
	plan.hooks.Edit = func(name, source string) string {
		if name == "skin" {
			matrices = append(matrices, strings.Count(source, "matrix_at(entries."))
		}
		return source
	}
	if bakePlan(t, gputest.Device(t), plan); !slices.Equal(matrices, []int{1, 2}) {
		t.Errorf("the chunks load %v matrices a vertex", matrices)
	}
}

func TestNormalsUnderFlatAndExtremeScales(t *testing.T) {
	for _, scale := range [][]float64{{1, 0, 1}, {1e10, 1e10, 1e10}, {1e-10, 1e-10, 1e-10}, {1e-3, -1, 1e-3}} {
		f := gltftest.New()
		f.Node(gltftest.Object{"scale": scale, "rotation": []float64{0.1, 0.2, 0.3, math.Sqrt(0.86)}, "children": []int{1}})
		f.Draw(nil, f.Triangle(gltftest.Object{"NORMAL": f.Same("VEC3", 0, 0.8, 0.6)}))
		f.Clip("turn", gltftest.Channel{Node: 1, Path: "rotation", Times: []float32{0, 1}, Values: append(gltftest.TurnZ(5), gltftest.TurnZ(50)...)})
		for _, device := range []*gpu.Device{gputest.Device(t), nil} {
			report, stored := bakeModel(t, device, f.Save(t), vat.Options{})
			if report.Verify.Normal.Undefined > 0 {
				t.Errorf("scale %v leaves normals unchecked", scale)
			}
			var previous [3]float64
			for i := range stored.Frames() {
				frame, err := stored.ReadFrame(i)
				must(t, err)
				normal := frame.Normal(0, 0)
				if i > 0 && (vat.Bounds{Min: normal, Max: previous}).Diagonal() > 0.1 {
					t.Fatalf("scale %v: the normal jumps from %v to %v", scale, previous, normal)
				}
				previous = normal
			}
		}
	}
}

func TestSourceIsFoundFromALinkedFolder(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "deep", "er"), filepath.Join(t.TempDir(), "link")
	must(t, errors.Join(os.MkdirAll(target, 0o777), os.Symlink(target, link)))
	plan, err := Prepare(t.Context(), Job{Model: ballModel().Save(t), Dir: filepath.Join(link, "new")})
	must(t, err)
	bakePlan(t, nil, plan)
	_, err = verify.Stored(t.Context(), filepath.Join(target, "new", "model.vat.json"), verify.StoredOptions{})
	must(t, err)

	plan, err = Prepare(t.Context(), Job{Model: gltftest.Rig().Save(t), Dir: plan.job.Dir})
	must(t, err)
	if report, _ := bakePlan(t, nil, plan); !strings.Contains(fmt.Sprint(report.Warnings), "replaces the bake of another file") {
		t.Errorf("got warnings %v", report.Warnings)
	}
}
