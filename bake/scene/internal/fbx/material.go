package fbx

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// The properties that hold each part of a look, the most specific first: those of Maya's
// and 3ds Max's physical materials, then the classic ones.
var (
	colourNames = []string{"Maya|baseColor", "Maya|base_color", "3dsMax|Parameters|base_color", "3dsMax|main|basecolor"}
	colourMaps  = []string{"Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map", "3dsMax|main|base_color_map", "DiffuseColor"}
	normalMaps  = []string{"NormalMap", "Maya|normalCamera", "Maya|TEX_normal_map", "3dsMax|main|norm_map"}
	opacityMaps = []string{"Maya|opacity", "3dsMax|Parameters|cutout_map", "3dsMax|main|opacity_map", "TransparencyFactor", "TransparentColor"}
)

// materialKey tells the uses of a material apart, since its textures name their UV sets
// and meshes may order those differently.
type materialKey struct {
	*object
	colourSet, normalSet int
}

func (r *reader) material(from *object, uvNames []string) *source.Material {
	r.Spend(from.place(), len(from.parts))
	colour, normal, opacity := textureIn(from, colourMaps), textureIn(from, normalMaps), textureIn(from, opacityMaps)
	setOf := func(textures ...*object) int {
		for _, texture := range textures {
			if texture != nil {
				return max(slices.Index(uvNames, texture.property("UVSet").text(firstValue)), 0)
			}
		}
		return 0
	}
	key := materialKey{from, setOf(colour, opacity), setOf(normal)}
	if r.materials[key] == nil {
		r.materials[key] = &source.Material{Load: func(m *source.Material) { r.loadMaterial(m, key, colour, normal, opacity) }}
	}
	return r.materials[key]
}

// textureIn returns the texture on the first of some properties that has one, or nil.
func textureIn(material *object, names []string) *object {
	for _, name := range names {
		for _, part := range material.parts {
			if part.property == name && (part.name == "Texture" || part.name == "LayeredTexture") {
				return innermost(part.object)
			}
		}
	}
	return nil
}

// innermost looks through layered textures, and the shader nodes that 3ds Max stores as textures.
func innermost(texture *object) *object {
	const deepest = 8
	for range deepest {
		inner := linked(texture.parts, "Texture", "")
		if inner == nil {
			break
		}
		texture = inner[0]
	}
	return texture
}

func (r *reader) loadMaterial(m *source.Material, key materialKey, colour, normal, opacity *object) {
	for _, layered := range linked(key.parts, "LayeredTexture", "") {
		if len(linked(layered.parts, "Texture", "")) > 1 {
			r.Warnf("%s: only the first layer of a layered texture is kept; flatten it into one image", layered.place())
		}
	}
	pbr := source.Fields{"metallicFactor": 0.0}
	m.Fields = source.Fields{"name": source.Printable(key.label), "pbrMetallicRoughness": pbr}
	tint, alpha := baseColour(key.object), opacityOf(key.object)
	paint, mask := r.image(colour), r.image(opacity)
	if paint != nil { // a texture replaces the colour, and does not multiply it
		tint = ones
	} else {
		colour = opacity
	}
	if mask != nil {
		paint, alpha = r.withOpacity(key.place(), paint, mask), 1
	}
	if mask != nil || alpha < 1 {
		m.Fields["alphaMode"] = "BLEND"
	}
	pbr["baseColorFactor"] = []any{unit(tint[0]), unit(tint[1]), unit(tint[2]), alpha}
	if paint != nil {
		pbr["baseColorTexture"] = r.textureUse(m, colour, paint, key.colourSet)
	}
	if bumps := r.image(normal); bumps != nil {
		m.Fields["normalTexture"] = r.textureUse(m, normal, bumps, key.normalSet)
	}
}

// unit confines a number to 0..1. NaN becomes 1.
func unit(x float64) float64 {
	if x < 1 {
		return max(x, 0)
	}
	return 1
}

func baseColour(material *object) mgl64.Vec3 {
	for _, name := range colourNames {
		if material.own[name] != nil {
			return material.vector(name, ones)
		}
	}
	return material.vector("DiffuseColor", mgl64.Vec3{0.8, 0.8, 0.8}).Mul(material.number("DiffuseFactor", 1))
}

// opacityOf prefers Opacity, since exporters disagree on what the other two mean.
func opacityOf(material *object) float64 {
	if material.own["Opacity"] != nil {
		return unit(material.number("Opacity", 1))
	}
	return unit(1 - material.number("TransparencyFactor", 0)*material.vector("TransparentColor", mgl64.Vec3{}).Dot(ones)/3)
}

func (r *reader) textureUse(m *source.Material, from *object, image *source.Image, set int) source.Fields {
	texture := &source.Texture{Fields: source.Fields{"source": image}}
	const clampToEdge = 33071.0
	wraps := source.Fields{}
	for property, field := range map[string]string{"WrapModeU": "wrapS", "WrapModeV": "wrapT"} {
		if from.number(property, 0) == 1 {
			wraps[field], texture.Fields["sampler"] = clampToEdge, &source.Sampler{Fields: wraps}
		}
	}
	use := source.Fields{"index": texture}
	if m.UVSets = append(m.UVSets, set); set > 0 {
		use["texCoord"] = float64(set)
	}
	offset, scale, turn := from.vector("Translation", mgl64.Vec3{}), from.vector("Scaling", ones), mgl64.DegToRad(from.vector("Rotation", mgl64.Vec3{})[2])
	if moved := offset[0] != 0 || offset[1] != 0 || scale[0] != 1 || scale[1] != 1 || turn != 0; moved && isFinite(offset.Len()+scale.Len()+turn) {
		const extension = "KHR_texture_transform"
		sin, cos := math.Sincos(turn)
		r.model.Looks.Extensions[extension] = false
		use["extensions"] = source.Fields{extension: source.Fields{ // v is flipped on both sides of it
			"offset": []any{offset[0] - sin*scale[1], 1 - offset[1] - cos*scale[1]}, "scale": []any{scale[0], scale[1]}, "rotation": turn,
		}}
	}
	return use
}
