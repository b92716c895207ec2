package scene

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// paintedTriangle is written as wantPainted should be read. 188 is the sRGB of 0.5028865.
var (
	paintedTriangle = cachetest.Frame{
		Positions: []float32{0, 0, 0, 1.5, 0, 0, 0, -2, 1e-3}, Normals: []float32{1, 0, 0, 0, 1, 0, 0, 0, 1},
		UVs: []float32{0, 0, 1, 0.25, 0, 1}, Colors: []uint8{255, 0, 0, 0, 188, 0, 0, 0, 255}, Faces: [][]int{{1, 2, 0}},
	}
	wantPainted = spread{
		Positions: paintedTriangle.Positions, Sides: []uint32{3}, Corners: []uint32{1, 2, 0}, Normals: []float32{0, 1, 0, 0, 0, 1, 1, 0, 0},
		UVs: []float32{1, 0.75, 0, 0, 0, 1}, Colors: []float32{0, 0.5028865, 0, 1, 0, 0, 1, 1, 1, 0, 0, 1},
	}
)

func spreadText(t *testing.T, name, text string) []spread {
	t.Helper()
	_, frames := mustSpread(t, cachetest.Write(t, name, []byte(text)))
	return frames[0]
}

func TestMeshVariantsReadAlike(t *testing.T) {
	obj, ply := string(paintedTriangle.OBJ()), string(paintedTriangle.PLY(nil))
	binaryPLY := string(paintedTriangle.PLY(binary.LittleEndian))
	header, body, _ := strings.Cut(binaryPLY, "end_header\n")
	vertices, face, _ := strings.Cut(obj, "\nf")
	variants := map[string]string{
		"little.ply": binaryPLY, "big.PLY": string(paintedTriangle.PLY(binary.BigEndian)), "newline.ply": binaryPLY + "\n",
		"binary_crlf.ply": strings.ReplaceAll(header, "\n", "\r\n") + "end_header\r\n" + body,
		"doubles.ply":     strings.NewReplacer("float", "double", "uchar int", "int ushort", "vertex_indices", "vertex_index").Replace(ply),
		"edges.ply":       strings.Replace(ply, "end_header", "comment #1\nelement edge 1\nproperty list uchar int ends\nend_header", 1) + "2 0 1\n",
		"negative.obj":    strings.NewReplacer("1/1/1", "-3/-3/-3", "2/2/2", "-2/-2/-2", "3/3/3", "-1/-1/-1").Replace(obj),
		"joined.obj":      strings.NewReplacer("2/2/2 ", "2/2/2\\\n", "v 1.5 ", "v 1.5 \\\r\n").Replace(obj),
		"commented.obj":   "g a b\ns off\nvp 1\n" + strings.ReplaceAll(obj, "\n", " # so\n"),
		"bytes.obj":       strings.NewReplacer("0 1 0 0\n", "0 255 0 0\n", "0.7372549", "188", "0.001 0 0 1", "0.001 0 0 255").Replace(obj),
		"faces_first.obj": "f" + face + vertices,
	}
	for extension, text := range map[string]string{".OBJ": obj, ".ply": ply} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for name, variant := range map[string]string{
			"plain": text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "cr": strings.ReplaceAll(text, "\n", "\r"),
			"tabs": strings.NewReplacer(" ", " \t", "\n", "\t\n\n ").Replace(text), "bom": "\ufeff" + text, "utf16": wide, "unended": strings.TrimSpace(text),
		} {
			variants[name+extension] = variant
		}
	}
	for name, text := range variants {
		t.Run(name, func(t *testing.T) { wantSpreads(t, spreadText(t, name, text), wantPainted) })
	}
}

func TestOBJObjects(t *testing.T) {
	const three = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	for text, want := range map[string]string{
		"o a\n" + three + "f 1 2 3\no b c\n" + three + "f 6 5 4\n":            `"a" 3 [0 1 2] []; "b c" 3 [2 1 0] []; `,
		"o a\n" + three + "f 1 2 3\no a\n" + three + "f -1 -2 -3\no e\n":      `"a" 3 [0 1 2] []; "a.2" 3 [2 1 0] []; `,
		"o a\n" + three + "f 1 2 3\no b\n" + three + "f 1 5 6\n":              `"a" 6 [0 1 2 0 4 5] []; `,
		"o a\n" + three + "f 1 2 6\no b\n" + three + "f 4 5 6\n":              `"a" 6 [0 1 5 3 4 5] []; `,
		three + "o a\nf 1 2 3\n" + three + "o b\nf 4 5 6\n":                   `"" 6 [0 1 2 3 4 5] []; `,
		"o dust\n" + three + "p 1 2 3\n":                                      `"dust" 3 [] []; `,
		three + "f 1/1 2/2 3/3\nusemtl x\nusemtl y\nf 3 2 1\nusemtl z\n":      `"" 3 [0 1 2 2 1 0] ["" "y"]; `,
		"usemtl x\n" + three + "f 1 2 3\no b\n" + three + "f 4// 5// 6//\n\n": `"" 3 [0 1 2] ["x"]; "b" 3 [0 1 2] ["x"]; `,
	} {
		got := ""
		for _, o := range spreadText(t, "a.obj", text) {
			got += fmt.Sprintf("%q %d %v %q; ", o.Name, len(o.Positions)/3, o.Corners, o.Materials)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	partly := spreadText(t, "a.obj", three+"vt 0.5\nvn 0 0 1\nf 1 2/1/1 3\n")[0]
	if wantNear(t, "UVs of some corners", partly.UVs, 0, 0, 0.5, 1, 0, 0); partly.Normals != nil {
		t.Error("it has normals, though some corners have none")
	}
}

func TestOBJMaterials(t *testing.T) {
	path := cachetest.Write(t, "a.obj", append([]byte("mtllib my flag.mtl\nmtllib gone.mtl more.mtl\nusemtl glass\n"), sheetOBJ(0)...))
	folder := filepath.Dir(path)
	library := gltftest.Write(t, folder, "my flag.mtl", []byte("newmtl glass\r\nKd 0.5 0.25 1\r\nd 0.75\r\nTr 0.5\r\n"+
		"newmtl cloth\nKd 0 0 0\nmap_Kd -s 1 1 1 -clamp on .\\a b.png\nnewmtl lost\nKd 0.5\nmap_Kd lost.png\n"))
	image, more := gltftest.Write(t, folder, "a b.png", gltftest.PNG(2)), gltftest.Write(t, folder, "more.mtl", []byte("newmtl smoke\nTr 0.75\n"))
	cache, _ := mustSpread(t, path)
	pbr := func(name string) source.Fields {
		return cache.Materials[name].Fields["pbrMetallicRoughness"].(source.Fields)
	}
	for name, want := range map[string]string{
		"glass": "[0.5 0.25 1 0.75] BLEND []", "cloth": "[1 1 1 1] <nil> [0]", "lost": "[0.5 0.5 0.5 1] <nil> []", "smoke": "[1 1 1 0.25] BLEND []",
	} {
		if m := cache.Materials[name]; fmt.Sprintf("%v %v %v", pbr(name)["baseColorFactor"], m.Fields["alphaMode"], m.UVSets) != want {
			t.Errorf("%s is %v, want %s", name, m, want)
		}
	}
	texture := pbr("cloth")["baseColorTexture"].(source.Fields)["index"].(*source.Texture)
	if !bytes.Equal(texture.Fields["source"].(*source.Image).Data, gltftest.PNG(2)) {
		t.Error("the image differs")
	}
	wantWords(t, fmt.Sprint(cache.Warnings), "gone.mtl", "lost.png")
	if files := cacheFiles(new(source.Disk), path); !slices.Equal(files, []string{path, library, image, more}) {
		t.Errorf("its files are %q", files)
	}
}

func TestPLYPoints(t *testing.T) {
	cloud := cachetest.Frame{Positions: []float32{1, 2, 3, 4, 5, 6}, Colors: []uint8{255, 0, 188, 0, 0, 0}, IDs: []uint32{1<<32 - 1, 7}, Sizes: []float32{0.5, 2}}
	want := spread{Positions: cloud.Positions, Colors: []float32{1, 0, 0.5028865, 1, 0, 0, 0, 1}, IDs: []uint64{1<<32 - 1, 7}, Sizes: cloud.Sizes}
	for _, order := range []binary.ByteOrder{nil, binary.LittleEndian, binary.BigEndian} {
		wantSpreads(t, spreadText(t, "a.ply", string(cloud.PLY(order))), want)
		wantSpreads(t, spreadText(t, "a.ply", string(cachetest.Frame{}.PLY(order))))
	}
	wantSpreads(t, spreadText(t, "a.ply", plyText("vertex 1|short z|list uchar int near|float y|char x|float pscale|uint64 id|float r|float g|float b|ushort alpha",
		"-3 2 8 9 2 -1 0.25 9007199254740993 1 0.7372549 0 13107")),
		spread{Positions: []float32{-1, 2, -3}, Sizes: []float32{0.5}, IDs: []uint64{1<<53 + 1}, Colors: []float32{1, 0.5028865, 0, 0.2}})
}

// plyText takes the lines of a header with bars between them, and without their keywords.
func plyText(header string, body ...string) string {
	text := "ply\nformat ascii 1.0\n"
	for line := range strings.SplitSeq(header, "|") {
		if last := line[len(line)-1]; last >= '0' && last <= '9' {
			text += "element " + line + "\n"
		} else {
			text += "property " + line + "\n"
		}
	}
	return text + "end_header\n" + strings.Join(body, "\n") + "\n"
}

const plyCorners = "vertex 3|float x|float y|float z|face 1|list uchar int vertex_indices"

func TestPLYFacesWithMoreThanIndices(t *testing.T) {
	read := func(face string) spread {
		return spreadText(t, "a.ply", plyText(plyCorners+"|list uchar float texcoord|uchar red|uchar green|uchar blue", "0 0 0", "1 0 0", "0 1 0", face))[0]
	}
	got := read("3 2 1 0 6 0 0 1 0 1 0.25 255 0 0")
	wantSpread(t, got, spread{Positions: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, Sides: []uint32{3}, Corners: []uint32{2, 1, 0},
		UVs: []float32{0, 1, 1, 1, 1, 0.75}, Colors: slices.Repeat([]float32{1, 0, 0, 1}, 3)})
	if read("3 2 1 0 6 1 1 1 1 1 1 0 0 0").topology != got.topology || read("3 1 2 0 6 0 0 1 0 1 0.25 255 0 0").topology == got.topology {
		t.Error("the topology does not follow the indices alone")
	}
}

// The second list has as many bytes as three quads.
func TestPLYFacesOfMixedSides(t *testing.T) {
	for _, faces := range [][][]int{{{0, 1, 2}, {0, 1, 4, 3}}, {{0, 1, 4, 3}, {0, 1, 2}, {0, 1, 2, 5, 4}}} {
		frame := sheetAt(0)
		frame.Faces = faces
		wantSpreads(t, spreadText(t, "a.ply", string(frame.PLY(binary.BigEndian))), spreadText(t, "a.obj", string(frame.OBJ()))...)
	}
}

func TestMeshTopologyFollowsTheFaces(t *testing.T) {
	for extension, encode := range map[string]func(cachetest.Frame) []byte{
		"obj": cachetest.Frame.OBJ, "ply": func(f cachetest.Frame) []byte { return f.PLY(binary.BigEndian) },
	} {
		frames := []cachetest.Frame{sheetAt(0).Triangulated(), sheetAt(1).Triangulated(), sheetAt(0).Triangulated(), sheetAt(0)}
		frames[2].Faces[3][2] = 0
		_, got := mustSpread(t, cachetest.Sequence(t, "%d."+extension, 0, 3, func(i int) []byte { return encode(frames[i]) }))
		if first := got[0][0].topology; got[1][0].topology != first || got[2][0].topology == first || got[3][0].topology == first {
			t.Errorf("%s: %+v", extension, got)
		}
	}
}

func TestMeshFaults(t *testing.T) {
	const three = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	for words, text := range map[string]string{
		`a.obj|line 2|"1,5" is not a finite`:    "\r\nv 1,5 0 0\r\n",
		`a.obj|line 1|"nan" is not a finite`:    "v nan 0 0\n",
		"a.obj|truncated|line 4|too few":        three + "v 1 0",
		"a.obj|line 4|vertex 4, and there":      three + "f 1 2 4\n",
		`a.obj|line 4|"-4" is not the number`:   three + "f 1 2 -4\n",
		`a.obj|line 4|"0" is not the number`:    three + "f 0 1 2\n",
		"a.obj|line 5|UV 2, and there are 1":    three + "vt 0 0\nf 1/1 2/2 3/1\n",
		"a.obj|truncated|fewer than 3":          three + "f 1 2",
		"a.obj|line 4|no statement":             three + "\x00\x00\x00\x00",
		"a.obj|not an OBJ file":                 "solid cube\n",
		"a.ply|not a PLY file":                  "solid cube\n",
		`a.ply|line 3|"-1" is not a count`:      plyText("vertex -1"),
		"a.ply|2000000000 points|limit":         plyText("vertex 2000000000|float x"),
		`a.ply|line 4|"real" is not a type`:     plyText("vertex 1|real x"),
		"a.ply|lack x, y or z":                  plyText("vertex 1|float x", "1"),
		"a.ply|strips":                          plyText("tristrips 1"),
		`a.ply|truncated|2 of its 3 "vertex"`:   plyText(plyCorners, "0 0 0", "0 0 0"),
		"a.ply|line 10|more numbers":            plyText(plyCorners, "0 0 0 0"),
		"a.ply|line 14|more lines":              plyText(plyCorners, "0 0 0", "0 0 0", "0 0 0", "3 0 1 2", "3 0 1 2"),
		"a.ply|face 0 uses vertex -1":           plyText(plyCorners, "0 0 0", "0 0 0", "0 0 0", "3 0 1 -1"),
		"a.ply|line 13|256 is not a whole":      plyText(plyCorners, "0 0 0", "0 0 0", "0 0 0", "256 0 1 2"),
		"a.ply|id 0.5":                          plyText("vertex 1|float x|float y|float z|float id", "0 0 0 0.5"),
		"a.ply|2 bytes more than its header":    string(sheetPLY(0)) + "ab",
		`a.ply|truncated|of its 30000000 "vert`: strings.Replace(string(sheetPLY(0)), "vertex 6", "vertex 30000000", 1),
	} {
		wantUnread(t, cachetest.Write(t, words[:5], []byte(text)), strings.Split(words, "|")...)
	}
}

func TestPLYCutAnywhereIsNamed(t *testing.T) {
	path, whole := cachetest.Sequence(t, "a%d.ply", 6, 7, sheetPLY), sheetPLY(7)
	for length := range whole {
		gltftest.Write(t, filepath.Dir(path), "a7.ply", whole[:length])
		wantUnread(t, path, "a7.ply: frame 7", "truncated")
	}
}
