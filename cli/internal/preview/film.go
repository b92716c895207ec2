package preview

import (
	"image"
	"image/color"
	"image/gif"
	"math"
	"slices"
)

// film turns pictures into the frames of a GIF. Each frame is drawn over the one
// before, and leaves clear what has not changed.
type film struct {
	gif.GIF
	palette *palette
	clear   uint8   // the entry that keeps the pixel of the frame before
	shown   []uint8 // the entry that each pixel shows by now
	// lossy is how many levels further than need be a pixel may be from its colour.
	lossy float64
}

func newFilm(p *palette, size image.Point, lossy float64) *film {
	f := &film{palette: p, clear: uint8(len(p.colors)), shown: make([]uint8, size.X*size.Y), lossy: lossy}
	f.Config = image.Config{ColorModel: append(slices.Clone(p.colors), color.RGBA{}), Width: size.X, Height: size.Y}
	return f
}

// add spells a picture in the longest runs that the GIF's compression already
// knows, among those that are near enough to it.
func (f *film) add(picture *image.RGBA, hundredths int) {
	frame := image.NewPaletted(picture.Rect, f.Config.ColorModel.(color.Palette))
	s := speller{film: f, picture: picture, allowed: make([]float64, len(frame.Pix)), runs: newRuns(len(frame.Palette))}
	for i := range frame.Pix {
		pixel, leeway := picture.Pix[4*i:], f.leeway(picture, i)
		frame.Pix[i] = f.palette.nearest(pixel[0], pixel[1], pixel[2])
		const rounding = 1e-6 // the nearest entry must fit, even if arithmetic is fused
		s.allowed[i] = s.miss(frame.Pix[i], i) + leeway*leeway + rounding
	}
	for i := 0; i < len(frame.Pix); {
		best := s.longest(uint16(frame.Pix[i]), frame.Pix[i], i)
		if kept := s.longest(uint16(f.clear), f.clear, i); len(f.Image) > 0 && kept.length > 0 && !best.beats(kept) {
			best = kept
		}
		s.runs.spell(best.run, frame.Pix[i:i+best.length])
		for end := i + best.length; i < end; i++ {
			s.runs.follow(frame.Pix[i], i == 0)
			if frame.Pix[i] != f.clear {
				f.shown[i] = frame.Pix[i]
			}
		}
	}
	f.Image, f.Delay, f.Disposal = append(f.Image, frame), append(f.Delay, hundredths), append(f.Disposal, gif.DisposalNone)
}

// speller searches for the runs of one frame.
type speller struct {
	*film
	picture *image.RGBA
	allowed []float64 // the largest miss of each pixel
	runs    *runs
}

// match is a run that fits some pixels, and the sum of its misses.
type match struct {
	run    uint16
	length int
	miss   float64
}

func (m match) beats(other match) bool {
	return m.length > other.length || m.length == other.length && m.miss < other.miss
}

// miss returns the squared distance of pixel i from what an entry would show.
func (s *speller) miss(entry uint8, i int) float64 {
	if entry == s.clear {
		entry = s.shown[i]
	}
	pixel := s.picture.Pix[4*i:]
	return squaredDistance(s.palette.shades[entry], shadeOf(pixel[0], pixel[1], pixel[2]))
}

// longest continues a run whose last entry falls on pixel i. The match counts
// from that pixel, and is empty if the entry does not fit it.
func (s *speller) longest(run uint16, entry uint8, i int) match {
	if i == len(s.allowed) {
		return match{}
	}
	miss := s.miss(entry, i)
	if miss > s.allowed[i] {
		return match{}
	}
	best := match{run: run}
	for child := s.runs.nodes[run].child; child != 0; child = s.runs.nodes[child].sibling {
		if further := s.longest(child, s.runs.nodes[child].entry, i+1); further.beats(best) {
			best = further
		}
	}
	return match{best.run, best.length + 1, best.miss + miss}
}

// leeway hides loss where the picture is busy, and allows none where it is flat.
func (f *film) leeway(picture *image.RGBA, i int) float64 {
	if f.lossy == 0 {
		return 0
	}
	var contrast float64
	here := picture.Pix[4*i:]
	for _, step := range [...]int{-4, 4, -picture.Stride, picture.Stride} {
		if at := 4*i + step; at >= 0 && at < len(picture.Pix) {
			there := picture.Pix[at:]
			contrast = max(contrast, squaredDistance(shadeOf(here[0], here[1], here[2]), shadeOf(there[0], there[1], there[2])))
		}
	}
	// A pixel that differs from a neighbour by this many levels gets half the loss.
	const busy = 6
	contrast = math.Sqrt(contrast)
	return f.lossy * contrast / (contrast + busy)
}
