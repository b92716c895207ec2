package scene

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/alembic"
	"github.com/vatbake/vatbake/bake/scene/internal/obj"
	"github.com/vatbake/vatbake/bake/scene/internal/ply"
	"github.com/vatbake/vatbake/bake/scene/internal/pointcache"
	"github.com/vatbake/vatbake/bake/scene/internal/sequence"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// cacheFormat is one kind of cache. It has whole or frames.
type cacheFormat struct {
	whole  func(source.CacheFile) (*source.Cache, error) // one file holds every frame
	frames sequence.Format                               // each frame has a file
	// isModel is set where a single file is a model, and only a sequence is a cache.
	isModel bool
}

// cacheFormatOf is the table of cache formats.
func cacheFormatOf(path string) (format cacheFormat, known bool) {
	format, known = map[string]cacheFormat{
		".abc":  {whole: alembic.Open},
		".glb":  {frames: openModels, isModel: true},
		".gltf": {frames: openModels, isModel: true},
		".pc2":  {whole: pointcache.OpenPC2},
		".mdd":  {whole: pointcache.OpenMDD},
		".obj":  {frames: obj.Open},
		".ply":  {frames: ply.Open},
	}[strings.ToLower(filepath.Ext(path))]
	return format, known
}

// IsCache reports whether a path names a cache and not a model: by its extension, or
// because it is a sequence's pattern and no file has that very name.
func IsCache(path string) bool {
	format, known := cacheFormatOf(path)
	return known && !format.isModel || sequence.IsPattern(path)
}

// openCache takes a file or a sequence's pattern.
func openCache(ctx context.Context, d *source.Disk, path string) (*source.Cache, error) {
	format, _ := cacheFormatOf(path)
	switch file := (source.CacheFile{Disk: d, Path: path}); {
	case !IsCache(path):
		return nil, file.Wrap(errors.New("it is not a cache; name an .abc, .pc2, .mdd, .obj or .ply file, or a sequence such as flag_####.obj"))
	case format.frames != nil:
		return sequence.Open(ctx, d, path, format.frames)
	case sequence.IsPattern(path):
		return nil, file.Wrap(errors.New("no file has this name, and only .obj, .ply, .glb and .gltf files make a sequence; check the name"))
	default:
		return format.whole(file)
	}
}

// cacheFiles returns the files that openCache would read, and leaves faults to it. Of a
// sequence it looks into the first and last frames, for their materials.
func cacheFiles(d *source.Disk, path string) []string {
	format, _ := cacheFormatOf(path)
	if format.frames == nil {
		return []string{path}
	}
	cache, scratch := &source.Cache{Files: sequence.Paths(d, path)}, d.Fresh()
	var files []source.CacheFile
	for _, path := range cache.Files {
		files = append(files, source.CacheFile{Disk: scratch, Path: path})
	}
	_, _ = format.frames(context.Background(), files, cache)
	for _, input := range scratch.Inputs {
		cache.Files = append(cache.Files, input.Path)
	}
	return cache.Files
}
