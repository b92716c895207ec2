package cli

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// Windows PowerShell redirects output to UTF-16, and Notepad may add a byte-order mark.
func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	rig, dir := gltftest.Rig(), t.TempDir()
	rig.Set("animations/0/name", "走る")
	model := rig.Save(t)
	command(t, 0, "bake", model, "-o", dir, "--adapter", "cpu")
	manifest, err := os.ReadFile(filepath.Join(dir, "model.vat.json"))
	if err != nil {
		t.Fatal(err)
	}
	sweep, _ := quickBench(t, model, "--kernel", "pose", "--json")
	failing := []string{"conform", "--adapter", "0", "--run", conformKnownFailure}
	cases, _ := command(t, fault.Check, append(failing, "--json")...)

	for name, saved := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			save := func(file, text string) string {
				data, err := saved.NewEncoder().Bytes([]byte(text))
				if err != nil {
					t.Fatal(err)
				}
				return gltftest.Write(t, dir, file, data)
			}
			stdout, _ := command(t, 0, "conform", "--compare", save("cases.json", cases))
			mentions(t, stdout, conformKnownFailure)
			stdout, _ = command(t, 0, append(failing, "--expect", save("known.txt", conformKnownFailure+" # 既知\r\n"))...)
			mentions(t, stdout, "as expected")
			stdout, _ = command(t, 0, "bench", "--compare", save("a.json", sweep), save("b.json", sweep))
			mentions(t, stdout, "loses least")
			stdout, _ = command(t, 0, "inspect", save("model.vat.json", string(manifest)))
			mentions(t, stdout, "走る")
			stdout, _ = command(t, 0, "verify", dir)
			mentions(t, stdout, "check passed")
		})
	}
}
