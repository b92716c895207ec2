package released

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// documents returns the JSON of every command, by a name for it.
func (b build) documents(t *testing.T) map[string][]byte {
	dir, model := t.TempDir(), demoModel(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	documents := map[string][]byte{}
	for _, c := range []struct {
		name string
		args []string
	}{
		{"bake", []string{"bake", model, "-o", in("mesh"), "--clip", "Walk", "--fps", "8"}},
		{"skipped bake", []string{"bake", model, "-o", in("mesh"), "--clip", "Walk", "--fps", "8"}},
		{"budget", []string{"bake", model, "-o", in("budget"), "--clip", "Walk", "--max-error", "5cm"}},
		{"refusal", []string{"bake", model, "-o", in("none"), "--fps", "0"}},
		{"particles", []string{"particles", "-o", in("particles"), "--count", "100", "--frames", "3"}},
		{"verify", []string{"verify", dir}},
		{"inspect a model", []string{"inspect", model}},
		{"inspect a bake", []string{"inspect", dir}},
		{"preview", []string{"preview", in("mesh"), "-o", in("mesh.png"), "--size", "16"}},
		{"adapters", []string{"adapters"}},
		{"conform list", []string{"conform", "--list"}},
		{"conform", []string{"conform", "--adapter", "vulkan", "--run", "int/div*,kernel/budget"}},
		{"conform compare", []string{"conform", "--compare", in("conform.json"), in("conform.json")}},
		{"bench", []string{"bench", model, "--kernel", "pose", "--sizes", "64", "--time", "20ms"}},
		{"bench compare", []string{"bench", "--compare", in("bench.json"), in("bench.json")}},
	} {
		documents[c.name] = b.run(t, append(c.args, "--json")...)
		must(t, os.WriteFile(in(c.name+".json"), documents[c.name], 0o666))
	}
	return documents
}

// fieldsOf lists the path and type of everything in a document.
func fieldsOf(t *testing.T, document []byte) map[string]bool {
	fields := map[string]bool{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		fields[fmt.Sprintf("%s (%T)", path, value)] = true
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				visit(path+"."+key, member)
			}
		case []any:
			for _, entry := range value {
				visit(path+"[]", entry)
			}
		}
	}
	var root any
	must(t, json.Unmarshal(document, &root))
	visit("", root)
	return fields
}

func TestPrintedJSONFieldsStay(t *testing.T) {
	released, current := builds(t)
	before, now := released.documents(t), current.documents(t)
	for name, document := range before {
		if _, failed := fieldsOf(t, document)[".exitCode (float64)"]; failed != (name == "refusal") {
			t.Errorf("%s: the release printed %s", name, document)
		}
		kept := fieldsOf(t, now[name])
		for field := range fieldsOf(t, document) {
			// Timings decide whether some of bench's fields appear. The test of tags has them.
			if !kept[field] && (!strings.HasPrefix(name, "bench") || strings.Count(field, ".") <= 2) {
				t.Errorf("%s: %s is gone", name, field)
			}
		}
	}
}

// taggedStructs returns the JSON keys of each struct in the source, by its place.
func (b build) taggedStructs(t *testing.T) map[string][]string {
	structs, files := map[string][]string{}, token.NewFileSet()
	must(t, filepath.WalkDir(string(b), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != string(b) && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		// The keys of glTF are not ours to keep.
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(filepath.ToSlash(path), "/bake/scene/") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		for node := range ast.Preorder(file) {
			if declared, ok := node.(*ast.StructType); ok {
				structs[files.Position(node.Pos()).String()] = jsonKeys(declared)
			}
		}
		return err
	}))
	return structs
}

func jsonKeys(declared *ast.StructType) (keys []string) {
	for _, field := range declared.Fields.List {
		if field.Tag != nil {
			key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			if key != "" && key != "-" {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// This covers the fields that only a rare outcome prints. A struct may move or
// be renamed, so any one with all of its keys will do.
func TestTaggedJSONFieldsStay(t *testing.T) {
	released, current := builds(t)
	now := current.taggedStructs(t)
	for place, keys := range released.taggedStructs(t) {
		kept := false
		for _, others := range now {
			kept = kept || !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(others, key) })
		}
		if !kept {
			t.Errorf("no struct has all the keys of %s: %v", place, keys)
		}
	}
}
