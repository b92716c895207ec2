package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/internal/realpath"
)

// Locate returns the first of some paths, relative to the model at base, that Fetch can
// read. Failing that it ignores case, as Windows does, and failing that returns the first.
func (d *Disk) Locate(base string, paths []string) string {
	for _, ignoreCase := range []bool{false, true} {
		for _, path := range paths {
			if ignoreCase {
				path = d.respell(filepath.Dir(base), path)
			}
			if _, _, err := d.Fetch(base, path); err == nil {
				return path
			}
		}
	}
	return paths[0]
}

// respell gives each step of a relative path the case that it has on the disk.
func (d *Disk) respell(folder, path string) string {
	steps := strings.Split(path, "/")
	for i := 0; i < len(steps) && steps[i] != ""; i++ {
		name, found := d.list(folder)[strings.ToLower(steps[i])]
		if found {
			steps[i] = name
		} else if steps[i] != ".." && steps[i] != "." {
			break
		}
		folder = filepath.Join(folder, steps[i])
	}
	return strings.Join(steps, "/")
}

// list returns a folder's names by their lower case. One outside the root has none.
func (d *Disk) list(folder string) map[string]string {
	names, known := d.folders[folder]
	if known {
		return names
	}
	var entries []fs.DirEntry
	if resolved, err := realpath.Existing(folder); err == nil {
		if _, inside := d.relative(resolved); inside || d.Root == "" {
			entries, _ = os.ReadDir(resolved) // what cannot be listed has nothing to find
		}
	}
	names = map[string]string{}
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = entry.Name()
	}
	d.folders[folder] = names
	return names
}
