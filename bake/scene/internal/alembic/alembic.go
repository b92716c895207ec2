// Package alembic reads Alembic archives in the Ogawa form as caches.
package alembic

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// These are the bytes that one use may read, beyond a few times the file's own. Only a frame
// needs many, for its instances: the most points with ids, sizes and colours take half.
const (
	smallAllowance = 1 << 20
	largeAllowance = 1 << 32
)

// Open reads the tree of objects, and finds the frames' times.
func Open(file source.CacheFile) (*source.Cache, error) {
	cache := &source.Cache{Files: []string{file.Path}}
	var nodes []node
	err := use(file, smallAllowance, func(r *reader) {
		s := readScene(r)
		if len(s.nodes) == 0 {
			r.fail(errors.New("it has no polygon mesh, subdivision mesh or points; convert what it has to one of these"))
		}
		if nodes, cache.Times = s.nodes, r.frameTimes(s.tracked); r.err == nil {
			for _, warning := range s.warnings(cache.Times[0]) {
				cache.Warnings = append(cache.Warnings, source.Printable(file.Path+": "+warning))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	times := slices.Clone(cache.Times)
	cache.Frames = len(times)
	cache.Read = func(frame int) (objects []source.Object, err error) {
		named := file
		named.Frame = fmt.Sprintf("frame %d (%.6g s)", frame, times[frame])
		err = use(named, largeAllowance, func(r *reader) { objects = readFrame(r, named, nodes, times[frame]) })
		return objects, err
	}
	return cache, nil
}

func (s *scene) warnings(time float64) (warnings []string) {
	if s.skipped != nil {
		warnings = append(warnings, "curves and NURBS patches are left out: "+source.ListNames(s.skipped))
	}
	var misfits []string
	seen := map[*shape]bool{nil: true}
	for _, n := range s.nodes {
		if !seen[n.shape] {
			if names := n.shape.misfits(s.reader, time); names != nil {
				misfits = append(misfits, strings.Join(names, " and ")+" of "+source.Quote(n.path))
			}
			seen[n.shape] = true
		}
	}
	if misfits != nil {
		warnings = append(warnings, "these do not count as their points, corners or faces do, and are left out: "+source.ListNames(misfits))
	}
	return warnings
}

// The values of visibility. Any other shows an object, even under a hidden one.
const (
	asParent = -1
	hidden   = 0
)

func readFrame(r *reader, file source.CacheFile, nodes []node, time float64) (objects []source.Object) {
	shown, names := place(r, file, nodes, time)
	for i, p := range shown {
		var object source.Object
		if p.sides == nil {
			object = p.cloud(r)
		} else {
			object = p.mesh(r)
		}
		if len(object.Positions) != 3*p.has[perPoint] {
			r.broken("the positions of %s are not in threes", source.Quote(names[i]))
		}
		if r.err != nil {
			return nil
		}
		movePoints(object.Positions, &p.world)
		object.Name = names[i]
		objects = append(objects, object)
	}
	return objects
}

// place finds the shapes that show at a time, and holds them to the limits before any is decoded.
func place(r *reader, file source.CacheFile, nodes []node, time float64) (shown []*placed, names []string) {
	type state struct {
		world  mgl64.Mat4
		hidden bool
	}
	states, points, corners := make([]state, len(nodes)), 0, 0
	for i := 0; i < len(nodes) && r.err == nil; i++ {
		n, s := &nodes[i], &states[i]
		if s.world = mgl64.Ident4(); n.parent >= 0 {
			*s = states[n.parent]
		}
		if visibility := r.flag(n.visibility, time, asParent); visibility != asParent {
			s.hidden = visibility == hidden
		}
		if n.transform != nil {
			s.world = n.transform.world(r, &s.world, time)
		}
		if n.shape == nil || s.hidden {
			continue
		}
		p := &placed{shape: n.shape, file: file, time: time, world: s.world, has: n.shape.counts(r, time)}
		if p.has[perPoint] > 0 && (p.sides == nil || p.has[perFace] > 0) {
			p.file.Frame += ": " + source.Quote(n.path)
			shown, names = append(shown, p), append(names, n.path)
			points, corners = points+p.has[perPoint], corners+max(p.has[perCorner], p.has[perFace])
			r.fail(source.Limit(points, source.MaxPoints, "points"))
			r.fail(source.Limit(corners, source.MaxCorners, "corners"))
		}
	}
	return shown, names
}
