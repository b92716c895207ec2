// Package sequence makes a cache of numbered files, each of which holds one frame.
package sequence

import (
	"cmp"
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Reader decodes one frame's file.
type Reader func(source.CacheFile) ([]source.Object, error)

// Format prepares to read a sequence. It adds the materials and warnings to the cache.
type Format func(ctx context.Context, files []source.CacheFile, cache *source.Cache) (Reader, error)

// Open takes a pattern, or one file as a sequence of one frame.
func Open(ctx context.Context, d *source.Disk, path string, format Format) (*source.Cache, error) {
	files, first, err := find(d, path)
	if err != nil {
		return nil, err
	}
	cache := &source.Cache{Frames: len(files), FirstNumber: first}
	for _, file := range files {
		cache.Files = append(cache.Files, file.Path)
	}
	read, err := format(ctx, files, cache)
	if err != nil {
		return nil, err
	}
	names, err := lastingNames(ctx, files, read)
	if err != nil {
		return nil, err
	}
	cache.Read = func(frame int) ([]source.Object, error) {
		objects, err := read(files[frame])
		if len(objects) == len(names) {
			for i, name := range names {
				objects[i].Name = name
			}
		}
		return objects, err
	}
	return cache, nil
}

// lastingNames is for exporters that name objects after their frame. If the first two
// frames that show anything have as many objects and no name in common, it returns the
// first's names, and otherwise nil.
func lastingNames(ctx context.Context, files []source.CacheFile, read Reader) (names []string, err error) {
	if len(files) == 1 {
		return nil, nil
	}
	seen := map[string]bool{}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		objects, err := read(file)
		switch {
		case err != nil:
			return nil, err
		case names == nil:
			for _, object := range objects {
				names, seen[object.Name] = append(names, object.Name), true
			}
		case len(objects) == len(names) && !slices.ContainsFunc(objects, func(o source.Object) bool { return seen[o.Name] }):
			return names, nil
		case len(objects) > 0:
			return nil, nil
		}
	}
	return nil, nil
}

// FromBothEnds looks at files from the first on until one shows anything, and then likewise
// from the last back. It looks at none twice.
func FromBothEnds(ctx context.Context, files []source.CacheFile, look func(source.CacheFile) (shows bool, err error)) error {
	for found := 0; found < 2 && len(files) > 0; {
		file := files[0]
		if found == 0 {
			files = files[1:]
		} else {
			file, files = files[len(files)-1], files[:len(files)-1]
		}
		shows, err := look(file)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if shows {
			found++
		}
	}
	return nil
}
