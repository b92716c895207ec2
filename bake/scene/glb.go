package scene

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/vatbake/vatbake/fault"
)

// glb gathers a binary glTF file. Its own lists of materials, textures and
// samplers hide the document's, so that they pass through field for field.
type glb struct {
	gltf.Document
	Materials []object `json:"materials,omitempty"`
	Textures  []object `json:"textures,omitempty"`
	Samplers  []object `json:"samplers,omitempty"`

	views [][]byte
	size  int // of the binary chunk
}

// padding returns the bytes that align a length to four.
func padding(length int, fill byte) []byte { return slices.Repeat([]byte{fill}, -length&3) }

func (g *glb) addView(data []byte, target gltf.Target) *int {
	g.BufferViews = append(g.BufferViews, &gltf.BufferView{ByteOffset: g.size, ByteLength: len(data), Target: target})
	fill := padding(len(data), 0)
	g.views, g.size = append(g.views, data, fill), g.size+len(data)+len(fill)
	return new(len(g.BufferViews) - 1)
}

func (g *glb) addAccessor(accessor *gltf.Accessor) int {
	g.Accessors = append(g.Accessors, accessor)
	return len(g.Accessors) - 1
}

// addFloats stores runs of values one after another, as one vertex attribute.
func (g *glb) addFloats(width int, runs [][]float32) int {
	total := 0
	for _, run := range runs {
		total += len(run)
	}
	data := make([]byte, 0, 4*total)
	for _, run := range runs {
		for _, value := range run {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
		}
	}
	types := [...]gltf.AccessorType{2: gltf.AccessorVec2, 3: gltf.AccessorVec3, 4: gltf.AccessorVec4}
	return g.addAccessor(&gltf.Accessor{
		BufferView: g.addView(data, gltf.TargetArrayBuffer), ComponentType: gltf.ComponentFloat,
		Type: types[width], Count: total / width,
	})
}

func (g *glb) addIndices(indices []uint32, vertices int) *int {
	accessor := &gltf.Accessor{ComponentType: gltf.ComponentUint, Type: gltf.AccessorScalar, Count: len(indices)}
	data := make([]byte, 0, 4*len(indices))
	if vertices <= math.MaxUint16 { // the index 65535 itself would restart a strip
		accessor.ComponentType = gltf.ComponentUshort
		for _, index := range indices {
			data = binary.LittleEndian.AppendUint16(data, uint16(index))
		}
	} else {
		for _, index := range indices {
			data = binary.LittleEndian.AppendUint32(data, index)
		}
	}
	accessor.BufferView = g.addView(data, gltf.TargetElementArrayBuffer)
	return new(g.addAccessor(accessor))
}

func (g *glb) write(w io.Writer) error {
	g.Buffers = []*gltf.Buffer{{ByteLength: g.size}}
	text, err := json.Marshal(g)
	if err != nil {
		return err
	}
	text = append(text, padding(len(text), ' ')...)
	total := glbHeaderBytes + chunkHeadBytes + len(text) + chunkHeadBytes + g.size
	if total > MaxFileBytes {
		return fault.Input.Errorf("the playback mesh would take %d bytes, more than a GLB can hold; bake fewer parts with ‹nodes›", total)
	}
	order := binary.LittleEndian
	head := order.AppendUint32(order.AppendUint32([]byte(glbMagic), glbVersion), uint32(total))
	head = append(append(order.AppendUint32(head, uint32(len(text))), chunkJSON...), text...)
	head = append(order.AppendUint32(head, uint32(g.size)), chunkBinary...)
	for _, data := range append([][]byte{head}, g.views...) {
		if len(data) == 0 {
			continue
		}
		if _, err := w.Write(data); err != nil {
			return fault.System.Wrap(err)
		}
	}
	return nil
}
