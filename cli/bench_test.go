package cli

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/wgsl"
)

// No test of this package may see the workgroups that the developer has saved.
// Mesa's own cache stays in one place, since it is written in the background.
func init() {
	dir := filepath.Join(os.TempDir(), "vatbake-test-cache")
	if err := cmp.Or(os.Setenv("XDG_CACHE_HOME", dir), os.Setenv("MESA_SHADER_CACHE_DIR", dir)); err != nil {
		panic(err)
	}
}

// emptyCache moves the user's cache folder, on every system, to a new place.
func emptyCache(t *testing.T) string {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	cache, err := bench.UserCache()
	if err != nil {
		t.Fatal(err)
	}
	return string(cache)
}

func quickBench(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	return command(t, 0, append([]string{"bench", "--time", "1ms", "--sizes", "16,2048"}, args...)...)
}

func TestBenchOutputs(t *testing.T) {
	cache, model, dir := emptyCache(t), gltftest.Rig().Save(t), t.TempDir()
	stdout, stderr := quickBench(t, model, "--wall-clock", "--plot", filepath.Join(dir, "sweep.svg"))
	mentions(t, stdout, "wall clock", "fill rate", "pose: 2 x 31", "skin: 3 x 31", "(model.glb)", "█", "fastest", "2048x1 not allowed: ", "winner: ")
	mentions(t, stderr, "skin: checking")
	if plot, err := os.ReadFile(filepath.Join(dir, "sweep.svg")); err != nil || !strings.Contains(string(plot), "<svg") {
		t.Errorf("no plot: %v", err)
	}

	stdout, _ = quickBench(t, model, "--kernel", "pose", "--csv")
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	if err != nil || len(rows) != 4 || rows[3][slices.Index(rows[0], "status")] != "not allowed" || rows[1][slices.Index(rows[0], "median_seconds")] == "" {
		t.Errorf("%v in the CSV:\n%s", err, stdout)
	}

	stdout, _ = quickBench(t, model, "--kernel", "skin,pose", "--json")
	report := decoded[struct {
		Kernels []struct {
			Name       string
			Candidates []struct {
				Workgroup, Reason string
				Verified          bool
				Samples           []float64
			}
		}
	}](t, stdout)
	if pose := report.Kernels[0]; pose.Name != "pose" || !pose.Candidates[0].Verified || len(pose.Candidates[0].Samples) < 8 ||
		pose.Candidates[2].Workgroup != "2048x1" || pose.Candidates[2].Verified || pose.Candidates[2].Reason == "" {
		t.Errorf("%+v", pose)
	}

	saved := gltftest.Write(t, dir, "a.json", []byte(stdout))
	stdout, _ = command(t, 0, "bench", "--compare", saved, saved, saved)
	mentions(t, stdout, "#3 against #1: 0 faster, 0 slower, 2 undecided", "loses least")
	if stdout, _ = command(t, 0, "bench", saved, saved, "--compare", "--json"); len(decoded[bench.Comparison](t, stdout).Kernels) != 2 {
		t.Errorf("compared: %s", stdout)
	}
	if _, err := os.Stat(cache); err == nil {
		t.Error("a cache was written without --save")
	}
}

// bakedWith runs a baking command, and returns the shapes that it reports.
func bakedWith(t *testing.T, args ...string) (bake.Workgroups, string) {
	t.Helper()
	stdout, stderr := command(t, 0, append(args, "-o", t.TempDir(), "--json")...)
	report := decoded[struct {
		Workgroups bake.Workgroups
		Bakes      []struct{ Workgroups bake.Workgroups }
	}](t, stdout)
	if len(report.Bakes) > 0 {
		return report.Bakes[0].Workgroups, stderr
	}
	return report.Workgroups, stderr
}

func TestBakesUseTheSavedWinners(t *testing.T) {
	cache, model := emptyCache(t), gltftest.Rig().Save(t)
	defaults, stderr := bakedWith(t, "bake", model)
	if strings.Contains(stderr, "saved") {
		t.Errorf("without a cache: %s", stderr)
	}
	stdout, _ := quickBench(t, model, "--kernel", "all", "--save", "--json")
	report := decoded[bench.Report](t, stdout)
	_, stderr = bakedWith(t, "bake", model)
	mentions(t, stderr, "saved: pose "+report.Kernels[0].Winner.String()+", skin "+report.Kernels[1].Winner.String())

	// The default may well have won, and using it would prove nothing.
	want := bake.Workgroups{Pose: wgsl.Shape{X: 24, Y: 1}, Skin: wgsl.Shape{X: 5, Y: 3, Frames: 2}}
	report.Kernels[0].Winner, report.Kernels[1].Winner, report.Kernels[2].Winner = want.Pose, want.Skin, wgsl.Shape{X: 40, Y: 1}
	if err := bench.Cache(cache).Save(&report); err != nil {
		t.Fatal(err)
	}
	if got, _ := bakedWith(t, "bake", model); got != want {
		t.Errorf("bake ran %+v", got)
	}
	if got, stderr := bakedWith(t, "bake", model, "--workgroup", "4x4/4"); got.Skin.String() != "4x4/4" || got.Pose != want.Pose || strings.Contains(stderr, "skin") {
		t.Errorf("with --workgroup, bake ran %+v and said %s", got, stderr)
	}
	particles := []string{"particles", "--count", "100", "--frames", "2"}
	if got, stderr := bakedWith(t, particles...); got.Particles.X != 40 || !strings.Contains(stderr, "saved: particles 40x1") {
		t.Errorf("particles ran %+v and said %s", got, stderr)
	}
	if got, stderr := bakedWith(t, append(particles, "--workgroup", "16")...); got.Particles.X != 16 || strings.Contains(stderr, "saved") {
		t.Errorf("with --workgroup, particles ran %+v and said %s", got, stderr)
	}

	files, _ := os.ReadDir(cache)
	for _, file := range files {
		gltftest.Write(t, cache, file.Name(), []byte("\x00damaged"))
	}
	if got, stderr := bakedWith(t, "bake", model); got != defaults || !strings.Contains(stderr, "is damaged") {
		t.Errorf("with a damaged cache, bake ran %+v and said %s", got, stderr)
	}
}

func TestBenchRefusesBadUsage(t *testing.T) {
	for args, message := range map[string]string{
		"--kernel keys": "pose, skin, particles", "--sizes 0": "--sizes", "--sizes 64,": "--sizes", "--time 0": "--time", "--time soon": "--time",
		"--json --csv": "one of them", "--plot a.pdf": ".svg or .png", "--plot missing/a.svg": "no folder", "--adapter cpu": "WebGPU",
		"a.glb b.glb": "one model", "missing.glb": "missing.glb",
		"--compare a.json": "at least two", "--compare a.json b.json": "a.json", "--compare a.json b.json --save": "--save",
	} {
		_, stderr := command(t, fault.Input, append([]string{"bench"}, strings.Fields(args)...)...)
		mentions(t, stderr, message)
	}
}
