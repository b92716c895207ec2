package vat

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// maxCount bounds every count and index, so that sums of them cannot overflow.
const maxCount = math.MaxInt32

var (
	uvSetPattern    = regexp.MustCompile(`^TEXCOORD_\d{1,3}$`)
	checksumPattern = regexp.MustCompile(`^crc32c:[0-9a-f]{8}$`)
)

// validate checks all that a reader relies on. Each step builds on the earlier.
func (m *Manifest) validate() error {
	for _, step := range []func() error{
		m.validateKind, m.validateLayout, m.validateClips, m.validateParts, m.validateRig, m.validateTopology, m.validateGame, m.validateTextures, m.validateFiles,
		m.validateLODs, m.validatePoints, m.validateVersion,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func inRange[Number int | float64](field string, value, low, high Number) error {
	if value >= low && value <= high {
		return nil
	}
	return fault.Input.Errorf("%s is %v, and must be from %v to %v", field, value, low, high)
}

func (m *Manifest) validateVersion() error {
	if requires, version := m.Requirements(); m.Version != version || !slices.Equal(m.Requires, requires) {
		return fmt.Errorf("version is %d and requires is %q, where a bake like this has %d and %q", m.Version, m.Requires, version, requires)
	}
	return nil
}

func (m *Manifest) validateKind() error {
	kind := schema.KindOf(m.Kind)
	switch {
	case kind.Required == nil:
		return fmt.Errorf("kind is %q, and must be vertex, bone, rig, topology or particles", m.Kind)
	case kind.Skinned && (len(m.Joints) != 2 || len(m.Weights) != 2):
		return errors.New("joints and weights must each name two UV sets")
	case m.MaxAge < 0:
		return errors.New("maxAge is negative")
	}
	for _, role := range kind.Required {
		if m.Textures.Get(Role(role)) == nil {
			return fmt.Errorf("a %s bake needs textures.%s", m.Kind, role)
		}
	}
	for _, role := range m.Textures.Roles() {
		if !kind.Has(string(role)) {
			return fmt.Errorf("a %s bake cannot have textures.%s", m.Kind, role)
		}
	}
	if !kind.FromModel && m.Mesh == "" {
		return nil
	}
	for _, name := range kind.UVSets(m.Lookup, m.Joints, m.Weights) {
		if !uvSetPattern.MatchString(name) {
			return fmt.Errorf("lookup, joints and weights name UV sets such as TEXCOORD_1, and %q is none", name)
		}
	}
	if kind.FromModel && (m.Mesh == "" || len(m.Inputs) == 0 || len(m.Parts) == 0) {
		return fmt.Errorf("a %s bake needs mesh, inputs and parts", m.Kind)
	}
	return nil
}

func (m *Manifest) validateLayout() error {
	l := m.Layout
	if err := cmp.Or(
		inRange("layout.width", l.Width, 1, texfile.MaxSide),
		inRange("layout.rowsPerFrame", l.RowsPerFrame, 1, texfile.MaxSide),
	); err != nil {
		return err
	}
	return cmp.Or(
		inRange("layout.framesPerPage", l.FramesPerPage, 1, texfile.MaxSide/l.RowsPerFrame),
		inRange("elements", m.Elements, 1, min(l.Width*l.RowsPerFrame, maxCount)),
	)
}

func (m *Manifest) validateClips() error {
	if len(m.Clips) == 0 {
		return errors.New("there are no clips")
	}
	next := 0
	for i, clip := range m.Clips {
		err := cmp.Or(
			inRange("frames", clip.Frames, 1, maxCount-next),
			inRange("index", clip.Index, -1, maxCount),
			inRange("input", clip.Input, 0, max(0, len(m.Inputs)-1)),
		)
		switch {
		case err != nil:
			return fmt.Errorf("clips[%d].%w", i, err)
		case clip.FirstFrame != next:
			return fmt.Errorf("clips[%d].firstFrame is %d, and must be %d: clips follow one another", i, clip.FirstFrame, next)
		case clip.Duration < 0 || max(math.Abs(clip.Start), clip.Duration) > math.MaxFloat32:
			return fmt.Errorf("clips[%d] has an impossible start or duration", i)
		case clip.Duration == 0 && clip.Frames > 1:
			return fmt.Errorf("clips[%d] has %d frames and no duration", i, clip.Frames)
		}
		next += clip.Frames
	}
	return nil
}

func (m *Manifest) validateParts() error {
	for i, part := range m.Parts {
		err := cmp.Or(
			inRange("node", part.Node, 0, maxCount),
			inRange("primitive", part.Primitive, 0, maxCount),
			inRange("meshPrimitive", part.MeshPrimitive, 0, len(m.Parts)-1),
			inRange("firstVertex", part.FirstVertex, 0, maxCount),
			inRange("vertices", part.Vertices, 0, maxCount),
		)
		if err == nil && part.Instance != nil {
			err = inRange("instance", *part.Instance, 0, maxCount)
		}
		if err != nil {
			return fmt.Errorf("parts[%d].%w", i, err)
		}
	}
	return nil
}

func (m *Manifest) validateTextures() error {
	for _, role := range m.Textures.Roles() {
		if err := m.validateTexture(role, m.Textures.Get(role)); err != nil {
			return fmt.Errorf("textures.%s: %w", role, err)
		}
	}
	return nil
}

func (m *Manifest) validateTexture(role Role, t *Texture) error {
	pages := m.Pages(role)
	row, err := schema.Find(role, t.Encoding)
	switch {
	case err != nil:
		return fmt.Errorf("encoding is %q, and must be one of %v", t.Encoding, role.Encodings())
	case row.Precision != 0 && m.Rig == nil && (t.Bias == nil || t.Scale == nil):
		return errors.New("bias or scale is missing")
	case t.IsRelative() && !schema.KindOf(m.Kind).Relative:
		return fmt.Errorf("a %s bake cannot be relative", m.Kind)
	case t.Spare != "" && row.Spare == 0:
		return fmt.Errorf("spare is set, and %s has no free channel", t.Encoding)
	case len(t.Files) != pages:
		return fmt.Errorf("%d files are listed, and the layout needs %d", len(t.Files), pages)
	}
	extension, containers := path.Ext(t.Files[0]), t.Encoding.Containers()
	if m.Options.Compact() {
		containers = []string{m.Options.Container}
	}
	for _, name := range t.Files {
		if path.Ext(name) != extension || !slices.Contains(containers, strings.TrimPrefix(extension, ".")) {
			return fmt.Errorf("%q has the wrong type: all files of %s must be one of %v", name, t.Encoding, containers)
		}
	}
	return inRange("the width in texels", m.layoutOf(role).Width*role.Texels(t.Encoding), 1, texfile.MaxSide)
}

// dataFiles returns the names of the mesh and of every page.
func (m *Manifest) dataFiles() []string {
	var names []string
	if m.Mesh != "" {
		names = append(names, m.Mesh)
	}
	if m.Tracks != "" {
		names = append(names, m.Tracks)
	}
	for _, role := range m.Textures.Roles() {
		names = append(names, m.Textures.Get(role).Files...)
	}
	for _, level := range m.LODs {
		names = append(names, level.Mesh)
	}
	return names
}

func (m *Manifest) validateFiles() error {
	for _, name := range slices.Concat(m.dataFiles(), m.Player, m.checkedFiles()) {
		if !outdir.IsPlainName(name) {
			return fmt.Errorf("%q is not a plain file name: a bake's files lie beside its manifest", name)
		}
	}
	listed := map[string]bool{}
	for _, name := range m.dataFiles() {
		if listed[name] {
			return fmt.Errorf("%q is listed twice", name)
		}
		listed[name] = true
	}
	for _, name := range slices.Concat(m.dataFiles(), m.checkedFiles()) {
		if !checksumPattern.MatchString(m.Checksums[name]) {
			return fmt.Errorf("checksums has no entry of the form %s for %q", Checksum(0x0a1b2c3d), name)
		}
	}
	for i, input := range m.Inputs {
		if input.File == "" || strings.ContainsFunc(input.File+input.SHA256, unicode.IsControl) {
			return fmt.Errorf("inputs[%d] has no file name, or holds control characters", i)
		}
	}
	return nil
}
