// Package keep refuses, before any work, an output that could not be written or
// that would replace a file that is needed.
package keep

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/realpath"
)

// Check refuses a flag's output path if it is one of the precious files, or
// what a bake beside it is made of or was made from.
func Check(flag, output string, precious []string) error {
	switch info, err := os.Stat(output); {
	case err == nil && !info.Mode().IsRegular():
		return fault.Input.Errorf("%s %s is not a regular file", flag, output)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fault.Input.Errorf("%s: %w", flag, err)
	}
	dir := filepath.Dir(output)
	entries, _ := os.ReadDir(dir) // a folder that is still to be made holds no bakes
	for _, entry := range entries {
		if strings.HasSuffix(strings.ToLower(entry.Name()), vat.ManifestSuffix) {
			if neighbour, err := vat.Open(filepath.Join(dir, entry.Name())); err == nil {
				precious = slices.Concat(precious, FilesOf(neighbour))
			}
		}
	}
	for _, path := range precious {
		// The second test also guards the name of a page that is missing for now.
		if sameFile(path, output) || filepath.Base(path) == filepath.Base(output) && sameFile(filepath.Dir(path), dir) {
			return fault.Input.Errorf("%s %s is a file of a bake, or one of its sources: choose another name", flag, output)
		}
	}
	return nil
}

// CheckReport is for a report, which may also go to a pipe or a device. An empty
// path stands for none.
func CheckReport(path string, inputs ...string) error {
	err := CheckFolder(path)
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		err = errors.New("it is a folder")
	} else if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, path) }) {
		err = errors.New("it is also an input")
	}
	if err != nil {
		return fault.Input.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckFolder refuses a path whose folder does not exist.
func CheckFolder(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fault.Input.Errorf("there is no folder %s", filepath.Dir(path))
	}
	return nil
}

// FilesOf returns the paths of a bake's files and sources.
func FilesOf(bake *vat.Bake) []string {
	names := slices.AppendSeq(slices.Clone(bake.Player), maps.Keys(bake.Checksums))
	for _, input := range bake.Inputs {
		names = append(names, input.File)
	}
	// Stored paths count from where the manifest really is.
	dir, err := realpath.Of(bake.Dir)
	if err != nil {
		dir = bake.Dir
	}
	for i, name := range names {
		names[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return names
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
