package lanes

import (
	"golang.org/x/sys/cpu"

	"github.com/vatbake/vatbake/internal/texfile"
)

// vectorised picks the kernels that the folder generate writes. Every processor
// with AVX2 converts half floats too.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA

var firmnessConstants = [...]float64{firmness, leastShare, leastSquare, 1}

func place(out, in *Vectors, s *Skin, joints []Joint) {
	if vectorised {
		placeAVX2(s.blocks, &out.X[0], &in.X[0], &s.terms[0].weights[0], &joints[0][0])
	} else {
		placePlain(out, in, s, joints)
	}
}

func pose(out, in *Surface, s *Skin, joints []Joint, tangents bool) float64 {
	if vectorised {
		return poseAVX2(s.blocks, &out.Position.X[0], &in.Position.X[0], &s.terms[0].weights[0], &joints[0][0], &firmnessConstants[0], tangents)
	}
	return posePlain(out, in, s, joints, tangents)
}

func compare(blocks int, out *Errors, base, from, to *Vectors, mix float64, truth *Vectors) (most, squares float64) {
	if vectorised {
		return compareAVX2(blocks, &out.X[0], &base.X[0], &from.X[0], &to.X[0], &truth.X[0], mix)
	}
	return comparePlain(blocks, out, base, from, to, mix, truth)
}

func chords(blocks int, out *Lane, a, b *Vectors) (most, sum float64) {
	if vectorised {
		return chordsAVX2(blocks, &out[0], &a.X[0], &b.X[0], 2)
	}
	return chordsPlain(blocks, out, a, b)
}

func extent(blocks int, box *[6]float64, points, base *Vectors) {
	if vectorised {
		extentAVX2(blocks, &box[0], &points.X[0], &base.X[0])
	} else {
		extentPlain(blocks, box, points, base)
	}
}

func bow(blocks int, first, middle, last *Errors, excuses *Lane) (most, early, late float64) {
	if vectorised {
		return bowAVX2(blocks, &first.X[0], &middle.X[0], &last.X[0], &excuses[0], 0.5)
	}
	return bowPlain(blocks, first, middle, last, excuses)
}

// shuffles has, by the type, byte order and step of samples, what gathers two of them
// from each of two loads. Halves go to 16 bits each, and the others to 32.
var shuffles = func() (all [4][2][longestStep + 1][2][16]byte) {
	for sample := range texfile.Sample(len(all)) {
		size, width := sample.Bytes(), 4
		if sample == texfile.Half {
			width = 2
		}
		for bigEndian := range 2 {
			for step := range longestStep + 1 {
				for at := range 32 {
					const nothing = 0x80
					load, lane, b := at/16, at%16/width, at%width
					from := byte(lane%2*step + b + bigEndian*(size-1-2*b))
					if lane/2 != load || b >= size {
						from = nothing
					}
					all[sample][bigEndian][step][load][at%16] = from
				}
			}
		}
	}
	return all
}()

// longestStep lets one load of 16 bytes hold two samples.
const longestStep = 12

// decodeBlocks decodes as many of the first values as it can, and returns how many.
func decodeBlocks(out []float64, s *Samples, bias, scale float64) int {
	// A block's second load starts at its third sample.
	blocks := min(len(out)/Width, (len(s.Data)-16+2*s.Step)/(Width*s.Step))
	if !vectorised || s.Step > longestStep || blocks <= 0 {
		return 0
	}
	shuffle, decode := &shuffles[s.Type][0][s.Step], decodeIntegersAVX2
	if s.BigEndian {
		shuffle = &shuffles[s.Type][1][s.Step]
	}
	switch s.Type {
	case texfile.Half:
		decode = decodeHalvesAVX2
	case texfile.Float:
		decode = decodeFloatsAVX2
	default:
	}
	decode(blocks, &out[0], &s.Data[0], &shuffle[0][0], s.Step, bias, scale)
	return Width * blocks
}
