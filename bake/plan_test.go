package bake

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/players"
	"github.com/vatbake/vatbake/verify"
)

func TestAPlayerThatLacksUVSetsIsRefusedInThePlan(t *testing.T) {
	f, attributes := gltftest.New(), gltftest.Object{}
	for set := range 5 {
		attributes[fmt.Sprint("TEXCOORD_", set)] = f.Same("VEC2", 0, 0)
	}
	// Only the UV sets that a material reads are kept, so each gets a primitive.
	var primitives []any
	for set := range len(attributes) {
		texture := gltftest.Object{"index": f.Texture(gltftest.DataURI("image/png", gltftest.PNG(2))), "texCoord": set}
		primitive := f.Triangle(attributes)
		primitive["material"] = f.Add("materials", gltftest.Object{"emissiveTexture": texture})
		primitives = append(primitives, primitive)
	}
	f.Clip("slide", gltftest.Move(f.Draw(gltftest.Object{}, primitives...), 1, 0, 0))
	model := f.Save(t)
	_, err := Prepare(t.Context(), Job{Model: model, Dir: t.TempDir(), Options: vat.Options{Engine: "godot", Mode: vat.KindBone}, Verify: verify.Full})
	if fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), "UV sets") {
		t.Errorf("bones after five UV sets gave %v", err)
	}
	planFor(t, model, vat.Options{Engine: "godot"})
	for _, engine := range players.Engines() {
		for _, mode := range []vat.Kind{vat.KindVertex, vat.KindBone} {
			if m := planFor(t, ballModel().Save(t), vat.Options{Engine: engine, Mode: mode}).Manifest; m.Textures.Get(pack.ValueRole(mode)).Bias != nil {
				t.Errorf("%s, %s: the draft's range is in the plan", engine, mode)
			}
		}
	}
}
