// Package batch finds the models of a command line, names their bakes, and runs
// several at a time.
package batch

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// Model is a file to bake, and the name of its bake.
type Model struct {
	Path, Name string
	absolute   string
}

// Discover expands folders and gives every model a name of its own. The result
// is sorted by name, so it does not depend on the order of the arguments. A
// file that cannot be read is listed, for its own bake to report.
func Discover(arguments []string) ([]Model, error) {
	var models []Model
	seen := map[string]bool{}
	for _, argument := range arguments {
		paths, err := expand(argument)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if full := absolute(path); !seen[full] {
				seen[full] = true
				models = append(models, Model{Path: path, absolute: full})
			}
		}
	}
	slices.SortFunc(models, func(a, b Model) int { return cmp.Compare(a.absolute, b.absolute) })
	name(models)
	slices.SortFunc(models, func(a, b Model) int { return cmp.Compare(a.Name, b.Name) })
	return models, nil
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	return filepath.ToSlash(path)
}

func expand(argument string) ([]string, error) {
	if info, err := os.Stat(argument); err != nil || !info.IsDir() {
		return []string{argument}, nil //nolint:nilerr // the loader explains what is wrong with the file
	}
	var paths []string
	err := fs.WalkDir(os.DirFS(argument), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Hidden entries are other tools' caches, and bakes in progress.
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && hidden {
			return fs.SkipDir
		}
		if !entry.IsDir() && !hidden && isModel(entry.Name()) {
			paths = append(paths, filepath.Join(argument, filepath.FromSlash(path)))
		}
		return nil
	})
	if err != nil {
		return nil, fault.Input.Errorf("reading the folder %s: %w", argument, err)
	}
	if len(paths) == 0 {
		return nil, fault.Input.Errorf("%s holds no %s file", argument, strings.Join(schema.ModelExtensions, " or "))
	}
	return paths, nil
}

func isModel(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(schema.ModelExtensions, filepath.Ext(name)) && !strings.HasSuffix(name, vat.MeshSuffix)
}

// name tells same-named models apart by the folders in which their paths
// differ, so that names do not depend on where a project is checked out. Case is
// ignored, as some file systems do.
func name(models []Model) {
	groups := map[string][]*Model{}
	for i := range models {
		models[i].Name = bake.NameOf(models[i].Path)
		key := strings.ToLower(models[i].Name)
		groups[key] = append(groups[key], &models[i])
	}
	for i := range models {
		group := groups[strings.ToLower(bake.NameOf(models[i].Path))]
		if len(group) == 1 {
			continue
		}
		// The group is sorted, so its ends share what all of it shares.
		first, last := group[0].absolute, group[len(group)-1].absolute
		shared := 0
		for shared < min(len(first), len(last)) && first[shared] == last[shared] {
			shared++
		}
		own := models[i].absolute[strings.LastIndex(first[:shared], "/")+1:]
		base := bake.NameOf(strings.ReplaceAll(own, "/", "_"))
		models[i].Name = base
		for n := 2; groups[strings.ToLower(models[i].Name)] != nil; n++ {
			if models[i].Name = fmt.Sprintf("%s_%d", base, n); n == 2 && !strings.Contains(own, "/") {
				models[i].Name = base + "_" + bake.NameOf(strings.TrimPrefix(filepath.Ext(own), "."))
			}
		}
		groups[strings.ToLower(models[i].Name)] = []*Model{&models[i]}
	}
}

// Shard returns one of several equal shares of the models, given as "2/8".
func Shard(models []Model, shard string) ([]Model, error) {
	var index, count int
	if _, err := fmt.Sscanf(shard+"\n", "%d/%d\n", &index, &count); err != nil || index < 1 || index > count {
		return nil, fault.Input.Errorf("--shard %s is not like 2/8, with the first number from 1 to the second", shard)
	}
	var share []Model
	for i, model := range models {
		if i%count == index-1 {
			share = append(share, model)
		}
	}
	return share, nil
}
