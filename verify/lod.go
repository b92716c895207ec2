package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// lodCheck holds a bake's levels of detail against its playback mesh, in the reference's poses.
type lodCheck struct {
	*Checker
	mesh *scene.Mesh
	lodPoints
	full    lodMesh
	moments []lodMoment
}

// lodMesh has each primitive's triangles, as three points.
type lodMesh [][][3]int32

func (l lodMesh) count() (triangles int) {
	for _, primitive := range l {
		triangles += len(primitive)
	}
	return triangles
}

// checkLODs checks all that a manifest says of its levels. Its mesh has passed already.
func (c *Checker) checkLODs(ctx context.Context, m *vat.Manifest, dir string) error {
	if !slices.EqualFunc(m.LODs, m.Options.LODs, func(level vat.LOD, share float64) bool { return level.Share == share }) {
		return fault.Check.Errorf("options.lods is %v, and its %d levels have other shares", m.Options.LODs, len(m.LODs))
	}
	if len(m.LODs) == 0 {
		return nil
	}
	mesh, err := scene.ReadMesh(filepath.Join(dir, m.Mesh))
	if err != nil {
		return err
	}
	l := &lodCheck{Checker: c, mesh: mesh, moments: c.lodMoments()}
	l.findPoints(m)
	for i, p := range mesh.Primitives {
		l.full = append(l.full, trianglesOf(&p, l.pointOf[i]))
	}
	levels := make([]lodMesh, len(m.LODs))
	for i, claim := range m.LODs {
		stored, err := scene.ReadMesh(filepath.Join(dir, claim.Mesh))
		if err != nil {
			return err
		}
		if i > 0 && claim.Share >= m.LODs[i-1].Share {
			err = errors.New("is not coarser than the level before it")
		} else {
			levels[i], err = l.checkLevel(claim, stored, m.Options.Compact())
		}
		if err != nil {
			return fault.Check.Errorf("lods[%d] %w", i, err)
		}
	}
	return l.checkErrors(ctx, m.LODs, levels)
}

// checkLevel checks all but a level's error, and returns its triangles.
func (l *lodCheck) checkLevel(claim vat.LOD, stored *scene.Mesh, compact bool) (level lodMesh, _ error) {
	switch {
	case len(stored.Primitives) != len(l.mesh.Primitives):
		return nil, fmt.Errorf("has %d primitives, and the playback mesh %d", len(stored.Primitives), len(l.mesh.Primitives))
	case stored.Images > 0:
		return nil, errors.New("has images, which belong in the playback mesh")
	case stored.Compact != compact:
		return nil, fmt.Errorf("is compact: %t, and the bake: %t", stored.Compact, compact)
	}
	var sides facing
	for i := range stored.Primitives {
		p := &stored.Primitives[i]
		originals, err := l.originals(i, p)
		if err != nil {
			return nil, fmt.Errorf("has a primitive %d %w", i, err)
		}
		sides.add(&l.mesh.Primitives[i], p, l.spelled[i], originals)
		for v, original := range originals {
			originals[v] = l.pointOf[i][original]
		}
		level = append(level, trianglesOf(p, originals))
	}
	if level.count() != claim.Triangles {
		return nil, fmt.Errorf("has %d triangles, and the manifest says %d", level.count(), claim.Triangles)
	}
	if sides.insideOut() {
		return nil, errors.New("is inside out: its winding is not the playback mesh's")
	}
	if err := l.checkCracks(level); err != nil {
		return nil, err
	}
	return level, l.checkShare(claim.Share, level)
}

// originals finds each vertex of a level's primitive in the playback mesh's.
func (l *lodCheck) originals(primitive int, p *scene.MeshPrimitive) ([]int32, error) {
	want := &l.mesh.Primitives[primitive]
	if p.Mode != want.Mode || !maps.Equal(p.Widths, want.Widths) {
		return nil, errors.New("without the mode and the attributes that it has in the playback mesh")
	}
	if len(p.Indices) == 0 {
		return nil, errors.New("that is empty")
	}
	originals, used := make([]int32, p.Vertices), make([]bool, p.Vertices)
	for _, v := range p.Indices {
		used[v] = true
	}
	values, next := l.spelled[primitive], 0
	for v, own := range vertexValues(p) {
		passed := slices.Index(values[next:], own)
		if passed < 0 {
			return nil, fmt.Errorf("whose vertex %d is none of the playback mesh's, or is out of their order", v)
		} else if !used[v] {
			return nil, fmt.Errorf("that does not use its vertex %d", v)
		}
		originals[v], next = int32(next+passed), next+passed+1
	}
	same := func(got, full uint32) bool { return values[originals[got]] == values[full] }
	if p.Mode != scene.Triangles && !slices.EqualFunc(p.Indices, want.Indices, same) {
		return nil, errors.New("without the points or lines of the playback mesh")
	}
	return originals, nil
}

func trianglesOf(p *scene.MeshPrimitive, pointOf []int32) (triangles [][3]int32) {
	if p.Mode == scene.Triangles {
		for corners := range slices.Chunk(p.Indices, 3) {
			triangles = append(triangles, [3]int32{pointOf[corners[0]], pointOf[corners[1]], pointOf[corners[2]]})
		}
	}
	return triangles
}

// facing counts a level's triangles by whether they face as those at their vertices did.
type facing struct{ with, against int }

func (f *facing) add(full, level *scene.MeshPrimitive, values []string, originals []int32) {
	if full.Mode != scene.Triangles {
		return
	}
	normal := func(p *scene.MeshPrimitive, corners []uint32) Vec {
		at := func(k int) Vec { return vecAt(p.Attributes["POSITION"], 3, int(corners[k])) }
		return at(1).minus(at(0)).cross(at(2).minus(at(0)))
	}
	// Vertices with the same values stand for one another, as on the two sides of a card.
	around := map[string]Vec{}
	for corners := range slices.Chunk(full.Indices, 3) {
		for _, v := range corners {
			around[values[v]] = around[values[v]].plus(normal(full, corners))
		}
	}
	for corners := range slices.Chunk(level.Indices, 3) {
		var before Vec
		for _, v := range corners {
			before = before.plus(around[values[originals[v]]])
		}
		if agreement := normal(level, corners).dot(before); agreement > 0 {
			f.with++
		} else if agreement < 0 {
			f.against++
		}
	}
}

// insideOut leaves room for the few that turn over where a level is very coarse.
func (f *facing) insideOut() bool {
	const few = 16
	return f.against > few+3*f.with
}

// checkShare accepts more triangles than the share gives only if none is plainly spare.
func (l *lodCheck) checkShare(share float64, level lodMesh) error {
	// The last step of a simplifier may take several triangles.
	const lastStep, leastShare = 8, 0.75
	asked, has := max(1, int(math.Round(share*float64(l.full.count())))), level.count()
	if has > asked {
		if point, found := l.sparePoint(level); found {
			return fmt.Errorf("has %d triangles where its share gives %d, and nothing holds vertex %d in it", has, asked, l.vertexOf(point))
		}
	}
	if few := float64(has+lastStep) / leastShare; few < float64(asked) && few < float64(l.withArea(l.full)) {
		return fmt.Errorf("has only %d triangles where its share gives %d", has, asked)
	}
	return nil
}
