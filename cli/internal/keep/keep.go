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
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/realpath"
)

// Check refuses a flag's output path if it is one of the precious files, or what
// a bake beside it is made of or was made from. A command that reads a bake
// passes its FilesOf, and whatever else it reads.
func Check(flag, output string, precious []string) error {
	switch info, err := os.Stat(output); {
	case err == nil && !info.Mode().IsRegular():
		return fault.Input.Errorf("%s %s is not a regular file", flag, output)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fault.Input.Errorf("%s: %w", flag, err)
	case isAmong(output, precious) || isOfABake(output):
		return fault.Input.Errorf("%s %s is a file of a bake, one of its sources, or an input: choose another name", flag, output)
	}
	return nil
}

// CheckReport is for a report, which may also go to a pipe or a device. An empty
// path stands for none.
func CheckReport(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	err := CheckFolder(path)
	switch info, statErr := os.Stat(path); {
	case statErr == nil && info.IsDir():
		err = errors.New("it is a folder")
	case isAmong(path, inputs):
		err = errors.New("it is also an input")
	case isOfABake(path):
		err = errors.New("it is a file of a bake, or one of its sources; choose another name")
	}
	if err != nil {
		return fault.Input.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteReport writes to a path that CheckReport has passed.
func WriteReport(path string, data []byte) error {
	// The file may have other names, which no check can find. They keep its old bytes.
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(path) // a file that is mounted on its own can only be written
	}
	return os.WriteFile(path, data, 0o666)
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
	names := slices.AppendSeq(append([]string{bake.Name + vat.ManifestSuffix}, bake.Player...), maps.Keys(bake.Checksums))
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

// isOfABake asks the manifests beside a path and, if it is a link, beside its target.
func isOfABake(path string) bool {
	target, _ := realpath.Of(path) // fails only without a working folder, where nothing can be written
	return outdir.IsManifestName(path) || outdir.IsManifestName(target) ||
		isAmong(path, slices.Concat(outdir.FilesOfBakes(folderOf(path)), outdir.FilesOfBakes(filepath.Dir(target))))
}

// isAmong goes by identity, and also by name, to guard a page that is missing for
// now. Case does not count, as on some file systems.
func isAmong(path string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return outdir.SameFile(file, path) || strings.EqualFold(filepath.Base(file), filepath.Base(path)) && outdir.SameFile(folderOf(file), folderOf(path))
	})
}

// folderOf differs from filepath.Dir in following a link before the ".." after it.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	dir, _ = realpath.Of(dir) // as in isOfABake
	return dir
}
