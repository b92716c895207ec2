package scene

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/retarget"
)

func quatOf(q [4]float64) mgl64.Quat { return mgl64.Quat{W: q[3], V: mgl64.Vec3(q[:3])} }

func arrayOf(q mgl64.Quat) [4]float64 { return [4]float64{q.V[0], q.V[1], q.V[2], q.W} }

// Split returns a node with a translation, a rotation and a scale in place of any matrix.
func (n Node) Split() Node {
	if n.Matrix != nil {
		n.Translation, n.Rotation, n.Scale = affineOf(n.Matrix[:]).decompose()
		n.Matrix = nil
	}
	return n
}

// bindSkeleton returns the nodes as they were when the skins were bound. Files are often
// saved in another pose.
func (l *loader) bindSkeleton(carrying map[int]bool) *retarget.Skeleton {
	s := l.scene
	skeleton := &retarget.Skeleton{Order: parentsFirst(s.Nodes)}
	for i, node := range s.Nodes {
		node = node.Split()
		skeleton.Nodes = append(skeleton.Nodes, retarget.Node{
			Name: node.Name, Parent: node.Parent, Translation: node.Translation, Rotation: quatOf(node.Rotation),
			Scale: mgl64.Vec3{cmp.Or(node.Scale[0], 1), cmp.Or(node.Scale[1], 1), cmp.Or(node.Scale[2], 1)},
			Draws: l.Nodes[i].Mesh != nil, Carries: carrying[i], Saved: s.Nodes[i].restTransform().matrix(),
		})
	}
	for _, skin := range s.Skins {
		binds := map[int]mgl64.Mat4{}
		for j, node := range skin.Joints {
			binds[node], skeleton.Nodes[node].Joint = skin.InverseBind[j], true
		}
		for _, index := range skeleton.Order {
			own, isJoint := binds[index]
			if above, bound := binds[s.Nodes[index].Parent]; isJoint && bound && bindTo(&skeleton.Nodes[index], above, own) {
				skeleton.Bound = true
			} else if isJoint && bound {
				delete(binds, index)
			}
		}
	}
	return skeleton
}

// bindTo puts a joint where its inverse bind matrix and its parent's say. It reports false
// for matrices that say nothing, as exporters write for joints without vertices.
func bindTo(node *retarget.Node, above, own mgl64.Mat4) bool {
	const rounding, mostGrowth = 1e-4, 2
	local := above.Mul4(retarget.Inverse(own))
	translation, rotation, scale := affineOf(local[:]).decompose()
	moved := translation.minus(vector(node.Translation)).length() > rounding*node.Translation.Len()
	for axis, size := range scale {
		if growth := size / node.Scale[axis]; !(growth > 1.0/mostGrowth && growth < mostGrowth) || size < 0 || moved && own == mgl64.Ident4() {
			return false
		}
	}
	if moved {
		node.Translation = mgl64.Vec3(translation)
	}
	if math.Abs(quatOf(rotation).Dot(node.Rotation)) < 1-rounding*rounding {
		node.Rotation = quatOf(rotation)
	}
	return true
}

// carriers marks the nodes that vertices follow. Those of meshes that are not baked count
// too, unless they are broken, so that the choice of meshes does not change a motion.
func (l *loader) carriers() map[int]bool {
	s, carrying := l.scene, map[int]bool{}
	parts := s.Parts
	if len(l.options.Nodes)+len(l.options.ExcludeNodes) > 0 {
		whole := &loader{input: l.input, options: Options{Scene: l.options.Scene}, scene: &Scene{Nodes: s.Nodes}, geometries: maps.Clone(l.geometries)}
		warnings, allowance := slices.Clip(l.Warnings), l.Disk.Allowance
		if whole.readParts(); l.Err == nil {
			parts = whole.scene.Parts
		}
		l.Err, l.Warnings, l.Disk.Allowance = nil, warnings, allowance
	}
	for _, part := range parts {
		for i := 0; part.Skin >= 0 && i < len(part.Joints); i++ {
			if part.Weights[i] > 0 {
				carrying[s.Skins[part.Skin].Joints[part.Joints[i]]] = true
			}
		}
		carrying[part.Node] = carrying[part.Node] || part.Skin < 0
	}
	return carrying
}

// markMotion marks the nodes whose keys leave their translation or their scale.
func markMotion(skeleton *retarget.Skeleton, clips []Clip) {
	const slack = 0.01
	for _, clip := range clips {
		for _, channel := range clip.Channels {
			node := &skeleton.Nodes[channel.Node]
			for key := 0; key < len(channel.Times) && (channel.Path == Translation || channel.Path == Scale); key++ {
				leaves := func(rest mgl64.Vec3) bool {
					return vectorAt(channel.value(key), 3, 0).minus(vector(rest)).length() > slack*rest.Len()
				}
				node.Slides = node.Slides || channel.Path == Translation && leaves(node.Translation)
				node.Swells = node.Swells || channel.Path == Scale && leaves(node.Scale)
			}
		}
	}
}

// value returns one key's value, without a spline's tangents.
func (c *Channel) value(key int) []float32 {
	if c.Interpolation == CubicSpline {
		key = 3*key + 1
	}
	return c.Values[key*c.Width:][:c.Width]
}

// firstPose returns a node's transform in the world at a clip's first keys.
func firstPose(nodes []Node, tracks clipTracks, node int) mgl64.Mat4 {
	world := identity
	for ; node >= 0; node = nodes[node].Parent {
		keys := tracks.of(nodes, node)
		rotation, _ := unitQuaternion(keys[Rotation].value(0))
		local := compose(vectorAt(keys[Translation].value(0), 3, 0), rotation, vectorAt(keys[Scale].value(0), 3, 0)).withoutZeroScales()
		world = local.times(world)
	}
	return world.matrix()
}

// clipTracks has a clip's channels by their node and path.
type clipTracks map[[2]int]Channel

func tracksOf(clip *Clip) clipTracks {
	tracks := clipTracks{}
	for _, channel := range clip.Channels {
		tracks[[2]int{channel.Node, int(channel.Path)}] = channel
	}
	return tracks
}

func (t clipTracks) has(node int, path Path) bool { return t[[2]int{node, int(path)}].Times != nil }

// of returns a node's translation, rotation and scale. What has no keys gets one, at rest.
func (t clipTracks) of(nodes []Node, node int) (channels [3]Channel) {
	rest := nodes[node].Split()
	for path, value := range [...][]float64{rest.Translation[:], rest.Rotation[:], rest.Scale[:]} {
		if channels[path] = t[[2]int{node, path}]; channels[path].Times != nil {
			continue
		}
		channels[path] = Channel{Node: node, Path: Path(path), Interpolation: Linear, Times: []float32{0}, Width: len(value)}
		for _, v := range value {
			channels[path].Values = append(channels[path].Values, float32(v))
		}
	}
	return channels
}
