package players_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/players"
)

var shaderEngines = []string{"godot", "unity", "unreal", "webgpu"}

func TestConfigureRefusesWhatAnEngineCorrupts(t *testing.T) {
	for _, test := range []struct {
		options vat.Options
		remedy  string
	}{
		{vat.Options{Engine: "blender"}, "godot, "},
		{vat.Options{Engine: "godot", Position: vat.Unorm16}, "split16"},
		{vat.Options{Engine: "godot", Container: "ktx2"}, "exr or png"},
		{vat.Options{Engine: "unity", Position: vat.Unorm16}, "split16"},
		{vat.Options{Engine: "unity", MaxSize: 16385}, "16384"},
		{vat.Options{Engine: "unreal", Position: vat.F32Bytes}, "f16, f32, unorm8, split16"},
		{vat.Options{Engine: "unreal", Normal: vat.AG8}, "oct8"},
		{vat.Options{Engine: "unreal", Normal: vat.XY8, Spare: "_AO"}, "oct8"},
		{vat.Options{Engine: "unity", ParticleOptions: &vat.ParticleOptions{Count: 1<<18 + 1}}, "‹engine› webgpu"},
		{vat.Options{Engine: "webgpu", Container: "exr"}, "ktx2"},
		{vat.Options{Engine: "webgpu", Compress: "best"}, "‹compress› none"},
		{vat.Options{Engine: "webgpu", MaxSize: 16384}, "8192"},
	} {
		err := players.Configure(&test.options, vat.KindVertex)
		if err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), test.remedy) {
			t.Errorf("%+v: got %v, want bad input that names %q", test.options, err, test.remedy)
		}
	}
}

func TestConfigureFillsInOnlyWhatIsNeeded(t *testing.T) {
	for _, test := range []struct {
		options             vat.Options
		container, compress string
	}{
		{vat.Options{}, "", ""},
		{vat.Options{Engine: "godot", Position: vat.F32Bytes, Normal: vat.AG8}, "", ""},
		{vat.Options{Engine: "unity", Container: "png", Compress: "best"}, "png", "best"},
		{vat.Options{Engine: "unreal", Normal: vat.XY8, MaxSize: 16384}, "", ""},
		{vat.Options{Engine: "webgpu", Position: vat.Unorm16}, "ktx2", "none"},
	} {
		for range 2 {
			check(t, players.Configure(&test.options, vat.KindVertex))
			if test.options.Container != test.container || test.options.Compress != test.compress {
				t.Errorf("got %+v, want container %q and compression %q", test.options, test.container, test.compress)
			}
		}
	}
}

func TestNamesNeverReachCode(t *testing.T) {
	const marker = "payload"
	const hostile = "\"'`*/\\\n</script>{{.}}${" + marker + "}%s\u2028"
	model := writeStretchedModel(t, hostile, hostile)
	bake := makeBake(t, "bake", model, "--engine", "unreal")
	runUnrealScript(t, bake)
	for _, engine := range shaderEngines {
		manifest := bake.Manifest
		manifest.Options.Engine = engine
		files, err := players.Files(&manifest, hostile)
		check(t, err)
		for _, file := range files {
			// Unity's identifier keeps the letters and digits of the bake's name.
			if strings.Contains(unityID.ReplaceAllString(string(file.Data), ""), marker) {
				t.Errorf("%s: %q holds a name", engine, file.Name)
			}
		}
	}
}

var unityID = regexp.MustCompile(`\bVat_[A-Za-z0-9_]*_[0-9a-f]{8}`)

func TestBakesDoNotClash(t *testing.T) {
	vertex, bone := bakeStretched(t), bakeStretched(t, "--mode", "bone")
	seen := map[string]bool{}
	for _, bake := range []vat.Bake{
		*vertex, *bone, {Manifest: vertex.Manifest, Name: "a-b"}, {Manifest: vertex.Manifest, Name: "a b"},
		{Manifest: vertex.Manifest, Name: "狐"}, {Manifest: vertex.Manifest, Name: "狼"},
	} {
		bake.Options.Engine = "unity"
		files, err := players.Files(&bake.Manifest, bake.Name)
		check(t, err)
		id := string(unityID.Find(files[0].Data))
		for _, file := range files {
			if !strings.HasPrefix(file.Name, bake.Name+".") || !strings.Contains(string(file.Data), id) {
				t.Errorf("%s is not named after its bake, or lacks %s", file.Name, id)
			}
		}
		if id == "" || seen[id] {
			t.Errorf("%q has the identifier %q, which is not its own", bake.Name, id)
		}
		seen[id] = true
	}
}

func TestFilesRefuseTooManyUVSets(t *testing.T) {
	manifest := bakeStretched(t).Manifest
	manifest.Lookup = "TEXCOORD_8"
	for _, engine := range shaderEngines {
		manifest.Options.Engine = engine
		_, err := players.Files(&manifest, "a")
		if refused := err != nil && fault.KindOf(err) == fault.Input; refused == (engine == "webgpu") {
			t.Errorf("%s: got %v", engine, err)
		}
	}
}

func TestCardLimitIsTheBakers(t *testing.T) {
	flags := []string{"particles", "--frames", "2", "--warmup", "0", "--adapter", "cpu", "--count"}
	makeBake(t, append(flags, "262144", "--engine", "godot")...)
	if bake := makeBake(t, append(flags, "262145", "--engine", "webgpu")...); bake.Mesh != "" {
		t.Error("the baker writes cards for more particles than the editors' players accept")
	}
}
