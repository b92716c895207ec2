package vat

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/vatbake/vatbake/fault"
)

// sampleManifest has 5 elements in rows of 3, and 5 frames in pages of 3.
const sampleManifest = `{
  "format": "vatbake", "version": 1, "kind": "vertex",
  "inputs": [{"file": "../a.glb", "sha256": "00"}],
  "options": {"fps": "source"},
  "mesh": "a.vat.glb", "lookup": "TEXCOORD_1", "elements": 5,
  "layout": {"width": 3, "rowsPerFrame": 2, "framesPerPage": 3},
  "parts": [{"node": 1, "primitive": 0, "meshPrimitive": 0, "firstVertex": 0, "vertices": 5}],
  "clips": [
    {"name": "<狐> [\n1,\n2]", "index": 0, "firstFrame": 0, "frames": 2, "start": 0, "duration": 0.5},
    {"name": "Run", "index": 1, "firstFrame": 2, "frames": 3, "start": 4, "duration": 1}],
  "textures": {
    "position": {"encoding": "f32", "relative": true, "bias": [0, 0, 0], "scale": [1, 1, 1], "files": ["p0.exr", "p1.exr"]},
    "normal": {"encoding": "xyz8", "files": ["n0.png", "n1.png"]}},
  "checksums": {"a.vat.glb": "crc32c:e3069283", "p0.exr": "crc32c:00000000", "p1.exr": "crc32c:00000001",
    "n0.png": "crc32c:00000002", "n1.png": "crc32c:00000003"}
}`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openText(t testing.TB, dir, text string) (*Bake, error) {
	path := filepath.Join(dir, "a.vat.json")
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return Open(path)
}

func expectFault(t *testing.T, err error, kind fault.Kind, says string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v; want exit code %d and the words %q", err, kind, says)
	}
}

func TestManifestsReadTheSameHoweverTheyWereSaved(t *testing.T) {
	dir := t.TempDir()
	want, err := openText(t, dir, sampleManifest)
	must(t, err)
	if want.Name != "a" || want.Dir != dir || want.Options.FPS != SourceRate || want.TextureBytes() != 2*3*6*(16+4) {
		t.Errorf("got %+v, with %d bytes of textures", want, want.TextureBytes())
	}
	encoded, err := want.Encode()
	must(t, err)
	if text := string(encoded); !strings.Contains(text, `"scale": [1, 1, 1],`) || !strings.Contains(text, "<狐>") {
		t.Errorf("vectors and names are hard to read:\n%s", text)
	}
	little, big := []byte{0xff, 0xfe}, []byte{0xfe, 0xff}
	for _, r := range sampleManifest {
		little, big = append(little, byte(r), byte(r>>8)), append(big, byte(r>>8), byte(r))
	}
	for name, text := range map[string]string{
		"encoded again":  string(encoded),
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(sampleManifest, "\n", "\r\n"),
		"UTF-16 LE":      string(little),
		"UTF-16 BE":      string(big),
		"unknown fields": strings.NewReplacer(`"kind"`, `"new": [{}], "kind"`, `"normal"`, `"colour": 7, "normal"`).Replace(sampleManifest),
	} {
		if got, err := openText(t, dir, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestInvalidManifests(t *testing.T) {
	dir := t.TempDir()
	for _, test := range [][3]string{ // replace this, by this, and expect these words
		{sampleManifest, "", "file is empty"},
		{sampleManifest, "// mine\n" + sampleManifest, "line 1"},
		{`"duration": 1`, `"duration": null`, "3 frames and no duration"},
		{sampleManifest, "glTF\x02", "not a vatbake manifest"},
		{sampleManifest, "version https://git-lfs.github.com/spec/v1", "git lfs pull"},
		{`"vatbake"`, `"other"`, "not a vatbake manifest"},
		{`"options": {`, `"options" {`, "line 4"},
		{`"version": 1, "kind": "vertex"`, `"version": 3, "kind": {}`, "version is 3"},
		{`"vertex"`, `"soft"`, `kind is "soft"`},
		{`"vertex"`, `"bone"`, "two UV sets"},
		{`"vertex"`, `"bone", "joints": ["a", "b"], "weights": ["c", "d"]`, "needs textures.bone"},
		{`"vertex"`, `"particles"`, "needs textures.age"},
		{`"normal"`, `"age"`, "cannot have textures.age"},
		{`"TEXCOORD_1"`, `"COLOR_0"`, "UV sets"},
		{`"inputs"`, `"x"`, "needs mesh, inputs and parts"},
		{`"source"`, `"fast"`, "fps must be"},
		{`"elements": 5`, `"elements": "5"`, `"elements" must be of type int`},
		{`"elements": 5`, `"elements": 7`, "elements is 7"},
		{`"width": 3`, `"width": 0`, "layout.width"},
		{`"rowsPerFrame": 2`, `"rowsPerFrame": 4611686018427387904`, "layout.rowsPerFrame"},
		{`"framesPerPage": 3`, `"framesPerPage": 40000`, "layout.framesPerPage"},
		{`"framesPerPage": 3`, `"framesPerPage": 2`, "the layout needs 3"},
		{`"clips"`, `"x"`, "no clips"},
		{`"frames": 3`, `"frames": 9223372036854775807`, "clips[1].frames"},
		{`"firstFrame": 2`, `"firstFrame": 1`, "clips[1].firstFrame"},
		{`"index": 1`, `"index": 1, "input": 1`, "clips[1].input"},
		{`"duration": 1`, `"duration": -1`, "clips[1] has an impossible"},
		{`"meshPrimitive": 0`, `"meshPrimitive": 1`, "parts[0].meshPrimitive"},
		{`"node": 1`, `"node": 1, "instance": -1`, "parts[0].instance"},
		{`"f32"`, `"oct8"`, `textures.position: encoding is "oct8"`},
		{`"f32"`, `"unorm8"`, "wrong type"},
		{`"p1.exr"]`, `"p1.ktx2"]`, "wrong type"},
		{`"bias"`, `"x"`, "bias or scale is missing"},
		{`[1, 1, 1]`, `[1, 1]`, "three numbers"},
		{`[1, 1, 1]`, `[1, null, 1]`, "three numbers"},
		{`"xyz8"`, `"xyz8", "spare": "_AO"`, "no free channel"},
		{`"p1.exr"]`, `"p0.exr"]`, "listed twice"},
		{`"n0.png"`, `"../n0.png"`, "not a plain file name"},
		{`"a.vat.glb"`, `"/a.vat.glb"`, "not a plain file name"},
		{`"checksums": {`, `"checksums": {"..\\x": "crc32c:00000000", `, "not a plain file name"},
		{`"checksums"`, `"player": ["\u001b[2J"], "checksums"`, "not a plain file name"},
		{`"../a.glb"`, `"\u0007"`, "inputs[0]"},
		{`"p1.exr": "crc32c:00000001",`, ``, `for "p1.exr"`},
	} {
		_, err := openText(t, dir, strings.ReplaceAll(sampleManifest, test[0], test[1]))
		expectFault(t, err, fault.Input, test[2])
		expectFault(t, err, fault.Input, "a.vat.json")
	}
	_, err := Open(dir)
	expectFault(t, err, fault.Input, "not a regular file")
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	_, err := Find(dir)
	expectFault(t, err, fault.Input, "holds no bake")
	_, err = Find(filepath.Join(dir, "missing"))
	expectFault(t, err, fault.Input, "missing")

	found := []string{"B.VAT.JSON", "a.vat.json", "sub/deep/c.vat.json"}
	for _, name := range append([]string{"a.json", "._a.vat.json", ".vatbake-0.tmp/a.vat.json"}, found...) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	link := filepath.Join(t.TempDir(), ".link")
	must(t, os.Symlink(dir, link))
	for _, root := range []string{dir, link} {
		var want []string
		for _, name := range found {
			want = append(want, filepath.Join(root, name))
		}
		if got, err := Find(root); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
		if got, err := Find(want[1]); err != nil || !slices.Equal(got, want[1:2]) {
			t.Errorf("a manifest's own path gave %v, %v", got, err)
		}
	}
}

// FuzzOpen reads real pages under any manifest. Whatever Open accepts must
// decode without a panic, and no message may hold a control character.
func FuzzOpen(f *testing.F) {
	dir := storedSample(f, nil).Dir
	f.Add(sampleManifest)
	f.Add(strings.NewReplacer(`"vertex"`, `"particles"`, `true`, `false`, `"normal"`, `"age"`, `xyz8`, `rgba8`).Replace(sampleManifest))
	f.Add(strings.NewReplacer(`"vertex"`, `"bone", "joints": ["TEXCOORD_1", "TEXCOORD_2"], "weights": ["TEXCOORD_3", "TEXCOORD_4"]`,
		`true`, `false`, `"position"`, `"bone"`, `"normal"`, `"x"`, `"width": 3`, `"width": 1`, `"elements": 5`, `"elements": 2`).Replace(sampleManifest))
	f.Fuzz(func(t *testing.T, text string) {
		b, err := openText(t, dir, text)
		if err == nil {
			err = decodeLastElement(b)
		}
		if err != nil && (fault.KindOf(err) == fault.System || strings.ContainsFunc(err.Error(), unicode.IsControl)) {
			t.Fatalf("got exit code %d and the message %q", fault.KindOf(err), err)
		}
	})
}

func decodeLastElement(b *Bake) error {
	frame, err := b.ReadFrame(b.Frames() - 1)
	if err != nil {
		return err
	}
	column, row := b.Layout.Cell(b.Elements - 1)
	for _, role := range b.Textures.Roles() {
		switch role {
		case RolePosition:
			frame.Position(column, row)
		case RoleNormal:
			frame.Normal(column, row)
		case RoleTangent:
			frame.Tangent(column, row)
		case RoleBone:
			frame.Bone(column, row)
		case RoleAge:
			frame.Age(column, row)
		}
		if _, _, _, err := b.ReadRGBA(role, 0); err != nil {
			return err
		}
	}
	return nil
}
