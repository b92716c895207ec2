package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestLODSharesAreReadAsTyped(t *testing.T) {
	for _, values := range [][]string{
		{"0.4,0.007"}, {"0.007,0.4"}, {"40%,0.7%"}, {" 0.4, .007 "}, {"40 % 0.7 %"}, {"0.007", "0.4"}, {"0.4,40%,0.007,"}, {"4e-1;7e-3"},
	} {
		if got, err := lodShares(values); err != nil || !slices.Equal(got, []float64{0.4, 0.007}) {
			t.Errorf("%q gives %v, %v", values, got, err)
		}
	}
	for _, value := range []string{"", ",", "0", "1", "100%", "40", "-0.4", "0,4", "0.4,x", "NaN", "%", "0.4%%", "1e-999"} {
		if got, err := lodShares([]string{value}); err == nil {
			t.Errorf("%q gives %v", value, got)
		}
	}
}

func TestLevelsGoWithTheirBake(t *testing.T) {
	dir := t.TempDir()
	model := gltftest.Write(t, dir, "arm.glb", gltftest.Limb(8, 12).GLB())
	run := func(code int, says string, args ...string) string {
		t.Helper()
		var output bytes.Buffer
		if got := Run(t.Context(), args, &output, &output); got != code || !strings.Contains(output.String(), says) {
			t.Fatalf("%q: want exit code %d and the words %q; got %d and\n%s", args, code, says, got, &output)
		}
		return output.String()
	}
	bake := []string{"bake", dir, "-o", dir, "--adapter", "cpu"}
	run(2, "is not a list of shares", "bake", "missing.glb", "-o", dir, "--lod", "40")
	run(2, "the limit is 8", "bake", "missing.glb", "-o", dir, "--lod", ".9,.8,.7,.6,.5,.4,.3,.2,.1")
	run(0, "104        arm.lod1.vat.glb", "inspect", model, "--lod", "50%")

	run(0, "arm.lod2.vat.glb  within", append(bake, "--lod", "0.25", "--lod", "0.5")...)
	if output := run(0, "skipped", append(bake, "--lod", "0.5,0.25")...); strings.Contains(output, "warning") {
		t.Errorf("a batch takes levels for something else:\n%s", output)
	}
	run(0, "arm.lod2.vat.glb  within", "inspect", dir)
	run(0, `"triangles": 52`, "inspect", dir, "--json")
	obj := filepath.Join(t.TempDir(), "pose.obj")
	run(0, " 52 triangles", "pose", dir, "--lod", "2", "--time", "0.5", "-o", obj)
	run(2, "the levels 0 (the full mesh) to 2", "pose", dir, "--lod", "3", "-o", obj)
	run(0, "wrote", "preview", dir, "--lod", "2", "--size", "32", "-o", obj+".png")
	run(0, "wrote", "preview", dir, "--size", "32", "-o", obj+".full.png")
	level, _ := os.ReadFile(obj + ".png")
	if full, _ := os.ReadFile(obj + ".full.png"); bytes.Equal(level, full) {
		t.Error("the preview of a level is that of the full mesh")
	}

	run(0, "wrote", append(bake, "--lod", "0.5")...)
	if left, _ := filepath.Glob(filepath.Join(dir, "*.lod*")); len(left) != 1 {
		t.Errorf("a bake with one level leaves %q", left)
	}
	run(0, "wrote", bake...)
	run(2, "no levels of detail", "preview", dir, "--lod", "1", "-o", obj+".png")
}
