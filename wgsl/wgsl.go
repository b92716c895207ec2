// Package wgsl holds the compute shaders, one kernel a file, and fills in their
// includes and constants.
//
// Sources are Go templates, because the bundled WGSL compiler has no override
// constants. {{template "shared/NAME.wgsl" .}} includes a file. A value that is not
// given is an error, so {{.NoSuchEncoding}} ends a list of cases.
package wgsl

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"strings"
	"sync"
	"text/template"
)

//go:embed *.wgsl shared/*.wgsl
var files embed.FS

var templates = sync.OnceValues(func() (*template.Template, error) {
	root := template.New("").Option("missingkey=error")
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := files.ReadFile(path)
		if err == nil {
			_, err = root.New(path).Parse(string(text))
		}
		return err
	})
	return root, err
})

// Values are what a kernel's file refers to as {{.Name}}.
type Values map[string]any

// file returns a kernel's file. Two are also known by their released names.
func file(name string) string {
	return cmp.Or(map[string]string{"stray": "blend_error", "survey": "palette_range"}[name], name) + ".wgsl"
}

// Source returns the complete WGSL of the kernel in NAME.wgsl.
func Source(name string, shape Shape, values Values) (string, error) {
	root, err := templates()
	if err != nil {
		return "", err
	}
	all := Values{"Shape": shape}
	maps.Copy(all, values)
	var source strings.Builder
	if err := root.ExecuteTemplate(&source, file(name), all); err != nil {
		return "", fmt.Errorf("filling in the %s kernel: %w", name, err)
	}
	return source.String(), nil
}

var include = regexp.MustCompile(`\btemplate "([^"]+\.wgsl)"`)

// Hash identifies the text of the kernel in NAME.wgsl and of all that it
// includes, whatever shape and values fill it in.
func Hash(name string) (string, error) { return hashIn(files, name) }

func hashIn(folder fs.FS, name string) (string, error) {
	hash := sha256.New()
	if err := copyWithIncludes(hash, folder, file(name)); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func copyWithIncludes(w io.Writer, folder fs.FS, path string) error {
	text, err := fs.ReadFile(folder, path)
	if err != nil {
		return err
	}
	for _, match := range include.FindAllSubmatch(text, -1) {
		if err := copyWithIncludes(w, folder, string(match[1])); err != nil {
			return err
		}
	}
	_, err = w.Write(text)
	return err
}
