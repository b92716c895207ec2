package scene

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Surfaces returns what the source says of each part's looks, for checking a
// playback mesh: its mode, indices, colours and material, and the UV sets that a
// viewer may read. A set that its material names and that it lacks is all zeros.
func (s *Scene) Surfaces() []MeshPrimitive {
	surfaces, known, sums := make([]MeshPrimitive, len(s.Parts)), map[*Geometry]int{}, digests{}
	for i, part := range s.Parts {
		if first, shared := known[part.Geometry]; shared {
			surfaces[i] = surfaces[first]
			continue
		}
		p := MeshPrimitive{Vertices: part.Vertices, Mode: part.mode, Indices: part.indices, Attributes: map[string][]float32{}, Widths: map[string]int{}}
		add := func(name string, values []float32) {
			p.Attributes[name], p.Widths[name] = values, len(values)/p.Vertices
		}
		mapped := mappedSets(part.material, part.variants)
		for _, set := range mapped {
			add(source.UVName(set), make([]float32, 2*p.Vertices))
		}
		for set, uvs := range part.uvs {
			if uvs != nil && (set <= 1 || slices.Contains(mapped, set)) {
				add(source.UVName(set), uvs)
			}
		}
		for set, colors := range part.colors {
			add(colorName(set), colors)
		}
		p.Looks = sums.ofLooks(part.material, part.variants, &s.looks)
		surfaces[i], known[part.Geometry] = p, i
	}
	return surfaces
}

func mappedSets(material *source.Material, variants []source.Variant) (sets []int) {
	for _, variant := range append([]source.Variant{{Material: material}}, variants...) {
		if variant.Material != nil {
			sets = append(sets, variant.Material.UVSets...)
		}
	}
	slices.Sort(sets)
	return slices.Compact(sets)
}

// digests has the checksum of each material and image, by its address.
type digests map[any]uint32

func (d digests) ofLooks(material *source.Material, variants []source.Variant, looks *source.Looks) string {
	if material == nil && len(variants) == 0 {
		return ""
	}
	all := []any{d.resolve(material)}
	for _, variant := range variants {
		all = append(all, d.resolve(variant.Material), variant.Choices, looks.Variants)
	}
	return fmt.Sprintf("%08x", sumOf(all))
}

// resolve copies a value, with contents or their checksum in place of shared things.
func (d digests) resolve(value any) any {
	once := func(sum func() uint32) uint32 {
		if _, known := d[value]; !known {
			d[value] = sum()
		}
		return d[value]
	}
	switch value := value.(type) {
	case *source.Material:
		if loadMaterial(value); value != nil {
			return once(func() uint32 { return sumOf(d.resolve(value.Fields)) })
		}
	case *source.Image:
		return once(func() uint32 { return crc32.ChecksumIEEE(value.Data) })
	case *source.Texture:
		return d.resolve(value.Fields)
	case *source.Sampler:
		return d.resolve(value.Fields)
	case source.Fields:
		resolved := source.Fields{}
		for key, member := range value {
			resolved[key] = d.resolve(member)
		}
		return resolved
	}
	return value
}

func sumOf(value any) uint32 {
	text, _ := json.Marshal(value) // it came from a file's fields
	return crc32.ChecksumIEEE(text)
}
