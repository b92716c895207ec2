package bake

import (
	"fmt"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// promisedShare is the error, as a share of each clip's diagonal, that a bake in
// half floats keeps to or warns about.
const promisedShare = 0.0006

// millimetres in one unit, taking units as metres.
const millimetres = 1000

// accuracyWarnings covers the clip that fares worst. A clip can be far smaller
// than the range, which covers all of them.
func (p *Plan) accuracyWarnings(m *vat.Manifest, check *verify.Report) []string {
	texture := m.Textures.Get(valueRole(m.Kind))
	if hasBudget(m.Options) || texture.Encoding != vat.F16 && p.job.Options.Position != "" {
		return nil
	}
	worst, worstShare, over := 0, promisedShare, 0
	for i, clip := range m.Clips {
		var err float64
		if check != nil {
			err = float64(check.ClipWorstMM[i]) / millimetres
		}
		if check == nil || check.Checked < check.Total {
			err = max(err, verify.PositionStep(texture)) // the worst vertex may be unchecked
		}
		if diagonal := clip.Bounds.Diagonal(); diagonal > 0 && err/diagonal > promisedShare {
			if over++; err/diagonal > worstShare {
				worst, worstShare = i, err/diagonal
			}
		}
	}
	if over == 0 {
		return nil
	}
	remedy := finerEncoding(m, promisedShare*m.Clips[worst].Bounds.Diagonal())
	return []string{fmt.Sprintf("positions in clip %q may be off by %.2g%% of its size (%d of %d clips are above %.2g%%); %s",
		m.Clips[worst].Name, 100*worstShare, over, len(m.Clips), 100*promisedShare, remedy)}
}

// finerEncoding names the flags that would keep positions within a distance.
func finerEncoding(m *vat.Manifest, distance float64) string {
	texture := m.Textures.Get(valueRole(m.Kind))
	if texture.Encoding == vat.F32 {
		return "that is the limit of 32-bit floats, so move the model nearer the origin"
	}
	size := func(v *[3]float64) float64 { return vat.Bounds{Max: *v}.Diagonal() }
	const float32Steps, unorm16Steps = 1 << 21, 1<<16 - 1 // with room for a few roundings
	switch {
	case texture.IsRelative() && size(texture.Bias)/float32Steps > distance:
		return "the clips play far from the mesh's own pose, so use ‹position› f32 ‹absolute›"
	case texture.Encoding == vat.F16 && m.Kind == vat.KindVertex && size(texture.Scale)/unorm16Steps < distance:
		return "use ‹position› unorm16 or f32"
	}
	return "use ‹position› f32"
}

// replacementWarnings tells of another model's bake that has this one's name.
func (p *Plan) replacementWarnings() []string {
	earlier, err := vat.Open(p.manifestPath())
	if err != nil || len(earlier.Inputs) == 0 || earlier.Inputs[0].File == p.inputs[0].File || earlier.Inputs[0].SHA256 == p.inputs[0].SHA256 {
		return nil
	}
	return []string{fmt.Sprintf("this replaces the bake of another file of the same name, %s; bake both in one command to keep both", earlier.Inputs[0].File)}
}

// mirrorWarnings names parts whose main joints turn inside out, because the
// mesh's winding can only suit one side.
func (p *Plan) mirrorWarnings(found *extent) []string {
	first, count := 0, 0
	for part, mirroredAtRest := range p.scene.MirroredAtRest() {
		turned := found.mirrored
		if mirroredAtRest {
			turned = found.upright
		}
		for v := range p.scene.Parts[part].Vertices {
			if slot, _ := p.rig.influence(p.scene, part, v, 0); turned[slot] {
				if count++; count == 1 {
					first = part
				}
				break
			}
		}
	}
	if count == 0 {
		return nil
	}
	subject := p.describePart(first) + " mirrors"
	if count > 1 {
		subject = fmt.Sprintf("%s and %d more parts mirror", p.describePart(first), count-1)
	}
	return []string{subject + " during a clip, so faces turn inward there; give the material two sides"}
}
