package formats

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func vectorAt(values []float32, width int, index uint32) (v mgl64.Vec3) {
	for axis := range min(width, 3) {
		v[axis] = float64(values[width*int(index)+axis])
	}
	return v
}

// outlines are anticlockwise.
func outlines() map[string][]mgl64.Vec2 {
	all := map[string][]mgl64.Vec2{
		"dart":     {{0, 0}, {2, 1}, {4, 0}, {2, 3}},
		"straight": {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}},
		"repeated": {{0, 0}, {2, 0}, {2, 0}, {2, 2}, {1, 1}, {1, 1}, {0, 2}},
		"keyhole":  {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
		"comb":     {{1000, -1}},
	}
	const many = 2000
	for i := range many {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / many)
		all["star"] = append(all["star"], mgl64.Vec2{cos, sin}.Mul(float64(2+i%2)))
		all["comb"] = append(all["comb"], mgl64.Vec2{float64(1000 - (i+1)/2), float64(1 - i/2%2)})
		along := min(i, many-1-i)
		sin, cos = math.Sincos(float64(along) / 20)
		all["spiral"] = append(all["spiral"], mgl64.Vec2{cos, sin}.Mul(5+float64(along)/20-float64(3*i/many/2+i/(many/2))))
	}
	all["comb"] = append(all["comb"], mgl64.Vec2{0, -1})
	return all
}

func TestFBXPolygonsAreCoveredExactly(t *testing.T) {
	for name, outline := range outlines() {
		for _, start := range []int{0, 1, 2, 3} {
			f, area := fbxtest.New(), 0.0
			var points []float64
			var polygon []int32
			for i, p := range outline {
				next := outline[(i+1)%len(outline)]
				area += (p[0]*next[1] - p[1]*next[0]) / 2
				points, polygon = append(points, p[0], 0, p[1]), append(polygon, int32((i+start)%len(outline)))
			}
			f.Mesh(name, nil, points, polygon)
			drawn := load(t, f.Save(t)).Surfaces()[0].Indices
			covered, pose := 0.0, poseOf(load(t, f.Save(t)), 0, 0)
			for corners := range slices.Chunk(drawn, 3) {
				a, b, c := pose[corners[0]], pose[corners[1]], pose[corners[2]]
				facing := -b.Sub(a).Cross(c.Sub(a))[1] / 2
				covered += math.Abs(facing) + min(facing, 0)*-1e3 // a triangle that faces back counts against it
			}
			if len(drawn) != 3*(len(outline)-2) || math.Abs(covered-area) > 1e-5*area {
				t.Errorf("%s from corner %d: %d triangles cover %g of %g", name, start, len(drawn)/3, covered, area)
			}
		}
	}
}

func TestFBXLayerMappings(t *testing.T) {
	corners, edges := []int{0, 1, 2, 2, 1, 3}, []int{0, 1, 2, 1, 3, 4}
	for mapping, entryOf := range map[string]func(corner int) int{
		"ByPolygonVertex": func(corner int) int { return corner }, "ByVertice": func(corner int) int { return corners[corner] },
		"ByControlPoint": func(corner int) int { return corners[corner] }, "ByPolygon": func(corner int) int { return corner / 3 },
		"ByEdge": func(corner int) int { return edges[corner] }, "AllSame": func(int) int { return 0 },
	} {
		for _, indices := range [][]int32{nil, {5, 4, 3, 2, 1, 0}} {
			f := fbxtest.New()
			_, geometry := f.Mesh("quad", nil, []float64{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, []int32{0, 1, 2}, []int32{2, 1, 3})
			geometry.With("Edges", []int32{0, 1, 2, 4, 5})
			var normals, uvs, colours []float64
			for i := range 6 {
				x := float64(i) / 8
				normals, uvs, colours = append(normals, x, 0, math.Sqrt(1-x*x)), append(uvs, x, x), append(colours, x, 0, 0, 1)
			}
			fbxtest.Layer(geometry, "Normal", mapping, normals, indices)
			fbxtest.Layer(geometry, "UV", mapping, uvs, indices)
			fbxtest.Layer(geometry, "Color", mapping, colours, indices)
			s := load(t, f.Save(t))
			drawn := s.Surfaces()[0]
			for corner, vertex := range drawn.Indices {
				x := float64(entryOf(corner)) / 8
				if indices != nil {
					x = float64(indices[entryOf(corner)]) / 8
				}
				normal, uv, colour := vectorAt(s.Parts[0].Normals, 3, vertex), vectorAt(drawn.Attributes["TEXCOORD_0"], 2, vertex), vectorAt(drawn.Attributes["COLOR_0"], 4, vertex)
				if math.Abs(normal[0]-x) > 1e-6 || uv != (mgl64.Vec3{x, 1 - x}) || colour[0] != x {
					t.Errorf("%s by %v, corner %d: got %v, %v and %v for %g", mapping, indices, corner, normal, uv, colour, x)
				}
			}
			if shares := mapping == "AllSame" || mapping == "ByVertice"; shares && drawn.Vertices != 4 {
				t.Errorf("%s has %d vertices", mapping, drawn.Vertices)
			}
		}
	}
}

func TestFBXRoundingInNormalsSplitsNoVertex(t *testing.T) {
	for tilt, want := range map[float64]int{1e-4: 4, 1e-2: 6} {
		f := fbxtest.New()
		_, geometry := f.Mesh("quad", nil, []float64{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, []int32{0, 1, 2}, []int32{2, 1, 3})
		fbxtest.Layer(geometry, "Normal", "ByPolygon", []float64{0, 0, 1, tilt, 0, 1}, nil)
		if got := load(t, f.Save(t)).Vertices(); got != want {
			t.Errorf("a tilt of %g gives %d vertices, want %d", tilt, got, want)
		}
	}
}

func TestFBXInstancesAndMirroring(t *testing.T) {
	f := fbxtest.New()
	_, geometry := f.Mesh("first", nil, []float64{0, 0, 0, 1, 0, 0, 0, 1, 0}, []int32{0, 1, 2})
	fbxtest.Layer(geometry, "Normal", "AllSame", []float64{0, 0, 1}, nil)
	fbxtest.Layer(geometry, "Tangent", "AllSame", []float64{1, 0, 0}, nil)
	fbxtest.Layer(geometry, "Binormal", "AllSame", []float64{0, 1, 0}, nil)
	f.Connect(geometry, f.Object("Model", "second", "Mesh", nil).Set("Lcl Translation", 5.0, 0.0, 0.0))
	f.Connect(geometry, f.Object("Model", "mirrored", "Mesh", nil).Set("GeometricScaling", 1.0, 1.0, -2.0))
	s := load(t, f.Save(t))
	if s.Parts[0].Geometry != s.Parts[1].Geometry || poseOf(s, 0, 0)[3] != (mgl64.Vec3{5}) {
		t.Errorf("the second is not the first, moved: %v", poseOf(s, 0, 0))
	}
	got := fmt.Sprint(s.Parts[0].Tangents[:4], s.Parts[2].Tangents[:4], s.Parts[2].Normals[2], s.Surfaces()[2].Indices)
	if want := "[1 0 0 1] [1 0 0 -1] -1 [0 2 1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// playbackMesh writes one and reads it back.
func playbackMesh(t *testing.T, s *scene.Scene) []scene.MeshPrimitive {
	var file bytes.Buffer
	if _, err := s.WriteMesh(&file, s.RestPose(), [][]float32{make([]float32, 2*s.Vertices())}); err != nil {
		t.Fatal(err)
	}
	mesh, err := scene.ReadMesh(gltftest.Write(t, t.TempDir(), "mesh.glb", file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return mesh.Primitives
}

func TestFBXMaterials(t *testing.T) {
	f := fbxtest.New()
	node, geometry := f.Mesh("prop", nil, []float64{0, 0, 0, 1, 0, 0, 0, 1, 0}, slices.Repeat([][]int32{{0, 1, 2}}, 4)...)
	geometry.Add("LayerElementMaterial", 0).With("MappingInformationType", "ByPolygon").With("Materials", []int32{2, 0, 1, 0})
	fbxtest.Layer(geometry, "Normal", "AllSame", []float64{0, 0, 1}, nil)
	fbxtest.Layer(geometry, "Tangent", "AllSame", []float64{1, 0, 0}, nil)
	fbxtest.Layer(geometry, "UV", "AllSame", []float64{0, 0}, nil).With("Name", "first")
	fbxtest.Layer(geometry, "UV", "AllSame", []float64{0, 0}, nil).With("Name", "second")
	embed := func(material *fbxtest.Record, property string, pixel color.Color) *fbxtest.Record {
		var data bytes.Buffer
		if err := png.Encode(&data, image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{pixel})); err != nil {
			t.Fatal(err)
		}
		texture := f.Texture(material, property, property+".png")
		f.Object("Video", "", "Clip", texture).With("Filename", property+".png").With("Content", data.Bytes())
		return texture
	}
	f.Object("Material", "glass", "", node).Set("DiffuseColor", 1.0, 0.5, 0.0).Set("DiffuseFactor", 0.5).
		Set("TransparentColor", 1.0, 1.0, 1.0).Set("TransparencyFactor", 0.75)
	leaf := f.Object("Material", "leaf", "", node).Set("DiffuseColor", 0.0, 0.0, 0.0)
	embed(leaf, "DiffuseColor", color.NRGBA{10, 20, 30, 255}).Set("UVSet", "second").Set("Translation", 0.5, 0.25, 0.0).Set("Scaling", 2.0, 4.0, 1.0)
	embed(leaf, "TransparentColor", color.Gray{100})
	embed(leaf, "NormalMap", color.NRGBA{128, 128, 255, 255})
	f.Texture(f.Object("Material", "bark", "", node).Set("TransparencyFactor", 1.0), "Maya|baseColor", "DiffuseColor.png") // the leaf's Video has it
	inEveryForm(t, f, func(t *testing.T, s *scene.Scene) {
		var got []string
		for _, p := range playbackMesh(t, s) {
			m := p.Material
			got = append(got, fmt.Sprint(len(p.Indices)/3, m.BaseColor, " ", m.AlphaMode))
			if picture, err := png.Decode(bytes.NewReader(m.BaseColorImage)); err == nil {
				got = append(got, fmt.Sprintf("%v %s %v", color.NRGBAModel.Convert(picture.At(1, 1)), m.BaseColorUV, m.BaseColorTransform))
			}
		}
		want := []string{
			"2 [0.5 0.25 0 0.25] BLEND",
			"1 [1 1 1 1] BLEND", "{10 20 30 100} TEXCOORD_1 [2 0 0.5 -0 4 -3.25]",
			"1 [1 1 1 1] OPAQUE", "{10 20 30 255} TEXCOORD_0 [1 0 0 -0 1 0]",
		}
		if !slices.Equal(got, want) || !s.NormalMapped || len(s.Warnings) > 0 {
			t.Errorf("got %q, normal map %v, warnings %q", got, s.NormalMapped, s.Warnings)
		}
	})
}

func TestFBXFindsImages(t *testing.T) {
	const artists = `C:\Users\Zoë\Art 100%\maps\Skin.PNG`
	for _, c := range []struct {
		stated, actual string
		found          bool // under a root that is the model's folder
	}{
		{artists, "model/Skin.PNG", true}, {artists, "model/maps/Skin.PNG", true}, {artists, "model/Textures/skin.png", true},
		{`\\server\share\skin.png`, "model/skin.png", true}, {`hero.fbm\skin.png`, "model/hero.fbm/skin.png", true},
		{`..\..\old\skin.png`, "model/skin.png", true}, {`..\maps\skin.png`, "maps/skin.png", false}, {artists, "textures/skin.png", false},
	} {
		f, dir := fbxtest.New(), t.TempDir()
		node, _ := f.Triangle("prop", nil)
		f.Texture(f.Object("Material", "skin", "", node), "DiffuseColor", c.stated)
		model, picture := gltftest.Write(t, dir, "model/hero.fbx", f.Text()), gltftest.Write(t, dir, c.actual, gltftest.PNG(2))
		if s := load(t, model); len(s.Inputs) != 2 || s.Inputs[1].Path != picture || len(s.Warnings) > 0 {
			t.Errorf("%v: got %v and %q", c, s.Inputs, s.Warnings)
		}
		if !slices.ContainsFunc(scene.Files(model, ""), func(path string) bool { return bytes.EqualFold([]byte(path), []byte(picture)) }) {
			t.Errorf("%v: it is not among %q", c, scene.Files(model, ""))
		}
		s, err := scene.Load(t.Context(), model, scene.Options{Root: filepath.Dir(model)})
		if err != nil || (len(s.Inputs) == 2) != c.found || (len(s.Warnings) == 0) != c.found {
			t.Errorf("%v under a root: got %+v, %v", c, s, err)
		}
	}
}
