package preview

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// A GIF's palette has up to 256 entries. One stands for an unchanged pixel, and
// one is the background.
const fewestColors, mostColors = 4, 256

// shade is an sRGB colour from 0 to 255, with each channel scaled by how much
// the eye makes of it, so that plain distances mean something.
type shade = vector

// channelWeights are the roots of 3:4:2, the usual cheap measure of colour
// difference, scaled so that a step of grey has length 1.
var channelWeights = vector{0.577, 0.667, 0.471}

func shadeOf(r, g, b uint8) shade {
	return shade{float64(r) * channelWeights[0], float64(g) * channelWeights[1], float64(b) * channelWeights[2]}
}

func squaredDistance(a, b shade) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}

// swatch is a sum of weighted shades.
type swatch struct {
	sum    shade
	weight float64
}

func (s swatch) plus(t swatch) swatch { return swatch{s.sum.plus(t.sum), s.weight + t.weight} }
func (s swatch) mean() shade          { return s.sum.times(1 / s.weight) }

// histogram gathers pixels in bins of 6 bits a channel.
func histogram(pictures []*image.RGBA) []swatch {
	bins := make([]swatch, 1<<18)
	for _, picture := range pictures {
		for pixel := range slices.Chunk(picture.Pix, 4) {
			bin := &bins[int(pixel[0]>>2)<<12|int(pixel[1]>>2)<<6|int(pixel[2]>>2)]
			*bin = bin.plus(swatch{shadeOf(pixel[0], pixel[1], pixel[2]), 1})
		}
	}
	return slices.DeleteFunc(bins, func(bin swatch) bool { return bin.weight == 0 })
}

// cluster is some bins, with the best way to cut them in two.
type cluster struct {
	bins  []swatch
	total swatch
	axis  int
	// spread is the sum of squared distances from the mean along the axis.
	spread float64
}

func newCluster(bins []swatch) cluster {
	c := cluster{bins: bins}
	for _, bin := range bins {
		c.total = c.total.plus(bin)
	}
	for axis, mean := range c.total.mean() {
		var spread float64
		for _, bin := range bins {
			offset := bin.sum[axis]/bin.weight - mean
			spread += bin.weight * offset * offset
		}
		if len(bins) > 1 && spread > c.spread {
			c.axis, c.spread = axis, spread
		}
	}
	return c
}

// split cuts at the mean.
func (c cluster) split() (cluster, cluster) {
	along := func(s swatch) float64 { return s.sum[c.axis] / s.weight }
	slices.SortFunc(c.bins, func(a, b swatch) int { return cmp.Compare(along(a), along(b)) })
	cut := max(slices.IndexFunc(c.bins, func(bin swatch) bool { return along(bin) > along(c.total) }), 1)
	return newCluster(c.bins[:cut]), newCluster(c.bins[cut:])
}

// palette is the opaque colours of a GIF.
type palette struct {
	colors color.Palette
	shades []shade
	// found has 1 more than the nearest entry to each 24-bit colour seen so far.
	found []uint8
}

// newPalette picks up to size colours for the pictures, the background exactly
// among them. It keeps cutting the widest cluster, then settles them by k-means.
func newPalette(pictures []*image.RGBA, background color.RGBA, size int) *palette {
	bins := histogram(pictures)
	clusters := []cluster{newCluster(bins)}
	for len(clusters) < size-1 {
		slices.SortFunc(clusters, func(a, b cluster) int { return cmp.Compare(b.spread, a.spread) })
		if clusters[0].spread == 0 {
			break
		}
		low, high := clusters[0].split()
		clusters = append(clusters[1:], low, high)
	}
	p := &palette{shades: []shade{shadeOf(background.R, background.G, background.B)}, found: make([]uint8, 1<<24)}
	for _, c := range clusters {
		p.shades = append(p.shades, c.total.mean())
	}
	const rounds = 4 // later ones move a colour by less than a level
	for range rounds {
		p.settle(bins)
	}
	for i, s := range p.shades {
		level := func(channel int) uint8 { return uint8(math.Round(s[channel] / channelWeights[channel])) }
		p.colors = append(p.colors, color.RGBA{level(0), level(1), level(2), math.MaxUint8})
		p.shades[i] = shadeOf(level(0), level(1), level(2))
	}
	return p
}

// settle moves each entry but the background to the mean of the bins it serves.
func (p *palette) settle(bins []swatch) {
	served := make([]swatch, len(p.shades))
	for _, bin := range bins {
		i := p.search(bin.mean())
		served[i] = served[i].plus(bin)
	}
	for i, s := range served {
		if i > 0 && s.weight > 0 {
			p.shades[i] = s.mean()
		}
	}
}

func (p *palette) search(wanted shade) (nearest uint8) {
	least := math.Inf(1)
	for i, s := range p.shades {
		if distance := squaredDistance(s, wanted); distance < least {
			nearest, least = uint8(i), distance
		}
	}
	return nearest
}

func (p *palette) nearest(r, g, b uint8) uint8 {
	known := &p.found[int(r)<<16|int(g)<<8|int(b)]
	if *known == 0 {
		*known = p.search(shadeOf(r, g, b)) + 1
	}
	return *known - 1
}
