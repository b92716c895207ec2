package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/cli/internal/pose"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestPose(t *testing.T) {
	_, dir := previewBakes(t)
	t.Chdir(dir)
	stdout, _ := command(t, 0, "pose", "mesh", "--clip", "wave", "--time", "250ms", "-o", "new/a.OBJ", "--json")
	if r := decoded[pose.Report](t, stdout); r.Frame != 7.5 || r.Triangles != 1 || r.Clip != "wave" || r.File != "new/a.OBJ" {
		t.Errorf("got %+v", r)
	}
	stdout, _ = command(t, 0, "pose", "dust/particles.vat.json", "-o", "dust.ply")
	mentions(t, stdout, "50 points")
	_, stderr := command(t, 0, "pose", "mesh", "--time", "9", "-o", "end.ply")
	mentions(t, stderr, "ends at 1 s")

	command(t, 0, "particles", "-o", "cloud", "--adapter", "cpu", "--count", "5", "--frames", "2", "--ply", "1")
	for args, want := range map[string]string{
		"-o a.obj":                     "needs one bake",
		"mesh":                         "-o FILE.obj",
		"mesh -o a.stl":                "must end in .obj or .ply",
		". -o a.obj":                   "holds 3 bakes",
		"mesh -o a.obj --clip Wave":    `did you mean "wave"`,
		"mesh -o a.obj --time -1":      "not a time",
		"mesh -o a.obj --time 1e300":   "--time is 1e+300",
		"cloud -o cloud/particles.ply": "choose another name",
	} {
		_, stderr := command(t, fault.Input, append([]string{"pose"}, strings.Fields(args)...)...)
		mentions(t, stderr, want)
	}
	if left, _ := filepath.Glob("a.*"); len(left) > 0 {
		t.Errorf("refused requests wrote %v", left)
	}
}

func TestRecomputeNormalsFlag(t *testing.T) {
	model, dir := gltftest.Rig().Save(t), t.TempDir()
	_, stderr := command(t, 0, "bake", model, "-o", dir, "--adapter", "cpu")
	mentions(t, stderr, "add --recompute-normals")
	command(t, 0, "bake", model, "-o", dir, "--adapter", "cpu", "--recompute-normals")
	command(t, 0, "verify", dir)
	command(t, 0, "inspect", model, "--recompute-normals")
	manifest, _ := os.ReadFile(filepath.Join(dir, "model.vat.json"))
	mentions(t, string(manifest), `"recomputeNormals": true`)
}
