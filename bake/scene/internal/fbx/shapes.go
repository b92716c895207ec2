package fbx

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

const deformPercent = "DeformPercent"

// shape is one morph target.
type shape struct {
	place string
	*record
	mask *record // Blender's vertex group: a percentage for each offset
}

// blend is a slider, which passes through one shape or several.
type blend struct {
	slider target
	stops  []stop // in order; one is the base shape, at 0
}

// stop is the percentage at which a shape has its full weight.
type stop struct {
	percent float64
	shape   int // -1 for the base
}

type blends []blend

// readBlends finds a geometry's sliders and shapes. It decodes no offsets.
func (r *reader) readBlends(geometry *object) (list blends, shapes []shape) {
	for _, inline := range geometry.named("Shape") { // as 7.1 has them
		list = append(list, blend{target{geometry, inline.text(0)}, []stop{{0, -1}, {100, len(shapes)}}})
		shapes = append(shapes, shape{place: "Shape " + source.Quote(inline.text(0)), record: inline})
	}
	for _, deformer := range linked(geometry.parts, "Deformer", "BlendShape") {
		for _, channel := range linked(deformer.parts, "Deformer", "BlendShapeChannel") {
			const numbersInShape = 32
			if !r.Spend(channel.place(), numbersInShape*(1+len(channel.parts))) {
				return nil, nil
			}
			b := blend{target{channel, deformPercent}, []stop{{0, -1}}}
			own, full := linked(channel.parts, "Geometry", "Shape"), channel.child("FullWeights")
			var mask *record
			if len(own) == 1 && full.count() == own[0].child("Indexes").count() && (full.count() > 1 || r.madeBy(blender)) {
				mask, full = full, nil
			}
			percents := numbers[float64](r, channel.place(), full)
			for i, o := range own {
				percent := 100 * float64(i+1) / float64(len(own))
				if len(percents) == len(own) && percents[i] != 0 {
					percent = percents[i]
				}
				b.stops, shapes = append(b.stops, stop{percent, len(shapes)}), append(shapes, shape{o.place(), o.record, mask})
			}
			slices.SortStableFunc(b.stops, func(a, b stop) int { return cmp.Compare(a.percent, b.percent) })
			if b.stops = slices.CompactFunc(b.stops, func(a, b stop) bool { return a.percent == b.percent }); own != nil {
				list = append(list, b)
			}
		}
	}
	return list, shapes
}

func (list blends) percents(t *take) []signal {
	percents := make([]signal, len(list))
	for i, b := range list {
		percents[i] = t.signal(b.slider)
	}
	return percents
}

// weigh shares each slider between the two shapes that it lies between. Past the
// ends it goes on along the last two.
func (list blends) weigh(percents []signal, time float64, weights []float64) {
	clear(weights)
	for i, b := range list {
		percent, next := percents[i].at(time)[0], 1
		for next+1 < len(b.stops) && b.stops[next].percent < percent {
			next++
		}
		from, to := b.stops[next-1], b.stops[next]
		share := (percent - from.percent) / (to.percent - from.percent)
		if from.shape >= 0 {
			weights[from.shape] = 1 - share
		}
		if to.shape >= 0 {
			weights[to.shape] = share
		}
	}
}

// addTarget gives each primitive its offsets of one shape. One that it does not touch has none.
func (m *meshReader) addTarget(s shape) {
	points, mask := numbers[int32](m.reader, s.place, s.child("Indexes")), numbers[float64](m.reader, s.place, s.mask)
	for _, p := range m.primitives {
		p.Targets = append(p.Targets, source.Attributes{Place: s.place})
	}
	for _, kind := range []struct {
		record, attribute string
		transform         mgl64.Mat3
	}{{"Vertices", "POSITION", m.placement.Mat3()}, {"Normals", "NORMAL", m.normalMatrix}} {
		offsets := numbers[float64](m.reader, s.place, s.child(kind.record))
		if len(offsets) != 3*len(points) {
			if kind.attribute == "POSITION" {
				m.Broken(s.place, "it has %d Indexes, but %d numbers in Vertices", len(points), len(offsets))
			}
			return
		}
		dense := make([][]float32, len(m.primitives))
		for i, point := range points {
			if !m.hasPoint(s.place, point) {
				return
			}
			offset := mgl64.Vec3(offsets[3*i:])
			if offset == (mgl64.Vec3{}) {
				continue
			}
			if offset = kind.transform.Mul3x1(offset); mask != nil {
				offset = offset.Mul(mask[i] / 100)
			}
			m.scatter(s.place, dense, point, offset)
		}
		for i, values := range dense {
			if target := &m.primitives[i].Targets[len(m.primitives[i].Targets)-1]; values != nil {
				if target.Arrays == nil {
					target.Arrays = map[string]source.Ref{}
				}
				target.Arrays[kind.attribute] = floatsRef(s.place, 3, values)
			}
		}
	}
}

// scatter adds an offset to each vertex of a control point, in an array for each primitive.
func (m *meshReader) scatter(place string, dense [][]float32, point int32, offset mgl64.Vec3) {
	copies := 0
	for id := m.latest[point]; id > 0; id = m.vertices[id].earlier {
		v := m.vertices[id]
		if count := 3 * len(m.primitives[v.primitive].vertices); dense[v.primitive] == nil {
			if !m.Spend(place, count) {
				return
			}
			dense[v.primitive] = make([]float32, count)
		}
		for axis, value := range offset {
			dense[v.primitive][3*int(v.index)+axis] += float32(value)
		}
		copies++
	}
	if copies > mostCompared { // a shape could list such a point over and over
		m.Spend(place, copies)
	}
}
