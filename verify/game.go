package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/text"
)

// checkGame checks a bake's sockets, events, root motion, tint and switches.
func (c *Checker) checkGame(bake *vat.Bake) error {
	tracks, err := bake.ReadTracks()
	if err != nil {
		return err
	}
	return cmp.Or(c.checkSockets(bake, tracks), c.checkEvents(&bake.Manifest), c.checkRootMotion(&bake.Manifest, tracks), c.checkMarks(&bake.Manifest))
}

// checkMarks goes from each part to its primitive, so one that is shared wrongly fails too.
func (c *Checker) checkMarks(m *vat.Manifest) error {
	if !slices.EqualFunc(m.Switches, c.Scene.Switches, func(a vat.Switch, b scene.NamedNode) bool { return a.Name == b.Name && a.Node == b.Node }) {
		return errors.New("its switches are not those that options.switches asks for")
	}
	check := func(key string, listed []int, has func(*scene.Part) bool) error {
		own := map[int]bool{}
		for p, part := range m.Parts {
			if own[part.MeshPrimitive] = true; slices.Contains(listed, part.MeshPrimitive) != has(&c.Scene.Parts[p]) {
				return fmt.Errorf("%s is %v, which is wrong for parts[%d] in primitive %d", key, listed, p, part.MeshPrimitive)
			}
		}
		if slices.ContainsFunc(listed, func(primitive int) bool { return !own[primitive] }) {
			return fmt.Errorf("%s is %v, and the mesh has %d primitives", key, listed, len(own))
		}
		return nil
	}
	err := check("tint", m.Tint, func(part *scene.Part) bool { return part.Tinted })
	for i, stored := range m.Switches {
		err = cmp.Or(err, check(fmt.Sprintf("switches[%d].primitives", i), stored.Primitives, func(part *scene.Part) bool { return part.Switches&(1<<i) != 0 }))
	}
	return err
}

func (c *Checker) checkEvents(m *vat.Manifest) error {
	const outside, rounding = 0.005, 2e-6
	clips, wanted := make([]scene.Clip, len(c.Clips)), make([][]vat.Event, len(c.Clips))
	for i, index := range c.Clips {
		clips[i] = c.Scene.Clips[index]
		for _, event := range clips[i].Events {
			if time := event.Time - clips[i].Start; m.Options.SourceEvents && time >= -outside && time <= clips[i].Duration+outside {
				wanted[i] = append(wanted[i], vat.Event{Name: event.Name, Time: time})
			}
		}
	}
	for _, entry := range m.Options.Events {
		event, err := clipspec.ParseEvent(entry, func(name string) bool { return namedClips(clips, name) != nil })
		if err != nil || namedClips(clips, event.Clip) == nil {
			return fmt.Errorf("options.events has %q, which is in no clip of the bake", entry)
		}
		for _, i := range namedClips(clips, event.Clip) {
			time := event.Time
			if event.Frames && time > 0 {
				time /= clips[i].KeyRate
			}
			wanted[i] = append(wanted[i], vat.Event{Name: text.Printable(event.Name, '_', ""), Time: time})
		}
	}
	for i, clip := range m.Clips {
		stored := clip.Game().Events
		within := func(time float64) float64 { return min(max(time, 0), clip.Duration) }
		lacks := func(list []vat.Event) func(vat.Event) bool {
			return func(a vat.Event) bool {
				return !slices.ContainsFunc(list, func(b vat.Event) bool { return a.Name == b.Name && math.Abs(within(a.Time)-within(b.Time)) <= rounding })
			}
		}
		inOrder := slices.IsSortedFunc(stored, func(a, b vat.Event) int { return cmp.Compare(a.Time, b.Time) })
		if !inOrder || len(stored) > len(wanted[i]) || slices.ContainsFunc(stored, lacks(wanted[i])) || slices.ContainsFunc(wanted[i], lacks(stored)) {
			return fmt.Errorf("clip %q has the events %v, and its source and options give %v", clip.Name, stored, wanted[i])
		}
	}
	return nil
}
