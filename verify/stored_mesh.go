package verify

import (
	"cmp"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// gatherMesh gathers the playback mesh's vertices in the source's order, and
// checks that every one of them points inside a frame.
func gatherMesh(bake *vat.Manifest, stored *scene.Mesh, source *scene.Scene) (_ Mesh, err error) {
	if len(bake.Parts) != len(source.Parts) {
		return Mesh{}, fault.Check.Errorf("the bake has %d parts and its source %d", len(bake.Parts), len(source.Parts))
	}
	uvSets := schema.KindOf(bake.Kind).UVSets(bake.Lookup, bake.Joints, bake.Weights)
	mesh := Mesh{UVSets: make([][]float32, len(uvSets))}
	for i, part := range bake.Parts {
		want, instance := &source.Parts[i], *cmp.Or(part.Instance, new(-1))
		if part.Node != want.Node || instance != want.Instance || part.Primitive != want.Primitive || part.Vertices != want.Vertices {
			return Mesh{}, fault.Check.Errorf("parts[%d] is not primitive %d of nodes[%d] with %d vertices, as in the source",
				i, want.Primitive, want.Node, want.Vertices)
		}
		if mesh.Positions, err = appendAttribute(mesh.Positions, stored, part, "POSITION", 3); err != nil {
			return Mesh{}, err
		}
		for set, name := range uvSets {
			if mesh.UVSets[set], err = appendAttribute(mesh.UVSets[set], stored, part, name, 2); err != nil {
				return Mesh{}, err
			}
		}
	}
	return mesh, mesh.checkLookups(bake)
}

func appendAttribute(values []float32, mesh *scene.Mesh, part vat.Part, name string, width int) ([]float32, error) {
	if part.MeshPrimitive < len(mesh.Primitives) {
		if p := &mesh.Primitives[part.MeshPrimitive]; p.Widths[name] == width && part.FirstVertex <= p.Vertices-part.Vertices {
			return append(values, p.Attributes[name][width*part.FirstVertex:][:width*part.Vertices]...), nil
		}
	}
	return nil, fault.Check.Errorf("primitive %d of the mesh has no %s for the %d vertices from %d",
		part.MeshPrimitive, name, part.Vertices, part.FirstVertex)
}

func (m *Mesh) checkLookups(manifest *vat.Manifest) error {
	sets, limits := m.UVSets[:1], [2]int{manifest.Layout.Width, manifest.Layout.RowsPerFrame}
	if manifest.Rig != nil {
		limits = [2]int{manifest.Rig.Table.Width, manifest.Rig.Table.Rows}
	} else if schema.KindOf(manifest.Kind).Skinned {
		sets, limits = m.UVSets[:2], [2]int{manifest.Elements, manifest.Elements}
	}
	for _, set := range sets {
		for i, v := range set {
			if !(v > -0.5 && v+0.5 < float32(limits[i%2])) {
				return fault.Check.Errorf("vertex %d of the mesh looks up %g, outside the %d that the textures have", i/2, v, limits[i%2])
			}
		}
	}
	return nil
}
