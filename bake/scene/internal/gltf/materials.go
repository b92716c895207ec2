package gltf

import (
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// droppedExtensions refer to top-level data that the playback mesh lacks.
var droppedExtensions = []string{"KHR_xmp_json_ld", "KHR_xmp", "KHR_techniques_webgl"}

func (r *reader) material(primitive string, index whole) *source.Material {
	return follow(r, primitive+".material", &index, "materials", r.Materials, func(place string, doc *object) *source.Material {
		return &source.Material{Order: int(index), Fields: *doc, Load: func(m *source.Material) { r.link(m, place, m.Fields) }}
	})
}

// followField is follow for a reference that was not decoded as one.
func followField[Doc, T any](r *reader, use string, index any, name string, list []*Doc, read func(string, *Doc) T) T {
	number, ok := index.(float64)
	if !ok || !isWhole(number) {
		r.Broken(use, "it is not an index")
	}
	return follow(r, use, new(whole(number)), name, list, read)
}

// link puts textures in place of their indices anywhere within an object, drops
// those without an image, and notes the extensions and UV sets in use.
func (r *reader) link(m *source.Material, place string, o object) {
	const deepest = 32 // real materials nest five deep
	if strings.Count(place, ".") > deepest {
		r.Broken(source.Shorten(place), "it is nested too deeply")
		return
	}
	r.noteExtensions(o)
	for _, key := range source.SortedKeys(o) {
		child, ok := o[key].(object)
		if !ok || key == "extras" {
			continue
		}
		childPlace := place + "." + source.Shorten(key)
		if _, indexed := child["index"]; indexed && strings.Contains(strings.ToLower(key), "texture") {
			texture := followField(r, childPlace+".index", child["index"], "textures", r.Textures, r.texture)
			if texture == nil {
				delete(o, key)
				continue
			}
			child["index"], m.UVSets = texture, append(m.UVSets, uvSets(child)...)
		}
		r.link(m, childPlace, child)
	}
}

// uvSets returns the sets that a use of a texture names. The last one applies.
func uvSets(use any) (sets []int) {
	for _, set := range []any{member(use, "texCoord"), member(use, "extensions", "KHR_texture_transform", "texCoord")} {
		if set, ok := set.(float64); ok && isWhole(set) {
			sets = append(sets, int(set))
		}
	}
	return sets
}

func (r *reader) noteExtensions(o object) {
	extensions, _ := o["extensions"].(object)
	for name := range extensions {
		if slices.Contains(droppedExtensions, name) {
			delete(extensions, name)
		} else {
			r.extensions[name] = r.extensions[name] || slices.Contains(r.ExtensionsRequired, name)
		}
	}
}

// texture returns nil if none of a texture's images can be read.
func (r *reader) texture(place string, doc *object) *source.Texture {
	texture := *doc
	plain := r.linkImage(place, texture)
	if alternatives := r.linkAlternatives(place, texture, plain); !plain && !alternatives {
		return nil
	}
	if sampler, ok := texture["sampler"]; ok {
		texture["sampler"] = followField(r, place+".sampler", sampler, "samplers", r.Samplers, r.sampler)
	}
	return &source.Texture{Fields: texture}
}

// linkAlternatives keeps the WebP, KTX2 and other images that a texture's
// extensions offer. Without a plain image a viewer has to support them.
func (r *reader) linkAlternatives(place string, texture object, plain bool) (found bool) {
	extensions, _ := texture["extensions"].(object)
	for _, name := range source.SortedKeys(extensions) {
		if extension, _ := extensions[name].(object); r.linkImage(place+".extensions."+source.Shorten(name), extension) {
			found, r.extensions[name] = true, r.extensions[name] || !plain
		} else {
			delete(extensions, name)
		}
	}
	if !found {
		delete(texture, "extensions")
	}
	return found
}

func (r *reader) linkImage(place string, o object) (kept bool) {
	if index, ok := o["source"]; ok {
		if image := followField(r, place+".source", index, "images", r.Images, r.image); image != nil {
			o["source"] = image
			return true
		}
	}
	delete(o, "source")
	return false
}

func (r *reader) sampler(_ string, doc *object) *source.Sampler {
	r.noteExtensions(*doc)
	return &source.Sampler{Fields: *doc}
}

func (r *reader) image(place string, doc *docImage) *source.Image {
	var embedded []byte
	if doc.BufferView != nil {
		embedded = follow(r, place+".bufferView", doc.BufferView, "bufferViews", r.BufferViews, r.viewData)
	}
	return r.ReadImage(place, doc.Name, doc.URI, embedded)
}

// member follows keys through nested objects, and returns nil if one is absent.
func member(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}
