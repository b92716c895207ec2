package mesh

import (
	"cmp"
	"fmt"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Refine drafts a bake again in floats, if the user left the encoding open and the
// default would visibly spoil a clip: one range covers them all, and whatever
// travels far makes its steps coarse.
func (o *Order) Refine(mode *Mode, m *vat.Manifest, motion *Motion) (_ *vat.Manifest, warnings []string) {
	fitted := pack.Fit(m, mode.Range(motion.Ranges))
	step := verify.PositionStep(&vat.Texture{Encoding: m.Options.Position, Bias: &fitted.Bias, Scale: &fitted.Scale})
	size := o.size()
	for _, clip := range motion.Clips {
		if diagonal := clip.Bounds.Diagonal(); diagonal > 0 {
			size = min(cmp.Or(size, diagonal), diagonal)
		}
	}
	if o.Request.Position != "" || size == 0 || step <= spoilingShare*size {
		return m, nil
	}
	for _, encoding := range pack.ValueRole(m.Kind).Encodings() {
		if finer, err := o.Draft(mode, encoding, nil); err == nil && !pack.Fit(finer, vat.Bounds{}).Precision.Ranged() {
			return finer, []string{fmt.Sprintf("the clips reach so far that %s positions could be off by %.3g mm, so they are stored as %s, which is larger; ‹position› %[1]s overrides that",
				m.Options.Position, step*millimetres, encoding)}
		}
	}
	return m, nil
}
