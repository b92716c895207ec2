package scene

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/schema"
)

// format is one kind of input file.
type format struct {
	extensions []string // in lower case
	read       func(*source.File) source.Model
}

// formats is the table of input formats. The first also takes any other name.
var formats = []format{
	{[]string{".gltf", ".glb"}, gltf.Read},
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

func readInput(f *source.File) *input {
	extension := strings.ToLower(filepath.Ext(f.Path))
	row := slices.IndexFunc(formats, func(row format) bool { return slices.Contains(row.extensions, extension) })
	in := &input{File: f}
	f.Run(func() { in.Model = formats[max(row, 0)].read(f) })
	return in
}
