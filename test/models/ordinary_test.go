package models

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// files is a folder's contents, by slash-separated name.
type files map[string][]byte

// linked spells the rig as a .gltf with a buffer and an image of these URIs and names.
func linked(bufferURI, buffer, imageURI, image string) files {
	f := gltftest.Rig()
	f.Set("images/0/uri", imageURI)
	return files{"model/rig.gltf": f.Text(bufferURI), buffer: f.Bin, image: gltftest.PNG(2)}
}

func utf16(order unicode.Endianness, text []byte) []byte {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

// ordinaryFiles are spellings of the rig, each with one model among its files.
func ordinaryFiles() map[string]files {
	f := gltftest.Rig()
	text, embedded := f.Text(""), f.Text(gltftest.DataURI("application/octet-stream", f.Bin))
	mark, spaces := []byte("\xef\xbb\xbf"), bytes.Repeat([]byte(" "), 1003)
	unaligned := slices.Concat(text, spaces[:(5-len(text)%4)%4])
	uncounted := slices.Insert(gltftest.Container(unaligned, f.Bin), 20+len(unaligned), spaces[:3]...)
	return map[string]files{
		"octet-stream URI":     {"rig.gltf": embedded},
		"gltf-buffer URI":      {"rig.gltf": f.Text(gltftest.DataURI("application/gltf-buffer", f.Bin))},
		"byte-order mark":      {"rig.gltf": slices.Concat(mark, embedded)},
		"UTF-16 LE":            {"rig.gltf": utf16(unicode.LittleEndian, embedded)},
		"UTF-16 BE":            {"rig.gltf": utf16(unicode.BigEndian, embedded)},
		"mark before a GLB":    {"rig.glb": slices.Concat(mark, f.GLB())},
		"unknown extension":    {"rig.vrm": f.GLB()},
		"mark in a GLB":        {"rig.glb": gltftest.Container(slices.Concat(mark, text), f.Bin)},
		"CRLF":                 {"rig.gltf": bytes.ReplaceAll(embedded, []byte("\n"), []byte("\r\n"))},
		"counts as decimals":   {"rig.gltf": bytes.ReplaceAll(embedded, []byte(`"count": 3`), []byte(`"count": 3.0`))},
		"upper case":           {"RIG.GLB": f.GLB()},
		"spaces and non-Latin": {"мои модели/狐 1.GLB": f.GLB()},
		"wrong extension":      {"rig.gltf": f.GLB()},
		"JSON padding":         {"rig.glb": gltftest.Container(slices.Concat(text, spaces), f.Bin)},
		"zero padding":         {"rig.glb": gltftest.Container(slices.Concat(text, make([]byte, 6)), slices.Concat(f.Bin, make([]byte, 64)))},
		"uncounted padding":    {"rig.glb": uncounted},
		"bytes after the end":  {"rig.glb": slices.Concat(f.GLB(), make([]byte, 21))},
		"separate files":       linked("a.bin", "model/a.bin", "./a.png", "model/a.png"),
		"unescaped names":      linked("my 狐.bin", "model/my 狐.bin", "100% #1.png", "model/100% #1.png"),
		"escaped names":        linked("my%20%E7%8B%90+.bin", "model/my 狐+.bin", "100%25.png", "model/100%.png"),
		"escape in the name":   linked("a%20b.bin", "model/a%20b.bin", "a.png", "model/a.png"),
		"backslashes":          linked(`data\a.bin`, "model/data/a.bin", `..%5Ctextures%5Ca.png`, "textures/a.png"),
		"parent folder":        linked("x/../../a.bin", "a.bin", "../textures/a.png", "textures/a.png"),
	}
}

func TestOrdinaryFilesGiveTheCleanBake(t *testing.T) {
	checksums := func(p *player) []string { return slices.Sorted(maps.Values(p.Checksums)) }
	clean := bakeModel(t, gltftest.Rig().Save(t), vat.Options{})
	clean.wantPositions(0, 30, vec{0, 0, 1}, vec{1, 0, 0}, vec{})
	for name, folder := range ordinaryFiles() {
		t.Run(name, func(t *testing.T) {
			dir, model := t.TempDir(), ""
			for name, data := range folder {
				if path := gltftest.Write(t, dir, name, data); filepath.Ext(name) != ".bin" && filepath.Ext(name) != ".png" {
					model = path
				}
			}
			if p := bakeModel(t, model, vat.Options{}); !slices.Equal(checksums(p), checksums(clean)) || !slices.Equal(p.warnings, clean.warnings) {
				t.Errorf("got %v and warnings %q, want %v", p.Checksums, p.warnings, clean.Checksums)
			}
		})
	}
}

func TestMissingImageIsAWarning(t *testing.T) {
	f := gltftest.Rig()
	f.Set("images/0/uri", "lost.png")
	p := bakeModel(t, f.Save(t), vat.Options{})
	p.wantWarning(`images[0]: "lost.png"`)
	p.wantPositions(0, 30, vec{0, 0, 1}, vec{1, 0, 0}, vec{})
}

func TestMaterialExtensionsPassThrough(t *testing.T) {
	f := gltftest.Rig()
	f.JSON["extensionsRequired"] = []string{"KHR_materials_transmission"}
	f.Set("materials/0/extensions", object{"KHR_materials_transmission": object{"transmissionFactor": 0.75}, "ACME_fur": object{"length": 3}})
	p := bakeModel(t, f.Save(t), vat.Options{})
	mesh, err := os.ReadFile(filepath.Join(p.Dir, p.Mesh))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"KHR_materials_transmission":{"transmissionFactor":0.75}`, `"ACME_fur":{"length":3}`, string(gltftest.PNG(2))} {
		if !bytes.Contains(mesh, []byte(want)) {
			t.Errorf("the mesh lacks %q", want)
		}
	}
}
