// Package draft turns a user's request into settings, and those into a draft: a
// manifest without what only baking can tell.
package draft

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/players"
)

// The limits of one bake, checked before any work.
const (
	MaxFrames       = 10_000_000 // 92 hours at 30 frames a second
	MaxTextureBytes = 256 << 30
	maxPages        = 10_000
)

// New lays out what a kind of bake contains, and names its files. It refuses what
// is over the limits of a bake, or of the engine.
func New(name string, settings Settings, contents vat.Manifest) (*vat.Manifest, error) {
	m := &contents
	m.Format, m.Options, m.Checksums = vat.FormatName, vat.Options(settings), map[string]string{}
	if m.Frames() > MaxFrames {
		return nil, fault.Input.Errorf("the clips come to %d frames and the limit is %d; lower ‹fps›, or bake fewer at once", m.Frames(), MaxFrames)
	}
	texels := 1
	for _, role := range m.Textures.FrameRoles() {
		texels = max(texels, role.Texels(m.Textures.Get(role).Encoding))
	}
	var err error
	if m.Layout, err = vat.PlanLayout(m.Elements, texels, m.LayoutFrames(), m.Options.MaxSize, m.Options.Pow2); err != nil {
		return nil, fault.Input.Wrap(err)
	}
	pages := m.Layout.Pages(m.LayoutFrames())
	if size := m.TextureBytes(); size > MaxTextureBytes {
		return nil, fault.Input.Errorf("the textures come to %d GiB and the limit is %d GiB; lower ‹fps›, or bake less at once", size>>30, MaxTextureBytes>>30)
	}
	if pages > maxPages {
		return nil, fault.Input.Errorf("each texture would take %d files and the limit is %d; raise ‹maxSize›, or bake fewer frames", pages, maxPages)
	}
	for _, role := range m.Textures.Roles() {
		texture := m.Textures.Get(role)
		container := texture.Encoding.Containers()[0]
		if role == vat.RoleIndex { // it keeps data in alpha, whatever holds the positions
			container = schema.Must(role, texture.Encoding).Containers[0]
		}
		if texfile.Container(m.Options.Container).HoldsAll() {
			container = m.Options.Container
		}
		texture.Files = make([]string, m.Pages(role))
		for page := range texture.Files {
			texture.Files[page] = vat.PageName(name, role, page, container)
		}
	}
	m.Requires, m.Version = m.Requirements()
	return m, players.Check(m)
}

// Warnings names what an importer may damage in a laid-out bake.
func Warnings(m *vat.Manifest) []string {
	warnings := players.Warnings(m)
	if m.Mesh != "" && m.Rig == nil && max(m.Layout.Width, m.Layout.RowsPerFrame) > vat.HalfExactLimit {
		warnings = append(warnings, fmt.Sprintf("a frame is %d by %d elements, and half-precision UVs are exact only up to %d: import the mesh with full-precision UVs",
			m.Layout.Width, m.Layout.RowsPerFrame, vat.HalfExactLimit))
	}
	if m.Rig != nil && m.Rig.Table.Rows > vat.HalfExactLimit {
		warnings = append(warnings, fmt.Sprintf("the table has %d rows, and half-precision UVs are exact only up to %d: import the mesh with full-precision UVs",
			m.Rig.Table.Rows, vat.HalfExactLimit))
	}
	alternative := ""
	if players.Configure(&vat.Options{Engine: m.Options.Engine, Container: string(texfile.KTX2)}, m.Kind) == nil {
		alternative = ", or use ‹container› ktx2"
	}
	for _, role := range m.Textures.Roles() {
		if m.Textures.Get(role).UsesAlpha(role) && m.PageFormat(role).Container == texfile.PNG {
			warnings = append(warnings, fmt.Sprintf("the %s texture keeps data in a PNG's alpha, which importers alter: turn off premultiplying and alpha border fixes%s", role, alternative))
		}
	}
	return warnings
}

const (
	// DefaultFPS also stands in for the key rate of a clip that has none.
	DefaultFPS     = 30
	defaultMaxSize = 8192
	// largestSide is the most texels on a side that any current GPU loads.
	largestSide = 32768
	// HighestFPS is ten times what a budget tries.
	HighestFPS = 10_000
)

// Settings are options with their defaults filled in, and checked. A request, as
// the user gave it, is a vat.Options and never changes.
type Settings vat.Options

// HasBudget reports whether a request leaves choices to a search.
func HasBudget(request vat.Options) bool {
	return request.MaxError > 0 || request.MaxBytes > 0 || request.Mode == vat.KindRig || request.Mode == vat.ModeAuto
}

// Compact reports whether a request, or settings, ask for a small download.
// Then the mesh's positions are to be snapped to a grid.
func Compact(o vat.Options) bool {
	return o.Engine != "" && players.Configure(&o, o.Mode) == nil && o.Compact()
}

// Resolve refuses what cannot work, and fills in every default that does not
// depend on the model.
func Resolve(request vat.Options, kind vat.Kind) (Settings, error) {
	o, stores := request, schema.KindOf(kind)
	if err := players.Configure(&o, kind); err != nil {
		return Settings{}, err
	}
	o.FPS = cmp.Or(o.FPS, DefaultFPS)
	o.MaxSize = cmp.Or(o.MaxSize, defaultMaxSize)
	o.Range = cmp.Or(o.Range, pack.PerAxis)
	o.Compress = cmp.Or(o.Compress, string(texfile.Fast))
	role := pack.ValueRole(kind)
	o.Position = cmp.Or(o.Position, cmp.Or(heldBy(o.Container, role)...), role.Encodings()[0])
	if stores.FromModel {
		o.Mode = kind
	}
	if stores.Has(string(vat.RoleNormal)) {
		o.Normal = cmp.Or(o.Normal, vat.RoleNormal.Encodings()[0])
	}
	if err := OneOf("position", o.Position, role.Encodings()...); err != nil {
		if role != vat.RolePosition {
			err = fault.Input.Errorf("with ‹mode› %s, %w", kind, err)
		}
		return Settings{}, err
	}
	o.Container = cmp.Or(o.Container, schema.Must(role, o.Position).Containers[0])
	choices := containers
	if Compact(o) {
		choices = []texfile.Container{texfile.VATZ}
	}
	return Settings(o), cmp.Or(
		OneOf("normal", cmp.Or(o.Normal, vat.None), append(vat.RoleNormal.Encodings(), vat.None)...),
		OneOf("up", cmp.Or(o.Up, "y"), "y", "z"),
		OneOf("range", o.Range, pack.PerAxis, pack.Uniform),
		OneOf("container", texfile.Container(o.Container), choices...),
		OneOf("compress", texfile.Compression(o.Compress), texfile.None, texfile.Fast, texfile.Best),
		checkNumbers(o, kind), checkPairs(o, kind), checkRig(request, kind), checkLODs(o.LODs, kind),
	)
}

func checkRig(request vat.Options, kind vat.Kind) error {
	switch {
	case kind != vat.KindRig:
	case request.FPS != 0:
		return refuse("fps", "a rig bake keeps the moments that each clip needs, so ‹fps› does not apply; set its accuracy with ‹maxError›")
	case request.Absolute || request.Range == pack.Uniform:
		return fault.Input.Errorf("a rig bake gives each number a range of its own, so ‹absolute› and ‹range› do not apply")
	}
	return nil
}

var containers = []texfile.Container{texfile.EXR, texfile.PNG, texfile.KTX2}

// heldBy returns the encodings of a role that a container holds.
func heldBy[Container ~string](container Container, role vat.Role) []vat.Encoding {
	return slices.DeleteFunc(role.Encodings(), func(e vat.Encoding) bool { return !slices.Contains(e.Containers(), string(container)) })
}

// OneOf refuses a field's value unless it is among the choices.
func OneOf[T ~string](field string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fault.Input.Errorf("‹%s› cannot be %q; it is one of %s", field, value, text.Join(choices))
}

func checkNumbers(o vat.Options, kind vat.Kind) error {
	switch {
	case !schema.KindOf(kind).FromModel && !(o.FPS > 0 && o.FPS <= HighestFPS):
		return fault.Input.Errorf("‹fps› must be above 0 and at most %d", HighestFPS)
	case o.FPS != vat.SourceRate && !(o.FPS > 0 && o.FPS <= HighestFPS):
		return fault.Input.Errorf("‹fps› must be above 0 and at most %d, or `source`", HighestFPS)
	case o.MaxSize < 1 || o.MaxSize > largestSide:
		return fault.Input.Errorf("‹maxSize› must be from 1 to %d", largestSide)
	case !(o.MaxError >= 0) || math.IsInf(o.MaxError, 0):
		return fault.Input.Errorf("‹maxError› must be positive")
	case o.MaxBytes < 0:
		return fault.Input.Errorf("‹maxBytes› must be positive")
	case !(o.Scale >= 0) || math.IsInf(o.Scale, 0):
		return fault.Input.Errorf("‹scale› must be positive")
	case !(o.SourceFPS >= 0 && o.SourceFPS <= HighestFPS):
		return fault.Input.Errorf("‹sourceFps› must be above 0 and at most %d", HighestFPS)
	}
	return nil
}

func checkPairs(o vat.Options, kind vat.Kind) error {
	normal, _ := schema.Find(vat.RoleNormal, o.Normal)
	hasNormals := normal.Texels > 0
	wantsTangents := o.Tangents != nil && *o.Tangents
	switch {
	case !o.Compact() && !slices.Contains(o.Position.Containers(), o.Container):
		return fault.Input.Errorf("‹container› %s cannot hold ‹position› %s; the pairs that work are %s",
			o.Container, o.Position, workingPairs(pack.ValueRole(kind)))
	case o.Range == pack.Uniform && !schema.Must(pack.ValueRole(kind), o.Position).Precision.Ranged():
		return refuse("range", "‹position› %s stores plain floats and has no range; ‹range› uniform works with f16, unorm16, unorm8 and split16", o.Position)
	case !schema.KindOf(kind).Has(string(vat.RoleNormal)) && (hasNormals || wantsTangents || o.Spare != ""):
		return fault.Input.Errorf("a %s bake has no normal texture, so ‹normal›, ‹tangents› and ‹spare› do not apply", kind)
	case o.Spare != "" && normal.Spare == 0:
		return refuse("spare", "‹normal› %s has no free channel; ‹spare› works with ‹normal› oct8 and xy8", o.Normal)
	case wantsTangents && !hasNormals:
		return fault.Input.Errorf("‹tangents› are stored like normals, so they do not work with ‹normal› none")
	}
	return nil
}

func workingPairs(role vat.Role) string {
	var pairs []string
	for _, container := range containers {
		if held := heldBy(container, role); len(held) > 0 {
			pairs = append(pairs, fmt.Sprintf("%s with %s", container, text.Join(held)))
		}
	}
	return strings.Join(pairs, "; ")
}

// refuse is for a message in which the field at fault is not the first.
func refuse(field, format string, args ...any) error {
	return &fault.Error{Kind: fault.Input, Field: field, Err: fmt.Errorf(format, args...)}
}
