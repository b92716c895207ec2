// Package models tests that each kind of glTF file bakes to the right poses. The
// files are baked on the GPU and read back as a player reads them, and the right
// values are worked out in each test.
package models

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

type (
	object  = gltftest.Object
	channel = gltftest.Channel
)

const firstPrimitive = "meshes/0/primitives/0"

type vec [3]float64

func (v vec) plus(w vec) vec      { return vec{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vec) minus(w vec) vec     { return v.plus(w.times(-1)) }
func (v vec) times(s float64) vec { return vec{v[0] * s, v[1] * s, v[2] * s} }
func (v vec) length() float64     { return math.Hypot(v[0], math.Hypot(v[1], v[2])) }
func (v vec) unit() vec           { return v.times(1 / v.length()) }

func (v vec) cross(w vec) vec {
	return vec{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// player decodes a stored bake.
type player struct {
	*vat.Bake
	t               *testing.T
	mesh            *scene.Mesh
	frames          map[int]*vat.Frame
	warnings, notes []string
}

// play checks a bake with the default encodings, and one with the finest.
func play(t *testing.T, f *gltftest.File, options vat.Options, check func(*player)) {
	t.Helper()
	path := f.Save(t)
	t.Run("default", func(t *testing.T) { check(bakeModel(t, path, options)) })
	options.Position, options.Normal = vat.F32, vat.F16
	t.Run("finest", func(t *testing.T) { check(bakeModel(t, path, options)) })
}

// bakeModel bakes on the GPU, and has the stored files verified in full.
func bakeModel(t *testing.T, path string, options vat.Options) *player {
	t.Helper()
	plan, err := bake.Prepare(t.Context(), bake.Job{Model: path, Dir: t.TempDir(), Name: "model", Options: options})
	if err != nil {
		t.Fatal(err)
	}
	report, err := plan.Bake(t.Context(), gputest.Device(t), bake.Workgroups{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := verify.Stored(t.Context(), report.Manifest, verify.StoredOptions{}); err != nil {
		t.Fatal(err)
	}
	p := &player{t: t, frames: map[int]*vat.Frame{}, warnings: report.Warnings, notes: report.Notes}
	if p.Bake, err = vat.Open(report.Manifest); err != nil {
		t.Fatal(err)
	}
	if p.mesh, err = scene.ReadMesh(filepath.Join(p.Dir, p.Mesh)); err != nil {
		t.Fatal(err)
	}
	return p
}

// attribute returns up to three components of a vertex in the playback mesh.
func (p *player) attribute(part, vertex int, name string) (v vec) {
	primitive := p.mesh.Primitives[p.Parts[part].MeshPrimitive]
	width := primitive.Widths[name]
	if width == 0 {
		p.t.Fatalf("part %d has no %s", part, name)
	}
	for i := range min(width, len(v)) {
		v[i] = float64(primitive.Attributes[name][(p.Parts[part].FirstVertex+vertex)*width+i])
	}
	return v
}

type decoded struct{ position, normal, tangent vec }

// vertex decodes one vertex of an overall frame.
func (p *player) vertex(part, frame, vertex int) decoded {
	if p.frames[frame] == nil {
		var err error
		if p.frames[frame], err = p.ReadFrame(frame); err != nil {
			p.t.Fatal(err)
		}
	}
	texels, cell := p.frames[frame], p.attribute(part, vertex, p.Lookup)
	column, row := int(math.Round(cell[0])), int(math.Round(cell[1]))
	d := decoded{position: texels.Position(column, row), normal: texels.Normal(column, row)}
	if p.Textures.Position.IsRelative() {
		d.position = d.position.plus(p.attribute(part, vertex, "POSITION"))
	}
	if p.Textures.Tangent != nil {
		d.tangent = texels.Tangent(column, row)
	}
	return d
}

// wantNear allows float32 rounding on top of an encoding's step: 16 steps of 1
// for the arithmetic of these unit-sized models, and 4 at the value's own size.
func (p *player) wantNear(what string, got, want vec, step float64) {
	p.t.Helper()
	if allowed := step + 0x1p-23*(16+4*want.length()); !(got.minus(want).length() <= allowed) {
		p.t.Errorf("%s: got %v, want %v within %.2g", what, got, want, allowed)
	}
}

func (p *player) wantPositions(part, frame int, want ...vec) {
	p.t.Helper()
	step := 0.0
	if texture := p.Textures.Position; texture.Encoding == vat.F16 {
		step = 0x1p-11 * vec(*texture.Scale).length() // between the halves just below 1
	}
	for i := range want {
		p.wantNear(fmt.Sprintf("part %d, frame %d, vertex %d", part, frame, i), p.vertex(part, frame, i).position, want[i], step)
	}
}

// wantShifted is wantPositions for a gltftest triangle that has only moved.
func (p *player) wantShifted(part, frame int, by vec) {
	p.t.Helper()
	p.wantPositions(part, frame, by, by.plus(vec{1, 0, 0}), by.plus(vec{0, 1, 0}))
}

func (p *player) wantDirection(what string, got, want vec) {
	p.t.Helper()
	step := 1.0 / 255 // half of an 8-bit step over -1..1
	if p.Textures.Normal.Encoding == vat.F16 {
		step = 0x1p-11
	}
	p.wantNear(what, got.unit(), want.unit(), step*math.Sqrt(3))
}

func (p *player) wantWarning(words string) {
	p.t.Helper()
	if !strings.Contains(strings.Join(p.warnings, "\n"), words) {
		p.t.Errorf("no warning has %q: %q", words, p.warnings)
	}
}
