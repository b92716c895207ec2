package bench

import (
	"math"

	"github.com/vatbake/vatbake/bake/scene"
)

// syntheticScene returns a swaying, branching rig with a skin of four joints a
// vertex. As in a real mesh, neighbouring vertices mostly share their joints.
func syntheticScene(vertices, joints int) *scene.Scene {
	const boneLength = 0.1
	s := &scene.Scene{Skins: make([]scene.Skin, 1), Clips: []scene.Clip{{Name: "sway", Duration: 1}}}
	skin, clip := &s.Skins[0], &s.Clips[0]
	for joint := range joints {
		// A binary tree of 63 to 255 joints is as deep as a character's rig.
		s.Nodes = append(s.Nodes, scene.Node{
			Parent: (joint+1)/2 - 1, Translation: [3]float64{0, boneLength, 0}, Rotation: [4]float64{3: 1}, Scale: [3]float64{1, 1, 1},
		})
		skin.Joints = append(skin.Joints, joint)
		skin.InverseBind = append(skin.InverseBind, [16]float64{0: 1, 5: 1, 10: 1, 13: -boneLength, 15: 1})
		clip.Channels = append(clip.Channels, sway(joint))
	}
	s.Parts = []scene.Part{{Instance: -1, Geometry: tube(vertices, joints)}}
	return s
}

// sway turns a joint to and fro, about an axis of its own.
func sway(joint int) scene.Channel {
	const keys, widestHalfAngle = 9, 0.3
	channel := scene.Channel{Node: joint, Path: scene.Rotation, Interpolation: scene.Linear, Width: 4}
	z, x := math.Sincos(float64(joint))
	for key := range keys {
		time := float64(key) / (keys - 1)
		sin, cos := math.Sincos(widestHalfAngle * math.Sin(2*math.Pi*time+float64(joint)))
		channel.Times = append(channel.Times, float32(time))
		channel.Values = append(channel.Values, float32(x*sin), 0, float32(z*sin), float32(cos))
	}
	return channel
}

// tube winds vertices up a cylinder, handing them from joint to joint.
func tube(vertices, joints int) *scene.Geometry {
	const radius, turnsAVertex = 0.1, 1.0 / 32
	weights := []float32{0.5, 0.25, 0.125, 0.125}
	g := &scene.Geometry{Vertices: vertices, HasNormals: true, Influences: len(weights)}
	for v := range vertices {
		z, x := math.Sincos(2 * math.Pi * turnsAVertex * float64(v))
		g.Positions = append(g.Positions, float32(radius*x), float32(v)/float32(vertices), float32(radius*z))
		g.Normals = append(g.Normals, float32(x), 0, float32(z))
		g.Weights = append(g.Weights, weights...)
		for k := range weights {
			g.Joints = append(g.Joints, uint16((v*joints/vertices+k)%joints))
		}
	}
	return g
}
