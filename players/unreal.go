package players

import "github.com/vatbake/vatbake/bake/vat"

var unreal = engine{
	reads: limits{
		containers: []string{"exr", "png"},
		refused: map[vat.Encoding]string{
			vat.Unorm16:  "Unreal would turn a 16-bit PNG into half floats",
			vat.F32Bytes: alphaReason,
		},
		altersAlpha: true,
		needsCards:  true,
		maxSize:     editorMaxSize,
	},
	files: unrealFiles,
}

func unrealFiles(m *vat.Manifest, name string) ([]File, error) {
	v, err := view{Manifest: m}.withDecoder(HLSL, "unreal/fetch.hlsl")
	if err != nil {
		return nil, err
	}
	return v.files(name, "unreal", "ush", "py")
}
