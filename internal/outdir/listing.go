package outdir

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/internal/text"
)

const manifestSuffix = ".vat.json"

// IsManifestName reports whether a file of this name would be taken for a manifest.
func IsManifestName(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), manifestSuffix)
}

// A listing is the files that a manifest names. Its fields are all that this
// package knows of the format, so that it can clean up after any version.
type listing struct {
	Format          string
	Inputs          []struct{ File string }
	Mesh            string
	Textures        map[string]struct{ Files []string }
	Player          []string
	PlayerChecksums map[string]string
	Checksums       map[string]string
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

// listingsIn reads every manifest of a folder, by its name.
func listingsIn(dir string) map[string]listing {
	listings := map[string]listing{}
	for _, name := range namesIn(dir) {
		if IsManifestName(name) {
			listings[name] = readListing(filepath.Join(dir, name))
		}
	}
	return listings
}

// FilesOfBakes returns the paths of what the manifests in a folder list: their
// bakes' files and sources. The folder's path must be free of links.
func FilesOfBakes(dir string) (paths []string) {
	for name, list := range listingsIn(dir) {
		names := slices.AppendSeq([]string{name}, maps.Keys(list.files()))
		for _, input := range list.Inputs {
			names = append(names, filepath.FromSlash(input.File))
		}
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// files returns the checksum of each file, which is empty if none was recorded.
func (l listing) files() map[string]string {
	names := append([]string{l.Mesh}, l.Player...)
	for _, texture := range l.Textures {
		names = append(names, texture.Files...)
	}
	files := map[string]string{}
	for _, name := range names {
		files[name] = l.PlayerChecksums[name]
	}
	maps.Copy(files, l.Checksums)
	maps.DeleteFunc(files, func(name, _ string) bool { return !IsPlainName(name) })
	return files
}

// Checksum spells a file's CRC-32C as a manifest does.
func Checksum(crc uint32) string { return fmt.Sprintf("crc32c:%08x", crc) }
