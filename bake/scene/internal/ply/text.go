package ply

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// toBinary writes the body of a text file as a little-endian one, so that one decoder serves all.
func toBinary(s *words.Scanner, elements []*element) ([]byte, error) {
	body := make([]byte, 0, len(s.Text)/2)
	for _, e := range elements {
		for record := 0; record < e.count && e.stride > 0; record++ {
			if !s.NextLine() {
				if s.Err == nil {
					s.Err = e.truncated(record)
				}
				return nil, s.Err
			}
			for _, p := range e.properties {
				entries := uint64(1)
				if p.isList() {
					entries = p.length.parse(s)
					body = p.length.appendBits(body, entries)
				}
				for ; entries > 0 && s.Err == nil; entries-- {
					body = p.appendBits(body, p.parse(s))
				}
			}
			if s.More() {
				s.Failf("it has more numbers than the header gives a %s", source.Quote(e.name))
			}
		}
	}
	if s.NextLine() {
		return nil, source.Malformed("line %d: there are more lines than the header counts", s.Line)
	}
	return body, s.Err
}

func (t scalar) appendBits(body []byte, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(body, bits)[:len(body)+t.size]
}

// parse returns the bits of the line's next number.
func (t scalar) parse(s *words.Scanner) uint64 {
	start := s.At
	word := s.Word()
	if t.float {
		// A property that is not used may hold anything, so NaN is left to the scene.
		number, err := strconv.ParseFloat(string(word), 64)
		if err != nil {
			s.At = start
			s.Number() // for its message
		}
		if t.size == 4 {
			return uint64(math.Float32bits(float32(number)))
		}
		return math.Float64bits(number)
	}
	// Plain digits are quicker so, and a float64 would round a long id.
	if number, err := strconv.ParseUint(string(word), 10, 8*t.size); err == nil {
		return number
	}
	s.At = start
	number, end := s.Number(), math.Ldexp(1, 8*t.size)
	if number != math.Trunc(number) || number >= end || number < 0 && (!t.signed || number < -end/2) {
		s.Failf("%v is not a whole number that fits in %d bits, as the header says", number, 8*t.size)
	}
	return uint64(int64(number))
}
