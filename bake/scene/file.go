package scene

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/meshopt"
)

const exportAgain = "export the model again"

// file is one glTF file being read. Buffers are read when first needed.
type file struct {
	document
	ctx       context.Context
	disk      *disk
	path      string
	input     int  // index in disk.inputs
	clipsOnly bool // its meshes are not needed
	binary    []byte
	buffers   map[whole][]byte
	views     map[whole][]byte
	decoded   map[whole][]float32 // by accessor; shared, so never changed
	warnings  []string
}

func openFile(ctx context.Context, d *disk, path string, clipsOnly bool) (*file, error) {
	f := &file{
		ctx: ctx, disk: d, path: path, clipsOnly: clipsOnly,
		buffers: map[whole][]byte{}, views: map[whole][]byte{}, decoded: map[whole][]float32{},
	}
	data, err := d.read(path)
	if err != nil {
		return nil, f.errorf("%v", err)
	}
	if err := f.parse(data); err != nil {
		return nil, err
	}
	f.input = d.record(path, data)
	return f, nil
}

func (f *file) message(format string, args ...any) string {
	return printable(f.path + ": " + fmt.Sprintf(format, args...))
}

func (f *file) errorf(format string, args ...any) error {
	return fault.Input.Errorf("%s", f.message(format, args...))
}

// broken reports an object that breaks the rules of glTF.
func (f *file) broken(place, format string, args ...any) error {
	return f.errorf("%s: %s; %s", place, fmt.Sprintf(format, args...), exportAgain)
}

func (f *file) warnf(format string, args ...any) {
	const most = 100 // a model with one fault on every mesh should not flood the terminal
	switch {
	case len(f.warnings) < most:
		f.warnings = append(f.warnings, f.message(format, args...))
	case len(f.warnings) == most:
		f.warnings = append(f.warnings, f.message("further warnings are not shown"))
	}
}

// limit refuses a count above one of the stated limits.
func (f *file) limit(place string, count, most int, things string) error {
	if count > most {
		return f.errorf("%s: %d %s are over the limit of %d; simplify or split the model", place, count, things, most)
	}
	return nil
}

// spend must precede every allocation or loop whose size the file chooses.
func (f *file) spend(place string, numbers int) error {
	if f.disk.allowance -= numbers; f.disk.allowance < 0 {
		return f.errorf("%s: the model expands to more data than the limit for a file of its size; simplify or split the model", place)
	}
	return f.ctx.Err()
}

// entry follows a reference made at place into one of the document's lists.
func entry[T any](f *file, place string, index *whole, name string, list []*T) (*T, error) {
	if index == nil {
		return nil, f.broken(place, "it is missing")
	}
	if int(*index) >= len(list) {
		return nil, f.broken(place, "%s is out of range, as there are %d", at(name, *index), len(list))
	}
	return list[*index], nil
}

func (f *file) buffer(place string, index *whole) ([]byte, error) {
	buffer, err := entry(f, place, index, "buffers", f.Buffers)
	if err != nil {
		return nil, err
	}
	if data, ok := f.buffers[*index]; ok {
		return data, nil
	}
	place = at("buffers", *index)
	data, path := f.binary, ""
	if buffer.URI != "" {
		if data, path, err = f.disk.fetch(f.path, buffer.URI); err != nil {
			return nil, f.errorf("%s: %v", place, err)
		}
	} else if *index != 0 || data == nil {
		return nil, f.broken(place, "it has neither a uri nor a GLB binary chunk")
	}
	if bytes.HasPrefix(data, []byte(lfsPrefix)) {
		return nil, f.errorf("%s: %s: %s", place, quote(buffer.URI), lfsMessage)
	}
	if int(buffer.ByteLength) > len(data) {
		return nil, f.errorf("%s: %s is truncated, with %d of its %d bytes; %s",
			place, cmp.Or(path, "the data"), len(data), buffer.ByteLength, copyAgain)
	}
	if path != "" {
		f.disk.record(path, data)
	}
	f.buffers[*index] = data[:buffer.ByteLength]
	return f.buffers[*index], nil
}

func (f *file) slice(place string, r docRange) ([]byte, error) {
	data, err := f.buffer(place+".buffer", r.Buffer)
	if err != nil {
		return nil, err
	}
	end := r.ByteOffset + r.ByteLength
	if int(end) > len(data) {
		return nil, f.broken(place, "it ends at byte %d of %s, which has %d", end, at("buffers", *r.Buffer), len(data))
	}
	return data[r.ByteOffset:end], nil
}

// view returns a buffer view's bytes, decompressed, and its stride or 0.
func (f *file) view(place string, index *whole) (data []byte, stride int, err error) {
	const maxStride = 256 // glTF's is 252, and that of compressed views 256
	view, err := entry(f, place, index, "bufferViews", f.BufferViews)
	if err != nil {
		return nil, 0, err
	}
	if data, ok := f.views[*index]; ok {
		return data, int(view.ByteStride), nil
	}
	place = at("bufferViews", *index)
	if view.ByteStride > maxStride {
		return nil, 0, f.broken(place, "byteStride %d is too large", view.ByteStride)
	}
	if compressed := cmp.Or(view.Extensions.KHR, view.Extensions.EXT); compressed != nil {
		data, err = f.decompress(place, compressed, int(view.ByteLength))
	} else {
		data, err = f.slice(place, view.docRange)
	}
	if err != nil {
		return nil, 0, err
	}
	f.views[*index] = data
	return data, int(view.ByteStride), nil
}

// decompress decodes a meshopt view. Its fallback buffer is never read.
func (f *file) decompress(place string, doc *docCompressed, length int) ([]byte, error) {
	data, err := f.slice(place, doc.docRange)
	if err != nil {
		return nil, err
	}
	stream := meshopt.Stream{Data: data, Count: int(doc.Count), Stride: int(doc.ByteStride), Mode: doc.Mode, Filter: doc.Filter}
	size, err := stream.Size()
	if err != nil {
		return nil, f.broken(place, "meshopt: %v", err)
	}
	if size != length {
		return nil, f.broken(place, "its byteLength is %d, but it decompresses to %d", length, size)
	}
	if err := f.spend(place, size/4); err != nil {
		return nil, err
	}
	if data, err = stream.Decode(); err != nil {
		return nil, f.broken(place, "meshopt: %v", err)
	}
	return data, nil
}
