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
	switch {
	case t.float:
		// A property that is not used may hold anything, so NaN is left to the scene.
		at := s.At
		number, err := strconv.ParseFloat(string(s.Word()), 64)
		if err != nil {
			s.At = at
			s.Number() // for its message
		}
		if t.size == 4 {
			return uint64(math.Float32bits(float32(number)))
		}
		return math.Float64bits(number)
	case t.size == 8: // a float64 would round a long id
		at := s.At
		if number, err := strconv.ParseUint(string(s.Word()), 10, 64); err == nil {
			return number
		}
		s.At = at
	}
	number, lowest, end := s.Number(), 0.0, 2*float64(uint64(1)<<(8*t.size-1))
	if t.signed {
		lowest = -end / 2
	}
	if number != math.Trunc(number) || number < lowest || number >= end {
		s.Failf("%v is not a whole number that fits in %d bits, as the header says", number, 8*t.size)
	}
	return uint64(int64(number))
}
