package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/fault"
)

// glob is a value of --animations and the arguments after it, which a shell may have made
// of one pattern.
type glob struct {
	value string
	after []string
}

// checkGlob refuses all of a folder's files after --animations, which takes only the first.
// Some of them may be models on purpose, so they draw a warning.
func (c *commandLine) checkGlob(g glob) error {
	dir, extension := filepath.Dir(g.value), filepath.Ext(g.value)
	var taken []string
	for _, next := range g.after {
		if !slices.Contains(c.names, next) || filepath.Dir(next) != dir || filepath.Ext(next) != extension || extension == "" {
			break
		}
		taken = append(taken, next)
	}
	if len(taken) == 0 || len(taken) == len(c.names) && len(taken) == 1 {
		return nil
	}
	advice := fmt.Sprintf("--animations takes one value, so %s is taken for a model and its clips are not added; for all clips in the folder write --animations %s, or repeat the flag for each file", taken[0], dir)
	entries, _ := os.ReadDir(dir) // the loader will explain a failure
	whole := !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		isEntry := func(path string) bool { return filepath.Base(path) == entry.Name() }
		return filepath.Ext(entry.Name()) == extension && entry.Name()[0] != '.' && !isEntry(g.value) && !slices.ContainsFunc(taken, isEntry)
	})
	if whole && len(taken) < len(c.names) {
		return fault.Input.Errorf("%s", advice)
	}
	c.warnings = append(c.warnings, advice)
	return nil
}
