package gltftest

import (
	"math"
	"slices"
)

// Limb returns a closed, flat-shaded tube of 2*sides*rings triangles and two caps, 2 long
// and 0.2 wide, which is straight at rest. The clip "bend" turns its upper half by a right
// angle and back. Its halves round the axis are two primitives, each with a seam in its UVs
// at half a unit.
func Limb(sides, rings int) *File {
	f := New()
	f.Node(Object{"name": "shoulder", "children": []int{1}})
	f.Node(Object{"name": "elbow", "translation": []float64{0, 1, 0}})
	var primitives []any
	for half := range 2 {
		var positions, normals, uvs, weights []float32
		add := func(normal [3]float64, island float32, corners ...[2]int) { // a side of -1 is the axis
			for _, c := range corners {
				x, z := math.Sincos(2 * math.Pi * float64(c[0]%sides) / float64(sides))
				if c[0] < 0 {
					x, z = 0, 0
				}
				y := 2 * float32(c[1]) / float32(rings)
				upper := min(max((y-0.9)/0.2, 0), 1)
				positions, weights = append(positions, float32(x/10), y, float32(z/10)), append(weights, 1-upper, upper, 0, 0)
				normals, uvs = append(normals, float32(normal[0]), float32(normal[1]), float32(normal[2])), append(uvs, island+float32(z+1)/8, y/2)
			}
		}
		for side := half * sides / 2; side < (half+1)*sides/2; side++ {
			x, z := math.Sincos(2 * math.Pi * (float64(side) + 0.5) / float64(sides))
			for ring := range rings {
				island := float32(min(4*ring/rings, 1)) / 2
				add([3]float64{x, 0, z}, island, [2]int{side, ring}, [2]int{side + 1, ring}, [2]int{side + 1, ring + 1})
				add([3]float64{x, 0, z}, island, [2]int{side, ring}, [2]int{side + 1, ring + 1}, [2]int{side, ring + 1})
			}
			add([3]float64{0, -1, 0}, 0, [2]int{-1, 0}, [2]int{side + 1, 0}, [2]int{side, 0})
			add([3]float64{0, 1, 0}, 0.5, [2]int{-1, rings}, [2]int{side, rings}, [2]int{side + 1, rings})
		}
		joints := slices.Repeat([]uint8{0, 1, 0, 0}, len(positions)/3)
		primitives = append(primitives, Object{"material": f.Add("materials", Object{"doubleSided": half == 1}), "attributes": Object{
			"POSITION": f.Positions(positions...), "NORMAL": f.Floats("VEC3", normals...), "TEXCOORD_0": f.Floats("VEC2", uvs...),
			"JOINTS_0": f.Accessor("VEC4", joints), "WEIGHTS_0": f.Floats("VEC4", weights...),
		}})
	}
	f.Draw(Object{"name": "arm", "skin": f.Skin(0, 1)}, primitives...)
	f.Set("skins/0/inverseBindMatrices", f.Floats("MAT4",
		1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1,
		1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1))
	f.Clip("bend", Channel{Node: 1, Path: "rotation", Times: []float32{0, 0.5, 1}, Values: slices.Concat(TurnZ(0), TurnZ(90), TurnZ(0))})
	return f
}
