package gltf

import (
	"math"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Preview converts to scene.Material, which explains its fields.
type Preview struct {
	BaseColor          [4]float64
	BaseColorImage     []byte
	BaseColorUV        string
	BaseColorTransform [6]float64
	DoubleSided        bool
	AlphaMode          string
	AlphaCutoff        float64
}

// PreviewOf picks what a preview draws from a loaded material, which may be nil.
func PreviewOf(m *source.Material) Preview {
	p := Preview{BaseColor: [4]float64{1, 1, 1, 1}, BaseColorTransform: [6]float64{0: 1, 4: 1}, AlphaMode: "OPAQUE", AlphaCutoff: 0.5}
	if m == nil {
		return p
	}
	assign(&p.DoubleSided, m.Fields["doubleSided"])
	assign(&p.AlphaMode, m.Fields["alphaMode"])
	assign(&p.AlphaCutoff, m.Fields["alphaCutoff"])
	factor, use := member(m.Fields, "pbrMetallicRoughness", "baseColorFactor"), member(m.Fields, "pbrMetallicRoughness", "baseColorTexture")
	if older := member(m.Fields, "extensions", "KHR_materials_pbrSpecularGlossiness"); older != nil {
		factor, use = member(older, "diffuseFactor"), member(older, "diffuseTexture")
	}
	assignNumbers(p.BaseColor[:], factor)
	if texture, ok := member(use, "index").(*source.Texture); ok {
		image := &source.Image{}
		assign(&image, member(texture.Fields, "extensions", "EXT_texture_webp", "source"))
		assign(&image, texture.Fields["source"])
		p.BaseColorImage = image.Data
		p.setMapping(use)
	}
	return p
}

func (p *Preview) setMapping(use any) {
	transform, sets := member(use, "extensions", "KHR_texture_transform"), append([]int{0}, uvSets(use)...)
	offset, scale, rotation := []float64{0, 0}, []float64{1, 1}, 0.0
	assignNumbers(offset, member(transform, "offset"))
	assignNumbers(scale, member(transform, "scale"))
	assign(&rotation, member(transform, "rotation"))
	sin, cos := math.Sincos(rotation)
	p.BaseColorUV = source.UVName(sets[len(sets)-1])
	p.BaseColorTransform = [6]float64{cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]}
}

// assign sets a field from JSON of the right type, and otherwise leaves it.
func assign[T any](field *T, value any) {
	if typed, ok := value.(T); ok {
		*field = typed
	}
}

func assignNumbers(fields []float64, value any) {
	if list, _ := value.([]any); len(list) == len(fields) {
		for i := range fields {
			assign(&fields[i], list[i])
		}
	}
}
