package sequence

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/realpath"
)

var (
	// pattern splits a name at its last placeholder.
	pattern = regexp.MustCompile(`(?s)^(.*[^#*]|)(#+|\*+|%[0-9]*d)(.*)$`)
	// numbered splits text at its last number.
	numbered = regexp.MustCompile(`(?s)^(.*[^0-9]|)([0-9]{1,15})([^0-9]*)$`)
)

// IsPattern reports whether a path has a placeholder in its last part, and names no file.
func IsPattern(path string) bool {
	return pattern.MatchString(filepath.Base(path)) && !realpath.Exists(path)
}

// member is a file that a pattern matches.
type member struct {
	name          string
	before, after string // the number, in the name without its extension
	number, width int
}

// match finds the number in a name. Only the extension may differ in case.
func match(prefix, placeholder, suffix, name string) (m member, ok bool) {
	if !strings.EqualFold(filepath.Ext(name), filepath.Ext(suffix)) || prefix == "" && strings.HasPrefix(name, ".") {
		return m, false
	}
	suffix = strings.TrimSuffix(suffix, filepath.Ext(suffix))
	middle, starts := strings.CutPrefix(strings.TrimSuffix(name, filepath.Ext(name)), prefix)
	middle, ends := strings.CutSuffix(middle, suffix)
	if !starts || !ends {
		return m, false
	}
	parts := numbered.FindStringSubmatch(middle)
	if parts == nil {
		return m, false
	}
	m = member{name: name, before: prefix + parts[1], after: parts[3] + suffix, width: len(parts[2])}
	m.number, _ = strconv.Atoi(parts[2]) // it is digits
	// The hyphen is a sign in flag_-01, and none in flag-01.
	if stem, signed := strings.CutSuffix(m.before, "-"); signed && parts[1] != "" && (stem == "" || strings.ContainsAny(stem[len(stem)-1:], "_.- ")) {
		m.before, m.number, m.width = stem, -m.number, m.width+1
	}
	return m, placeholder[0] == '*' || m.before == prefix && m.after == suffix
}

// members lists what a pattern matches, by number.
func members(d *source.Disk, path string) (folder string, found []member) {
	folder, base := filepath.Split(path)
	parts := pattern.FindStringSubmatch(base)
	if parts == nil {
		return folder, nil
	}
	names, _ := d.List(cmp.Or(folder, "."))
	for _, name := range names {
		if m, ok := match(parts[1], parts[2], parts[3], name); ok {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b member) int { return cmp.Compare(a.number, b.number) })
	return folder, found
}

// Paths returns the files that a pattern matches, or else the path itself.
func Paths(d *source.Disk, path string) (paths []string) {
	if !IsPattern(path) {
		return []string{path}
	}
	folder, found := members(d, path)
	for _, m := range found {
		paths = append(paths, folder+m.name)
	}
	return paths
}

// find returns each frame's file, and the number of the first.
func find(d *source.Disk, path string) (files []source.CacheFile, first int, err error) {
	whole := source.CacheFile{Disk: d, Path: path}
	if !IsPattern(path) {
		return []source.CacheFile{whole}, 0, nil
	}
	folder, found := members(d, path)
	if len(found) == 0 {
		if _, isFolder := d.List(cmp.Or(folder, ".")); !isFolder {
			return nil, 0, whole.Use(nil) // it is missing or outside the root, and opening says which
		}
		return nil, 0, whole.Wrap(errors.New("no file matches; put ####, %04d or * where the names have the frame's number"))
	}
	if err := cmp.Or(checkNumbers(found), source.Limit(len(found), source.MaxFrames, "frames")); err != nil {
		return nil, 0, whole.Wrap(err)
	}
	for _, m := range found {
		files = append(files, source.CacheFile{Disk: d, Path: folder + m.name}.At(m.number))
	}
	return files, found[0].number, nil
}

func checkNumbers(found []member) error {
	first, last := found[0], found[len(found)-1]
	for _, m := range found {
		if m.before != first.before || m.after != first.after {
			return fmt.Errorf("it matches both %s and %s, which are of two sequences; give more of the name", first.name, m.name)
		}
	}
	for i, m := range found[1:] {
		switch previous := found[i]; {
		case m.number == previous.number:
			return fmt.Errorf("%s and %s are both frame %d; move one away", previous.name, m.name, m.number)
		case m.number > previous.number+1:
			name := fmt.Sprintf("%s%0*d%s%s", m.before, previous.width, previous.number+1, m.after, filepath.Ext(m.name))
			others := ""
			if more := last.number - first.number - len(found); more > 0 {
				others = fmt.Sprintf(", with %d more before frame %d", more, last.number)
			}
			return fmt.Errorf("frame %d (%s) is missing%s; export what is missing, or number the files without gaps", previous.number+1, name, others)
		}
	}
	return nil
}
