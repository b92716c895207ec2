package verify

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// partVertex names a vertex within its part.
type partVertex struct{ part, vertex int32 }

// extremeAxes point to the faces and the corners of a cube.
var extremeAxes = [...]Vec{{X: 1}, {Y: 1}, {Z: 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}

// extremeVertices returns the outermost vertices of each joint of each part, and
// the one that each morph target moves farthest. Errors of a joint's matrix grow
// outwards, so these few have the worst of them, or nearly.
func extremeVertices(s *scene.Scene) []partVertex {
	var extremes []partVertex
	known := map[*scene.Geometry][]int32{}
	for p, part := range s.Parts {
		if known[part.Geometry] == nil {
			known[part.Geometry] = extremesOf(part.Geometry)
		}
		for _, v := range known[part.Geometry] {
			extremes = append(extremes, partVertex{int32(p), v})
		}
	}
	return extremes
}

func extremesOf(g *scene.Geometry) []int32 {
	type best struct {
		vertex int32
		reach  float64
	}
	byJoint := map[uint16]*[2 * len(extremeAxes)]best{}
	for v := range g.Vertices {
		var joint uint16
		if g.Influences > 0 {
			joint = g.Joints[v*g.Influences]
		}
		found, seen := byJoint[joint]
		if !seen {
			found = new([2 * len(extremeAxes)]best)
			byJoint[joint] = found
		}
		position := vecAt(g.Positions, 3, v)
		for i := range found {
			if reach := float64(i%2*2-1) * position.dot(extremeAxes[i/2]); !seen || reach > found[i].reach {
				found[i] = best{int32(v), reach}
			}
		}
	}
	var vertices []int32
	for _, found := range byJoint {
		for _, extreme := range found {
			vertices = append(vertices, extreme.vertex)
		}
	}
	for _, target := range g.Targets {
		var farthest best
		for v := range len(target.Positions) / 3 {
			if reach := vecAt(target.Positions, 3, v).taxicab(); reach > farthest.reach {
				farthest = best{int32(v), reach}
			}
		}
		vertices = append(vertices, farthest.vertex)
	}
	slices.Sort(vertices)
	return slices.Compact(vertices)
}

// roundingIn bounds what float32 does to any position of a pose: twice the bound
// of the extremes, which leaves room for vertices that share other joints.
func (c *Checker) roundingIn(pose *Pose) (err float64) {
	for _, at := range c.extremes() {
		err = max(err, pose.Vertex(int(at.part), int(at.vertex)).positionErr)
	}
	return 2 * err
}
