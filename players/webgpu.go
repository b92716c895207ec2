package players

import "github.com/vatbake/vatbake/bake/vat"

func webgpuFiles(m *vat.Manifest, name string) ([]File, error) {
	v := view{Manifest: m, Decoder: Decoder(m, WGSL, WGSLFetch(m, 0))}
	return v.files(name, "webgpu", "wgsl", "js", "example.js", "html")
}
