package alembic

import (
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// attribute is what Alembic calls a geometry parameter: UVs, normals, colours or sizes.
type attribute struct {
	values, indices *property // the latter may be nil
	width           int
	scope           scope
}

// scope is what has an element of its own.
type scope int

const (
	perCorner scope = iota
	perPoint
	perFace
	perObject
	noScope
)

var scopes = map[string]scope{"fvr": perCorner, "vtx": perPoint, "var": perPoint, "uni": perFace, "con": perObject}

// counts has how many a shape has of each scope.
type counts [noScope]int

// readAttribute takes the first candidate that is numbers of one of the widths. It may return nil.
func (s *scene) readAttribute(widths []int, candidates ...*property) *attribute {
	for _, p := range candidates {
		values := p
		if p != nil && p.kind == compound {
			values = p.member(".vals")
		}
		if values == nil || values.kind == compound || values.samples == 0 || values.pod >= podString {
			continue
		}
		group, _ := strconv.ParseUint(p.meta.get("arrayExtent"), 10, 8)
		if width := values.extent * max(int(group), 1); slices.Contains(widths, width) {
			return &attribute{s.track(values), s.track(p.member(".indices")), width, scopes[p.meta.get("geoScope")]}
		}
	}
	return nil
}

// scopeOf goes by the count of elements where the stated scope does not fit it, since
// exporters mislabel them.
func (a *attribute) scopeOf(r *reader, time float64, has counts) (found scope, elements int) {
	if elements = r.held(a.values, time).count / a.width; a.indices != nil {
		elements = r.held(a.indices, time).count
	}
	switch other := slices.Index(has[:], elements); {
	case elements == 0 || other < 0:
		return noScope, elements
	case has[a.scope] == elements:
		return a.scope, elements
	default:
		return scope(other), elements
	}
}

// elements are an attribute's numbers at one time.
type elements struct {
	source.Values // its Indices, if any, are by scope
	scope         scope
	width         int
}

// read has no numbers if the attribute is nil or does not fit the shape. It blends samples
// only if the shape does.
func (a *attribute) read(r *reader, time float64, has counts, blends bool) (e elements) {
	if a == nil {
		return e
	}
	if e.scope, _ = a.scopeOf(r, time, has); e.scope == noScope {
		return e
	}
	before, after, share := r.around(a.values, time)
	indices, laterIndices, _ := r.around(a.indices, time)
	if !blends || indices.digest != laterIndices.digest {
		share = 0
	}
	e.width, e.Numbers = a.width, r.blended(before, after, share)
	e.Numbers = e.Numbers[:len(e.Numbers)/a.width*a.width]
	if e.Indices = r.indices(indices); e.Indices != nil && int(slices.Max(e.Indices)) >= len(e.Numbers)/a.width {
		r.broken("an attribute uses element %d, and has %d", slices.Max(e.Indices), len(e.Numbers)/a.width)
	}
	if len(e.Indices) != has[e.scope] && (e.Indices != nil || len(e.Numbers) != has[e.scope]*a.width) {
		r.fail(source.ErrChanged)
	}
	if r.err != nil {
		return elements{}
	}
	if before.pod == podUint8 {
		for i := range e.Numbers {
			e.Numbers[i] /= 255
		}
	}
	return e
}

// withWidth cuts elements short, or fills them with ones.
func (e elements) withWidth(width int) elements {
	if e.Numbers == nil || e.width == width {
		return e
	}
	resized := slices.Repeat([]float32{1}, len(e.Numbers)/e.width*width)
	for i := range len(e.Numbers) / e.width {
		copy(resized[i*width:][:width], e.Numbers[i*e.width:][:e.width])
	}
	e.Numbers, e.width = resized, width
	return e
}

func (e *elements) index(place int) uint32 {
	if e.scope == perObject {
		place = 0
	}
	if e.Indices != nil {
		return e.Indices[place]
	}
	return uint32(place)
}

// forPoints has an element for each point of a cloud.
func (e elements) forPoints(points int) []float32 {
	if e.Numbers == nil || e.Indices == nil && e.scope != perObject {
		return e.Numbers
	}
	spread := make([]float32, 0, points*e.width)
	for point := range points {
		spread = append(spread, e.Numbers[int(e.index(point))*e.width:][:e.width]...)
	}
	return spread
}

// needsFaces is false of elements that forCorners passes on as they are.
func (e elements) needsFaces() bool {
	return e.Numbers != nil && (e.scope != perPoint || e.Indices != nil)
}

// forCorners takes faces in the file's order.
func (e elements) forCorners(f faces) source.Values {
	if !e.needsFaces() {
		return e.Values
	}
	indices, corner := make([]uint32, len(f.corners)), 0
	for face, sides := range f.sides {
		for range sides {
			switch e.scope {
			case perCorner:
				indices[corner] = e.index(corner)
			case perPoint:
				indices[corner] = e.index(int(f.corners[corner]))
			default:
				indices[corner] = e.index(face)
			}
			corner++
		}
	}
	return source.Values{Numbers: e.Numbers, Indices: f.wound(indices)}
}
