package rig

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/gpu"
)

// mover is a node that the baked clips animate, with its twins: nodes that have the
// same place and keys. The first mover stands still.
type mover struct {
	node, parent int // in the scene, and among the movers; or -1
	depth        int
	rest         affine // in the world, with zero scales taken as 1
}

// mount ties a node to the nearest mover at or above it.
type mount struct {
	mover int
	// fixed takes the node's space to the mover's, and visible is that with zero scales taken as 1.
	fixed, visible affine
}

// movers sorts a model's nodes by what moves them.
type movers struct {
	all    []mover
	scene  *scene.Scene
	keys   map[int]hash.Hash // of each animated node's channels
	twins  map[string]int
	mounts map[int]*mount
}

// newMovers puts the still mover at home, which keeps numbers small for a far model.
func newMovers(model *pose.Model, home vec) *movers {
	m := &movers{all: []mover{{-1, -1, 0, shift(home)}}, scene: model.Scene, keys: map[int]hash.Hash{}, twins: map[string]int{}}
	m.mounts = map[int]*mount{-1: {0, shift(home.Mul(-1)), shift(home.Mul(-1))}}
	for clip := range model.Clips {
		for _, channel := range model.Moving(clip).Channels {
			if channel.Path == scene.Weights || !model.LeavesRest(&channel) {
				continue
			}
			if m.keys[channel.Node] == nil {
				m.keys[channel.Node] = sha256.New()
			}
			sum := m.keys[channel.Node]
			sum.Write(gpu.Bytes([]int{clip, int(channel.Path), int(channel.Interpolation), len(channel.Times)}))
			sum.Write(gpu.Bytes(channel.Times))
			sum.Write(gpu.Bytes(channel.Values))
		}
	}
	return m
}

func (m *movers) mountOf(index int) *mount {
	if known := m.mounts[index]; known != nil {
		return known
	}
	node := &m.scene.Nodes[index]
	above := m.mountOf(node.Parent)
	visible := above.visible.Mul4(local(node, vec{cmp.Or(node.Scale[0], 1), cmp.Or(node.Scale[1], 1), cmp.Or(node.Scale[2], 1)}))
	if m.keys[index] == nil {
		m.mounts[index] = &mount{above.mover, above.fixed.Mul4(local(node, node.Scale)), visible}
		return m.mounts[index]
	}
	key := fmt.Sprint(above.mover, [16]float64(above.fixed), node.Translation, node.Rotation, node.Scale, string(m.keys[index].Sum(nil)))
	if _, known := m.twins[key]; !known {
		added := mover{index, above.mover, m.all[above.mover].depth + 1, m.all[above.mover].rest.Mul4(visible)}
		if added.parent == 0 {
			added.parent = -1
		}
		m.twins[key], m.all = len(m.all), append(m.all, added)
	}
	m.mounts[index] = &mount{m.twins[key], mgl64.Ident4(), mgl64.Ident4()}
	return m.mounts[index]
}
