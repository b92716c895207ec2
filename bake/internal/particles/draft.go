package particles

import (
	"cmp"
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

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
	if p.Count <= schema.MostCards {
		m.Mesh, m.Lookup = name+vat.MeshSuffix, cardLookup
	}
	return draft.New(name, o, m)
}

// Warnings covers what a draft shows.
func Warnings(m *vat.Manifest) []string {
	o, warnings := m.Options.ParticleOptions, draft.Warnings(m)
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
