package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/text"
)

// NewSubject works out from a manifest's options which motion of its source each of its
// clips must hold, and checks their names and times. The subject's scene has just those
// clips, with the keys of the original files. The caller sets the mesh.
func NewSubject(source *scene.Scene, m *vat.Manifest) (Subject, error) {
	asked := *source
	s := Subject{Scene: &asked, Manifest: m}
	var err error
	if asked.Clips, err = askedClips(source, &m.Options); err == nil {
		for i := range asked.Clips {
			s.Clips = append(s.Clips, i)
		}
		err = cmp.Or(s.checkClips(), takeRootMotion(&asked))
	}
	return s, fault.Check.Wrap(err)
}

// wanted is a clip of the source under the name that it is asked for by.
type wanted struct {
	clip  int
	name  string
	times clipspec.Range // zero for all
}

func askedClips(source *scene.Scene, o *vat.Options) (clips []scene.Clip, _ error) {
	picks, err := wantedClips(source, o.Clips)
	if err != nil {
		return nil, err
	}
	for _, pick := range picks {
		clips = append(clips, source.Clips[pick.clip])
		clips[len(clips)-1].Name = pick.name
		err = cmp.Or(err, checkBorrowed(source, &source.Clips[pick.clip]))
	}
	if o.MergeClips {
		clips = []scene.Clip{together(clips)}
	}
	for i := range clips {
		if clip, times := &clips[i], picks[i].times; times.To > times.From {
			end := clip.Start + clip.Duration
			if times.Frames {
				times.From, times.To = times.From/clip.KeyRate, times.To/clip.KeyRate
			}
			clip.Start = max(clip.Start, float64(float32(times.From)))
			clip.Duration = min(end, float64(float32(times.To))) - clip.Start
		}
	}
	return clips, cmp.Or(err, closeLoops(clips, o.CloseLoops))
}

func wantedClips(source *scene.Scene, selectors []string) (picks []wanted, _ error) {
	// A name wins over an animation index of the model, and that over a place in the list.
	numbered := map[int][]int{}
	for i, clip := range source.Clips {
		if _, taken := numbered[i]; clip.Input > 0 && !taken {
			numbered[i] = []int{i}
		} else if clip.Input == 0 && clip.Index >= 0 {
			numbered[clip.Index] = []int{i}
		}
		if len(selectors) == 0 {
			picks = append(picks, wanted{clip: i, name: clip.Name})
		}
	}
	find := func(selector string) []int {
		found := namedClips(source.Clips, selector)
		if number, err := strconv.Atoi(selector); found == nil && err == nil {
			return numbered[number]
		}
		return found
	}
	for _, selector := range selectors {
		asked, err := clipspec.ParsePick(selector, func(name string) bool { return find(name) != nil })
		if err != nil || find(asked.Source) == nil {
			return nil, fmt.Errorf("options.clips asks for %q, which the source does not have", selector)
		}
		for _, clip := range find(asked.Source) {
			pick := wanted{clip, cmp.Or(text.Printable(asked.Name, '_', ""), source.Clips[clip].Name), *cmp.Or(asked.Range, new(clipspec.Range))}
			if !slices.Contains(picks, pick) {
				picks = append(picks, pick)
			}
		}
	}
	return picks, nil
}

func namedClips(clips []scene.Clip, selector string) (found []int) {
	pattern := clipspec.Pattern(selector)
	for i := range clips {
		if clips[i].Name == selector {
			return []int{i}
		} else if pattern != nil && pattern.MatchString(clips[i].Name) {
			found = append(found, i)
		}
	}
	return found
}

// together has, for each property, the first keys that change it, or else the first.
func together(clips []scene.Clip) scene.Clip {
	all, end := scene.Clip{Name: "All", Index: clips[0].Index, Input: clips[0].Input, Start: clips[0].Start}, clips[0].Start
	taken := map[[2]int]bool{}
	for _, changing := range []bool{true, false} {
		for _, clip := range clips {
			all.Events = append(all.Events, clip.Events...)
			all.Start, end, all.KeyRate = min(all.Start, clip.Start), max(end, clip.Start+clip.Duration), max(all.KeyRate, clip.KeyRate)
			for _, channel := range clip.Channels {
				if key := [2]int{channel.Node, int(channel.Path)}; !taken[key] && varies(&channel) == changing {
					taken[key], all.Channels = true, append(all.Channels, channel)
				}
			}
		}
	}
	all.Duration = end - all.Start
	return all
}

func closeLoops(clips []scene.Clip, loops []string) error {
	const usualShare, usualSeconds = 4, 0.3
	for _, loop := range loops {
		selector, seconds, err := clipspec.ParseLoop(loop, func(name string) bool { return namedClips(clips, name) != nil })
		if err != nil || namedClips(clips, selector) == nil {
			return errors.New("options.closeLoops names a clip that the bake does not have: " + strconv.Quote(loop))
		}
		for _, i := range namedClips(clips, selector) {
			clips[i].Closing = min(cmp.Or(seconds, min(clips[i].Duration/usualShare, usualSeconds)), clips[i].Duration)
		}
	}
	return nil
}
