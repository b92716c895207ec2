package preview

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// Color is linear red, green and blue.
type Color [3]float64

// Angle places the camera, in degrees. At zero it looks along -Z, at a glTF
// model's front; azimuth moves it towards +X, and elevation towards +Y.
type Angle struct{ Azimuth, Elevation float64 }

// Options describe a preview. Each field is the flag of the same name, and a
// zero asks for the default.
type Options struct {
	Output        string   // ends in .png or .gif
	Clips         []string // names or indices
	Time          float64  // seconds into the clip
	Width, Height int      // of the picture, or of one cell of a sheet
	LOD           int
	Sheet         bool
	Crowd         int
	View          *Angle
	Zoom          float64
	Background    *Color
	NoGround      bool

	Error        bool
	ErrorScale   float64 // in the source's units
	Source, Root string

	Color        *Color
	ParticleSize float64 // in the bake's units
	Sprite       string  // the path of an image

	FPS, Duration float64
	Colors, Lossy int
}

const (
	smallestSide, largestSide = 16, 8192
	// largestCrowd leaves each member a few pixels of a large picture.
	largestCrowd = 100_000
	// fastestGIF is the shortest delay that browsers honour: 2 hundredths.
	fastestGIF, slowestGIF = 50, 0.1
	// largestValue is beyond any use, and keeps sums and squares finite in float32.
	largestValue = 1e9
)

func (o *Options) animated() bool { return strings.EqualFold(filepath.Ext(o.Output), ".gif") }

// refusal is a reason to turn options down, if it applies.
type refusal struct {
	applies bool
	reason  string
}

func firstRefusal(refusals ...refusal) error {
	for _, r := range refusals {
		if r.applies {
			return fault.Input.Errorf("%s", r.reason)
		}
	}
	return nil
}

// inRange passes a zero, which stands for the default.
func inRange[T int | float64](flag string, value, low, high T) error {
	if value == 0 || value >= low && value <= high {
		return nil
	}
	return fault.Input.Errorf("--%s is %v, and must be from %v to %v", flag, value, low, high)
}

func (c *Color) validate(flag string, high float64) error {
	if c == nil {
		return nil
	}
	return cmp.Or(inRange(flag, c[0], 0, high), inRange(flag, c[1], 0, high), inRange(flag, c[2], 0, high))
}

// validate refuses what cannot work with any bake.
func (o *Options) validate() error {
	const brightest, mostLoss, mostZoom, fullTurn, overhead = 1000, 100, 100, 360, 90
	view := cmp.Or(o.View, &Angle{})
	return cmp.Or(
		firstRefusal(
			refusal{!o.animated() && !strings.EqualFold(filepath.Ext(o.Output), ".png"), "preview writes a picture: add -o FILE.png or -o FILE.gif"},
			refusal{o.Crowd != 0 && o.Sheet, "--crowd and --sheet are different pictures: give one of them"},
			refusal{o.Crowd != 0 && o.Error, "--error shows one model, so it cannot go with --crowd"},
			refusal{len(o.Clips) > 1 && o.Crowd == 0 && !o.Sheet, "several clips need --sheet or --crowd"},
			refusal{o.Crowd > 0 && len(o.Clips) > o.Crowd, "--crowd has fewer members than there are clips to show"},
			refusal{o.Sheet && o.Time != 0, "--sheet covers whole clips, so it takes no --time"},
			refusal{!o.Error && (o.ErrorScale != 0 || o.Source != "" || o.Root != ""), "--error-scale, --source and --root only apply with --error"},
			refusal{!o.animated() && (o.FPS != 0 || o.Duration != 0 || o.Colors != 0 || o.Lossy != 0), "--fps, --duration, --colors and --lossy only apply to a GIF"},
		),
		inRange("size", o.Width, smallestSide, largestSide), inRange("size", o.Height, smallestSide, largestSide),
		inRange("time", o.Time, 0, largestValue), inRange("crowd", o.Crowd, 1, largestCrowd),
		inRange("view", view.Azimuth, -fullTurn, fullTurn), inRange("view", view.Elevation, -overhead, overhead),
		inRange("zoom", o.Zoom, 1.0/mostZoom, mostZoom), o.Background.validate("background", 1), o.Color.validate("color", brightest),
		inRange("error-scale", o.ErrorScale, 1/largestValue, largestValue), inRange("particle-size", o.ParticleSize, 1/largestValue, largestValue),
		inRange("fps", o.FPS, slowestGIF, fastestGIF), inRange("duration", o.Duration, 0, largestValue),
		inRange("colors", o.Colors, fewestColors, mostColors), inRange("lossy", o.Lossy, 0, mostLoss),
	)
}

// validateFor refuses what does not suit a kind of bake.
func (o *Options) validateFor(kind schema.Kind) error {
	if kind.FromModel {
		return firstRefusal(refusal{o.Color != nil || o.ParticleSize != 0 || o.Sprite != "",
			"--color, --particle-size and --sprite apply to particles, and this is a bake of a mesh"})
	}
	return firstRefusal(
		refusal{o.Crowd != 0, "--crowd applies to meshes, and this is a bake of particles"},
		refusal{o.Error, "--error applies to meshes: particle paths are chaotic and have no reference, so check them with `vatbake verify`"},
	)
}

// withDefaults fills in what does not depend on the bake's size.
func (o Options) withDefaults(kind schema.Kind) Options {
	width, height := 640, 480
	if o.Sheet {
		width, height = 240, 180
	}
	view, background := Angle{35, 18}, SRGB(0xdd, 0xe3, 0xec)
	switch {
	case !kind.FromModel:
		view, background = Angle{-15, 6}, SRGB(0x09, 0x0b, 0x14)
	case o.Crowd > 1:
		view.Elevation = 26 // enough to see over the front row
	}
	o.Width, o.Height = cmp.Or(o.Width, width), cmp.Or(o.Height, height)
	o.View, o.Background = cmp.Or(o.View, &view), cmp.Or(o.Background, &background)
	o.Color, o.Zoom = cmp.Or(o.Color, &Color{2, 0.6, 0.14}), cmp.Or(o.Zoom, 1)
	o.FPS, o.Colors = cmp.Or(o.FPS, 25), cmp.Or(o.Colors, mostColors)
	return o
}

// SRGB returns the colour that three sRGB bytes stand for.
func SRGB(r, g, b uint8) Color { return Color{linear(r), linear(g), linear(b)} }

func linear(encoded uint8) float64 { return playback.Linear(float64(encoded) / math.MaxUint8) }
