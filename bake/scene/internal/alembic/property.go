package alembic

import (
	"math"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

type kind int

const (
	compound kind = iota
	scalar
	array
)

// pod is a type of number, or of text.
type pod int

const (
	podBool pod = iota
	podUint8
	podInt8
	podUint16
	podInt16
	podUint32
	podInt32
	podUint64
	podInt64
	podFloat16
	podFloat32
	podFloat64
	podString
)

// podSizes counts text in bytes.
var podSizes = [16]uint64{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1, 1, 1, 1}

// property is named samples, or a compound of other properties.
type property struct {
	name    string
	meta    metadata
	kind    kind
	members []*property

	group    link
	pod      pod
	extent   int // numbers in an element
	sampling *sampling
	samples  int
	// Samples before the first change and after the last are not stored. Both are 0 if it has none.
	firstChange, lastChange int
	constant                *sample // where such a one lies
}

// member follows names down. It returns nil if one is missing.
func (p *property) member(path ...string) *property {
	if p == nil || len(path) == 0 {
		return p
	}
	for _, member := range p.members {
		if member.name == path[0] {
			return member.member(path[1:]...)
		}
	}
	return nil
}

// sample is where numbers lie. The zero value has none.
type sample struct {
	offset uint64
	count  int
	pod    pod
	digest [16]byte // the same for the same numbers
}

// linksPerSample is 2 for an array, whose data is followed by its dimensions.
func (p *property) linksPerSample() int { return int(p.kind) }

// stored gives the index under which a sample was written.
func (p *property) stored(index int) int {
	if p.lastChange == 0 || index < p.firstChange {
		return 0
	}
	return min(index, p.lastChange) - p.firstChange + 1
}

// prepare checks a property that is to be read. It returns nil for one without samples.
func (r *reader) prepare(p *property) *property {
	if p == nil || p.kind == compound || p.samples == 0 || r.err != nil {
		return nil
	}
	r.fail(source.Limit(p.samples, source.MaxFrames, "samples"))
	if p.firstChange > p.lastChange || p.lastChange >= p.samples ||
		uint64((p.stored(p.samples-1)+1)*p.linksPerSample()) > r.groupLength(p.group) {
		r.broken("property %s lacks some of its %d samples", source.Quote(p.name), p.samples)
	}
	if p.lastChange == 0 {
		p.constant = new(r.sample(p, 0))
	}
	return p
}

// sample finds one by its index. A property that is nil has an empty one.
func (r *reader) sample(p *property, index int) (s sample) {
	if p == nil {
		return s
	}
	if p.constant != nil {
		return *p.constant
	}
	offset := r.dataOffset(link(r.word(uint64(p.group) + 8 + 8*uint64(p.stored(index)*p.linksPerSample()))))
	if offset == 0 {
		return s
	}
	var head [8 + len(s.digest)]byte
	r.fill(head[:], offset)
	size := order.Uint64(head[:])
	if size <= uint64(len(s.digest)) || !r.holds(offset+8, size) {
		return s
	}
	size -= uint64(len(s.digest))
	s = sample{offset + uint64(len(head)), int(size / podSizes[p.pod]), p.pod, [16]byte(head[8:])}
	if s.digest == [16]byte{} { // its writer made none
		order.PutUint64(s.digest[:], offset)
	}
	return s
}

// held returns the last sample up to a time, or else the first.
func (r *reader) held(p *property, time float64) sample {
	index, _ := p.at(time)
	return r.sample(p, index)
}

// around returns the samples on either side of a time, and the share of the second.
func (r *reader) around(p *property, time float64) (before, after sample, share float64) {
	index, share := p.at(time)
	if before = r.sample(p, index); share == 0 {
		return before, before, 0
	}
	return before, r.sample(p, index+1), share
}

func (r *reader) text(s sample) []byte { return r.bytes(s.offset, uint64(s.count)*podSizes[s.pod]) }

type number interface {
	float32 | float64 | uint32 | uint64
}

// numbers converts a sample of any type.
func numbers[T number](r *reader, s sample) []T {
	if s.pod >= podString {
		r.broken("it has text where numbers should be")
	}
	raw := r.text(s)
	if r.err != nil || s.count == 0 {
		return nil
	}
	values := make([]T, s.count)
	for i := range values {
		switch at := raw[uint64(i)*podSizes[s.pod]:]; s.pod {
		case podFloat64:
			values[i] = T(math.Float64frombits(order.Uint64(at)))
		case podFloat32:
			values[i] = T(math.Float32frombits(order.Uint32(at)))
		case podFloat16:
			values[i] = T(float16.Frombits(order.Uint16(at)).Float32())
		case podUint64, podInt64:
			values[i] = T(order.Uint64(at))
		case podUint32, podInt32:
			values[i] = T(order.Uint32(at))
		case podUint16, podInt16:
			values[i] = T(order.Uint16(at))
		default:
			values[i] = T(at[0])
		}
	}
	return values
}

// inPlace is numbers for a sample that already has the wanted type.
func inPlace[T float32 | uint32](r *reader, s sample) []T {
	if s.count == 0 || !r.holds(s.offset, 4*uint64(s.count)) {
		return nil
	}
	values := make([]T, s.count)
	r.fill(source.Memory(values), s.offset)
	source.ToHostOrder(values, order)
	return values
}

func (r *reader) floats(s sample) []float32 {
	if s.pod == podFloat32 {
		return inPlace[float32](r, s)
	}
	return numbers[float32](r, s)
}

// indices makes negative ones too large, which their users refuse.
func (r *reader) indices(s sample) []uint32 {
	if s.pod == podInt32 || s.pod == podUint32 {
		return inPlace[uint32](r, s)
	}
	return numbers[uint32](r, s)
}

// blended reads between two samples of one length.
func (r *reader) blended(before, after sample, share float64) []float32 {
	values := r.floats(before)
	if share > 0 && before.count == after.count {
		if later := r.floats(after); r.err == nil {
			blend(values, later, share)
		}
	}
	return values
}

func blend(values, later []float32, share float64) {
	for i, value := range values {
		values[i] = float32(float64(value) + share*(float64(later[i])-float64(value)))
	}
}
