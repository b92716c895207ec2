package preview

import (
	"image/color"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
)

func TestPointsHaveTheirOwnColoursAndSizes(t *testing.T) {
	// The red one dies, and a later one takes its slot. One more slot is still empty, at the origin.
	frames := []cachetest.Frame{
		{IDs: []uint32{1, 2}, Positions: []float32{4, 0, 0, 0, 4, 0}, Sizes: []float32{1.5, 0.4}, Colors: []uint8{255, 0, 0, 0, 255, 0}},
		{IDs: []uint32{2, 3, 4}, Positions: []float32{0, 2, 0, 4, 4, 0, 3, 4, 0}, Sizes: []float32{0.4, 1, 1}, Colors: []uint8{0, 255, 0, 0, 0, 255, 0, 0, 255}},
	}
	dir := baked(t, cachetest.Spray(t, 2, func(i int) cachetest.Frame { return frames[i] }), vat.Options{SourceFPS: 1})
	p, picture := drawn(t, dir, Options{Output: "a.png", Time: 0.5, View: &Angle{}, Background: &Color{}})
	lit := func(c color.RGBA) [3]bool { return [3]bool{c.R > 60, c.G > 60, c.B > 60} }
	for place, want := range map[vector][3]bool{
		{4, 0, 0}: {0: true}, {4, 0.35, 0}: {0: true}, {0, 3, 0}: {1: true}, {0, 3.35, 0}: {}, {4, 2, 0}: {}, {4, 4, 0}: {}, {}: {},
	} {
		if got := p.colorAt(picture, place); lit(got) != want {
			t.Errorf("at %v the picture has %v", place, got)
		}
	}
}
