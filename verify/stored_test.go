package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/testenv"
)

// The bakes in testdata/v1 are never made again: later releases must open them.
func TestVersion1BakesStillVerify(t *testing.T) {
	for name, kind := range map[string]vat.Kind{"vertex/rig": vat.KindVertex, "bone/rig": vat.KindBone, "particles/particles": vat.KindParticles} {
		path := testenv.Path(t, "testdata", "v1", name+vat.ManifestSuffix)
		if bake, err := vat.Open(path); err != nil || bake.Kind != kind {
			t.Fatalf("%s: got %+v, %v", name, bake, err)
		}
		if report, err := Stored(t.Context(), path, StoredOptions{}); err != nil || !report.Passed || report.Checked == 0 {
			t.Errorf("%s: got %+v, %v", name, report, err)
		}
	}
}

// copyOfVersion1 returns the folder of a copy, and its vertex bake's manifest.
func copyOfVersion1(t *testing.T) (dir, manifest string) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Path(t, "testdata", "v1"))); err != nil {
		t.Fatal(err)
	}
	return dir, filepath.Join(dir, "vertex", "rig"+vat.ManifestSuffix)
}

func TestTamperedManifestsFail(t *testing.T) {
	for want, tamper := range map[string]func(*vat.Manifest){
		"the position is off": func(m *vat.Manifest) { m.Textures.Position.Bias[1] += 0.005 },
		"bounding box is off": func(m *vat.Manifest) { m.Clips[0].Bounds.Max[2] -= 0.01 },
		"but in the source":   func(m *vat.Manifest) { m.Clips[0].Duration *= 2 },
		"its options ask for": func(m *vat.Manifest) { m.Clips[0].Index = 9 },
		"has no TEXCOORD_5":   func(m *vat.Manifest) { m.Lookup = "TEXCOORD_5" },
		"looks up 1":          func(m *vat.Manifest) { m.Lookup = "TEXCOORD_0" },
		"as in the source":    func(m *vat.Manifest) { m.Parts[0].Node = 0 },
		"has changed since":   func(m *vat.Manifest) { m.Inputs[0].SHA256 = strings.Repeat("0", 64) },
		"rig.position.0.exr":  func(m *vat.Manifest) { m.Checksums["rig.position.0.exr"] = vat.Checksum(1) },
	} {
		_, path := copyOfVersion1(t)
		bake, err := vat.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		tamper(&bake.Manifest)
		text, err := bake.Encode()
		if err == nil {
			err = os.WriteFile(path, text, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Stored(t.Context(), path, StoredOptions{}); err == nil || fault.KindOf(err) != fault.Check || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a failed check with %q", err, want)
		}
	}
}

func TestMovedSource(t *testing.T) {
	dir, manifest := copyOfVersion1(t)
	moved := filepath.Join(t.TempDir(), "rig.glb")
	if err := os.Rename(filepath.Join(dir, "rig.glb"), moved); err != nil {
		t.Fatal(err)
	}
	if _, err := Stored(t.Context(), manifest, StoredOptions{}); err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), "‹source›") {
		t.Errorf("got %v", err)
	}
	for _, source := range []string{moved, filepath.Dir(moved)} {
		report, err := Stored(t.Context(), manifest, StoredOptions{Source: source})
		if err != nil || report.Share != 1 {
			t.Fatalf("got %+v, %v", report, err)
		}
		// The tip of the arm is about 1.4 from its joint, and turns 22.5 degrees a frame.
		if off := report.Blend.WorstMM; off < 5 || off > 30 {
			t.Errorf("blending is off by %g mm", off)
		}
	}
}

func TestReferenceKnowsNothingOfTheGPUPath(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, banned := range []string{"vatbake/vatbake/bake\n", "vatbake/gpu\n", "vatbake/wgsl\n"} {
		if strings.Contains(string(imports), banned) {
			t.Errorf("verify imports %s", banned)
		}
	}
}
