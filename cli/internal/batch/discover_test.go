package batch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

func names(models []Model) (all []string) {
	for _, model := range models {
		all = append(all, model.Name)
	}
	return all
}

func TestNamesAreDistinctWhereverTheFolderIs(t *testing.T) {
	want := []string{"Fox_glb", "Fox_gltf", "a_hero", "a_hero_2", "b_c_HERO", "help"}
	for range 2 {
		dir := t.TempDir()
		for _, name := range []string{
			"a/hero.glb", "b/c/HERO.GLB", "a_hero.glb", "Fox.glb", "Fox.gltf", "help.gltf",
			"old.vat.glb", ".cache/x.glb", "._Fox.glb", "notes.txt",
		} {
			gltftest.Write(t, dir, name, nil)
		}
		models, _, err := Discover([]string{filepath.Join(dir, "help.gltf"), dir, dir + "/a/../a"}, "")
		if err != nil || !slices.Equal(names(models), want) {
			t.Errorf("got %v, %v", models, err)
		}
	}
}

func TestManyModelsOfOneNameAreNumbered(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a/b/c/x.glb", "a/b_c/x.glb", "a_b/c/x.glb", "a_b_c/x.glb", "a_b_c_x_3.glb"} {
		gltftest.Write(t, dir, name, nil)
	}
	models, _, err := Discover([]string{dir}, "")
	if want := []string{"a_b_c_x", "a_b_c_x_2", "a_b_c_x_3", "a_b_c_x_4", "a_b_c_x_5"}; err != nil || !slices.Equal(names(models), want) {
		t.Errorf("got %v, %v", models, err)
	}
}

func TestLinksAreFollowedOnceAndNothingIsLeftOutInSilence(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{
		"art/real/hero.glb", "art/avatar.VRM", "art/old.DAE", "art/real/hero.abc", "art/rock.obj", "art/lone.vat.glb",
		"art/done.vat.glb", "art/done.ply", "art/done.vat.json", "art/notes.txt", "library/tree.glb", "above.glb",
	} {
		gltftest.Write(t, dir, name, nil)
	}
	for link, target := range map[string]string{
		"art/alias": "real", "art/real/loop": "..", "art/up": "..", "art/props": "../library", "art/props2": "../library",
		"library/back": "../art", "art/gone": "nowhere",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	art, unread := filepath.Join(dir, "art"), []string{"old.DAE", "real/hero.abc", "rock.obj", "lone.vat.glb", "gone", "up"}
	for _, test := range []struct {
		arguments     []string
		root          string
		want, leftOut []string
	}{
		{[]string{art}, "", []string{"avatar.VRM", "real/hero.glb", "props/tree.glb"}, unread},
		{[]string{art, filepath.Join(dir, "library")}, "", []string{"avatar.VRM", "real/hero.glb", "../library/tree.glb"}, unread},
		{[]string{art}, art, []string{"avatar.VRM", "real/hero.glb"}, append(unread, "props")},
	} {
		models, warnings, err := Discover(test.arguments, test.root)
		if err != nil || !slices.EqualFunc(models, test.want, func(got Model, want string) bool { return got.Path == filepath.Join(art, want) }) {
			t.Errorf("%v gave %v, %v", test.arguments, models, err)
		}
		said := strings.Join(warnings, "\n")
		for _, name := range test.leftOut {
			if !strings.Contains(said, filepath.Join(art, name)) || strings.Contains(said, "done.") || strings.Contains(said, "notes.") {
				t.Errorf("want %s, and nothing of a bake, in\n%s", name, said)
			}
		}
	}
}

func TestASearchTakesAlembicAndNamesSequences(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"cloth.abc", "flag_01.obj", "flag_02.obj"} {
		gltftest.Write(t, dir, name, nil)
	}
	models, warnings, err := Discover([]string{dir}, "")
	if err != nil || !slices.Equal(names(models), []string{"cloth"}) || len(warnings) != 1 || !strings.Contains(warnings[0], "flag_####.obj: ") {
		t.Errorf("got %v, %q and %v", models, warnings, err)
	}
	if _, _, err := Discover([]string{"flag_01.obj", "flag_02.obj"}, ""); err == nil || !strings.Contains(err.Error(), "'flag_####.obj'") {
		t.Errorf("frames that a shell listed give %v", err)
	}
}

func TestShardsCoverEveryModelOnce(t *testing.T) {
	models := []Model{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}}
	for shard, want := range map[string][]string{"1/3": {"a", "d"}, "2/3": {"b", "e"}, "3/3": {"c"}, "7/8": nil} {
		if got, err := Shard(models, shard); err != nil || !slices.Equal(names(got), want) {
			t.Errorf("%s gave %v, %v", shard, got, err)
		}
	}
	for _, shard := range []string{"0/3", "4/3", "1", "1/0", "1/2/3", "a/b", "-1/2", ""} {
		if _, err := Shard(models, shard); err == nil {
			t.Errorf("%q is accepted", shard)
		}
	}
}
