package players

import (
	"fmt"

	"github.com/vatbake/vatbake/bake/vat"
)

func godotFiles(m *vat.Manifest, name string) ([]File, error) {
	v, err := view{Manifest: m}.withDecoder(GLSL, "godot/fetch.glsl")
	if err != nil {
		return nil, err
	}
	files, err := v.files(name, "godot", "gdshader", "gd", "glb.import")
	if err != nil {
		return nil, err
	}
	settings, err := v.fill("godot/texture.import")
	for _, page := range v.Pages() {
		files = append(files, File{Name: page.File + ".import", Data: []byte(settings)})
	}
	return files, err
}

// godotUV names the shader input in which Godot's glTF importer puts a UV set.
func godotUV(set int) string {
	if set < 2 {
		return [...]string{"UV", "UV2"}[set]
	}
	return fmt.Sprintf("CUSTOM%d.%s", set/2-1, [...]string{"xy", "zw"}[set%2])
}
