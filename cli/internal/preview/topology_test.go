package preview

import (
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
)

func TestATopologyShowsOnlyItsNearestFrame(t *testing.T) {
	// A long red sheet, nothing, and a short green one.
	sheet := func(columns int, color ...uint8) cachetest.Frame {
		f := cachetest.Grid(columns, 3, func(_, _ float32) float32 { return 0 })
		f.Colors = slices.Repeat(color, 3*columns)
		return f
	}
	frames := []cachetest.Frame{sheet(7, 255, 0, 0), {}, sheet(3, 0, 255, 0)}
	pattern := cachetest.Sequence(t, "sheet_%d.obj", 0, 2, func(i int) []byte { return frames[i].OBJ() })
	dir := baked(t, pattern, vat.Options{SourceFPS: 1, MaxSize: 4})
	for time, want := range map[float64][2]string{0.4: {"red", "red"}, 0.6: {}, 1.6: {"green", ""}} {
		p, picture := drawn(t, dir, Options{Output: "a.png", Time: time, View: &Angle{}, Background: &Color{}, NoGround: true})
		for i, place := range []vector{{1, 1, 0}, {5, 1, 0}} {
			c := p.colorAt(picture, place)
			if got := map[[2]bool]string{{true, false}: "red", {false, true}: "green", {true, true}: "grey"}[[2]bool{c.R > 100, c.G > 100}]; got != want[i] {
				t.Errorf("at %g s and %v the picture has %v, want %q", time, place, c, want[i])
			}
		}
	}
}
