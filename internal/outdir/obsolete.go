package outdir

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/internal/text"
)

const manifestSuffix = ".vat.json"

// A listing is the files that a manifest names. Its fields are all that this
// package knows of the format, so that it can clean up after any version.
type listing struct {
	Format    string                              `json:"format"`
	Mesh      string                              `json:"mesh"`
	Textures  map[string]struct{ Files []string } `json:"textures"`
	Player    []string                            `json:"player"`
	Checksums map[string]string                   `json:"checksums"`
}

// readListing lists nothing for a file that is not a manifest.
func readListing(path string) listing {
	data, err := text.ReadFile(path)
	var list listing
	if err != nil || json.Unmarshal(data, &list) != nil || list.Format != "vatbake" {
		return listing{}
	}
	return list
}

func (l listing) files() []string {
	names := slices.AppendSeq(append([]string{l.Mesh}, l.Player...), maps.Keys(l.Checksums))
	for _, texture := range l.Textures {
		names = append(names, texture.Files...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !IsPlainName(name) })
}

// removeObsolete removes the earlier manifest's files that nothing needs now.
// That manifest may have been edited or copied from another bake, so its word
// alone is not enough. A file that cannot be removed does no harm, and stays.
func (s *Stage) removeObsolete(earlier listing) {
	obsolete := slices.DeleteFunc(earlier.files(), func(name string) bool {
		return slices.Contains(s.names, name) || !s.couldHaveWritten(name, slices.Contains(earlier.Player, name))
	})
	if len(obsolete) == 0 {
		return
	}
	needed := s.neededFiles()
	for _, name := range obsolete {
		path := filepath.Join(s.dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !isAmong(info, needed) {
			_ = os.Remove(path)
		}
	}
}

// couldHaveWritten reports whether a bake of this name writes such a file.
func (s *Stage) couldHaveWritten(name string, player bool) bool {
	bake := strings.TrimSuffix(s.manifestName, manifestSuffix)
	if strings.HasSuffix(name, manifestSuffix) {
		return false
	}
	if player {
		return strings.HasPrefix(name, bake)
	}
	return strings.HasPrefix(name, bake+".") && slices.Contains([]string{".glb", ".exr", ".png", ".ktx2", ".ply"}, filepath.Ext(name))
}

// neededFiles returns the sources and the files of every bake in the folder. It
// goes by identity, since some file systems ignore the case of names.
func (s *Stage) neededFiles() []fs.FileInfo {
	names := slices.Clone(s.names)
	for _, name := range namesIn(s.dir) {
		if strings.HasSuffix(name, manifestSuffix) {
			names = append(names, readListing(filepath.Join(s.dir, name)).files()...)
		}
	}
	needed := slices.Clone(s.sources)
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(s.dir, name)); err == nil {
			needed = append(needed, info)
		}
	}
	return needed
}
