package scene

import (
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// ShadingWarnings tells of morph targets that turn faces during these clips, and
// have no normals to shade them by.
func (s *Scene) ShadingWarnings(clips []int) []string {
	peaks := s.peakWeights(clips)
	var stale []*Geometry
	type use struct {
		*Geometry
		node int
	}
	checked, found := map[use]bool{}, map[*Geometry]bool{}
	for _, part := range s.Parts {
		g := part.Geometry
		if !g.HasNormals || g.recomputed || g.mode != Triangles || found[g] || checked[use{g, part.Node}] {
			continue
		}
		checked[use{g, part.Node}] = true
		for t, weight := range peaks[part.Node] {
			if weight != 0 && g.turnsUnshaded(&g.Targets[t], weight) {
				found[g], stale = true, append(stale, g)
				break
			}
		}
	}
	if len(stale) == 0 {
		return nil
	}
	subject := stale[0].place
	if len(stale) > 1 {
		subject += fmt.Sprintf(" and %d more", len(stale)-1)
	}
	return []string{source.Printable(subject) +
		": morph targets turn faces but have no normals, so the shading does not follow; add ‹recomputeNormals›, or export the targets' normals"}
}

// peakWeights returns, by node, the farthest that keys take each morph weight
// from its default.
func (s *Scene) peakWeights(clips []int) map[int][]float64 {
	peaks := map[int][]float64{}
	for _, clip := range clips {
		for _, channel := range s.Clips[clip].Channels {
			if channel.Path != Weights {
				continue
			}
			if peaks[channel.Node] == nil {
				peaks[channel.Node] = make([]float64, channel.Width)
			}
			peak, rest := peaks[channel.Node], s.Nodes[channel.Node].Weights
			for i, value := range channel.Values {
				t, isTangent := i%channel.Width, channel.Interpolation == CubicSpline && i/channel.Width%3 != 1
				if change := float64(value - float32(rest[t])); !isTangent && math.Abs(change) > math.Abs(peak[t]) {
					peak[t] = change
				}
			}
		}
	}
	return peaks
}

// turnsUnshaded reports whether a target without normals visibly turns faces.
func (g *Geometry) turnsUnshaded(target *Target, weight float64) bool {
	const (
		visibleTurn = 0.99619 // the cosine of 5°, which changes diffuse light by up to 9%
		// leastShare of the area is an eyelid on a body. Slivers, which turn at a
		// touch, have less.
		leastShare = 1e-4
		// facesPerVertex is twice what a closed mesh has. Only one with more is sampled.
		facesPerVertex = 4
	)
	if target.Positions == nil || slices.ContainsFunc(target.Normals, func(offset float32) bool { return offset != 0 }) {
		return false
	}
	var area, turned float64
	for i := 0; i < len(g.indices); i += 3 * (1 + len(g.indices)/3/(facesPerVertex*g.Vertices)) {
		before, after := g.face(g.indices[i:i+3], nil, 0), g.face(g.indices[i:i+3], target.Positions, weight)
		if area += before.length(); before.dot(after) < visibleTurn*before.length()*after.length() {
			turned += min(before.length(), after.length())
		}
	}
	return turned > leastShare*area
}
