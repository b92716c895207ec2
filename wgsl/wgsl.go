// Package wgsl holds the compute shaders, one kernel a file, and fills in their
// includes and constants.
//
// Sources are Go templates, because the bundled WGSL compiler has no override
// constants. {{template "shared/NAME.wgsl" .}} includes a file. A value that is not
// given is an error, so {{.NoSuchEncoding}} ends a list of cases.
package wgsl

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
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
	for key, value := range values {
		all[key] = value
	}
	var source strings.Builder
	if err := root.ExecuteTemplate(&source, file(name), all); err != nil {
		return "", fmt.Errorf("filling in the %s kernel: %w", name, err)
	}
	return source.String(), nil
}
