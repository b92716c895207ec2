package batch

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/fault"
)

var lastNumber = regexp.MustCompile(`\d+(\D*\.\w+)$`)

// patternOf returns the name of the sequence that a file would be a frame of.
func patternOf(path string) string { return lastNumber.ReplaceAllString(filepath.Base(path), "####$1") }

// checkUnquoted refuses the frames of one sequence, as a shell makes them of a pattern. Each
// would be a still bake.
func checkUnquoted(arguments []string) error {
	firsts := map[string]string{}
	for _, argument := range arguments {
		pattern := filepath.Join(filepath.Dir(argument), patternOf(argument))
		if first, seen := firsts[pattern]; seen && filepath.Base(first) != filepath.Base(argument) {
			return fault.Input.Errorf("%s and %s look like frames of one sequence; name it by a pattern in quotes, so that the shell leaves it alone: '%s'", first, argument, pattern)
		} else if slices.Contains(frameExtensions, strings.ToLower(filepath.Ext(argument))) {
			firsts[pattern] = argument
		}
	}
	return nil
}
