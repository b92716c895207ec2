package bake

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

func TestCardsAreSquaresWithTheirParticlesLookup(t *testing.T) {
	_, stored := bakeParticles(t, nil, smallParticleJob(t, func(o *vat.Options) { o.MaxSize = 100 }), wgsl.Shape{})
	mesh, err := scene.ReadMesh(filepath.Join(stored.Dir, stored.Mesh))
	must(t, err)
	cards := mesh.Primitives[0]
	if len(cards.Indices) != 6*stored.Elements {
		t.Fatalf("%d indices for %d cards", len(cards.Indices), stored.Elements)
	}
	for triangle := range 2 * stored.Elements {
		var x, y [3]float32
		n := triangle / 2
		for i, v := range cards.Indices[3*triangle:][:3] {
			x[i], y[i] = cards.Attributes["POSITION"][3*v], cards.Attributes["POSITION"][3*v+1]
			lookup, corner := cards.Attributes[stored.Lookup][2*v:][:2], cards.Attributes["TEXCOORD_0"][2*v:][:2]
			if !slices.Equal(lookup, []float32{float32(n % stored.Layout.Width), float32(n / stored.Layout.Width)}) ||
				(corner[0] == 1) != (x[i] > 0) || (corner[1] == 0) != (y[i] > 0) {
				t.Fatalf("card %d has a vertex at (%g, %g) with the corner %v and the lookup %v", n, x[i], y[i], corner, lookup)
			}
		}
		if (x[1]-x[0])*(y[2]-y[0])-(x[2]-x[0])*(y[1]-y[0]) <= 0 {
			t.Fatalf("triangle %d is degenerate or faces away: %v %v", triangle, x, y)
		}
	}
}

func TestThePointCloudIsTheChosenFrame(t *testing.T) {
	job := smallParticleJob(t, func(o *vat.Options) { o.PLY, o.Position = new(7), vat.F32 })
	job.Verify = verify.Off
	_, stored := bakeParticles(t, gputest.Device(t), job, wgsl.Shape{})
	data, err := os.ReadFile(filepath.Join(job.Dir, "particles.ply"))
	must(t, err)
	header, body, _ := bytes.Cut(data, []byte("end_header\n"))
	if !bytes.Contains(header, []byte("element vertex 1001\n")) || len(body) != 1001*16 {
		t.Fatalf("%d bytes after the header %s", len(body), header)
	}
	points := make([][4]float32, stored.Elements)
	must(t, binary.Read(bytes.NewReader(body), binary.LittleEndian, points))
	frame := particleFrames(t, stored)[7]
	for n, p := range points {
		share, _ := frame.Age(n, 0)
		if frame.Position(n, 0) != [3]float64{float64(p[0]), float64(p[1]), float64(p[2])} || math.Abs(share-float64(p[3])/stored.MaxAge) > 1.0/255 {
			t.Fatalf("point %d is %v, and its texels hold %v and %g s", n, p, frame.Position(n, 0), share*stored.MaxAge)
		}
	}
}

// The checksums stay right, so only the comparisons can tell.
func TestStoredParticlesThatDisagreeWithTheirManifestFail(t *testing.T) {
	substeps, scatter := particleVariants["substeps"], particleVariants["scatter"]
	for name, c := range map[string]struct {
		bake    func(*vat.Options)
		tamper  func(*vat.Manifest)
		message string
	}{
		"seed":          {nil, func(m *vat.Manifest) { m.Options.Seed++ }, "after a step"},
		"step":          {nil, func(m *vat.Manifest) { m.Options.Step *= 1.2 }, "after a step"},
		"slight drift":  {scatter, func(m *vat.Manifest) { m.Options.Drift += 0.001 }, "after a step"},
		"maxAge":        {nil, func(m *vat.Manifest) { m.MaxAge *= 2 }, "its maxAge"},
		"bounds":        {nil, func(m *vat.Manifest) { m.Clips[0].Bounds.Max[0] /= 2 }, "bounding box"},
		"false loop":    {nil, func(m *vat.Manifest) { m.Clips[0].Loop = true }, "with loop"},
		"duration":      {nil, func(m *vat.Manifest) { m.Clips[0].Duration *= 2 }, "do not last"},
		"lookup":        {nil, func(m *vat.Manifest) { m.Lookup = "TEXCOORD_0" }, "card 0"},
		"no warm-up":    {substeps, func(m *vat.Manifest) { m.Options.Warmup = 0 }, "starting position"},
		"narrower cone": {substeps, func(m *vat.Manifest) { m.Options.OutletRadius *= 0.9 }, "in the cone"},
		"shorter step":  {substeps, func(m *vat.Manifest) { m.Options.Step /= 2 }, "distance from"},
		"open loop":     {substeps, func(m *vat.Manifest) { m.Options.Loop, m.Clips[0].Loop = true, true }, "repeat the first"},
	} {
		report, stored := bakeParticles(t, nil, smallParticleJob(t, c.bake), wgsl.Shape{})
		c.tamper(&stored.Manifest)
		if o := stored.Options; name != "maxAge" {
			stored.MaxAge = o.MaxAgeSteps() / (float64(o.FPS) * float64(o.Substeps))
		}
		data, err := stored.Encode()
		must(t, err)
		must(t, os.WriteFile(report.Manifest, data, 0o600))
		if _, err := verify.Stored(t.Context(), report.Manifest, verify.StoredOptions{}); fault.KindOf(err) != fault.Check || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %v, want a failed check that mentions %q", name, err, c.message)
		}
	}
}
