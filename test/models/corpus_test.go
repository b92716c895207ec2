package models

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

type corpusModel struct {
	Name, File         string
	Vertices           int
	ExtensionsRequired []string
	Tolerance          float64 // as a share of a pose's diagonal
}

func (m corpusModel) draco() bool {
	return slices.Contains(m.ExtensionsRequired, "KHR_draco_mesh_compression")
}

// readList reads a JSON array from the corpus, which must not be empty.
func readList[T any](t *testing.T, name string) (list []T) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Corpus(t), name))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &list); err != nil || len(list) == 0 {
		t.Fatalf("%s has %d entries: %v", name, len(list), err)
	}
	return list
}

func corpus(t *testing.T) []corpusModel {
	models := readList[corpusModel](t, "index.json")
	for i := range models {
		models[i].File = filepath.Join(testenv.Corpus(t), models[i].File)
	}
	return models
}

func TestCorpus(t *testing.T) {
	for _, model := range corpus(t) {
		t.Run(model.Name, func(t *testing.T) {
			s, err := scene.Load(t.Context(), model.File, scene.Options{})
			if model.draco() && err != nil && strings.Contains(err.Error(), "gltf-transform") {
				t.Skip("this build has no Draco")
			}
			if err != nil {
				t.Fatal(err)
			}
			if s.Vertices() != model.Vertices {
				t.Errorf("got %d vertices, want %d", s.Vertices(), model.Vertices)
			}
			reference := verify.NewReference(s)
			wantExpectedPoses(t, model, s, 0, func(clip int, time float64) func(part, vertex int) vec {
				pose := reference.At(clip, time)
				return func(part, vertex int) vec { return pose.Position(part, vertex).Array() }
			})
			bakeModel(t, model.File, vat.Options{})
			rig := bakeRig(t, model.File, vat.Options{})
			wantExpectedPoses(t, model, s, rig.Rig.MaxError, func(clip int, time float64) func(part, vertex int) vec {
				return rig.at(clip, time-rig.Clips[clip].Start)
			})
			bakeModel(t, model.File, vat.Options{Engine: "webgpu", Compress: "fast", FPS: 2})
		})
	}
}

// expectedPose is a pose that three.js computed.
type expectedPose struct {
	Clip           int // -1 without animation
	Time, Diagonal float64
	Vertices       [][6]float64 // node, primitive, vertex, x, y, z
}

// makeExactCube corrects a quarter turn that is stored as the bytes (0, 90, 0, 90).
// three.js does not normalise it, and so distorts the cube by 0.253% of its
// diagonal, where the corpus allows 0.25%. A true quarter turn takes each corner
// to another. It returns the tolerance for that, which is float32 rounding.
func (p expectedPose) makeExactCube() float64 {
	const halfSide = 0.3
	for i := range p.Vertices {
		for axis := 3; axis < 6; axis++ {
			p.Vertices[i][axis] = math.Copysign(halfSide, p.Vertices[i][axis])
		}
	}
	return 0x1p-23
}

func wantExpectedPoses(t *testing.T, model corpusModel, s *scene.Scene, budget float64, at func(clip int, time float64) func(part, vertex int) vec) {
	if model.draco() {
		return // it has none, and test/formats compares it with its twin
	}
	for _, want := range readList[expectedPose](t, "expected/"+model.Name+".json") {
		position, tolerance := at(max(want.Clip, 0), want.Time), model.Tolerance
		if model.Name == "Animation_SamplerType_01" && (want.Time == 0 || want.Time == 4) {
			tolerance = want.makeExactCube()
		}
		for _, v := range want.Vertices {
			part := slices.IndexFunc(s.Parts, func(p scene.Part) bool { return p.Node == int(v[0]) && p.Primitive == int(v[1]) })
			if part < 0 {
				t.Fatalf("no part is primitive %v of node %v", v[1], v[0])
			}
			got := position(part, int(v[2]))
			if !(got.minus(vec(v[3:])).length() <= budget+tolerance*want.Diagonal) {
				t.Fatalf("clip %d at %g s, vertex %v: got %v, want %v", want.Clip, want.Time, v[:3], got, v[3:])
			}
		}
	}
}
