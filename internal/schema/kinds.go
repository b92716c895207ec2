package schema

import "slices"

const (
	// MostCards is the most particles that get a mesh. At 136 bytes a card, it has
	// 34 MiB and a million vertices. More are better drawn as instances.
	MostCards = 1 << 18
	// EditorUVSets is how many UV sets Godot, Unity and Unreal import.
	EditorUVSets = 8
)

// Kind is what one kind of bake stores.
type Kind struct {
	// Required and Optional are roles of textures. The first has the range.
	Required, Optional []string
	FromModel          bool // it has inputs, parts and always a mesh
	Relative           bool // its values may be offsets from the mesh
	Skinned            bool // its mesh has joints and weights in place of a lookup
}

var kinds = map[string]Kind{
	"vertex":    {Required: position, Optional: direction, FromModel: true, Relative: true},
	"bone":      {Required: bone, FromModel: true, Skinned: true},
	"rig":       {Required: slices.Concat(rig, table), FromModel: true},
	"topology":  {Required: slices.Concat(position, index), Optional: []string{"normal"}, FromModel: true},
	"particles": {Required: slices.Concat(position, age), Optional: slices.Concat(size, color)},
}

// KindOf returns a kind's row. That of an unknown one requires nothing.
func KindOf[Name ~string](kind Name) Kind { return kinds[string(kind)] }

// UVSets picks, from a manifest's fields, the UV sets that tie its mesh to its textures.
func (k Kind) UVSets(lookup string, joints, weights []string) []string {
	if k.Skinned {
		return slices.Concat(joints, weights)
	}
	return []string{lookup}
}

// Has reports whether the kind may have a texture of this role.
func (k Kind) Has(role string) bool {
	return slices.Contains(k.Required, role) || slices.Contains(k.Optional, role)
}

// ModelExtensions are those of every input format, in lower case and with the dot.
// bake/scene fills it from its table when the program starts.
var ModelExtensions []string

// MaxSwitches is how many bits a float32 holds, for each instance.
const MaxSwitches = 24
