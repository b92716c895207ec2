package lanes

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		use = avx2{}
	}
}

// avx2 calls the kernels that the folder generate writes.
type avx2 struct{}

var firmnessConstants = [...]float64{firmness, leastShare, leastSquare, 1}

func (avx2) place(out, in *Vectors, s *Skin, joints []Joint) {
	place(s.blocks, &out.X[0], &in.X[0], &s.terms[0].weights[0], &joints[0][0])
}

func (avx2) pose(out, in *Surface, s *Skin, joints []Joint, tangents bool) float64 {
	return pose(s.blocks, &out.Position.X[0], &in.Position.X[0], &s.terms[0].weights[0], &joints[0][0], &firmnessConstants[0], tangents)
}

func (avx2) compare(blocks int, out *Errors, base, from, to *Vectors, mix float64, truth *Vectors) (most, squares float64) {
	return compare(blocks, &out.X[0], &base.X[0], &from.X[0], &to.X[0], &truth.X[0], mix)
}

func (avx2) chords(blocks int, out *Lane, a, b *Vectors) (most, sum float64) {
	return chords(blocks, &out[0], &a.X[0], &b.X[0], 2)
}

func (avx2) extent(blocks int, box *[6]float64, points, base *Vectors) {
	extent(blocks, &box[0], &points.X[0], &base.X[0])
}

func (avx2) bow(blocks int, first, middle, last *Errors, excuses *Lane) (most, early, late float64) {
	return bow(blocks, &first.X[0], &middle.X[0], &last.X[0], &excuses[0], 0.5)
}
