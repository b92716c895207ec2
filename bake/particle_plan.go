package bake

import (
	"cmp"
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/players"
	"github.com/vatbake/vatbake/verify"
)

// lowestParticleFPS keeps the longest clip's duration within float32.
const lowestParticleFPS = 1e-6

// ParticleJob describes the bake of one simulation.
type ParticleJob struct {
	Dir  string // where the files go
	Name string // what they are called; by default "particles"
	// Options may be zero. Without ParticleOptions, vat.DefaultParticles apply.
	Options vat.Options
	Verify  verify.Coverage
	// Progress, when set, is told of finished particle-steps. A bake takes each
	// step twice: to find the range, and to pack.
	Progress func(done, total int64)

	// Tests set these; see kernels and newSimulation.
	editKernel func(name, source string) string
	bandSize   int
}

func (j *ParticleJob) name() string { return cmp.Or(j.Name, string(vat.KindParticles)) }

// Validate refuses a job that cannot work on any adapter.
func (j *ParticleJob) Validate() error {
	_, err := j.design()
	return err
}

// design returns the job's manifest, without its range, bounds and checksums.
func (j *ParticleJob) design() (*vat.Manifest, error) {
	if !outdir.IsPlainName(j.name()) {
		return nil, fault.Input.Errorf("%q cannot be the name of a file", j.name())
	}
	o, err := resolveOptions(j.Options, vat.KindParticles)
	if err = cmp.Or(err, j.Verify.Validate()); err != nil {
		return nil, err
	}
	if o.FPS < lowestParticleFPS || hasBudget(o) {
		return nil, fault.Input.Errorf("particles need an ‹fps› of at least %g, and take no ‹maxError› or ‹maxBytes›", lowestParticleFPS)
	}
	p := *cmp.Or(o.ParticleOptions, vat.DefaultParticles())
	if err := p.Validate(); err != nil {
		return nil, fault.Input.Wrap(err)
	}
	o.ParticleOptions, o.Absolute = &p, true
	fps := float64(o.FPS)
	m := &vat.Manifest{
		Format: vat.FormatName, Version: vat.Version, Kind: vat.KindParticles, Options: o, Elements: p.Count,
		Clips:     []vat.Clip{{Name: string(vat.KindParticles), Index: -1, Frames: p.Frames, Duration: float64(p.Frames-1) / fps, Loop: p.Loop}},
		Textures:  vat.Textures{Position: &vat.Texture{Encoding: o.Position, Relative: new(false)}, Age: &vat.Texture{Encoding: vat.RGBA8}},
		MaxAge:    p.MaxAgeSteps() / (fps * float64(p.Substeps)),
		Checksums: map[string]string{},
	}
	if p.Count <= schema.MostCards {
		m.Mesh, m.Lookup = j.name()+vat.MeshSuffix, cardLookup
	}
	if err := layOut(m, j.name()); err != nil {
		return nil, err
	}
	if o.Engine != "" {
		// A player that cannot be written is refused now, not after the simulation.
		setRange(m.Textures.Position, vat.Bounds{}, o.Range)
		_, err = players.Files(m, j.name())
	}
	return m, err
}

func particleWarnings(m *vat.Manifest) []string {
	o, warnings := m.Options.ParticleOptions, layoutWarnings(m)
	if m.Mesh == "" {
		warnings = append(warnings, fmt.Sprintf("no mesh of cards is written for more than %d particles: draw them as instances", schema.MostCards))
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
