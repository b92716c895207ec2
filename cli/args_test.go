package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func readTyped(text string) *commandLine {
	args := strings.Fields(text)
	return readCommandLine((&cli.App{Commands: commands()}).Command(args[0]), args[1:])
}

func setHome(t *testing.T, dir string) {
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
}

func TestArgumentsAreReadAsTheyAreMeant(t *testing.T) {
	setHome(t, "/home")
	for text, want := range map[string]string{
		"particles --count 0100 --seed 010 --frames=009":     "--count=100 --seed=10 --frames=9 --",
		"particles --count 1,000,000 --frames 1_000":         "--count=1000000 --frames=1000 --",
		"particles --count 1e5 --frames 1,000 --warmup 0":    "--count=100000 --frames=1000 --warmup=0 --",
		"particles --step 0,2 --drift -.5 --length 0,125":    "--step=0.2 --drift=-0.5 --length=0.125 --",
		"particles --length 1.000 --ply --loop NO":           "--length=1 --ply=last --loop=false --",
		"particles --count 0x10 --seed 0b11":                 "--count=16 --seed=3 --",
		"conform --seed 18446744073709551615":                "--seed=18446744073709551615 --",
		"bake --tangents false a --pow2 on --force=off":      "--tangents=false --pow2=true --force=false -- a",
		"bake --clip=--odd --clip -x --clip no -- --force":   "--clip=--odd --clip=-x --clip=no -- --force",
		"bake --engine three --engine Three -o a --output=a": "--engine=three --engine=three --output=a --output=a --",
		"preview --view -35,20 --clip ~/x":                   "--view=-35,20 --clip=~/x --",
		"bake ~/a ./~/b ~c --output=~/x --root=~":            "--output=/home/x --root=/home -- /home/a ./~/b ~c",
		"bake --animations=~/a":                              "--animations=/home/a --",
		"preview --source=~/a --sprite=~/b -o=~/c":           "--source=/home/a --sprite=/home/b --output=/home/c --",
		"conform --expect=~/a --junit=~/b --output=~/c":      "--expect=/home/a --junit=/home/b --output=/home/c --",
		"bench --plot=~/a.svg --compare ~/b -- ~/c":          "--plot=/home/a.svg --compare=true -- /home/b /home/c",
	} {
		if got := readTyped(text); got.err != nil || got.warnings != nil || strings.Join(got.spelled(), " ") != want {
			t.Errorf("%s gives %q, %v and %q; want %s", text, got.spelled(), got.err, got.warnings, want)
		}
	}
}

func TestAmbiguousArgumentsSayWhatIsWanted(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"bake a -o --force":                      "-o needs a value before --force",
		"bake a -o -f":                           "write -o=-f",
		"bake a --clip -o out":                   "--clip needs a value before -o",
		"bake a --clip --odd":                    "write --clip=--odd",
		"bake a --engine three --engine godot":   "bake once for each engine",
		"bake a --max-eror=2mm":                  `did you mean "--max-error"`,
		"bake a --max-size 4k":                   "write 4096 or 4000",
		"bake a --tangents=maybe":                "is not true or false",
		"bake a -o out --fps 1,000":              "write 1000 or 1.000",
		"bake a -o out --fps 0x10":               "is not a number",
		"particles --seed -1":                    "negative",
		"particles --count 1.000":                "if they mark thousands, write 1000",
		"particles --count 2,5":                  "is not a whole number",
		"particles --count 99999999999999999999": "is too large",
		"particles --length 1,500":               "write 1500 or 1.500",
		"particles --step 0x1p-2":                "is not a number",
		"particles --step nan":                   "is not a number",
		"particles -o out --grid 0x10":           "columns by rows",
		"preview a -o a.png --size 0x10":         "a size in pixels",
	} {
		stdout, stderr := command(t, fault.Input, append(strings.Fields(text), "--json")...)
		mentions(t, stderr, want)
		mentions(t, decoded[struct{ Error string }](t, stdout).Error, want)
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("%v were made", made)
	}
}

func TestNumbersWithinValuesAreDecimal(t *testing.T) {
	if width, height := (&typed{text: "010X1_000"}).sides(); width != 10 || height != 1000 {
		t.Errorf("got %dx%d", width, height)
	}
	if got, err := (&typed{text: "0,5mm"}).quantity(lengthUnits, ""); got != 0.0005 {
		t.Errorf("got %g, %v", got, err)
	}
	stdout, _ := command(t, 0, "bake", gltftest.Rig().Save(t), "-o", t.TempDir(), "--shard", "09/010")
	mentions(t, stdout, "0 baked")
}

func TestALaterValueWinsWithAWarning(t *testing.T) {
	stdout, stderr := command(t, 0, "inspect", gltftest.Rig().Save(t), "--fps", "30", "--fps", "10,0", "--json")
	mentions(t, stderr, `warning: --fps takes one value, so "10,0" replaces "30"`)
	if got := decoded[struct{ Files []inspection }](t, stdout).Files[0].Frames; got != 11 {
		t.Errorf("got %d frames", got)
	}
}

func TestAFileMayBeCalledLikeTheValueOfASwitch(t *testing.T) {
	t.Chdir(t.TempDir())
	gltftest.Write(t, ".", "on", nil)
	if got := readTyped("bake --force on"); !slices.Equal(got.names, []string{"on"}) || len(got.warnings) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestABakeGoesHomeAndItsClipsAreSuggested(t *testing.T) {
	model, home := gltftest.Rig().Save(t), t.TempDir()
	setHome(t, home)
	command(t, 0, "bake", model, "--output=~/x", "--adapter", "cpu")
	command(t, 0, "verify", filepath.Join(home, "x"))
	_, stderr := command(t, fault.Input, "preview", "~/x", "-o", "~/x.png", "--clip", "Wave")
	mentions(t, stderr, `did you mean "wave"?`)

	// More clips than the message lists.
	args := []string{"inspect", model, "--clip", "WAVE_19"}
	data, err := os.ReadFile(model)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 20 {
		args = append(args, "--animations", gltftest.Write(t, home, fmt.Sprintf("rig_%d%s", i, filepath.Ext(model)), data))
	}
	_, stderr = command(t, fault.Input, args...)
	mentions(t, stderr, `did you mean "wave_19"`, "and more")
}

func TestAPanicIsNotBadInput(t *testing.T) {
	err := surviving(t.Context(), func(context.Context) error { panic("planted") })
	if fault.KindOf(err) != fault.System || !strings.Contains(err.Error(), "planted") {
		t.Errorf("got %v", err)
	}
}
