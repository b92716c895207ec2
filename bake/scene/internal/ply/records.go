package ply

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// table is an element with its bytes.
type table struct {
	*element
	data      []byte
	bigEndian bool
}

func (t *table) order() binary.ByteOrder {
	if t.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (e *element) truncated(record int) error {
	return source.Truncated("it holds %d of its %d %s elements", record, e.count, source.Quote(e.name))
}

// integer reads a whole type.
func (t *table) integer(s scalar, data []byte) int64 {
	var bits uint64
	switch {
	case s.size == 4 && !t.bigEndian:
		bits = uint64(binary.LittleEndian.Uint32(data))
	case s.size == 4:
		bits = uint64(binary.BigEndian.Uint32(data))
	case t.bigEndian:
		for _, b := range data[:s.size] {
			bits = bits<<8 | uint64(b)
		}
	default:
		for i, b := range data[:s.size] {
			bits |= uint64(b) << (8 * i)
		}
	}
	if unused := 64 - 8*s.size; s.signed {
		return int64(bits) << unused >> unused
	}
	return int64(bits)
}

func (t *table) number(s scalar, data []byte) float64 {
	switch bits := t.integer(s, data); {
	case !s.float:
		return float64(bits)
	case s.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(uint64(bits))
	}
}

// walk visits the bytes of each value, without a list's length, and counts the element's bytes.
func (t *table) walk(visit func(p *property, value []byte)) (size int, err error) {
	for record := range t.count {
		for _, p := range t.properties {
			entries := int64(1)
			if p.isList() {
				if len(t.data)-size < p.length.size {
					return 0, t.truncated(record)
				}
				entries = t.integer(p.length, t.data[size:])
				size += p.length.size
			}
			if left := int64(len(t.data) - size); entries < 0 || entries > left || entries*int64(p.size) > left {
				return 0, t.truncated(record)
			}
			end := size + int(entries)*p.size
			visit(p, t.data[size:end])
			size = end
		}
	}
	return size, nil
}

// withoutLists returns the other properties, in records of one length.
func (t *table) withoutLists() *table {
	if !t.hasLists {
		return t
	}
	plain := &table{t.element, make([]byte, 0, t.count*t.stride), t.bigEndian}
	_, _ = t.walk(func(p *property, value []byte) { // it has been walked before
		if p.isList() {
			value = make([]byte, p.length.size)
		}
		plain.data = append(plain.data, value...)
	})
	return plain
}

// floats gathers properties, record after record.
func (t *table) floats(properties ...*property) []float32 {
	width, adjacent := len(properties), true
	numbers := make([]float32, width*t.count)
	for i, p := range properties {
		adjacent = adjacent && p.scalar == scalars["float"] && p.offset == properties[0].offset+4*i
	}
	if !adjacent {
		for i, p := range properties {
			for record := range t.count {
				numbers[record*width+i] = float32(t.number(p.scalar, t.data[record*t.stride+p.offset:]))
			}
		}
		return numbers
	}
	if memory, size := source.Memory(numbers), 4*width; t.stride == size {
		copy(memory, t.data)
	} else {
		for record := range t.count {
			copy(memory[record*size:][:size], t.data[record*t.stride+properties[0].offset:])
		}
	}
	source.ToHostOrder(numbers, t.order())
	return numbers
}

var linearBytes = sync.OnceValue(func() *[256]float32 {
	var linear [256]float32
	for i := range linear {
		linear[i] = source.Linear(float32(i) / 255)
	}
	return &linear
})

func (e *element) colorChannels() []*property {
	return e.findAll([]string{"red", "diffuse_red", "r"}, []string{"green", "diffuse_green", "g"}, []string{"blue", "diffuse_blue", "b"})
}

// colors returns linear RGBA for each record, or nil.
func (t *table) colors() []float32 {
	channels := t.colorChannels()
	if channels == nil {
		return nil
	}
	colors, linear := make([]float32, 4*t.count), linearBytes()
	for channel, p := range append(channels, t.find(false, "alpha", "diffuse_alpha", "a")) {
		for record := range t.count {
			to := &colors[4*record+channel]
			switch {
			case p == nil:
				*to = 1
			case channel == 3:
				*to = t.share(p, record)
			case p.size == 1:
				*to = linear[t.data[record*t.stride+p.offset]]
			default:
				*to = source.Linear(t.share(p, record))
			}
		}
	}
	return colors
}

// share reads a channel of a colour, from 0 to 1. Writers put bytes into ints.
func (t *table) share(p *property, record int) float32 {
	number := float32(t.number(p.scalar, t.data[record*t.stride+p.offset:]))
	switch {
	case p.float:
		return number
	case p.scalar == scalars["ushort"]:
		return number / math.MaxUint16
	}
	return number / math.MaxUint8
}

// ids are whole numbers of any type.
func (t *table) ids(p *property) ([]uint64, error) {
	ids := make([]uint64, t.count)
	for record := range ids {
		value := t.data[record*t.stride+p.offset:]
		id := t.integer(p.scalar, value)
		if p.float {
			number := t.number(p.scalar, value)
			if id = int64(number); number != math.Trunc(number) || math.Abs(number) > 1<<53 {
				return nil, source.Malformed("vertex %d has the id %v, which is not a whole number", record, number)
			}
		}
		ids[record] = uint64(id)
	}
	return ids, nil
}
