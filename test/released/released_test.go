// Package released holds this tree against the latest release. `make compat`
// builds that, and names its folder in VATBAKE_RELEASE.
package released

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// A build is a source tree, with its program built in it.
type build string

// builds returns the release and this tree.
func builds(t *testing.T) (released, current build) {
	t.Helper()
	dir := os.Getenv("VATBAKE_RELEASE")
	if dir == "" {
		t.Skip("VATBAKE_RELEASE is not set; `make compat` sets it")
	}
	return build(testenv.Path(t, dir)), build(testenv.Path(t))
}

// run returns what a command prints on stdout. A failed check is a result too.
func (b build) run(t *testing.T, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(string(b), "vatbake"), args...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil && len(stdout) == 0 {
		t.Fatalf("%v: %v\n%s", command.Args, err, &stderr)
	}
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func demoModel(t *testing.T) string { return testenv.Path(t, "testdata", "creature.glb") }
