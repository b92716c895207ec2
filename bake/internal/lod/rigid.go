package lod

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/scene"
)

// bodies knows the points that follow just one entry of the palette. A distance among those
// of one entry changes only with its scale, so it need not be followed through the clips.
type bodies struct {
	entries []int32   // of each point, or -1
	local   shape     // before any entry moves it
	growth  []float64 // the square of the most that each entry lengthens a vector
}

func (f *film) bodies(ctx context.Context, firsts []int32) (*bodies, error) {
	model, part := f.poser.Model, 0
	b := &bodies{growth: make([]float64, len(model.Palette.Entries))}
	for _, first := range firsts {
		for int(first) >= model.Scene.Parts[part].Offset+model.Scene.Parts[part].Vertices {
			part++
		}
		p := &model.Scene.Parts[part]
		v := int(first) - p.Offset
		entry, _ := model.Influence(part, v, 0)
		morphs := slices.ContainsFunc(p.Targets, func(t scene.Target) bool { return t.Positions != nil && vecAt(t.Positions, v) != vec{} })
		if _, second := model.Influence(part, v, 1); second > 0 || morphs || model.Scene.Cache != nil {
			entry = -1
		}
		b.entries, b.local = append(b.entries, int32(entry)), append(b.local, vecAt(p.Positions, v))
	}
	for _, moment := range f.moments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		at := f.poser.At(moment)
		for entry := range b.growth {
			b.growth[entry] = max(b.growth[entry], growthOf(&at.Palette[entry]))
		}
		f.poser.Recycle(at)
	}
	return b, nil
}

// growthOf is Gershgorin's bound, which is exact if the matrix has no shear.
func growthOf(m *lanes.Matrix) (most float64) {
	var axes [3]vec
	for i := range axes {
		axes[i] = vec{float64(m[0][i]), float64(m[1][i]), float64(m[2][i])}
	}
	for _, a := range axes {
		most = max(most, math.Abs(a.dot(axes[0]))+math.Abs(a.dot(axes[1]))+math.Abs(a.dot(axes[2])))
	}
	return most
}

// bodyOf returns the entry that alone moves a triangle, or -1.
func (b *bodies) bodyOf(c corners) int32 {
	if entry := b.entries[c[0]]; [2]int32{b.entries[c[1]], b.entries[c[2]]} == [2]int32{entry, entry} {
		return entry
	}
	return -1
}

// settle drops the probes that have a spot on their own body within a squared limit in any
// pose. It looks for those in one shape, and gives up among many faces of other bodies.
func (b *bodies) settle(g *gauge, limit float64, key shape) {
	const mostTried = 200
	g.to.shape = key
	for _, root := range g.to.roots {
		g.to.fit(root)
	}
	g.probes = slices.DeleteFunc(g.probes, func(p probe) bool {
		body := b.bodyOf(p.on.corners)
		holds := func(other *spot) bool {
			return b.bodyOf(other.corners) == body && b.growth[body]*b.local.at(&p.on).minus(b.local.at(other)).squared() <= limit
		}
		if body < 0 || holds(&p.nearest) {
			return body >= 0
		}
		s, tried := search{from: key.at(&p.on), least: limit, enough: limit / 2, spot: p.nearest}, 0
		s.skips = func(f int32) bool {
			if tried++; tried > mostTried {
				s.enough = never
			}
			return b.bodyOf(g.to.faces[f].corners) != body
		}
		g.to.find(p.root, &s)
		return holds(&s.spot)
	})
}
