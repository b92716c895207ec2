package playback

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// CheckLOD refuses a level of detail that a bake lacks. Level 0 is the full mesh.
func CheckLOD(m *vat.Manifest, level int) error {
	switch {
	case level != 0 && len(m.LODs) == 0:
		return fault.Input.Errorf("the bake has no levels of detail; bake a model with ‹lods› 0.4,0.1 to make some")
	case level < 0 || level > len(m.LODs):
		return fault.Input.Errorf("‹lods› is %d, and the bake has the levels 0 (the full mesh) to %d", level, len(m.LODs))
	}
	return nil
}

// ReadLOD is ReadMesh with the triangles of a level. The vertices stay those of the full
// mesh, so that the manifest's parts still describe them.
func ReadLOD(ctx context.Context, bake *vat.Bake, level int) (*scene.Mesh, error) {
	mesh, err := ReadMesh(bake)
	if err != nil || level == 0 {
		return mesh, err
	}
	name, alone := bake.LODs[level-1].Mesh, *bake
	alone.Checksums = map[string]string{name: bake.Checksums[name]}
	if err := alone.CheckFiles(ctx); err != nil {
		return nil, err
	}
	simpler, err := scene.ReadMesh(filepath.Join(bake.Dir, name))
	if err != nil {
		return nil, err
	}
	for i := range mesh.Primitives {
		if len(simpler.Primitives) != len(mesh.Primitives) || !takeIndices(&mesh.Primitives[i], &simpler.Primitives[i]) {
			return nil, fault.Check.Errorf("%s is not a level of %s: restore the files or bake again", name, bake.Mesh)
		}
	}
	return mesh, nil
}

// takeIndices fails unless the level's vertices are some of the full mesh's, in order.
func takeIndices(full, level *scene.MeshPrimitive) bool {
	if full.Mode != level.Mode || !maps.Equal(full.Widths, level.Widths) {
		return false
	}
	var originals []uint32
	for v := 0; v < full.Vertices && len(originals) < level.Vertices; v++ {
		same := true
		for name, width := range full.Widths {
			same = same && slices.Equal(full.Attributes[name][width*v:][:width], level.Attributes[name][width*len(originals):][:width])
		}
		if same {
			originals = append(originals, uint32(v))
		}
	}
	if len(originals) < level.Vertices {
		return false
	}
	full.Indices = make([]uint32, len(level.Indices))
	for i, v := range level.Indices {
		full.Indices[i] = originals[v]
	}
	return true
}
