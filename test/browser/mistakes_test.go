package browser_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// mistake is a call of load, and then of play if there are arguments for it.
type mistake struct {
	Options object `json:"options"`
	Play    []any  `json:"play,omitempty"`
	want    string
}

func (e engine) makeMistakes(t *testing.T, bake baked, mistakes ...mistake) (messages, complaints []string) {
	t.Helper()
	complaints = e.call(t, "makeMistakes", object{"url": bake.url("js"), "mistakes": mistakes}, &messages)
	if len(messages) != len(mistakes) {
		t.Fatalf("%d answers to %d calls: %q", len(messages), len(mistakes), complaints)
	}
	return messages, complaints
}

func TestMistakesGetClearErrors(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := gltftest.Rig().Save(t)
		damaged := func(damage func(page string) error) object {
			bake := e.bake(t, model)
			check(t, damage(filepath.Join(bake.Dir, bake.Textures.Position.Files[0])))
			return object{"url": bake.url("json")}
		}
		bake := e.bake(t, model)
		mistakes := []mistake{
			{Options: object{"count": -1}, want: "count must be a whole number"},
			{Options: object{"count": 2}, Play: []any{2, 0}, want: "no instance 2"},
			{Options: object{}, Play: []any{0, "Wave"}, want: `no clip "Wave"`},
			{Options: object{}, Play: []any{0, 0, object{"mode": "loop"}}, want: "one of Mode"},
			{Options: object{"url": bake.url("glb")}, want: "not a version 1 manifest"},
			{Options: object{"url": engine("godot").bake(t, model).url("json")}, want: "not uncompressed KTX2; bake again with --engine"},
			// SwiftShader's textures end at 8192.
			{Options: object{"url": e.bake(t, model, "--fps", "9000", "--max-size", "16384").url("json")}, want: "--max-size 8192"},
			{Options: damaged(os.Remove), want: "status 404"},
			{Options: damaged(func(page string) error { return os.Truncate(page, 400) }), want: "cut short"},
			{Options: damaged(func(page string) error { return os.Truncate(page, 0) }), want: "not uncompressed KTX2"},
		}
		messages, _ := e.makeMistakes(t, bake, mistakes...)
		for i, m := range mistakes {
			if !strings.Contains(messages[i], m.want) {
				t.Errorf("%v %v: got %q, want %q", m.Options, m.Play, messages[i], m.want)
			}
		}
	})
}

// Left to itself, Babylon.js would fetch a decoder for the image from a CDN.
func TestBasisImagesNeedTheUsersDecoder(t *testing.T) {
	f := gltftest.Rig()
	f.Set("images/0", object{"uri": gltftest.DataURI("image/ktx2", []byte("\xabKTX 20\xbb\r\n\x1a\n"))})
	f.Set("textures/0", object{"extensions": object{"KHR_texture_basisu": object{"source": 0}}})
	f.Set("extensionsUsed", []string{"KHR_texture_basisu"})
	f.Set("extensionsRequired", []string{"KHR_texture_basisu"})
	eachEngine(t, func(t *testing.T, e engine) {
		messages, complaints := e.makeMistakes(t, e.bake(t, f.Save(t)), mistake{Options: object{}})
		want := map[engine]string{"three": "setKTX2Loader", "babylon": "KHR_texture_basisu is disabled"}[e]
		if !strings.Contains(messages[0], want) || strings.Contains(strings.Join(complaints, ""), "https:") {
			t.Errorf("got %q, want %q; complaints: %q", messages[0], want, complaints)
		}
	})
}

func TestFlagsThatWouldCorruptAreRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		for _, flag := range [][2]string{{"--container", "png"}, {"--container", "exr"}, {"--container", "vatz"}, {"--max-size", "32768"}} {
			err := e.run(t, t.TempDir(), "bake", gltftest.Rig().Save(t), flag[0], flag[1])
			if err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), flag[0]) {
				t.Errorf("%v: got %v, want bad input that names the flag", flag, err)
			}
		}
	})
}

func TestBabylonRefusesUVSetsThatItDrops(t *testing.T) {
	f := gltftest.Rig()
	f.Set("meshes/0/primitives/0/attributes/TEXCOORD_1", 1)
	f.Set("meshes/0/primitives/0/attributes/TEXCOORD_2", 1)
	f.Set("materials/0/emissiveTexture", object{"index": 0, "texCoord": 2})
	f.Set("animations/0/channels", f.Get("animations/0/channels").([]any)[:1]) // bones cannot hold its morph
	args := []string{"bake", f.Save(t), "--mode", "bone"}
	check(t, engine("three").run(t, t.TempDir(), args...))
	if err := engine("babylon").run(t, t.TempDir(), args...); err == nil || !strings.Contains(err.Error(), "TEXCOORD_6") {
		t.Errorf("got %v, want an error that names TEXCOORD_6", err)
	}
}

func TestDisposeFreesEverything(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		scene := take{URL: e.bake(t, gltftest.Rig().Save(t)).url("js"), View: signsView}
		var held [2]int
		refuseComplaints(t, e.call(t, "countResources", scene, &held))
		if held[0] == 0 || held[1] != 0 {
			t.Errorf("the player held %d resources, and %d after dispose()", held[0], held[1])
		}
	})
}
