package rig

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// maxJoints keeps one moment's samples within 4 MiB.
const maxJoints = 1 << 16

// joint is one stored transform: a mover, and a space of the mesh that it carries.
type joint struct {
	mover, parent int
	bind          affine // from the mesh's space to the mover's
	// The box round its vertices has its centre at pivot. axes has the directions of
	// its edges, and half their half lengths.
	pivot, half, hinge vec
	axes               mgl64.Mat3
	bare               bool // it has no vertices, and is there for crossfades or a socket
}

// skeleton is the joints that matter to a model's vertices.
type skeleton struct {
	*pose.Model
	movers *movers
	size   float64 // the diagonal at rest
	home   vec
	joints []joint // parents first
	// jointOf has the joint of each entry of the palette, or -1. The vertices of a
	// rigid part are folded into its joint's space by a matrix.
	jointOf []int
	folds   map[int]affine // by entry
	sockets []socket
	flat    bool // it is too deep to keep its parents
}

// socket is a node that has a joint to itself, whose box is round the node.
type socket struct {
	mover, joint int
	offset       affine // from the node's space to the mesh's
}

func newSkeleton(model *pose.Model) (*skeleton, error) {
	rest := model.RestBox()
	s := &skeleton{Model: model, size: rest.Diagonal(), folds: map[int]affine{}}
	const farInDiagonals = 8
	if centre := (&box{rest.Min, rest.Max}).centre(); centre.Len() > farInDiagonals*s.size {
		s.home = centre
	}
	s.movers = newMovers(model, s.home)
	byMover := s.shareJoints()
	s.flat = slices.ContainsFunc(s.movers.all, func(m mover) bool { return m.depth > vat.MaxRigAncestors+1 })
	s.order(byMover)
	if len(s.joints) > maxJoints {
		return nil, fault.Input.Errorf("the model has %d joints and parts that move on their own, and a rig holds %d; use ‹mode› vertex", len(s.joints), maxJoints)
	}
	s.measure()
	return s, nil
}

// eachInfluence visits each vertex once for each entry of the palette that moves it.
func (s *skeleton) eachInfluence(visit func(part, vertex, entry int)) {
	for p, part := range s.Scene.Parts {
		for v := range part.Vertices {
			for k := range max(part.Influences, 1) {
				if entry, weight := s.Influence(p, v, k); weight > 0 {
					visit(p, v, entry)
				}
			}
		}
	}
}

// shareJoints returns the binds of each mover's joints, and numbers entries within them.
func (s *skeleton) shareJoints() map[int][]affine {
	used := slices.Repeat([]box{emptyBox()}, len(s.Palette.Entries))
	s.eachInfluence(func(part, vertex, entry int) { used[entry].add(vecAt(s.Scene.Parts[part].Positions, 3, vertex)) })
	s.jointOf = slices.Repeat([]int{-1}, len(used))
	binds := map[int][]affine{}
	// Skins come first, since a rigid part can join any joint of its mover.
	for _, rigid := range []bool{false, true} {
		for i, entry := range s.Palette.Entries {
			if used[i].isEmpty() || rigid != (s.Scene.Parts[entry.Part].Skin < 0) {
				continue
			}
			at := s.movers.mountOf(entry.Node)
			bind, known := at.fixed.Mul4(*entry.InverseBind), binds[at.mover]
			if rigid {
				s.jointOf[i], binds[at.mover] = s.host(at.mover, known)
				undo, _ := inverse(binds[at.mover][s.jointOf[i]])
				s.folds[i] = undo.Mul4(bind)
			} else if s.jointOf[i] = s.alike(at.mover, known, bind, &used[i]); s.jointOf[i] < 0 {
				s.jointOf[i], binds[at.mover] = len(known), append(known, bind)
			}
		}
	}
	for _, named := range s.Scene.Sockets {
		at := s.movers.mountOf(named.Node)
		_, own := s.host(at.mover, nil)
		undo, _ := inverse(own[0])
		s.sockets, binds[at.mover] = append(s.sockets, socket{at.mover, len(binds[at.mover]), undo.Mul4(at.fixed)}), append(binds[at.mover], own[0])
	}
	return binds
}

// alike returns the bind that puts a box where another does, but for rounding, or -1.
func (s *skeleton) alike(mover int, binds []affine, bind affine, vertices *box) int {
	const rounding, mostTried = 3e-6, 8
	return slices.IndexFunc(binds[:min(len(binds), mostTried)], func(other affine) bool {
		gap := s.movers.all[mover].rest.Mul4(bind.Sub(other))
		return point(gap, vertices.centre()).Len()+largestStretch(gap.Mat3())*vertices.half().Len() <= rounding*s.size
	})
}

// host returns a bind that can be undone, which it adds if the first and last cannot.
// One that it adds has the mesh in its rest pose.
func (s *skeleton) host(mover int, binds []affine) (int, []affine) {
	for _, i := range []int{0, len(binds) - 1} {
		if len(binds) > 0 {
			if _, ok := inverse(binds[i]); ok {
				return i, binds
			}
		}
	}
	undo, _ := inverse(shift(s.home.Mul(-1)).Mul4(s.movers.all[mover].rest))
	return len(binds), append(binds, undo)
}

// order lists the joints, with a bare one for each mover that only carries others.
func (s *skeleton) order(binds map[int][]affine) {
	first := map[int]int{-1: -1}
	for i, mover := range s.movers.all { // parents come first
		own := binds[i]
		bare := own == nil && i > 0 && !s.flat
		if bare {
			_, own = s.host(i, nil)
		}
		first[i] = len(s.joints)
		for _, bind := range own {
			added := joint{mover: i, parent: first[mover.parent], bind: bind, bare: bare}
			if s.flat {
				added.parent = -1
			}
			s.joints = append(s.joints, added)
		}
	}
	for i := range s.sockets {
		s.sockets[i].joint += first[s.sockets[i].mover]
		s.joints[s.sockets[i].joint].bare = true
	}
	for i, entry := range s.Palette.Entries {
		if s.jointOf[i] >= 0 {
			s.jointOf[i] += first[s.movers.mountOf(entry.Node).mover]
		}
	}
}

// inMesh returns a vertex's position in the mesh, given where the bind pose has it.
func (s *skeleton) inMesh(entry int, bound vec) vec {
	if fold, rigid := s.folds[entry]; rigid {
		return point(fold, bound)
	}
	return bound
}

// measure finds each joint's box, along the mesh's axes or the node's, whichever is smaller.
func (s *skeleton) measure() {
	bound := s.Scene.BindPose().Positions
	boxes := slices.Repeat([][2]box{{emptyBox(), emptyBox()}}, len(s.joints))
	turns := make([]mgl64.Mat3, len(s.joints))
	for j := range s.joints {
		turns[j] = rotationIn(s.joints[j].bind.Mat3())
	}
	s.eachInfluence(func(part, vertex, entry int) {
		j, p := s.jointOf[entry], s.inMesh(entry, vecAt(bound, 3, s.Scene.Parts[part].Offset+vertex))
		boxes[j][0].add(p)
		boxes[j][1].add(turns[j].Mul3x1(p))
	})
	for j := range s.joints {
		joint, extent := &s.joints[j], &boxes[j][0]
		undo, undone := inverse(joint.bind)
		joint.axes, joint.hinge = mgl64.Ident3(), undo.Col(3).Vec3()
		if joint.bare {
			// It swings all that it carries.
			const shareOfSize = 0.1
			reach := shareOfSize * s.size / cmp.Or(largestStretch(s.movers.all[joint.mover].rest.Mul4(joint.bind).Mat3()), 1)
			joint.pivot, joint.half = joint.hinge, vec{reach, reach, reach}
			continue
		}
		if turned := &boxes[j][1]; turned.half().Len() < extent.half().Len() {
			joint.axes, extent = turns[j].Transpose(), turned
		}
		centre := floats(joint.axes.Mul3x1(extent.centre()))
		if joint.pivot, joint.half = vecAt(centre[:], 3, 0), extent.half(); !undone {
			joint.hinge = joint.pivot
		}
	}
	for _, socket := range s.sockets {
		origin := floats(socket.offset.Col(3).Vec3())
		s.joints[socket.joint].pivot = vecAt(origin[:], 3, 0)
	}
}
