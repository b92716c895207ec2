package batch

import (
	"path/filepath"
	"slices"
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
		models, err := Discover([]string{filepath.Join(dir, "help.gltf"), dir, dir + "/a/../a"})
		if err != nil || !slices.Equal(names(models), want) {
			t.Errorf("got %v, %v", models, err)
		}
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
