package scene

import (
	"cmp"
	"context"
	"slices"

	"github.com/vatbake/vatbake/internal/parallel"
)

// Pose holds a value for each vertex of each part, from Part.Offset on.
type Pose struct {
	Positions []float32 // 3 a vertex
	Normals   []float32 // 3 a vertex, unit length
	Tangents  []float32 // 4 a vertex; nil if no part has any, zero for parts without
}

// RestPose returns the unanimated pose in world space: skinned, at the default
// morph weights, with zero scales taken as 1. Mirrored parts have tangent w negated.
func (s *Scene) RestPose() *Pose { return s.pose(s.restTransforms()) }

// BindPose returns each part's geometry in its own space, at the default morph
// weights. Tangent w is negated for the parts that RestPose mirrors.
func (s *Scene) BindPose() *Pose { return s.pose(nil) }

// MirroredAtRest reports for each part whether RestPose turns it inside out, so
// that the playback mesh reverses its winding. A skinned part goes by the
// heaviest joint of most of its vertices.
func (s *Scene) MirroredAtRest() []bool {
	rest, mirrored := s.restTransforms(), make([]bool, len(s.Parts))
	for i := range s.Parts {
		part := &s.Parts[i]
		palette := rest.palette(part)
		if part.Skin < 0 {
			mirrored[i] = palette[0].determinant() < 0
			continue
		}
		votes := 0
		for vertex := range part.Vertices {
			if palette[part.Joints[vertex*part.Influences]].determinant() < 0 {
				votes++
			}
		}
		mirrored[i] = 2*votes > part.Vertices
	}
	return mirrored
}

// restTransforms holds the unanimated transforms of nodes and of skins' joints.
type restTransforms struct {
	world []affine
	skins [][]affine
}

func (s *Scene) restTransforms() *restTransforms {
	rest := &restTransforms{make([]affine, len(s.Nodes)), make([][]affine, len(s.Skins))}
	for _, i := range parentsFirst(s.Nodes) {
		if rest.world[i] = s.Nodes[i].restTransform(); s.Nodes[i].Parent >= 0 {
			rest.world[i] = rest.world[s.Nodes[i].Parent].times(rest.world[i])
		}
	}
	for i, skin := range s.Skins {
		rest.skins[i] = make([]affine, len(skin.Joints))
		for j, node := range skin.Joints {
			rest.skins[i][j] = rest.world[node].times(affineOf(skin.InverseBind[j][:]))
		}
	}
	return rest
}

func (n *Node) restTransform() affine {
	if n.Matrix != nil {
		return affineOf(n.Matrix[:]).withoutZeroScales()
	}
	return compose(n.Translation, n.Rotation, vector{cmp.Or(n.Scale[0], 1), cmp.Or(n.Scale[1], 1), cmp.Or(n.Scale[2], 1)})
}

// palette returns a skinned part's joint transforms, or a rigid part's only one.
func (r *restTransforms) palette(part *Part) []affine {
	switch {
	case r == nil:
		return nil
	case part.Skin >= 0:
		return r.skins[part.Skin]
	default:
		return []affine{r.world[part.Node].times(affineOf(part.Placement[:]).withoutZeroScales())}
	}
}

// checkRestPose refuses transforms whose product no GPU could hold.
func (l *loader) checkRestPose() {
	for i, world := range l.scene.restTransforms().world {
		if matrix := world.matrix(); slices.ContainsFunc(matrix[:], overflows) {
			l.Failf("%s: its world transform overflows 32-bit floats; correct its scale or its ancestors'", l.Nodes[i].Place)
		}
	}
}

// pose morphs every part, and transforms it unless rest is nil.
func (s *Scene) pose(rest *restTransforms) *Pose {
	const batchSize = 8192 // vertices: about half a millisecond of work
	pose := &Pose{Positions: make([]float32, 3*s.Vertices()), Normals: make([]float32, 3*s.Vertices())}
	if slices.ContainsFunc(s.Parts, func(part Part) bool { return part.Tangents != nil }) {
		pose.Tangents = make([]float32, 4*s.Vertices())
	}
	var batches []func()
	for i, mirrored := range s.MirroredAtRest() {
		part := &s.Parts[i]
		p := &poser{Part: part, palette: rest.palette(part), mirrored: mirrored}
		for target, weight := range s.Nodes[part.Node].Weights {
			if weight != 0 {
				p.morphs = append(p.morphs, morph{&part.Targets[target], weight})
			}
		}
		for first := 0; first < part.Vertices; first += batchSize {
			batches = append(batches, func() {
				for vertex := first; vertex < min(first+batchSize, part.Vertices); vertex++ {
					p.place(pose, vertex)
				}
			})
		}
	}
	_ = parallel.For(context.Background(), len(batches), func(i int) error { // no batch fails
		batches[i]()
		return nil
	})
	return pose
}

// poser places the vertices of one part.
type poser struct {
	*Part
	palette  []affine // nil leaves vertices in the part's own space
	morphs   []morph
	mirrored bool
}

type morph struct {
	*Target
	weight float64
}

func (m morph) add(v vector, offsets []float32, vertex int) vector {
	if offsets == nil {
		return v
	}
	return v.plus(vectorAt(offsets, 3, vertex).times(m.weight))
}

func (p *poser) place(pose *Pose, vertex int) {
	baseNormal := vectorAt(p.Normals, 3, vertex)
	position, normal, tangent := vectorAt(p.Positions, 3, vertex), baseNormal, vector{}
	if p.Tangents != nil {
		tangent = vectorAt(p.Tangents, 4, vertex)
	}
	for _, m := range p.morphs {
		position, normal, tangent = m.add(position, m.Positions, vertex), m.add(normal, m.Normals, vertex), m.add(tangent, m.Tangents, vertex)
	}
	if p.palette != nil {
		transform := p.transform(vertex)
		position, normal, tangent = transform.point(position), transform.normal(normal), transform.direction(tangent)
	}
	out := p.Offset + vertex
	position.store(pose.Positions, 3, out)
	normal = normal.unitOr(baseNormal)
	normal.store(pose.Normals, 3, out)
	if p.Tangents != nil {
		tangent.unitOr(normal.perpendicular()).store(pose.Tangents, 4, out)
		if pose.Tangents[4*out+3] = p.Tangents[4*vertex+3]; p.mirrored {
			pose.Tangents[4*out+3] *= -1
		}
	}
}

func (p *poser) transform(vertex int) (blend affine) {
	if p.Skin < 0 {
		return p.palette[0]
	}
	sum := 0.0
	weights := p.Weights[vertex*p.Influences:][:p.Influences]
	for _, weight := range weights {
		sum += float64(weight) // 1 but for rounding, which shows far from the origin
	}
	for i, stored := range weights {
		joint, weight := &p.palette[p.Joints[vertex*p.Influences+i]], float64(stored)/sum
		for column := range blend {
			to, from := &blend[column], &joint[column]
			to[0], to[1], to[2] = to[0]+weight*from[0], to[1]+weight*from[1], to[2]+weight*from[2]
		}
	}
	return blend
}
