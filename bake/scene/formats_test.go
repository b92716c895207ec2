package scene

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/schema"
)

// toy is what a reader of the test-only format ".toy" finds. It checks nothing.
type toy struct {
	source.Model
	face source.Primitive
}

func toyArray(place string, width int, values ...float32) source.Ref {
	integers := make([]uint32, len(values))
	for i, value := range values {
		integers[i] = uint32(value)
	}
	return func(...int) source.Array {
		return source.Array{
			Place: place, Use: "the toy", Count: len(values) / width, Width: width,
			Floats: func() []float32 { return values }, Integers: func() []uint32 { return integers },
		}
	}
}

// newToy returns a skinned, textured and animated quad.
func newToy(f *source.File) *toy {
	m := &toy{}
	m.face = source.Primitive{Place: "face", Mode: source.TriangleFan, Attributes: source.Attributes{Place: "face", Arrays: map[string]source.Ref{
		"POSITION":  toyArray("points", 3, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0),
		"JOINTS_0":  toyArray("bones", 4, slices.Repeat([]float32{0, 1, 0, 0}, 4)...),
		"WEIGHTS_0": toyArray("shares", 4, slices.Repeat([]float32{1, 3, 0, 0}, 4)...),
	}}}
	texture := &source.Texture{Fields: source.Fields{"source": f.ReadImage("paint", "paint", "", gltftest.PNG(2))}}
	m.face.Material = &source.Material{Fields: source.Fields{"pbrMetallicRoughness": source.Fields{"baseColorTexture": source.Fields{"index": texture}}}}
	m.Meshes = []source.Mesh{{Place: "shape", Primitives: func() []source.Primitive { return []source.Primitive{m.face} }}}
	m.Nodes = []source.Node{
		{Place: "top", Name: "root", Children: []int{1}, Mesh: new(0), Skin: new(0)},
		{Place: "limb", Name: "arm", Rotation: []float64{0, 0, 0, 2}},
	}
	m.Skins = []source.Skin{{Place: "skin", Joints: []int{0, 1}}}
	m.Clips = []source.Clip{{Place: "take", Channels: []source.Channel{{
		Place: "curve", KeysPlace: "curve", Node: 1, Path: "rotation", Interpolation: "LINEAR",
		Times: toyArray("times", 1, 1, 1.5), Values: toyArray("turns", 4, 0, 0, 0, 2, 0, 0, 3, 4),
	}}}}
	return m
}

// saveToy adds a row to the table of formats, and returns a file that it takes.
func saveToy(t *testing.T, change func(*toy)) string {
	released := formats
	t.Cleanup(func() { formats = released })
	formats = append(slices.Clip(formats), format{extensions: []string{".toy"}, read: func(f *source.File) source.Model {
		m := newToy(f)
		change(m)
		return m.Model
	}})
	return gltftest.Write(t, t.TempDir(), "model.TOY", []byte("toy"))
}

func TestFinishesAnyReadersModel(t *testing.T) {
	path := saveToy(t, func(*toy) {})
	s := mustLoad(t, path, Options{Spare: "POSITION.y"})
	checkPromises(t, s)
	part, clip := s.Parts[0], s.Clips[0]
	wantNear(t, "normal", part.Normals[:3], 0, 0, 1)
	wantNear(t, "weights", part.Weights[:2], 0.75, 0.25)
	wantNear(t, "spare", part.Spare, 0, 0, 1, 1)
	wantNear(t, "rotation", s.Nodes[1].Rotation[:], 0, 0, 0, 1)
	wantNear(t, "keys", clip.Channels[0].Values, 0, 0, 0, 1, 0, 0, 0.6, 0.8)
	if clip.Name != "animation_0" || clip.Start != 1 || clip.KeyRate != 2 || s.Inputs[0].Path != path {
		t.Errorf("got %+v from %v", clip, s.Inputs)
	}
	drawn := writeMesh(t, s, 1).Primitives[0]
	if !slices.Equal(drawn.Indices, []uint32{1, 2, 0, 2, 3, 0}) || !bytes.Equal(drawn.Material.BaseColorImage, gltftest.PNG(2)) {
		t.Errorf("got %+v", drawn)
	}
	borrowed := mustLoad(t, gltftest.Rig().Save(t), Options{Animations: []string{path}}).Clips[1]
	if borrowed.Name != "model_0" || borrowed.Input != 1 || borrowed.Channels[0].Node != 1 {
		t.Errorf("got %+v", borrowed)
	}
}

func TestValidatesAnyReadersModel(t *testing.T) {
	attribute := func(name string, ref source.Ref) func(*toy) {
		return func(m *toy) { m.face.Attributes.Arrays[name] = ref }
	}
	declared := func(count int, values ...float32) source.Ref {
		return func(...int) source.Array {
			return source.Array{Place: "points", Count: count, Width: 3, Floats: func() []float32 { return values }}
		}
	}
	for want, change := range map[string]func(*toy){
		"top: it is its own ancestor":             func(m *toy) { m.Nodes[1].Children = []int{0} },
		"top.children: nodes[-1] is out of range": func(m *toy) { m.Nodes[0].Children = []int{-1} },
		"top.mesh: meshes[1] is out of range":     func(m *toy) { m.Nodes[0].Mesh = new(1) },
		"limb.scale: NaN is not a finite":         func(m *toy) { m.Nodes[1].Scale = []float64{1, math.NaN(), 1} },
		"limb.rotation: the quaternion has no":    func(m *toy) { m.Nodes[1].Rotation = make([]float64, 4) },
		"limb: its world transform overflows":     func(m *toy) { m.Nodes[0].Scale, m.Nodes[1].Scale = []float64{1e30, 1, 1}, []float64{1e30, 1, 1} },
		"bones: joint 1 of vertex 0":              func(m *toy) { m.Skins[0].Joints = []int{0} },
		"corners: index 4 is out of range":        func(m *toy) { m.face.Indices = toyArray("corners", 1, 0, 1, 4) },
		"times: key times are out of order":       func(m *toy) { m.Clips[0].Channels[0].Times = toyArray("times", 1, 2, 1) },
		"curve.node: nodes[2] is out of range":    func(m *toy) { m.Clips[0].Channels[0].Node = 2 },
		`node "root", face.POSITION: element 3`:   attribute("POSITION", toyArray("points", 3, append(make([]float32, 11), float32(math.Inf(1)))...)),
		"up: its count is 1, but the toy needs 4": attribute("NORMAL", toyArray("up", 3, 0, 0, 1)),
		"up: its elements have 2 numbers":         attribute("NORMAL", toyArray("up", 2, make([]float32, 8)...)),
		"points: it has 3 numbers, not 12":        attribute("POSITION", declared(4, 0, 0, 0)),
		"points: 33554433 vertices are over":      attribute("POSITION", declared(MaxVertices+1)),
	} {
		t.Run(want, func(t *testing.T) { wantRefusal(t, saveToy(t, change), Options{}, "model.TOY: "+want) })
	}
}

func TestPublishesExtensions(t *testing.T) {
	if !slices.Contains(schema.ModelExtensions, ".gltf") || !slices.Contains(schema.ModelExtensions, ".glb") {
		t.Errorf("got %v", schema.ModelExtensions)
	}
}
