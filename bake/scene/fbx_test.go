package scene

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestFBXRefusesBrokenObjects(t *testing.T) {
	set := func(class, kind, name string, value any) func(*fbxtest.File) {
		return func(f *fbxtest.File) { f.Find(class, kind).With(name, value) }
	}
	layer := func(element, name string, value any) func(*fbxtest.File) {
		return func(f *fbxtest.File) { f.Find("Geometry", "Mesh").Child("LayerElement"+element).With(name, value) }
	}
	const mesh, joint, curve = `Model "body", mesh`, `Model "body", skin, joint "hip"`, `take "Take 001", Model "hip", Lcl Scaling`
	for want, change := range map[string]func(*fbxtest.File){
		"FBX 6.1, and only 7.1 to 7.7 are read; export it": func(f *fbxtest.File) { f.Version = 6100 },
		"this is FBX 8.0":                      func(f *fbxtest.File) { f.Version = 8000 },
		"GlobalSettings: UnitScaleFactor is 0": func(f *fbxtest.File) { f.Settings.Set("UnitScaleFactor", 0.0) },
		"not three different axes":             func(f *fbxtest.File) { f.Settings.Set("UpAxis", 0) },
		"it is its own ancestor":               func(f *fbxtest.File) { f.Connect(f.Objects.Children[0], f.Objects.Children[1]) },
		`Model "knee".translation: NaN`:        func(f *fbxtest.File) { f.Objects.Children[1].Set("Lcl Translation", math.NaN(), 0.0, 0.0) },
		"nested more than 64 deep": func(f *fbxtest.File) {
			for r, i := f.Objects, 0; i < 70; i++ {
				r = r.Add("Deep")
			}
		},
		mesh + ", PolygonVertexIndex: control point 9 is out": set("Geometry", "Mesh", "PolygonVertexIndex", []int32{0, 1, ^9}),
		mesh + ", PolygonVertexIndex: its last polygon":       set("Geometry", "Mesh", "PolygonVertexIndex", []int32{0, 1, 2}),
		mesh + ", Vertices: its 19 numbers":                   set("Geometry", "Mesh", "Vertices", make([]float64, 19)),
		`node "body", mesh.POSITION: element 0`:               set("Geometry", "Mesh", "Vertices", slices.Repeat([]float64{math.Inf(1)}, 18)),
		mesh + ", LayerElementUV: index 7 is out":             layer("UV", "UVIndex", slices.Repeat([]int32{7}, 8)),
		mesh + ", LayerElementNormal: it has 1 entries":       layer("Normal", "Normals", []float64{0, 0, 1}),
		`the mapping "ByChance" is unknown`:                   layer("Normal", "MappingInformationType", "ByChance"),
		joint + ": control point -1 is out":                   set("Deformer", "Cluster", "Indexes", []int32{0, 1, -1}),
		joint + ": it has 3 Indexes but 1 Weights":            set("Deformer", "Cluster", "Weights", []float64{1}),
		joint + ", Transform: it is not a matrix":             set("Deformer", "Cluster", "Transform", []float64{1}),
		`Geometry "smile": control point 6 is out`:            set("Geometry", "Shape", "Indexes", []int32{6}),
		`Geometry "smile": it has 1 Indexes, but 2`:           set("Geometry", "Shape", "Vertices", []float64{1, 2}),
		curve + ": key times are out of order":                set("AnimationCurve", "", "KeyTime", []int64{5, 4}),
		curve + ": its curve has 1 times but 2":               set("AnimationCurve", "", "KeyTime", []int64{5}),
		curve + ": key 1 is NaN":                              set("AnimationCurve", "", "KeyValueFloat", []float32{1, float32(math.NaN())}),
		curve + ": its curve has 1 KeyAttrFlags":              set("AnimationCurve", "", "KeyAttrDataFloat", []float32{0}),
		`Lcl Rotation: the model expands to more data`:        func(f *fbxtest.File) { f.Find("AnimationStack", "").Set("LocalStop", int64(1)<<62) },
	} {
		f := fbxtest.Rig()
		change(f)
		for _, data := range [][]byte{f.Binary(), f.Text()} {
			t.Run(want, func(t *testing.T) {
				wantRefusal(t, gltftest.Write(t, t.TempDir(), "model.fbx", data), Options{}, "model.fbx: ", want)
			})
		}
	}
}

func TestFBXRefusesBrokenContainers(t *testing.T) {
	packed, text := fbxtest.Rig().Binary(), string(fbxtest.Rig().Text())
	// patch overwrites the count, encoding, length or data of the mesh's deflated Vertices.
	patch := func(field int, value uint32) string {
		data := slices.Clone(packed)
		binary.LittleEndian.PutUint32(data[bytes.Index(data, []byte("Verticesd"))+len("Verticesd")+4*field:], value)
		return string(data)
	}
	for content, want := range map[string]string{
		"":                                 "empty",
		source.LFSPrefix + ".invalid/spec": "git lfs pull",
		string(gltftest.Rig().GLB()):       "not an FBX file",
		patch(0, math.MaxUint32):           "Vertices: it claims 4294967295 numbers, which its",
		patch(0, 21):                       "Vertices: its compressed data is damaged",
		patch(1, 7):                        "Vertices: its encoding 7 is unknown",
		patch(2, 1<<20):                    "Vertices at byte",
		patch(5, 0):                        "Vertices: its compressed data is damaged",
		strings.Replace(text, "Vertices: *18", "Vertices: *4000000000", 1): "Vertices: it claims 4000000000 numbers",
		strings.Replace(text, "Vertices: *18", "Vertices: *19", 1):         "Vertices: it claims 19 numbers, but has 18",
		strings.Replace(text, "a: 0,0,0,2", "a: 0,0,x,2", 1):               `Vertices: "x" is not a number`,
		strings.Replace(text, "Objects:", "Objects: ,,} ", 1):              "Objects at line 13: a name and a colon",
	} {
		wantRefusal(t, gltftest.Write(t, t.TempDir(), "model.fbx", []byte(content)), Options{}, "model.fbx: ", want)
	}
	dir := t.TempDir()
	for _, whole := range [][]byte{packed, []byte(strings.TrimSpace(text))} {
		for length := 60; length < len(whole); length += 37 {
			wantRefusal(t, gltftest.Write(t, dir, "cut.fbx", whole[:length]), Options{}, "cut.fbx", "truncated")
		}
	}
}

func TestFBXTextHoweverItWasSaved(t *testing.T) {
	f := fbxtest.Rig()
	want, text := writeMesh(t, mustLoad(t, f.Save(t), Options{}), 1), string(f.Text())
	wide := []byte("\xff\xfe")
	for _, c := range []byte(text) {
		wide = append(wide, c, 0)
	}
	for name, content := range map[string]string{
		"plain.fbx": text, "UPPER.FBX": text, "crlf.fbx": strings.ReplaceAll(text, "\n", "\r\n"), "cr.fbx": strings.ReplaceAll(text, "\n", "\r"),
		"bom.fbx": "\ufeff" + text, "utf16.fbx": string(wide), "wrapped.fbx": strings.ReplaceAll(text, ",", "\n, "),
	} {
		s := mustLoad(t, gltftest.Write(t, t.TempDir(), name, []byte(content)), Options{})
		if checkPromises(t, s); !bytes.Equal(writeMesh(t, s, 1).data, want.data) || len(s.Clips[0].Channels) == 0 || s.Warnings != nil {
			t.Errorf("%s differs from the binary file; warnings: %q", name, s.Warnings)
		}
	}
}

func TestFBXClipFileRestsInItsBindPose(t *testing.T) {
	f := fbxtest.New()
	f.Settings.Set("UnitScaleFactor", 1.0)
	hip := f.Joint("hip", nil).Set("Lcl Rotation", 10.0, 20.0, 30.0)
	knee, pose := f.Joint("knee", hip).Set("Lcl Translation", 7.0, 7.0, 7.0), f.Object("Pose", "", "BindPose", nil)
	turned := mgl64.HomogRotate3DZ(math.Pi / 2)
	for joint, world := range map[*fbxtest.Record]mgl64.Mat4{hip: turned, knee: mgl64.Translate3D(0, 50, 0).Mul4(turned)} {
		pose.Add("PoseNode").With("Node", joint.Values[0]).With("Matrix", world[:])
	}
	d, _ := source.NewDisk("")
	nodes := readInput(d.Open(t.Context(), f.Save(t), true)).Nodes
	wantNear(t, "hip", nodes[0].Rotation, 0, 0, math.Sqrt2/2, math.Sqrt2/2)
	wantNear(t, "knee", slices.Concat(nodes[1].Translation, nodes[1].Rotation, nodes[1].Scale), 0.5, 0, 0, 0, 0, 0, 1, 1, 1, 1)
}

func TestFBXFuzzSeedFitsTheFuzzersAllowance(t *testing.T) {
	path := gltftest.Write(t, t.TempDir(), "model.fbx", nil)
	if _, err := load(t.Context(), holding(t, path, fbxtest.Rig().Text()), path, Options{Animations: []string{path}}); err != nil {
		t.Error(err)
	}
}

// FuzzFBX changes a file's bytes.
func FuzzFBX(f *testing.F) {
	rig := fbxtest.Rig()
	for _, rig.Version = range []int{7100, 7500} {
		f.Add(rig.Binary())
		f.Add(rig.Text())
	}
	path := gltftest.Write(f, f.TempDir(), "model.fbx", nil)
	f.Fuzz(func(t *testing.T, data []byte) { checkFBX(t, path, data) })
}

// FuzzFBXValues changes values in a tree that stays whole, which reaches deeper. An edit
// is three bytes that choose a value, and one that chooses what it becomes.
func FuzzFBXValues(f *testing.F) {
	f.Add([]byte{0, 9, 0, 3, 1, 7, 2, 0})
	path := gltftest.Write(f, f.TempDir(), "model.fbx", nil)
	odd := []float64{0, 1, -1, 2, 3, 5, -7, 0.5, 100, 1e-30, 1e9, 1e30, -1e300, math.NaN(), math.Inf(1), 'A', 'K', 'R', fbxtest.Automatic, fbxtest.TCB}
	f.Fuzz(func(t *testing.T, edits []byte) {
		rig := fbxtest.Rig()
		records := []*fbxtest.Record{rig.Settings, rig.Objects, rig.Connections}
		for i := 0; i < len(records); i++ {
			records = append(records, records[i].Children...)
		}
		for ; len(edits) >= 4; edits = edits[4:] {
			r, at, x := records[int(binary.BigEndian.Uint16(edits))%len(records)], int(edits[2]), odd[int(edits[3])%len(odd)]
			if len(r.Values) == 0 || at == 255 {
				r.Name = "Other"
				continue
			}
			switch value := &r.Values[at%len(r.Values)]; list := (*value).(type) {
			case []float64:
				list[at%len(list)] = x
			case []float32:
				list[at%len(list)] = float32(x)
			case []int32:
				list[at%len(list)] = int32(x)
			case []int64:
				list[at%len(list)] = int64(x)
			case int64: // mostly identifiers
				*value = rig.Objects.Children[int(edits[3])%len(rig.Objects.Children)].Values[0]
			default:
				*value = x
			}
		}
		checkFBX(t, path, rig.Text())
	})
}

// checkFBX reads a file as a model, and as its own clips.
func checkFBX(t *testing.T, path string, data []byte) {
	checkLoad(t, path, data)
	if s, err := load(t.Context(), holding(t, path, data), path, Options{Animations: []string{path}}); err == nil {
		checkPromises(t, s)
	}
}
