package vat

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/fault"
)

// The choices of ParticleOptions.
const (
	CurlAnalytic   = "analytic"
	CurlDifference = "difference"
	ShapeCone      = "cone"
	ShapeNone      = "none"
	WallSlide      = "slide"
	WallScatter    = "scatter"
)

const (
	// mostParticles fills a texture of the default largest size with one frame.
	mostParticles = 8192 * 8192
	// mostSteps keeps an age within the 31 bits that it has.
	mostSteps = 1 << 30
	// longestLength and shortestLength keep squares and slopes well inside float32.
	longestLength, shortestLength = 1e6, 1e-6
	// farthestCell is where float32 still has 128 values across a noise cell.
	farthestCell = 1 << 16
)

// ParticleOptions records the parameters of a simulation, under the names of
// their flags in camel case. Zeros are taken as they are, so start from DefaultParticles.
type ParticleOptions struct {
	Count int `json:"count"`
	// Grid, when set, is the columns and rows in which the particles start,
	// Spacing apart. Count is their product.
	Grid    [2]int  `json:"grid,omitzero"`
	Spacing float64 `json:"spacing,omitempty"`
	Seed    uint32  `json:"seed"`

	Step      float64 `json:"step"`      // distance a step, along the curl
	Drift     float64 `json:"drift"`     // distance a step, along +X
	Frequency float64 `json:"frequency"` // noise cells in a unit of length
	Curl      string  `json:"curl"`

	Shape        string  `json:"shape"`
	InletRadius  float64 `json:"inletRadius"`
	OutletRadius float64 `json:"outletRadius"`
	Length       float64 `json:"length"`
	Wall         string  `json:"wall"`
	// SpreadInlet puts each rebirth a random share of one step's drift past the inlet.
	// Without it, those of each step form a disc.
	SpreadInlet bool `json:"spreadInlet,omitempty"`

	Frames   int  `json:"frames"`
	Substeps int  `json:"substeps"` // steps a frame
	Warmup   int  `json:"warmup"`   // frames before frame 0
	Loop     bool `json:"loop"`
	// PLY, when set, is the frame that is also written as a point cloud.
	PLY *int `json:"ply,omitempty"`
}

// DefaultParticles returns the parameters of `vatbake particles` without flags.
// The drift is a little more than the step, so that no eddy can hold a particle,
// and both the warm-up and the clip are long enough for one to cross the cone.
func DefaultParticles() *ParticleOptions {
	return &ParticleOptions{
		Count: 40_000, Seed: 1, Step: 0.2, Drift: 0.22, Frequency: 0.2, Curl: CurlAnalytic,
		Shape: ShapeCone, InletRadius: 2, OutletRadius: 7, Length: 24, Wall: WallSlide, SpreadInlet: true,
		Frames: 121, Substeps: 1, Warmup: 120,
	}
}

// Period returns the steps after which a loop repeats, and 0 without one.
func (o *ParticleOptions) Period() int {
	if !o.Loop {
		return 0
	}
	return (o.Frames - 1) * o.Substeps
}

// StepsBefore returns how many steps lead to a frame. A loop warms up for at
// least one period, since it only repeats once every particle was reborn.
func (o *ParticleOptions) StepsBefore(frame int) int {
	return max(o.Warmup*o.Substeps, o.Period()) + frame*o.Substeps
}

// CrossingSteps returns how long the drift alone takes through the cone.
func (o *ParticleOptions) CrossingSteps() float64 {
	if o.Shape == ShapeNone || o.Drift <= 0 {
		return math.Inf(1)
	}
	return o.Length / o.Drift
}

// MaxAgeSteps returns maxAge in steps. It is the oldest that a particle can get,
// but no more than two crossings: the few that an eddy holds for longer would
// leave the age's 8 bits too coarse for the rest.
func (o *ParticleOptions) MaxAgeSteps() float64 {
	oldest := cmp.Or(o.Period(), o.StepsBefore(o.Frames-1))
	return max(1, min(float64(oldest), math.Ceil(2*o.CrossingSteps())))
}

// GridRadius returns the distance from the axis to the corners of the grid.
func (o *ParticleOptions) GridRadius() float64 {
	return o.Spacing * math.Hypot(float64(o.Grid[0]-1), float64(o.Grid[1]-1)) / 2
}

// Validate refuses parameters that cannot be simulated, naming their field.
func (o *ParticleOptions) Validate() error {
	if err := cmp.Or(
		o.validateGrid(),
		inRange("‹count›", o.Count, 1, mostParticles),
		inRange("‹frames›", o.Frames, 1, mostSteps),
		inRange("‹substeps›", o.Substeps, 1, mostSteps),
		inRange("‹warmup›", o.Warmup, 0, mostSteps),
		isChoice("‹curl›", o.Curl, CurlAnalytic, CurlDifference),
		isChoice("‹shape›", o.Shape, ShapeCone, ShapeNone),
		isChoice("‹wall›", o.Wall, WallSlide, WallScatter),
		inRange("‹step›", o.Step, 0, longestLength),
		inRange("‹drift›", o.Drift, -longestLength, longestLength),
		inRange("‹frequency›", o.Frequency, 1/longestLength, 1/shortestLength),
		inRange("‹inletRadius›", o.InletRadius, 0, longestLength),
		inRange("‹outletRadius›", o.OutletRadius, shortestLength, longestLength),
		inRange("‹length›", o.Length, shortestLength, longestLength),
	); err != nil {
		return err
	}
	steps := o.StepsBefore(o.Frames - 1)
	reach := max(o.Length, o.InletRadius, o.OutletRadius, o.GridRadius())
	if o.Shape == ShapeNone {
		reach += float64(steps) * (o.Step + math.Abs(o.Drift))
	}
	switch {
	case o.Loop && o.Frames < 2:
		return fault.Input.Errorf("‹loop› needs at least 2 frames, and ‹frames› is %d", o.Frames)
	case steps > mostSteps:
		return fault.Input.Errorf("‹warmup›, ‹frames› and ‹substeps› come to %d steps, and the limit is %d", steps, mostSteps)
	case reach*o.Frequency > farthestCell:
		return fault.Input.Errorf("particles could get %.3g noise cells from the origin, and 32-bit floats resolve %d: lower ‹frequency›, or keep them closer",
			reach*o.Frequency, farthestCell)
	case o.PLY != nil:
		return inRange("the frame of ‹ply›", *o.PLY, 0, o.Frames-1)
	}
	return nil
}

func (o *ParticleOptions) validateGrid() error {
	if o.Grid == [2]int{} {
		if o.Spacing != 0 {
			return fault.Input.Errorf("‹spacing› %g needs a ‹grid›", o.Spacing)
		}
		return nil
	}
	err := cmp.Or(
		inRange("the width of ‹grid›", o.Grid[0], 1, mostParticles),
		inRange("the height of ‹grid›", o.Grid[1], 1, mostParticles),
		inRange("the size of ‹grid›", o.Grid[0]*o.Grid[1], 1, mostParticles),
		inRange("‹spacing›", o.Spacing, shortestLength, longestLength),
	)
	if err == nil && o.Count != o.Grid[0]*o.Grid[1] {
		return fault.Input.Errorf("‹count› is %d, and ‹grid› %dx%d has %d particles", o.Count, o.Grid[0], o.Grid[1], o.Grid[0]*o.Grid[1])
	}
	return err
}

func isChoice(field, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fault.Input.Errorf("%s cannot be %q; it is %s", field, value, strings.Join(choices, " or "))
}
