package outdir

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/fault"
)

const manifestName = "Fox.vat.json"

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderWith(t *testing.T, content files) string {
	dir := t.TempDir()
	for name, text := range content {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func expectFiles(t *testing.T, dir string, want files) {
	t.Helper()
	got := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.IsDir() || strings.HasSuffix(name, scratchSuffix)) {
			data, _ := os.ReadFile(filepath.Join(dir, name)) // a scratch folder shows as empty
			got[name] = string(data)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds\n%v\nwant\n%v", got, want)
	}
}

func checksumOf(content string) string {
	return Checksum(crc32.Checksum([]byte(content), crc32.MakeTable(crc32.Castagnoli)))
}

// manifestOf records that every file was written as "old".
func manifestOf(player []string, pages ...string) string {
	sums := func(names []string) files {
		byName := files{}
		for _, name := range names {
			byName[name] = checksumOf("old")
		}
		return byName
	}
	text, _ := json.Marshal(map[string]any{
		"format": "vatbake", "player": player, "playerChecksums": sums(player), "checksums": sums(pages),
	})
	return string(text)
}

func commitAs(t *testing.T, stage *Stage, manifest string) (warnings []string) {
	t.Helper()
	warnings, err := stage.Commit(t.Context(), []byte(manifest))
	must(t, err)
	return warnings
}

func stageWith(t *testing.T, dir string, content files, sources ...string) *Stage {
	t.Helper()
	stage, err := NewFolder(dir, nil).Begin(manifestName, sources)
	must(t, err)
	t.Cleanup(stage.Abort)
	for name, text := range content {
		must(t, stage.WriteFile(name, []byte(text)))
	}
	return stage
}

func TestNothingChangesBeforeCommit(t *testing.T) {
	earlier := files{manifestName: manifestOf(nil, "Fox.0.exr"), "Fox.0.exr": "old"}
	dir := folderWith(t, earlier)
	stage := stageWith(t, dir, files{"Fox.0.exr": "new", "Fox.1.exr": "new"})
	stage.Abort()
	if _, err := stage.Commit(t.Context(), nil); err == nil || stage.WriteFile("Fox.2.exr", nil) == nil {
		t.Error("the stage still works after Abort")
	}
	expectFiles(t, dir, earlier)
}

func TestCommitRemovesOnlyWhatTheOldManifestListed(t *testing.T) {
	dir := folderWith(t, files{
		manifestName:  "\ufeff" + manifestOf([]string{"Fox.html", "Fox-player.js"}, "Fox.vat.glb", "Fox.0.exr", "Fox.1.exr", "Fox.extra.png"),
		"Fox.vat.glb": "old", "Fox.0.exr": "old", "Fox.1.exr": "old", "Fox.extra.png": "old", "Fox.html": "old", "Fox-player.js": "old",
		"Fox.1.exr.meta": "Unity", "Fox.1.exr.import": "Godot", "Fox.2.exr": "unlisted",
	})
	stage := stageWith(t, dir, files{"Fox.0.exr": "new"})
	commitAs(t, stage, "manifest")
	stage.Abort()
	expectFiles(t, dir, files{
		manifestName: "manifest", "Fox.0.exr": "new", "Fox.1.exr.meta": "Unity", "Fox.1.exr.import": "Godot", "Fox.2.exr": "unlisted",
	})
}

func TestTheOldManifestIsNotTrusted(t *testing.T) {
	want := files{
		"Fox.above.exr": "", "out/sub/Fox.0.exr": "", "out/notes.txt": "", "out/Fox.blend": "", "out/Fox.glb": "the source",
		"out/Wolf.0.exr": "", "out/Fox.folder.exr/inside": "",
		"out/Fox.v2.vat.json": manifestOf([]string{"Fox-player.js"}, "Fox.v2.0.exr"), "out/Fox.v2.0.exr": "", "out/Fox-player.js": "",
	}
	root := folderWith(t, want)
	dir := filepath.Join(root, "out")
	listed := []string{"../Fox.above.exr", filepath.Join(root, "Fox.above.exr"), "sub/Fox.0.exr", "notes.txt", "Fox.glb",
		"Wolf.0.exr", "Fox.folder.exr", "Fox.v2.vat.json", "Fox.v2.0.exr", "Fox-player.js", manifestName, "", ".", ".."}
	must(t, os.WriteFile(filepath.Join(dir, manifestName), []byte(manifestOf(listed, append(listed, "Fox.blend")...)), 0o666))
	commitAs(t, stageWith(t, dir, nil, filepath.Join(dir, "Fox.glb")), "new")
	want["out/"+manifestName] = "new"
	expectFiles(t, root, want)
}

func TestAnUnreadableOldManifestRemovesNothing(t *testing.T) {
	for _, old := range []string{"", `{"format": "vatbake", "mesh": "Fox.vat.glb"`, `{"format": "other", "mesh": "Fox.vat.glb"}`} {
		dir := folderWith(t, files{manifestName: old, "Fox.vat.glb": "old"})
		commitAs(t, stageWith(t, dir, nil), "new")
		expectFiles(t, dir, files{manifestName: "new", manifestName + ".~1~": old, "Fox.vat.glb": "old"})
	}
}

func TestRefusedDestinations(t *testing.T) {
	root := folderWith(t, files{"out/Fox.vat.glb": "source", "out/folder.png/inside": "", "Fox.png": "source"})
	dir := filepath.Join(root, "out")
	must(t, os.Symlink(dir, filepath.Join(root, "alias")))
	must(t, os.Link(filepath.Join(root, "Fox.png"), filepath.Join(dir, "linked.png")))
	sources := []string{filepath.Join(root, "alias", "Fox.vat.glb"), filepath.Join(root, "Fox.png")}
	stage := stageWith(t, dir, nil, sources...)
	for _, name := range []string{
		"Fox.vat.glb", "linked.png", "folder.png", "", ".", "..", "../x", "a/b", `a\b`, "/x", "a\x1b[2J", strings.Repeat("x", 256),
	} {
		if err := stage.WriteFile(name, nil); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("%q gave %v", name, err)
		}
	}
	must(t, stage.WriteFile("狐 1.png", nil))
	if stage.WriteFile("狐 1.png", nil) == nil || stage.WriteFile(manifestName, nil) == nil {
		t.Error("a name was used twice")
	}
	if _, err := NewFolder(dir, nil).Begin("Fox.vat.glb", sources); err == nil {
		t.Error("a manifest may replace a source")
	}
	for _, notFolder := range []string{"Fox.png", "Fox.png/sub"} {
		if _, err := NewFolder(filepath.Join(root, notFolder), nil).Begin(manifestName, nil); err == nil || fault.KindOf(err) != fault.Input {
			t.Errorf("the folder %s gave %v", notFolder, err)
		}
	}
}

func TestALinkIsKeptAndNotWrittenThrough(t *testing.T) {
	root := folderWith(t, files{"elsewhere": "mine", "out/keep": ""})
	must(t, os.Symlink(filepath.Join(root, "elsewhere"), filepath.Join(root, "out", "Fox.0.exr")))
	commitAs(t, stageWith(t, filepath.Join(root, "out"), files{"Fox.0.exr": "new"}), "")
	expectFiles(t, root, files{"elsewhere": "mine", "out/keep": "", "out/Fox.0.exr": "new", "out/Fox.0.exr.~1~": "mine", "out/" + manifestName: ""})
	_, err := os.Readlink(filepath.Join(root, "out", "Fox.0.exr.~1~"))
	must(t, err)
}

func TestAbortRemovesOnlyTheFoldersThatBeginMade(t *testing.T) {
	root := t.TempDir()
	stageWith(t, filepath.Join(root, "a", "b"), files{"Fox.0.exr": "new"}).Abort()
	stageWith(t, root, nil).Abort()
	if entries, err := os.ReadDir(root); err != nil || len(entries) > 0 {
		t.Errorf("left %v, %v", entries, err)
	}
}

func TestOnlyAKilledRunsScratchIsRemoved(t *testing.T) {
	dir := t.TempDir()
	running := stageWith(t, dir, files{"Fox.0.exr": "running"})
	killed := stageWith(t, dir, files{"Fox.1.exr": "killed"})
	must(t, killed.scratch.lock.Close()) // as the system does for a dead process
	commitAs(t, stageWith(t, dir, nil), manifestOf(nil))
	commitAs(t, running, "running")
	expectFiles(t, dir, files{manifestName: "running", "Fox.0.exr": "running"})
}

func TestBakesShareANewFolderWhileOthersAbort(t *testing.T) {
	for range 20 {
		dir, want := filepath.Join(t.TempDir(), "new", "out"), files{}
		var group errgroup.Group
		for i := range 12 {
			name, commits := fmt.Sprint(i%6), i >= 8
			if commits {
				want[name+manifestSuffix], want[name+".exr"] = name, name
			}
			group.Go(func() error {
				stage, err := NewFolder(dir, nil).Begin(name+manifestSuffix, nil)
				if err != nil {
					return err
				}
				defer stage.Abort()
				if err := stage.WriteFile(name+".exr", []byte(name)); err != nil || !commits {
					return err
				}
				_, err = stage.Commit(t.Context(), []byte(name))
				return err
			})
		}
		must(t, group.Wait())
		expectFiles(t, dir, want)
	}
}
