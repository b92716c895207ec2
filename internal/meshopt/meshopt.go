// Package meshopt encodes and decodes the buffer views of the glTF extensions
// EXT_meshopt_compression and KHR_meshopt_compression, as the latter's
// specification defines them. It trusts nothing in its input.
package meshopt

import (
	"errors"
	"fmt"
)

// Stream is a compressed buffer view. Its fields are those of the extension.
type Stream struct {
	Data          []byte
	Count, Stride int
	Mode          string // ATTRIBUTES, TRIANGLES or INDICES
	Filter        string // empty, NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR
}

var (
	errShort  = errors.New("the compressed data ends too early")
	errLong   = errors.New("the compressed data has bytes left over")
	errHeader = errors.New("the compressed data has an unknown header byte")
)

// mode is one of the three bitstreams.
type mode struct {
	fitsStride func(stride int) bool
	// expansion bounds the bytes that one compressed byte can decode to.
	expansion int
	decode    func(out, data []byte, stride int) error
}

var modes = map[string]mode{
	// One control byte can stand for four bytes of each element of a block.
	"ATTRIBUTES": {func(stride int) bool { return stride > 0 && stride%4 == 0 && stride <= maxStride }, 4 * maxBlock, decodeAttributes},
	"TRIANGLES":  {isIndexStride, 3 * 4, decodeTriangles},
	"INDICES":    {isIndexStride, 4, decodeIndices},
}

func isIndexStride(stride int) bool { return stride == 2 || stride == 4 }

// Size checks the stream's fields and returns how many bytes it decodes to. That
// is never more than data of its length could hold.
func (s Stream) Size() (int, error) {
	mode, ok := modes[s.Mode]
	switch {
	case !ok:
		return 0, fmt.Errorf("mode %.40q is unknown", s.Mode)
	case !mode.fitsStride(s.Stride):
		return 0, fmt.Errorf("byteStride %d does not suit mode %s", s.Stride, s.Mode)
	case s.Count <= 0 || s.Count > mode.expansion*len(s.Data)/s.Stride:
		return 0, fmt.Errorf("%d compressed bytes cannot hold %d elements", len(s.Data), s.Count)
	case s.Mode == "TRIANGLES" && s.Count%3 != 0:
		return 0, fmt.Errorf("%d indices are not whole triangles", s.Count)
	}
	if filter, ok := filters[s.Filter]; s.Filter != "" && s.Filter != "NONE" {
		if !ok || s.Mode != "ATTRIBUTES" || !filter.fitsStride(s.Stride) {
			return 0, fmt.Errorf("filter %.40q does not suit mode %s with byteStride %d", s.Filter, s.Mode, s.Stride)
		}
	}
	return s.Count * s.Stride, nil
}

// Decode returns the view's plain bytes.
func (s Stream) Decode() ([]byte, error) {
	size, err := s.Size()
	if err != nil {
		return nil, err
	}
	out := make([]byte, size)
	if err := modes[s.Mode].decode(out, s.Data, s.Stride); err != nil {
		return nil, err
	}
	if filter, ok := filters[s.Filter]; ok {
		filter.apply(out, s.Stride)
	}
	return out, nil
}

// reader hands out bytes, and zeros once it has run out or met a fault.
type reader struct {
	data []byte
	err  error
}

var zeros [maxBlock]byte

// take returns at most maxBlock bytes, which the caller must not change.
func (r *reader) take(count int) []byte {
	if count > len(r.data) {
		r.fail(errShort)
		return zeros[:count]
	}
	taken := r.data[:count]
	r.data = r.data[count:]
	return taken
}

func (r *reader) next() byte { return r.take(1)[0] }

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

// varint reads an unsigned LEB128 number of up to five bytes.
func (r *reader) varint() (value uint32) {
	for shift := 0; shift < 32; shift += 7 {
		b := r.next()
		if value |= uint32(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
	r.fail(errors.New("the compressed data has a number of more than five bytes"))
	return 0
}

// finish reports a fault, or bytes that were not used.
func (r *reader) finish() error {
	if len(r.data) > 0 {
		return errLong
	}
	return r.err
}

// unzigzag maps 0, 1, 2, 3 to the two's complements of 0, -1, 1, -2.
func unzigzag[T uint8 | uint16 | uint32](v T) T { return v>>1 ^ -(v & 1) }
