package models

import (
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

var nan, infinity = float32(math.NaN()), float32(math.Inf(1))

func TestNaNWeightsFollowTheFirstJoint(t *testing.T) {
	f := gltftest.New()
	still, moving := f.Node(object{}), f.Node(object{})
	f.Draw(object{"name": "Body", "skin": f.Skin(still, moving)}, f.Triangle(object{
		"JOINTS_0": f.Accessor("VEC4", []uint8{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}), "JOINTS_1": f.Accessor("VEC4", make([]uint8, 12)),
		"WEIGHTS_0": f.Floats("VEC4", nan, nan, nan, nan, 0.5, infinity, 0, 0, 0.5, 0, 0, 0), "WEIGHTS_1": f.Same("VEC4", 0.5, 0, 0, 0),
	}))
	f.Clip("", gltftest.Move(moving, 0, 0, 2))
	play(t, f, vat.Options{FPS: 1}, func(p *player) {
		p.wantPositions(0, 1, vec{0, 0, 2}, vec{1, 0, 2}, vec{0, 1, 1})
		p.wantWarning(`node "Body", meshes[0].primitives[0].attributes.WEIGHTS_0: NaN or infinity at 2 of 3 vertices`)
	})
}

func TestNaNThatMovesNoVertexIsRepaired(t *testing.T) {
	f := gltftest.New()
	triangle := f.Triangle(object{
		"NORMAL": f.Same("VEC3", nan, 0, 1), "TANGENT": f.Same("VEC4", 1, 0, 0, nan), "_AO": f.Same("SCALAR", nan),
		"TEXCOORD_0": f.Floats("VEC2", 0.5, infinity, 1, 0, 0, 1), "COLOR_0": f.Floats("VEC3", 0, nan, 0, 1, 0, 0, 1, 0, 0),
	})
	triangle["targets"] = []any{object{"NORMAL": f.Same("VEC3", 1, nan, 0), "TANGENT": f.Same("VEC3", -infinity, 1, 0)}}
	f.Clip("", gltftest.Move(f.Draw(object{"weights": []int{1}}, triangle), 1, 0, 0))
	for _, tangents := range []bool{false, true} {
		p := bakeModel(t, f.Save(t), vat.Options{FPS: 1, Tangents: &tangents})
		p.wantShifted(0, 1, vec{1, 0, 0})
		if p.wantDirection("normal", p.vertex(0, 1, 0).normal, vec{0, 0, 1}); tangents {
			p.wantDirection("tangent", p.vertex(0, 1, 0).tangent, vec{1, 0, 0})
		}
		p.wantNear("repaired UV", p.attribute(0, 0, "TEXCOORD_0"), vec{}, 0)
		p.wantNear("repaired colour", p.attribute(0, 0, "COLOR_0"), vec{1, 1, 1}, 0)
		p.wantNear("sound colour", p.attribute(0, 1, "COLOR_0"), vec{1, 0, 0}, 0)
		for _, name := range []string{"attributes.NORMAL", "attributes.TANGENT", "TEXCOORD_0", "COLOR_0", "targets[0].NORMAL", "targets[0].TANGENT"} {
			p.wantWarning(name + ": NaN or infinity")
		}
	}
	bakeModel(t, f.Save(t), vat.Options{Normal: vat.Oct8, Spare: "_AO"}).wantWarning("_AO: NaN or infinity")
	wantValidMeshes(t, []string{f.Save(t)}, false)
}

func TestLookupAvoidsUVSetsThatMaterialsName(t *testing.T) {
	var models []string
	for _, c := range []struct {
		use                   object
		named, lookup, joints string
	}{
		{object{"texCoord": 1}, "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_2"},
		{object{"extensions": object{"KHR_texture_transform": object{"texCoord": 1}}}, "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_2"},
		{object{"texCoord": 3}, "TEXCOORD_3", "TEXCOORD_1", "TEXCOORD_4"},
	} {
		f := gltftest.New()
		triangle := f.Triangle(object{"TEXCOORD_0": f.Same("VEC2", 1, 1)})
		c.use["index"] = f.Texture(gltftest.DataURI("image/png", gltftest.PNG(2)))
		triangle["material"] = f.Add("materials", object{"emissiveTexture": c.use})
		f.Clip("", gltftest.Move(f.Draw(nil, triangle), 1, 0, 0))
		model := f.Save(t)
		vertex, bone := bakeModel(t, model, vat.Options{}), bakeModel(t, model, vat.Options{Mode: vat.KindBone})
		if vertex.Lookup != c.lookup || bone.Joints[0] != c.joints {
			t.Errorf("beside %s, the lookup is %s and the joints are %v", c.named, vertex.Lookup, bone.Joints)
		}
		vertex.wantWarning(c.named + ", which it lacks")
		vertex.wantNear(c.named, vertex.attribute(0, 2, c.named), vec{}, 0)
		models = append(models, model)
	}
	wantValidMeshes(t, models, false)
}
