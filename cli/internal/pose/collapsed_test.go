package pose

import (
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// sheet returns the corners of 2n² triangles that share no vertices, and cover a
// square that starts at x.
func sheet(x, side float32, n int) (positions []float32) {
	for cell := range n * n {
		for _, corner := range [][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}} {
			positions = append(positions, x+side*float32(cell%n+corner[0])/float32(n), side*float32(cell/n+corner[1])/float32(n), 0)
		}
	}
	return positions
}

func scaling(node int, x, y, z float32) gltftest.Channel {
	return gltftest.Channel{Node: node, Path: "scale", Times: []float32{0, 0.5, 1}, Values: []float32{1, 1, 1, x, y, z, x, y, z}}
}

func TestOnlyWhatCollapsedIsLeftOut(t *testing.T) {
	const fine = 64 // cells a side, each smaller than a step of unorm8
	f := gltftest.New()
	draw := func(positions ...[]float32) int {
		return f.Draw(nil, object{"attributes": object{"POSITION": f.Positions(slices.Concat(positions...)...)}})
	}
	// All but the last share one primitive of the playback mesh.
	body, prop := draw(sheet(0, 1, fine), sheet(2, 1e-4, 1)), draw(sheet(-1, 1, fine), sheet(-2, 0.01, 1))
	hand, root := f.Node(object{"translation": []float64{0.3, 0.7, 0.1}}), f.Node(object{})
	kept, lost := sheet(0, 1, 2), sheet(2, 1, fine)
	joints := slices.Concat(make([]uint8, len(kept)/3*4), slices.Repeat([]uint8{1, 0, 0, 0}, len(lost)/3))
	f.Draw(object{"skin": f.Skin(root, hand)}, object{"material": f.Add("materials", object{}), "attributes": object{
		"POSITION": f.Positions(slices.Concat(kept, lost)...), "JOINTS_0": f.Accessor("VEC4", joints),
		"WEIGHTS_0": f.Accessor("VEC4", slices.Repeat([]float32{1, 0, 0, 0}, len(joints)/4)),
	}})
	const propTriangles, handTriangles, all = 2*fine*fine + 2, 2 * fine * fine, 3*2*fine*fine + 2 + 2 + 8
	hidden := map[string]int{"point": propTriangles, "line": propTriangles, "flat": 0, "small": 0, "joint": handTriangles}
	f.Clip("point", scaling(prop, 0, 0, 0), gltftest.Move(prop, 1, 2, 3), gltftest.Move(body, 0, 0, 1))
	f.Clip("line", scaling(prop, 1, 0, 0))
	f.Clip("flat", scaling(prop, 1, 1, 0))
	f.Clip("small", scaling(prop, 0.05, 0.05, 0.05), scaling(hand, 0.05, 0.05, 0.05))
	f.Clip("joint", scaling(hand, 0, 0, 0))
	model := f.Save(t)
	for name, options := range everyEncoding() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.FPS, options.Compress = 2, "none"
			b := baked(t, model, options)
			reportAt := func(clip string, seconds float64) *Report {
				return newReport(&moment{Bake: b, clip: &b.Clips[0]}, Options{}, posed(t, b, clip, seconds), 0)
			}
			for clip, want := range hidden {
				if r := reportAt(clip, 0.7); r.Hidden != want || r.Triangles != all-want || r.Vertices != 3*r.Triangles {
					t.Errorf("%s: %d hidden, want %d; %d triangles and %d vertices", clip, r.Hidden, want, r.Triangles, r.Vertices)
				}
			}
			if r := reportAt("point", 0.25); r.Hidden != 0 {
				t.Errorf("%d are hidden at half their size", r.Hidden)
			}
		})
	}
}

func TestWhatRemainsKeepsItsAttributes(t *testing.T) {
	f := gltftest.New()
	gone := f.Draw(nil, f.Triangle(object{"TEXCOORD_0": f.Same("VEC2", 1, 1)}))
	f.Draw(object{"translation": []float64{0, 0, 5}}, f.Triangle(object{"TEXCOORD_0": f.Same("VEC2", 0.25, 0.25)}))
	wire := f.Draw(nil, object{"mode": 1, "attributes": object{"POSITION": f.Positions(0, 0, 0, 1, 1, 1)}})
	f.Clip("", scaling(gone, 0, 0, 0), scaling(wire, 0, 0, 0))
	objects := load(t, written(t, baked(t, f.Save(t), vat.Options{Position: vat.F32}).Dir, Options{Time: 1, Output: "a.obj"}).File)
	if len(objects) != 1 || !slices.Equal(objects[0].Position, []float32{0, 0, 5, 1, 0, 5, 0, 1, 5}) || objects[0].UV[0] != 0.25 {
		t.Errorf("got %+v", objects)
	}
}
