package fbx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/parallel"
)

// packing is how a file stores an array. The binary form numbers its two.
type packing int

const (
	asText packing = iota - 1
	plain
	deflated
)

// maxInflation is the most that deflate can compress.
const maxInflation = 1032

var elementBytes = map[byte]int{'b': 1, 'c': 1, 'i': 4, 'f': 4, 'l': 8, 'd': 8}

// array is a list of numbers, which stays packed until it is needed.
type array struct {
	kind      byte // a key of elementBytes
	count     int
	packing   packing
	bigEndian bool
	packed    []byte
	elements  []byte // little-endian, once unpacked
	err       error
}

func (a *array) size() int { return a.count * elementBytes[a.kind] }

// check holds the count against the bytes that are there.
func (a *array) check() error {
	var fits bool
	switch a.packing {
	case asText:
		fits = 2*a.count <= len(a.packed)+1
	case plain:
		fits = a.size() <= len(a.packed)
	case deflated:
		fits = a.size() <= maxInflation*len(a.packed)
	default:
		return fmt.Errorf("its encoding %d is unknown", a.packing)
	}
	if !fits {
		return fmt.Errorf("it claims %d numbers, which its %d bytes cannot hold", a.count, len(a.packed))
	}
	return nil
}

func (a *array) unpack() {
	switch a.packing {
	case asText:
		a.elements, a.err = parseNumbers(a.packed, a.count)
	case deflated:
		a.elements, a.err = inflate(a.packed, a.size())
	case plain:
		a.elements = a.packed[:a.size()]
	}
	if a.bigEndian {
		a.elements = slices.Clone(a.elements)
		for element := range slices.Chunk(a.elements, elementBytes[a.kind]) {
			slices.Reverse(element)
		}
	}
}

// inflaters saves a window of 32 KiB for each of a take's many small arrays.
var inflaters sync.Pool

func inflate(packed []byte, size int) (elements []byte, err error) {
	stream, reused := inflaters.Get().(io.Reader)
	if reused {
		err = stream.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
	} else {
		stream, err = zlib.NewReader(bytes.NewReader(packed))
	}
	if err == nil {
		defer inflaters.Put(stream)
		elements = make([]byte, size)
		_, err = io.ReadFull(stream, elements)
	}
	if err == nil { // reading on to the end checks the sum
		if _, err = io.ReadFull(stream, make([]byte, 1)); err == nil {
			return nil, errors.New("it inflates to more numbers than it claims")
		} else if errors.Is(err, io.EOF) {
			return elements, nil
		}
	}
	return nil, fmt.Errorf("its compressed data is damaged (%w)", err)
}

func parseNumbers(text []byte, count int) ([]byte, error) {
	elements := make([]byte, 0, 8*count)
	for word := range bytes.SplitSeq(text, []byte(",")) {
		if word = bytes.TrimSpace(word); len(word) == 0 {
			continue
		}
		number, ok := parseNumber(word)
		if !ok {
			return nil, fmt.Errorf("%s is not a number", source.Quote(string(word)))
		}
		elements = binary.LittleEndian.AppendUint64(elements, math.Float64bits(number))
	}
	if len(elements) != 8*count {
		return nil, fmt.Errorf("it claims %d numbers, but has %d", count, len(elements)/8)
	}
	return elements, nil
}

// unpack prepares the arrays of some records on every core. A fault in one waits
// for its use, which knows what to call it.
func (r *reader) unpack(place string, records ...*record) {
	var pending []*array
	seen := map[*array]bool{}
	for _, from := range records {
		if from.count() == 0 || from.array.elements != nil || from.array.err != nil || seen[from.array] {
			continue
		}
		a := from.array
		if seen[a], a.err = true, a.check(); a.err == nil && r.Spend(place, a.size()/4) {
			pending = append(pending, a)
		}
	}
	if r.Err != nil {
		return
	}
	slices.SortFunc(pending, func(a, b *array) int { return len(b.packed) - len(a.packed) })
	r.Err = parallel.For(r.Context(), len(pending), func(i int) error { // each array keeps its own failure
		pending[i].unpack()
		return nil
	})
}

// numbers returns the array of a record of the object at place, or nil if it is
// absent or anything has failed.
func numbers[T int32 | float32 | float64](r *reader, place string, from *record) []T {
	if from.count() == 0 {
		return nil
	}
	a := from.array
	if a.elements == nil {
		r.unpack(place, from)
	}
	if a.err != nil {
		r.Broken(place+", "+from.name, "%v", a.err)
	}
	if !r.Spend(place, a.count) {
		return nil
	}
	values, data, order := make([]T, a.count), a.elements, binary.LittleEndian
	switch a.kind {
	case 'i':
		for i := range values {
			values[i] = T(int32(order.Uint32(data[4*i:])))
		}
	case 'l':
		for i := range values {
			values[i] = T(int64(order.Uint64(data[8*i:])))
		}
	case 'f':
		for i := range values {
			values[i] = T(math.Float32frombits(order.Uint32(data[4*i:])))
		}
	case 'd':
		for i := range values {
			values[i] = T(math.Float64frombits(order.Uint64(data[8*i:])))
		}
	default:
		for i := range values {
			values[i] = T(data[i])
		}
	}
	return values
}

// floatsRef hands finished numbers to the scene.
func floatsRef(place string, width int, values []float32) source.Ref {
	return func(...int) source.Array {
		return source.Array{Place: place, Use: place, Count: len(values) / width, Width: width, Floats: func() []float32 { return values }}
	}
}

func integersRef(place string, width int, values []uint32) source.Ref {
	return func(...int) source.Array {
		floats := func() []float32 { // ‹spare› may name any attribute
			converted := make([]float32, len(values))
			for i, value := range values {
				converted[i] = float32(value)
			}
			return converted
		}
		return source.Array{Place: place, Use: place, Count: len(values) / width, Width: width, Floats: floats, Integers: func() []uint32 { return values }}
	}
}
