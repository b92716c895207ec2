package ply

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// scalar is a type of number. Its zero value is none.
type scalar struct {
	size          int
	signed, float bool
}

var scalars = map[string]scalar{
	"char": {1, true, false}, "int8": {1, true, false}, "uchar": {size: 1}, "uint8": {size: 1},
	"short": {2, true, false}, "int16": {2, true, false}, "ushort": {size: 2}, "uint16": {size: 2},
	"int": {4, true, false}, "int32": {4, true, false}, "uint": {size: 4}, "uint32": {size: 4},
	"int64": {8, true, false}, "uint64": {size: 8},
	"float": {4, true, true}, "float32": {4, true, true}, "double": {8, true, true}, "float64": {8, true, true},
}

type property struct {
	name   string
	scalar        // of the value, or of a list's entries
	length scalar // set for a list
	offset int    // in a record, counting each list as empty
}

func (p *property) isList() bool { return p.length.size > 0 }

type element struct {
	name       string
	count      int
	properties []*property
	stride     int  // a record's bytes, counting each list as empty
	hasLists   bool // so records differ in length
}

// find returns the first of the names that is a property, or nil.
func (e *element) find(list bool, names ...string) *property {
	for _, name := range names {
		if i := slices.IndexFunc(e.properties, func(p *property) bool { return p.name == name && p.isList() == list }); i >= 0 {
			return e.properties[i]
		}
	}
	return nil
}

// findAll returns a property for each choice of names, or nil if one has none.
func (e *element) findAll(choices ...[]string) (found []*property) {
	for _, names := range choices {
		p := e.find(false, names...)
		if p == nil {
			return nil
		}
		found = append(found, p)
	}
	return found
}

type header struct {
	order    binary.ByteOrder // nil for text
	elements []*element
}

// readHeader leaves the scanner at the end of the header's last line.
func readHeader(s *words.Scanner) (h header, err error) {
	if !s.NextLine() || !bytes.EqualFold(s.Word(), []byte("ply")) {
		if len(s.Text) < len("ply") {
			return h, source.Truncated("it has no header")
		}
		return h, errors.New(`it is not a PLY file, which begins with "ply"; check the name, or export it again`)
	}
	format := ""
	for s.NextLine() {
		switch keyword := word(s); keyword {
		case "format":
			format = word(s)
		case "element":
			name, count := word(s), word(s)
			records, err := strconv.ParseUint(count, 10, 31)
			if err != nil {
				s.Failf("%s is not a count of elements", source.Quote(count))
			}
			h.elements = append(h.elements, &element{name: name, count: int(records)})
		case "property":
			h.addProperty(s)
		case "end_header":
			s.Rest()
			order, known := orders[format]
			if h.order = order; !known {
				return h, source.Malformed("its format %s is not ascii, binary_little_endian or binary_big_endian", source.Quote(format))
			}
			return h, nil
		default: // comments, with or without their keyword
			s.Rest()
		}
	}
	if s.Err != nil {
		return h, s.Err
	}
	return h, source.Truncated("its header has no end_header")
}

var orders = map[string]binary.ByteOrder{"ascii": nil, "binary_little_endian": binary.LittleEndian, "binary_big_endian": binary.BigEndian}

func word(s *words.Scanner) string { return strings.ToLower(string(s.Word())) }

func (h *header) addProperty(s *words.Scanner) {
	if len(h.elements) == 0 {
		s.Failf("a property comes before any element")
		return
	}
	e := h.elements[len(h.elements)-1]
	p, typeName := &property{offset: e.stride}, word(s)
	if typeName == "list" {
		if p.length = scalars[word(s)]; !p.isList() || p.length.float {
			s.Failf("a list's length is not of a whole type")
		}
		typeName, e.hasLists, e.stride = word(s), true, e.stride+p.length.size
	}
	if p.scalar, p.name = scalars[typeName], word(s); p.size == 0 {
		s.Failf("%s is not a type", source.Quote(typeName))
	}
	if e.properties = append(e.properties, p); !p.isList() {
		e.stride += p.size
	}
}
