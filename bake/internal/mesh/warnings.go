package mesh

import (
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// promisedShare is the error, as a share of each clip's diagonal, that a bake in
// half floats keeps to or warns about.
const promisedShare = 0.0006

// millimetres in one unit, taking units as metres.
const millimetres = 1000

// Warnings covers what a draft alone shows.
func (o *Order) Warnings(m *vat.Manifest) []string {
	warnings := slices.Concat(o.Model.Scene.Warnings, draft.Warnings(m))
	if m.Textures.Normal != nil {
		warnings = append(warnings, o.Model.Scene.ShadingWarnings(o.Model.Clips)...)
	}
	if asked := m.Options.Tangents; asked != nil && *asked && o.Model.Rest.Tangents == nil {
		warnings = append(warnings, "no tangents were baked, since the model has none; export it with tangents")
	}
	return warnings
}

// AccuracyWarnings covers the clip that fares worst. A clip can be far smaller
// than the range, which covers all of them.
func (o *Order) AccuracyWarnings(m *vat.Manifest, check *verify.Report) []string {
	texture := m.Textures.Get(pack.ValueRole(m.Kind))
	if draft.HasBudget(o.Request) || texture.Encoding != vat.F16 && o.Request.Position != "" {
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
	texture := m.Textures.Get(pack.ValueRole(m.Kind))
	if texture.Encoding == vat.F32 {
		return "that is the limit of 32-bit floats, so move the model nearer the origin"
	}
	size := func(v *[3]float64) float64 { return vat.Bounds{Max: *v}.Diagonal() }
	const float32Steps, unorm16Steps = 1 << 21, 1<<16 - 1 // with room for a few roundings
	switch {
	case texture.IsRelative() && size(texture.Bias)/float32Steps > distance:
		return "the clips play far from the mesh's own pose, so use ‹position› f32 ‹absolute›"
	case texture.Encoding == vat.F16 && m.Textures.Position != nil && size(texture.Scale)/unorm16Steps < distance:
		return "use ‹position› unorm16 or f32"
	}
	return "use ‹position› f32"
}

// mirrorWarnings names parts whose main joints turn inside out, because the
// mesh's winding can only suit one side.
func mirrorWarnings(model *pose.Model, found *pose.Extent) []string {
	first, count := 0, 0
	for part, mirroredAtRest := range model.Scene.MirroredAtRest() {
		turned := found.Mirrored
		if mirroredAtRest {
			turned = found.Upright
		}
		for v := range model.Scene.Parts[part].Vertices {
			if entry, _ := model.Influence(part, v, 0); turned[entry] {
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
	subject := model.DescribePart(first) + " mirrors"
	if count > 1 {
		subject = fmt.Sprintf("%s and %d more parts mirror", model.DescribePart(first), count-1)
	}
	return []string{subject + " during a clip, so faces turn inward there; give the material two sides"}
}
