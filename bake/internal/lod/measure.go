package lod

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/internal/parallel"
)

// overlook is the factor by which a distance must beat the worst so far to be searched
// for. Without it, rounding would have a rigid piece searched in every frame.
const overlook = 1.002

// probe is a place on one mesh, and the place on the other that was nearest when last sought.
type probe struct {
	on, nearest spot
	root        int32
}

// distances returns how far each level is from the full mesh, at most overlook times too far.
func (m *model) distances(ctx context.Context, levels [][]triangle) ([]float64, error) {
	rigid, err := m.film.bodies(ctx, m.firsts)
	if err != nil {
		return nil, err
	}
	worst := make([]float64, len(levels))
	return worst, parallel.For(ctx, len(levels), func(i int) error {
		level := newTree(m.faces(levels[i]), m.keys[0])
		out, back, limit := newGauge(m.full.faces, level, false), newGauge(level.faces, m.full, true), 0.0
		// The keys hold most of the worst, which spares the other moments most searches.
		for _, key := range m.keys {
			limit = back.raise(out.raise(limit, key), key)
		}
		rigid.settle(out, limit, m.keys[0])
		rigid.settle(back, limit, m.keys[0])
		p := m.film.projector(m.firsts)
		for moment := 0; moment < len(m.film.moments) && len(out.probes)+len(back.probes) > 0 && ctx.Err() == nil; moment++ {
			s := p.show(moment)
			limit = back.raise(out.raise(limit, s), s)
		}
		worst[i] = math.Sqrt(limit)
		return ctx.Err()
	})
}

// gauge measures from one mesh to another.
type gauge struct {
	probes []probe // in order of primitive
	to     posedTree
}

// newGauge probes the centres of faces, and the middles of their edges or else their corners.
func newGauge(from []face, to *tree, edges bool) *gauge {
	type place struct {
		spot
		primitive int32
	}
	g, known := &gauge{to: posedTree{tree: to}}, map[place]bool{}
	spots := func(f face) (all [4]spot) {
		for k, p := range f.corners {
			if q := f.corners[(k+1)%3]; edges {
				all[k] = middleSpot(min(p, q), max(p, q))
			} else {
				all[k] = pointSpot(p)
			}
		}
		slices.Sort(f.corners[:])
		all[3] = centreSpot(f.corners)
		return all
	}
	for _, f := range to.faces { // what both meshes have is no distance away
		for _, on := range spots(f) {
			known[place{on, f.primitive}] = true
		}
	}
	for _, f := range from {
		root := to.roots[f.primitive]
		for _, on := range spots(f) {
			if !known[place{on, f.primitive}] {
				known[place{on, f.primitive}] = true
				g.probes = append(g.probes, probe{on: on, nearest: spot{corners: corners{-1}}, root: root})
			}
		}
	}
	return g
}

// raise returns a squared limit that also holds in a shape.
func (g *gauge) raise(limit float64, s shape) float64 {
	g.to.shape = s
	fitted := int32(-1)
	for i := range g.probes {
		p := &g.probes[i]
		at, least := s.at(&p.on), never
		if p.nearest.corners[0] >= 0 {
			if at.minus(s.at(&p.nearest)).squared() <= limit {
				continue
			}
			p.nearest, least = s.nearest(at, p.nearest.corners)
		}
		// Fitting the tree costs far more than trying what the neighbours found.
		const neighbours = 4
		for j := max(0, i-neighbours); least > limit && j < min(i+neighbours, len(g.probes)); j++ {
			if other := &g.probes[j]; other.root == p.root && other.nearest.corners[0] >= 0 {
				if on, d := s.nearest(at, other.nearest.corners); d < least {
					p.nearest, least = on, d
				}
			}
		}
		if least <= limit {
			continue
		}
		if fitted != p.root {
			fitted = p.root
			g.to.fit(fitted)
		}
		hunt := search{from: at, enough: limit / 16, least: least, spot: p.nearest}
		if g.to.find(p.root, &hunt); hunt.least > limit {
			limit = hunt.least * overlook * overlook
		}
		p.nearest = hunt.spot
	}
	return limit
}
