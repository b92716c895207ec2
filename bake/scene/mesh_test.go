package scene

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestChoosesFreeUVSets(t *testing.T) {
	for name, c := range map[string]struct {
		present, used, added int
		want                 string
		kept                 []int
	}{
		"none":              {0, 0, 1, "TEXCOORD_1", nil},
		"one":               {1, 0, 1, "TEXCOORD_1", []int{0}},
		"two":               {2, 0, 1, "TEXCOORD_2", []int{0, 1}},
		"unused are reused": {4, 0, 1, "TEXCOORD_2", []int{0, 1}},
		"used stays":        {3, 2, 1, "TEXCOORD_3", []int{0, 1, 2}},
		"a gap fits one":    {4, 3, 1, "TEXCOORD_2", []int{0, 1, 3}},
		"but not four":      {4, 3, 4, "TEXCOORD_4", []int{0, 1, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			f := gltftest.Rig()
			f.Delete(rigPrimitive + "/attributes/TEXCOORD_0")
			for set := range c.present {
				f.Set(rigPrimitive+"/attributes/"+source.UVName(set), f.Same("VEC2", 9, float32(set)))
			}
			f.Set("materials/0/occlusionTexture", object{"index": 0, "extensions": object{"KHR_texture_transform": object{"texCoord": c.used}}})
			w := writeMesh(t, loadFile(t, f), c.added)
			if w.layout.UVSets[0] != c.want || len(w.layout.UVSets) != c.added {
				t.Fatalf("got %v, want %d from %s", w.layout.UVSets, c.added, c.want)
			}
			attributes := w.Primitives[0].Attributes
			for set := range len(attributes) - 2 { // all but POSITION and NORMAL
				want := []float64{0, 0}
				if i := slices.Index(w.layout.UVSets, source.UVName(set)); i >= 0 {
					want = []float64{2, float64(i)}
				} else if slices.Contains(c.kept, set) {
					want = []float64{9, float64(set)}
				}
				wantNear(t, source.UVName(set), attributes[source.UVName(set)][4:], want...)
			}
		})
	}
}

func TestMergesPartsThatDrawAlike(t *testing.T) {
	f := gltftest.New()
	plain, red := f.Triangle(nil), f.Triangle(nil)
	red["material"] = f.Add("materials", object{"name": "red"})
	f.Draw(nil, plain, red)
	f.Draw(object{"scale": []int{-1, 1, 1}}, plain, f.Triangle(object{"COLOR_0": f.Normalized("VEC4", []uint16{0: 65535, 1: 256, 11: 0})}))
	w := writeMesh(t, loadFile(t, f), 1)
	if want := []MeshPart{{0, 0}, {1, 0}, {0, 3}, {2, 0}}; !slices.Equal(w.layout.Parts, want) {
		t.Fatalf("got %v, want %v", w.layout.Parts, want)
	}
	merged := w.Primitives[0]
	if want := []uint32{0, 1, 2, 3, 5, 4}; !slices.Equal(merged.Indices, want) || merged.Attributes["NORMAL"] != nil {
		t.Errorf("got indices %v and normals %v, want %v and none", merged.Indices, merged.Attributes["NORMAL"], want)
	}
	wantNear(t, "lookup", merged.Attributes["TEXCOORD_1"], 0, 0, 1, 0, 2, 0, 6, 0, 7, 0, 8, 0)
	wantNear(t, "colour", w.Primitives[2].Attributes["COLOR_0"][:4], 1, 256.0/65535, 0, 0)
	w.wantJSON(t, "accessors/0/min", "[-1,0,0]")
}

func TestManyInstancesMakeOnePrimitive(t *testing.T) {
	const instances = 30_000 // more vertices than 16-bit indices reach
	f := gltftest.New()
	attributes := object{"TRANSLATION": f.Floats("VEC3", make([]float32, 3*instances)...)}
	f.Draw(object{"extensions": object{"EXT_mesh_gpu_instancing": object{"attributes": attributes}}}, f.Triangle(nil))
	w := writeMesh(t, loadFile(t, f), 1)
	if len(w.Primitives) != 1 || w.Primitives[0].Indices[3*instances-1] != 3*instances-1 {
		t.Errorf("got %d primitives", len(w.Primitives))
	}
}

func TestCarriesMaterials(t *testing.T) {
	f := gltftest.New()
	f.Add("materials", object{"name": "unused", "emissiveTexture": object{"index": f.Texture("unused.png")}})
	missing, present := f.Texture("missing.png"), f.Texture(gltftest.DataURI("image/jpeg", gltftest.PNG(2)))
	f.Add("samplers", object{})
	f.Set("textures/2/sampler", f.Add("samplers", object{"wrapS": 33071}))
	transform := object{"KHR_texture_transform": object{"offset": []int{1, 2}, "scale": []int{3, 4}, "rotation": math.Pi / 2}}
	primitive := f.Triangle(object{"TEXCOORD_0": f.Accessor("VEC2", []uint16{0, 0, 4095, 0, 0, 7})})
	primitive["material"] = f.Add("materials", object{
		"doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25, "extras": object{"myTexture": object{"index": 77}},
		"pbrMetallicRoughness": object{"baseColorFactor": []float64{1, 0.5, 0, 1}, "baseColorTexture": object{"index": present, "extensions": transform}},
		"normalTexture":        object{"index": missing, "extensions": object{"ACME_lost": object{}}},
		"extensions":           object{"KHR_materials_sheen": object{"sheenColorTexture": object{"index": present}}},
	})
	f.Draw(nil, primitive)
	f.JSON["extensionsRequired"] = []string{"KHR_mesh_quantization", "KHR_texture_transform"}
	f.Set("asset/copyright", "the author")
	s := loadFile(t, f)
	if wantWarning(t, s, "images[1]", "missing.png"); len(s.Warnings) != 1 {
		t.Errorf("got %v", s.Warnings)
	}
	w := writeMesh(t, s, 1)
	for path, want := range map[string]string{
		"materials/0/extensions":    `{"KHR_materials_sheen":{"sheenColorTexture":{"index":0}}}`,
		"materials/0/normalTexture": "null",
		"materials/0/extras":        `{"myTexture":{"index":77}}`,
		"textures":                  `[{"sampler":0,"source":0}]`,
		"samplers":                  `[{"wrapS":33071}]`,
		"images/0/mimeType":         `"image/png"`,
		"extensionsUsed":            `["KHR_materials_sheen","KHR_texture_transform"]`,
		"extensionsRequired":        `["KHR_texture_transform"]`,
		"asset/copyright":           `"the author"`,
	} {
		w.wantJSON(t, path, want)
	}
	m := w.Primitives[0].Material
	if !m.DoubleSided || m.AlphaMode != "MASK" || m.AlphaCutoff != 0.25 || m.BaseColorUV != "TEXCOORD_0" || !bytes.Equal(m.BaseColorImage, gltftest.PNG(2)) {
		t.Errorf("got %+v", m)
	}
	wantNear(t, "colour", m.BaseColor[:], 1, 0.5, 0, 1)
	wantNear(t, "transform", m.BaseColorTransform[:], 0, 4, 1, -3, 0, 2)
	wantNear(t, "unnormalised UVs", w.Primitives[0].Attributes["TEXCOORD_0"], 0, 0, 4095, 0, 0, 7)
	if again := writeMesh(t, loadFile(t, f), 1); !bytes.Equal(again.data, w.data) {
		t.Error("a second load gave other bytes")
	}
}

func TestCarriesTextureExtensionsAndVariants(t *testing.T) {
	f := gltftest.Rig()
	ktx2 := f.Add("images", object{"bufferView": f.View([]byte("\xabKTX 20\xbb\r\n\x1a\n"))})
	f.Set("textures/0/extensions", object{"KHR_texture_basisu": object{"source": ktx2}})
	f.Set("images/0/uri", "missing.png")
	f.Add("materials", object{"name": "unused"})
	mappings := []any{object{"material": f.Add("materials", object{"name": "night"}), "variants": []int{0}}}
	f.Set(rigPrimitive+"/extensions", object{variantsExtension: object{"mappings": mappings}})
	f.Set("extensions", object{variantsExtension: object{"variants": []any{object{"name": "night"}}}})
	w := writeMesh(t, loadFile(t, f), 1)
	w.wantJSON(t, "textures", `[{"extensions":{"KHR_texture_basisu":{"source":0}}}]`)
	w.wantJSON(t, "extensionsRequired", `["KHR_texture_basisu"]`)
	w.wantJSON(t, rigPrimitive+"/extensions/"+variantsExtension, `{"mappings":[{"material":1,"variants":[0]}]}`)
	w.wantJSON(t, "materials/1/name", `"night"`)
	w.wantJSON(t, "extensions/"+variantsExtension, `{"variants":[{"name":"night"}]}`)
}

func TestNormalMappedNeedsTangentsAndAMap(t *testing.T) {
	f := gltftest.Rig()
	f.Set("materials/0/normalTexture", object{"index": 0})
	withoutTangents := loadFile(t, f).NormalMapped
	f.Set(rigPrimitive+"/attributes/TANGENT", f.Same("VEC4", 1, 0, 0, 1))
	if withBoth := loadFile(t, f).NormalMapped; withoutTangents || !withBoth {
		t.Errorf("got %v without tangents and %v with them", withoutTangents, withBoth)
	}
}

func TestWriteMeshRefusesBadArrays(t *testing.T) {
	s := loadFile(t, gltftest.Rig())
	if _, err := s.WriteMesh(io.Discard, s.RestPose(), [][]float32{{1}}); err == nil {
		t.Error("a short UV set was written")
	}
	pose := s.RestPose()
	pose.Positions[4] = float32(math.Inf(1))
	if _, err := s.WriteMesh(io.Discard, pose, nil); err == nil {
		t.Error("an infinite position was written")
	}
}

func TestReadMeshRefusesAPosedMesh(t *testing.T) {
	f := gltftest.New()
	f.Draw(object{"scale": []int{2, 2, 2}}, f.Triangle(nil))
	if _, err := ReadMesh(f.Save(t)); err == nil {
		t.Fatal("it was read")
	} else {
		wantWords(t, err.Error(), "nodes[0]", "not a playback mesh")
	}
}
