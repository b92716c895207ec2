//go:build unix

package outputs

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestASignalLeavesTheEarlierBake(t *testing.T) {
	p := newProject(t)
	p.bake()
	earlier := p.snapshot()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		running := p.startLongBake()
		must(t, running.cmd.Process.Signal(signal))
		running.expect(130, "")
		expectSame(t, p.snapshot(), earlier)
	}
	p.verify().expect(0, "")
}

func TestNohupKeepsABakeRunning(t *testing.T) {
	p := newProject(t)
	running := p.startLongBake("nohup")
	must(t, running.cmd.Process.Signal(syscall.SIGHUP))
	running.expect(0, "wrote")
}

func TestAnInterruptedFirstBakeLeavesNoFolder(t *testing.T) {
	p := newProject(t)
	running := p.startLongBake()
	must(t, running.cmd.Process.Signal(os.Interrupt))
	running.expect(130, "")
	if _, err := os.Stat(p.out); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder holds %v", p.snapshot().names())
	}
}

func TestAKillLeavesTheEarlierBakeAndTheNextRunCleansUp(t *testing.T) {
	p := newProject(t)
	p.bake()
	earlier := p.snapshot()
	for _, next := range [][]string{{"--force"}, nil} { // the second is skipped
		running := p.startLongBake()
		must(t, running.cmd.Process.Kill())
		running.expect(-1, "")
		visible := p.snapshot()
		maps.DeleteFunc(visible, func(name string, _ [32]byte) bool { return strings.HasPrefix(name, ".vatbake-") })
		expectSame(t, visible, earlier)
		p.verify().expect(0, "")

		p.bake(next...)
		expectSame(t, p.snapshot(), earlier)
	}
}

func TestAnotherRunLeavesARunningBakesFilesAlone(t *testing.T) {
	p := newProject(t)
	running := p.startLongBake()
	must(t, running.cmd.Process.Signal(syscall.SIGSTOP))
	staged := p.snapshot()
	p.bake()
	after := p.snapshot()
	for name := range staged {
		if _, kept := after[name]; !kept {
			t.Errorf("%s was removed", name)
		}
	}
	must(t, running.cmd.Process.Kill())
	running.expect(-1, "")
}

// A limit on file size makes writes fail part-way, as a full disk does.
func TestAFullDiskLeavesTheEarlierBake(t *testing.T) {
	p := newProject(t)
	p.bake()
	earlier := p.snapshot()
	// In blocks of 512 bytes: too small for the mesh, and then only for a page.
	for _, blocks := range []string{"20", "4000"} {
		limited := []string{"sh", "-c", `ulimit -f "$0" && MESA_SHADER_CACHE_DISABLE=true exec "$@"`, blocks}
		p.start(append(limited, bakeCommand("--compress", "none")...)...).expect(3, "file too large")
		expectSame(t, p.snapshot(), earlier)
	}
	p.verify().expect(0, "")
}

// A kill during the renames leaves new files under the old manifest.
func TestChecksumsExposeDamage(t *testing.T) {
	p := newProject(t)
	p.bake("--clip", "Jump")
	must(t, os.Rename(p.out, filepath.Join(p.dir, "newer")))
	p.bake()
	good := p.snapshot()
	page := filepath.Join(p.out, "creature.position.0.exr")
	for _, test := range []struct {
		name   string
		damage func() error
	}{
		{"creature.position.0.exr", func() error { return os.Rename(filepath.Join(p.dir, "newer", filepath.Base(page)), page) }},
		{"creature.position.0.exr", func() error { return os.Truncate(page, 0) }},
		{"creature.normal.0.png", func() error { return os.Remove(filepath.Join(p.out, "creature.normal.0.png")) }},
		{"creature.vat.glb", func() error { return flipLastBit(filepath.Join(p.out, "creature.vat.glb")) }},
	} {
		must(t, test.damage())
		p.verify().expect(1, test.name)
		p.bake() // which must not take the damaged bake for an up-to-date one
		after := p.snapshot()
		maps.DeleteFunc(after, func(name string, _ [32]byte) bool { return strings.HasSuffix(name, "~") })
		expectSame(t, after, good)
	}
}

func flipLastBit(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data[len(data)-1] ^= 1
	return os.WriteFile(path, data, 0o666)
}

func TestANewBakeRemovesOnlyItsOwnOldFiles(t *testing.T) {
	p := newProject(t)
	p.bake("--max-size", "128")
	if _, paged := p.snapshot()["creature.position.2.exr"]; !paged {
		t.Fatalf("the first bake should have three pages: %v", p.snapshot().names())
	}
	others := []string{"creature.normal.0.png.import", "creature.position.1.exr.meta", "creature.position.9.exr", "notes.txt"}
	for _, name := range others {
		must(t, os.WriteFile(filepath.Join(p.out, name), []byte(name), 0o666))
	}
	p.bake("--normal", "none")
	want := slices.Concat(others, []string{"creature.position.0.exr", "creature.vat.glb", "creature.vat.json"})
	slices.Sort(want)
	if got := p.snapshot().names(); !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
	p.verify().expect(0, "")
}

func TestASourceIsNeverOverwritten(t *testing.T) {
	p := newProject(t)
	must(t, os.Mkdir(p.out, 0o777))
	inTheWay := filepath.Join(p.out, "creature.vat.glb")
	copyFile(t, filepath.Join(p.dir, "creature.glb"), inTheWay)
	before := p.snapshot()
	p.start(bakeCommand("--force", "--animations", inTheWay)...).expect(2, "is a source")
	expectSame(t, p.snapshot(), before)

	// The model itself, reached through a link of another name.
	must(t, os.Remove(filepath.Join(p.dir, "creature.glb")))
	must(t, os.Symlink(inTheWay, filepath.Join(p.dir, "creature.glb")))
	p.start(bakeCommand("--force")...).expect(2, "is a source")
	expectSame(t, p.snapshot(), before)
}
