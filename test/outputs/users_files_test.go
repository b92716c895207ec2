//go:build unix

package outputs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// run runs a command line whose words hold no spaces.
func (p project) run(line string) *process {
	return p.start(append([]string{program}, strings.Fields(line)...)...)
}

func (p project) expectFile(name string, want []byte) {
	p.t.Helper()
	if got, err := os.ReadFile(filepath.Join(p.dir, name)); err != nil || !slices.Equal(got, want) {
		p.t.Errorf("%s was lost or changed: %v", name, err)
	}
}

func TestEditedPlayersAndOwnFilesAreKept(t *testing.T) {
	p := newProject(t)
	const bake = "bake creature.glb -o out --clip Walk --fps 4 --adapter cpu --json"
	mine := func(name string) { gltftest.Write(t, p.out, name, []byte(name)) }
	mine("creature.vat.html")
	p.run(bake+" --engine three").expect(0, `is kept as creature.vat.html.~1~"`)
	mine("creature.vat.js")
	p.verify().expect(0, "")
	p.run(bake+" --engine three").expect(0, `"skipped": 1`)
	p.run(bake+" --engine babylon").expect(0, "warning: out/creature.vat.js was changed")
	mine("creature.vat.js")
	p.run(bake).expect(0, "creature.vat.js.~2~")
	mine("particles.ply")
	p.run("particles -o out --count 9 --frames 2 --ply --adapter cpu").expect(0, "warning: out/particles.ply was in the way")

	backups := []string{"creature.vat.html.~1~", "creature.vat.js.~1~", "creature.vat.js.~2~", "particles.ply.~1~"}
	for _, backup := range backups {
		p.expectFile("out/"+backup, []byte(strings.TrimSuffix(backup, filepath.Ext(backup))))
	}
	got := slices.DeleteFunc(p.snapshot().names(), func(name string) bool { return !strings.HasSuffix(name, "~") && !strings.HasSuffix(name, ".js") })
	if !slices.Equal(got, backups) {
		t.Errorf("the backups and scripts are %v", got)
	}
	p.verify().expect(0, "")
}

func TestABatchKeepsTheInputsOfAllItsModels(t *testing.T) {
	withImage := func(uri string) *gltftest.File {
		rig := gltftest.Rig()
		rig.Set("images/0/uri", uri)
		return rig
	}
	rig := gltftest.Rig()
	for name, test := range map[string]struct {
		model, input       string
		modelData, content []byte
	}{
		"model":        {"out/hero.vat.glb", "out/hero.vat.glb", rig.GLB(), rig.GLB()},
		"buffer":       {"other.gltf", "out/hero.position.0.exr", rig.Text("out/hero.position.0.exr"), rig.Bin},
		"image of GLB": {"other.vrm", "out/hero.normal.0.png", withImage("out/hero%2Enormal.0.png").GLB(), gltftest.PNG(2)},
	} {
		for _, shard := range []string{"1/1", "1/2"} {
			t.Run(name+" in shard "+shard, func(t *testing.T) {
				p := newProject(t)
				gltftest.Write(t, p.dir, "hero.glb", gltftest.Rig().GLB())
				gltftest.Write(t, p.dir, test.model, test.modelData)
				gltftest.Write(t, p.dir, test.input, test.content)
				p.run("bake hero.glb "+test.model+" -o out --adapter cpu --shard "+shard).expect(2, test.input+" is a source")
				p.expectFile(test.input, test.content)
			})
		}
	}
}

func TestAnObsoleteFileStaysWhileAnotherModelNeedsIt(t *testing.T) {
	p := newProject(t)
	p.bake()
	page := p.snapshot()["creature.normal.0.png"]
	rig := gltftest.Rig()
	rig.Set("images/0/uri", "out/creature.normal.0.png")
	gltftest.Write(t, p.dir, "other.glb", rig.GLB())
	p.run("bake creature.glb other.glb -o out --adapter cpu --fps 2 --normal none --shard 1/2").expect(0, "")
	if p.snapshot()["creature.normal.0.png"] != page {
		t.Error("the image is gone")
	}
}

func TestNoOtherCommandReplacesAnInputOrABake(t *testing.T) {
	p := newProject(t)
	p.bake("--engine", "godot")
	p.run("particles -o out --count 9 --frames 2 --adapter cpu").expect(0, "")
	gltftest.Write(t, p.out, "known.txt", nil)
	gltftest.Write(t, p.out, "report.json", nil)
	gltftest.Write(t, p.out, "skin.png", gltftest.PNG(2))
	rig := gltftest.Rig()
	rig.Set("images/0/uri", "out/skin.png")
	gltftest.Write(t, p.dir, "rig.glb", rig.GLB())
	must(t, os.Symlink("out/creature.position.0.exr", filepath.Join(p.dir, "link.xml")))
	before := p.snapshot()
	for line, says := range map[string]string{
		"conform --junit out/creature.vat.json":                                "a file of a bake",
		"conform --junit link.xml":                                             "a file of a bake",
		"conform --expect out/known.txt --junit out/known.txt":                 "an input",
		"conform --compare out/report.json -o out/creature.vat.gd":             "a file of a bake",
		"conform --compare out/report.json -o out/report.json":                 "an input",
		"preview out/particles.vat.json -o out/Creature.normal.0.png":          "a file of a bake",
		"preview out/particles.vat.json --sprite out/skin.png -o out/skin.png": "an input",
		"bench --plot out/creature.normal.0.png":                               "a file of a bake",
		"bench rig.glb --plot out/skin.png":                                    "an input",
	} {
		p.run(line).expect(2, says)
	}
	expectSame(t, p.snapshot(), before)
}

func TestFBXWorksWhereGLTFDoes(t *testing.T) {
	p := newProject(t)
	gltftest.Write(t, p.dir, "art/hero.FBX", fbxtest.Rig().Binary())
	gltftest.Write(t, p.dir, "walk.fbx", fbxtest.Rig().Text())
	p.run("inspect art/hero.FBX --animations walk.fbx").expect(0, "walk")
	for _, mode := range []string{"vertex", "rig"} {
		p.run("bake art -o "+mode+" --animations walk.fbx --root . --mode "+mode).expect(0, "")
		p.run("verify "+mode+"/hero.vat.json").expect(0, "")
	}
}

func TestABatchSaysWhatItLeavesOut(t *testing.T) {
	p := newProject(t)
	gltftest.Write(t, p.dir, "art/rock.dae", nil)
	p.run("bake art -o out --adapter cpu").expect(2, "warning: left out art/rock.dae")
	gltftest.Write(t, p.dir, "art/avatar.vrm", gltftest.Rig().GLB())
	p.run("bake art -o out --adapter cpu --json").expect(0, `"left out art/rock.dae`)
	p.run("verify out/avatar.vat.json").expect(0, "")
}
