package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// ExpectGenerated fails unless a file is what the program in ./generate writes.
func ExpectGenerated(t *testing.T, file string) {
	t.Helper()
	made, err := exec.CommandContext(t.Context(), Tool(t, "go"), "run", "./generate").Output()
	if err != nil {
		t.Fatal(err)
	}
	committed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	// The first line has the command.
	_, made, _ = bytes.Cut(made, []byte("\n"))
	if _, committed, _ = bytes.Cut(committed, []byte("\n")); !bytes.Equal(made, committed) {
		t.Errorf("%s is stale: run go generate", file)
	}
}
