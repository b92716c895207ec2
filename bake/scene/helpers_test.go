package scene

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

type object = gltftest.Object

const variantsExtension = "KHR_materials_variants"

func mustLoad(t testing.TB, path string, opts Options) *Scene {
	t.Helper()
	s, err := Load(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func loadFile(t testing.TB, f *gltftest.File) *Scene {
	t.Helper()
	return mustLoad(t, f.Save(t), Options{})
}

// wantRefusal checks for one printable line of bad input, with a remedy.
func wantRefusal(t testing.TB, path string, opts Options, words ...string) {
	t.Helper()
	_, err := Load(t.Context(), path, opts)
	if err == nil {
		t.Fatal("it loaded")
	}
	if message := err.Error(); fault.KindOf(err) != fault.Input || source.Printable(message) != message || !strings.Contains(message, "; ") {
		t.Errorf("kind %d: %q", fault.KindOf(err), message)
	}
	wantWords(t, err.Error(), words...)
}

func wantWords(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in: %s", word, text)
		}
	}
}

func wantWarning(t testing.TB, s *Scene, words ...string) {
	t.Helper()
	wantWords(t, strings.Join(s.Warnings, "\n"), words...)
}

func wantNear[T float32 | float64](t testing.TB, name string, got []T, want ...float64) {
	t.Helper()
	const rounding = 1e-6 // a few float32 steps at the size of the test models
	near := len(got) == len(want)
	for i := 0; near && i < len(got); i++ {
		near = math.Abs(float64(got[i])-want[i]) <= rounding*max(1, math.Abs(want[i]))
	}
	if !near {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

// written is a playback mesh, read back both ways.
type written struct {
	*Mesh
	layout *MeshLayout
	json   *gltftest.File
	data   []byte
}

// writeMesh adds so many UV sets; set n holds (vertex, n).
func writeMesh(t testing.TB, s *Scene, sets int) written {
	t.Helper()
	uvs := make([][]float32, sets)
	for set := range uvs {
		for vertex := range s.Vertices() {
			uvs[set] = append(uvs[set], float32(vertex), float32(set))
		}
	}
	var out bytes.Buffer
	layout, err := s.WriteMesh(&out, s.RestPose(), uvs)
	if err != nil {
		t.Fatal(err)
	}
	w := written{layout: layout, json: &gltftest.File{}, data: out.Bytes()}
	if err := json.Unmarshal(w.data[20:][:binary.LittleEndian.Uint32(w.data[12:])], &w.json.JSON); err != nil {
		t.Fatal(err)
	}
	if w.Mesh, err = ReadMesh(gltftest.Write(t, t.TempDir(), "mesh.glb", w.data)); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w written) wantJSON(t testing.TB, path, want string) {
	t.Helper()
	if got, _ := json.Marshal(w.json.Get(path)); string(got) != want {
		t.Errorf("%s: got %s, want %s", path, got, want)
	}
}
