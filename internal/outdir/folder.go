package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Folder is where bakes go. It looks through its files at most once for each
// question, and only when asked, so a batch that shares one stays linear.
type Folder struct {
	Dir string

	inputs    func() fileSet
	leftovers func() map[string][]string // by hiddenPrefix
	claims    func() map[string][]claim  // by the file's name in lower case
}

// A claim is a manifest's listing of a file.
type claim struct{ manifest, file string }

// NewFolder takes the files that no bake may replace or remove. Finding them may
// be slow, so that waits until a file is at stake. inputs may be nil.
func NewFolder(dir string, inputs func() []string) *Folder {
	f := &Folder{Dir: dir}
	f.inputs = sync.OnceValue(func() fileSet {
		if inputs == nil {
			return nil
		}
		return newFileSet(inputs())
	})
	f.leftovers = sync.OnceValue(f.findLeftovers)
	f.claims = sync.OnceValue(f.findClaims)
	return f
}

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func (f *Folder) findClaims() map[string][]claim {
	claims := map[string][]claim{}
	for manifest, list := range listingsIn(f.path(".")) {
		for file := range list.files() {
			key := strings.ToLower(file)
			claims[key] = append(claims[key], claim{manifest, file})
		}
	}
	return claims
}

// otherOwner returns a manifest, beside the given one, that lists a file, or "".
// Identity has the last word, since only some file systems ignore case.
func (f *Folder) otherOwner(name, manifestName string) string {
	for _, c := range f.claims()[strings.ToLower(name)] {
		if SameFile(f.path(c.file), f.path(name)) && !SameFile(f.path(c.manifest), f.path(manifestName)) {
			return c.manifest
		}
	}
	return ""
}

// namesIn returns as much of a folder's list as it could read.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// A fileSet knows its files under any name. Go has no key for a file's identity,
// so size and time narrow the search.
type fileSet map[[2]int64][]fs.FileInfo

func stamp(info fs.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }

func newFileSet(paths []string) fileSet {
	set := fileSet{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			set[stamp(info)] = append(set[stamp(info)], info)
		}
	}
	return set
}

func (s fileSet) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(s[stamp(info)], func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}
