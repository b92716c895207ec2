package lanes

import (
	"math"

	"github.com/vatbake/vatbake/internal/texfile"
)

// Load takes a batch's share of an array with 3 numbers for each element of the bake.
func (b *Batch) Load(out *Vectors, numbers []float32) {
	own := numbers[3*b.first:][:3*b.count]
	for i := range Size {
		v := own[3*min(i, b.count-1):][:3]
		out[0][i], out[1][i], out[2][i] = v[0], v[1], v[2]
	}
}

// WidenBy is Widen for positions that need no posing.
func (w *Worker) WidenBy(positions, values *Box, b *Batch, given []float32) {
	b.Load(&w.posed.position, given)
	w.widen(positions, values, b)
}

// PackGiven is Pack for a surface that needs no posing, and has no tangents.
func (w *Worker) PackGiven(frame []texfile.Rows, e *Encoder, b *Batch, positions, normals []float32) {
	if b.Load(&w.posed.position, positions); len(frame) > 1 {
		n := &w.posed.normal
		b.Load(n, normals)
		for i := range Size {
			const trace = 1e-18 // opposite normals may add up to nothing, which then points up
			x, y, z := float64(n[0][i]), float64(n[1][i])+trace, float64(n[2][i])
			scale := 1 / math.Sqrt(x*x+y*y+z*z)
			n[0][i], n[1][i], n[2][i] = float32(x*scale), float32(y*scale), float32(z*scale)
		}
	}
	w.packPosed(frame, e, b)
}
