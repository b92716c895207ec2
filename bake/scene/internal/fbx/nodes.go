package fbx

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// node is a Model of the file.
type node struct {
	*object
	inheritance
	index  int // in the model
	parent *node
	world  mgl64.Mat4 // unanimated, in the model's space
	blends blends     // of its mesh
}

func (r *reader) addNode(n source.Node) int {
	r.model.Nodes = append(r.model.Nodes, n)
	return len(r.model.Nodes) - 1
}

func (r *reader) readHierarchy() {
	models := r.ofClass("Model")
	for _, o := range models {
		r.nodeOf[o] = &node{object: o, index: r.addNode(source.Node{Place: o.place(), Name: o.label})}
	}
	children := map[*node][]*node{}
	for _, o := range models {
		n := r.nodeOf[o]
		for _, use := range o.uses {
			if n.parent == nil && use.property == "" {
				n.parent = r.nodeOf[use.object]
			}
		}
		children[n.parent] = append(children[n.parent], n)
	}
	r.nodes = children[nil]
	for next := 0; next < len(r.nodes); next++ {
		r.nodes = append(r.nodes, children[r.nodes[next]]...)
		delete(children, r.nodes[next])
	}
	for _, o := range models {
		if n := r.nodeOf[o]; children[n] != nil {
			for range models { // climb from a node under the cycle into it
				n = n.parent
			}
			r.Broken(n.place(), "it is its own ancestor, in a cycle")
			return
		}
	}
}

// placeNodes gives the model's nodes their children and their unanimated transforms.
func (r *reader) placeNodes() {
	top := -1
	if r.leftHanded {
		top = r.addNode(source.Node{Place: "GlobalSettings", Scale: []float64{-1, -1, -1}})
	}
	adopt := func(parent, child int) {
		if parent >= 0 {
			r.model.Nodes[parent].Children = append(r.model.Nodes[parent].Children, child)
		}
	}
	for _, n := range r.nodes {
		m, above := r.newMover(n, &take{}), top
		if r.Err != nil {
			return
		}
		if n.parent != nil {
			above = n.parent.index
		}
		if n.helper > 0 {
			r.model.Nodes[n.helper].Scale = new(m.helperScale(0))[:]
			adopt(above, n.helper)
			above = n.helper
		}
		adopt(above, n.index)
		rotation, _ := m.rotation(0)
		r.setTransform(n, m.translation(0), rotation, m.scale(0))
	}
}

// setTransform takes nodes parents first.
func (r *reader) setTransform(n *node, translation mgl64.Vec3, rotation mgl64.Quat, scale mgl64.Vec3) {
	to := &r.model.Nodes[n.index]
	to.Translation, to.Rotation, to.Scale = translation[:], new(rotation.V.Vec4(rotation.W))[:], scale[:]
	n.world = r.worldAbove(n).Mul4(compose(translation, rotation, scale))
}

// worldAbove is the space that a node's transform leads into.
func (r *reader) worldAbove(n *node) mgl64.Mat4 {
	switch {
	case n.parent == nil:
		return r.mirror()
	case n.helper > 0:
		scale := r.model.Nodes[n.helper].Scale
		return n.parent.world.Mul4(mgl64.Scale3D(scale[0], scale[1], scale[2]))
	}
	return n.parent.world
}

func (s *settings) mirror() mgl64.Mat4 {
	if s.leftHanded {
		return mgl64.Scale3D(-1, -1, -1)
	}
	return mgl64.Ident4()
}

// inMetres converts a transform between two spaces that are both in the file's units.
func (s *settings) inMetres(m mgl64.Mat4) mgl64.Mat4 {
	m.SetCol(3, m.Col(3).Vec3().Mul(s.metres).Vec4(1))
	return m
}

// inModelSpace converts a transform into the file's world.
func (s *settings) inModelSpace(m mgl64.Mat4) mgl64.Mat4 {
	return s.mirror().Mul4(s.upright.Mat4()).Mul4(s.inMetres(m))
}

func compose(translation mgl64.Vec3, rotation mgl64.Quat, scale mgl64.Vec3) mgl64.Mat4 {
	return mgl64.Translate3D(translation.Elem()).Mul4(rotation.Mat4()).Mul4(mgl64.Scale3D(scale.Elem()))
}
