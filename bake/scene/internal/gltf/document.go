package gltf

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// document is the part of a glTF file's JSON that a bake needs. The types of
// qmuntal/gltf cannot serve for reading: they turn unknown enumerations,
// nulls and short arrays into defaults, which hides the faults to report.
type document struct {
	Asset              struct{ Version, MinVersion, Copyright string }
	ExtensionsRequired []string
	Scene              *whole
	Scenes             []*docScene
	Nodes              []*docNode
	Meshes             []*docMesh
	Skins              []*docSkin
	Animations         []*docAnimation
	Accessors          []*docAccessor
	BufferViews        []*docView
	Buffers            []*docBuffer
	Materials          []*object
	Textures           []*object
	Samplers           []*object
	Images             []*docImage
	Extensions         struct {
		Variants json.RawMessage `json:"KHR_materials_variants"`
	}
}

// object is JSON that passes through to the playback mesh.
type object = source.Fields

type docScene struct {
	Name  string
	Nodes []whole
}

type docNode struct {
	Name                                          string
	Children                                      []whole
	Mesh, Skin                                    *whole
	Translation, Rotation, Scale, Matrix, Weights []number
	Extensions                                    struct {
		Instancing *struct{ Attributes map[string]whole } `json:"EXT_mesh_gpu_instancing"`
		Visibility struct{ Visible *bool }                `json:"KHR_node_visibility"`
	}
}

type docMesh struct {
	Name       any // only messages use it, so a wrong type does no harm
	Primitives []*docPrimitive
	Weights    []number
	Extras     json.RawMessage
}

type docPrimitive struct {
	Attributes              map[string]whole
	Indices, Material, Mode *whole
	Targets                 []map[string]whole
	Extensions              struct {
		Draco    *docDraco                       `json:"KHR_draco_mesh_compression"`
		Variants struct{ Mappings []docVariant } `json:"KHR_materials_variants"`
	}
}

type docVariant struct {
	Material whole
	Variants []whole
}

type docSkin struct {
	Joints              []whole
	InverseBindMatrices *whole
}

type docAnimation struct {
	Name     string
	Channels []*docChannel
	Samplers []*docSampler
	Extras   json.RawMessage
}

type docChannel struct {
	Sampler *whole
	Target  struct {
		Node       *whole
		Path       string
		Extensions struct {
			Pointer struct{ Pointer string } `json:"KHR_animation_pointer"`
		}
	}
}

type docSampler struct {
	Input, Output *whole
	Interpolation string
}

// docElements says where numbers lie, and in what form.
type docElements struct {
	BufferView                *whole
	ByteOffset, ComponentType whole
}

type docAccessor struct {
	docElements
	Count      whole
	Normalized bool
	Type       string
	Sparse     struct {
		Count           whole
		Indices, Values docElements
	}
	decoded []float32 // once it was needed
}

// docRange is a run of bytes in a buffer.
type docRange struct {
	Buffer                             *whole
	ByteOffset, ByteLength, ByteStride whole
}

type docView struct {
	docRange
	Extensions struct {
		EXT *docCompressed `json:"EXT_meshopt_compression"`
		KHR *docCompressed `json:"KHR_meshopt_compression"`
	}
	data []byte // once it was needed
}

type docCompressed struct {
	docRange
	Count        whole
	Mode, Filter string
}

type docBuffer struct {
	URI        string
	ByteLength whole
}

type docImage struct {
	Name, URI  string
	BufferView *whole
}

// whole is a count, offset or index. It is never negative, and small enough
// that its product with a stride cannot overflow. glTF allows 3.0 for 3.
type whole int

const maxWhole = 1 << 48

func (w *whole) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !isWhole(value) {
		return mismatch(text, "a usable count, offset or index")
	}
	*w = whole(value)
	return nil
}

func isWhole(value float64) bool {
	return value >= 0 && value <= maxWhole && value == math.Trunc(value)
}

// number is a value that float32 can hold. JavaScript exporters write NaN as
// null, which a plain float64 would take for 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.Abs(value) > math.MaxFloat32 {
		return mismatch(text, "a finite 32-bit number")
	}
	*n = number(value)
	return nil
}

// mismatch has the one type of error to which encoding/json adds the field's path.
// It names no Go type, since its Value is the whole complaint.
func mismatch(text []byte, want string) error {
	return &json.UnmarshalTypeError{Value: source.Shorten(string(text)) + " is not " + want}
}

// plain converts a list of numbers that are known to fit. One that is absent stays nil.
func plain[To, From ~int | ~float64 | uint16 | uint32](list []From) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, value := range list {
		converted[i] = To(value)
	}
	return converted
}
