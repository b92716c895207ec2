package edit

import (
	"cmp"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/text"
)

// addEvents leaves each clip with its file's events that lie within it, and those asked for.
func (e *editor) addEvents(clips []scene.Clip, picks []pick, asked []string) error {
	for i := range clips {
		clip := &clips[i]
		clip.Events = slices.DeleteFunc(slices.Clone(clip.Events), func(event scene.Event) bool {
			outside := event.Time < clip.Start-roundedTime || event.Time > clip.Start+clip.Duration+roundedTime
			if outside && picks[i].cut == nil {
				e.warnf("event %q at %g s is left out, since clip %q runs from %.6g to %.6g s; its time must be in seconds", event.Name, event.Time, clip.Name, clip.Start, clip.Start+clip.Duration)
			}
			return outside
		})
	}
	for _, entry := range asked {
		event, err := clipspec.ParseEvent(entry, func(clip string) bool { return findNamed(clips, clip) != nil })
		if err != nil {
			return refuse("events", "‹events› %q: %w", entry, err)
		}
		found := findNamed(clips, event.Clip)
		if found == nil {
			return noSuchClip("events", event.Clip, clips)
		}
		for _, i := range found {
			clip, time := &clips[i], event.Time
			if event.Frames && time > 0 {
				time /= clip.KeyRate
				e.warnOfRate("events", entry, clip)
			}
			if time > clip.Duration+roundedTime {
				return refuse("events", "‹events› %q: a time counts from the start of the baked clip, and %q lasts %.6g s, or %.0f frames", entry, clip.Name, clip.Duration, clip.Duration*clip.KeyRate)
			}
			clip.Events = append(clip.Events, scene.Event{Name: text.Printable(event.Name, '_', ""), Time: clip.Start + min(time, clip.Duration)})
		}
	}
	for i := range clips {
		slices.SortFunc(clips[i].Events, func(a, b scene.Event) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Name, b.Name)) })
		clips[i].Events = slices.CompactFunc(clips[i].Events, func(a, b scene.Event) bool { return a.Name == b.Name && b.Time-a.Time < 1e-6 && a.Time-b.Time < 1e-6 })
	}
	return nil
}
