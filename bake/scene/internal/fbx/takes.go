package fbx

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// defaultTakeNames are what Mixamo and Autodesk's programs call every take.
var defaultTakeNames = []string{"mixamo.com", "Take 001"}

// take is an AnimationStack.
type take struct {
	place, name string
	start, stop float64 // seconds
	signals     map[target]signal
}

// target is a property that may be animated.
type target struct {
	*object
	property string
}

// signal is a property's value over time. One that is a single number uses x.
type signal struct {
	fixed   mgl64.Vec3
	cursors [3]cursor // without a curve where an axis is fixed
}

func (s *signal) moves() bool {
	return s.cursors[0].curve != nil || s.cursors[1].curve != nil || s.cursors[2].curve != nil
}

func (s *signal) isZero() bool { return !s.moves() && s.fixed == mgl64.Vec3{} }

func (s *signal) at(time float64) mgl64.Vec3 {
	v := s.fixed
	for axis := range s.cursors {
		if c := &s.cursors[axis]; c.curve != nil {
			v[axis] = c.at(time)
		}
	}
	return v
}

func (s *signal) curves() (list []*curve) {
	for _, c := range s.cursors {
		if c.curve != nil {
			list = append(list, c.curve)
		}
	}
	return list
}

// signal returns a property as the take has it, animated or not.
func (t *take) signal(of target) signal {
	if s, animated := t.signals[of]; animated {
		return s
	}
	var fallback mgl64.Vec3
	switch of.property {
	case inputNames[scaling]:
		fallback = ones
	case deformPercent:
		fallback[0] = of.child(deformPercent).value(0).number
	}
	return signal{fixed: of.vector(of.property, fallback)}
}

// moments returns, in order, the take's ends and all times between them at which one of
// the curves has a key or jumps. It also returns the jumps alone.
func (t *take) moments(curves []*curve) (all, jumps []float64) {
	all = []float64{t.start}
	for i, c := range curves {
		if i == 0 || !slices.Equal(c.times, curves[i-1].times) { // baked curves share their times
			all = c.appendKeys(all, t.start, t.stop)
		}
		jumps = c.appendJumps(jumps, t.start, t.stop)
	}
	all = append(append(all, t.stop), jumps...)
	slices.Sort(all)
	slices.Sort(jumps)
	return slices.Compact(all), slices.Compact(jumps)
}

func (r *reader) readTakes() {
	listed := map[string]*record{}
	for _, entry := range r.root.child("Takes").named("Take") {
		listed[entry.text(0)] = entry
	}
	for _, stack := range r.ofClass("AnimationStack") {
		layers := linked(stack.parts, "AnimationLayer", "")
		keyed := slices.DeleteFunc(slices.Clone(layers), func(layer *object) bool { return r.curvesIn(layer) == nil })
		if len(keyed) == 0 && slices.Contains(defaultTakeNames, stack.label) {
			continue // exporters write one whether or not anything moves
		}
		t := &take{place: "take " + source.Quote(stack.label), name: stack.label, signals: map[target]signal{}}
		t.start, t.stop = r.statedRange(stack, listed[stack.label])
		for _, layer := range keyed {
			if layer != layers[0] {
				r.Warnf("%s: layered takes are not blended, so layer %s is skipped; merge the layers, or bake the animation when you export",
					t.place, source.Quote(layer.label))
			}
		}
		if layers != nil {
			r.readLayer(t, layers[0])
		}
		r.takes = append(r.takes, t)
	}
	if len(r.takes) == 1 && slices.Contains(defaultTakeNames, r.takes[0].name) {
		r.takes[0].name = strings.TrimSuffix(filepath.Base(r.Path), filepath.Ext(r.Path))
	}
}

func (r *reader) curvesIn(layer *object) (curves []*object) {
	for _, group := range linked(layer.parts, "AnimationCurveNode", "") {
		if r.Spend("AnimationLayer", 1+len(group.parts)) {
			curves = append(curves, linked(group.parts, "AnimationCurve", "")...)
		}
	}
	return curves
}

// statedRange returns zeros if the file states none.
func (r *reader) statedRange(stack *object, listed *record) (start, stop float64) {
	for _, ticks := range [][2]float64{
		{stack.number("LocalStart", 0), stack.number("LocalStop", 0)},
		{listed.child("LocalTime").value(0).number, listed.child("LocalTime").value(1).number},
		{stack.number("ReferenceStart", 0), stack.number("ReferenceStop", 0)},
	} {
		if ticks[0] < ticks[1] && isFinite(ticks[0]) && isFinite(ticks[1]) {
			return ticks[0] / r.ticks, ticks[1] / r.ticks
		}
	}
	return 0, 0
}

// driver is the curve of one axis of a property.
type driver struct {
	target
	axis int
	from *object
	*curve
}

// readLayer reads the curves of all that a bake follows.
func (r *reader) readLayer(t *take, layer *object) {
	var arrays []*record
	for _, c := range r.curvesIn(layer) {
		arrays = append(arrays, c.child("KeyTime"), c.child("KeyValueFloat"), c.child("KeyAttrDataFloat"))
	}
	r.unpack(t.place, arrays...)
	var drivers []driver
	for _, group := range linked(layer.parts, "AnimationCurveNode", "") {
		for _, use := range group.uses {
			to := target(use)
			if !r.Spend(t.place, 1+len(group.parts)) || !to.matters() {
				continue
			}
			s := t.signal(to)
			for axis, name := range axisNames {
				s.fixed[axis] = group.number(name, s.fixed[axis])
			}
			s.fixed[0] = group.number("d|"+to.property, s.fixed[0])
			t.signals[to] = s
			for _, part := range group.parts {
				if c := r.readCurve(t.describe(to), part.object); c != nil {
					drivers = append(drivers, driver{to, max(slices.Index(axisNames, part.property), 0), part.object, c})
				}
			}
		}
	}
	r.settleRange(t, drivers)
	for _, d := range drivers {
		s := t.signals[d.target]
		if s.fixed[d.axis] = d.values[0]; !d.still() {
			s.cursors[d.axis].curve = r.extrapolate(t.describe(d.target), d.curve, d.from, t.start, t.stop)
		}
		t.signals[d.target] = s
	}
	r.warnOfSkippedCurves(t)
}

// settleRange makes a take as long as its keys where the file states no usable range.
func (r *reader) settleRange(t *take, drivers []driver) {
	first, last := math.Inf(1), math.Inf(-1)
	for _, d := range drivers {
		first, last = min(first, d.times[0]), max(last, d.times[len(d.times)-1])
	}
	switch {
	case drivers == nil:
	case r.madeBy(assimp):
		ticks := r.assimpTicks(t, last)
		for _, d := range drivers {
			for i := range d.times {
				d.times[i] /= ticks
			}
		}
		t.start, t.stop = first/ticks, last/ticks
	case t.start == t.stop:
		t.start, t.stop = first, last
	case first < last && (first >= t.stop || last <= t.start):
		r.Warnf("%s: it runs from %.6g to %.6g s, but its keys lie from %.6g to %.6g s; correct its range when you export", t.place, t.start, t.stop, first, last)
	}
}

// axisNames are the properties of a group of curves.
var axisNames = []string{"d|X", "d|Y", "d|Z"}

func (t *take) describe(to target) string {
	return t.place + ", " + to.place() + ", " + source.Shorten(to.property)
}

// matters reports whether a property changes where a mesh is drawn, or whether it is.
func (to target) matters() bool {
	switch to.name {
	case "Model":
		return slices.Contains(inputNames[:], to.property) || to.skipped() != ""
	case "Deformer":
		return to.property == deformPercent
	}
	return to.name == "Geometry" // 7.1 has the weights of blend shapes there
}

// skipped says why the curves of a property are not baked, if they are not.
func (to target) skipped() string {
	switch {
	case to.property == "Visibility":
		return "animated visibility is not baked; animate the scale to 0 instead"
	case strings.HasPrefix(to.property, "Geometric"):
		return "animated geometric transforms are not baked; animate the node instead"
	case to.property == inputNames[rotation] && to.number("QuaternionInterpolate", 0) != 0:
		return "quaternion interpolation is baked as Euler angles, which may differ between keys; resample it when you export"
	}
	return ""
}

func (r *reader) warnOfSkippedCurves(t *take) {
	found := map[string][]string{}
	for to, s := range t.signals {
		if problem := to.skipped(); problem != "" && s.moves() {
			found[problem] = append(found[problem], source.Quote(to.label))
		}
	}
	for _, problem := range source.SortedKeys(found) {
		r.Warnf("%s, %s: %s", t.place, source.ListNames(slices.Compact(slices.Sorted(slices.Values(found[problem])))), problem)
	}
}
