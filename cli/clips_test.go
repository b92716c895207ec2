package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// inProject changes to a folder with art/hero.glb, and three files in art/clips.
func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("art/clips", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"hero.glb", "clips/die.glb", "clips/run.glb", "clips/walk.glb"} {
		gltftest.Write(t, "art", name, gltftest.Rig().GLB())
	}
}

func TestAShellsPatternAfterAnimationsIsExplained(t *testing.T) {
	inProject(t)
	clips, advice := []string{"--animations", "art/clips/die.glb", "art/clips/run.glb", "art/clips/walk.glb"}, "write --animations "+filepath.Join("art", "clips")
	for _, args := range [][]string{append([]string{"bake", "-o", "out", "art/hero.glb"}, clips...), append(append([]string{"inspect"}, clips...), "art/hero.glb")} {
		_, stderr := command(t, fault.Input, args...)
		mentions(t, stderr, "run.glb is taken for a model", advice)
	}
	_, stderr := command(t, 0, append([]string{"inspect", "art/hero.glb"}, clips[:3]...)...)
	mentions(t, stderr, advice)
}

func TestEditedClipsAreRecordedAndFoundAgain(t *testing.T) {
	inProject(t)
	args := []string{"bake", "art", "-o", "out", "--adapter", "cpu", "--animations", "art/clips", "--animations", "Jog=art/clips/run.glb", "--clip", "Half=Jog@0..0.5s", "--clip", "w*", "--close-loop", "Half"}
	stdout, _ := command(t, 0, args...)
	mentions(t, stdout, "hero: 3 vertices, 3 clips", "run.glb: matched 2 of its nodes")
	manifest, _ := os.ReadFile("out/hero.vat.json")
	mentions(t, string(manifest), `"../art/clips"`, `"Jog=../art/clips/run.glb"`, `"Half=Jog@0..0.5s"`, `"closeLoops"`)
	stdout, _ = command(t, 0, args...)
	mentions(t, stdout, "skipped")
	if err := os.Rename("art", "moved"); err != nil {
		t.Fatal(err)
	}
	command(t, 0, "verify", "out", "--source", "moved")
	command(t, 0, "preview", "out", "--source", "moved", "--error", "--size", "32", "-o", "heat.png")
	gltftest.Write(t, "moved/clips", "wade.glb", gltftest.Rig().GLB())
	command(t, fault.Check, "verify", "out", "--source", "moved")
}

func TestInspectListsJoints(t *testing.T) {
	model := gltftest.Rig().Save(t)
	stdout, _ := command(t, 0, "inspect", model, "--json")
	joints := decoded[struct{ Files []inspection }](t, stdout).Files[0].Source.Skeleton
	if len(joints) != 2 || joints[0].Parent != -1 || joints[1].Parent != joints[0].Node {
		t.Fatalf("got %+v", joints)
	}
	stdout, _ = command(t, 0, "inspect", model)
	mentions(t, stdout, "JOINT", joints[0].Name, joints[1].Name)
}
