// Package gltf reads glTF 2.0 into the plain structs of package source, and
// writes the playback mesh.
package gltf

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// reader is one glTF file being read.
type reader struct {
	*source.File
	document
	binary     []byte
	done       map[any]any // what follow made of each entry
	extensions map[string]bool
}

// Read reads a .gltf or .glb file, which it tells apart by content.
func Read(f *source.File) (model source.Model) {
	r := &reader{File: f, done: map[any]any{}, extensions: map[string]bool{}}
	if r.Run(r.parse, r.checkVersion, r.checkRequired, r.checkNulls); r.Err != nil {
		return model
	}
	return source.Model{
		Nodes: each("nodes", r.Nodes, r.node), Scenes: each("scenes", r.Scenes, r.scene), Scene: (*int)(r.Scene),
		Meshes: each("meshes", r.Meshes, r.mesh), Skins: each("skins", r.Skins, r.skin), Clips: each("animations", r.Animations, r.clip),
		Looks:  source.Looks{Copyright: r.Asset.Copyright, Variants: r.Extensions.Variants, Extensions: r.extensions},
		Images: len(r.Images), Compressed: slices.Contains(r.ExtensionsRequired, meshoptExtension),
	}
}

// each converts the entries of the list at a place.
func each[From, To any](place string, list []From, convert func(place string, entry From) To) []To {
	converted := make([]To, len(list))
	for i, entry := range list {
		converted[i] = convert(source.At(place, i), entry)
	}
	return converted
}

// entry follows a reference made at use into one of the document's lists. It
// returns the entry, which is empty after a failure, and its place.
func entry[Doc any](r *reader, use string, index *whole, name string, list []*Doc) (*Doc, string) {
	if index == nil {
		r.Broken(use, "it is missing")
	} else if r.InRange(use, name, int(*index), len(list)) {
		return list[*index], source.At(name, *index)
	}
	return new(Doc), ""
}

// follow returns what read makes of an entry. It reads each entry once.
func follow[Doc, T any](r *reader, use string, index *whole, name string, list []*Doc, read func(string, *Doc) T) (made T) {
	doc, place := entry(r, use, index, name, list)
	made, ok := r.done[doc].(T)
	if !ok && r.Err == nil {
		made = read(place, doc)
		r.done[doc] = made
	}
	return made
}

func (r *reader) scene(place string, doc *docScene) source.Scene {
	return source.Scene{Place: place, Name: doc.Name, Nodes: plain[int](doc.Nodes)}
}

func (r *reader) node(place string, doc *docNode) source.Node {
	node := source.Node{
		Place: place, Name: doc.Name, Children: plain[int](doc.Children), Mesh: (*int)(doc.Mesh), Skin: (*int)(doc.Skin),
		Translation: plain[float64](doc.Translation), Rotation: plain[float64](doc.Rotation), Scale: plain[float64](doc.Scale),
		Matrix: plain[float64](doc.Matrix), Weights: plain[float64](doc.Weights),
	}
	if visible := doc.Extensions.Visibility.Visible; visible != nil && !*visible {
		node.HiddenBy = "KHR_node_visibility"
	}
	if instancing := doc.Extensions.Instancing; instancing != nil {
		node.Instances = new(r.attributes(place+".extensions.EXT_mesh_gpu_instancing", instancing.Attributes))
	}
	return node
}

func (r *reader) skin(place string, doc *docSkin) source.Skin {
	skin := source.Skin{Place: place, Joints: plain[int](doc.Joints)}
	if doc.InverseBindMatrices != nil {
		skin.InverseBind = func(widths ...int) source.Array {
			a, stored := r.accessor(place+".inverseBindMatrices", doc.InverseBindMatrices, widths)
			if stored.ComponentType != typeFloat32 {
				r.Broken(a.Place, "%s needs %d matrices of floats", a.Use, len(doc.Joints))
			}
			return a
		}
	}
	return skin
}

func (r *reader) mesh(place string, doc *docMesh) source.Mesh {
	mesh := source.Mesh{Place: place, Weights: plain[float64](doc.Weights)}
	mesh.Name, _ = doc.Name.(string)
	var extras struct{ TargetNames []string }
	if json.Unmarshal(doc.Extras, &extras) == nil { // extras are anyone's
		mesh.TargetNames = extras.TargetNames
	}
	for _, primitive := range doc.Primitives {
		mesh.Targets = max(mesh.Targets, len(primitive.Targets))
	}
	mesh.Primitives = sync.OnceValue(func() []source.Primitive { return each(place+".primitives", doc.Primitives, r.primitive) })
	return mesh
}

func (r *reader) primitive(place string, doc *docPrimitive) source.Primitive {
	p := source.Primitive{Place: place, Mode: source.Triangles, Attributes: r.attributes(place+".attributes", doc.Attributes)}
	if p.Attributes.Arrays["POSITION"] == nil {
		return p // it is left out, whatever else is wrong with it
	}
	p.Attributes.Arrays["POSITION"] = r.positions(place, doc)
	if doc.Mode != nil {
		p.Mode = int(*doc.Mode)
	}
	if doc.Indices != nil {
		p.Indices = r.ref(place+".indices", doc.Indices)
	}
	if doc.Extensions.Draco != nil {
		r.useDraco(&p, doc)
	}
	p.Targets = each(place+".targets", doc.Targets, func(place string, target map[string]whole) source.Attributes {
		if target == nil {
			r.Broken(place, "the entry is null")
		}
		return r.attributes(place, target)
	})
	if doc.Material != nil {
		p.Material = r.material(place, *doc.Material)
	}
	for _, mapping := range doc.Extensions.Variants.Mappings {
		if r.Extensions.Variants != nil {
			p.Variants = append(p.Variants, source.Variant{Material: r.material(place, mapping.Material), Choices: plain[int](mapping.Variants)})
		}
	}
	return p
}

// positions refuses a primitive whose vertices are not in its accessor.
func (r *reader) positions(place string, doc *docPrimitive) source.Ref {
	// glTF lets an accessor leave any number at zero, but only a wrong count gives many.
	const maxUnstored = 1 << 16
	return func(widths ...int) source.Array {
		a, stored := r.accessor(place+".attributes.POSITION", new(doc.Attributes["POSITION"]), widths)
		if stored.BufferView == nil && stored.Count-stored.Sparse.Count > maxUnstored {
			a.Floats = func() []float32 { // not at once, since a stated limit says more
				r.Broken(a.Place, "it has %d vertices but no bufferView", a.Count)
				return nil
			}
		}
		return a
	}
}

func (r *reader) attributes(place string, indices map[string]whole) source.Attributes {
	arrays := map[string]source.Ref{}
	for name, index := range indices {
		arrays[name] = r.ref(place+"."+source.Shorten(name), &index)
	}
	return source.Attributes{Place: place, Arrays: arrays}
}
