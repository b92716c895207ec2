package preview

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
)

const (
	// halfView is the tangent of half the angle that the picture's longer side
	// spans: 30 degrees in all, a portrait lens.
	halfView = 0.268
	// filled is the share of the picture that the bounds may take.
	filled = 0.94
	// The sun stands high, to the camera's left.
	sunAside, sunElevation = -55, 52
	// mapRim, in stage space, surrounds the subject in a depth map with texels
	// that nothing is drawn to.
	mapRim = 0.05
)

// stage takes a bake's space to stage space, which view.wgsl describes.
type stage struct {
	origin vector
	shrink float64
}

// newStage suits some clips. It goes by medians, so that one clip that leaps or
// burrows does not decide the floor for all.
func newStage(clips []vat.Clip) stage {
	of := func(measure func(vat.Bounds) float64) float64 {
		values := make([]float64, len(clips))
		for i, clip := range clips {
			values[i] = measure(clip.Bounds)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	middle := func(axis int) float64 {
		return of(func(b vat.Bounds) float64 { return (b.Min[axis] + b.Max[axis]) / 2 })
	}
	floor := of(func(b vat.Bounds) float64 { return b.Min[1] })
	shrink := 2 / of(vat.Bounds.Diagonal)
	if shrink > math.MaxFloat32 {
		shrink = 1 // the subject is a point
	}
	return stage{vector{middle(0), floor, middle(2)}, shrink}
}

func (s stage) place(point vector) vector { return point.minus(s.origin).times(s.shrink) }

// camera is a perspective view of stage space.
type camera struct {
	axes
	eye   vector
	focal float64 // in pixels
	clip  projection
}

// newCamera comes as close as it can with all the points in the picture, and
// then zooms.
func newCamera(points []vector, o *Options) camera {
	width, height := o.Width, o.Height
	c := camera{axes: o.View.axes(), focal: float64(max(width, height)) / 2 / halfView}
	// Each pair of the frustum's sides closes in on the points; where they meet
	// is where the eye would be, were it not for the other pair.
	fit := func(direction vector, pixels int) (middle, back float64) {
		slope := filled * float64(pixels) / 2 / c.focal
		_, high := extent(points, direction.plus(c.back.times(slope)))
		low, _ := extent(points, direction.minus(c.back.times(slope)))
		return (high + low) / 2, (high - low) / 2 / slope
	}
	x, backForWidth := fit(c.right, width)
	y, backForHeight := fit(c.up, height)
	farthest, nearest := extent(points, c.back)
	// The last term keeps the eye off a point, or a line seen end on.
	back := max(backForWidth, backForHeight, nearest+1)
	c.eye = c.right.times(x).plus(c.up.times(y)).plus(c.back.times(back))
	c.focal *= o.Zoom

	// The slack shows what a wrong bake throws outside its bounds.
	const slack = 8
	near, far := (back-nearest)/slack, (back-farthest)*slack
	along := func(direction vector) row { return row{direction, -direction.dot(c.eye)} }
	distance := along(c.back.times(-1))
	c.clip = projection{
		along(c.right).times(2 * c.focal / float64(width)), along(c.up).times(2 * c.focal / float64(height)),
		row{distance.slope, distance.offset - near}.times(far / (far - near)), distance,
	}
	return c
}

// depthMap returns a parallel view that holds all the points, and the length of
// its longer side.
func depthMap(points []vector, from Angle) (view projection, side float64) {
	a := from.axes()
	for i, direction := range []vector{a.right, a.up, a.back.times(-1)} {
		low, high := extent(points, direction)
		rim := mapRim + (high-low)*2/sunMapSide
		low, high = low-rim, high+rim
		if i == 2 {
			view[i] = row{direction, -low}.times(1 / (high - low))
		} else {
			view[i], side = row{direction, -(low + high) / 2}.times(2/(high-low)), max(side, high-low)
		}
	}
	view[3].offset = 1
	return view, side
}

// viewRecord is View in view.wgsl.
type viewRecord struct {
	camera, sun, underside [4][4]float32
	origin                 [3]float32
	shrink                 float32
	eye                    [3]float32
	sunTexel               float32
	toSun                  [3]float32
	reach                  float32
	right                  [3]float32
	focal                  float32
	pixel                  [2]float32
}

// framing is how a cell looks at its members.
type framing struct {
	stage  stage
	camera camera
	record viewRecord
}

// newFraming frames points of stage space.
func newFraming(s stage, points []vector, o *Options) framing {
	c := newCamera(points, o)
	sunAngle := Angle{o.View.Azimuth + sunAside, sunElevation}
	sun, sunSide := depthMap(points, sunAngle)
	underside, _ := depthMap(points, Angle{o.View.Azimuth, -90})
	var radius float64
	for _, point := range points {
		radius = max(radius, math.Sqrt(point.dot(point)))
	}
	return framing{s, c, viewRecord{
		camera: c.clip.columns(), sun: sun.columns(), underside: underside.columns(),
		origin: s.origin.float32s(), shrink: float32(s.shrink), eye: c.eye.float32s(), right: c.right.float32s(),
		toSun: sunAngle.axes().back.float32s(), sunTexel: float32(sunSide / sunMapSide),
		// With the sun above 45 degrees, no shadow is longer than its caster is tall.
		reach: float32(2*radius + mapRim), focal: float32(c.focal), pixel: [2]float32{2 / float32(o.Width), 2 / float32(o.Height)},
	}}
}
