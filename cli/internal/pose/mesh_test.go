package pose

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

// everyEncoding has each encoding of positions, normals and bones at least once.
func everyEncoding() map[string]vat.Options {
	all, normals := map[string]vat.Options{"absolute": {Absolute: true, Normal: vat.None}}, vat.RoleNormal.Encodings()
	for i, position := range vat.RolePosition.Encodings() {
		all[string(position)] = vat.Options{Position: position, Normal: normals[i%len(normals)]}
	}
	for _, encoding := range vat.RoleBone.Encodings() {
		all["bone "+string(encoding)] = vat.Options{Mode: vat.KindBone, Position: encoding}
	}
	return all
}

// stepOf is how far a bake of a model about a unit in size may put a vertex.
func stepOf(b *vat.Bake) float64 {
	const arithmetic, halfMatrix = 1e-5, 3 * 0x1p-11
	if bone := b.Textures.Bone; bone != nil && bone.Encoding == vat.F16 {
		return verify.PositionStep(bone) + halfMatrix
	} else if bone != nil {
		return arithmetic
	}
	return verify.PositionStep(b.Textures.Position) + arithmetic
}

// wantReference compares a pose with a blend of the source's true poses on two frames.
func wantReference(t *testing.T, b *vat.Bake, model string, clip, frame int, share float64) {
	t.Helper()
	source, c := must(scene.Load(t.Context(), model, scene.Options{}))(t), b.Clips[clip]
	reference, seconds := verify.NewReference(source), c.Duration/float64(c.Frames-1)
	from, to := reference.At(c.Index, c.Start+float64(frame)*seconds), reference.At(c.Index, c.Start+float64(frame+1)*seconds)
	pieces := posed(t, b, c.Name, (float64(frame)+share)*seconds)
	turn := 0.01 // radians: 8-bit channels, or half matrices
	if n := b.Textures.Normal; n != nil && (n.Encoding == vat.XY8 || n.Encoding == vat.AG8) {
		turn = 0.11 // a rebuilt z near 0
	} else if n != nil && n.Encoding == vat.Oct8 {
		turn = 0.02
	}
	for i, part := range b.Parts {
		p := pieces[part.MeshPrimitive]
		if (p.normals == nil) != (b.Options.Normal == vat.None) {
			t.Fatalf("there are %d normals with the encoding %q", len(p.normals)/3, b.Options.Normal)
		}
		for v := range part.Vertices {
			first, second := from.Vertex(i, v), to.Vertex(i, v)
			blend := func(a, b verify.Vec) vector {
				return vector(a.Array()).times(1 - share).plus(vector(b.Array()).times(share))
			}
			wantNear(t, "position", vectorAt(p.positions, part.FirstVertex+v), blend(first.Position, second.Position), stepOf(b))
			if normal := blend(first.Normal, second.Normal); p.normals != nil {
				wantNear(t, "normal", vectorAt(p.normals, part.FirstVertex+v), normal.times(1/normal.length()), turn/normal.length())
			}
		}
	}
}

func TestEveryEncodingGivesTheReference(t *testing.T) {
	model := testenv.Path(t, "testdata", "creature.glb")
	for name, options := range everyEncoding() {
		t.Run(name, func(t *testing.T) {
			options.FPS, options.MaxSize, options.Clips = 6, 256, []string{"Idle", "Walk"}
			if options.Mode == vat.KindBone {
				options.Clips = options.Clips[1:]
			}
			b := baked(t, model, options)
			wantReference(t, b, model, len(b.Clips)-1, 1, 0)
			wantReference(t, b, model, len(b.Clips)-1, 2, 0.3)
		})
	}
}

func TestReleasedBakes(t *testing.T) {
	for _, folder := range []string{"v1/vertex", "v1/bone", "v2/compact"} {
		b := must(playback.Open(testenv.Path(t, "testdata", folder)))(t)
		for clip := range b.Clips {
			wantReference(t, b, testenv.Path(t, "testdata", "v1", "rig.glb"), clip, 2, 0.75)
		}
	}
}

func TestARigGivesTheTrueMotion(t *testing.T) {
	model := testenv.Path(t, "testdata", "creature.glb")
	b := baked(t, model, vat.Options{Mode: vat.KindRig, MaxSize: 64})
	reference := verify.NewReference(must(scene.Load(t.Context(), model, scene.Options{}))(t))
	for _, clip := range b.Clips {
		seconds := 0.437 * clip.Duration
		truth, pieces := reference.At(clip.Index, clip.Start+seconds), posed(t, b, clip.Name, seconds)
		for i, part := range b.Parts {
			for v := range part.Vertices {
				p, want := pieces[part.MeshPrimitive], truth.Vertex(i, v)
				wantNear(t, "position", vectorAt(p.positions, part.FirstVertex+v), want.Position.Array(), b.Rig.MaxError)
				wantNear(t, "normal", vectorAt(p.normals, part.FirstVertex+v), want.Normal.Array(), 0.05)
			}
		}
	}
}

func TestLoopsWrapAndOthersHold(t *testing.T) {
	f := gltftest.New()
	node := f.Draw(nil, f.Triangle(nil))
	f.Clip("once", gltftest.Move(node, 4, 0, 0))
	f.Clip("round", gltftest.Channel{Node: node, Path: "translation", Times: []float32{5, 6, 7}, Values: []float32{3: 4, 8: 0}})
	b := baked(t, f.Save(t), vat.Options{FPS: 2, Position: vat.F32})
	for _, c := range []struct {
		clip       string
		seconds, x float64
	}{{"", 0, 0}, {"", 0.125, 0.5}, {"once", 1, 4}, {"once", 7.25, 4}, {"round", 1.25, 3}, {"1", 2, 0}, {"round", 200.25, 1}} {
		wantNear(t, fmt.Sprint(c), vectorAt(posed(t, b, c.clip, c.seconds)[0].positions, 0), vector{c.x}, 0)
	}
}

// The corpus has poses that three.js computed, at thousandths of each clip. A bake
// with a frame at each of those needs no allowance for blending.
func TestCorpus(t *testing.T) {
	var models []struct {
		Name, File string
		Tolerance  float64 // as a share of a pose's diagonal
	}
	read := func(name string, into any) {
		must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(testenv.Corpus(t), name)))(t), into))(t)
	}
	read("index.json", &models)
	compared := 0
	for _, model := range models {
		if !slices.Contains([]string{"Fox", "CesiumMan", "BrainStem", "RiggedFigure", "AnimatedMorphCube", "CesiumMilkTruck"}, model.Name) {
			continue
		}
		var poses []struct {
			Clip           int
			Time, Diagonal float64
			Vertices       [][6]float64 // node, primitive, vertex, x, y, z
		}
		read("expected/"+model.Name+".json", &poses)
		for _, mode := range []vat.Kind{vat.KindVertex, vat.KindBone} {
			if mode == vat.KindBone && model.Name == "AnimatedMorphCube" || mode == vat.KindVertex && model.Name == "BrainStem" {
				continue // it cannot be baked so, or is too slow on the CPU
			}
			file := filepath.Join(testenv.Corpus(t), model.File)
			first := must(scene.Load(t.Context(), file, scene.Options{}))(t).Clips[0]
			b := baked(t, file, vat.Options{Mode: mode, Position: vat.F32, FPS: vat.FrameRate(1000 / first.Duration), Clips: []string{first.Name}, Compress: "none"})
			for _, want := range poses {
				if want.Clip != first.Index {
					continue
				}
				clip := b.Clips[0]
				// The end of a loop would wrap to its start, which is only nearly the same.
				pieces := posed(t, b, clip.Name, min(max(want.Time-clip.Start, 0), clip.Duration*(1-1e-9)))
				for _, v := range want.Vertices {
					part := b.Parts[slices.IndexFunc(b.Parts, func(p vat.Part) bool { return p.Node == int(v[0]) && p.Primitive == int(v[1]) })]
					got := vectorAt(pieces[part.MeshPrimitive].positions, part.FirstVertex+int(v[2]))
					wantNear(t, fmt.Sprint(model.Name, " ", mode, " at ", want.Time), got, vector(v[3:]), model.Tolerance*want.Diagonal)
				}
				compared++
			}
		}
	}
	if compared == 0 {
		t.Error("the corpus has none of the models")
	}
}
