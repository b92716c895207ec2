package scene

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/draco"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

const rigPrimitive = "meshes/0/primitives/0"

// Each case changes one value of gltftest.Rig.
var badValues = []struct {
	path  string
	value any
	want  string
}{
	{"asset/version", "1.0", "glTF 1.0"},
	{"asset/version", 1, "glTF 1.0"},
	{"asset/version", "3.0", "asset.version"},
	{"asset/minVersion", "2.1", "asset.minVersion"},
	{"asset", nil, "not glTF"},
	{"extensionsRequired", []string{"KHR_materials_unlit", "ACME_warp\x1b[2J"}, "extensionsRequired[1]: ACME_warp"},
	{"extensionsRequired", []string{"KHR_interactivity"}, "KHR_interactivity is not supported"},
	{"scene", 4, "scenes[4] is out of range"},
	{"scenes/0", nil, "scenes[0]: the entry is null"},
	{"scenes/0/nodes", []int{9}, "scenes[0].nodes: nodes[9]"},
	{"scenes/0/nodes", []int{0}, "draws none"},
	{"nodes", 7, "nodes: number is not an array"},
	{"nodes/1", nil, "nodes[1]: the entry is null"},
	{"nodes/1/name", 5, "nodes[1].name: number is not a string"},
	{"nodes/1/children", []int{0}, "cycle"},
	{"nodes/2/children", []int{2}, "nodes[2]: it is its own ancestor"},
	{"nodes/2/children", []int{1}, "second parent"},
	{"nodes/1/children", []int{3}, "nodes[1].children: nodes[3]"},
	{"nodes/1/children", []any{nil}, "nodes[1].children: null"},
	{"nodes/1/scale", []int{2}, "nodes[1].scale"},
	{"nodes/1/translation", []any{nil, 0, 0}, "nodes[1].translation: null"},
	{"nodes/1/translation", []any{1e300, 0, 0}, "nodes[1].translation"},
	{"nodes/1/rotation", []int{0, 0, 0, 0}, "nodes[1].rotation"},
	{"nodes/1/matrix", []int{1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, "nodes[1].matrix"},
	{"nodes/2/mesh", 1, "nodes[2].mesh: meshes[1]"},
	{"nodes/2/mesh", -1, "nodes[2].mesh: -1"},
	{"nodes/2/skin", 1, "nodes[2].skin"},
	{"nodes/2/weights", []int{1, 1}, "nodes[2].weights"},
	{"nodes/2/extensions", object{"EXT_mesh_gpu_instancing": object{}}, "nodes[2].extensions.EXT_mesh_gpu_instancing"},
	{"meshes/0", nil, "meshes[0]: the entry is null"},
	{"meshes/0/weights", []int{1, 1}, "meshes[0].weights"},
	{rigPrimitive, nil, "meshes[0].primitives[0]: the entry is null"},
	{rigPrimitive + "/mode", 7, "meshes[0].primitives[0].mode"},
	{rigPrimitive + "/material", 1, "materials[1]"},
	{rigPrimitive + "/indices", 8, "accessors[8]: componentType"},
	{rigPrimitive + "/attributes/POSITION", 99, "accessors[99]"},
	{rigPrimitive + "/attributes/POSITION", 1, `accessors[1]: its type is "VEC2"`},
	{rigPrimitive + "/attributes/JOINTS_1", 2, "only one of JOINTS_1 and WEIGHTS_1"},
	{rigPrimitive + "/attributes/JOINTS_2", 2, "no JOINTS_1"},
	{rigPrimitive + "/targets/0", nil, "targets[0]: the entry is null"},
	{rigPrimitive + "/targets", slices.Repeat([]object{{}}, MaxTargets+1), "4097 morph targets"},
	{"skins/0", nil, "skins[0]: the entry is null"},
	{"skins/0/joints", []int{}, "skins[0]: it has no joints"},
	{"skins/0/joints", []int{0, 8}, "skins[0].joints: nodes[8]"},
	{"skins/0/joints", []int{0}, "accessors[2]: joint 1 of vertex 1"},
	{"skins/0/joints", []int{0, 1, 2}, "accessors[7]"},
	{"skins/0/joints", make([]int, MaxJoints+1), "65537 joints"},
	{"accessors/3", nil, "accessors[3]: the entry is null"},
	{"accessors/0/count", 2, "accessors[0]: its count is 2"},
	{"accessors/4/count", 0, "accessors[4]"},
	{"accessors/4/count", -3, "accessors[4].count"},
	{"accessors/4/count", 2.5, "accessors[4].count"},
	{"accessors/4/count", 4, "accessors[4]: its 4 elements end at byte 48"},
	{"accessors/4/count", MaxVertices, "accessors[4]"},
	{"accessors/4/count", 2_000_000_000, "accessors[4]: 2000000000 vertices are over the limit"},
	{"accessors/5/count", 1 << 40, "accessors[5]"},
	{"accessors/7/count", 1 << 48, "accessors[7]"},
	{"accessors/8/count", MaxKeys + 1, "keys are over the limit"},
	{"accessors/9/count", 1, "accessors[9]: its count is 1"},
	{"accessors/4/byteOffset", -4, "accessors[4].byteOffset: -4 is not a usable"},
	{"accessors/4/normalized", 1, "accessors[4].normalized: number is not true or false"},
	{"accessors/4/byteOffset", 1 << 40, "accessors[4]"},
	{"accessors/4/type", "VEC9", "accessors[4]"},
	{"accessors/4/componentType", 5130, "accessors[4]: componentType"},
	{"accessors/4/bufferView", 50, "accessors[4].bufferView"},
	{"accessors/6/sparse", object{"count": 4}, "accessors[6].sparse"},
	{"accessors/6/sparse", object{"count": 1, "indices": object{"componentType": gltftest.Uint8}}, "accessors[6].sparse.indices.bufferView"},
	{"accessors/6/sparse", object{
		"count": 1, "values": object{"bufferView": 0},
		"indices": object{"componentType": gltftest.Uint32, "bufferView": 3},
	}, "accessors[6].sparse.indices: index"},
	{"accessors/7", object{"type": "MAT4", "componentType": gltftest.Float32, "count": 1 << 30}, "accessors[7]: the model expands"},
	{"accessors/4", object{"type": "VEC3", "componentType": gltftest.Float32, "count": MaxVertices}, "accessors[4]: it has 33554432 vertices but no"},
	{"bufferViews/4", nil, "bufferViews[4]: the entry is null"},
	{"bufferViews/4/byteStride", 4, "byteStride of bufferViews[4] is 4"},
	{"bufferViews/4/byteStride", 1 << 40, "bufferViews[4]"},
	{"bufferViews/4/byteLength", 1 << 36, "bufferViews[4]"},
	{"bufferViews/4/byteOffset", -4, "bufferViews[4].byteOffset"},
	{"bufferViews/4/buffer", 1, "bufferViews[4].buffer"},
	{"bufferViews/4/extensions", object{"KHR_meshopt_compression": object{
		"buffer": 0, "byteLength": 40, "count": 1 << 40, "byteStride": 12, "mode": "ATTRIBUTES",
	}}, "bufferViews[4]: meshopt"},
	{"buffers/0", nil, "buffers[0]: the entry is null"},
	{"buffers/0/byteLength", 1 << 36, "buffers[0]: the data is truncated"},
	{"buffers/0/byteLength", -1, "buffers[0].byteLength"},
	{"buffers/0/uri", "gone.bin", `buffers[0]: "gone.bin": there is no such file`},
	{"buffers/0/uri", ".", "not a regular file"},
	{"buffers/0/uri", "data:application/octet-stream;base64,!!!!", "buffers[0]: its data URI"},
	{"animations/0", nil, "animations[0]: the entry is null"},
	{"animations/0/channels/1", nil, "animations[0].channels[1]: the entry is null"},
	{"animations/0/samplers/1", nil, "animations[0].samplers[1]: the entry is null"},
	{"animations/0/channels/0/sampler", 2, "animations[0].channels[0].sampler"},
	{"animations/0/channels/0/target/node", 3, "animations[0].channels[0].target.node"},
	{"animations/0/channels/0/target/path", "color", "animations[0].channels[0].target.path"},
	{"animations/0/samplers/0/interpolation", "BEZIER", "animations[0].samplers[0].interpolation"},
	{"animations/0/samplers/0/interpolation", "CUBICSPLINE", "accessors[9]"},
	{"animations/0/samplers/0/input", nil, "animations[0].samplers[0].input"},
	{"materials/0", nil, "materials[0]: the entry is null"},
	{"materials/0/normalTexture", object{"index": 3}, "materials[0].normalTexture.index: textures[3]"},
	{"textures/0/source", 2, "textures[0].source: images[2]"},
	{"textures/0/sampler", "first", "textures[0].sampler"},
	{"images/0", nil, "images[0]: the entry is null"},
}

func TestRefusesBadValues(t *testing.T) {
	for _, c := range badValues {
		t.Run(c.path, func(t *testing.T) {
			f := gltftest.Rig()
			f.Set(c.path, c.value)
			path := f.Save(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			wantRefusal(t, path, Options{}, "model.glb: ", c.want)
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
				t.Errorf("refusing it took %d bytes", after.TotalAlloc-before.TotalAlloc)
			}
		})
	}
}

func TestRefusesBadData(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for name, c := range map[string]struct {
		accessor string
		data     any
		want     string
	}{
		"NaN time":        {"8", []float32{0, nan}, `clip "wave", node "arm", rotation key times: element 1 is NaN`},
		"NaN key":         {"9", []float32{3: 1, 7: nan}, `clip "wave", node "arm", rotation keys: element 1 is NaN`},
		"unordered times": {"8", []float32{1, 0.5}, "accessors[8]: key times are out of order"},
		"zero quaternion": {"9", make([]float32, 8), "accessors[9]: the quaternion of key 0"},
		"infinite point":  {"4", []float32{8: infinity}, `node "body", mesh "skin", meshes[0].primitives[0].attributes.POSITION: element 2 is +Inf`},
		"NaN offset":      {"6", []float32{8: nan}, `mesh "skin", meshes[0].primitives[0].targets[0].POSITION: element 2 is NaN`},
		"NaN bind":        {"7", []float32{31: nan}, "skins[0].inverseBindMatrices: element 1 is NaN"},
		"index":           {"5", []uint16{0, 1, 3}, "accessors[5]: index 3 is out of range"},
		"row-major bind":  {"7", []float32{3: 2, 31: 1}, "accessors[7]: the bottom row of matrix 0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := gltftest.Rig()
			f.Set("meshes/0/name", "skin")
			f.Set("accessors/"+c.accessor+"/bufferView", f.View(c.data))
			wantRefusal(t, f.Save(t), Options{}, c.want)
		})
	}
}

func TestNamesOtherFiles(t *testing.T) {
	version1 := gltftest.Rig().GLB()
	binary.LittleEndian.PutUint32(version1[4:], 1)
	for content, want := range map[string]string{
		"":                                 "empty",
		"Kaydara FBX Binary  \x00":         "FBX",
		"; FBX 7.4.0 project file":         "FBX",
		source.LFSPrefix + ".invalid/spec": "git lfs pull",
		"\n<!DOCTYPE html>":                "HTML",
		"\xff\xfe{\x00":                    "truncated",
		"v 0 0 0":                          "neither a .gltf nor a .glb",
		"{}":                               "not glTF",
		"{\n\"asset\": nope}":              "line 2",
		`{"meshes": {"cube": {}}}`:         "glTF 1.0",
		`{"asset":{"version":"2.0"}}`:      "draws none",
		string(version1):                   "glTF 1.0",
	} {
		wantRefusal(t, gltftest.Write(t, t.TempDir(), "model.glb", []byte(content)), Options{}, "model.glb: ", want)
	}
}

func TestDracoNeedsADecoderOnlyWithoutPlainData(t *testing.T) {
	f := gltftest.Rig()
	f.Set(rigPrimitive+"/extensions", object{"KHR_draco_mesh_compression": object{"bufferView": 0, "attributes": object{"POSITION": 0}}})
	loadFile(t, f)
	want := "the stream is damaged"
	if !draco.Available {
		want = "gltf-transform/cli copy"
	}
	f.Delete(fmt.Sprint("accessors/", f.Get(rigPrimitive+"/attributes/POSITION"), "/bufferView"))
	wantRefusal(t, f.Save(t), Options{}, "primitives[0]", want)
	f.Set("extensionsRequired", []string{"KHR_draco_mesh_compression"})
	wantRefusal(t, f.Save(t), Options{}, want)
}

func TestRefusesEveryTruncation(t *testing.T) {
	f, dir := gltftest.Rig(), t.TempDir()
	for _, whole := range [][]byte{f.GLB(), f.Text(gltftest.DataURI("application/gltf-buffer", f.Bin))} {
		for length := 4; length < len(whole); length += 13 {
			wantRefusal(t, gltftest.Write(t, dir, "cut.glb", whole[:length]), Options{}, "cut.glb", "truncated")
		}
	}
	model := gltftest.Write(t, dir, "model.gltf", f.Text("model.bin"))
	gltftest.Write(t, dir, "model.bin", f.Bin[:40])
	wantRefusal(t, model, Options{}, "buffers[0]", "model.bin is truncated")
	gltftest.Write(t, dir, "model.bin", []byte(source.LFSPrefix))
	wantRefusal(t, model, Options{}, "buffers[0]", "git lfs pull")
}

func chain(depth int, link object) *gltftest.File {
	f := gltftest.New()
	for i := 1; i < depth; i++ {
		f.Node(object{"children": []int{i}, "scale": link["scale"]})
	}
	f.Draw(nil, f.Triangle(nil))
	return f
}

func TestHierarchyLimits(t *testing.T) {
	if s := loadFile(t, chain(MaxDepth, nil)); len(s.Nodes) != MaxDepth {
		t.Errorf("got %d nodes", len(s.Nodes))
	}
	wantRefusal(t, chain(MaxDepth+1, nil).Save(t), Options{}, "nodes[4096]", "limit of 4096")
	wantRefusal(t, chain(9, object{"scale": []float64{1e10, 1, 1}}).Save(t), Options{}, "nodes[3]", "overflows")
}

func TestCountsInstancesBeforeDecoding(t *testing.T) {
	f := gltftest.New()
	zeros := f.Add("accessors", object{"type": "VEC3", "componentType": gltftest.Float32, "count": 60_000})
	instancing := object{"EXT_mesh_gpu_instancing": object{"attributes": object{"TRANSLATION": zeros}}}
	f.Draw(object{"extensions": instancing}, object{"attributes": object{"POSITION": zeros}})
	wantRefusal(t, f.Save(t), Options{}, "nodes[0]: 3600000000 vertices in the scene")
}

func TestLoadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, gltftest.Rig().Save(t), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsNameTheOptionAtFault(t *testing.T) {
	// Neither a file's name nor a value may be taken for an option.
	dir := filepath.Join(t.TempDir(), "‹fps›")
	model, outside := externalRig(t, dir, "../outside.bin", "skin.png"), gltftest.Rig().Save(t)
	for _, c := range []struct {
		field string
		opts  Options
	}{
		{"scene", Options{Scene: "‹mode›"}},
		{"nodes", Options{Nodes: []string{"leg"}}},
		{"nodes", Options{Nodes: []string{"arm"}}},
		{"excludeNodes", Options{ExcludeNodes: []string{"leg"}}},
		{"excludeNodes", Options{ExcludeNodes: []string{"body"}}},
		{"spare", Options{Spare: "_HEAT"}},
		{"spare", Options{Spare: "NORMAL"}},
		{"root", Options{Root: model}},
		{"root", Options{Root: filepath.Dir(outside)}},
		{"root", Options{Root: filepath.Dir(model)}},
		{"root", Options{Root: dir, Animations: []string{outside}}},
		{"animations", Options{Animations: []string{filepath.Join(dir, "absent.glb")}}},
	} {
		_, err := Load(t.Context(), model, c.opts)
		if failure, ok := errors.AsType[*fault.Error](fault.Input.Errorf("baking: %w", err)); !ok || failure.Field != c.field {
			t.Errorf("%+v: got %#v, want the field %s", c.opts, failure, c.field)
		}
	}
	_, err := Load(t.Context(), filepath.Join(dir, "absent.glb"), Options{})
	if failure, ok := errors.AsType[*fault.Error](err); !ok || failure.Field != "" {
		t.Errorf("got %#v, want no field", failure)
	}
}
