package alembic

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// shape is a mesh, or a cloud if it has no sides. Any of its properties may be nil.
type shape struct {
	positions, sides, corners, ids      *property
	uvs, normals, colors, alphas, sizes *attribute
	sizesAreRadii                       bool
	faceSets                            []faceSet
}

// readShape returns nil for one that has no samples.
func (s *scene) readShape(o *object, schema *property) *shape {
	sh := &shape{positions: s.track(schema.member("P")), sides: s.track(schema.member(".faceCounts"))}
	if sh.positions == nil {
		return nil
	}
	extras := schema.member(".arbGeomParams")
	named := func(names ...string) (found []*property) {
		for _, name := range names {
			found = append(found, extras.member(name))
		}
		return found
	}
	colors := named("Cd", "color", "Color", "rgbPP")
	if extras != nil {
		for _, p := range extras.members {
			if use := p.meta.get("interpretation"); use == "rgb" || use == "rgba" {
				colors = append(colors, p)
			}
		}
	}
	if sh.colors = s.readAttribute([]int{3, 4}, colors...); sh.colors != nil && sh.colors.width == 3 {
		sh.alphas = s.readAttribute([]int{1}, named("Alpha", "opacityPP")...)
	}
	// Cinema 4D writes particles as a mesh that never has a face.
	if sh.sides == nil || sh.sides.constant != nil && sh.sides.constant.count == 0 {
		sh.sides, sh.ids = nil, s.track(schema.member(".pointIds"))
		if sh.sizes = s.readAttribute([]int{1}, schema.member(".widths"), extras.member("width")); sh.sizes == nil {
			sh.sizes, sh.sizesAreRadii = s.readAttribute([]int{1}, named("pscale", "radius", "radiusPP")...), true
		}
		return sh
	}
	sh.corners = s.track(schema.member(".faceIndices"))
	sh.uvs = s.readAttribute([]int{2, 3}, append([]*property{schema.member("uv")}, named("uv", "st")...)...)
	sh.normals = s.readAttribute([]int{3}, schema.member("N"), extras.member("N"))
	for _, child := range o.children {
		if faces := s.track(s.resolve(child).properties.member(".faceset", ".faces")); faces != nil {
			sh.faceSets = append(sh.faceSets, faceSet{source.Printable(child.name), faces})
		}
	}
	return sh
}

func (sh *shape) counts(r *reader, time float64) counts {
	return counts{perCorner: r.held(sh.corners, time).count, perPoint: r.held(sh.positions, time).count / 3, perFace: r.held(sh.sides, time).count, perObject: 1}
}

// misfits names the attributes that are left out at a time.
func (sh *shape) misfits(r *reader, time float64) (names []string) {
	has := sh.counts(r, time)
	for i, a := range []*attribute{sh.uvs, sh.normals, sh.colors, sh.sizes} {
		if a != nil && has[perPoint] > 0 {
			if scope, elements := a.scopeOf(r, time, has); scope == noScope && elements > 0 {
				names = append(names, []string{"UVs", "normals", "colours", "sizes"}[i])
			}
		}
	}
	return names
}

// placed is a shape in one frame.
type placed struct {
	*shape
	file  source.CacheFile
	time  float64
	world mgl64.Mat4
	has   counts
	// blends is set where the samples on either side of the time have the same points.
	blends bool
}

func (p *placed) read(r *reader, a *attribute) elements { return a.read(r, p.time, p.has, p.blends) }

// rgba adds the opacities that Houdini and Maya keep apart, where they lie as the colours do.
func (p *placed) rgba(r *reader) elements {
	colors, alphas := p.read(r, p.colors).withWidth(4), p.read(r, p.alphas)
	if alphas.scope == colors.scope && 4*len(alphas.Numbers) == len(colors.Numbers) && slices.Equal(alphas.Indices, colors.Indices) {
		for i, alpha := range alphas.Numbers {
			colors.Numbers[4*i+3] = alpha
		}
	}
	return colors
}

func (p *placed) cloud(r *reader) (o source.Object) {
	points := p.has[perPoint]
	before, after, share := r.around(p.positions, p.time)
	ids, laterIDs, _ := r.around(p.ids, p.time)
	if ids.count == points {
		o.IDs = numbers[uint64](r, ids)
	}
	if p.blends = before.count == after.count && ids.digest == laterIDs.digest; p.blends {
		o.Positions = r.blended(before, after, share)
	} else if o.Positions = r.floats(before); share > 0 && o.IDs != nil && 3*laterIDs.count == after.count {
		if later, laterIDs := r.floats(after), numbers[uint64](r, laterIDs); r.err == nil {
			followIDs(o, later, laterIDs, share)
		}
	}
	o.Colors, o.Sizes = p.rgba(r).forPoints(points), p.read(r, p.sizes).forPoints(points)
	scale := float32(math.Cbrt(math.Abs(p.world.Mat3().Det())))
	if p.sizesAreRadii {
		scale *= 2
	}
	for i := range o.Sizes {
		o.Sizes[i] *= scale
	}
	return o
}

// followIDs moves the points that live on toward their next sample. The others wait.
func followIDs(o source.Object, later []float32, laterIDs []uint64, share float64) {
	places := make(map[uint64]int, len(laterIDs))
	for i, id := range laterIDs {
		places[id] = i
	}
	for i, id := range o.IDs {
		if place, lives := places[id]; lives {
			blend(o.Positions[3*i:][:3], later[3*place:], share)
		}
	}
}
