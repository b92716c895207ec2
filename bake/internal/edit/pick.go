package edit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/text"
)

// pick is a clip of the source under its new name, and the part of it that is wanted.
type pick struct {
	scene.Clip
	source   int
	selector string
	cut      *clipspec.Range // nil for all of it
	byName   bool            // rather than by a pattern, or as one of all
}

func (e *editor) pick(selectors []string) (picks []pick, _ error) {
	clips := e.source.Clips
	for i := 0; i < len(clips) && len(selectors) == 0; i++ {
		picks = append(picks, pick{Clip: clips[i], source: i})
	}
	type identity struct {
		source int
		name   string
		cut    clipspec.Range
	}
	seen := map[identity]bool{}
	for _, selector := range selectors {
		wanted, err := clipspec.ParsePick(selector, func(source string) bool { return findSource(clips, source) != nil })
		if err != nil {
			return nil, refuse("clips", "‹clips› %q: %w", selector, err)
		}
		found := findSource(clips, wanted.Source)
		if found == nil {
			return nil, noSuchClip("clips", wanted.Source, clips)
		}
		for _, i := range found {
			p := pick{clips[i], i, selector, wanted.Range, len(found) == 1}
			p.Name = cmp.Or(text.Printable(wanted.Name, '_', ""), p.Name)
			if key := (identity{i, p.Name, *cmp.Or(p.cut, &clipspec.Range{})}); !seen[key] {
				seen[key], picks = true, append(picks, p)
			}
		}
	}
	return picks, nil
}

// findSource prefers a name, then an animation index of the model, then the place in the
// list of all clips, and then a pattern.
func findSource(clips []scene.Clip, selector string) []int {
	found := findNamed(clips, selector)
	if number, err := strconv.Atoi(selector); err == nil && number >= 0 && found == nil {
		if clip := slices.IndexFunc(clips, func(c scene.Clip) bool { return c.Input == 0 && c.Index == number }); clip >= 0 {
			return []int{clip}
		}
		if number < len(clips) && clips[number].Input > 0 {
			return []int{number}
		}
	}
	return found
}

func findNamed(clips []scene.Clip, selector string) (found []int) {
	if clip := slices.IndexFunc(clips, func(c scene.Clip) bool { return c.Name == selector }); clip >= 0 {
		return []int{clip}
	}
	pattern := clipspec.Pattern(selector)
	for i := 0; i < len(clips) && pattern != nil; i++ {
		if pattern.MatchString(clips[i].Name) {
			found = append(found, i)
		}
	}
	return found
}

func noSuchClip(field, selector string, clips []scene.Clip) error {
	const mostListed = 12
	var names, listed []string
	for i, clip := range clips {
		if names = append(names, clip.Name); i < mostListed {
			listed = append(listed, strconv.Quote(clip.Name))
		}
	}
	if len(clips) > mostListed {
		listed = append(listed, "and more that `vatbake inspect` lists")
	}
	subject := "no clip"
	if field != "clips" {
		subject = "‹" + field + "›: no baked clip"
	}
	if clipspec.Pattern(selector) != nil {
		return refuse(field, "%s matches %q, in which case counts; there are %s", subject, selector, text.Join(listed))
	}
	return refuse(field, "%s is called %q%s; there are %s", subject, selector, text.DidYouMean(selector, names), text.Join(listed))
}

func checkNames(picks []pick) error {
	first := map[string]*pick{}
	for i := range picks {
		p := &picks[i]
		if other := first[p.Name]; other != nil && other.selector == p.selector {
			return refuse("clips", "‹clips› %q gives several clips the name %q; rename them one by one, or play them together with ‹mergeClips›", p.selector, p.Name)
		} else if other != nil {
			return refuse("clips", "‹clips› %q and %q both give a clip named %q; give each its own name, as in NAME=CLIP", other.selector, p.selector, p.Name)
		}
		first[p.Name] = p
	}
	return nil
}
