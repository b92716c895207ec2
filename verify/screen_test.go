package verify_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

// mixedParts has parts with and without directions, of which one mirrors and then vanishes.
func mixedParts(t *testing.T) string {
	f := gltftest.Rig()
	f.Draw(nil, f.Triangle(nil))
	node := f.Draw(nil, f.Triangle(gltftest.Object{"NORMAL": f.Same("VEC3", 0, 0.6, 0.8), "TANGENT": f.Same("VEC4", 1, 0, 0, 1)}))
	f.Set("scenes/0/nodes", []int{0, 2, 3, node})
	f.Clip("shrink", gltftest.Channel{Node: node, Path: "scale", Times: []float32{0, 0.5, 0.8, 1}, Values: []float32{1, 2, 3, -1, 1, 2, 0, 0, 0, 0, 0, 0}})
	return f.Save(t)
}

func TestScreeningGivesWhatTheObviousCheckDoes(t *testing.T) {
	creature, mixed, joints := testenv.Path(t, "testdata", "creature.glb"), mixedParts(t), []string{"Walk"}
	for name, c := range map[string]struct {
		model   string
		options vat.Options
		spoil   func(*vat.Manifest)
	}{
		"default":       {model: creature, options: vat.Options{FPS: 8}},
		"floats":        {model: creature, options: vat.Options{FPS: 8, Position: vat.F32, Normal: vat.F16, Absolute: true, MaxSize: 100}},
		"integers":      {model: creature, options: vat.Options{FPS: 8, Position: vat.Unorm16, Normal: vat.XY8, Spare: "COLOR_0.r"}},
		"split":         {model: creature, options: vat.Options{FPS: 8, Position: vat.Split16, Normal: vat.Oct8, Container: "ktx2"}},
		"half bones":    {model: creature, options: vat.Options{Mode: vat.KindBone, Position: vat.F16, Clips: joints}},
		"compact bones": {model: creature, options: vat.Options{Mode: vat.KindBone, Engine: "three", Compress: "fast", Clips: joints}},
		"rig":           {model: creature, options: vat.Options{Mode: vat.KindRig, MaxError: 0.01}},
		"mixed":         {model: mixed, options: vat.Options{Tangents: new(true)}},
		"mixed rig":     {model: mixed, options: vat.Options{Mode: vat.KindRig}},
		"just too far":  {model: creature, options: vat.Options{FPS: 8, Position: vat.Unorm8}, spoil: func(m *vat.Manifest) { m.Textures.Position.Bias[1] += 2e-4 }},
		"small bounds":  {model: creature, options: vat.Options{FPS: 8}, spoil: func(m *vat.Manifest) { m.Clips[0].Bounds.Max[1] -= 0.002 }},
	} {
		t.Run(name, func(t *testing.T) {
			manifest := baked(t, c.model, c.options, c.spoil)
			got, _ := verify.Stored(t.Context(), manifest, verify.StoredOptions{})
			verify.Obviously(t)
			want, err := verify.Stored(t.Context(), manifest, verify.StoredOptions{})
			if want == nil || want.Passed != (c.spoil == nil) {
				t.Fatalf("the obvious check gave %v", err)
			}
			if got.Passed != want.Passed || got.Checked != want.Checked || got.Failures != want.Failures || !slices.Equal(got.Wrong, want.Wrong) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			for _, pair := range [][2]*verify.Errors{{got.Position, want.Position}, {got.Normal, want.Normal}, {got.Tangent, want.Tangent}, {got.Spare, want.Spare}, {got.Bounds, want.Bounds}} {
				// A chord of 0 comes out of the lanes as the root of float64's rounding.
				near := func(a, b verify.Number) bool { return math.Abs(float64(a-b)) <= 1e-9*float64(b)+2e-6 }
				if a, b := pair[0], pair[1]; (a == nil) != (b == nil) || a != nil && (!near(a.Worst, b.Worst) || !near(a.RMS, b.RMS) || a.Failures != b.Failures || a.Undefined != b.Undefined) {
					t.Errorf("got %+v, want %+v", a, b)
				}
			}
		})
	}
}

func baked(t *testing.T, model string, options vat.Options, spoil func(*vat.Manifest)) (manifest string) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	plan, err := bake.Prepare(t.Context(), bake.Job{Model: model, Dir: t.TempDir(), Options: options, Verify: verify.Off})
	must(err)
	report, err := plan.Bake(t.Context(), nil, bake.Workgroups{})
	must(err)
	if spoil != nil {
		stored, err := vat.Open(report.Manifest)
		must(err)
		spoil(&stored.Manifest)
		text, err := stored.Encode()
		must(err)
		must(os.WriteFile(report.Manifest, text, 0o666))
	}
	return report.Manifest
}
