package models

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// panel is a square from the Y axis to the line above an end, with vertices of its
// own. Its first is on the axis. A morph target moves the end by an offset.
func panel(f *gltftest.File, end, offset vec, normal *vec) object {
	x, z, dx, dz := float32(end[0]), float32(end[2]), float32(offset[0]), float32(offset[2])
	indices := []uint8{0, 1, 2, 0, 2, 3}
	if x < 0 { // so that it faces as one on the right does, and has as much area at the first vertex
		indices = []uint8{0, 2, 1, 0, 3, 2}
	}
	attributes := object{"POSITION": f.Positions(0, 0, 0, x, 0, z, x, 1, z, 0, 1, 0)}
	if normal != nil {
		attributes["NORMAL"] = f.Accessor("VEC3", slices.Repeat([]float32{float32(normal[0]), 0, float32(normal[2])}, 4))
		attributes["TANGENT"] = f.Accessor("VEC4", slices.Repeat([]float32{1, 0, 0, -1}, 4))
	}
	return object{
		"attributes": attributes, "indices": f.Accessor("SCALAR", indices), "material": f.Add("materials", object{}),
		"targets": []any{object{"POSITION": f.Positions(0, 0, 0, dx, 0, dz, dx, 0, dz, 0, 0, 0)}},
	}
}

func weights(node int, to float32) channel {
	return channel{Node: node, Path: "weights", Times: []float32{0, 1}, Values: []float32{0, to}}
}

func TestRecomputedNormalsFollowMorphsAcrossSeams(t *testing.T) {
	f, front := gltftest.New(), &vec{0, 0, 1}
	f.Clip("", weights(f.Draw(nil, panel(f, vec{-1, 0, 0}, vec{}, front), panel(f, vec{1, 0, 0}, vec{-1, 0, 1}, front)), 1))
	play(t, f, vat.Options{FPS: 2, RecomputeNormals: true, Tangents: new(true)}, func(p *player) {
		p.wantDirection("at rest", p.vertex(1, 0, 1).normal, *front)
		p.wantDirection("the end that swings", p.vertex(1, 2, 1).normal, vec{-1, 0, 0})
		p.wantDirection("its tangent", p.vertex(1, 2, 1).tangent, vec{0, 0, 1})
		p.wantDirection("the end that stays", p.vertex(0, 2, 1).normal, *front)
		for part := range 2 {
			p.wantDirection("the seam", p.vertex(part, 2, 0).normal, vec{-1, 0, 1})
			half := p.vertex(part, 1, 0)
			p.wantDirection("the seam's tangent half way", half.tangent, vec{math.Cos(math.Pi / 8), 0, math.Sin(math.Pi / 8)})
			p.wantDirection("the seam half way", half.normal, vec{-math.Sin(math.Pi / 8), 0, math.Cos(math.Pi / 8)})
		}
		if text := strings.Join(p.warnings, "\n"); strings.Contains(text, "recomputeNormals") {
			t.Error(text)
		}
	})
}

func TestRecomputedNormalsKeepHardEdges(t *testing.T) {
	front, wrong := vec{0, 0, 1}, vec{0, 0, -1}
	for name, c := range map[string]struct {
		degrees             float64
		stated              string
		torn, wantSmoothing bool
	}{
		"a shallow edge that is stated hard": {20, "faces", false, false},
		"a sharp edge that is stated smooth": {70, "front", false, true},
		"a shallow edge without normals":     {45, "", false, true},
		"a sharp edge without normals":       {60, "", false, false},
		"a sharp edge with wrong normals":    {60, "wrong", false, false},
		"a seam that a target tears open":    {20, "front", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			sin, cos := math.Sincos(c.degrees * math.Pi / 180)
			f, bent := gltftest.New(), vec{-sin, 0, cos}
			normals := map[string][2]*vec{"faces": {&front, &bent}, "front": {&front, &front}, "wrong": {&wrong, &wrong}}[c.stated]
			right := panel(f, vec{cos, 0, sin}, vec{}, normals[1])
			if c.torn {
				right["targets"] = []any{object{"POSITION": f.Positions(slices.Repeat([]float32{1, 0, 0}, 4)...)}}
			}
			f.Draw(nil, panel(f, vec{-1, 0, 0}, vec{}, normals[0]), right)
			p := bakeModel(t, f.Save(t), vat.Options{RecomputeNormals: true})
			for part, want := range []vec{front, bent} {
				if c.wantSmoothing {
					want = front.plus(bent)
				}
				p.wantDirection("texel", p.vertex(part, 0, 0).normal, want)
				p.wantNear("NORMAL", p.attribute(part, 0, "NORMAL"), want.unit(), 0)
				if c.stated != "" {
					p.wantNear("NORMAL across TANGENT", vec{want.unit().cross(p.attribute(part, 0, "TANGENT")).length()}, vec{1}, 0)
				}
			}
		})
	}
}

func TestWarnsOnlyOfMorphsThatTurnFacesUnshaded(t *testing.T) {
	const target = firstPrimitive + "/targets/0/"
	for name, c := range map[string]struct {
		change  func(*gltftest.File)
		options vat.Options
		warns   bool
	}{
		"as it is":        {warns: true},
		"zero normals":    {change: func(f *gltftest.File) { f.Set(target+"NORMAL", f.Accessor("VEC3", make([]float32, 12))) }, warns: true},
		"target normals":  {change: func(f *gltftest.File) { f.Set(target+"NORMAL", f.Get(target+"POSITION")) }},
		"no base normals": {change: func(f *gltftest.File) { f.Delete(firstPrimitive + "/attributes/NORMAL") }},
		"a stretch":       {change: func(f *gltftest.File) { f.Set(target+"POSITION", f.Get(firstPrimitive+"/attributes/POSITION")) }},
		"a slight weight": {options: vat.Options{Clips: []string{"twitch"}}},
		"another clip":    {options: vat.Options{Clips: []string{"slide"}}},
		"no normals kept": {options: vat.Options{Normal: vat.None}},
	} {
		f := gltftest.New()
		node := f.Draw(nil, panel(f, vec{1, 0, 0}, vec{0, 0, 1}, &vec{0, 0, 1}))
		f.Clip("wave", weights(node, 1))
		f.Clip("twitch", weights(node, 0.01))
		f.Clip("slide", gltftest.Move(node, 1, 0, 0))
		if c.change != nil {
			c.change(f)
		}
		if text := strings.Join(bakeModel(t, f.Save(t), c.options).warnings, "\n"); strings.Contains(text, "‹recomputeNormals›") != c.warns {
			t.Errorf("%s: the warnings are %q", name, text)
		}
	}
}
