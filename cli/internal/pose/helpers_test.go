package pose

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

type object = gltftest.Object

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func baked(t *testing.T, model string, options vat.Options) *vat.Bake {
	t.Helper()
	dir := t.TempDir()
	plan := must(bake.Prepare(t.Context(), bake.Job{Model: model, Dir: dir, Options: options, Verify: verify.Off}))(t)
	must(plan.Bake(t.Context(), nil, bake.Workgroups{}))(t)
	return must(playback.Open(dir))(t)
}

func posed(t *testing.T, b *vat.Bake, clip string, seconds float64) []*piece {
	t.Helper()
	return must(decode(t.Context(), must(findMoment(b.Dir, Options{Clip: clip, Time: seconds}))(t)))(t)
}

func written(t *testing.T, dir string, o Options) *Report {
	t.Helper()
	o.Output = filepath.Join(t.TempDir(), cmp.Or(o.Output, "pose.ply"))
	return must(Write(t.Context(), dir, o))(t)
}

func wantNear(t *testing.T, what string, got, want vector, allowed float64) {
	t.Helper()
	if !(got.minus(want).length() <= allowed) {
		t.Fatalf("%s: got %v, want %v within %.2g", what, got, want, allowed)
	}
}

// loaded is an object as three.js reads it. That of an OBJ file has no Index.
type loaded struct {
	Type                        string
	Position, Normal, UV, Color []float32
	Index                       []uint32
}

const loadScript = `
import { readFileSync } from "node:fs";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { PLYLoader } from "three/addons/loaders/PLYLoader.js";

const plain = ({ type, geometry: { attributes, index } }) => ({
  type, index: index && [...index.array],
  ...Object.fromEntries(Object.entries(attributes).map(([name, { array }]) => [name, [...array]])),
});
const path = process.argv[1], bytes = new Uint8Array(readFileSync(path));
const objects = path.endsWith(".obj")
  ? new OBJLoader().parse(new TextDecoder().decode(bytes)).children
  : [{ geometry: new PLYLoader().parse(bytes.buffer) }];
console.log(JSON.stringify(objects.map(plain)));
`

// load reads a file with three.js. A warning, which it prints first, fails the test.
func load(t *testing.T, path string) (objects []loaded) {
	t.Helper()
	testenv.NodePackage(t, "three")
	command := exec.Command(testenv.Tool(t, "node"), "--input-type=module", "-e", loadScript, path)
	command.Dir, command.Env = testenv.Path(t), append(os.Environ(), "NODE_NO_WARNINGS=1")
	text, err := command.CombinedOutput()
	if err := cmp.Or(err, json.Unmarshal(text, &objects)); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return objects
}
