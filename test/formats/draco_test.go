//go:build cgo && amd64 && (linux || draco) && !nodraco

package formats

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
)

// quantisation is a step along each axis at 11 bits, the coarsest that encoders default to,
// as a share of a diagonal. Rounding takes half of it, which leaves half for the weights.
const quantisation = 1.7321 / (1<<11 - 1)

// surfaceOf moves a pose by its normals and UVs, each so far that a step of its
// quantisation counts for less than one of a position.
func surfaceOf(s *scene.Scene) cloud {
	points, normals := poseOf(s, 0, 0), s.RestPose().Normals
	size := points.diagonal()
	for i, surface := range s.Surfaces() {
		for vertex := range uint32(surface.Vertices) {
			at := uint32(s.Parts[i].Offset) + vertex
			points[at] = points[at].Add(vectorAt(normals, 3, at).Mul(size / 100))
			if uvs := surface.Attributes["TEXCOORD_0"]; uvs != nil {
				points[at] = points[at].Add(vectorAt(uvs, 2, vertex).Mul(size / 10))
			}
		}
	}
	return points
}

func wantTwins(t *testing.T, got, want *scene.Scene) {
	if len(got.Parts) != len(want.Parts) || len(got.Clips) != len(want.Clips) {
		t.Fatalf("got %d parts and %d clips, want %d and %d", len(got.Parts), len(got.Clips), len(want.Parts), len(want.Clips))
	}
	// One way only, since encoders drop triangles without area, and their normals with them.
	wantWithin(t, "normals and UVs", surfaceOf(got).farthestFrom(surfaceOf(want))/surfaceOf(want).diagonal(), quantisation)
	worst := 0.0
	for i, clip := range want.Clips {
		for _, share := range []float64{0.3, 0.8} {
			time := clip.Start + share*clip.Duration
			worst = max(worst, wantSame(t, clip.Name, poseOf(got, i, time), poseOf(want, i, time), quantisation))
		}
	}
	t.Logf("%d clips within %.2g of the diagonal", len(want.Clips), worst)
}

func TestDracoAgreesWithItsTwin(t *testing.T) {
	twins := map[string]string{"../corpus/models/RiggedSimple_Draco/RiggedSimple_Draco.gltf": "shared/corpus/models/RiggedSimple.glb"}
	for _, file := range publicFiles(t, "draco", ".gltf", ".glb") {
		twins[file.Name] = file.Reference[0].File
	}
	for name, twin := range twins {
		t.Run(filepath.Base(name), func(t *testing.T) {
			wantTwins(t, load(t, shared(t, "inputs", name)), load(t, shared(t, "inputs", strings.Replace(twin, "shared/", "../", 1))))
		})
	}
}

// compressed has Google's encoder compress the primitives of a skinned model.
func compressed(t *testing.T) (f *gltftest.File, original string) {
	model := gltftest.Puppet(4, 4)
	model.Delete("meshes/2/primitives/0/targets") // it refuses morph targets
	model.Delete("meshes/2/weights")
	model.Set("animations", []any{})
	model.Clip("bend", gltftest.Channel{Node: 1, Path: "rotation", Times: []float32{0, 1}, Values: append(gltftest.TurnZ(0), gltftest.TurnZ(80)...)})
	original, path := model.Save(t), filepath.Join(t.TempDir(), "packed.gltf")
	run(t, testenv.Tool(t, "draco_transcoder"), "-i", original, "-o", path)
	f = &gltftest.File{JSON: readJSON[gltftest.Object](t, path)}
	f.Bin = read(t, filepath.Join(filepath.Dir(path), f.Get("buffers/0/uri").(string)))
	f.Delete("buffers/0/uri")
	return f, original
}

func TestDracoOfOurOwnModel(t *testing.T) {
	f, original := compressed(t)
	wantTwins(t, load(t, f.Save(t)), load(t, original))
}

func TestDracoRefusesBadInput(t *testing.T) {
	const primitive = "meshes/2/primitives/0"
	const extension = primitive + "/extensions/KHR_draco_mesh_compression"
	good, _ := compressed(t)
	text, _ := json.Marshal(good.JSON)
	for words, change := range map[string]func(f *gltftest.File){
		"has no attribute 99": func(f *gltftest.File) { f.Set(extension+"/attributes/POSITION", 99) },
		"it has no POSITION":  func(f *gltftest.File) { f.Delete(extension + "/attributes/POSITION") },
		"Draco stream have 4": func(f *gltftest.File) {
			f.Set(extension+"/attributes/POSITION", f.Get(extension+"/attributes/JOINTS_0"))
		},
		"bufferViews[99] is out": func(f *gltftest.File) { f.Set(extension+"/bufferView", 99) },
		"only triangles":         func(f *gltftest.File) { f.Set(primitive+"/mode", 0) },
		"damaged: it is empty":   func(f *gltftest.File) { f.Set(extension+"/bufferView", f.View([]byte{})) },
		"the stream is damaged": func(f *gltftest.File) {
			f.Set(extension+"/bufferView", f.View([]byte("DRACO\x02\x02\x01\x01\x00\x00")))
		},
		// A header that claims 2^28 triangles.
		"the decoder gave up": func(f *gltftest.File) {
			f.Set(extension+"/bufferView", f.View([]byte("DRACO\x02\x02\x01\x01\x00\x00\x00\x80\x80\x80\x40\x80\x80\x80\x80\x01\x00\x80\x80\x80\x80\x01\x00")))
		},
	} {
		f := &gltftest.File{Bin: good.Bin}
		if err := json.Unmarshal(text, &f.JSON); err != nil {
			t.Fatal(err)
		}
		change(f)
		_, err := scene.Load(t.Context(), f.Save(t), scene.Options{})
		if fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), "meshes[2].primitives[0]") && !strings.Contains(err.Error(), "accessors[") {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	load(t, good.Save(t)) // with a new worker
}

func TestDracoSurvivesDamage(t *testing.T) {
	f, _ := compressed(t)
	whole, path, random := f.GLB(), f.Save(t), rand.New(rand.NewPCG(1, 2))
	start, refused := strings.Index(string(whole), "DRACO"), 0
	for range 200 {
		data := []byte(string(whole))
		data[start+random.IntN(400)] = byte(random.Uint32())
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := scene.Load(t.Context(), path, scene.Options{}); err != nil {
			if refused++; fault.KindOf(err) != fault.Input {
				t.Error(err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
