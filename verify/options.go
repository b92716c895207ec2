package verify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
)

// requestOf returns what the user asked for, as far as a manifest records it.
func requestOf(m *vat.Manifest) *vat.Options { return cmp.Or(m.Request, &m.Options) }

func hasBudget(m *vat.Manifest) bool { return m.Options.MaxError != 0 || m.Options.MaxBytes != 0 }

func hasDefaultBudget(request *vat.Options) bool {
	return (request.Mode == vat.KindRig || request.Mode == vat.ModeAuto) && request.MaxError == 0 && request.MaxBytes == 0
}

// checkDefaultBudget checks that a budget which nobody gave is 0.1% of the diagonal at
// rest, or else no more than float32 may need where the clips go.
func (c *Checker) checkDefaultBudget(request *vat.Options) error {
	if !hasDefaultBudget(request) || slices.Contains(c.reference.collapsedParts(), true) {
		return nil
	}
	const share, floatShare = 0.001, 0x1p-16
	reached := c.restBox()
	stored, want := c.Manifest.Options.MaxError, share*cmp.Or(reached.diagonal(), 1)
	raised := stored > want && slices.ContainsFunc(c.Manifest.Clips, func(clip vat.Clip) bool {
		return stored <= floatShare*(vecOf(clip.Bounds.Min).length()+vecOf(clip.Bounds.Max).length())
	})
	if !raised && !(math.Abs(stored-want) <= share*reached.tolerance()) {
		return fmt.Errorf("options.maxError is %.6g, and without a budget in the request it must be %.6g", stored, want)
	}
	return nil
}

func (c *Checker) restBox() *box {
	rest, reached := c.reference.atRest(), emptyBox()
	for p := range c.Scene.Parts {
		for v := range c.Scene.Parts[p].Vertices {
			reached.add(rest.Position(p, v))
		}
	}
	return &reached
}

// checkOptions checks that a manifest's options are the request's, and that its
// textures are as they say.
func checkOptions(m *vat.Manifest, request *vat.Options) error {
	o, kind := &m.Options, schema.KindOf(m.Kind)
	values := m.Textures.Get(vat.Role(kind.Required[0]))
	normal := cmp.Or(m.Textures.Normal, &vat.Texture{Encoding: vat.None})
	for _, claim := range []struct {
		applies     bool
		key         string
		said, found any
	}{
		{kind.FromModel, "mode", o.Mode, m.Kind},
		{true, "position", o.Position, values.Encoding},
		{kind.Relative, "absolute", o.Absolute, !values.IsRelative()},
		{true, "container", o.Container, strings.TrimPrefix(path.Ext(values.Files[0]), ".")},
		{true, "normal", cmp.Or(o.Normal, vat.None), normal.Encoding},
		{true, "spare", o.Spare, normal.Spare},
		{m.Textures.Tangent != nil, "normal", o.Normal, cmp.Or(m.Textures.Tangent, normal).Encoding},
	} {
		if claim.applies && claim.said != claim.found {
			return fmt.Errorf("options.%s is %#v, and the textures have %#v", claim.key, claim.said, claim.found)
		}
	}
	for _, role := range m.Textures.Roles() {
		if format := m.PageFormat(role); max(format.Width, format.Height) > o.MaxSize {
			return fmt.Errorf("options.maxSize is %d, and textures.%s has %dx%d texels", o.MaxSize, role, format.Width, format.Height)
		}
	}
	return checkRequest(m, request)
}

// choosable are the options that have a default, or that the baker may choose.
var choosable = []string{"fps", "mode", "position", "normal", "range", "container", "compress", "maxSize"}

func checkRequest(m *vat.Manifest, request *vat.Options) error {
	asked, stored := fieldsOf(request), fieldsOf(&m.Options)
	for _, fields := range []map[string]json.RawMessage{asked, stored} {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			// Particles have defaults for all of their options, and are always absolute.
			free := asked[key] == nil && (slices.Contains(choosable, key) || !schema.KindOf(m.Kind).FromModel) ||
				key == "mode" && request.Mode == vat.ModeAuto || key == "maxError" && hasDefaultBudget(request)
			if !free && !bytes.Equal(asked[key], stored[key]) {
				show := func(value []byte) string { return cmp.Or(string(value), "absent") }
				return fmt.Errorf("options.%s is %s, and in the request it is %s", key, show(stored[key]), show(asked[key]))
			}
		}
	}
	if m.Request == nil && hasBudget(m) {
		return errors.New("its options have a budget, and it records no request for one")
	}
	if most := m.Options.MaxBytes; most > 0 && m.TextureBytes() > most {
		return fmt.Errorf("options.maxBytes is %d, and the textures take %d", most, m.TextureBytes())
	}
	return nil
}

func fieldsOf(o *vat.Options) (fields map[string]json.RawMessage) {
	text, _ := json.Marshal(o) // one that cannot be written has no fields, and differs
	_ = json.Unmarshal(text, &fields)
	return fields
}

// playerScripts has the file that users of each engine begin with.
var playerScripts = map[string]string{
	"three": ".vat.js", "babylon": ".vat.js", "webgpu": ".vat.js", "godot": ".vat.gd", "unity": ".vat.cs", "unreal": ".vat.py",
}

// checkPlayer checks that the player's files are there. What they hold is the user's to edit.
func checkPlayer(bake *vat.Bake) error {
	engine := bake.Options.Engine
	script, known := playerScripts[engine]
	if bake.Options.NoPlayer {
		if !known || len(bake.Player) > 0 {
			return fmt.Errorf("options.noPlayer is set, with the engine %q and the player's files %q", engine, bake.Player)
		}
		return nil
	}
	isScript := func(name string) bool { return known && strings.HasSuffix(name, script) }
	if (engine != "" || len(bake.Player) > 0) && !slices.ContainsFunc(bake.Player, isScript) {
		return fmt.Errorf("options.engine is %q, and the player's files are %q", engine, bake.Player)
	}
	for _, name := range bake.Player {
		if info, err := os.Stat(filepath.Join(bake.Dir, name)); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s, a file of its player, is missing: restore it or bake again", name)
		}
	}
	return nil
}
