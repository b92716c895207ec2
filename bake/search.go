package bake

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// search chooses mode, encoding and frame counts for a budget.
type search struct {
	*meshRun
	candidates []candidate // the fewest bytes a frame first
	ladders    []*ladder   // one for each baked clip
	// Every measurement rounds within these ranges, and then the bake too.
	ranges   storedRanges
	finished map[int]bool // the clips that some candidate has settled
}

// candidate is a mode and encoding that the flags and the engine allow.
type candidate struct {
	options    vat.Options
	precision  precision
	frameBytes int64
}

// choice is a candidate with a rung of each clip's ladder.
type choice struct {
	candidate
	rungs    []int
	errors   []float64
	manifest *vat.Manifest
}

func (c *choice) worst() float64 { return slices.Max(c.errors) }

func newSearch(ctx context.Context, r *meshRun) (*search, error) {
	s := &search{meshRun: r, finished: map[int]bool{}}
	firstCounts := make([]int, len(r.clips))
	for i := range r.clips {
		s.ladders = append(s.ladders, newLadder(r.model, i, r.job.Options.FPS))
		firstCounts[i] = s.ladders[i].frames[s.ladders[i].keyRung]
	}
	s.listCandidates()
	if len(s.candidates) == 0 {
		return nil, fault.Input.Errorf("no mode and encoding suit these flags")
	}
	// The source's own keys nearly always hold the extremes.
	found, err := r.measure(ctx, &vat.Manifest{Clips: r.clipTable(firstCounts)}, noProgress)
	if err != nil {
		return nil, err
	}
	s.ranges = found.storedRanges
	return s, nil
}

func (s *search) listCandidates() {
	request, fewest := s.job.Options, s.frameCountsAt(make([]int, len(s.ladders)))
	for _, kind := range []vat.Kind{vat.KindVertex, vat.KindBone} {
		// A bone bake has no place for what these flags ask.
		if cmp.Or(request.Mode, kind) != kind || kind == vat.KindBone && request.Mode == "" && request.Absolute {
			continue
		}
		for _, encoding := range valueRole(kind).Encodings() {
			options := request
			options.Mode, options.Position = kind, encoding
			if m, err := s.design(options, fewest); err == nil && cmp.Or(request.Position, encoding) == encoding {
				m.Options.Pow2 = false
				frameBytes := m.TextureBytes() / int64(m.Layout.Pages(m.Frames())*m.Layout.FramesPerPage)
				s.candidates = append(s.candidates, candidate{options, precisionOf(kind, encoding), frameBytes})
			}
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(a.frameBytes, b.frameBytes) })
}

func (s *search) rounding(c candidate) rounding {
	texture := &vat.Texture{Encoding: c.options.Position}
	setRange(texture, s.ranges.of(c.options.Mode), c.options.Range)
	return rounding{c.precision, texture}
}

// settle searches until the winner's frames lie within the ranges that it was
// measured in. It returns the winner, and the extent to bake it with.
func (s *search) settle(ctx context.Context, limit float64) (*choice, *extent, error) {
	for {
		winner, err := s.choose(ctx, limit)
		if err != nil {
			return nil, nil, err
		}
		found, err := s.measure(ctx, winner.manifest, noProgress)
		if err != nil {
			return nil, nil, err
		}
		found.values, found.translations = union(found.values, s.ranges.values), union(found.translations, s.ranges.translations)
		if kind := winner.manifest.Kind; winner.precision <= float || found.of(kind) == s.ranges.of(kind) {
			return winner, found, nil
		}
		s.ranges = found.storedRanges
		for _, ladder := range s.ladders {
			ladder.forgetRounding()
		}
	}
}

func (s *search) choose(ctx context.Context, limit float64) (winner *choice, err error) {
	defer s.clock.stage("search")()
	if limit == 0 {
		return s.mostAccurate(ctx)
	}
	if winner, err = s.smallest(ctx, limit); winner != nil || err != nil {
		return winner, err
	}
	return s.nearest(ctx, limit)
}

func (s *search) frameCountsAt(rungs []int) []int {
	counts := make([]int, len(rungs))
	for i, rung := range rungs {
		counts[i] = s.ladders[i].frames[rung]
	}
	return counts
}

func (s *search) newChoice(c candidate) *choice {
	return &choice{candidate: c, rungs: make([]int, len(s.ladders)), errors: make([]float64, len(s.ladders))}
}

// draft gives a choice its manifest. That fails only above the limits of a bake.
func (s *search) draft(c *choice) (err error) {
	if c.manifest, err = s.design(c.options, s.frameCountsAt(c.rungs)); err == nil && s.job.Options.FPS == 0 {
		c.manifest.Options.FPS = 0 // each clip has its own
	}
	return err
}

// leastBytes is a choice's size before any padding.
func (s *search) leastBytes(c *choice) int64 {
	var frames int64
	for i, rung := range c.rungs {
		frames += int64(s.ladders[i].frames[rung])
	}
	return frames * c.frameBytes
}

// climb moves one clip up to the first rung whose error is within limit. It
// gives up when the choice would pass maxBytes, or rounding alone is too coarse.
func (s *search) climb(ctx context.Context, c *choice, clip int, limit float64, maxBytes int64) (reached bool, err error) {
	ladder := s.ladders[clip]
	for ; c.rungs[clip] < len(ladder.frames) && s.leastBytes(c) <= maxBytes; c.rungs[clip]++ {
		found, err := ladder.measure(ctx, s.poser, c.rungs[clip], s.rounding(c.candidate), limit)
		if err != nil {
			return false, err
		}
		if c.errors[clip] = float64(found.worst); c.errors[clip] <= limit {
			s.finished[clip] = true
			s.advance(s.Manifest, 0, len(s.finished), len(s.ladders))
			return true, nil
		}
		if float64(found.onFrames) > limit && c.rungs[clip] >= ladder.keyRung {
			break
		}
	}
	return false, nil
}

// tighten returns from with every clip raised to within limit, or nil if that
// cannot be done in maxBytes.
func (s *search) tighten(ctx context.Context, from *choice, limit float64, maxBytes int64) (*choice, error) {
	c := &choice{candidate: from.candidate, rungs: slices.Clone(from.rungs), errors: slices.Clone(from.errors)}
	for clip := range s.ladders {
		if reached, err := s.climb(ctx, c, clip, limit, maxBytes); !reached {
			return nil, err
		}
	}
	if fits := s.draft(c) == nil && c.manifest.TextureBytes() <= maxBytes; !fits {
		c = nil
	}
	return c, nil
}

// smallest returns the choice with the fewest bytes within limit, or nil.
func (s *search) smallest(ctx context.Context, limit float64) (winner *choice, err error) {
	bound := int64(maxTextureBytes)
	for _, candidate := range s.candidates {
		c, err := s.tighten(ctx, s.newChoice(candidate), limit, bound)
		if err != nil {
			return nil, err
		}
		if c != nil && (winner == nil || c.manifest.TextureBytes() < bound || c.worst() < winner.worst()) {
			winner, bound = c, c.manifest.TextureBytes()
		}
	}
	return winner, nil
}

// nearest returns the finest candidate at the least error it can reach. Once one
// clip has shown how much error is unavoidable, the others need only match it.
func (s *search) nearest(ctx context.Context, limit float64) (*choice, error) {
	c := s.newChoice(slices.MinFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(a.precision, b.precision) }))
	for clip, ladder := range s.ladders {
		reached, err := s.climb(ctx, c, clip, limit, maxTextureBytes)
		if err == nil && !reached {
			// At the top rung the error is all rounding, or all that is left of blending.
			var floor strayError
			c.rungs[clip] = len(ladder.frames) - 1
			floor, err = ladder.measure(ctx, s.poser, c.rungs[clip], s.rounding(c.candidate), math.Inf(1))
			c.errors[clip], limit = float64(floor.worst), max(limit, float64(floor.worst))
		}
		if err != nil {
			return nil, err
		}
	}
	if lowered, err := s.tighten(ctx, s.newChoice(c.candidate), limit, maxTextureBytes); lowered != nil || err != nil {
		return lowered, err
	}
	return c, s.draft(c)
}

// worthwhile is the least gain in error that is more than noise.
const worthwhile = 0.99

// mostAccurate returns the choice with the least error within --max-bytes, or
// the smallest of all if none fits.
func (s *search) mostAccurate(ctx context.Context) (winner *choice, err error) {
	limit, maxBytes := math.Inf(1), s.job.Options.MaxBytes
	for _, candidate := range s.candidates {
		c, err := s.tighten(ctx, s.newChoice(candidate), limit, maxBytes)
		// Long strides first, since each success is measured in full.
		for _, gain := range []float64{0.1, 0.5, worthwhile} {
			for next := c; next != nil && err == nil && next.worst() > 0; {
				if next, err = s.tighten(ctx, c, gain*c.worst(), maxBytes); next != nil {
					c = next
				}
			}
		}
		if err != nil {
			return nil, err
		}
		if c != nil {
			if winner, limit = c, worthwhile*c.worst(); limit == 0 {
				break
			}
		}
	}
	if winner == nil {
		return s.smallest(ctx, math.Inf(1))
	}
	return winner, nil
}
