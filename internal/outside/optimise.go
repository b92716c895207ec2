package outside

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// Optimiser is a way in which users rewrite a playback mesh.
type Optimiser struct {
	// Command is gltfpack and its flags, or functions of gltf-transform.
	Command string
	// Refusal is part of what a player then says, or empty if the mesh must play.
	Refusal string
}

// Optimisers have the same outcome for every kind of bake of the demo model.
var Optimisers = []Optimiser{
	{"meshopt", ""},
	{"dedup flatten join weld sparse quantize", ""},
	{"gltfpack -cc -kv -vtf", ""},
	{"gltfpack -cz -kv -vtf -vpn", ""},
	{"gltfpack -cc -kv -noq", ""},
	{"prune meshopt", "has lost TEXCOORD_"},
	{"center", "has a node transform"},
	{"quantize dequantize", "has a node transform"},
	{"gltfpack -cc", "has lost TEXCOORD_"},
	{"gltfpack -cc -kv", "no longer has the baked numbers in TEXCOORD_"},
	{"gltfpack -cc -kv -vtf -vt 3", "no longer has the baked numbers in TEXCOORD_"},
}

// Rewrite replaces a GLB with what the optimiser makes of it.
func (o Optimiser) Rewrite(t testing.TB, path string) {
	t.Helper()
	words, out := strings.Fields(o.Command), filepath.Join(filepath.Dir(path), "optimised.glb")
	if words[0] == "gltfpack" {
		testenv.NodePackage(t, "gltfpack")
		run(t, "node", append([]string{testenv.Path(t, "node_modules", "gltfpack", "cli.js"), "-i", path, "-o", out}, words[1:]...)...)
	} else {
		testenv.NodePackage(t, "@gltf-transform/functions")
		run(t, "node", append([]string{testenv.Path(t, "internal", "outside", "testdata", "transform.js"), path, out}, words...)...)
	}
	if err := os.Rename(out, path); err != nil {
		t.Fatal(err)
	}
}
