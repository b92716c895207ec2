package fbx

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// warnOfUnsupported names the objects that would change what is drawn, and are not baked.
func (r *reader) warnOfUnsupported() {
	found := map[string][]string{}
	for _, o := range r.objects {
		if problem := r.unsupported(o); problem != "" {
			found[problem] = append(found[problem], source.Shorten(o.kind)+" "+source.Quote(ownerOf(o)))
		}
	}
	for _, problem := range source.SortedKeys(found) {
		r.Warnf("%s: %s", source.ListNames(slices.Compact(found[problem])), problem)
	}
}

func (r *reader) unsupported(o *object) string {
	switch {
	case o.name == "Constraint":
		return "constraints are not evaluated; bake them into keys when you export"
	case r.ClipsOnly:
	case o.name == "Geometry" && o.kind != "Mesh" && o.kind != "Shape":
		return "NURBS, patches and curves are left out; convert them to polygons when you export"
	case o.kind == "VertexCacheDeformer":
		return "vertex caches are not read, so the mesh bakes without that motion; name a PC2 or Alembic cache with ‹cache›, or export blend shapes"
	case o.name == "Deformer" && o.kind != "Skin" && o.kind != "Cluster" && o.kind != "BlendShape" && o.kind != "BlendShapeChannel":
		return "only skins and blend shapes deform a mesh, so this deformer is skipped; export its motion as one of those"
	case o.name == "Model" && o.kind == "LodGroup":
		return "all levels of detail are baked, one over the other; choose one with ‹nodes›"
	case o.name == "Model" && o.kind == "Mesh" && o.number("Visibility", 1) == 0:
		return "hidden meshes are baked too; leave them out with ‹excludeNodes›"
	}
	return ""
}

// ownerOf names an object, or if it has no name of its own what it is connected to.
func ownerOf(o *object) string {
	const steps = 2 // from a deformer through its geometry to a node
	for range steps {
		if (o.label == "" || o.label == o.kind) && len(o.uses) > 0 {
			o = o.uses[0].object
		}
	}
	return o.label
}
