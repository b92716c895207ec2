package fbx

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

const (
	binaryMagic = "Kaydara FBX Binary"
	byteOrderAt = 22   // 1 there means big-endian. The version follows.
	wideVersion = 7500 // from here on, a record's sizes have 64 bits
)

// binaryParser keeps its first failure, and reads zeros after it.
type binaryParser struct {
	data      []byte
	at, end   int // end is that of the enclosing record
	order     binary.ByteOrder
	sizeBytes int
	names     names
	within    string // the record being read
	err       error
}

func parseBinary(data []byte) (document, error) {
	p := &binaryParser{data: data, end: len(data), order: binary.LittleEndian, sizeBytes: 4, names: names{}, within: "header"}
	if p.take(byteOrderAt); p.unsigned(1) == 1 {
		p.order = binary.BigEndian
	}
	doc := document{root: &record{}, version: int(p.unsigned(4))}
	if p.err == nil {
		p.err = checkVersion(doc.version)
	}
	if doc.version >= wideVersion {
		p.sizeBytes = 8
	}
	for r := p.record(0); r != nil; r = p.record(0) {
		doc.root.children = append(doc.root.children, r)
	}
	return doc, p.err
}

func (p *binaryParser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at byte %d: %s; %s", source.Shorten(p.within), p.at, fmt.Sprintf(format, args...), copyAgain)
	}
}

// fits reports whether so many bytes are left.
func (p *binaryParser) fits(size uint64) bool {
	switch {
	case size <= uint64(p.end-p.at):
	case p.end == len(p.data):
		p.failf("the file is truncated, with %d bytes left of the %d needed", p.end-p.at, size)
	default:
		p.failf("it claims %d bytes, but its record has %d left", size, p.end-p.at)
	}
	return p.err == nil
}

func (p *binaryParser) take(size uint64) []byte {
	if !p.fits(size) {
		return nil
	}
	p.at += int(size)
	return p.data[p.at-int(size) : p.at]
}

func (p *binaryParser) unsigned(size int) uint64 {
	switch data := p.take(uint64(size)); len(data) {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(p.order.Uint16(data))
	case 4:
		return uint64(p.order.Uint32(data))
	case 8:
		return p.order.Uint64(data)
	}
	return 0
}

// record returns nil for the empty record that ends a list, and after a failure.
func (p *binaryParser) record(depth int) *record {
	end, values, valueBytes := p.unsigned(p.sizeBytes), p.unsigned(p.sizeBytes), p.unsigned(p.sizeBytes)
	name := p.take(p.unsigned(1))
	if end == 0 || p.err != nil {
		return nil
	}
	r := &record{name: p.names.of(name)}
	switch p.within = r.name; {
	case depth >= maxNesting:
		p.failf("records are nested more than %d deep", maxNesting)
	case end < uint64(p.at):
		p.failf("it ends at byte %d, before it begins", end)
	}
	if !p.fits(end - uint64(p.at)) {
		return nil
	}
	outer, start := p.end, p.at
	if p.end = int(end); !p.fits(valueBytes) || !p.fits(values) {
		return nil
	}
	r.values = make([]value, 0, min(values, 8))
	for i := uint64(0); i < values && p.err == nil; i++ {
		p.value(r)
	}
	p.at = max(p.at, start+int(valueBytes))
	for p.at < p.end {
		child := p.record(depth + 1)
		if child == nil {
			break
		}
		r.children = append(r.children, child)
	}
	p.at, p.end = int(end), outer
	return r
}

func (p *binaryParser) value(r *record) {
	var v value
	switch kind := byte(p.unsigned(1)); kind {
	case 'B', 'C', 'Z':
		v = wholeValue(int64(p.unsigned(1)))
	case 'Y':
		v = wholeValue(int64(int16(p.unsigned(2))))
	case 'I':
		v = wholeValue(int64(int32(p.unsigned(4))))
	case 'L':
		v = wholeValue(int64(p.unsigned(8)))
	case 'F':
		v = realValue(float64(math.Float32frombits(uint32(p.unsigned(4)))))
	case 'D':
		v = realValue(math.Float64frombits(p.unsigned(8)))
	case 'S', 'R':
		v.data = p.take(p.unsigned(4))
	case 'b', 'c', 'i', 'l', 'f', 'd':
		r.array = &array{kind: kind, count: int(p.unsigned(4)), packing: packing(p.unsigned(4)), bigEndian: p.order == binary.BigEndian}
		r.array.packed = p.take(p.unsigned(4))
		return
	default:
		p.failf("the value type 0x%02x is unknown", kind)
	}
	r.values = append(r.values, v)
}
