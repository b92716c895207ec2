package points

import (
	"cmp"
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Choice is a measured draft.
type Choice struct {
	Draft  *vat.Manifest
	Motion *Motion
	Errors []float64 // the most that each clip can be off
	Met    bool
}

// Search returns the smallest bake within the request's error, or without one the truest
// within its bytes. If none meets the budget, it returns the nearest.
func (o *Order) Search(ctx context.Context) (*Choice, error) {
	request, best := &o.asked.Request, (*Choice)(nil)
	fits := func(m *vat.Manifest) bool { return request.MaxBytes == 0 || m.TextureBytes() <= request.MaxBytes }
	rates := o.rates()
	for _, rate := range rates {
		drafts, err := o.drafts(rate)
		if len(drafts) == 0 && best == nil {
			return nil, err
		}
		// Each rate costs a pass over the source.
		if len(drafts) == 0 || best != nil && request.MaxError == 0 && !slices.ContainsFunc(drafts, fits) && rate != rates[len(rates)-1] {
			continue
		}
		motion, err := o.Measure(ctx, drafts[0], nil)
		if err != nil {
			return nil, err
		}
		for _, m := range drafts {
			c := &Choice{Draft: m, Motion: motion, Errors: motion.errors(m)}
			if c.Met = fits(m) && c.within(request.MaxError); best == nil || c.beats(best, request.MaxError) {
				best = c
			}
		}
		if stray := slices.Max(motion.strays); request.MaxError > 0 && stray > request.MaxError || request.MaxError == 0 && best.Met && stray >= slices.Max(best.Errors) {
			break // lower rates stray farther
		}
	}
	return best, nil
}

func (c *Choice) within(limit float64) bool { return limit == 0 || slices.Max(c.Errors) <= limit }

func (c *Choice) beats(other *Choice, limit float64) bool {
	smaller, truer := cmp.Compare(other.Draft.TextureBytes(), c.Draft.TextureBytes()), cmp.Compare(slices.Max(other.Errors), slices.Max(c.Errors))
	switch {
	case c.Met != other.Met:
		return c.Met
	case c.within(limit) != other.within(limit):
		return c.within(limit)
	case c.Met && limit == 0, !c.within(limit):
		return cmp.Or(truer, smaller) > 0
	}
	return cmp.Or(smaller, truer) > 0
}

// rates are the source's own and ever smaller parts of it, unless the request has one.
func (o *Order) rates() []vat.FrameRate {
	rates, longest := []vat.FrameRate{cmp.Or(o.asked.Request.FPS, vat.SourceRate)}, 0.0
	clips := o.asked.Model.Scene.Clips
	for _, clip := range clips {
		longest = max(longest, clip.Duration)
	}
	own := min(cmp.Or(clips[0].KeyRate, draft.DefaultFPS), draft.HighestFPS)
	for every := 2; o.asked.Request.FPS == 0 && float64(every) < 1.5*own*longest; every += max(1, every/3) {
		rates = append(rates, vat.FrameRate(own/float64(every)))
	}
	return rates
}

// drafts returns one for each encoding that the request allows, and why another is not.
func (o *Order) drafts(rate vat.FrameRate) (drafts []*vat.Manifest, refusal error) {
	for _, encoding := range vat.RolePosition.Encodings() {
		if m, err := o.Draft(cmp.Or(o.asked.Request.Position, encoding), rate); err == nil {
			drafts = append(drafts, m)
		} else {
			refusal = cmp.Or(refusal, err)
		}
	}
	return drafts, refusal
}

// errors adds what a draft's encoding can do, and the rounding of a blend to float32.
func (found *Motion) errors(m *vat.Manifest) (errs []float64) {
	fitted := pack.Fit(m, found.Values)
	step := verify.PositionStep(&vat.Texture{Encoding: m.Options.Position, Bias: &fitted.Bias, Scale: &fitted.Scale})
	step += 0x1p-23 * (distance(found.Values.Min, [3]float64{}) + distance(found.Values.Max, [3]float64{}))
	for _, stray := range found.strays {
		errs = append(errs, stray+step)
	}
	return errs
}
