package draft

import (
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// maxLODs is enough to halve a mesh down to a 256th.
const maxLODs = 8

func checkLODs(shares []float64, kind vat.Kind) error {
	if len(shares) > 0 && !schema.KindOf(kind).FromModel {
		return fault.Input.Errorf("‹lods› applies only to the bake of a model")
	}
	if len(shares) > maxLODs {
		return fault.Input.Errorf("‹lods› asks for %d levels, and the limit is %d", len(shares), maxLODs)
	}
	for i, share := range shares {
		if !(share > 0 && share < 1) {
			return fault.Input.Errorf("‹lods› has %g, and a share of the triangles is above 0 and below 1, as in 0.4,0.1; the full mesh is always kept", share)
		}
		if i > 0 && share >= shares[i-1] {
			return fault.Input.Errorf("‹lods› must go from the largest share to the smallest, and has %g after %g", share, shares[i-1])
		}
	}
	return nil
}
