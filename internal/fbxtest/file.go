package fbxtest

import (
	"cmp"
	"encoding/binary"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/internal/gltftest"
)

// File is an FBX file being built.
type File struct {
	Version int
	Order   binary.ByteOrder
	Ticks   float64 // in a second

	Header, Settings, Definitions, Objects, Connections *Record
}

// New returns an empty file in metres, Y up, at 24 frames a second.
func New() *File {
	f := &File{
		Version: 7500, Order: binary.LittleEndian, Ticks: 46186158000, Header: &Record{Name: "FBXHeaderExtension"},
		Settings: &Record{Name: "GlobalSettings"}, Definitions: &Record{Name: "Definitions"},
		Objects: &Record{Name: "Objects"}, Connections: &Record{Name: "Connections"},
	}
	f.Settings.Set("UnitScaleFactor", 100.0).Set("TimeMode", 11)
	return f
}

func (f *File) sections() []*Record {
	return []*Record{f.Header.With("FBXVersion", f.Version), f.Settings, f.Definitions, f.Objects, f.Connections}
}

// Save writes the binary form as model.fbx in a new folder.
func (f *File) Save(t testing.TB) string {
	return gltftest.Write(t, t.TempDir(), "model.fbx", f.Binary())
}

// Object adds one, and connects it to its user unless that is nil.
func (f *File) Object(class, label, kind string, user *Record) *Record {
	const firstID = 1<<60 + 1 // more than a float64 can tell apart
	o := f.Objects.Add(class, int64(firstID+len(f.Objects.Children)), objectName{class, label}, kind)
	if user != nil {
		f.Connect(o, user)
	}
	return o
}

// Connect makes one object a part of another, or of a property of it.
func (f *File) Connect(part, user *Record, property ...any) {
	f.Connections.Add("C", append([]any{[]string{"OO", "OP"}[len(property)], part.Values[0], user.Values[0]}, property...)...)
}

// Joint adds a node of a skeleton.
func (f *File) Joint(label string, parent *Record) *Record {
	return f.Object("Model", label, "LimbNode", parent)
}

// Mesh adds a node and its geometry. Each polygon lists its control points.
func (f *File) Mesh(label string, parent *Record, points []float64, polygons ...[]int32) (node, geometry *Record) {
	var corners []int32
	for _, polygon := range polygons {
		corners = append(corners, polygon...)
		corners[len(corners)-1] ^= -1
	}
	node = f.Object("Model", label, "Mesh", parent)
	return node, f.Object("Geometry", "", "Mesh", node).With("Vertices", points).With("PolygonVertexIndex", corners)
}

// Triangle adds a mesh with a corner 1 along each axis.
func (f *File) Triangle(label string, parent *Record) (node, geometry *Record) {
	return f.Mesh(label, parent, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, []int32{0, 1, 2})
}

// Layer adds an attribute to a geometry: Normal, Tangent, Binormal, UV or Color. Indices may be nil.
func Layer(geometry *Record, kind, mapping string, values []float64, indices []int32) *Record {
	name, indexName := kind+"s", kind+"sIndex"
	switch kind {
	case "UV":
		name, indexName = "UV", "UVIndex"
	case "Color":
		indexName = "ColorIndex"
	}
	layer := geometry.Add("LayerElement"+kind, 0).With("MappingInformationType", mapping).With("ReferenceInformationType", "Direct").With(name, values)
	if indices != nil {
		layer.With("ReferenceInformationType", "IndexToDirect").With(indexName, indices)
	}
	return layer
}

// Cluster binds control points to a joint, which had a world matrix then. The mesh had none.
func (f *File) Cluster(skin, joint *Record, bound mgl64.Mat4, points []int32, weights []float64) *Record {
	cluster, inverse := f.Object("Deformer", "", "Cluster", skin), bound.Inv()
	f.Connect(joint, cluster)
	return cluster.With("Indexes", points).With("Weights", weights).With("Transform", inverse[:]).With("TransformLink", bound[:])
}

// Slider adds a blend shape channel. Each shape moves control point 0 by an offset, at a percentage.
func (f *File) Slider(geometry *Record, percents []float64, offsets ...[]float64) *Record {
	channel := f.Object("Deformer", "smile", "BlendShapeChannel", f.Object("Deformer", "", "BlendShape", geometry))
	for _, offset := range offsets {
		f.Object("Geometry", "smile", "Shape", channel).With("Indexes", []int32{0}).With("Vertices", offset)
	}
	return channel.With("FullWeights", percents)
}

// Texture adds one to a property of a material.
func (f *File) Texture(material *Record, property, path string) *Record {
	texture := f.Object("Texture", "paint", "", nil).With("FileName", path)
	f.Connect(texture, material, property)
	return texture
}

// Take adds one, and returns it and its layer.
func (f *File) Take(name string, start, stop float64) (stack, layer *Record) {
	stack = f.Object("AnimationStack", name, "", nil).Set("LocalStart", f.time(start)).Set("LocalStop", f.time(stop))
	return stack, f.Object("AnimationLayer", "base", "", stack)
}

func (f *File) time(seconds float64) int64 { return int64(math.Round(seconds * f.Ticks)) }

// Key is one of a curve. Without flags it is linear.
type Key struct {
	Time, Value float64
	Flags       int32
	Data        [4]float32 // the slope out of it, the slope into the next, and Weights
}

// The flags of a key.
const (
	Constant     = 0x2
	ConstantNext = 0x102
	linear       = 0x4
	Automatic    = 0x2108
	Clamped      = 0x6108
	TCB          = 0x208
	Cubic        = 0x408
	Weighted     = 0x3000408
)

// Weights packs those of a span's two handles.
func Weights(out, in float64) float32 {
	return math.Float32frombits(uint32(math.Round(out*10000)) | uint32(math.Round(in*10000))<<16)
}

// Line returns linear keys, one a second from 0.
func Line(values ...float64) (keys []Key) {
	for i, value := range values {
		keys = append(keys, Key{Time: float64(i), Value: value})
	}
	return keys
}

// Animate adds a curve for each axis of a property that has keys, and returns the last.
func (f *File) Animate(layer, object *Record, property string, axes ...[]Key) (curve *Record) {
	group := f.Object("AnimationCurveNode", "", "", layer)
	f.Connect(group, object, property)
	for axis, keys := range axes {
		if keys == nil {
			continue
		}
		var times []int64
		var values, data []float32
		var flags, runs []int32
		for i, key := range keys {
			times, values = append(times, f.time(key.Time)), append(values, float32(key.Value))
			if i == 0 || key.Flags != keys[i-1].Flags || key.Data != keys[i-1].Data {
				flags, runs, data = append(flags, cmp.Or(key.Flags, linear)), append(runs, 0), append(data, key.Data[:]...)
			}
			runs[len(runs)-1]++
		}
		curve = f.Object("AnimationCurve", "", "", nil).With("KeyTime", times).With("KeyValueFloat", values).
			With("KeyAttrFlags", flags).With("KeyAttrDataFloat", data).With("KeyAttrRefCount", runs)
		f.Connect(curve, group, "d|"+"XYZ"[axis:axis+1])
	}
	return curve
}

// Rig is a small character with something of everything. Its objects can be found by Find.
func Rig() *File {
	f := New()
	hip := f.Joint("hip", nil).Set("PreRotation", 0.0, 0.0, 90.0).Set("RotationPivot", 0.0, 1.0, 0.0)
	knee := f.Joint("knee", hip).Set("Lcl Translation", 1.0, 0.0, 0.0).Set("InheritType", 2)
	body, geometry := f.Mesh("body", nil, []float64{0, 0, 0, 2, 0, 0, 2, 2, 0, 1, 1, 0, 0, 2, 0, 0, 0, 1}, []int32{0, 1, 2, 3, 4}, []int32{0, 4, 5})
	Layer(geometry, "Normal", "ByPolygon", []float64{0, 0, 1, 1, 0, 0}, nil)
	Layer(geometry, "Tangent", "AllSame", []float64{0, 1, 0}, nil)
	Layer(geometry, "UV", "ByPolygonVertex", []float64{0, 0, 1, 1}, []int32{0, 1, 0, 1, 0, 1, 0, 1})
	geometry.Add("LayerElementMaterial", 0).With("MappingInformationType", "ByPolygon").With("Materials", []int32{0, 1})
	skin := f.Object("Deformer", "", "Skin", geometry)
	f.Cluster(skin, hip, mgl64.Ident4(), []int32{0, 1, 2}, []float64{1, 1, 0.5})
	f.Cluster(skin, knee, mgl64.Translate3D(0, 1, 0), []int32{2, 3, 4}, []float64{0.5, 1, 1})
	texture := f.Texture(f.Object("Material", "cloth", "", body), "DiffuseColor", `C:\art\cloth.png`).Set("Scaling", 2.0, 2.0, 1.0).Set("WrapModeU", 1)
	f.Object("Video", "", "Clip", texture).With("Content", gltftest.PNG(2))
	_, layer := f.Take("Take 001", 0, 1)
	f.Animate(layer, hip, "Lcl Scaling", Line(1, 1.25))
	f.Animate(layer, knee, "Lcl Rotation", nil, []Key{{Flags: Weighted, Data: [4]float32{5, 0, Weights(0.5, 0.2)}}, {Time: 0.5, Value: 10}}).
		Add("Post-Extrapolation").With("Type", int('M'))
	f.Animate(layer, f.Slider(geometry, []float64{50, 100}, []float64{1, 0, 0}, []float64{0, 1, 0}), "DeformPercent",
		[]Key{{Flags: Constant}, {Time: 0.5, Value: 80}})
	return f
}

// Find returns the first object of a class and a kind.
func (f *File) Find(class, kind string) *Record {
	for _, o := range f.Objects.Children {
		if o.Name == class && o.Values[2] == kind {
			return o
		}
	}
	return nil
}
