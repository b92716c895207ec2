package lod

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestAnElbowThatIsStraightAtRestKeepsItsVertices(t *testing.T) {
	limb := gltftest.Limb(8, 40)
	moving := load(t, limb.Save(t), 0.15)
	limb.Delete("animations")
	still := load(t, limb.Save(t), 0.15)
	worst := moving.worst(t, moving.levels(t)[0], still.levels(t)[0])
	// The tube's radius is 0.1.
	if worst[0] > 0.025 || worst[1] < 4*worst[0] {
		t.Errorf("over the clip, the level is %g from the full mesh, and one made without the clip %g", worst[0], worst[1])
	}
}

func TestAClosedMeshStaysClosedAndKeepsItsCharts(t *testing.T) {
	f := load(t, gltftest.Limb(16, 20).Save(t), 0.5, 0.2, 0.08)
	for i, level := range f.levels(t) {
		if asked := f.manifest.LODs[i].Triangles; len(level) > asked || len(level) < asked-1 {
			t.Errorf("level %d has %d triangles, want %d", i, len(level), asked)
		}
		for _, key := range f.keys {
			edges := map[[2]vec]int{}
			for _, face := range f.faces(level) {
				for k, p := range face.corners {
					q := face.corners[(k+1)%3]
					edges[[2]vec{key[p], key[q]}]++
					edges[[2]vec{key[q], key[p]}]--
				}
			}
			for edge, balance := range edges {
				if balance != 0 {
					t.Fatalf("level %d is open along %v", i, edge)
				}
			}
		}
		for _, corners := range level {
			a, b, c := &f.wedges[corners[0]], &f.wedges[corners[1]], &f.wedges[corners[2]]
			if a.primitive != b.primitive || a.primitive != c.primitive || (a.paint[0] < 0.4) != (b.paint[0] < 0.4) || (a.paint[0] < 0.4) != (c.paint[0] < 0.4) {
				t.Fatalf("level %d has a triangle across a seam: %v, %v, %v", i, a, b, c)
			}
		}
	}
}

// sheet is a unit square of side² cells in the XY plane. A clip lifts one vertex in one frame.
func sheet(side int, lifted int) *gltftest.File {
	f := gltftest.New()
	var positions []float32
	var indices []uint32
	for v := range (side + 1) * (side + 1) {
		positions = append(positions, float32(v%(side+1))/float32(side), float32(v/(side+1))/float32(side), 0)
		if a, up := uint32(v), uint32(v+side+1); v%(side+1) < side && v/(side+1) < side {
			indices = append(indices, a, a+1, up+1, a, up+1, up)
		}
	}
	lift := make([]float32, len(positions))
	lift[3*lifted+2] = 0.25
	f.Draw(nil, gltftest.Object{
		"attributes": gltftest.Object{"POSITION": f.Positions(positions...)}, "indices": f.Accessor("SCALAR", indices),
		"targets": []any{gltftest.Object{"POSITION": f.Positions(lift...)}},
	})
	f.Clip("blip", gltftest.Channel{Path: "weights", Times: []float32{0, 1, 1 + 1.0/30, 1 + 2.0/30, 3}, Values: []float32{0, 0, 1, 0, 0}})
	return f
}

func TestASheetKeepsItsOutlineAndABumpOfOneFrame(t *testing.T) {
	const side, lifted = 20, 7*21 + 12
	f := load(t, sheet(side, lifted).Save(t), 0.05)
	level, area := f.levels(t)[0], 0.0
	for _, corners := range level {
		area += f.storedNormal(corners).z / 2
	}
	if worst := f.worst(t, level)[0]; len(level) > 40 || math.Abs(area-1) > 1e-6 || worst > 1e-6 {
		t.Errorf("%d triangles cover %g of the square, and are %g from it", len(level), area, worst)
	}
	// Two triangles between its corners miss the bump by all of its height.
	const top = side * (side + 1)
	if worst := f.worst(t, []triangle{{0, side, top + side}, {0, top + side, top}})[0]; worst < 0.25*(1-1e-5) || worst > 0.25*overlook {
		t.Errorf("the bump measures %g, want 0.25", worst)
	}
}

func TestVerticesThatPartInAClipAreNotWelded(t *testing.T) {
	for _, test := range []struct {
		move   float32
		points int
	}{{0, 3}, {1e-6, 3}, {0.01, 6}} {
		f := gltftest.New()
		f.Draw(nil, f.Triangle(nil))
		f.Clip("part", gltftest.Move(f.Draw(nil, f.Triangle(nil)), 0, 0, test.move))
		if got := len(load(t, f.Save(t), 0.5).firsts); got != test.points {
			t.Errorf("two triangles that part by %g have %d points, want %d", test.move, got, test.points)
		}
	}
}

func TestSmallPiecesGoAndNoPrimitiveIsLeftEmpty(t *testing.T) {
	f := gltftest.New()
	for i := range 30 {
		primitive, size := f.Triangle(nil), 0.01
		if i%10 == 0 {
			size = 1
		}
		primitive["material"] = i / 10
		f.Draw(gltftest.Object{"translation": []float64{float64(2 * (i / 10)), 0, float64(i%10) / 100}, "scale": []float64{size, size, size}}, primitive)
	}
	for range 3 {
		f.Add("materials", gltftest.Object{})
	}
	made, warnings, _ := load(t, f.Save(t), 0.1, 0.05).write(t)
	// The farthest of the small ones is 0.09 from the large one of its primitive.
	if made[0].Triangles != 3 || made[1].Triangles != 3 || made[0].Error < 0.09 || made[0].Error > 0.091 {
		t.Errorf("got %+v", made)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "0.05 asks for 2 of the 30 triangles, and level 2 keeps 3, a share of 0.1:") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestAPartThatIsHiddenThroughoutAddsNoError(t *testing.T) {
	f := sheet(10, 0)
	hidden := f.Draw(gltftest.Object{"translation": []int{0, 0, 5}}, f.Triangle(nil))
	f.Set("animations", []any{})
	f.Clip("still", gltftest.Channel{Node: hidden, Path: "scale", Times: []float32{0, 1}, Values: make([]float32, 6)})
	if made, _, _ := load(t, f.Save(t), 0.1).write(t); made[0].Error > 1e-6 {
		t.Errorf("got %+v", made)
	}
}

func TestLevelsAreTheSameOnAnyNumberOfCores(t *testing.T) {
	f := load(t, gltftest.Limb(16, 30).Save(t), 0.4, 0.1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	made, _, files := f.write(t)
	runtime.GOMAXPROCS(7)
	if again, _, others := f.write(t); !slices.Equal(made, again) || !bytes.Equal(files, others) {
		t.Errorf("one core made %v, and seven %v", made, again)
	}
}

// The time for a triangle should be much the same at each size.
func BenchmarkLimb(b *testing.B) {
	for _, side := range []int{32, 128, 512} {
		b.Run(fmt.Sprint(2*side*side), func(b *testing.B) {
			f := load(b, gltftest.Limb(side, side).Save(b), 0.4, 0.1)
			for b.Loop() {
				f.write(b)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(f.triangles)), "µs/triangle")
		})
	}
}
