package outdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/fault"
)

func TestOnlyKnownBytesAreReplaced(t *testing.T) {
	const page, player, settings = "Fox.0.png", "Fox.vat.cs", "Fox.0.png.import"
	const released = `{"format": "vatbake", "player": ["Fox.vat.cs"]}`
	const imported = "[remap]\r\nuid=\"uid://b\"\r\n\r\n[params]\r\nmode=0"
	ourSettings, compressed := files{settings: "[remap]\n\n[params]\nmode=0\n"}, strings.Replace(imported, "mode=0", "mode=02", 1)
	earlier, large := manifestOf([]string{player, settings}, page), strings.Repeat("x", 200_000)
	long := strings.Repeat("狐", 84) + ".js"
	for name, test := range map[string]struct {
		before, staged files
		besides        files // what the folder then holds beside the staged files, or in their place
		warns          string
	}{
		"untouched":            {files{manifestName: earlier, page: "old", player: "old"}, files{page: "new", player: "new"}, nil, ""},
		"edited":               {files{manifestName: earlier, player: "mine"}, files{player: "old"}, files{player + ".~1~": "mine"}, "was changed"},
		"painted over":         {files{manifestName: earlier, page: "mine"}, files{page: "new"}, files{page + ".~1~": "mine"}, "was changed"},
		"edited, not needed":   {files{manifestName: earlier, player: "mine", page: "old"}, nil, files{player + ".~1~": "mine"}, "was changed"},
		"never listed":         {files{player: "old"}, files{player: "new"}, files{player + ".~1~": "old"}, "in the way"},
		"no manifest, equal":   {files{page: large}, files{page: large}, nil, ""},
		"longer":               {files{page: large + "y"}, files{page: large}, files{page + ".~1~": large + "y"}, "in the way"},
		"own manifest":         {files{manifestName: `{"mine": 1}`}, nil, files{manifestName + ".~1~": `{"mine": 1}`}, "in the way"},
		"released, equal":      {files{manifestName: released, player: "old"}, files{player: "old"}, nil, ""},
		"released, differs":    {files{manifestName: released, player: "old"}, files{player: "new"}, files{player + ".~1~": "old"}, "no checksum"},
		"released, not needed": {files{manifestName: released, player: "old"}, nil, files{player + ".~1~": "old"}, "no checksum"},
		"backup exists": {
			files{player: "second", player + ".~1~": "first"}, files{player: "new"},
			files{player + ".~1~": "first", player + ".~2~": "second"}, player + ".~2~",
		},
		"longest name":        {files{long: "mine"}, files{long: "new"}, files{strings.Repeat("狐", 83) + ".~1~": "mine"}, "in the way"},
		"imported by Godot":   {files{manifestName: earlier, settings: imported}, ourSettings, files{settings: imported}, ""},
		"compressed by Godot": {files{manifestName: earlier, settings: compressed}, ourSettings, files{settings + ".~1~": compressed}, "was changed"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, test.before)
			warnings := commitAs(t, stageWith(t, dir, test.staged), "new")
			want := files{manifestName: "new"}
			maps.Copy(want, test.staged)
			maps.Copy(want, test.besides)
			expectFiles(t, dir, want)
			if len(warnings) != min(len(test.warns), 1) || !strings.Contains(strings.Join(warnings, ""), test.warns) {
				t.Errorf("the warnings are %q, want %q", warnings, test.warns)
			}
		})
	}
}

func TestAFileOfAnotherBakeIsNotMoved(t *testing.T) {
	before := files{"Renamed.VAT.json": manifestOf(nil, "Fox.0.exr"), "Fox.0.exr": "old"}
	dir := folderWith(t, before)
	stage := stageWith(t, dir, files{"Fox.0.exr": "new"})
	if _, err := stage.Commit(t.Context(), nil); err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), "Renamed.VAT.json") {
		t.Errorf("got %v", err)
	}
	stage.Abort()
	expectFiles(t, dir, before)
}

func TestAFailedRenameIsUndone(t *testing.T) {
	for _, manifest := range []string{manifestOf([]string{"Fox.js"}, "Fox.0.exr", "Fox.1.exr"), "mine"} {
		for _, failing := range []string{"Fox.0.exr", "Fox.js", "Fox.2.exr"} {
			before := files{manifestName: manifest, "Fox.0.exr": "old", "Fox.1.exr": "old", "Fox.js": "mine"}
			dir := folderWith(t, before)
			stage := stageWith(t, dir, nil)
			for _, name := range []string{"Fox.0.exr", "Fox.js", "Fox.2.exr"} {
				must(t, stage.WriteFile(name, []byte("new")))
			}
			must(t, os.Remove(filepath.Join(stage.scratch.dir, failing))) // so that its rename fails
			if _, err := stage.Commit(t.Context(), []byte("new")); err == nil {
				t.Error("Commit succeeded")
			}
			stage.Abort()
			expectFiles(t, dir, before)
		}
	}
}

func TestACommitWaitsForItsTurnUntilInterrupted(t *testing.T) {
	dir := t.TempDir()
	paused := NewFolder(dir, nil).commitLock(strings.ToUpper(manifestName))
	must(t, paused.wait(t.Context()))
	stage := stageWith(t, dir, files{"Fox.0.exr": "new"})
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := stage.Commit(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	stage.Abort()
	expectFiles(t, dir, files{filepath.Base(paused.Path()): ""})

	must(t, paused.Close()) // as the system does for a dead process
	NewFolder(dir, nil).Tidy(manifestName)
	expectFiles(t, dir, nil)
}

func TestBakesOfOneNameNeverMix(t *testing.T) {
	for range 10 {
		dir := t.TempDir()
		var group errgroup.Group
		bakes := map[string]files{} // by manifest
		for run := range 6 {
			bake, sums := files{}, files{}
			for page := range 20 + run {
				name := fmt.Sprintf("Fox.%d.exr", page)
				bake[name], sums[name] = fmt.Sprint(run), checksumOf(fmt.Sprint(run))
			}
			manifest, err := json.Marshal(listing{Format: "vatbake", Checksums: sums})
			must(t, err)
			stage := stageWith(t, dir, bake)
			bake[manifestName], bakes[string(manifest)] = string(manifest), bake
			group.Go(func() error {
				_, err := stage.Commit(t.Context(), manifest)
				return err
			})
		}
		must(t, group.Wait())
		last, err := os.ReadFile(filepath.Join(dir, manifestName))
		must(t, err)
		expectFiles(t, dir, bakes[string(last)])
	}
}
