package batch

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/realpath"
	"github.com/vatbake/vatbake/internal/schema"
)

// otherExtensions are those of models that no input format reads.
var otherExtensions = []string{
	".3ds", ".blend", ".c4d", ".dae", ".ma", ".max", ".mb", ".pmx", ".stl", ".usd", ".usda", ".usdc", ".usdz",
}

// frameExtensions are those of files that hold one frame, and cacheExtensions of those that hold all.
var frameExtensions, cacheExtensions = []string{".obj", ".ply"}, []string{".abc", ".pc2", ".mdd"}

// leftOut has the paths that a search passed over, by the reason.
type leftOut map[string][]string

func (l leftOut) add(path, reason string) { l[reason] = append(l[reason], path) }

func (l leftOut) warnings() []string {
	const mostListed = 20 // a pack may hold every model in three formats
	warnings := []string{}
	for _, reason := range slices.Sorted(maps.Keys(l)) {
		paths := slices.Compact(slices.Sorted(slices.Values(l[reason])))
		list := strings.Join(paths[:min(len(paths), mostListed)], ", ")
		if len(paths) > mostListed {
			list += fmt.Sprintf(" and %d more", len(paths)-mostListed)
		}
		warnings = append(warnings, "left out "+list+": "+reason)
	}
	return warnings
}

// A search looks for the models below one folder.
type search struct {
	top, root string          // free of links; root may be empty
	visited   map[string]bool // likewise
	linked    []string        // folders to visit in the next round
	links     int             // how many were followed to reach this round
	models    []Model
	left      leftOut
}

func expand(argument, root string, left leftOut) ([]Model, error) {
	if info, err := os.Stat(argument); err != nil || !info.IsDir() {
		return []Model{{Path: argument}}, nil //nolint:nilerr // the loader explains what is wrong with the file
	}
	s := &search{top: resolved(argument), visited: map[string]bool{}, left: left}
	if root != "" {
		s.root = resolved(root)
	}
	if err := s.visit(argument, s.top); err != nil {
		return nil, fault.Input.Errorf("reading the folder %s: %w", argument, err)
	}
	// Links wait their turn, so that a folder is found by its most direct path.
	for len(s.linked) > 0 {
		round := s.linked
		s.linked, s.links = nil, s.links+1
		for _, link := range round {
			s.follow(link)
		}
	}
	if len(s.models) == 0 {
		return nil, fault.Input.Errorf("%s holds no %s file", argument, strings.Join(schema.ModelExtensions, " or "))
	}
	return s.models, nil
}

// visit searches the folder at path, which is target once its links are followed.
func (s *search) visit(path, target string) error {
	if s.visited[target] {
		return nil
	}
	s.visited[target] = true
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := entries[i].Name(); {
		case strings.HasPrefix(name, "."): // other tools' caches, and bakes in progress
		case entries[i].IsDir():
			err = s.visit(filepath.Join(path, name), filepath.Join(target, name))
		default:
			s.consider(filepath.Join(path, name), entries[i].Type())
		}
	}
	return err
}

func (s *search) follow(link string) {
	switch target := resolved(link); {
	case target != s.top && contains(target, s.top):
		s.left.add(link, "a link to a folder above the one that was named is not followed")
	case s.root != "" && !contains(s.root, target):
		s.left.add(link, "a link that leads out of ‹root› is not followed")
	case s.visit(link, target) != nil:
		s.left.add(link, "not all of the linked folder can be read; check its permissions")
	}
}

// consider sorts anything but a plain folder.
func (s *search) consider(path string, mode fs.FileMode) {
	var broken bool
	if !mode.IsRegular() { // a link, or on Windows a junction
		info, err := os.Stat(path)
		if broken = err != nil; !broken && info.IsDir() {
			s.linked = append(s.linked, path)
			return
		}
	}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case isOutput(path, vat.MeshSuffix), isOutput(path, lodSuffix.FindString(path)), isOutput(path, ".ply"):
	case strings.HasSuffix(strings.ToLower(path), vat.MeshSuffix):
		s.left.add(path, "a "+vat.MeshSuffix+" file is taken for a playback mesh; to bake it, name it")
	case slices.Contains(schema.ModelExtensions, extension), extension == ".abc" && !hasModelBeside(path):
		s.models = append(s.models, Model{Path: path, links: s.links})
	case broken:
		s.left.add(path, "the link is broken")
	case slices.Contains(frameExtensions, extension):
		s.left.add(filepath.Join(filepath.Dir(path), patternOf(path)), "a search takes no OBJ or PLY files; name one, or a sequence by its pattern in quotes")
	case slices.Contains(cacheExtensions, extension):
		s.left.add(path, "it is taken for a model's cache; bake the model with ‹cache›")
	case slices.Contains(otherExtensions, extension):
		s.left.add(path, "the format is not read; convert it to glTF 2.0, for example with Blender")
	}
}

func hasModelBeside(path string) bool {
	return slices.ContainsFunc(schema.ModelExtensions, func(extension string) bool {
		return realpath.Exists(strings.TrimSuffix(path, filepath.Ext(path)) + extension)
	})
}

var lodSuffix = regexp.MustCompile(`\.lod\d+` + regexp.QuoteMeta(vat.MeshSuffix) + `$`)

// isOutput reports whether a path is NAME and the suffix, beside the bake NAME.
func isOutput(path, suffix string) bool {
	name, found := strings.CutSuffix(path, suffix)
	if !found || suffix == "" {
		return false
	}
	_, err := os.Stat(name + vat.ManifestSuffix)
	return err == nil
}

func resolved(path string) string {
	if target, err := realpath.Of(path); err == nil {
		return target
	}
	return path
}

func contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
