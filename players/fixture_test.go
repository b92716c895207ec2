package players_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/players"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeBake runs a command that bakes, and opens its result.
func makeBake(t testing.TB, args ...string) *vat.Bake {
	t.Helper()
	dir := t.TempDir()
	var output bytes.Buffer
	if code := cli.Run(t.Context(), slices.Concat(args, []string{"-o", dir}), &output, &output); code != 0 {
		t.Fatalf("vatbake %v: exit code %d\n%s", args, code, &output)
	}
	manifests, err := vat.Find(dir)
	check(t, err)
	bake, err := vat.Open(manifests[0])
	check(t, err)
	return bake
}

// bakeCreature bakes two clips of the demo model at a low frame rate.
func bakeCreature(t *testing.T, flags ...string) *vat.Bake {
	t.Helper()
	model := testenv.Path(t, "testdata", "creature.glb")
	return makeBake(t, append([]string{"bake", model, "--clip", "Walk", "--clip", "Jump", "--fps", "5"}, flags...)...)
}

func bakeCreatureRig(t *testing.T, flags ...string) *vat.Bake {
	t.Helper()
	model := testenv.Path(t, "testdata", "creature.glb")
	return makeBake(t, append([]string{"bake", model, "--clip", "Walk", "--clip", "Jump", "--mode", "rig", "--max-error", "20mm"}, flags...)...)
}

// bakeSparks bakes particles in a cone so short that many are reborn.
func bakeSparks(t *testing.T, flags ...string) *vat.Bake {
	t.Helper()
	return makeBake(t, append([]string{"particles", "--count", "300", "--frames", "12", "--length", "3"}, flags...)...)
}

// filesFor returns the player of any engine for a bake, by the part of each
// file's name that follows the bake's.
func filesFor(t testing.TB, bake *vat.Bake, engine string) map[string]string {
	t.Helper()
	manifest := bake.Manifest
	manifest.Options.Engine = engine
	write := players.Files
	if bake.Rig != nil || bake.Topology != nil {
		write = players.UncheckedFiles
	}
	files, err := write(&manifest, bake.Name)
	check(t, err)
	texts := map[string]string{}
	for _, file := range files {
		texts[file.Name[len(bake.Name):]] = string(file.Data)
	}
	return texts
}

func readMesh(t testing.TB, bake *vat.Bake) *scene.Mesh {
	t.Helper()
	mesh, err := scene.ReadMesh(filepath.Join(bake.Dir, bake.Mesh))
	check(t, err)
	return mesh
}

func writeTemp(t *testing.T, name, text string) string {
	t.Helper()
	return gltftest.Write(t, t.TempDir(), name, []byte(text))
}

// runTool runs an outside program, and returns what it wrote to stdout.
func runTool(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Tool(t, name), args...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, output, &stderr)
	}
	return output
}

// edited replaces a text that must be there.
func edited(t testing.TB, text, from, to string) string {
	t.Helper()
	if !strings.Contains(text, from) {
		t.Fatalf("there is no %q to replace", from)
	}
	return strings.Replace(text, from, to, 1)
}
