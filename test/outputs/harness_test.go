//go:build unix

// Package outputs tests what the vatbake process leaves on the disk.
package outputs

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	// The import makes `go test` run these again whenever the program changes.
	_ "github.com/vatbake/vatbake/cli"
	"github.com/vatbake/vatbake/internal/testenv"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "vatbake-outputs")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = filepath.Join(dir, "vatbake")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A project is a folder that holds creature.glb, and bakes it to out.
type project struct {
	t        *testing.T
	dir, out string
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{t: t, dir: t.TempDir()}
	p.out = filepath.Join(p.dir, "out")
	copyFile(t, testenv.Path(t, "testdata", "creature.glb"), filepath.Join(p.dir, "creature.glb"))
	return p
}

func copyFile(t *testing.T, from, to string) {
	data, err := os.ReadFile(from)
	must(t, err)
	must(t, os.WriteFile(to, data, 0o666))
}

// A process is a running command. It ends with the test at the latest.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	output bytes.Buffer
	done   chan struct{}
}

func (p project) start(command ...string) *process {
	running := &process{t: p.t, cmd: exec.CommandContext(p.t.Context(), command[0], command[1:]...), done: make(chan struct{})}
	running.cmd.Dir, running.cmd.Stdout, running.cmd.Stderr = p.dir, &running.output, &running.output
	must(p.t, running.cmd.Start())
	go func() {
		_ = running.cmd.Wait() // expect looks at the exit code
		close(running.done)
	}()
	return running
}

// expect waits for an exit code, which is -1 for a kill, and some output.
func (r *process) expect(code int, says string) {
	r.t.Helper()
	<-r.done
	if got := r.cmd.ProcessState.ExitCode(); got != code || !strings.Contains(r.output.String(), says) {
		r.t.Fatalf("%v: want exit code %d and the words %q; got %d and\n%s", r.cmd.Args, code, says, got, &r.output)
	}
}

func bakeCommand(flags ...string) []string {
	return append([]string{program, "bake", "creature.glb", "-o", "out"}, flags...)
}

// bake makes a small bake.
func (p project) bake(flags ...string) {
	p.t.Helper()
	p.start(bakeCommand(append([]string{"--clip", "Walk", "--fps", "8"}, flags...)...)...).expect(0, "")
}

func (p project) verify() *process { return p.start(program, "verify", "out") }

// startLongBake returns a bake that has begun to write its positions. It runs
// under the wrapper command, if there is one.
func (p project) startLongBake(wrapper ...string) *process {
	p.t.Helper()
	running := p.start(append(wrapper, bakeCommand("--fps", "900", "--compress", "best")...)...)
	for {
		pages, err := filepath.Glob(filepath.Join(p.out, ".vatbake-*", "*.exr"))
		must(p.t, err)
		for _, page := range pages {
			if info, err := os.Stat(page); err == nil && info.Size() > 0 {
				return running
			}
		}
		select {
		case <-running.done:
			p.t.Fatalf("the bake ended before it was seen writing:\n%s", &running.output)
		case <-time.After(time.Millisecond):
		}
	}
}

// A snapshot holds the hash of each file in out. A folder has that of no bytes.
type snapshot map[string][sha256.Size]byte

func (p project) snapshot() snapshot {
	entries, err := os.ReadDir(p.out)
	must(p.t, err)
	files := snapshot{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(p.out, entry.Name()))
		files[entry.Name()] = sha256.Sum256(data)
	}
	return files
}

func (s snapshot) names() []string { return slices.Sorted(maps.Keys(s)) }

func expectSame(t *testing.T, got, want snapshot) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("names or contents differ: got %v, want %v", got.names(), want.names())
	}
}
