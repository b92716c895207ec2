package browser_test

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
)

// take is a scene to draw several times. testdata/page/take.js has its twin.
type take struct {
	URL          string  `json:"url"`
	Manifest     string  `json:"manifest,omitempty"`
	View         view    `json:"view"`
	Shadow       string  `json:"shadow"`
	RightHanded  bool    `json:"rightHanded"`
	Repaint      bool    `json:"repaint"`
	ParticleSize float64 `json:"particleSize"`
	Shots        []shot  `json:"shots"`
	// Backdrop is a grey in linear light. With one, the stage blends in linear light.
	Backdrop float64 `json:"backdrop,omitempty"`
	// Cull gives the player the camera, and Grow has it start with no instances.
	Cull bool `json:"cull"`
	Grow bool `json:"grow"`
	// BufferBytes stands for a WebGPU device's limit.
	BufferBytes int `json:"bufferBytes,omitempty"`
	// Each shot's reading tells where an object at the first actor's Socket is, and what the Rays meet.
	Socket string       `json:"socket,omitempty"`
	Rays   [][6]float64 `json:"rays,omitempty"`
}

// reading is what a stage notes after a shot.
type reading struct {
	Socket    []float64 // a matrix in the world
	Hits      []hit
	Triangles int // drawn for the camera and the shadow map
}

// hit has a Distance of -1 for a miss.
type hit struct {
	Actor    int
	Distance float64
}

// view is an orthographic camera, and the height of the floor that takes shadows.
type view struct {
	Center [3]float64 `json:"center"`
	Radius float64    `json:"radius"`
	From   [3]float64 `json:"from"`
	Floor  float64    `json:"floor"`
}

// shot is one picture, taken Wait seconds after its actors were told what to play.
type shot struct {
	Actors []actor `json:"actors"`
	Wait   float64 `json:"wait"`
	// Calls are made on a player before the wait: a method's name, and its arguments.
	Calls [][]any `json:"calls,omitempty"`
}

// actor is an instance. Of a source, only the plays' clips and times count, and the
// fade of a second play, for which the shot's Wait runs.
type actor struct {
	Matrix [16]float64 `json:"matrix"`
	Plays  []play      `json:"plays"`
}

type play struct {
	Clip  any     `json:"clip"`
	Time  float64 `json:"time"`
	Mode  int     `json:"mode,omitempty"`
	Speed float64 `json:"speed,omitempty"`
	Fade  float64 `json:"fade,omitempty"`
}

// The values of the players' Mode, after the default.
const loop, once = 1, 2

// placed returns a column-major matrix that scales, turns about Y and moves.
func placed(scale, turn, x, y, z float64) [16]float64 {
	sin, cos := math.Sincos(turn)
	return [16]float64{scale * cos, 0, -scale * sin, 0, 0, scale, 0, 0, scale * sin, 0, scale * cos, 0, x, y, z, 1}
}

// after is a shot of one instance at the origin.
func after(wait float64, plays ...play) shot {
	return shot{Actors: []actor{{placed(1, 0, 0, 0, 0), plays}}, Wait: wait}
}

// at is a shot of one instance at a moment of a clip.
func at(clip int, seconds float64) shot { return after(0, play{Clip: clip, Time: seconds}) }

// framing looks at a box from the front, the right and above.
func framing(box vat.Bounds) view {
	v := view{Radius: 0.42 * box.Diagonal(), From: [3]float64{0.7, 0.5, 0.6}, Floor: box.Min[1]}
	for axis := range v.Center {
		v.Center[axis] = (box.Min[axis] + box.Max[axis]) / 2
	}
	return v
}

func (e engine) drawBake(t *testing.T, scene take, bake baked, shots ...shot) []*image.RGBA {
	t.Helper()
	scene.URL, scene.Shots = bake.url("js"), shots
	return e.draw(t, "drawBake", scene)
}

// drawSource draws a model that is in a served folder.
func (e engine) drawSource(t *testing.T, scene take, model string, shots ...shot) []*image.RGBA {
	t.Helper()
	scene.URL, scene.Shots = urlOf(model), shots
	return e.draw(t, "drawSource", scene)
}

func (e engine) draw(t *testing.T, function string, scene take) []*image.RGBA {
	t.Helper()
	var files [][]byte
	refuseComplaints(t, e.call(t, function, scene, &files))
	return decode(t, files)
}

// readings returns those of the last take.
func (e engine) readings(t *testing.T) (all []reading) {
	t.Helper()
	refuseComplaints(t, e.call(t, "takeReadings", nil, &all))
	return all
}

func decode(t *testing.T, files [][]byte) []*image.RGBA {
	t.Helper()
	var pictures []*image.RGBA
	for _, file := range files {
		decoded, err := png.Decode(bytes.NewReader(file))
		check(t, err)
		picture := image.NewRGBA(decoded.Bounds())
		draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
		pictures = append(pictures, picture)
	}
	return pictures
}

const (
	// levels is how far a channel may be off. Normals in 8 bits move it by about 2.
	levels = 12
	// Two pictures match if under this share of the subject's pixels differ: an
	// edge that moves by a hair still flips a few.
	matchShare = 0.01
	// Pictures that should differ must do so by a clear margin over that.
	differShare = 3 * matchShare
	// leastSubject keeps two empty pictures from matching.
	leastSubject = 500
)

func apart(a, b []uint8) bool {
	for channel := range 3 {
		if max(a[channel], b[channel])-min(a[channel], b[channel]) > levels {
			return true
		}
	}
	return false
}

// difference returns the share of the subject's pixels that differ. The subject
// is whatever, in either picture, is unlike the top left corner.
func difference(t *testing.T, what string, a, b *image.RGBA) float64 {
	t.Helper()
	subject, differing := 0, 0
	for i := 0; i < len(a.Pix); i += 4 {
		if apart(a.Pix[i:], a.Pix) || apart(b.Pix[i:], b.Pix) {
			subject++
		}
		if apart(a.Pix[i:], b.Pix[i:]) {
			differing++
		}
	}
	if subject < leastSubject {
		t.Fatalf("%s: only %d pixels show anything%s", what, subject, keep(t, what, a, b))
	}
	share := float64(differing) / float64(subject)
	t.Logf("%s: %.2f%% of %d pixels differ", what, 100*share, subject)
	return share
}

func expectMatch(t *testing.T, what string, got, want *image.RGBA) {
	t.Helper()
	judge(t, what, "should match", difference(t, what, got, want) < matchShare, got, want)
}

func expectDifference(t *testing.T, what string, got, other *image.RGBA) {
	t.Helper()
	judge(t, what, "should differ", difference(t, what, got, other) > differShare, got, other)
}

func judge(t *testing.T, what, rule string, passed bool, a, b *image.RGBA) {
	t.Helper()
	if !passed {
		t.Errorf("%s: the pictures %s%s", what, rule, keep(t, what, a, b))
	} else if os.Getenv(picturesVariable) != "" {
		keep(t, what, a, b)
	}
}

// picturesVariable names a folder for every pair of pictures, not only those that fail.
const picturesVariable = "VATBAKE_PICTURES"

// keep saves two pictures side by side, and says where.
func keep(t *testing.T, what string, a, b *image.RGBA) string {
	t.Helper()
	dir := os.Getenv(picturesVariable)
	if dir == "" {
		dir = filepath.Join(os.TempDir(), "vatbake-pictures")
	}
	pair := image.NewRGBA(image.Rect(0, 0, 2*a.Rect.Dx(), a.Rect.Dy()))
	draw.Draw(pair, a.Rect, a, image.Point{}, draw.Src)
	draw.Draw(pair, b.Rect.Add(image.Pt(a.Rect.Dx(), 0)), b, image.Point{}, draw.Src)
	var file bytes.Buffer
	check(t, png.Encode(&file, pair))
	path := filepath.Join(dir, strings.NewReplacer("/", "-", " ", "_").Replace(t.Name()+"-"+what)+".png")
	check(t, os.MkdirAll(dir, 0o755))
	check(t, os.WriteFile(path, file.Bytes(), 0o644))
	return fmt.Sprintf("; see %s", path)
}
