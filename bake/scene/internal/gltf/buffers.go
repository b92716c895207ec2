package gltf

import (
	"bytes"
	"cmp"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/meshopt"
)

func (r *reader) buffer(place string, doc *docBuffer) []byte {
	data, path := r.binary, ""
	var err error
	if doc.URI != "" {
		data, path, err = r.Disk.Fetch(r.Path, doc.URI)
	}
	switch {
	case err != nil:
		r.Failf("%s: %w", place, err)
	case doc.URI == "" && (doc != r.Buffers[0] || data == nil):
		r.Broken(place, "it has neither a uri nor a GLB binary chunk")
	case bytes.HasPrefix(data, []byte(source.LFSPrefix)):
		r.Failf("%s: %s: %s", place, source.Quote(doc.URI), source.LFSMessage)
	case int(doc.ByteLength) > len(data):
		r.Failf("%s: %s is truncated, with %d of its %d bytes; %s", place, cmp.Or(path, "the data"), len(data), doc.ByteLength, copyAgain)
	case path != "":
		r.Disk.Record(path, data)
	}
	return data[:min(int(doc.ByteLength), len(data))]
}

func (r *reader) slice(place string, doc docRange) []byte {
	data, end := follow(r, place+".buffer", doc.Buffer, "buffers", r.Buffers, r.buffer), doc.ByteOffset+doc.ByteLength
	if int(end) <= len(data) {
		return data[doc.ByteOffset:end]
	}
	if r.Err == nil {
		r.Broken(place, "it ends at byte %d of %s, which has %d", end, source.At("buffers", *doc.Buffer), len(data))
	}
	return nil
}

// viewData returns a buffer view's bytes, decompressed.
func (r *reader) viewData(place string, doc *docView) []byte {
	const maxStride = 256 // glTF's is 252, and that of compressed views 256
	if doc.ByteStride > maxStride {
		r.Broken(place, "byteStride %d is too large", doc.ByteStride)
	} else if compressed := cmp.Or(doc.Extensions.KHR, doc.Extensions.EXT); doc.data == nil && compressed != nil {
		doc.data = r.decompress(place, compressed, int(doc.ByteLength))
	} else if doc.data == nil {
		doc.data = r.slice(place, doc.docRange)
	}
	return doc.data
}

// decompress decodes a meshopt view. Its fallback buffer is never read.
func (r *reader) decompress(place string, doc *docCompressed, length int) (data []byte) {
	stream := meshopt.Stream{Data: r.slice(place, doc.docRange), Count: int(doc.Count), Stride: int(doc.ByteStride), Mode: doc.Mode, Filter: doc.Filter}
	size, err := stream.Size()
	if err == nil && size != length {
		r.Broken(place, "its byteLength is %d, but it decompresses to %d", length, size)
	}
	if err == nil && r.Spend(place, size/4) {
		data, err = stream.Decode()
	}
	if err != nil {
		r.Broken(place, "meshopt: %v", err)
	}
	return data
}
