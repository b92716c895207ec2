package pose

import (
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
)

func TestPointsBlendOrWaitAndEmptySlotsAreLeftOut(t *testing.T) {
	frames := []cachetest.Frame{
		{IDs: []uint32{1, 2}, Positions: []float32{0, 0, 0, 5, 0, 0}, Sizes: []float32{1, 1}, Colors: []uint8{0, 0, 0, 255, 0, 0}},
		{IDs: []uint32{1, 3, 4}, Positions: []float32{0, 2, 0, 9, 9, 9, 8, 8, 8}, Sizes: []float32{3, 3, 3}, Colors: []uint8{0, 255, 0, 0, 0, 0, 0, 0, 0}},
	}
	b := baked(t, cachetest.Spray(t, 2, func(i int) cachetest.Frame { return frames[i] }), vat.Options{SourceFPS: 1, Position: vat.F32})
	p := posed(t, b, "", 0.5)[0]
	if r := written(t, b.Dir, Options{Time: 0.5, Output: "a.ply"}); r.Points != 2 || r.Hidden != 1 {
		t.Fatalf("got %+v", r)
	}
	wantNear(t, "a point that lives", vectorAt(p.positions, 0), vector{0, 1, 0}, 0)
	wantNear(t, "one whose slot is reused", vectorAt(p.positions, 1), vector{5, 0, 0}, 0)
	wantNear(t, "their widths", vector{float64(p.widths[0]), float64(p.widths[1])}, vector{2, 1}, 3.0/65535)
	wantNear(t, "their colours", vector{float64(p.colors[1]), float64(p.colors[4])}, vector{0.7354, 1}, 1e-4)
}
