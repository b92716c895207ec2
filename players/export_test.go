package players

import (
	"github.com/vatbake/vatbake/bake/vat"
)

type Language = language

var WGSL, GLSL, HLSL = wgsl, glsl, hlsl

// Decoder is for a host with a vatFetch of its own.
var Decoder func(Language, *vat.Manifest, string) (string, error) = language.decoder

// UncheckedFiles gives the editors' shaders for a rig or a topology too, as hosts for their decoders.
func UncheckedFiles(m *vat.Manifest, name string) ([]File, error) {
	return engines[m.Options.Engine].files(m, name)
}

var Source = source

var BundleShaderModule, BundleCrowdModule = bundle("web/shader.js"), bundle("web/crowd.js")
