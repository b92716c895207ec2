package models

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/verify"
)

func flagAt(number int) cachetest.Frame { return cachetest.Flag(5, 4, float64(number)/25) }

func flagFiles(t *testing.T, first, last int) string {
	return cachetest.Sequence(t, "flag_%03d.obj", first, last, func(number int) []byte { return flagAt(number).OBJ() })
}

func pointsOf(positions []float32) (points []vec) {
	for p := range slices.Chunk(positions, 3) {
		points = append(points, vec{float64(p[0]), float64(p[1]), float64(p[2])})
	}
	return points
}

// exact asks for floats, of files at 25 frames a second.
func exact(o vat.Options) vat.Options {
	o.Position, o.Normal, o.SourceFPS = vat.F32, vat.F16, 25
	return o
}

func TestASequencePlaysItsFramesAtItsOwnRate(t *testing.T) {
	p := bakeModel(t, flagFiles(t, 98, 108), exact(vat.Options{}))
	if clip := p.Clips[0]; clip.Name != "flag" || clip.Frames != 11 || math.Abs(clip.Duration-0.4) > 1e-6 || len(p.Inputs) != 11 || len(p.warnings) > 0 {
		t.Fatalf("the clip is %+v, of %d inputs, with the warnings %q", clip, len(p.Inputs), p.warnings)
	}
	for frame := range 11 {
		p.wantPositions(0, frame, pointsOf(flagAt(98+frame).Positions)...)
	}
}

func TestACacheIsCutResampledTurnedAndScaled(t *testing.T) {
	p := bakeModel(t, flagFiles(t, 1, 20), exact(vat.Options{Clips: []string{"Gust=flag@5..9f"}, FPS: 50, Up: "z", Scale: 0.25}))
	if p.Clips[0].Name != "Gust" || p.Clips[0].Frames != 9 {
		t.Fatalf("the clip is %+v", p.Clips[0])
	}
	for frame := range 9 {
		earlier, later := pointsOf(flagAt(5+frame/2).Positions), pointsOf(flagAt(5+(frame+1)/2).Positions)
		for v := range earlier {
			want := earlier[v].plus(later[v]).times(0.25 / 2)
			p.wantNear(fmt.Sprint("frame ", frame), p.vertex(0, frame, v).position, vec{want[0], want[2], -want[1]}, 0)
		}
	}
}

func TestACachesLoopCloses(t *testing.T) {
	p := bakeModel(t, flagFiles(t, 0, 20), exact(vat.Options{CloseLoops: []string{"flag=0.2"}}))
	p.wantPositions(0, 15, pointsOf(flagAt(15).Positions)...)
	if p.wantPositions(0, 20, pointsOf(flagAt(0).Positions)...); !p.Clips[0].Loop {
		t.Error("the clip does not loop")
	}
}

func TestACacheKeepsToABudgetAndHasLevels(t *testing.T) {
	files := cachetest.Sequence(t, "flag_%d.ply", 0, 60, func(number int) []byte { return cachetest.Flag(20, 12, float64(number)/120).PLY(binary.BigEndian) })
	p := bakeModel(t, files, vat.Options{Mode: vat.ModeAuto, MaxError: 0.02, SourceFPS: 120, LODs: []float64{0.3}})
	if p.Kind != vat.KindVertex || p.Frames() > 30 || len(p.LODs) != 1 {
		t.Errorf("it is a %s bake of %d frames, with the levels %+v", p.Kind, p.Frames(), p.LODs)
	}
}

func TestComputedNormalsFollowTheFacesAndKeepHardEdges(t *testing.T) {
	// Two quads meet at a right angle, and turn about Y by a quarter.
	roof := func(number int) []byte {
		f := cachetest.Frame{Faces: [][]int{{0, 1, 2, 3}, {1, 4, 5, 2}}}
		for _, p := range []vec{{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}, {1, 0, 0}, {1, 1, 0}} {
			if number == 1 {
				p = vec{p[2], p[1], -p[0]}
			}
			f.Positions = append(f.Positions, float32(p[0]), float32(p[1]), float32(p[2]))
		}
		return f.OBJ()
	}
	p := bakeModel(t, cachetest.Sequence(t, "roof%d.obj", 0, 1, roof), exact(vat.Options{}))
	if p.Parts[0].Vertices != 8 {
		t.Fatalf("there are %d vertices", p.Parts[0].Vertices)
	}
	for v, onFront := range []bool{true, true, false, true, false, true, false, false} {
		want := map[bool][2]vec{true: {{0, 0, 1}, {1, 0, 0}}, false: {{1, 0, 0}, {0, 0, -1}}}[onFront]
		p.wantDirection(fmt.Sprint("vertex ", v), p.vertex(0, 0, v).normal, want[0])
		p.wantDirection(fmt.Sprint("turned vertex ", v), p.vertex(0, 1, v).normal, want[1])
	}
}

// splitModel has a vertex for each corner of a frame's triangles, last to first, and their points.
func splitModel(t *testing.T, rest cachetest.Frame) (path string, points []int) {
	var positions, uvs []float32
	for _, face := range slices.Backward(rest.Triangulated().Faces) {
		for _, point := range face {
			points, positions, uvs = append(points, point), append(positions, rest.Positions[3*point:][:3]...), append(uvs, float32(len(points)), 0)
		}
	}
	f := gltftest.New()
	f.Draw(object{}, object{"attributes": object{"POSITION": f.Positions(positions...), "TEXCOORD_0": f.Floats("VEC2", uvs...)}})
	return f.Save(t), points
}

func TestSplitAndReorderedVerticesFindTheirPoints(t *testing.T) {
	inOtherAxes := func(positions []float32) (turned []float32) {
		for p := range slices.Chunk(positions, 3) {
			turned = append(turned, 100*p[0], -100*p[2], 100*p[1])
		}
		return turned
	}
	for name, at := range map[string]func(int) cachetest.Frame{
		"cloth":             flagAt,
		"pieces that touch": func(number int) cachetest.Frame { return cachetest.Debris(4, 3, float32(number)/25) },
	} {
		model, points := splitModel(t, at(0))
		a, b, c := at(0).Positions, at(1).Positions, at(2).Positions
		for file, data := range map[string][]byte{
			"a.pc2": cachetest.PC2(0, 1, a, b, c), "a.MDD": cachetest.MDD([]float32{0, 0.04, 0.08}, a, b, c),
			"z_up_in_cm.pc2": cachetest.PC2(0, 1, inOtherAxes(a), inOtherAxes(b), inOtherAxes(c)),
		} {
			t.Run(name+"/"+file, func(t *testing.T) {
				p := bakeModel(t, model, exact(vat.Options{Cache: cachetest.Write(t, file, data)}))
				for v, point := range points {
					p.wantNear(fmt.Sprint("vertex ", v), p.vertex(0, 2, v).position, pointsOf(c)[point], 0)
					p.wantNear("its UV", p.attribute(0, v, "TEXCOORD_0"), vec{float64(v)}, 0)
				}
			})
		}
	}
}

// rigPoints plays a part of a rig of one joint a vertex.
func (p *player) rigPoints(part int, seconds float64) (points []vec) {
	rig, err := p.ReadRig()
	if err != nil {
		p.t.Fatal(err)
	}
	pose := rig.Pose(rig.Cursor(0, seconds))
	for v := range p.Parts[part].Vertices {
		cell, at := p.attribute(part, v, p.Lookup), p.attribute(part, v, "POSITION")
		record, err := rig.Vertex(int(cell[0]), int(cell[1]))
		if err != nil || len(record.Influences) != 1 {
			p.t.Fatalf("vertex %d has %+v: %v", v, record, err)
		}
		var point vec
		for axis, row := range pose.Joints[record.Influences[0].Joint] {
			point[axis] = row[0]*at[0] + row[1]*at[1] + row[2]*at[2] + row[3]
		}
		points = append(points, point)
	}
	return points
}

func TestRigidPiecesBecomeJoints(t *testing.T) {
	at := func(number int) cachetest.Frame { return cachetest.Debris(12, 10, float32(number)/25) }
	files := cachetest.Sequence(t, "wall.%04d.ply", 0, 30, func(number int) []byte { return at(number).PLY(binary.LittleEndian) })
	p := bakeModel(t, files, vat.Options{Mode: vat.ModeAuto, MaxError: 0.01, SourceFPS: 25})
	if p.Kind != vat.KindRig || len(p.Rig.Nodes) != 12 {
		t.Fatalf("it is a %s bake with %+v", p.Kind, p.Rig)
	}
	for _, frame := range []int{0, 7, 30} {
		played := p.rigPoints(0, float64(frame)/25)
		for v, want := range pointsOf(at(frame).Positions) {
			if !slices.ContainsFunc(played, func(got vec) bool { return got.minus(want).length() <= 0.01 }) {
				t.Fatalf("in frame %d, no vertex is at point %d, %v", frame, v, want)
			}
		}
	}
}

func TestPiecesStayRigidWhereAClipIsCutBetweenFrames(t *testing.T) {
	files := cachetest.Sequence(t, "wall%d.obj", 0, 9, func(number int) []byte { return cachetest.Debris(2, 3, float32(number)/5).OBJ() })
	p := bakeModel(t, files, vat.Options{Mode: vat.KindRig, SourceFPS: 5, Clips: []string{"*@0.3..1.1s"}})
	first, want := p.rigPoints(0, 0), pointsOf(cachetest.Debris(2, 3, 0).Positions)
	if got := first[1].minus(first[0]).length(); math.Abs(got-want[1].minus(want[0]).length()) > 1e-3 || math.Abs(p.Clips[0].Duration-0.8) > 1e-6 {
		t.Errorf("an edge is %g long, in the clip %+v", got, p.Clips[0])
	}
}

func TestPiecesAppearAndVanish(t *testing.T) {
	shown := func(object, number int) bool { return object == 0 || number >= 3 && number <= 6 }
	files := cachetest.Sequence(t, "chips%d.obj", 0, 9, func(number int) (text []byte) {
		for object := range 2 {
			if x := float32(object*3) + float32(number)/4; shown(object, number) {
				text = fmt.Appendf(text, "o chip%d\nv %g 0 0\nv %g 0 0\nv %g 1 0\nf -3 -2 -1\n", object, x, x+1, x)
			}
		}
		return text
	})
	rig, vertices := bakeModel(t, files, vat.Options{Mode: vat.KindRig, SourceFPS: 25}), bakeModel(t, files, exact(vat.Options{}))
	for frame := range 10 {
		x := 3 + float64(frame)/4
		for _, got := range [][]vec{rig.rigPoints(1, float64(frame)/25+1e-7), {vertices.vertex(1, frame, 0).position, vertices.vertex(1, frame, 1).position}} {
			if shown(1, frame) {
				rig.wantNear("a shown corner", got[1], vec{x + 1}, rig.Rig.MaxError)
			} else {
				rig.wantNear("a hidden edge", got[1], got[0], 0)
			}
		}
	}
}

func TestWhatACacheCannotDoIsRefused(t *testing.T) {
	flag, model := flagFiles(t, 0, 5), gltftest.Rig().Save(t)
	wantRefusal(t, flag, vat.Options{Mode: vat.KindRig}, "the cache bends", "‹mode› vertex")
	wantRefusal(t, flag, vat.Options{Mode: vat.KindBone}, "a cache has no bones")
	wantRefusal(t, flag, vat.Options{Sockets: []string{"0"}}, "‹sockets› needs nodes")
	wantRefusal(t, flag, vat.Options{Up: "x"}, "‹up› cannot be")
	wantRefusal(t, model, vat.Options{Scale: 2}, "‹scale› is for caches")
	wantRefusal(t, model, vat.Options{Cache: flag}, "flag_%03d.obj", "its 20 points are not where")
	exploded := cachetest.Sequence(t, "flag_%d.ply", 1, 5, func(number int) []byte {
		f := flagAt(number)
		if number == 4 {
			f.Positions[7] = float32(math.Inf(1))
		}
		return f.PLY(binary.LittleEndian)
	})
	wantRefusal(t, exploded, vat.Options{}, "flag_4.ply", "frame 4")
}

func TestOneFrameDrawsAWarning(t *testing.T) {
	bakeModel(t, cachetest.Write(t, "flag_001.obj", flagAt(1).OBJ()), vat.Options{}).wantWarning("by their pattern")
	bakeModel(t, flagFiles(t, 1, 3), vat.Options{}).wantWarning("say its own with ‹sourceFps›")
}

func TestAFrameCutBetweenFacesIsNamed(t *testing.T) {
	bakeModel(t, cachetest.Sequence(t, "flag_%d.obj", 1, 6, func(number int) []byte {
		f := flagAt(number)
		if number == 4 {
			f.Faces = f.Faces[:5]
		}
		return f.OBJ()
	}), vat.Options{}).wantWarning("flag_4.obj, frame 4 has other faces")
}

func TestVerifyFindsAMovedSequenceAndAChangedFrame(t *testing.T) {
	files := flagFiles(t, 1, 4)
	manifest, moved := filepath.Join(bakeModel(t, files, vat.Options{}).Dir, "model.vat.json"), filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(filepath.Dir(files), moved); err != nil {
		t.Fatal(err)
	}
	if _, err := verify.Stored(t.Context(), manifest, verify.StoredOptions{Source: moved}); err != nil {
		t.Fatal(err)
	}
	for _, written := range [][2]string{{"flag_005.obj", "frames were added"}, {"flag_003.obj", "flag_003.obj is missing or has changed"}} {
		gltftest.Write(t, moved, written[0], flagAt(9).OBJ())
		if _, err := verify.Stored(t.Context(), manifest, verify.StoredOptions{Source: moved}); fault.KindOf(err) != fault.Check || !strings.Contains(err.Error(), written[1]) {
			t.Errorf("writing %s gives %v", written[0], err)
		}
	}
}
