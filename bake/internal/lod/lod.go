// Package lod makes the levels of detail of a playback mesh, as docs/lod.md describes.
package lod

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// Draft returns the levels that shares ask of a scene, with the triangles that each aims at.
func Draft(s *scene.Scene, name string, shares []float64) (levels []vat.LOD, _ error) {
	for i, share := range shares {
		total := s.Triangles()
		if total == 0 {
			return nil, fault.Input.Errorf("‹lods› simplifies triangles, and the model has only points or lines")
		}
		levels = append(levels, vat.LOD{Mesh: vat.LODName(name, i+1), Share: share, Triangles: max(1, int(math.Round(share*float64(total))))})
	}
	return levels, nil
}

// model is a playback mesh in motion. Its points are where vertices stay together.
type model struct {
	*surface
	film   *film
	firsts []int32 // the scene's first vertex at each point
	keys   []shape
	full   *tree
}

func newModel(ctx context.Context, source *pose.Model, m *vat.Manifest, mesh *scene.Mesh) (*model, error) {
	film := newFilm(source, m)
	pointOf, firsts, err := film.weld(ctx)
	if err != nil {
		return nil, err
	}
	s := newSurface(mesh, m, pointOf, len(firsts))
	faces := s.faces(s.triangles)
	keys, err := film.projector(firsts).keyShapes(ctx, faces)
	if err != nil {
		return nil, err
	}
	return &model{s, film, firsts, keys, newTree(faces, keys[0])}, nil
}

// simplify makes each level from the one before.
func (m *model) simplify(ctx context.Context, drafts []vat.LOD) (levels [][]triangle, _ error) {
	z := newSimplifier(m.surface, m.full, m.keys)
	for _, draft := range drafts {
		if err := z.reduce(ctx, draft.Triangles); err != nil {
			return nil, err
		}
		levels = append(levels, z.snapshot())
	}
	return levels, nil
}

// Write makes the levels that a manifest has drafts of, given its parts and its playback mesh.
func Write(ctx context.Context, source *pose.Model, m *vat.Manifest, mesh *scene.Mesh, write func(string, func(io.Writer) error) error) (made []vat.LOD, warnings []string, _ error) {
	moving, err := newModel(ctx, source, m, mesh)
	if err != nil {
		return nil, nil, err
	}
	levels, err := moving.simplify(ctx, m.LODs)
	if err != nil {
		return nil, nil, err
	}
	distances, err := moving.distances(ctx, levels)
	if err != nil {
		return nil, nil, err
	}
	made = slices.Clone(m.LODs)
	for i, level := range levels {
		if len(level) > made[i].Triangles {
			warnings = append(warnings, fmt.Sprintf("‹lods› %g asks for %d of the %d triangles, and level %d keeps %d, a share of %g: "+
				"fewer would empty a primitive or open a crack; ask for that share, or give the model fewer materials",
				made[i].Share, made[i].Triangles, len(moving.triangles), i+1, len(level), roundUp(float64(len(level))/float64(len(moving.triangles)))))
		}
		made[i].Triangles, made[i].Error = len(level), roundUp(distances[i])
		err := write(made[i].Mesh, func(w io.Writer) error { return mesh.WriteLevel(w, moving.indices(level, mesh)) })
		if err != nil {
			return nil, nil, err
		}
	}
	return made, warnings, nil
}

// indices returns each primitive's. Points and lines are kept whole.
func (s *surface) indices(level []triangle, mesh *scene.Mesh) [][]uint32 {
	indices := make([][]uint32, len(mesh.Primitives))
	for i, p := range mesh.Primitives {
		if p.Mode != scene.Triangles {
			indices[i] = p.Indices
		}
	}
	for _, t := range level {
		for _, w := range t {
			indices[s.wedges[w].primitive] = append(indices[s.wedges[w].primitive], uint32(s.wedges[w].index))
		}
	}
	return indices
}

// roundUp keeps three digits.
func roundUp(v float64) float64 {
	if v == 0 {
		return 0
	}
	exponent := int(math.Floor(math.Log10(v))) - 2
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", math.Ceil(v/math.Pow10(exponent)), exponent), 64) // a number by its form
	return rounded
}
