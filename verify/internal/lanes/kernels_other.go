//go:build !amd64

package lanes

var (
	vectorised                                = false
	place, pose, compare, chords, extent, bow = placePlain, posePlain, comparePlain, chordsPlain, extentPlain, bowPlain
)

func decodeBlocks([]float64, *Samples, float64, float64) int { return 0 }
