// Package players writes the shaders and scripts that play a bake in an engine,
// and knows which file types each engine reads without loss.
package players

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// File is one file of a player. Name is a plain file name that starts with the
// bake's name.
type File struct {
	Name string
	Data []byte
}

// engine is one value of --engine.
type engine struct {
	reads limits
	files func(m *vat.Manifest, name string) ([]File, error)
}

var engines = map[string]engine{
	"three": three, "babylon": babylon, "godot": godot, "unity": unity, "unreal": unreal, "webgpu": webgpu,
}

// Engines returns the values that --engine takes, sorted.
func Engines() []string { return slices.Sorted(maps.Keys(engines)) }

// Configure fills in the file type, compression and size that options.Engine
// reads without loss, and refuses what it would corrupt with a fault.Input. Call
// it before defaults are filled in: a zero field means that no flag was given.
// Without an engine it does nothing. It may be called again on its own result.
func Configure(options *vat.Options, kind vat.Kind) error {
	if options.Engine == "" {
		return nil
	}
	target, err := find(options.Engine)
	if err != nil {
		return err
	}
	return target.reads.configure(options, kind)
}

// Files returns the player for m.Options.Engine, to be written beside the bake
// of the given name. Without an engine there are no files.
func Files(m *vat.Manifest, name string) ([]File, error) {
	if m.Options.Engine == "" {
		return nil, nil
	}
	target, err := find(m.Options.Engine)
	if err != nil {
		return nil, err
	}
	return target.files(m, name)
}

// textureSlots is how many textures OpenGL ES 3 and WebGL 2 promise a shader
// stage, and how many samplers Direct3D 11 has.
const textureSlots = 16

// Warnings says what may keep the player of a laid-out bake from compiling. They
// are not refusals, since the limit depends on the project's renderer.
func Warnings(m *vat.Manifest) []string {
	v := view{Manifest: m}
	pages, others, where := len(v.Pages()), 0, "OpenGL ES and other mobile targets"
	switch m.Options.Engine {
	case "godot":
		others, where = 1, "many GPUs and renderers" // vat_instances
		if !v.Particles() {
			others += 4 // albedo, normal, roughness and emission
		}
	case "unity":
		others = 2 // _BaseMap and _BumpMap
	case "unreal":
	default: // the web players hold a role's pages in one array texture
		return nil
	}
	if pages+others <= textureSlots {
		return nil
	}
	return []string{fmt.Sprintf("the %s shader binds %d textures, %d of them pages, and %s have only %d samplers: raise ‹maxSize›, or bake less at once",
		m.Options.Engine, pages+others, pages, where, textureSlots)}
}

func find(name string) (engine, error) {
	target, ok := engines[name]
	if !ok {
		return engine{}, fault.Input.Errorf("unknown ‹engine› %q: use %s", name, strings.Join(Engines(), ", "))
	}
	return target, nil
}
