package cli

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/cli/internal/preview"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// previewBakes returns a model, and a folder with its bake in mesh/ and one of
// particles in dust/.
func previewBakes(t *testing.T) (model, dir string) {
	model, dir = gltftest.Rig().Save(t), t.TempDir()
	command(t, 0, "bake", model, "-o", filepath.Join(dir, "mesh"), "--adapter", "cpu")
	command(t, 0, "particles", "-o", filepath.Join(dir, "dust"), "--adapter", "cpu", "--count", "50", "--frames", "7", "--warmup", "0")
	return model, dir
}

func TestPreviewWritesPictures(t *testing.T) {
	model, dir := previewBakes(t)
	mesh, moved := filepath.Join(dir, "mesh"), filepath.Join(dir, "moved.glb")
	if err := os.Rename(model, moved); err != nil {
		t.Fatal(err)
	}
	_, stderr := command(t, fault.Input, "preview", mesh, "--error", "-o", filepath.Join(dir, "heat.png"))
	mentions(t, stderr, "--source")

	for _, c := range []struct {
		args                  []string
		file                  string
		width, height, frames int
	}{
		{[]string{mesh, "--size", "40", "--clip", "wave", "--time", "500ms", "--view", "-20,10", "--zoom", "0.5"}, "new/still.PNG", 40, 40, 1},
		{[]string{mesh, "--size", "32x24", "--sheet"}, "sheet.png", 128, 72, 1},
		{[]string{mesh, "--size", "64x48", "--crowd", "3", "--fps", "4", "--colors", "16", "--lossy", "5"}, "crowd.gif", 64, 48, 4},
		{[]string{mesh, "--size", "64x48", "--error", "--source", moved, "--error-scale", "2mm"}, "heat.png", 64, 88, 1},
		{[]string{filepath.Join(dir, "dust"), "--size", "64x48", "--color", "0.5, 1, 0.5", "--particle-size", "0.5"}, "dust.gif", 64, 48, 5},
	} {
		output := filepath.Join(dir, c.file)
		stdout, _ := command(t, 0, append([]string{"preview", "-o", output, "--json", "--background", "#102030", "--no-ground"}, c.args...)...)
		report := decoded[preview.Report](t, stdout)
		if report.Width != c.width || report.Height != c.height || report.Frames != c.frames {
			t.Errorf("%s: the report is %+v", c.file, report)
		}
		data, err := os.ReadFile(output)
		if err != nil {
			t.Fatal(err)
		}
		picture, kind, err := image.Decode(strings.NewReader(string(data)))
		if err != nil || !strings.EqualFold("."+kind, filepath.Ext(output)) || picture.Bounds().Size() != image.Pt(c.width, c.height) {
			t.Fatalf("%s is a %s that is not as reported: %v", c.file, kind, err)
		}
		if corner := color.RGBAModel.Convert(picture.At(0, 0)); corner != (color.RGBA{0x10, 0x20, 0x30, 0xff}) {
			t.Errorf("%s has the background %v", c.file, corner)
		}
	}
}

func TestPreviewRefusesBadRequests(t *testing.T) {
	_, dir := previewBakes(t)
	t.Chdir(dir)
	for args, want := range map[string]string{
		"-o a.png":                                      "needs one bake",
		"mesh":                                          "-o FILE.png",
		"mesh -o a.jpg":                                 "-o FILE.png",
		". -o a.png":                                    "holds 2 bakes",
		"absent -o a.png":                               "absent",
		"mesh -o mesh/model.normal.0.png":               "choose another name",
		"mesh -o a.png --adapter cpu":                   "needs a WebGPU adapter",
		"mesh -o a.png --clip run":                      `it has 0 "wave"`,
		"mesh -o a.png --clip -1":                       "no clip",
		"mesh -o a.png --clip 0 --clip 0":               "--sheet or --crowd",
		"mesh -o a.png --clip 0 --clip 0 --crowd 1":     "fewer members",
		"mesh -o a.png --time -1":                       "not a time of 0 or more",
		"mesh -o a.png --time NaN":                      "not a time of 0 or more",
		"mesh -o a.gif --duration soon":                 "500ms",
		"mesh -o a.gif --duration 0s":                   "above 0",
		"mesh -o a.gif --duration 300h":                 "--duration",
		"mesh -o a.png --size 12x":                      "such as 640x480",
		"mesh -o a.png --size 9000":                     "from 16 to 8192",
		"mesh -o a.png --size 8192 --sheet":             "too large",
		"mesh -o a.gif --duration 1e6":                  "too large",
		"mesh -o a.png --crowd 0":                       "above 0",
		"mesh -o a.png --crowd -2":                      "--crowd is -2",
		"mesh -o a.png --crowd 2 --sheet":               "give one of them",
		"mesh -o a.png --crowd 2 --error":               "one model",
		"mesh -o a.png --sheet --time 1":                "takes no --time",
		"mesh -o a.png --view 10":                       "such as 35,20",
		"mesh -o a.png --view 0,91":                     "from -90 to 90",
		"mesh -o a.png --background red":                "not a colour",
		"mesh -o a.png --fps 10":                        "only apply to a GIF",
		"mesh -o a.gif --fps 60":                        "to 50",
		"mesh -o a.gif --colors 2":                      "from 4 to 256",
		"mesh -o a.png --error-scale 1mm":               "only apply with --error",
		"mesh -o a.png --color 1,1,1":                   "apply to particles",
		"dust -o a.png --color 1,-1,1":                  "--color is -1",
		"dust -o a.png --error":                         "applies to meshes",
		"dust -o a.png --crowd 2":                       "applies to meshes",
		"dust -o a.png --sprite mesh":                   "not a regular file",
		"dust -o a.png --sprite dust/particles.vat.glb": "not a PNG",
	} {
		_, stderr := command(t, fault.Input, append([]string{"preview"}, strings.Fields(args)...)...)
		mentions(t, stderr, want)
	}
	if left, _ := filepath.Glob("a.*"); len(left) > 0 {
		t.Errorf("refused requests wrote %v", left)
	}
}
