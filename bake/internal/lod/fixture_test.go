package lod

import (
	"bytes"
	"io"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is what a vertex bake at 30 frames a second hands to Write.
type fixture struct {
	*model
	source   *pose.Model
	manifest *vat.Manifest
	mesh     *scene.Mesh
}

func load(t testing.TB, path string, shares ...float64) *fixture {
	s, err := scene.Load(t.Context(), path, scene.Options{})
	must(t, err)
	f := &fixture{source: pose.NewModel(s), manifest: &vat.Manifest{Kind: vat.KindVertex, Lookup: s.FreeUVSets(1)[0]}}
	f.manifest.Clips = f.source.ClipTable(f.source.FrameCounts(30))
	f.manifest.LODs, err = Draft(s, "model", shares)
	must(t, err)
	var file bytes.Buffer
	lookup := make([]float32, 2*s.Vertices())
	for v := range s.Vertices() {
		lookup[2*v] = float32(v)
	}
	layout, err := s.WriteMesh(&file, f.source.Rest, [][]float32{lookup})
	must(t, err)
	for i, part := range layout.Parts {
		f.manifest.Parts = append(f.manifest.Parts, vat.Part{MeshPrimitive: part.Primitive, FirstVertex: part.FirstVertex, Vertices: s.Parts[i].Vertices})
	}
	f.mesh, err = scene.ReadMesh(gltftest.Write(t, t.TempDir(), "mesh.glb", file.Bytes()))
	must(t, err)
	f.model, err = newModel(t.Context(), f.source, f.manifest, f.mesh)
	must(t, err)
	return f
}

func (f *fixture) levels(t testing.TB) [][]triangle {
	levels, err := f.simplify(t.Context(), f.manifest.LODs)
	must(t, err)
	return levels
}

func (f *fixture) worst(t testing.TB, levels ...[]triangle) []float64 {
	worst, err := f.distances(t.Context(), levels)
	must(t, err)
	return worst
}

// write returns all of the levels' files, end to end.
func (f *fixture) write(t testing.TB) (made []vat.LOD, warnings []string, files []byte) {
	var out bytes.Buffer
	made, warnings, err := Write(t.Context(), f.source, f.manifest, f.mesh, func(_ string, write func(io.Writer) error) error { return write(&out) })
	must(t, err)
	return made, warnings, out.Bytes()
}
