package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify/conform"
)

// conform starts copies of the running program, which here is the test binary.
func init() {
	if slices.Contains(os.Args, "--"+conformChildFlag) {
		if execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// conformRun returns stdout, then stderr with the error, then the exit code.
func conformRun(t *testing.T, args ...string) (string, string, fault.Kind) {
	t.Helper()
	var stdout, stderr strings.Builder
	if err := execute(t.Context(), append([]string{"conform"}, args...), &stdout, &stderr); err != nil {
		return stdout.String(), stderr.String() + message(err), fault.KindOf(err)
	}
	return stdout.String(), stderr.String(), 0
}

func conformFile(t *testing.T, name, contents string) string {
	t.Helper()
	return gltftest.Write(t, t.TempDir(), name, []byte(contents))
}

// The bundled translator does not guard division, so this fails on every adapter.
const conformKnownFailure = "int/div-zero"

func TestConformExitsWithOneUnlessTheFailureIsExpected(t *testing.T) {
	args := []string{"--adapter", "0", "--run", conformKnownFailure, "--run", "int/add"}
	stdout, _, code := conformRun(t, args...)
	if code != fault.Check || !strings.Contains(stdout, "FAIL int/div-zero") || !strings.Contains(stdout, "allowed  7 (0x00000007)") {
		t.Errorf("exit %d:\n%s", code, stdout)
	}
	junit := filepath.Join(t.TempDir(), "junit.xml")
	expect := conformFile(t, "known.txt", conformKnownFailure+"\nint/add\nint/typo\n")
	stdout, stderr, code := conformRun(t, append(args, "--expect", expect, "--junit", junit)...)
	if code != 0 || !strings.Contains(stdout, "UNEXPECTED PASS int/add") || !strings.Contains(stderr, "int/typo") {
		t.Errorf("exit %d:\n%s%s", code, stdout, stderr)
	}
	if document, err := os.ReadFile(junit); err != nil || !strings.Contains(string(document), `tests="2" failures="0"`) {
		t.Errorf("JUnit: %s, %v", document, err)
	}
}

func TestConformRunsEveryAdapterAndComparesItsOwnReport(t *testing.T) {
	stdout, _ := command(t, 0, "conform", "--json", "--run", "float/add", "--seed", "7")
	report := decoded[conform.Report](t, stdout)
	if len(report.Adapters) != len(gpu.Adapters()) || report.Seed != 7 || report.Adapters[0].Trust != conform.Untested {
		t.Errorf("got %s", stdout)
	}
	saved, page := conformFile(t, "a.json", stdout), filepath.Join(t.TempDir(), "page.html")
	if table, _, code := conformRun(t, "--compare", saved, saved); code != 0 || !strings.Contains(table, "float/add") {
		t.Errorf("exit %d:\n%s", code, table)
	}
	conformRun(t, "--compare", saved, "-o", page)
	if text, err := os.ReadFile(page); err != nil || !strings.HasPrefix(string(text), "<!DOCTYPE html>") {
		t.Errorf("the page is %q, %v", text, err)
	}
}

func TestConformRefusesBadUsage(t *testing.T) {
	const saved = `{"adapters": [{"name": "A", "cases": [{"id": "a", "verdict": "pass"}]}]}`
	report, missing := conformFile(t, "a.json", saved), filepath.Join(t.TempDir(), "missing")
	for _, test := range []struct {
		message string
		args    []string
	}{
		{"cannot use --adapter cpu", []string{"--adapter", "cpu"}},
		{"no adapter matches", []string{"--adapter", "no such card"}},
		{"no case matches", []string{"--run", "nothing"}},
		{"bad pattern", []string{"--run", "("}},
		{"--timeout", []string{"--timeout", "0s"}},
		{"--expect", []string{"--expect", missing}},
		{"line 1", []string{"--expect", report}},
		{"no folder", []string{"--junit", filepath.Join(missing, "junit.xml")}},
		{"only with --compare", []string{report}},
		{"without --compare", []string{"--format", "html"}},
		{"needs reports", []string{"--compare"}},
		{"with --compare", []string{"--compare", report, "--seed", "2"}},
		{"not table, markdown or html", []string{"--compare", report, "--format", "pdf"}},
		{"also an input", []string{"--compare", report, "-o", report}},
		{"b.json: not a report", []string{"--compare", report, conformFile(t, "b.json", "{")}},
	} {
		if _, stderr, code := conformRun(t, test.args...); code != fault.Input || !strings.Contains(stderr, test.message) {
			t.Errorf("%v: exit %d, %s", test.args, code, stderr)
		}
	}
}

func TestConformFindsTheKnownFaultsAndNoOthers(t *testing.T) {
	known := testenv.Path(t, "docs", "conformance", "known-failures.txt")
	stdout, stderr, code := conformRun(t, "--expect", known, "--run", "^(float|vector|int|pack|round-trip|texture|loop)/")
	if code != 0 || stderr != "" {
		t.Errorf("exit %d: %s\n%s", code, stderr, stdout)
	}
	required := []string{conformKnownFailure, "loop/var-zeroed"}
	for _, adapter := range gpu.Adapters() {
		if strings.HasPrefix(adapter.Name, "llvmpipe") {
			required = append(required, "loop/long")
		}
		if adapter.Backend == "gl" {
			required = append(required, "int/rem-negative")
		}
	}
	for _, id := range required {
		if !strings.Contains(stdout, "fail "+id+": as expected") {
			t.Errorf("%s was not found:\n%s", id, stdout)
		}
	}
}
