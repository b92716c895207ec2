package faults

import (
	"bytes"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

var lodBakes = []string{"bake --lod 0.4,0.15", "bake --lod 0.4,0.15 --mode bone", "bake --lod 0.4,0.15 --mode rig --engine three --compress best"}

func limb(t *testing.T) string { return gltftest.Limb(8, 12).Save(t) }

func init() {
	maps.Copy(hostFaults, map[string]hostFault{
		"levels measured in one pose": {
			file: "bake/internal/lod/lod.go", at: "s := newSurface(", statement: "film.moments = film.moments[:1]",
			commands: append([]string{"bake CLOTH --lod 0.2"}, lodBakes...), says: "from the full mesh near vertex",
		},
		"levels measured too far": {
			file: "bake/internal/lod/measure.go", at: "worst[i] = math.Sqrt(", statement: "limit *= 1.1", commands: []string{lodBakes[0], "bake DEBRIS --lod 0.5 --mode rig"}, says: "needlessly large",
		},
		"levels without welding": {
			file: "bake/internal/lod/lod.go", at: "faces := s.faces(", statement: "pointOf = newSets(len(pointOf)); firsts = pointOf; s = newSurface(mesh, m, pointOf, len(firsts))",
			commands: lodBakes[:2], says: "has a crack",
		},
		"levels that stop early": {
			file: "bake/internal/lod/simplify.go", at: "for z.living > goal {", statement: "goal += 10", commands: lodBakes[:1], says: "nothing holds vertex",
		},
		"levels that go too far": {
			file: "bake/internal/lod/simplify.go", at: "for z.living > goal {", statement: "goal /= 2", commands: lodBakes[:1], says: "has only",
		},
		"a level's vertices shifted": {
			file: "bake/scene/writelevel.go", at: "attributes = append(", statement: "if name == \"TEXCOORD_1\" { values[0]++ }", commands: lodBakes[:2], says: "is none of the playback mesh's",
		},
	})
}

// rewriteLevel changes the first level's mesh, and leaves its checksum and its count of triangles right.
func rewriteLevel(t *testing.T, change func(*scene.Mesh)) func(*vat.Bake) {
	return func(b *vat.Bake) {
		level := &b.LODs[0]
		mesh, err := scene.ReadMesh(filepath.Join(b.Dir, level.Mesh))
		must(t, err)
		change(mesh)
		var indices [][]uint32
		level.Triangles = 0
		for _, p := range mesh.Primitives {
			indices, level.Triangles = append(indices, p.Indices), level.Triangles+len(p.Indices)/3
		}
		var file bytes.Buffer
		must(t, mesh.WriteLevel(&file, indices))
		must(t, os.WriteFile(filepath.Join(b.Dir, level.Mesh), file.Bytes(), 0o666))
		b.Checksums[level.Mesh] = vat.Checksum(crc32.Checksum(file.Bytes(), crc32.MakeTable(crc32.Castagnoli)))
	}
}

func TestEditedLevelsFailAndAreBakedAgain(t *testing.T) {
	inFirst := func(change func(*scene.MeshPrimitive)) func(*vat.Bake) {
		return rewriteLevel(t, func(m *scene.Mesh) { change(&m.Primitives[0]) })
	}
	for name, e := range map[string]edit{
		"a smaller error":   {manifest: func(b *vat.Bake) { b.LODs[1].Error *= 0.97 }, says: "from the full mesh near vertex"},
		"a larger error":    {manifest: func(b *vat.Bake) { b.LODs[1].Error *= 1.03 }, says: "needlessly large"},
		"triangles":         {manifest: func(b *vat.Bake) { b.LODs[0].Triangles-- }, says: "and the manifest says"},
		"a share":           {manifest: func(b *vat.Bake) { b.LODs[0].Share = 0.5 }, says: "options.lods is"},
		"a level unlisted":  {manifest: func(b *vat.Bake) { b.LODs = b.LODs[:1] }, says: "has a checksum"},
		"the files swapped": {manifest: func(b *vat.Bake) { b.LODs[0].Mesh, b.LODs[1].Mesh = b.LODs[1].Mesh, b.LODs[0].Mesh }, says: "and the manifest says"},
		"a file lost":       {manifest: func(b *vat.Bake) { must(t, os.Remove(filepath.Join(b.Dir, b.LODs[1].Mesh))) }, says: "is missing"},
		"a hole":            {manifest: inFirst(func(p *scene.MeshPrimitive) { p.Indices = p.Indices[3:] }), says: "has a crack"},
		"a triangle turned": {manifest: inFirst(func(p *scene.MeshPrimitive) { slices.Reverse(p.Indices[:3]) }), says: "has a crack"},
		"a UV":              {manifest: inFirst(func(p *scene.MeshPrimitive) { p.Attributes["TEXCOORD_0"][3] += 0.01 }), says: "is none of"},
		"a normal":          {manifest: inFirst(func(p *scene.MeshPrimitive) { copy(p.Attributes["NORMAL"], []float32{1, 0, 0}) }), says: "is none of"},
		"no normals":        {manifest: inFirst(func(p *scene.MeshPrimitive) { delete(p.Attributes, "NORMAL") }), says: "without the mode and the attributes"},
		"a primitive lost":  {manifest: rewriteLevel(t, func(m *scene.Mesh) { m.Primitives = m.Primitives[:1] }), says: "has 1 primitives"},
		"primitives turned": {manifest: rewriteLevel(t, func(m *scene.Mesh) { slices.Reverse(m.Primitives) }), says: "is none of"},
		"compression":       {manifest: rewriteLevel(t, func(m *scene.Mesh) { m.Compact = !m.Compact }), says: "is compact"},
		"inside out": {says: "inside out", manifest: rewriteLevel(t, func(m *scene.Mesh) {
			slices.Reverse(m.Primitives[0].Indices)
			slices.Reverse(m.Primitives[1].Indices)
		})},
	} {
		for _, text := range []string{lodBakes[0], lodBakes[2]} {
			args, manifest := command(t, text)
			expect(t, 0, "wrote", args...)
			edit{manifest: rewriteLevel(t, func(*scene.Mesh) {})}.apply(t, manifest)
			expect(t, 0, "skipped", args...)
			e.apply(t, manifest)
			t.Run(name+"/"+text, func(t *testing.T) {
				expect(t, 1, e.says, "verify", manifest)
				expect(t, 0, "wrote", args...)
			})
		}
	}
}
