package gltf

import (
	"errors"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/draco"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
)

const (
	dracoExtension = "KHR_draco_mesh_compression"
	dracoRefusal   = dracoExtension + " is not supported in this build; decompress it first with `npx @gltf-transform/cli copy IN.glb OUT.glb`"
)

type docDraco struct {
	BufferView *whole
	Attributes map[string]whole // the unique ID of each in the stream
}

// useDraco takes a primitive's indices and attributes from its stream, unless the file also
// has them uncompressed. Other attributes and the morph targets stay with their accessors.
func (r *reader) useDraco(p *source.Primitive, doc *docPrimitive) {
	place := p.Place + ".extensions." + dracoExtension
	if positions, _ := entry(r, p.Place+".attributes.POSITION", new(doc.Attributes["POSITION"]), "accessors", r.Accessors); positions.BufferView != nil {
		return
	}
	if !draco.Available {
		r.Failf("%s: %s", p.Place, dracoRefusal)
	} else if p.Mode != source.Triangles && p.Mode != source.TriangleStrip {
		r.Broken(place, "it holds only triangles, but the mode is %d", p.Mode)
	}
	decoded := sync.OnceValue(func() *draco.Mesh { return r.decodeDraco(place, doc) })
	p.Mode = source.Triangles
	p.Indices = func(...int) source.Array {
		indices := decoded().Indices
		return source.Array{Place: place, Use: p.Place, Count: len(indices), Width: 1, Integers: func() []uint32 { return indices }}
	}
	for name, index := range doc.Attributes {
		if id, compressed := doc.Extensions.Draco.Attributes[name]; compressed {
			p.Attributes.Arrays[name] = func(widths ...int) source.Array {
				a, stated := r.accessor(p.Attributes.Place+"."+source.Shorten(name), &index, widths)
				return r.fromStream(a, stated, decoded(), id)
			}
		} else if name == "POSITION" {
			r.Broken(place+".attributes", "it has no POSITION")
		}
	}
}

// decodeDraco returns an empty mesh after a failure.
func (r *reader) decodeDraco(place string, doc *docPrimitive) *draco.Mesh {
	numbers := 0
	for _, index := range doc.Attributes {
		stated, _ := entry(r, place, &index, "accessors", r.Accessors)
		numbers += 4 * int(min(stated.Count, source.MaxFileBytes))
	}
	if doc.Indices != nil {
		stated, _ := entry(r, place, doc.Indices, "accessors", r.Accessors)
		numbers += int(stated.Count)
	}
	stream := follow(r, place+".bufferView", doc.Extensions.Draco.BufferView, "bufferViews", r.BufferViews, r.viewData)
	// Some exporters state the counts from before the encoder split or merged vertices.
	const leeway = 4
	if !r.Spend(place, numbers) {
		return &draco.Mesh{}
	}
	mesh, err := draco.Decode(r.Context(), stream, leeway*numbers)
	if _, damaged := errors.AsType[draco.Damaged](err); damaged {
		r.Broken(place, "the stream is damaged: %v", err)
	} else if err != nil && r.Spend(place, 0) { // which notices a cancellation
		r.Err = fault.System.Errorf("the Draco decoder did not start: %w", err)
	}
	if err != nil {
		return &draco.Mesh{}
	}
	return mesh
}

// fromStream gives an accessor's array the numbers of an attribute of a stream.
func (r *reader) fromStream(a source.Array, stated *docAccessor, mesh *draco.Mesh, id whole) source.Array {
	attribute, found := mesh.Attributes[uint32(id)]
	if !found {
		r.Broken(a.Use, "its Draco stream has no attribute %d", id)
	} else if attribute.Width != a.Width {
		r.Broken(a.Place, "its elements have %d numbers, but those of its Draco stream have %d", a.Width, attribute.Width)
	}
	a.Count = mesh.Points
	a.Floats = func() []float32 {
		if !r.Spend(a.Place, len(attribute.Values)) || !stated.Normalized {
			return attribute.Values
		}
		return stated.normalize(slices.Clone(attribute.Values))
	}
	a.Integers = func() []uint32 {
		r.checkUnsigned(a.Place, stated.ComponentType)
		integers := make([]uint32, len(attribute.Values))
		for i, value := range attribute.Values {
			integers[i] = uint32(value)
		}
		return integers
	}
	return a
}
