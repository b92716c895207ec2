package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// particlesRun bakes into dir, and returns stdout and stderr.
func particlesRun(t *testing.T, dir, flags string) (string, string, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	err := execute(t.Context(), append([]string{"particles", "-o", dir}, strings.Fields(flags)...), &stdout, &stderr)
	return stdout.String(), stderr.String(), err
}

func TestParticlesRecordsEveryFlagAndVerifies(t *testing.T) {
	dir := t.TempDir()
	stdout, _, err := particlesRun(t, dir, "--json --name jet --grid 20x10 --spacing 0.05 --seed 0 --step 0.1 --drift 0 --frequency 2 --curl difference "+
		"--inlet-radius 1 --outlet-radius 3 --length 5 --wall scatter --frames 5 --fps 10 --substeps 2 --warmup 1 --loop --ply 4 "+
		"--position unorm16 --workgroup 32 --engine webgpu")
	var report bake.Report
	if err != nil || json.Unmarshal([]byte(stdout), &report) != nil {
		t.Fatalf("%v: %s", err, stdout)
	}
	stored, err := vat.Open(filepath.Join(dir, "jet.vat.json"))
	if err != nil {
		t.Fatal(err)
	}
	want := &vat.ParticleOptions{
		Count: 200, Grid: [2]int{20, 10}, Spacing: 0.05, Step: 0.1, Frequency: 2, Curl: "difference", Shape: "cone",
		InletRadius: 1, OutletRadius: 3, Length: 5, Wall: "scatter", SpreadInlet: true, Frames: 5, Substeps: 2, Warmup: 1, Loop: true, PLY: new(4),
	}
	if !reflect.DeepEqual(stored.Options.ParticleOptions, want) || stored.Clips[0].Duration != 0.4 || stored.MaxAge != 0.4 || len(stored.Player) == 0 {
		t.Errorf("the manifest is %+v with %+v", stored.Manifest, stored.Options.ParticleOptions)
	}
	if !report.Verify.Passed || report.Verify.Particles.Steps != 200*16 || report.Workgroups.Particles.X != 32 {
		t.Errorf("the report is %s", stdout)
	}
	var verified bytes.Buffer
	if err := execute(t.Context(), []string{"verify", dir}, &verified, &verified); err != nil ||
		!strings.Contains(verified.String(), "the loop closes") || !strings.Contains(verified.String(), "not the steps themselves") {
		t.Errorf("verify gave %v: %s", err, &verified)
	}
}

func TestParticlesPrintsItsCheckAndItsWarnings(t *testing.T) {
	for flags, want := range map[string][2]string{
		"--count 300":                 {"300 particles, 1 clip, 3 frames", ""},
		"--grid 9x9":                  {"of 162 steps", ""},
		"--count 9 --adapter cpu":     {"only packing was checked", "no GPU was used"},
		"--count 9 --verify off":      {"not checked", ""},
		"--grid 9x9 --spacing 1":      {"check passed", "the grid reaches"},
		"--count 9 --loop":            {"check passed", "reborn before the outlet"},
		"--count 9 --timings":         {"either branch", "find the range"},
		"--grid 9x9 --shape none":     {"check passed", ""},
		"--count 9 --position UNORM8": {"check passed", ""},
	} {
		stdout, stderr, err := particlesRun(t, t.TempDir(), "--frames 3 "+flags)
		if err != nil || !strings.Contains(stdout, want[0]) || !strings.Contains(stderr, want[1]) || want[1] == "" && strings.Contains(stderr, "warning") {
			t.Errorf("%s: got %v, %q and %q; want %q", flags, err, stdout, stderr, want)
		}
	}
}

func TestParticlesRefusesBadUsageBeforeWritingAnything(t *testing.T) {
	for flags, want := range map[string]string{
		"--count 0": "--count", "--count 99999999999": "--count", "--grid 5": "--grid", "--grid 0x5": "--grid",
		"--grid 99999x99999": "--grid", "--grid 3x3 --count 8": "--count is 8", "--spacing 1": "needs a --grid",
		"--grid 3x3 --spacing -1": "--spacing", "--seed 4294967296": "--seed", "--step NaN": "--step", "--step -1": "--step",
		"--drift Inf": "--drift", "--frequency 0": "--frequency", "--frequency 1e5": "noise cells", "--curl exact": "--curl",
		"--shape ball": "--shape", "--wall bounce": "--wall", "--length 0": "--length", "--inlet-radius -1": "--inlet-radius",
		"--outlet-radius 0": "--outlet-radius", "--frames 0": "--frames", "--frames 20000000": "frames", "--fps source": "--fps",
		"--fps 1e-300": "--fps", "--substeps 0": "--substeps", "--warmup -1": "--warmup", "--warmup 99999999 --substeps 99": "steps",
		"--frames 1 --loop": "--loop", "--ply 121": "--ply", "--max-size 16": "--max-size", "--name ../up": "name of a file",
		"--ply x": "number of a frame", "--ply -1": "--ply", "--grid 8x8 --inlet-radius 0": "an --inlet-radius of 0",
		"--verify some": "--verify", "--workgroup 9999": "workgroup", "--position f16 --container png": "--container", "effect.toml": "no such file",
		"--preset sparks --count 5": "belongs to the cone", "--preset spark": "--preset", "--max-error 1cm": "needs an effect", "a.toml b.toml": "one effect",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		if _, _, err := particlesRun(t, dir, flags); fault.KindOf(err) != fault.Input || !strings.Contains(message(err), want) {
			t.Errorf("%s: got %v, want bad input that mentions %q", flags, err, want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: the folder was made", flags)
		}
	}
}

func TestPLYTakesAnOptionalFrameAndGoesWithTheFlag(t *testing.T) {
	const small = "--adapter cpu --count 9 --frames 5 "
	dir := t.TempDir()
	cloud := filepath.Join(dir, "particles.ply")
	for flags, frame := range map[string]string{"--ply": "4", "--ply --loop": "4", "--ply 3 --loop": "3", "--ply=1": "1", "--ply 0": "0"} {
		_, _, err := particlesRun(t, dir, small+flags)
		if data, _ := os.ReadFile(cloud); err != nil || !bytes.Contains(data, []byte("frame "+frame+",")) {
			t.Errorf("%s: got %v and %.80q, want frame %s", flags, err, data, frame)
		}
		command(t, 0, "verify", dir)
	}
	_, _, err := particlesRun(t, dir, small)
	if _, statErr := os.Stat(cloud); err != nil || statErr == nil {
		t.Errorf("a bake without --ply gave %v, and the old point cloud %v", err, statErr)
	}
}

func TestAPrintedPresetBakesAsThePresetDoes(t *testing.T) {
	printed, _, err := particlesRun(t, t.TempDir(), "--preset sparks --print")
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "sparks.toml")
	if err := os.WriteFile(file, []byte(printed), 0o600); err != nil {
		t.Fatal(err)
	}
	var manifests []string
	for _, source := range []string{file, "--preset=sparks"} {
		dir := t.TempDir()
		_, _, err = particlesRun(t, dir, source+" --adapter cpu --fps 5 --verify off")
		if err != nil {
			t.Fatal(err)
		}
		manifest, err := os.ReadFile(filepath.Join(dir, "sparks.vat.json"))
		if err != nil {
			t.Fatal(err)
		}
		manifests = append(manifests, string(manifest))
	}
	if manifests[0] != manifests[1] {
		t.Errorf("got %s and %s", manifests[0], manifests[1])
	}
}
