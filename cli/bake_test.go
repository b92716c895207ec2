package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// command runs a command line, and expects an exit code.
func command(t *testing.T, code fault.Kind, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	var got fault.Kind
	if err := execute(t.Context(), args, &out, &errs); err != nil {
		got = fault.KindOf(err)
		errs.WriteString(message(err))
	}
	if got != code {
		t.Fatalf("%q: exit code %d, want %d\n%s%s", args, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func decoded[T any](t *testing.T, text string) (document T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestBakeVerifyAndInspect(t *testing.T) {
	model, dir := gltftest.Rig().Save(t), t.TempDir()
	stdout, stderr := command(t, 0, "bake", "--fps", "10", model, "-o", dir, "--clip=wave", "--workgroup", "4x2/3", "--timings")
	mentions(t, stdout, "3 vertices, 1 clip, 11 frames", "check passed on 100%", "allowed", `clip "wave"`)
	mentions(t, stderr, "find the range", "compress")

	stdout, _ = command(t, 0, "verify", dir, "--json")
	if got := decoded[struct{ Bakes []verified }](t, stdout).Bakes; len(got) != 1 || !got[0].Passed || got[0].Verify.Checked != 33 {
		t.Errorf("got %s", stdout)
	}
	for _, args := range [][]string{{model, "--fps", "10"}, {dir}} {
		stdout, _ = command(t, 0, append([]string{"inspect", "--json"}, args...)...)
		got := decoded[struct{ Files []inspection }](t, stdout).Files[0]
		if got.TextureBytes != 3*11*12 || got.Textures[1].Height != 11 || got.Clips[0].Name != "wave" || got.Stored != (len(args) == 1) {
			t.Errorf("got %s", stdout)
		}
	}
	_, stderr = command(t, fault.Input, "bench", "--plot", filepath.Join(dir, "model.normal.0.png"))
	mentions(t, stderr, "is a file of a bake")
	stdout, _ = command(t, 0, "inspect", model)
	mentions(t, stdout, "2 joints", "body", "1 morph", "3x31")
}

func TestCPUSaysSoInOneLine(t *testing.T) {
	stdout, stderr := command(t, 0, "bake", gltftest.Rig().Save(t), "-o", t.TempDir(), "--adapter", "cpu")
	if mentions(t, stdout, "check passed"); strings.Contains(stdout, "only packing") {
		t.Errorf("stdout is %q", stdout)
	}
	if mentions(t, stderr, "no GPU was used, as --adapter cpu asks\n"); strings.Count(stderr, "GPU") != 1 || strings.Contains(stderr, "driver") {
		t.Errorf("stderr is %q", stderr)
	}
}

func TestBatchGoesOnAndSkipsWhatIsUnchanged(t *testing.T) {
	models, dir, rig := t.TempDir(), t.TempDir(), gltftest.Rig()
	rig.Set("images/0/uri", "skin.png")
	for _, folder := range []string{"a", "b"} {
		gltftest.Write(t, models, folder+"/hero.gltf", rig.Text("hero.bin"))
		gltftest.Write(t, models, folder+"/hero.bin", rig.Bin)
		gltftest.Write(t, models, folder+"/skin.png", gltftest.PNG(2))
	}
	expect := func(code fault.Kind, baked, skipped, failed int, flags ...string) string {
		t.Helper()
		stdout, stderr := command(t, code, append([]string{"bake", models, "-o", dir, "--json"}, flags...)...)
		if got := decoded[bakeSummary](t, stdout); got.Baked != baked || got.Skipped != skipped || got.Failed != failed {
			t.Errorf("%v: %d baked, %d skipped, %d failed", flags, got.Baked, got.Skipped, got.Failed)
		}
		return stderr
	}
	expect(0, 1, 0, 0, "--shard", "2/2")
	expect(0, 1, 1, 0)
	expect(0, 0, 2, 0, "--fps", "30", "--verify", "full")
	expect(0, 2, 0, 0, "--force")
	gltftest.Write(t, models, "a/skin.png", gltftest.PNG(3))
	expect(0, 1, 1, 0)
	gltftest.Write(t, dir, "b_hero.normal.0.png", []byte("damaged"))
	command(t, fault.Check, "verify", dir)
	mentions(t, expect(0, 1, 1, 0), "edited or damaged", "b_hero.normal.0.png")
	expect(0, 2, 0, 0, "--engine", "three")
	mentions(t, expect(0, 2, 0, 0, "--max-error", "5mm"), "add --engine three to keep it")
	expect(0, 0, 2, 0, "--max-error", "0.5cm")
	gltftest.Write(t, models, "a/broken.glb", []byte("glTF"))
	mentions(t, expect(fault.Input, 2, 0, 1, "--fps", "12"), "1 of 3 failed", "broken.glb")
	command(t, 0, "verify", dir)
}

func TestBadUsage(t *testing.T) {
	model, dir := gltftest.Rig().Save(t), filepath.Join(t.TempDir(), "out")
	for want, args := range map[string][]string{
		"not a command":    {"cook"},
		"needs a model":    {"bake", "-o", dir},
		"add -o DIR":       {"bake", model},
		"-o needs a value": {"bake", model, "-o"},
		"no flag --fast ":  {"bake", model, "-o", dir, "--fast"},
		"--fps":            {"bake", model, "-o", dir, "--fps", "0"},
		"such as 0.5mm":    {"bake", model, "-o", dir, "--max-error", "0.5"},
		"such as 4MiB":     {"bake", model, "-o", dir, "--max-bytes", "-4MiB"},
		"auto, full, off":  {"bake", model, "-o", dir, "--verify", "some"},
		"write 256":        {"bake", model, "-o", dir, "--workgroup", "0x4"},
		"does not fit":     {"bake", model, "-o", dir, "--workgroup", "100x100"},
		"no adapter match": {"bake", model, "-o", dir, "--adapter", "abacus"},
		"like 2/8":         {"bake", model, "-o", dir, "--shard", "3/2"},
		"holds no .gltf":   {"bake", t.TempDir(), "-o", dir},
		"1\ufffd[2J":       {"bake", model, "-o", dir, "--shard", "1\x1b[2J"},
		"needs a bake":     {"verify"},
	} {
		stdout, stderr := command(t, fault.Input, args...)
		if mentions(t, stderr, want); stdout != "" {
			t.Errorf("%q printed %s", args, stdout)
		}
	}
	stdout, _ := command(t, fault.Input, "verify", dir, "--json")
	mentions(t, decoded[struct{ Error string }](t, stdout).Error, "no such folder")
	if _, err := os.Stat(dir); err == nil {
		t.Error("bad usage made the output folder")
	}
}

func TestAdaptersListsADefault(t *testing.T) {
	stdout, _ := command(t, 0, "adapters")
	mentions(t, stdout, "(default)", "BACK END")
	stdout, _ = command(t, 0, "adapters", "--json")
	mentions(t, stdout, `"backend"`, `"vendor"`, `"textureSide"`, `"default": true`)
}

func TestBarShowsRateAndTimeLeft(t *testing.T) {
	mentions(t, barText(0.25, 5_000_000, "vertex-frames", 2*time.Second), "[######------------------]", "25%", "2.5M vertex-frames/s", "6s left")
}
