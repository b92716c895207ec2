package players

import (
	"github.com/vatbake/vatbake/bake/vat"
)

type Language = language

var WGSL, GLSL, HLSL = wgsl, glsl, hlsl

// Decoder is for a host with a vatFetch of its own.
var Decoder func(Language, *vat.Manifest, string) (string, error) = language.decoder

var BundleShaderModule = bundle("web/shader.js")
