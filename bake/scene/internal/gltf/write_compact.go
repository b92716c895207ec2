package gltf

import (
	"github.com/qmuntal/gltf"

	"github.com/vatbake/vatbake/internal/meshopt"
)

const meshoptExtension, quantizationExtension = "EXT_meshopt_compression", "KHR_mesh_quantization"

// compactAttribute adds the view of an attribute. Directions become bytes, and
// all else keeps its values.
func (w *Writer) compactAttribute(accessor *gltf.Accessor, attribute Attribute) *int {
	encode := meshopt.EncodeFloats
	if attribute.Name == "NORMAL" || attribute.Name == "TANGENT" {
		encode, w.required[quantizationExtension] = meshopt.EncodeDirections, true
		accessor.ComponentType, accessor.Normalized = gltf.ComponentByte, true
		if attribute.Rounded {
			encode = meshopt.EncodeBytes
		}
	}
	return w.addStream(encode(attribute.Runs, attribute.Width), gltf.TargetArrayBuffer)
}

// addStream adds a view of the second buffer, which has no bytes of its own: they
// are those that the stream decodes to.
func (w *Writer) addStream(stream meshopt.Stream, target gltf.Target) *int {
	index := w.addView(stream.Data, target)
	view := w.BufferViews[*index]
	fields := object{
		"buffer": 0, "byteOffset": view.ByteOffset, "byteLength": view.ByteLength,
		"count": stream.Count, "byteStride": stream.Stride, "mode": stream.Mode,
	}
	if stream.Filter != "" {
		fields["filter"] = stream.Filter
	}
	if target == gltf.TargetArrayBuffer {
		view.ByteStride = stream.Stride
	}
	view.Buffer, view.ByteOffset, view.ByteLength = 1, w.decodedSize, stream.Count*stream.Stride
	view.Extensions, w.required[meshoptExtension] = gltf.Extensions{meshoptExtension: fields}, true
	w.decodedSize += view.ByteLength + len(padding(view.ByteLength, 0))
	return index
}

func (w *Writer) fallbackBuffer() *gltf.Buffer {
	return &gltf.Buffer{ByteLength: w.decodedSize, Extensions: gltf.Extensions{meshoptExtension: object{"fallback": true}}}
}
