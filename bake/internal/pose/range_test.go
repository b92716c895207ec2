package pose

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/wgsl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func creature(t testing.TB) string { return testenv.Path(t, "testdata", "creature.glb") }

func load(t testing.TB, path string, fps vat.FrameRate) (*Model, *vat.Manifest) {
	model := NewModel(must(scene.Load(t.Context(), path, scene.Options{})))
	return model, &vat.Manifest{Clips: model.ClipTable(model.FrameCounts(fps))}
}

func onGPU(t testing.TB, model *Model, m *vat.Manifest, absolute bool, edit func(name, source string) string) *GPU {
	g := must(NewGPU(kernel.NewSet(gputest.Device(t), kernel.Hooks{Edit: edit}), model, absolute, m.Frames(), wgsl.Shape{}, wgsl.Shape{}))
	t.Cleanup(g.Release)
	return g
}

func TestCullingChangesNoBox(t *testing.T) {
	cullNothing := func(name, source string) string {
		const verdict = "if !(bounded &&"
		if name == "cull" && !strings.Contains(source, verdict) {
			t.Errorf("cull.wgsl no longer has %q", verdict)
		}
		return strings.Replace(source, verdict, verdict+" counts.zero != 0u &&", 1)
	}
	for _, path := range []string{creature(t), gltftest.Puppet(5, 4).Save(t), gltftest.Puppet(70, 8).Save(t)} {
		for _, absolute := range []bool{false, true} {
			model, m := load(t, path, 100)
			thorough := NewCPU(model, absolute)
			for i := range thorough.clusters.records {
				thorough.clusters.records[i].EndBox = 0
			}
			for _, pair := range [][2]Poser{{NewCPU(model, absolute), thorough}, {onGPU(t, model, m, absolute, nil), onGPU(t, model, m, absolute, cullNothing)}} {
				got, want := must(pair[0].Range(t.Context(), m, func(int) {})), must(pair[1].Range(t.Context(), m, func(int) {}))
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%T found\n%v\nand without culling\n%v", pair[0], got, want)
				}
			}
		}
	}
}

func TestAClusterIsCulledOnlyWithinBothBoxes(t *testing.T) {
	var c clusters
	follows := []lanes.Influence{{Weight: 1}}
	c.add([]lanes.Vertex{{Influences: follows}, {Position: [3]float32{1, 1, 1}, Influences: follows, Morphs: []lanes.Morph{{Position: [3]float32{0, 0, -5}}}}})
	cube := func(half float32) *lanes.Box {
		return &lanes.Box{Low: [3]float32{-half, -half, -half}, High: [3]float32{half, half, half}}
	}
	for _, test := range []struct {
		weight, bounds, values float32
		culled                 bool
	}{{0, 2.1, 2.1, true}, {0, 1.9, 2.1, false}, {0, 2.1, 1.9, false}, {-1, 2.1, 2.1, false}, {-1, 7, 7, true}} {
		at := &lanes.Pose{Palette: []affine{{{1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, Weights: []float32{test.weight}}
		if c.cull(0, at, cube(test.bounds), cube(test.values)) != test.culled {
			t.Errorf("got the opposite of %+v", test)
		}
	}
}

func TestSweepHasEveryFrameOnce(t *testing.T) {
	m := &vat.Manifest{Clips: []vat.Clip{{Frames: 1}, {FirstFrame: 1, Frames: 2}, {FirstFrame: 3, Frames: 77}}}
	seen := make([]int, m.Frames())
	for group := range sweep(m, 7) {
		for _, frame := range group {
			seen[frame]++
		}
	}
	if slices.Min(seen) != 1 || slices.Max(seen) != 1 {
		t.Errorf("the frames came %v times", seen)
	}
}

func BenchmarkRange(b *testing.B) {
	model, m := load(b, creature(b), 240)
	for name, poser := range map[string]Poser{"cpu": NewCPU(model, true), "gpu": onGPU(b, model, m, true, nil)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(poser.Range(b.Context(), m, func(int) {}))
			}
		})
	}
}

func BenchmarkBlendError(b *testing.B) {
	model, _ := load(b, creature(b), 30)
	c, blends := NewCPU(model, false), slices.Repeat([]Blend{{Earlier: 0.1, Later: 0.2, Truth: 0.15, Share: 0.5}}, 64)
	for b.Loop() {
		must(c.BlendError(b.Context(), blends, 1, &pack.Rounding{Precision: schema.Half, Scale: [3]float64{1, 1, 1}}))
	}
}

func BenchmarkPose(b *testing.B) {
	model, _ := load(b, gltftest.Puppet(64, 4).Save(b), 30)
	for s := NewSkeleton(model); b.Loop(); {
		s.Recycle(s.At(Moment{Time: 0.5}))
	}
}
