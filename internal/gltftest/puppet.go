package gltftest

import (
	"fmt"
	"math"
)

// PuppetJump is when the puppet's sign changes places, in both clips.
const PuppetJump = float32(0.3)

const puppetHeight, puppetRings, puppetTargets = 2, 13, 10

// Puppet returns a square tube on a chain of joints, with ten morph targets. A flag
// at its tip stretches unevenly, and a sign beside it jumps, and is mirrored until near
// the end. The clips "curl" and "twist" take 1 s, and bend it far apart. Influences is a
// multiple of four.
func Puppet(joints, influences int) *File {
	f := New()
	step := puppetHeight / float32(joints)
	var chain []int
	var binds []float32
	for j := range joints {
		chain = append(chain, f.Node(Object{"name": fmt.Sprint("joint", j), "translation": []float32{0, step * float32(min(j, 1)), 0}, "children": []int{j + 1}}))
		binds = append(binds, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -step*float32(j), 0, 1)
	}
	paint := Object{"metallicFactor": 0, "baseColorFactor": []float64{0.9, 0.3, 0.2, 1}}
	material := f.Add("materials", Object{"doubleSided": true, "pbrMetallicRoughness": paint})
	card := func() Object {
		triangle := f.Triangle(Object{"NORMAL": f.Same("VEC3", 0, 0, 1), "TANGENT": f.Same("VEC4", 1, 0, 0, 1)})
		triangle["material"] = material
		return triangle
	}
	flag := f.Draw(Object{"name": "flag", "translation": []float32{0, step, 0}}, card())
	sign := f.Draw(Object{"name": "sign", "scale": []float32{-0.7, 0.7, 0.7}}, card())
	skin := f.Add("skins", Object{"joints": chain, "inverseBindMatrices": f.Floats("MAT4", binds...)})
	body := f.Draw(Object{"name": "body", "skin": skin}, f.tube(joints, influences, material))
	f.Set("scene", f.Add("scenes", Object{"nodes": []int{chain[0], sign, body}}))

	times := []float32{0, 0.37, 1}
	for c, name := range []string{"curl", "twist"} {
		side := float32(1 - 2*c)
		var weights []float32
		for i := range len(times) * puppetTargets {
			weights = append(weights, float32((3*i+2*c)%7)/6)
		}
		channels := []Channel{
			Move(chain[0], 0.3*side, 0, 0.2),
			{Node: body, Path: "weights", Times: times, Values: weights},
			{Node: flag, Path: "scale", Times: []float32{0, 1}, Values: []float32{0.5, 0.5, 0.5, 0.7 + 0.2*side, 0.3, 0.6}},
			{Node: sign, Path: "translation", Interpolation: "STEP", Times: []float32{0, PuppetJump}, Values: []float32{-0.5, 0, 0, -0.8, 1, side}},
			{Node: sign, Path: "scale", Interpolation: "STEP", Times: []float32{0, 0.95}, Values: []float32{-0.7, 0.7, 0.7, 0.7, 0.7, 0.7}},
		}
		for j, node := range chain {
			var turns []float32
			for _, radians := range []float64{1, 2.6, 1.8} {
				sin, cos := math.Sincos(radians / float64(2*joints))
				slant, level := math.Sincos(2.5*float64(c) + radians*float64(j)/float64(2*joints))
				turns = append(turns, float32(0.8*sin*slant), float32(0.6*sin), float32(0.8*sin*level), float32(cos))
			}
			channels = append(channels, Channel{Node: node, Path: "rotation", Times: times, Values: turns})
		}
		f.Clip(name, channels...)
	}
	return f
}

// tube returns the puppet's body. Its rings have from one influence up to all.
func (f *File) tube(joints, influences, material int) Object {
	const vertices = 4 * puppetRings
	var positions, normals, tangents []float32
	var indices []uint16
	sets, weights := make([][]uint16, influences/4), make([][]float32, influences/4)
	for v := range vertices {
		ring := v / 4
		x, z := [...]float32{1, 0, -1, 0}[v%4], [...]float32{0, -1, 0, 1}[v%4]
		positions = append(positions, 0.2*x, puppetHeight*float32(ring)/(puppetRings-1), 0.2*z)
		normals, tangents = append(normals, x, 0, z), append(tangents, 0, 1, 0, 1)
		if a, b := uint16(v), uint16(4*ring+(v+1)%4); ring+1 < puppetRings {
			indices = append(indices, a, b, a+4, a+4, b, b+4)
		}
		used := 1 + (influences-1)*ring/(puppetRings-1)
		first := (joints - used) * ring / (puppetRings - 1)
		for k := range influences {
			joint, weight := 0, float32(0)
			if k < used {
				joint, weight = first+k, float32(2*(k+1))/float32(used*(used+1))
			}
			sets[k/4], weights[k/4] = append(sets[k/4], uint16(joint)), append(weights[k/4], weight)
		}
	}
	attributes := Object{"POSITION": f.Positions(positions...), "NORMAL": f.Floats("VEC3", normals...), "TANGENT": f.Floats("VEC4", tangents...)}
	for set := range sets {
		attributes[fmt.Sprint("JOINTS_", set)] = f.Accessor("VEC4", sets[set])
		attributes[fmt.Sprint("WEIGHTS_", set)] = f.Floats("VEC4", weights[set]...)
	}
	var targets []Object
	for target := range puppetTargets {
		// Each target swells three rings, so a vertex has up to three.
		swell, tilt := make([]float32, 3*vertices), make([]float32, 3*vertices)
		for v := 4 * target; v < 4*(target+3); v++ {
			swell[3*v], swell[3*v+2], tilt[3*v+1] = 0.1*normals[3*v], 0.1*normals[3*v+2], 0.2
		}
		targets = append(targets, Object{"POSITION": f.Positions(swell...), "NORMAL": f.Floats("VEC3", tilt...), "TANGENT": f.Floats("VEC3", swell...)})
	}
	return Object{"attributes": attributes, "targets": targets, "indices": f.Accessor("SCALAR", indices), "material": material}
}
