// Package particles is the mode that simulates particles and stores every one of every frame.
package particles

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/qmuntal/gltf"
	"github.com/qmuntal/gltf/modeler"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
)

// Bake is the run.Mode of one simulation. The second pass repeats the steps of
// the first exactly, so no frame is kept.
type Bake struct {
	Name      string
	Options   *vat.ParticleOptions
	Simulator simulator
	Coverage  verify.Coverage
	Clock     *run.Clock
	Progress  func(done, total int64) // in particle-steps; it may be nil

	manifest  *vat.Manifest
	stepsDone int                     // in both passes
	checker   *verify.ParticleChecker // nil in the first pass, and when the check is off
	// packed has the checker's picks by frame, until that frame's tile is back.
	packed sync.Map
}

// Measure implements run.Mode.
func (b *Bake) Measure(ctx context.Context, m *vat.Manifest) (run.Extent, error) {
	defer b.Clock.Stage("find the range")()
	box, err := b.Simulator.particleRange(ctx, m.Frames(), b.reach)
	if err != nil {
		return run.Extent{}, err
	}
	if !pack.IsFinite(box) {
		return run.Extent{}, fmt.Errorf("the simulation gave positions that are not finite, from %v to %v", box.Min, box.Max)
	}
	clip := m.Clips[0]
	clip.Bounds = box
	return run.Extent{Values: box, Clips: []vat.Clip{clip}}, b.Simulator.restart()
}

// Tiles implements run.Mode.
func (b *Bake) Tiles(m *vat.Manifest, write run.WriteFile) (tile.Source, error) {
	b.manifest = m
	return b.Simulator.particlePack(m, func(ctx context.Context, frame int) error { return b.reachAndKeep(ctx, frame, write) })
}

// Checker implements run.Mode.
func (b *Bake) Checker(ctx context.Context, _ *vat.Manifest) (run.Checker, error) {
	if b.Coverage == verify.Off {
		return nil, nil
	}
	if b.checker = verify.NewParticleChecker(b.Options, b.Coverage); b.checksSteps() {
		state, err := b.Simulator.read(ctx)
		if err != nil {
			return nil, err
		}
		b.checker.CheckStart(b.checker.Pick(0, state.particle))
	}
	return b, nil
}

// WriteMesh implements run.Mode.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	return nil, nil, WriteCards(w, m)
}

// CheckRun implements run.Checker.
func (b *Bake) CheckRun(first int, frames []*vat.Frame) {
	for i, decoded := range frames {
		picked, _ := b.packed.LoadAndDelete(first + i)
		b.checker.CheckTexels(b.manifest, first+i, picked.([]verify.Particle), decoded)
	}
}

// CheckClaims implements run.Checker.
func (b *Bake) CheckClaims(m *vat.Manifest, request *vat.Options, meshPath string) {
	b.checker.CheckClaims(m, request, meshPath)
}

// Report implements run.Checker.
func (b *Bake) Report() *verify.Report { return b.checker.Report() }

// checksSteps is false on the CPU, where the reference would be held against itself.
func (b *Bake) checksSteps() bool {
	_, onGPU := b.Simulator.(*GPU)
	return b.checker != nil && onGPU
}

// reach advances to a frame, and checks the steps that the checker wants.
func (b *Bake) reach(ctx context.Context, frame int) error {
	checked := func(step int) bool { return b.checksSteps() && b.checker.Wants(step) }
	for end := b.Options.StepsBefore(frame); b.Simulator.stepsTaken() < end; {
		first, steps := b.Simulator.stepsTaken(), 1
		var err error
		if checked(first) {
			err = takeCheckedStep(ctx, b.Simulator, b.checker, frame)
		} else {
			for first+steps < end && steps < stepsPerSubmission && !checked(first+steps) {
				steps++
			}
			err = b.Simulator.Advance(ctx, steps)
		}
		if err != nil {
			return err
		}
		if b.stepsDone += steps; b.Progress != nil {
			count := int64(b.Options.Count)
			b.Progress(count*int64(b.stepsDone), 2*count*int64(b.Options.StepsBefore(b.Options.Frames-1)))
		}
	}
	return ctx.Err()
}

// reachAndKeep is reach for a frame about to be packed: it takes what the check
// and the point cloud need of the state.
func (b *Bake) reachAndKeep(ctx context.Context, frame int, write run.WriteFile) error {
	wantsPLY := b.Options.PLY != nil && *b.Options.PLY == frame
	if err := b.reach(ctx, frame); err != nil || b.checker == nil && !wantsPLY {
		return err
	}
	state, err := b.Simulator.read(ctx)
	if err != nil {
		return err
	}
	if b.checker != nil {
		b.packed.Store(frame, b.checker.Pick(frame, state.particle))
	}
	if !wantsPLY {
		return nil
	}
	return write(b.Name+".ply", func(w io.Writer) error { return writePLY(w, b.manifest, frame, state) })
}

// lowestParticleFPS keeps the longest clip's duration within float32.
const lowestParticleFPS = 1e-6

// Draft drafts the bake of a simulation.
func Draft(name string, request vat.Options) (*vat.Manifest, error) {
	o, err := draft.Resolve(request, vat.KindParticles)
	if err != nil {
		return nil, err
	}
	if o.FPS < lowestParticleFPS || draft.HasBudget(request) {
		return nil, fault.Input.Errorf("particles need an ‹fps› of at least %g, and take no ‹maxError› or ‹maxBytes›", lowestParticleFPS)
	}
	p := *cmp.Or(o.ParticleOptions, vat.DefaultParticles())
	if err := p.Validate(); err != nil {
		return nil, err
	}
	o.ParticleOptions, o.Absolute = &p, true
	fps := float64(o.FPS)
	m := vat.Manifest{
		Kind: vat.KindParticles, Elements: p.Count,
		Clips:    []vat.Clip{{Name: string(vat.KindParticles), Index: -1, Frames: p.Frames, Duration: float64(p.Frames-1) / fps, Loop: p.Loop}},
		Textures: vat.Textures{Position: &vat.Texture{Encoding: o.Position, Relative: new(false)}, Age: &vat.Texture{Encoding: vat.RGBA8}},
		MaxAge:   p.MaxAgeSteps() / (fps * float64(p.Substeps)),
	}
	NameCards(&m, name)
	return draft.New(name, o, m)
}

// NameCards gives a draft its mesh, unless it has too many particles for one.
func NameCards(m *vat.Manifest, name string) {
	if m.Elements <= schema.MostCards {
		m.Mesh, m.Lookup = name+vat.MeshSuffix, cardLookup
	}
}

// Warnings covers what a draft shows.
func Warnings(m *vat.Manifest) []string {
	o, warnings := m.Options.ParticleOptions, draft.Warnings(m)
	if m.Mesh == "" {
		warnings = append(warnings, fmt.Sprintf("no mesh of cards is written for more than %d particles: draw them as instances", schema.MostCards))
	}
	if m.OfPoints() {
		return warnings
	}
	if o.Shape == vat.ShapeCone && o.GridRadius() > o.InletRadius {
		warnings = append(warnings, fmt.Sprintf("the grid reaches %.3g from the axis and the inlet only %.3g, so the first step puts its outer particles on the wall: lower ‹spacing›, or use ‹shape› none",
			o.GridRadius(), o.InletRadius))
	}
	if crossing := o.CrossingSteps(); o.Loop && !math.IsInf(crossing, 1) && float64(o.Period()) < math.Floor(crossing) {
		warnings = append(warnings, fmt.Sprintf("the loop has %d steps and the drift takes %.0f through the cone, so most particles are reborn before the outlet: raise ‹frames› or ‹substeps›",
			o.Period(), crossing))
	}
	return warnings
}

const (
	// cardShare is a card's side over the clip's diagonal, as the players draw it.
	cardShare = 1.0 / 300
	// smallestCard keeps importers from deleting cards as degenerate.
	smallestCard = 0.01
	cardLookup   = "TEXCOORD_1"
)

// WriteCards writes a mesh with a square for each particle. All lie round the
// origin and face +Z; a player moves and turns them.
func WriteCards(w io.Writer, m *vat.Manifest) error {
	side := float32(max(cardShare*m.Clips[0].Bounds.Diagonal(), smallestCard))
	var positions [][3]float32
	var corners, lookups [][2]float32
	var indices []uint32
	for n := range m.Elements {
		column, row := m.Layout.Cell(n)
		first := uint32(len(positions))
		indices = append(indices, first, first+1, first+2, first, first+2, first+3)
		for _, uv := range [][2]float32{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
			positions = append(positions, [3]float32{(uv[0] - 0.5) * side, (0.5 - uv[1]) * side, 0})
			corners, lookups = append(corners, uv), append(lookups, [2]float32{float32(column), float32(row)})
		}
	}
	name, doc := m.Clips[0].Name, gltf.NewDocument()
	doc.Asset.Generator = vat.FormatName
	cards := &gltf.Primitive{Material: new(0), Indices: new(modeler.WriteIndices(doc, indices)), Attributes: gltf.PrimitiveAttributes{
		gltf.POSITION:   modeler.WritePosition(doc, positions),
		gltf.TEXCOORD_0: modeler.WriteTextureCoord(doc, corners),
		cardLookup:      modeler.WriteTextureCoord(doc, lookups),
	}}
	doc.Materials = []*gltf.Material{{Name: name, DoubleSided: true, PBRMetallicRoughness: &gltf.PBRMetallicRoughness{MetallicFactor: new(0.0)}}}
	doc.Meshes = []*gltf.Mesh{{Name: name, Primitives: []*gltf.Primitive{cards}}}
	doc.Nodes = []*gltf.Node{{Name: name, Mesh: new(0)}}
	doc.Scenes[0].Nodes = []int{0}
	return gltf.NewEncoder(w).Encode(doc)
}

const plyHeader = `ply
format binary_little_endian 1.0
comment vatbake particles, frame %d, age in seconds
element vertex %d
property float x
property float y
property float z
property float age
end_header
`

// writePLY writes a frame's float32 state as a point cloud.
func writePLY(w io.Writer, m *vat.Manifest, frame int, state particleState) error {
	_, err := fmt.Fprintf(w, plyHeader, frame, m.Elements)
	stepSeconds, record := agePerStep(m)*m.MaxAge, make([]byte, 0, Bytes)
	for n := 0; n < m.Elements && err == nil; n++ {
		p := state.particle(n)
		record = record[:0]
		for _, v := range [...]float32{p.Position[0], p.Position[1], p.Position[2], float32(float64(p.Age()) * stepSeconds)} {
			record = binary.LittleEndian.AppendUint32(record, math.Float32bits(v))
		}
		_, err = w.Write(record)
	}
	return err
}
