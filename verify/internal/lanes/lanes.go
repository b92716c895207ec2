// Package lanes is the arithmetic of the check, in float64, on many vertices at once.
// It runs as AVX2 where the processor has that, and otherwise as plain Go.
package lanes

import "slices"

//go:generate go run ./generate -out lanes_amd64.s -stubs stubs_amd64.go -pkg lanes

const (
	// Width is the vertices of a block, which share a vector register.
	Width = 4
	// Size is the most vertices of a batch. All that one needs stays in a core's first cache.
	Size = 128
)

// Lane has a number for each vertex of a batch.
type Lane [Size]float64

// Vectors has a point or a direction for each vertex of a batch.
type Vectors struct{ X, Y, Z Lane }

// Surface is a batch of vertices.
type Surface struct {
	Position, Normal, Tangent Vectors
	// Slack is set by Pose, to what the joints' errors may do to each position.
	Slack Lane
}

// Errors are differences of positions.
type Errors struct {
	Vectors
	Length Lane
}

// Joint is a transform: the images of the three axes and of the origin. Then come the
// most that it stretches a vector, its error for each unit of length, and that of its origin.
type Joint [15]float64

// term is one joint's weights in the vertices of a block.
type term struct {
	weights [Width]float64
	joint   uint32
	// last is 0 but for a block's last term. There it counts the blocks that have
	// these very terms, as those of a rigid part do.
	last uint32
}

// Skin is the joints and weights of a batch.
type Skin struct {
	terms          []term
	blocks, joints int // it uses joints below this
}

// Influence is a joint's share in a vertex.
type Influence struct {
	Joint  int
	Weight float64
}

// NewSkin takes the influences of each of count vertices. The last vertex also fills
// the rest of its block.
func NewSkin(count int, influences func(vertex int) []Influence) *Skin {
	s, previous := &Skin{blocks: blocksOf(count)}, 0
	for block := range s.blocks {
		first := len(s.terms)
		for lane := range Width {
			for _, influence := range influences(min(block*Width+lane, count-1)) {
				at := first
				for at < len(s.terms) && s.terms[at].joint != uint32(influence.Joint) {
					at++
				}
				if at == len(s.terms) {
					s.terms, s.joints = append(s.terms, term{joint: uint32(influence.Joint)}), max(s.joints, int(uint32(influence.Joint))+1)
				}
				s.terms[at].weights[lane] += influence.Weight
			}
		}
		if first == len(s.terms) {
			s.terms, s.joints = append(s.terms, term{}), max(s.joints, 1)
		}
		sameAs := func(a, b term) bool { return a.weights == b.weights && a.joint == b.joint }
		if slices.EqualFunc(s.terms[previous:first], s.terms[first:], sameAs) {
			s.terms = s.terms[:first]
		} else {
			previous = first
		}
		s.terms[len(s.terms)-1].last++
	}
	return s
}

func blocksOf(count int) int { return (min(count, Size) + Width - 1) / Width }

// Pad copies the last of count vertices to the rest of its block. The functions below
// need that of their inputs, and keep it so in their results.
func (v *Vectors) Pad(count int) {
	for i := count; i%Width != 0; i++ {
		v.X[i], v.Y[i], v.Z[i] = v.X[count-1], v.Y[count-1], v.Z[count-1]
	}
}

// Place skins positions.
func (s *Skin) Place(out, in *Vectors, joints []Joint) { place(out, in, s, joints[:s.joints]) }

// Pose skins positions, normals and perhaps tangents, and returns the largest slack.
// Directions are not made unit length. One that the joints' errors could all but
// erase is zero.
func (s *Skin) Pose(out, in *Surface, joints []Joint, tangents bool) float64 {
	return pose(out, in, s, joints[:s.joints], tangents)
}

// A direction is firm if it comes out firmness times as long as the error of its
// joints. leastShare of their stretch stands in for the errors of morphs.
const firmness, leastShare, leastSquare = 16, 1e-4, 1e-50

// Compare sets out to base + from + (to - from) * mix - truth. It returns the largest
// length, and the sum of their squares, which alone shows a NaN.
func Compare(count int, out *Errors, base, from, to *Vectors, mix float64, truth *Vectors) (most, squares float64) {
	most, squares = compare(blocksOf(count), out, base, from, to, mix, truth)
	last := out.Length[count-1]
	return most, max(squares-float64(-count&(Width-1))*last*last, 0)
}

// Chords sets out to the squared distances between directions, once they have unit
// length. It returns the largest, and their sum, which is NaN if a direction is zero.
func Chords(count int, out *Lane, a, b *Vectors) (most, sum float64) {
	most, sum = chords(blocksOf(count), out, a, b)
	return most, max(sum-float64(-count&(Width-1))*out[count-1], 0)
}

// Extent sets box to the least and then the largest coordinates of points less a base.
func Extent(count int, box *[6]float64, points, base *Vectors) {
	extent(blocksOf(count), box, points, base)
}

// Bow takes the errors at the ends and the middle of an arc, and what each vertex is
// excused. It returns the largest of them, and the most that one may reach in each half.
// An error that bows out from its chord by some distance does so by a quarter of that
// in each half; twice that is allowed for.
func Bow(count int, first, middle, last *Errors, excuses *Lane) (most, early, late float64) {
	return bow(blocksOf(count), first, middle, last, excuses)
}
