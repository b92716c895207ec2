package points

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// Order is a cache of points, and what the user asked of it.
type Order struct {
	asked  *mesh.Order
	source source
}

// Refuse names an option that points have no use for.
func Refuse(r *vat.Options) error {
	const noMesh = "needs a mesh, and this cache has only points; leave it out"
	for _, option := range []struct {
		set          bool
		name, reason string
	}{
		{r.Mode != "" && r.Mode != vat.ModeAuto, "mode", string(r.Mode) + " needs a mesh, and this cache has only points, which make a particle bake; leave it out, or export the faces too"},
		{r.CloseLoops != nil, "closeLoops", "bends a clip's end towards its start, and points that are born and die have no start to go back to; leave it out, or simulate a loop"},
		{r.Cache != "", "cache", noMesh}, {r.LODs != nil, "lods", noMesh}, {r.RecomputeNormals, "recomputeNormals", noMesh},
		{r.Tints != nil, "tints", noMesh}, {r.Switches != nil, "switches", noMesh}, {r.Scene != "", "scene", noMesh},
		{r.Nodes != nil, "nodes", noMesh}, {r.ExcludeNodes != nil, "excludeNodes", noMesh}, {r.Events != nil, "events", noMesh},
	} {
		if option.set {
			return &fault.Error{Kind: fault.Input, Field: option.name, Err: fmt.Errorf("‹%s› %s", option.name, option.reason)}
		}
	}
	return nil
}

// NewOrder takes the order of a Scattered cache, and reads that once.
func NewOrder(ctx context.Context, asked *mesh.Order) (*Order, error) {
	cache := asked.Model.Scene.Cache
	cloud, err := cache.Cloud(ctx)
	return &Order{asked, source{cloud, cache.Times}}, err
}

// HasBudget reports whether a search chooses the encoding and the rate. Points have one
// mode, so an automatic one leaves nothing to choose.
func (o *Order) HasBudget() bool { return o.asked.Request.MaxError > 0 || o.asked.Request.MaxBytes > 0 }

// Draft drafts a bake. Without an encoding or a rate, it takes those of the request.
func (o *Order) Draft(position vat.Encoding, rate vat.FrameRate) (*vat.Manifest, error) {
	chosen := o.asked.Request
	rate, chosen.FPS, chosen.Position = cmp.Or(rate, chosen.FPS, vat.SourceRate), 0, cmp.Or(position, chosen.Position)
	settings, err := draft.Resolve(chosen, vat.KindParticles)
	if err != nil {
		return nil, err
	}
	settings.FPS, settings.Absolute = rate, true
	m := vat.Manifest{
		Kind: vat.KindParticles, Inputs: o.asked.Inputs, Clips: o.asked.Model.ClipTable(o.asked.Model.FrameCounts(rate)),
		Textures: vat.Textures{Position: &vat.Texture{Encoding: settings.Position, Relative: new(false)}, Age: &vat.Texture{Encoding: vat.RGBA8}},
	}
	if m.Frames() > draft.MaxFrames { // too many to look at
		return draft.New(o.asked.Name, settings, m)
	}
	for i := range m.Clips {
		m.Elements = max(m.Elements, o.mostPoints(&m.Clips[i]))
	}
	if m.Elements == 0 {
		return nil, fault.Input.Errorf("none of the frames to bake has a point; choose other ‹clips›, or raise ‹fps›")
	}
	if m.MaxWidth = float64(o.source.Widest); m.MaxWidth > 0 {
		m.Textures.Size = &vat.Texture{Encoding: vat.RGBA8}
	}
	if o.source.Translucent {
		m.Textures.Color = &vat.Texture{Encoding: vat.SRGBA8}
	} else if o.source.Colored {
		m.Textures.Color = &vat.Texture{Encoding: vat.SRGB8}
	}
	if o.HasBudget() {
		m.Request = new(o.asked.Request)
	}
	particles.NameCards(&m, o.asked.Name)
	return draft.New(o.asked.Name, settings, m)
}

// mostPoints returns how many slots a clip needs.
func (o *Order) mostPoints(clip *vat.Clip) (most int) {
	for i := range clip.Frames {
		frame, _ := o.source.locate(clip.Time(i))
		most = max(most, o.source.Counts[frame])
	}
	return most
}

// Warnings covers what a draft shows.
func (o *Order) Warnings(m *vat.Manifest) []string {
	s := o.asked.Model.Scene
	warnings := slices.Concat(s.Warnings, o.source.Warnings, particles.Warnings(m))
	if file := filepath.Base(m.Inputs[0].File); slices.Contains([]string{".pc2", ".mdd"}, strings.ToLower(filepath.Ext(file))) {
		warnings = append(warnings, fmt.Sprintf("%s has no faces, so its points are baked as particles; to move a mesh with it, run `vatbake bake MODEL ‹cache› %[1]s`", file))
	}
	if !s.Cache.Moves {
		warnings = append(warnings, "no point moves, since all frames have them in the same places: export the whole frame range, or name numbered files by their pattern, such as 'spray_####.ply'")
	}
	return warnings
}
