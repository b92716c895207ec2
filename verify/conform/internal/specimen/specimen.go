// Package specimen makes small random glTF models, so that the kernel cases need
// no files beside the program.
package specimen

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qmuntal/gltf"
	"github.com/qmuntal/gltf/modeler"

	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// Model describes a cloud of triangles about a metre across, moved by a tree of
// nodes through two clips. Zero fields take small defaults.
type Model struct {
	Triangles int
	Nodes     int
	Branches  int // children of each node; 1 makes a chain
	// Influences is the joints of each vertex. Without any, each node draws a
	// rigid copy of the mesh.
	Influences    int
	Targets       int
	Keys          int
	Interpolation gltf.Interpolation
	// Paths are the animated properties of every node, by default all three.
	Paths []gltf.TRSProperty
	// Mirrored gives every other node a negative scale along X.
	Mirrored bool
	// Away is the distance of the model from the origin, along each axis.
	Away float64
}

type builder struct {
	Model
	random *rand.Rand
	doc    *gltf.Document
}

// Save writes the model as a GLB.
func (m Model) Save(random *rand.Rand, path string) error {
	// 201 vertices fill no whole number of workgroups.
	m.Triangles, m.Nodes = cmp.Or(m.Triangles, 67), cmp.Or(m.Nodes, 8)
	m.Branches, m.Keys = cmp.Or(m.Branches, 2), cmp.Or(m.Keys, 6)
	if m.Paths == nil {
		m.Paths = []gltf.TRSProperty{gltf.TRSTranslation, gltf.TRSRotation, gltf.TRSScale}
	}
	b := builder{m, random, gltf.NewDocument()}
	b.addNodes()
	b.addMesh()
	b.addClip(0, 0.5)
	b.addClip(2, 0.3)
	return gltf.SaveBinary(b.doc, path)
}

func (b *builder) between(lo, hi float64) float32 {
	return float32(lo + (hi-lo)*b.random.Float64())
}

func (b *builder) point(reach float64) [3]float32 {
	return [3]float32{b.between(-reach, reach), b.between(-reach, reach), b.between(-reach, reach)}
}

// unit returns a random vector of length 1.
func (b *builder) unit(size int) []float32 {
	return normalised(list.Of(size, func(int) float32 { return float32(b.random.NormFloat64()) }))
}

func normalised(v []float32) []float32 {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	return list.Of(len(v), func(i int) float32 { return float32(float64(v[i]) / math.Sqrt(squares)) })
}

// addNodes builds the tree under a last node, which holds it Away.
func (b *builder) addNodes() {
	for i := range b.Nodes {
		node := &gltf.Node{Name: fmt.Sprint("node", i), Rotation: gltf.DefaultRotation, Scale: gltf.DefaultScale}
		for axis, x := range b.point(linkLength) {
			node.Translation[axis] = float64(x)
		}
		b.doc.Nodes = append(b.doc.Nodes, node)
		if parent := b.doc.Nodes[max(i-1, 0)/b.Branches]; i > 0 {
			parent.Children = append(parent.Children, i)
		}
	}
	b.addRoot(&gltf.Node{Children: []int{0}, Translation: [3]float64{b.Away, -b.Away, b.Away}})
}

// linkLength is the reach of a node from its parent, in metres.
const linkLength = 0.2

func (b *builder) addRoot(node *gltf.Node) {
	b.doc.Scenes[0].Nodes = append(b.doc.Scenes[0].Nodes, len(b.doc.Nodes))
	b.doc.Nodes = append(b.doc.Nodes, node)
}

func (b *builder) points(reach float64) [][3]float32 {
	return list.Of(3*b.Triangles, func(int) [3]float32 { return b.point(reach) })
}

func (b *builder) addMesh() {
	vertices := 3 * b.Triangles
	primitive := &gltf.Primitive{Attributes: gltf.PrimitiveAttributes{
		gltf.POSITION: modeler.WritePosition(b.doc, b.points(0.5)),
		gltf.NORMAL:   modeler.WriteNormal(b.doc, list.Of(vertices, func(int) [3]float32 { return [3]float32(b.unit(3)) })),
		gltf.TANGENT:  modeler.WriteTangent(b.doc, list.Of(vertices, func(int) [4]float32 { return [4]float32(append(b.unit(3), 1)) })),
		SpareAttribute: modeler.WriteAccessor(b.doc, gltf.TargetArrayBuffer,
			list.Of(vertices, func(int) float32 { return b.between(0, 1) })),
	}}
	for range b.Targets {
		// Together the targets never cancel a unit direction.
		reach := 0.4 / float64(b.Targets)
		primitive.Targets = append(primitive.Targets, gltf.PrimitiveAttributes{
			gltf.POSITION: modeler.WritePosition(b.doc, b.points(reach)),
			gltf.NORMAL:   modeler.WriteNormal(b.doc, b.points(reach)),
			gltf.TANGENT:  modeler.WriteNormal(b.doc, b.points(reach)),
		})
	}
	b.doc.Meshes = []*gltf.Mesh{{Primitives: []*gltf.Primitive{primitive}}}
	if b.Influences > 0 {
		b.addSkin(primitive)
		return
	}
	for _, node := range b.doc.Nodes[:b.Nodes] {
		node.Mesh = gltf.Index(0)
	}
}

// SpareAttribute holds a random number in 0..1 for each vertex.
const SpareAttribute = "_SPARE"

func (b *builder) addSkin(primitive *gltf.Primitive) {
	const setSize = 4
	vertices, sets := 3*b.Triangles, (b.Influences+setSize-1)/setSize
	joints := list.Of(sets, func(int) [][setSize]uint16 { return make([][setSize]uint16, vertices) })
	weights := list.Of(sets, func(int) [][setSize]float32 { return make([][setSize]float32, vertices) })
	for v := range vertices {
		// The squares of a unit vector sum to 1.
		roots := b.unit(b.Influences)
		for k, joint := range b.random.Perm(b.Nodes)[:b.Influences] {
			joints[k/setSize][v][k%setSize], weights[k/setSize][v][k%setSize] = uint16(joint), roots[k]*roots[k]
		}
	}
	for set := range sets {
		primitive.Attributes[fmt.Sprint("JOINTS_", set)] = modeler.WriteJoints(b.doc, joints[set])
		primitive.Attributes[fmt.Sprint("WEIGHTS_", set)] = modeler.WriteWeights(b.doc, weights[set])
	}
	// The writer takes matrices by rows.
	inverseBind := list.Of(b.Nodes, func(int) [4][4]float32 {
		p := b.point(linkLength)
		return [4][4]float32{{1, 0, 0, p[0]}, {0, 1, 0, p[1]}, {0, 0, 1, p[2]}, {0, 0, 0, 1}}
	})
	b.doc.Skins = []*gltf.Skin{{
		Joints:              list.Of(b.Nodes, func(i int) int { return i }),
		InverseBindMatrices: gltf.Index(modeler.WriteAccessor(b.doc, gltf.TargetNone, inverseBind)),
	}}
	b.addRoot(&gltf.Node{Mesh: gltf.Index(0), Skin: gltf.Index(0)})
}

func (b *builder) addClip(start, duration float64) {
	clip := &gltf.Animation{}
	add := func(node int, path gltf.TRSProperty) {
		clip.Channels = append(clip.Channels, &gltf.AnimationChannel{
			Sampler: len(clip.Samplers), Target: gltf.AnimationChannelTarget{Node: gltf.Index(node), Path: path},
		})
		clip.Samplers = append(clip.Samplers, &gltf.AnimationSampler{
			Input: b.keyTimes(start, duration), Output: b.keyValues(node, path), Interpolation: b.Interpolation,
		})
	}
	for node := range b.doc.Nodes {
		if node < b.Nodes {
			for _, path := range b.Paths {
				add(node, path)
			}
		}
		if b.Targets > 0 && b.doc.Nodes[node].Mesh != nil {
			add(node, gltf.TRSWeights)
		}
	}
	b.doc.Animations = append(b.doc.Animations, clip)
}

// keyTimes are unevenly spaced, and differ between channels, so that some frames
// fall before a channel's first key and after its last.
func (b *builder) keyTimes(start, duration float64) int {
	times := list.Of(b.Keys, func(i int) float32 {
		return float32(start + duration*(float64(i)+float64(b.between(0, 0.8)))/float64(b.Keys))
	})
	index := modeler.WriteAccessor(b.doc, gltf.TargetNone, times)
	b.doc.Accessors[index].Min, b.doc.Accessors[index].Max = []float64{float64(times[0])}, []float64{float64(times[b.Keys-1])}
	return index
}

func (b *builder) keyValues(node int, path gltf.TRSProperty) int {
	var values, value []float32
	for key := range b.Keys {
		value = b.keyValue(node, path, key, value)
		if b.Interpolation == gltf.InterpolationCubicSpline {
			slope := func(int) float32 { return b.between(-1, 1) }
			values = slices.Concat(values, list.Of(len(value), slope), value, list.Of(len(value), slope))
		} else {
			values = append(values, value...)
		}
	}
	var data any = values
	switch path {
	case gltf.TRSRotation:
		data = list.Of(len(values)/4, func(i int) [4]float32 { return [4]float32(values[4*i:]) })
	case gltf.TRSTranslation, gltf.TRSScale:
		data = list.Of(len(values)/3, func(i int) [3]float32 { return [3]float32(values[3*i:]) })
	}
	return modeler.WriteAccessor(b.doc, gltf.TargetNone, data)
}

func (b *builder) keyValue(node int, path gltf.TRSProperty, key int, previous []float32) []float32 {
	switch path {
	case gltf.TRSRotation:
		return b.nextRotation(key, previous)
	case gltf.TRSScale:
		scale := list.Of(3, func(int) float32 { return b.between(0.8, 1.25) })
		if b.Mirrored && node%2 == 1 {
			scale[0] = -scale[0]
		}
		return scale
	case gltf.TRSWeights:
		// A third of the weights are zero, which kernels may pass over.
		return list.Of(b.Targets, func(int) float32 { return max(b.between(-0.5, 1), 0) })
	}
	point := b.point(linkLength)
	return point[:]
}

// nextRotation cycles through the turns that slerp treats differently: wide,
// nearly nothing, and wide with the sign of the quaternion flipped.
func (b *builder) nextRotation(key int, previous []float32) []float32 {
	turn := b.unit(4)
	if previous == nil {
		return turn
	}
	keep, reach := []float32{1, 1, -1}[key%3], []float32{0.9, 1e-4, 0.9}[key%3]
	if b.Interpolation == gltf.InterpolationCubicSpline {
		keep = 1 // a spline between opposite quaternions passes through zero
	}
	return normalised(list.Of(4, func(i int) float32 { return keep*previous[i] + reach*turn[i] }))
}
