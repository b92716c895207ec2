package verify

import (
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// box is the extent of some points, each known to within slack.
type box struct {
	low, high Vec
	slack     float64
}

func emptyBox() box {
	inf := math.Inf(1)
	return box{low: Vec{inf, inf, inf}, high: Vec{-inf, -inf, -inf}}
}

func (b *box) add(p Vec) {
	b.merge(&box{low: p, high: p})
}

func (b *box) holds(p Vec) bool {
	return p.X >= b.low.X && p.Y >= b.low.Y && p.Z >= b.low.Z && p.X <= b.high.X && p.Y <= b.high.Y && p.Z <= b.high.Z
}

func (b *box) merge(other *box) {
	// Most boxes lie inside, which these comparisons tell faster than min and max.
	if b.holds(other.low) && b.holds(other.high) && other.slack <= b.slack {
		return
	}
	b.low = Vec{min(b.low.X, other.low.X), min(b.low.Y, other.low.Y), min(b.low.Z, other.low.Z)}
	b.high = Vec{max(b.high.X, other.high.X), max(b.high.Y, other.high.Y), max(b.high.Z, other.high.Z)}
	b.slack = max(b.slack, other.slack)
}

// addTranslations adds the translation of each of a pose's matrices.
func (b *box) addTranslations(pose *Pose) {
	for i := range pose.palette {
		b.add(pose.palette[i].origin)
		b.slack = max(b.slack, pose.palette[i].originErr)
	}
}

func (b *box) diagonal() float64 { return b.high.minus(b.low).length() }

// beyond returns how far, along any axis, another box reaches out of this one.
func (b *box) beyond(other *box) float64 {
	under, over := b.low.minus(other.low), other.high.minus(b.high)
	return max(under.X, under.Y, under.Z, over.X, over.Y, over.Z)
}

// tolerance is the slack, and what rounding the corners to float32 adds.
func (b *box) tolerance() float64 { return b.slack + packingError*(b.low.taxicab()+b.high.taxicab()) }

func (b *box) String() string { return fmt.Sprintf("%.6g to %.6g", b.low.Array(), b.high.Array()) }

// checkBounds compares a clip's bounds with the true ones.
func checkBounds(clip *vat.Clip, truth *box) error {
	stored := &box{low: vecOf(clip.Bounds.Min), high: vecOf(clip.Bounds.Max)}
	if !(max(truth.beyond(stored), stored.beyond(truth)) <= truth.tolerance()) {
		return fmt.Errorf("the bounds of clip %q are %s, and its frames reach from %s", clip.Name, stored, truth)
	}
	return nil
}

// checkRange compares a texture's range with the box round its true values. The
// tolerance of each value grows with the range, so that may be wider only by margin.
func checkRange(m *vat.Manifest, values *box, margin float64) error {
	role := vat.Role(schema.KindOf(m.Kind).Required[0])
	texture := m.Textures.Get(role)
	bias, scale := vecOf(*texture.Bias), vecOf(*texture.Scale)
	stored := &box{low: bias, high: bias.plus(scale)}
	row, err := schema.Find(role, texture.Encoding)
	switch {
	case err != nil:
		return err
	case !row.Precision.Ranged() && (bias != Vec{} || scale != Vec{1, 1, 1}):
		return fmt.Errorf("textures.%s holds plain floats, yet has a bias or a scale", role)
	case !row.Precision.Ranged():
		return nil
	case row.Sample == texfile.Half:
		stored.low = bias.minus(scale)
	}
	margin += values.tolerance()
	widest := &box{low: values.low.minus(Vec{margin, margin, margin}), high: values.high.plus(Vec{margin, margin, margin})}
	if m.Options.Range == "uniform" {
		low, high := math.Floor(stored.low.X), math.Ceil(stored.high.X)
		if stored.low != (Vec{low, low, low}) || stored.high != (Vec{high, high, high}) {
			return fmt.Errorf("options.range is uniform, and textures.%s covers %s", role, stored)
		}
		least, most := math.Floor(min(widest.low.X, widest.low.Y, widest.low.Z)), math.Ceil(max(widest.high.X, widest.high.Y, widest.high.Z))
		most = max(most, low+1)
		widest = &box{low: Vec{least, least, least}, high: Vec{most, most, most}}
	}
	if !(widest.beyond(stored) <= 0 && stored.beyond(values) <= values.tolerance()) {
		return fmt.Errorf("the bias and scale of textures.%s cover %s, and its values reach from %s", role, stored, values)
	}
	return nil
}
