package scene

import (
	"bytes"
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// richRig adds the rarer features to the rig.
func richRig() *gltftest.File {
	f := gltftest.Rig()
	f.Set("accessors/6/sparse", object{
		"count": 1, "values": object{"bufferView": 0},
		"indices": object{"bufferView": 5, "componentType": gltftest.Uint16},
	})
	f.Set(rigPrimitive+"/attributes/TANGENT", f.Same("VEC4", 1, 0, 0, 1))
	fan := f.Triangle(object{"COLOR_0": f.Normalized("VEC4", make([]uint8, 12)), "TEXCOORD_2": 1})
	fan["mode"], fan["targets"] = source.TriangleFan, []any{object{"POSITION": 6}}
	instancing := object{"EXT_mesh_gpu_instancing": object{"attributes": object{"SCALE": 4, "ROTATION": 3}}}
	f.Draw(object{"extensions": instancing, "weights": []int{1}, "matrix": []int{0: -1, 5: 2, 15: 1}}, fan)
	f.Clip("", gltftest.Channel{Node: 3, Path: "scale", Interpolation: "CUBICSPLINE", Times: []float32{2}, Values: make([]float32, 9)})
	packed := object{"buffer": 0, "byteOffset": len(f.Bin), "byteLength": 8, "mode": "INDICES", "count": 3, "byteStride": 2}
	f.View([]byte{0xd1, 0, 4, 4, 0, 0, 0, 0})
	f.Set("bufferViews/5/extensions", object{"KHR_meshopt_compression": packed})
	f.Set("scenes/0/nodes", []int{0, 2, 3})
	return f
}

// FuzzLoad changes a file's bytes.
func FuzzLoad(f *testing.F) {
	rig := richRig()
	f.Add(rig.GLB())
	f.Add(rig.Text(gltftest.DataURI("application/gltf-buffer", rig.Bin)))
	path := gltftest.Write(f, f.TempDir(), "model.glb", nil)
	f.Fuzz(func(t *testing.T, data []byte) { checkLoad(t, path, data) })
}

// FuzzLoadValues changes values in a document that stays valid JSON, which
// reaches deeper than changes to its text.
func FuzzLoadValues(f *testing.F) {
	rig := richRig()
	text := rig.Text("")
	f.Add([]byte{}, rig.Bin)
	for i := range byte(50) {
		f.Add([]byte{i % 2, 5 * i, i}, rig.Bin)
	}
	values := []any{
		nil, 0, 1, 2, 3, 4, 5, 6, 8, 12, -1, 0.5, 1e30, 1e-30, 70_000, 1 << 40, true, object{}, []any{}, []any{nil},
		gltftest.Int8, gltftest.Uint8, gltftest.Int16, gltftest.Uint32, gltftest.Float32,
		"", "SCALAR", "VEC3", "VEC4", "STEP", "CUBICSPLINE", "weights", "rotation", "scale", "TRIANGLES",
	}
	path := gltftest.Write(f, f.TempDir(), "model.glb", nil)
	f.Fuzz(func(t *testing.T, edits, bin []byte) {
		changed := gltftest.File{Bin: bin}
		if err := json.Unmarshal(text, &changed.JSON); err != nil {
			t.Fatal(err)
		}
		setters := collectSetters(nil, changed.JSON)
		for ; len(edits) >= 3; edits = edits[3:] {
			setters[(int(edits[0])<<8|int(edits[1]))%len(setters)](values[int(edits[2])%len(values)])
		}
		checkLoad(t, path, changed.GLB())
	})
}

// collectSetters appends a function that replaces each value within a JSON value.
func collectSetters(setters []func(any), value any) []func(any) {
	switch value := value.(type) {
	case object:
		for _, key := range source.SortedKeys(value) {
			setters = collectSetters(append(setters, func(v any) { value[key] = v }), value[key])
		}
	case []any:
		for i := range value {
			setters = collectSetters(append(setters, func(v any) { value[i] = v }), value[i])
		}
	}
	return setters
}

// holding returns a disk on which a file appears to hold data, and nothing outside
// its folder can be read. That is much faster than writing the file.
func holding(t *testing.T, path string, data []byte) *source.Disk {
	d, err := source.NewDisk(filepath.Dir(path))
	if err != nil {
		t.Fatal(err)
	}
	d.Contents[filepath.Join(d.Root, filepath.Base(path))] = data
	d.Allowance = 1 << 16 // keeps each run short
	return d
}

// checkLoad wants a clean refusal, or a scene that keeps its promises and whose
// mesh can be read back.
func checkLoad(t *testing.T, path string, data []byte) {
	_, _ = readMesh(holding(t, path, data), path) // must not panic
	var mesh bytes.Buffer
	s, err := load(t.Context(), holding(t, path, data), path, Options{})
	if err == nil {
		checkPromises(t, s)
		_, err = s.WriteMesh(&mesh, s.RestPose(), [][]float32{make([]float32, 2*s.Vertices())})
	}
	if err != nil {
		if fault.KindOf(err) != fault.Input || source.Printable(err.Error()) != err.Error() {
			t.Fatalf("kind %d: %q", fault.KindOf(err), err)
		}
		return
	}
	d := holding(t, path, mesh.Bytes())
	d.Allowance = 1 << 28
	if _, err := readMesh(d, path); err != nil {
		t.Fatal(err)
	}
}

func checkPromises(t *testing.T, s *Scene) {
	promise := func(kept bool, what string) {
		if !kept {
			t.Fatal("the scene has bad " + what)
		}
	}
	for _, part := range s.Parts {
		promise(len(part.Positions) == 3*part.Vertices && len(part.Normals) == 3*part.Vertices, "vertex arrays")
		promise(firstNonFinite(slices.Concat(part.Positions, part.Normals, part.Tangents, part.Weights)) < 0, "numbers")
		promise(len(part.Targets) == len(s.Nodes[part.Node].Weights), "morph targets")
		for vertex := range part.Vertices {
			promise(math.Abs(vectorAt(part.Normals, 3, vertex).length()-1) < 1e-6, "normals")
		}
		for _, joint := range part.Joints {
			promise(int(joint) < len(s.Skins[part.Skin].Joints), "joints")
		}
	}
	for _, clip := range s.Clips {
		promise(clip.Name != "" && (clip.KeyRate > 0) == (clip.Duration > 0) && !math.IsInf(clip.KeyRate, 0), "clips")
		for _, channel := range clip.Channels {
			runs := len(channel.Values) / len(channel.Times) / channel.Width
			promise(slices.IsSorted(channel.Times) && (runs == 3) == (channel.Interpolation == CubicSpline), "keys")
			promise(channel.Path == Weights || s.Nodes[channel.Node].Matrix == nil, "matrix nodes")
		}
	}
}

func TestFuzzSeedLoads(t *testing.T) {
	if s := loadFile(t, richRig()); len(s.Parts) != 4 || !slices.Equal(s.Parts[0].indices, []uint32{0, 1, 2}) {
		t.Errorf("got %d parts, the first with indices %v", len(s.Parts), s.Parts[0].indices)
	}
}
