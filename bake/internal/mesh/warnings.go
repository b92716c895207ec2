package mesh

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/verify"
)

// promisedShare is the error, as a share of each clip's diagonal, that a bake in
// half floats keeps to or warns about.
const promisedShare = 0.0006

// As shares of a model's size, an error shows above visibleShare, and the default
// encoding gives way to floats if its step is above spoilingShare.
const visibleShare, spoilingShare = 0.01, 5 * promisedShare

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
	if !o.Model.Moves() {
		warnings = append(warnings, o.stillWarning())
	}
	if usual := o.DefaultLimit(); o.HasDefaultLimit() && o.Limit() > usual {
		warnings = append(warnings, fmt.Sprintf("0.1%% of the model's size at rest is %s mm, which is too fine for 32-bit floats as far out as it goes, so the budget is %s mm; choose one with ‹maxError›",
			text.Figure(usual*millimetres, 2), text.Figure(o.Limit()*millimetres, 2)))
	}
	return warnings
}

const simulationAdvice = "Cloth and other simulations are not exported with a model: export them as Alembic, and bake that, or add it with ‹cache›"

func (o *Order) stillWarning() string {
	s := o.Model.Scene
	switch {
	case s.Cache != nil:
		return "nothing moves, since the cache has one shape in all its frames: export the whole frame range, or name numbered files by their pattern, such as 'flag_####.obj'"
	case s.Clips[0].Index < 0:
		return "nothing moves, since the file has no animation, so one still frame is baked: export it with its animations, or add them with ‹animations›. " +
			simulationAdvice
	case len(o.Request.Clips)+len(o.Request.Nodes)+len(o.Request.ExcludeNodes) > 0:
		return "nothing moves, since the chosen clips animate none of the chosen meshes: choose other ‹clips› or ‹nodes›"
	}
	return "nothing moves, since the clips hold still or animate no mesh: check that the mesh is skinned or parented to what they animate. " +
		simulationAdvice
}

// size returns the diagonal of the model at rest.
func (o *Order) size() float64 { return o.Model.RestBox().Diagonal() }

// BlendWarnings covers what players show between the frames.
func (o *Order) BlendWarnings(m *vat.Manifest, check *verify.Report) (warnings []string) {
	if check == nil || m.Rig != nil && o.Limit() > 0 {
		return nil
	}
	size := verify.Number(cmp.Or(o.size(), m.Clips[0].Bounds.Diagonal()) * millimetres)
	if blend := check.Blend; size > 0 && blend.WorstMM > visibleShare*size && o.Limit() == 0 {
		remedy := fmt.Sprintf("use ‹mode› auto, raise ‹fps›, or let ‹maxError› %smm choose a rate for each clip", text.Figure(visibleShare*float64(size)/2, 1))
		if o.Request.MaxBytes > 0 {
			remedy = "raise ‹maxBytes›"
		} else if rate := o.keyRate(blend.Clip); rate > 0 && math.Mod(float64(m.Options.FPS), rate) > 0 {
			remedy += fmt.Sprintf(". Its keys come %.4g times a second and fall between frames, so try ‹fps› source first", rate)
		}
		warnings = append(warnings, fmt.Sprintf("between frames, clip %q strays up to %.1f mm from its true motion, which is %.1f%% of the model's size; %s",
			blend.Clip, blend.WorstMM, 100*blend.WorstMM/size, remedy))
	}
	if jump := check.Blend.FarthestJump; jump != nil && jump.MM > visibleShare*size {
		remedy := "‹mode› rig plays it as a jump, and a higher ‹fps› shortens it"
		if _, err := draft.Resolve(vat.Options{Engine: m.Options.Engine}, vat.KindRig); err != nil {
			remedy = "a higher ‹fps› shortens it"
		}
		warnings = append(warnings, fmt.Sprintf("clip %q jumps by %.1f mm at %.4g s, as STEP keys do, and a %s bake cannot hold a jump: players blend across it, so for one frame parts are out of place or size; %s",
			jump.Clip, jump.MM, jump.Time, m.Kind, remedy))
	}
	return warnings
}

// keyRate is that of the named clip, or 0 if it has none or each clip is baked at its own.
func (o *Order) keyRate(name string) float64 {
	clips := o.Model.Scene.Clips
	if o.Request.FPS == vat.SourceRate {
		return 0
	}
	return clips[slices.IndexFunc(clips, func(clip scene.Clip) bool { return clip.Name == name })].KeyRate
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
		err := verify.PositionStep(texture)
		if check != nil {
			err = float64(check.ClipWorstMM[i]) / millimetres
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
