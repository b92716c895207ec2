package gltf

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/meshopt"
)

const variantsExtension = "KHR_materials_variants"

var modes = map[int]gltf.PrimitiveMode{
	source.Points: gltf.PrimitivePoints, source.Lines: gltf.PrimitiveLines, source.Triangles: gltf.PrimitiveTriangles,
}

// Writer gathers a playback mesh: one static mesh on one node. Its own lists of
// materials, textures and samplers hide the document's, so that they pass through
// field for field.
type Writer struct {
	gltf.Document
	Materials []object `json:"materials,omitempty"`
	Textures  []object `json:"textures,omitempty"`
	Samplers  []object `json:"samplers,omitempty"`
	// Compact compresses the primitives that are added.
	Compact bool `json:"-"`

	variants any
	required map[string]bool // by extension in use
	numbers  map[any]int     // of each material, texture, sampler and image
	images   []*source.Image
	views    [][]byte
	size     int // of the binary chunk

	decodedSize int // of the compressed views
}

// NewWriter starts a mesh whose primitives use these materials.
func NewWriter(looks source.Looks, materials []*source.Material) *Writer {
	w := &Writer{variants: looks.Variants, required: map[string]bool{}, numbers: map[any]int{}}
	maps.Copy(w.required, looks.Extensions)
	w.Asset = gltf.Asset{Version: "2.0", Generator: "vatbake", Copyright: looks.Copyright}
	w.Scene, w.Scenes = new(0), []*gltf.Scene{{Nodes: []int{0}}}
	w.Nodes, w.Meshes = []*gltf.Node{{Mesh: new(0)}}, []*gltf.Mesh{{}}
	for _, material := range materials {
		w.number(material, material.Fields, &w.Materials)
	}
	return w
}

// number returns the index of a shared thing, adding it to its list at first use.
func (w *Writer) number(thing any, fields source.Fields, list *[]object) int {
	if _, ok := w.numbers[thing]; !ok {
		numbered := w.numbered(fields)
		w.numbers[thing], *list = len(*list), append(*list, numbered)
	}
	return w.numbers[thing]
}

// numbered copies fields, with indices in place of shared things. Nested fields
// come second, so that a texture's plain image precedes its alternatives.
func (w *Writer) numbered(fields source.Fields) object {
	out, keys := object{}, source.SortedKeys(fields)
	for _, key := range keys {
		switch value := fields[key].(type) {
		case *source.Texture:
			out[key] = w.number(value, value.Fields, &w.Textures)
		case *source.Sampler:
			out[key] = w.number(value, value.Fields, &w.Samplers)
		case *source.Image:
			if _, ok := w.numbers[value]; !ok {
				w.numbers[value], w.images = len(w.images), append(w.images, value)
			}
			out[key] = w.numbers[value]
		default:
			out[key] = value
		}
	}
	for _, key := range keys {
		if nested, ok := fields[key].(source.Fields); ok {
			out[key] = w.numbered(nested)
		}
	}
	return out
}

// Attribute is runs of values, which are stored one after another.
type Attribute struct {
	Name  string
	Width int
	Runs  [][]float32
	// Rounded marks values that were read from a mesh like this one, and must not change.
	Rounded bool
}

// Add adds a list of points, lines or triangles.
func (w *Writer) Add(mode, vertices int, attributes []Attribute, indices []uint32, material *source.Material, variants []source.Variant) {
	primitive := &gltf.Primitive{Mode: modes[mode], Attributes: gltf.PrimitiveAttributes{}}
	types := [...]gltf.AccessorType{2: gltf.AccessorVec2, 3: gltf.AccessorVec3, 4: gltf.AccessorVec4}
	for _, attribute := range attributes {
		accessor := &gltf.Accessor{ComponentType: gltf.ComponentFloat, Type: types[attribute.Width], Count: vertices}
		if attribute.Name == "POSITION" {
			accessor.Min, accessor.Max = bounds(attribute.Runs)
		}
		primitive.Attributes[attribute.Name] = w.addAccessor(accessor, w.addAttribute(accessor, attribute))
	}
	primitive.Indices = new(w.addIndices(indices, vertices))
	if material != nil {
		primitive.Material = new(w.numbers[material])
	}
	var mappings []object
	for _, variant := range variants {
		mappings = append(mappings, object{"material": w.numbers[variant.Material], "variants": variant.Choices})
	}
	if mappings != nil {
		primitive.Extensions = gltf.Extensions{variantsExtension: object{"mappings": mappings}}
		w.Extensions, w.required[variantsExtension] = gltf.Extensions{variantsExtension: w.variants}, false
	}
	w.Meshes[0].Primitives = append(w.Meshes[0].Primitives, primitive)
}

func (w *Writer) addAttribute(accessor *gltf.Accessor, attribute Attribute) *int {
	if w.Compact {
		return w.compactAttribute(accessor, attribute)
	}
	data := make([]byte, 0, 4*attribute.Width*accessor.Count)
	for _, run := range attribute.Runs {
		data, _ = binary.Append(data, binary.LittleEndian, run) // fails only for types without a size
	}
	return w.addView(data, gltf.TargetArrayBuffer)
}

func bounds(runs [][]float32) (low, high []float64) {
	low, high = slices.Repeat([]float64{math.Inf(1)}, 3), slices.Repeat([]float64{math.Inf(-1)}, 3)
	for _, run := range runs {
		for point := range slices.Chunk(run, 3) {
			for axis, value := range point {
				low[axis], high[axis] = min(low[axis], float64(value)), max(high[axis], float64(value))
			}
		}
	}
	return low, high
}

// Finish writes the mesh as a GLB.
func (w *Writer) Finish(out io.Writer) error {
	for _, image := range w.images {
		w.Images = append(w.Images, &gltf.Image{Name: image.Name, MimeType: image.MIMEType, BufferView: w.addView(image.Data, gltf.TargetNone)})
	}
	w.ExtensionsUsed = source.SortedKeys(w.required)
	w.ExtensionsRequired = slices.DeleteFunc(slices.Clone(w.ExtensionsUsed), func(name string) bool { return !w.required[name] })
	w.Buffers = []*gltf.Buffer{{ByteLength: w.size}}
	if w.Compact {
		w.Buffers = append(w.Buffers, w.fallbackBuffer())
	}
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	text = append(text, padding(len(text), ' ')...)
	total := glbHeaderBytes + chunkHeadBytes + len(text) + chunkHeadBytes + w.size
	if total > source.MaxFileBytes {
		return fault.Input.Errorf("the playback mesh would take %d bytes, more than a GLB can hold; bake fewer parts with ‹nodes›", total)
	}
	order := binary.LittleEndian
	head := order.AppendUint32(order.AppendUint32([]byte(glbMagic), glbVersion), uint32(total))
	head = append(append(order.AppendUint32(head, uint32(len(text))), chunkJSON...), text...)
	head = append(order.AppendUint32(head, uint32(w.size)), chunkBinary...)
	for _, data := range append([][]byte{head}, w.views...) {
		if _, err := out.Write(data); err != nil {
			return fault.System.Wrap(err)
		}
	}
	return nil
}

// padding returns the bytes that align a length to four.
func padding(length int, fill byte) []byte { return slices.Repeat([]byte{fill}, -length&3) }

func (w *Writer) addView(data []byte, target gltf.Target) *int {
	w.BufferViews = append(w.BufferViews, &gltf.BufferView{ByteOffset: w.size, ByteLength: len(data), Target: target})
	fill := padding(len(data), 0)
	w.views, w.size = append(w.views, data, fill), w.size+len(data)+len(fill)
	return new(len(w.BufferViews) - 1)
}

func (w *Writer) addAccessor(accessor *gltf.Accessor, view *int) int {
	accessor.BufferView, w.Accessors = view, append(w.Accessors, accessor)
	return len(w.Accessors) - 1
}

func (w *Writer) addIndices(indices []uint32, vertices int) int {
	accessor := &gltf.Accessor{ComponentType: gltf.ComponentUint, Type: gltf.AccessorScalar, Count: len(indices)}
	values := any(indices)
	if vertices <= math.MaxUint16 { // the index 65535 itself would restart a strip
		accessor.ComponentType, values = gltf.ComponentUshort, plain[uint16](indices)
	}
	if w.Compact {
		return w.addAccessor(accessor, w.addStream(meshopt.EncodeIndices(indices, accessor.ComponentType.ByteSize()), gltf.TargetElementArrayBuffer))
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return w.addAccessor(accessor, w.addView(data, gltf.TargetElementArrayBuffer))
}
