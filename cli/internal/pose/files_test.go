package pose

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestThreeJSReadsBothTypes(t *testing.T) {
	awkward := []float32{math.Pi, 1e-20, -16777216, 0.1, 1.0000001, 3e20, 1.0 / 3, -2.5e-7, 0}
	f := gltftest.New()
	f.Draw(nil, object{"mode": 0, "attributes": object{"POSITION": f.Positions(7, 8, 9)}})
	f.Draw(nil, object{"mode": 1, "attributes": object{"POSITION": f.Positions(1, 2, 3, 4, 5, 6)}})
	node := f.Draw(nil, object{"indices": f.Accessor("SCALAR", []uint8{0, 1, 2}), "attributes": object{
		"POSITION": f.Positions(awkward...), "NORMAL": f.Same("VEC3", 0, 0, -1),
		"TEXCOORD_0": f.Same("VEC2", 0.5, 0.25), "COLOR_0": f.Same("VEC3", 1, 0.2, 0),
	}})
	f.Clip("end_header\\", gltftest.Move(node, 0, 0, 0))
	b := baked(t, f.Save(t), vat.Options{Position: vat.F32, Normal: vat.F16, Absolute: true})
	wantPaint := func(o loaded, vertex int) {
		t.Helper()
		wantNear(t, "normal", vectorAt(o.Normal, vertex), vector{0, 0, -1}, 0)
		wantNear(t, "UV", vector{float64(o.UV[2*vertex]), float64(o.UV[2*vertex+1])}, vector{0.5, 0.75}, 0)
		color := vectorAt(o.Color, vertex) // linear again
		wantNear(t, "colour", color.times(1/color[0]), vector{1, 0.2, 0}, 1.0/math.MaxUint8)
	}

	obj := load(t, written(t, b.Dir, Options{Output: "a.obj"}).File)
	if len(obj) != 3 || obj[0].Type != "Points" || obj[1].Type != "LineSegments" ||
		!slices.Equal(slices.Concat(obj[0].Position, obj[1].Position, obj[2].Position), append([]float32{7, 8, 9, 1, 2, 3, 4, 5, 6}, awkward...)) {
		t.Fatalf("the OBJ file has %+v", obj)
	}
	wantPaint(obj[2], 1)

	r := written(t, b.Dir, Options{})
	ply, text := load(t, r.File)[0], string(must(os.ReadFile(r.File))(t))
	if !slices.Equal(ply.Position[9:], awkward) || !slices.Equal(ply.Index, []uint32{3, 4, 5}) {
		t.Fatalf("the PLY file has %+v", ply)
	}
	wantPaint(ply, 4)
	if !strings.HasSuffix(text, "\n1 2\n") || strings.Count(text, "end_header") != 1 {
		t.Errorf("the PLY file is:\n%s", text)
	}
	if r.Vertices != 6 || r.Points != 1 || r.Lines != 1 || r.Triangles != 1 || !r.Normals || r.Bytes != int64(len(text)) {
		t.Errorf("the report is %+v", r)
	}
}

func TestNamesStayText(t *testing.T) {
	got := quoted("a\r\nv 1 2 3\u2028\\" + strings.Repeat("\U0001F600", 500))
	if strings.ContainsFunc(got, func(r rune) bool { return r < ' ' || r > '~' }) || len(got) > 1000 || !strings.HasSuffix(got, `"`) {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheFilesInUseAreRead(t *testing.T) {
	model := gltftest.Rig().Save(t)
	b := baked(t, model, vat.Options{FPS: 8, MaxSize: 3}) // three pages of three frames
	path := func(page int) string { return filepath.Join(b.Dir, b.Textures.Position.Files[page]) }
	wantReference(t, b, model, 0, 2, 0.5)
	must(0, os.Remove(model))(t)
	must(0, os.Remove(path(2)))(t)
	if r := written(t, b.Dir, Options{Time: 2.5 / 8}); r.PagesRead != 2 || r.Pages != 3 {
		t.Errorf("between two pages: %+v", r)
	}
	data := must(os.ReadFile(path(1)))(t)
	data[len(data)-1]++
	must(0, os.WriteFile(path(1), data, 0o644))(t)
	if r := written(t, b.Dir, Options{Time: 2.0 / 8}); r.PagesRead != 1 {
		t.Errorf("on the last frame of a page: %+v", r)
	}
	wantRefusal(t, b, 0.5, "damaged")
	wantRefusal(t, b, 1, "missing")
}

func wantRefusal(t *testing.T, b *vat.Bake, seconds float64, words string) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "a.obj")
	_, err := Write(t.Context(), b.Dir, Options{Time: seconds, Output: output})
	if _, absent := os.Stat(output); fault.KindOf(err) != fault.Check || !strings.Contains(err.Error(), words) || absent == nil {
		t.Errorf("got %v, want %q and no file", err, words)
	}
}

func TestEditedManifestsAreRefused(t *testing.T) {
	for words, edit := range map[string]func(*vat.Bake){
		"outside the textures": func(b *vat.Bake) { b.Lookup = "TEXCOORD_0" },
		"not finite":           func(b *vat.Bake) { b.Textures.Position.Bias[0] = 1e300 },
	} {
		f := gltftest.Rig()
		f.Set("meshes/0/primitives/0/attributes/TEXCOORD_0", f.Same("VEC2", 1e30, -1))
		b := baked(t, f.Save(t), vat.Options{})
		edit(b)
		gltftest.Write(t, b.Dir, b.Name+vat.ManifestSuffix, must(json.Marshal(b.Manifest))(t))
		wantRefusal(t, b, 0, words)
	}
}
