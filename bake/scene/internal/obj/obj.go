// Package obj reads Wavefront OBJ files as the frames of a cache.
package obj

import (
	"context"
	"fmt"
	"io"

	"github.com/vatbake/vatbake/bake/scene/internal/sequence"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// outline is what a file's keywords tell.
type outline struct {
	source.CacheFile
	libraries                   []string
	points, faces, lines, ended bool
}

func (o *outline) scan(data []byte) error {
	s := words.New(data)
	for o.ended = isEnded(s.Text); s.NextLine(); {
		switch keyword, rest := s.Word(), s.Rest(); string(keyword) {
		case "v":
			o.points = true
		case "f":
			o.faces = true
		case "l", "curv", "surf":
			o.lines = true
		case "mtllib":
			o.libraries = append(o.libraries, string(rest))
		}
	}
	return s.Err
}

func isEnded(text []byte) bool { return len(text) == 0 || words.IsLineEnd(text[len(text)-1]) }

// Open is the sequence.Format of OBJ. It takes materials from the first and the last
// frames that show anything, since exporters write a library for every frame.
func Open(ctx context.Context, files []source.CacheFile, cache *source.Cache) (sequence.Reader, error) {
	var ends []outline
	// An OBJ states no length, so only the other frames can show that one was cut short.
	var hasFaces, endsLines bool
	err := sequence.FromBothEnds(ctx, files, func(file source.CacheFile) (shows bool, err error) {
		o := outline{CacheFile: file}
		if err = file.Lend(o.scan); o.points {
			ends, hasFaces, endsLines = append(ends, o), hasFaces || o.faces, endsLines || o.ended
		}
		return o.points, err
	})
	if err != nil {
		return nil, err
	}
	if err := readMaterials(ctx, cache, ends); err != nil {
		return nil, err
	}
	if len(ends) > 0 && ends[0].lines {
		cache.Warnings = append(cache.Warnings, source.Printable(ends[0].Path)+": its lines and curves are left out")
	}
	if blank := blankFiles(files); blank != nil {
		cache.Warnings = append(cache.Warnings, source.Printable(fmt.Sprintf(
			"%s: a file of no bytes counts as an empty frame; if its export failed, export it again", source.ListNames(blank))))
	}
	return func(frame source.CacheFile) (objects []source.Object, err error) {
		err = frame.Lend(func(data []byte) error {
			f, err := parse(words.New(data))
			switch {
			case err != nil:
				return err
			case endsLines && !isEnded(f.Text):
				return source.Truncated("it ends within line %d, unlike other frames", f.Line)
			case hasFaces && f.positions != nil && f.sides == nil:
				return source.Truncated("it has vertices but no faces, unlike other frames")
			}
			objects = f.split()
			return nil
		})
		return objects, err
	}, nil
}

func blankFiles(files []source.CacheFile) (paths []string) {
	for _, file := range files {
		_ = file.Use(func(opened *io.SectionReader) error { // reading the frame reports any fault
			if opened.Size() == 0 {
				paths = append(paths, file.Path)
			}
			return nil
		})
	}
	return paths
}
