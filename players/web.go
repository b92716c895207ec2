package players

import (
	"embed"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
)

// These are plain modules, not templates, so that ESLint and TypeScript can check
// them. They read the manifest when they run: no name from a model is in code.
//
//go:embed web
var webSources embed.FS

// webEngine is a WebGL 2 engine, whose player is in the folder web/NAME.
type webEngine struct {
	name, title string
	// packages are the arguments of npm install, and imports the page's import map.
	packages, imports string
}

var three = webEngine{
	name: "three", title: "three.js", packages: "three@0.188",
	imports: `{"three": "./node_modules/three/build/three.module.js", "three/addons/": "./node_modules/three/examples/jsm/"}`,
}

var babylon = webEngine{
	name: "babylon", title: "Babylon.js", packages: "@babylonjs/core@9 @babylonjs/loaders@9",
	imports: `{"@babylonjs/": "./node_modules/@babylonjs/"}`,
}

func (e webEngine) files(m *vat.Manifest, name string) ([]File, error) {
	// This leaves no character that means anything to a URL, to HTML or in a string.
	stem := "./" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20") + ".vat"
	page := strings.NewReplacer("{{title}}", e.title, "{{packages}}", e.packages, "{{imports}}", e.imports,
		"{{stem}}", stem, "{{count}}", strconv.Itoa(exampleCount(m)))
	example := strings.Replace(webModule(e.name+"/example.js"), "'./player.js'", "'"+stem+".js'", 1)
	return []File{
		{Name: name + ".vat.js", Data: []byte(webModule(e.name + "/player.js"))},
		{Name: name + ".vat.glsl", Data: []byte(Decoder(m, GLSL, webFetch(m)) + "\n" + webSource(webVertexStage[m.Kind]))},
		{Name: name + ".vat.html", Data: []byte(page.Replace(webSource("example.html")))},
		{Name: name + ".vat.example.js", Data: []byte(example)},
	}, nil
}

// exampleCount returns the size of the example's crowd: a square, of no more
// vertices than a laptop draws smoothly.
func exampleCount(m *vat.Manifest) int {
	const mostVertices, mostColumns = 2_000_000, 10
	vertices := 0
	for _, part := range m.Parts {
		vertices += part.Vertices
	}
	columns := 1
	for vertices > 0 && columns < mostColumns && (columns+1)*(columns+1)*vertices <= mostVertices {
		columns++
	}
	return columns * columns
}

// webVertexStage names the file that feeds the decoder from vertex attributes.
var webVertexStage = map[vat.Kind]string{vat.KindVertex: "vertex.glsl", vat.KindBone: "bone.glsl", vat.KindParticles: "particles.glsl"}

// webFetch returns a vatFetch over one texture array a role, with a layer a page,
// and the instance data that both engines bind.
func webFetch(m *vat.Manifest) string {
	var samplers, branches strings.Builder
	for _, role := range m.Textures.Roles() {
		sampler, load := "sampler2DArray", fmt.Sprintf("texelFetch(vat_%s, ivec3(texel, page), 0)", role)
		if m.Textures.Get(role).Encoding == vat.Unorm16 { // WebGL 2 has 16-bit integers only unnormalised
			sampler, load = "usampler2DArray", "vec4("+load+") / 65535.0"
		}
		fmt.Fprintf(&samplers, "uniform highp %s vat_%s;\n", sampler, role)
		fmt.Fprintf(&branches, "\tif (role == %s) {\n\t\treturn %s;\n\t}\n", constantName(string(role)), load)
	}
	return webSource("instance.glsl") + samplers.String() +
		"\nvec4 vatFetch(int role, int page, ivec2 texel) {\n" + branches.String() + "\treturn vec4(0.0);\n}\n"
}

// sharedImport matches the lines that import from, and export from, a shared file.
var sharedImport = regexp.MustCompile(`(?m)(?:^(?:im|ex)port \{.*\} from '\.\./(\w+\.js)';\r?\n)+`)

// webModule returns a module with the code that both engines share in place of
// its import, so that users get one file.
func webModule(name string) string {
	return sharedImport.ReplaceAllStringFunc(webSource(name), func(lines string) string {
		return "\n" + webSource(sharedImport.FindStringSubmatch(lines)[1])
	})
}

func webSource(name string) string {
	text, err := webSources.ReadFile("web/" + name)
	if err != nil {
		panic(err) // Every name comes from this file or from an embedded one.
	}
	return string(text)
}
