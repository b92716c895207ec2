package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vatbake/vatbake/fault"
)

// compared runs a comparison of a file with itself and with a good one. It must
// work or blame the input, and print nothing that could steer a terminal.
func compared(t *testing.T, good string, data []byte, name string, flags ...string) {
	dir := t.TempDir()
	paths := []string{filepath.Join(dir, "a.json"), filepath.Join(dir, "b.json")}
	for i, contents := range [][]byte{data, []byte(good)} {
		if err := os.WriteFile(paths[i], contents, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, other := range paths {
		for _, flag := range flags {
			var out strings.Builder
			err := execute(t.Context(), []string{name, "--compare", paths[0], other, flag}, &out, &out)
			if err != nil && fault.KindOf(err) != fault.Input {
				t.Fatalf("%s: %v", flag, err)
			}
			if text := out.String(); !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r") {
				t.Fatalf("%s prints %q", flag, text)
			}
			if err != nil {
				break
			}
		}
	}
}

func FuzzConformReports(f *testing.F) {
	const good = `{"format":"vatbake-conform","version":1,"seed":1,"adapters":[{"name":"A","backend":"gl","trust":"yes","cases":[
{"id":"float/add","verdict":"pass","worstUlp":0.5,"choices":{"rounding":"up"}},
{"id":"int/rem","verdict":"fail","expectedFailure":true,"reason":"1 of 9\nmore","failures":[{"input":"-1","bits":"0xff"}]}]}]}`
	f.Add([]byte(good))
	f.Add([]byte(strings.NewReplacer(`"A"`, `"\u001b[2J\r‹json›"`, "up", "<b>|", "0.5", "1e308").Replace(good)))
	f.Fuzz(func(t *testing.T, data []byte) {
		compared(t, good, data, "conform", "--format=table", "--format=markdown", "--format=html", "--json")
	})
}

func FuzzBenchReports(f *testing.F) {
	const good = `{"format":"vatbake-bench","version":1,"adapter":{"name":"A"},"kernels":[{"name":"skin","shader":"a","load":{"elements":9,"frames":2},
"candidates":[{"workgroup":"8x8","verified":true,"samples":[1,2,3,4,5,6,7,8]},{"workgroup":"64x1/4","verified":true,"samples":[0.5]},{"workgroup":"4"}]}]}`
	f.Add([]byte(good))
	f.Add([]byte(strings.NewReplacer(`"A"`, `"\u001b[2J\r"`, "0.5", "1e-15,1e15", ":9", ":9223372036854775807").Replace(good)))
	f.Fuzz(func(t *testing.T, data []byte) { compared(t, good, data, "bench", "--json=false", "--json") })
}
