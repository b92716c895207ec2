package scene

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/fbx"
	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/schema"
)

// format is one kind of input file.
type format struct {
	extensions []string // in lower case
	read       func(*source.File) source.Model
	// uris lists the other files that one names, without reading its geometry. It may be nil.
	uris func(io.Reader) []string
}

// formats is the table of input formats. The first also takes any other name.
var formats = []format{
	{[]string{".gltf", ".glb", ".vrm"}, gltf.Read, gltf.URIs},
	{[]string{".fbx"}, fbx.Read, fbx.URIs},
}

func init() {
	for _, row := range formats {
		schema.ModelExtensions = append(schema.ModelExtensions, row.extensions...)
	}
}

// input is a file, and what its reader made of it. Nothing in it is checked yet.
type input struct {
	*source.File
	source.Model
}

func formatOf(path string) format {
	extension := strings.ToLower(filepath.Ext(path))
	row := slices.IndexFunc(formats, func(row format) bool { return slices.Contains(row.extensions, extension) })
	return formats[max(row, 0)]
}

func readInput(f *source.File) *input {
	in := &input{File: f}
	f.Run(func() { in.Model = formatOf(f.Path).read(f) })
	return in
}

// Files returns the path of a model, and every path at which Load might look for
// a buffer or an image of it. It is much faster than Load, and leaves faults to
// it. Where root is set, no file outside that folder is read.
func Files(path, root string) []string {
	paths, uris := []string{path}, formatOf(path).uris
	if d, err := source.NewDisk(root); err == nil && IsCache(path) {
		paths = append(paths, cacheFiles(d, path)...)
	} else if err == nil && uris != nil {
		paths = append(paths, d.Referred(path, uris)...)
	}
	return paths
}
