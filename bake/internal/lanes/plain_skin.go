package lanes

import "math"

// In the plain loops every product is converted, since Go would otherwise fuse it with
// a sum on some processors, and sums keep the order of the assembly.

// The numbers of skin.wgsl and shared/affine.wgsl.
const (
	trace                   = 1e-18
	leastSquare, leastEntry = 2e-38, 1e-32
	flatnessSquared         = 1e-8
)

// vec is a struct, which stays in registers as an array would not.
type vec struct{ x, y, z float32 }

func (v *Vectors) at(i int) vec     { return vec{v[0][i], v[1][i], v[2][i]} }
func (v *Vectors) set(i int, p vec) { v[0][i], v[1][i], v[2][i] = p.x, p.y, p.z }

func (a vec) dot(b vec) float32   { return float32(a.x*b.x) + float32(a.y*b.y) + float32(a.z*b.z) }
func (a vec) plus(b vec) vec      { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) minus(b vec) vec     { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) times(f float32) vec { return vec{float32(a.x * f), float32(a.y * f), float32(a.z * f)} }

func (a vec) cross(b vec) vec {
	return vec{float32(a.y*b.z) - float32(a.z*b.y), float32(a.z*b.x) - float32(a.x*b.z), float32(a.x*b.y) - float32(a.y*b.x)}
}

// largest returns the greatest of some size and those of the components.
func (a vec) largest(size float32) float32 {
	const sizeBits = math.MaxInt32 // which sort as the sizes do
	return math.Float32frombits(max(math.Float32bits(size), math.Float32bits(a.x)&sizeBits, math.Float32bits(a.y)&sizeBits, math.Float32bits(a.z)&sizeBits))
}

func (a vec) inverseLength() float32 { return 1 / sqrt(a.dot(a)+leastSquare) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
func abs(v float32) float32  { return math.Float32frombits(math.Float32bits(v) & math.MaxInt32) }

func negatedIf(negate bool, v float32) float32 {
	if negate {
		return -v
	}
	return v
}

// nextBlock splits off the joints of one block.
func nextBlock(joints []blockJoint) (block, rest []blockJoint) {
	count := 1
	for joints[count-1].last == 0 {
		count++
	}
	return joints[:count], joints[count:]
}

// blend returns the rows and the translation of a vertex's matrix. A sum that starts at
// +0 is not changed by a product with no weight, so this may skip those.
func blend(block []blockJoint, vertex int, palette []Matrix) (x, y, z, move vec) {
	for j := range block {
		if weight := block[j].weights[uint(vertex)%blockSize]; weight != 0 {
			m := &palette[block[j].entry]
			x = x.plus(vec{m[0][0], m[0][1], m[0][2]}.times(weight))
			y = y.plus(vec{m[1][0], m[1][1], m[1][2]}.times(weight))
			z = z.plus(vec{m[2][0], m[2][1], m[2][2]}.times(weight))
			move = move.plus(vec{m[0][3], m[1][3], m[2][3]}.times(weight))
		}
	}
	return x, y, z, move
}

func skinPositions(out, in *Vectors, joints []blockJoint, palette []Matrix) {
	var block []blockJoint
	for i := range Size {
		if i%blockSize == 0 {
			block, joints = nextBlock(joints)
		}
		x, y, z, move := blend(block, i, palette)
		p := in.at(i)
		out.set(i, vec{x.dot(p), y.dot(p), z.dot(p)}.plus(move))
	}
}

// skinSurface also turns directions. A trace of the source's remains of one whose matrix is zero.
func skinSurface(out, in, source *surface, joints []blockJoint, palette []Matrix, tangents bool) {
	var block []blockJoint
	for i := range Size {
		if i%blockSize == 0 {
			block, joints = nextBlock(joints)
		}
		x, y, z, move := blend(block, i, palette)
		p, n := in.position.at(i), in.normal.at(i)
		out.position.set(i, vec{x.dot(p), y.dot(p), z.dot(p)}.plus(move))

		level := 1 / x.largest(y.largest(z.largest(leastEntry)))
		x, y, z = x.times(level), y.times(level), z.times(level)
		if tangents {
			t := in.tangent.at(i)
			t = vec{x.dot(t), y.dot(t), z.dot(t)}.plus(source.tangent.at(i).times(trace))
			out.tangent.set(i, t.times(t.inverseLength()))
		}
		yz, zx, xy := y.cross(z), z.cross(x), x.cross(y)
		normal := vec{yz.dot(n), zx.dot(n), xy.dot(n)}.plus(source.normal.at(i).times(trace))
		volume, cofactors := xy.dot(z), yz.dot(yz)+zx.dot(zx)+xy.dot(xy)
		mirrored := volume*abs(volume) < cofactors*-flatnessSquared
		out.normal.set(i, normal.times(negatedIf(mirrored, normal.inverseLength())))
	}
}
