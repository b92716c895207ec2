package gltf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// The component types of an accessor.
const (
	typeInt8    = 5120
	typeUint8   = 5121
	typeInt16   = 5122
	typeUint16  = 5123
	typeUint32  = 5125
	typeFloat32 = 5126
)

var (
	componentBytes = map[whole]int{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}
	// componentOne is the integer that a normalized accessor reads as 1.
	componentOne = map[whole]float32{
		typeInt8: math.MaxInt8, typeUint8: math.MaxUint8, typeInt16: math.MaxInt16,
		typeUint16: math.MaxUint16, typeUint32: math.MaxUint32,
	}
	typeNames = [...]string{1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"} // by width
)

func (r *reader) ref(use string, index *whole) source.Ref {
	return func(widths ...int) source.Array {
		array, _ := r.accessor(use, index, widths)
		return array
	}
}

// accessor follows a reference made at use to an accessor of one of the widths.
func (r *reader) accessor(use string, index *whole, widths []int) (source.Array, *docAccessor) {
	doc, place := entry(r, use, index, "accessors", r.Accessors)
	width := slices.Index(typeNames[:], doc.Type)
	if !slices.Contains(widths, width) {
		types := each("", widths, func(_ string, width int) string { return typeNames[width] })
		r.Broken(place, "its type is %s, but %s needs %s", source.Quote(doc.Type), use, strings.Join(types, " or "))
	} else if componentBytes[doc.ComponentType] == 0 {
		r.Broken(place, "componentType %d is unknown", doc.ComponentType)
	}
	return source.Array{
		Place: place, Use: use, Count: int(doc.Count), Width: width,
		Floats: func() []float32 { return r.floats(place, doc, width) },
		Integers: func() []uint32 {
			r.checkUnsigned(place, doc.ComponentType)
			return decode[uint32](r, place, doc, width)
		},
	}, doc
}

func (r *reader) floats(place string, doc *docAccessor, width int) []float32 {
	if doc.decoded != nil {
		r.Spend(place, len(doc.decoded)) // every user copies or walks them
		return doc.decoded
	}
	doc.decoded = doc.normalize(decode[float32](r, place, doc, width))
	return doc.decoded
}

// normalize scales integers in place, if the accessor asks for it.
func (doc *docAccessor) normalize(values []float32) []float32 {
	if one := componentOne[doc.ComponentType]; doc.Normalized && doc.ComponentType != typeFloat32 {
		for i, value := range values {
			values[i] = max(value/one, -1)
		}
	}
	return values
}

func (r *reader) checkUnsigned(place string, componentType whole) {
	if componentType != typeUint8 && componentType != typeUint16 && componentType != typeUint32 {
		r.Broken(place, "componentType %d is not an unsigned integer", componentType)
	}
}

func decode[T float32 | uint32](r *reader, place string, doc *docAccessor, width int) (values []T) {
	sparse, count := doc.Sparse, int(doc.Count)
	if doc.BufferView != nil {
		values = readElements[T](r, place, doc.docElements, count, width)
	} else if r.Spend(place, count*width) {
		values = make([]T, count*width)
	}
	if sparse.Count == 0 {
		return values
	}
	if place += ".sparse"; sparse.Count > doc.Count {
		r.Broken(place, "it replaces %d of %d elements", sparse.Count, count)
	}
	r.checkUnsigned(place+".indices", sparse.Indices.ComponentType)
	indices := readElements[uint32](r, place+".indices", sparse.Indices, int(sparse.Count), 1)
	sparse.Values.ComponentType = doc.ComponentType
	replacements := readElements[T](r, place+".values", sparse.Values, int(sparse.Count), width)
	for i := 0; i < len(indices) && r.Err == nil; i++ {
		if index := int(indices[i]); index < count {
			copy(values[index*width:], replacements[i*width:][:width])
		} else {
			r.Broken(place+".indices", "index %d is out of range, as there are %d elements", index, count)
		}
	}
	return values
}

// readElements reads a strided run of elements in a buffer view as plain numbers.
func readElements[T float32 | uint32](r *reader, place string, doc docElements, count, width int) []T {
	view, viewPlace := entry(r, place+".bufferView", doc.BufferView, "bufferViews", r.BufferViews)
	data, size := r.viewData(viewPlace, view), width*componentBytes[doc.ComponentType]
	stride := cmp.Or(int(view.ByteStride), size)
	if stride < size {
		r.Broken(place, "its elements take %d bytes, but the byteStride of %s is %d", size, viewPlace, stride)
	} else if end := int(doc.ByteOffset) + (count-1)*stride + size; end > len(data) {
		r.Broken(place, "its %d elements end at byte %d of %s, which has %d", count, end, viewPlace, len(data))
	}
	if !r.Spend(place, count*width) {
		return nil
	}
	values := make([]T, count*width)
	if stride == size { // one run is faster
		count, width = 1, count*width
	}
	for i := range count {
		convertRun(values[i*width:][:width], data[int(doc.ByteOffset)+i*stride:], doc.ComponentType)
	}
	return values
}

func convertRun[T float32 | uint32](values []T, data []byte, componentType whole) {
	order := binary.LittleEndian
	switch componentType {
	case typeInt8:
		for i := range values {
			values[i] = T(int8(data[i]))
		}
	case typeUint8:
		for i := range values {
			values[i] = T(data[i])
		}
	case typeInt16:
		for i := range values {
			values[i] = T(int16(order.Uint16(data[2*i:])))
		}
	case typeUint16:
		for i := range values {
			values[i] = T(order.Uint16(data[2*i:]))
		}
	case typeUint32:
		for i := range values {
			values[i] = T(order.Uint32(data[4*i:]))
		}
	case typeFloat32:
		for i := range values {
			values[i] = T(math.Float32frombits(order.Uint32(data[4*i:])))
		}
	}
}
