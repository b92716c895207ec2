package players

import "github.com/vatbake/vatbake/bake/vat"

// webgpuMaxSize is maxTextureDimension2D of a device with the default limits.
const webgpuMaxSize = 8192

var webgpu = engine{
	// Plain KTX2 levels go to the GPU as they are, past any image decoder.
	reads: limits{containers: []string{"ktx2"}, compress: "none", maxSize: webgpuMaxSize},
	files: webgpuFiles,
}

func webgpuFiles(m *vat.Manifest, name string) ([]File, error) {
	v := view{Manifest: m, Decoder: Decoder(m, WGSL, WGSLFetch(m, 0))}
	return v.files(name, "webgpu", "wgsl", "js", "example.js", "html")
}
