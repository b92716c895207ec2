package players

import "github.com/vatbake/vatbake/bake/vat"

func unrealFiles(m *vat.Manifest, name string) ([]File, error) {
	v, err := view{Manifest: m}.withDecoder(HLSL, "unreal/fetch.hlsl")
	if err != nil {
		return nil, err
	}
	return v.files(name, "unreal", "ush", "py")
}
