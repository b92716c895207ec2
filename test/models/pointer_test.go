package models

import (
	"fmt"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// point makes a clip's channels those of KHR_animation_pointer.
func point(f *gltftest.File, clip int, pointers ...string) {
	f.JSON["extensionsRequired"] = []string{"KHR_animation_pointer"}
	for i, pointer := range pointers {
		f.Set(fmt.Sprintf("animations/%d/channels/%d/target", clip, i), object{"path": "pointer", "extensions": object{"KHR_animation_pointer": object{"pointer": pointer}}})
	}
}

func visible(node int) string {
	return fmt.Sprintf("/nodes/%d/extensions/KHR_node_visibility/visible", node)
}

func scalars(interpolation string, times []float32, values ...float32) channel {
	return channel{Path: "weights", Interpolation: interpolation, Times: times, Values: values}
}

func TestPointersAnimateAsChannelsDo(t *testing.T) {
	plain := bakeModel(t, gltftest.Rig().Save(t), vat.Options{})
	for _, weights := range []string{"/nodes/2/weights", "/nodes/2/weights/0", "/meshes/0/weights"} {
		f := gltftest.Rig()
		point(f, 0, "/nodes/1/rotation", weights)
		p := bakeModel(t, f.Save(t), vat.Options{})
		for v := range 3 {
			p.wantNear(weights, p.vertex(0, 17, v).position, plain.vertex(0, 17, v).position, 0)
		}
	}
}

func TestEachMorphWeightMayHaveItsOwnKeys(t *testing.T) {
	f := gltftest.New()
	triangle := f.Triangle(nil)
	triangle["targets"] = []object{{"POSITION": f.Same("VEC3", 1, 0, 0)}, {"POSITION": f.Same("VEC3", 0, 1, 0)}, {"POSITION": f.Same("VEC3", 0, 0, 1)}}
	f.Draw(object{"weights": []float32{0, 0.25, 0}}, triangle)
	f.Clip("", scalars("", []float32{0, 1}, 0, 1), scalars("STEP", []float32{0, 0.5}, 0, 2), scalars("", []float32{0, 1}, 0, 1))
	point(f, 0, "/nodes/0/weights/0", "/nodes/0/weights/2", "/materials/0/alphaCutoff")
	bakeModel(t, f.Save(t), vat.Options{Mode: vat.KindRig})
	play(t, f, vat.Options{FPS: 4}, func(p *player) {
		p.wantShifted(0, 1, vec{0.25, 0.25, 0})
		p.wantShifted(0, 2, vec{0.5, 0.25, 2})
		p.wantWarning("only for transforms")
	})
}

func TestVisibilityHidesMeshesAndLeavesJointsAlone(t *testing.T) {
	f := gltftest.Rig()
	flash := f.Draw(object{"translation": []int{0, 2, 0}, "extensions": object{"KHR_node_visibility": object{"visible": false}}}, f.Triangle(nil))
	f.Set("nodes/1/children", []int{flash})
	plain := bakeModel(t, f.Save(t), vat.Options{FPS: 4})
	turn := channel{Node: 1, Path: "rotation", Times: []float32{0, 1}, Values: append(gltftest.TurnZ(0), gltftest.TurnZ(90)...)}
	f.Clip("fire", scalars("STEP", []float32{0, 0.5}, 0, 1), scalars("STEP", []float32{0, 0.75, 1}, 1, 0, 1), scalars("STEP", []float32{0, 1}, 1, 0), turn)
	point(f, 1, visible(flash), visible(1), visible(2))
	for _, mode := range []vat.Kind{vat.KindRig, vat.KindBone} {
		bakeModel(t, f.Save(t), vat.Options{Mode: mode, Clips: []string{"fire"}})
	}
	play(t, f, vat.Options{FPS: 4}, func(p *player) {
		var shown [2]string
		for frame := range p.Frames() {
			for part := range shown {
				shown[part] += map[bool]string{true: "#", false: "."}[p.vertex(part, frame, 0).position.minus(p.vertex(part, frame, 1).position).length() > 0.01]
			}
		}
		if shown != [2]string{"#########.", ".......#.#"} {
			p.t.Errorf("the skin and the flash are shown as %q", shown)
		}
		p.wantNear("the skin", p.vertex(0, 3, 2).position, plain.vertex(0, 3, 2).position, 0.01)
	})
}
