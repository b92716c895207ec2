// Package retarget works out how the keys of one skeleton move another, by comparing
// their names and their bind poses. docs/clips.md has the rules.
package retarget

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

type (
	vec    = mgl64.Vec3
	quat   = mgl64.Quat
	matrix = mgl64.Mat4
)

// Node is one node of either file, in its bind pose. No scale is 0.
type Node struct {
	Name               string
	Parent             int
	Translation, Scale vec
	Rotation           quat
	Saved              matrix // its transform in the file, which it keeps while nothing drives it
	// Joint is set for those of a skin, Carries where vertices follow the node itself, and Draws for a mesh.
	Joint, Carries, Draws bool
	// Some clip has keys for a Keyed node. They take one that Slides or Swells away from
	// its translation or its scale.
	Keyed, Slides, Swells bool
}

// Skeleton is the nodes of a file.
type Skeleton struct {
	Nodes []Node
	Order []int // parents first
	// Bound tells that a skin gave the rotations. Otherwise they may be any pose.
	Bound bool

	world []matrix
	turns []quat // in the world
}

func (n *Node) local() matrix {
	return mgl64.Translate3D(n.Translation.Elem()).Mul4(n.Rotation.Mat4()).Mul4(mgl64.Scale3D(n.Scale.Elem()))
}

func (s *Skeleton) pose() {
	s.world, s.turns = make([]matrix, len(s.Nodes)), make([]quat, len(s.Nodes))
	for _, i := range s.Order {
		node := &s.Nodes[i]
		if s.world[i], s.turns[i] = node.local(), node.Rotation; node.Parent >= 0 {
			s.world[i], s.turns[i] = s.world[node.Parent].Mul4(s.world[i]), s.turns[node.Parent].Mul(node.Rotation)
		}
	}
}

// between returns the nodes below an ancestor, which may be -1, and above a node, from the top.
func (s *Skeleton) between(ancestor, node int) []int {
	if parent := s.Nodes[node].Parent; parent != ancestor {
		return append(s.between(ancestor, parent), parent)
	}
	return nil
}

func (s *Skeleton) product(nodes []int) matrix {
	product := mgl64.Ident4()
	for _, node := range nodes {
		product = product.Mul4(s.Nodes[node].local())
	}
	return product
}

func (s *Skeleton) savedProduct(nodes []int) matrix {
	product := mgl64.Ident4()
	for _, node := range nodes {
		product = product.Mul4(s.Nodes[node].Saved)
	}
	return product
}

func (s *Skeleton) place(node int) vec { return originOf(s.world[node]) }

func originOf(m matrix) vec { return m.Col(3).Vec3() }

func sizeOf(m matrix) float64 { return math.Cbrt(math.Abs(m.Mat3().Det())) }

// similarity is a transform that keeps shapes.
type similarity struct {
	shift vec
	turn  quat
	size  float64
}

func (s similarity) matrix() matrix {
	return (&Node{Translation: s.shift, Rotation: s.turn, Scale: vec{s.size, s.size, s.size}}).local()
}

func (s similarity) point(p vec) vec { return s.turn.Rotate(p).Mul(s.size).Add(s.shift) }

// similarityOf reports false for a transform that stretches, shears or mirrors.
func similarityOf(m matrix) (s similarity, keepsShapes bool) {
	const slack = 2e-3
	s = similarity{shift: originOf(m), size: sizeOf(m)}
	linear := m.Mat3().Mul(1 / s.size)
	s.turn = mgl64.Mat4ToQuat(linear.Mat4()).Normalize()
	return s, s.turn.Mat4().Mat3().ApproxFuncEqual(linear, func(a, b float64) bool { return math.Abs(a-b) <= slack })
}

// Inverse is for transforms in any units. The library's takes a small determinant for none.
func Inverse(m matrix) matrix {
	size := 1 / sizeOf(m)
	even := mgl64.Scale3D(size, size, size)
	return even.Mul4(m).Inv().Mul4(even)
}

const degree = math.Pi / 180

func angleOf(q quat) float64 { return 2 * math.Atan2(q.V.Len(), math.Abs(q.W)) }

func angleApart(a, b quat) float64 { return angleOf(a.Conjugate().Mul(b)) }

func angleBetween(a, b vec) float64 { return math.Atan2(a.Cross(b).Len(), a.Dot(b)) }

// arrow is a direction that should be turned to another. Its weight is a length.
type arrow struct {
	from, to vec
	weight   float64
}

// misfit returns the mean angle that a turn leaves.
func misfit(turn quat, arrows []arrow) float64 {
	sum, weights := 0.0, 0.0
	for _, a := range arrows {
		sum, weights = sum+a.weight*angleBetween(turn.Rotate(a.from), a.to), weights+a.weight
	}
	return sum / weights
}

// swing returns the turn that fits the arrows best. Where they leave it open, as one
// arrow does, it stays as near to the start as it can.
func swing(turn quat, arrows []arrow) quat {
	const mostSteps, settled = 500, 1e-9
	for range mostSteps {
		torque, weights := vec{}, 0.0
		for _, a := range arrows {
			torque, weights = torque.Add(turn.Rotate(a.from).Normalize().Cross(a.to.Normalize()).Mul(a.weight)), weights+a.weight
		}
		angle := torque.Len() / weights
		if angle < settled {
			break
		}
		turn = mgl64.QuatRotate(angle, torque.Normalize()).Mul(turn).Normalize()
	}
	return turn
}

// rightAngles returns the 24 turns that take axes to axes.
func rightAngles() (turns []quat) {
	axes := []vec{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}
	for _, x := range axes {
		for _, y := range axes {
			if x.Dot(y) == 0 {
				turns = append(turns, mgl64.Mat4ToQuat(mgl64.Mat3FromCols(x, y, x.Cross(y)).Mat4()))
			}
		}
	}
	return turns
}
