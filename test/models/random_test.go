package models

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// rigger makes a random model from a seed.
type rigger struct {
	*gltftest.File
	*rand.Rand
	size   float64 // of translations and vertices
	joints int
	hides  bool // zero scales leave no normal to check, so most rigs have none
	bones  bool // keep to what a bone bake can store
}

// numbers returns values between low and high.
func (r rigger) numbers(count int, low, high float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(low + (high-low)*r.Float64())
	}
	return values
}

// property returns so many values of a node's property.
func (r rigger) property(path string, count int) []float32 {
	switch path {
	case "translation":
		return r.numbers(3*count, -r.size, r.size)
	case "rotation":
		return r.numbers(4*count, -1, 1) // vatbake normalises them
	}
	scales := r.numbers(3*count, 0.5, 1.5)
	for i := range scales {
		if odd := r.IntN(40); odd == 0 {
			scales[i] *= -1
		} else if odd == 1 && r.hides {
			scales[i] = 0
		}
	}
	return scales
}

func (r rigger) primitive(targets int) object {
	vertices := 3 * (1 + r.IntN(25))
	vectors := func(reach float64) int { return r.Accessor("VEC3", r.numbers(3*vertices, -reach, reach)) }
	attributes := object{"POSITION": vectors(r.size)}
	if r.IntN(4) > 0 {
		attributes["NORMAL"], attributes["TANGENT"] = vectors(1), r.Accessor("VEC4", r.numbers(4*vertices, -1, 1))
	}
	for set := 0; set == 0 || set < 3 && !r.bones && r.IntN(2) == 0; set++ {
		joints, weights := make([]uint16, 4*vertices), r.numbers(4*vertices, -0.5, 1)
		for i := range joints {
			joints[i], weights[i] = uint16(r.IntN(r.joints)), max(weights[i], 0)
		}
		attributes[fmt.Sprint("JOINTS_", set)], attributes[fmt.Sprint("WEIGHTS_", set)] = r.Accessor("VEC4", joints), r.Accessor("VEC4", weights)
	}
	var list []any
	for range targets {
		list = append(list, object{"POSITION": vectors(r.size / 4), "NORMAL": vectors(0.2), "TANGENT": vectors(0.2)})
	}
	return object{"attributes": attributes, "targets": list}
}

func (r rigger) channel(node int, path string, targets int) channel {
	c := channel{Node: node, Path: path, Interpolation: []string{"STEP", "LINEAR", "LINEAR", "CUBICSPLINE"}[r.IntN(4)]}
	for time, keys := r.Float32(), 1+r.IntN(6); len(c.Times) < keys; time += 0.01 + r.Float32()/4 {
		c.Times = append(c.Times, time)
	}
	count := len(c.Times)
	if c.Interpolation == "CUBICSPLINE" {
		count *= 3
	}
	if c.Values = r.numbers(count*targets, -0.5, 1.5); path != "weights" {
		c.Values = r.property(path, count)
	}
	return c
}

func randomRig(seed uint64, bones bool) *gltftest.File {
	r := rigger{File: gltftest.New(), Rand: rand.New(rand.NewPCG(seed, 0)), hides: seed%5 == 0, bones: bones}
	r.size, r.joints = math.Pow(10, float64(r.IntN(5)-2)), 1+r.IntN(24)
	paths, targets := []string{"translation", "rotation", "scale"}, r.IntN(4)
	joints := r.Perm(r.joints) // so that children may come before their parents
	nodes := make([]object, r.joints)
	for i, joint := range joints {
		nodes[joint] = object{"children": []int{}}
		for _, path := range paths {
			nodes[joint][path] = r.property(path, 1)
		}
		if i > 0 {
			parent := nodes[joints[max(0, i-1-r.IntN(4))]]
			parent["children"] = append(parent["children"].([]int), joint)
		}
	}
	for _, node := range nodes {
		r.Node(node)
	}
	rigid := r.IntN(r.joints)
	nodes[rigid]["mesh"] = r.Mesh(r.primitive(targets))
	skinned := r.Draw(object{"skin": r.Skin(joints...), "weights": r.numbers(targets, 0, 1)}, r.primitive(targets), r.primitive(targets))
	for range 1 + r.IntN(3) {
		channels := []channel{r.channel(0, "translation", 0)}
		for property := 1; property < len(paths)*r.joints; property += 1 + r.IntN(3) {
			channels = append(channels, r.channel(property/len(paths), paths[property%len(paths)], 0))
		}
		if targets > 0 && !bones {
			channels = append(channels, r.channel([]int{rigid, skinned}[r.IntN(2)], "weights", targets))
		}
		r.Clip("", channels...)
	}
	return r.File
}

// FuzzRandomRigs holds the GPU to the reference, which bakeModel does for every
// vertex of every frame. Its seeds run as an ordinary test.
func FuzzRandomRigs(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	options := []vat.Options{
		{},
		{Position: vat.F32, Normal: vat.F16, Tangents: new(true)},
		{Position: vat.Unorm16, Normal: vat.Oct8, Absolute: true, FPS: 13, MaxSize: 64},
		{Mode: vat.KindBone},
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		chosen := options[seed%uint64(len(options))]
		if seed%3 == 0 {
			chosen.Engine, chosen.Compress = "webgpu", "best"
		}
		bakeModel(t, randomRig(seed, chosen.Mode == vat.KindBone).Save(t), chosen)
	})
}

// FuzzRandomRigBakes does the same for rig mode, at all times.
func FuzzRandomRigBakes(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	options := []vat.Options{{}, {Position: vat.F32, MaxSize: 64, Pow2: true}, {Engine: "three", Compress: "fast"}}
	f.Fuzz(func(t *testing.T, seed uint64) {
		chosen := options[seed%uint64(len(options))]
		chosen.Mode = vat.KindRig
		bakeModel(t, randomRig(seed, false).Save(t), chosen)
	})
}
