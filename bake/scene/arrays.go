package scene

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// open finds an array whose elements have one of the widths.
func (in *input) open(ref source.Ref, widths ...int) source.Array {
	a := ref(widths...)
	if !slices.Contains(widths, a.Width) {
		in.Broken(a.Place, "its elements have %d numbers, but %s needs %v", a.Width, a.Use, widths)
	} else if a.Count <= 0 {
		in.Broken(a.Place, "its count is %d", a.Count)
	}
	return a
}

// decode returns all of an array's numbers, or after any failure none.
func decode[T any](in *input, a source.Array, read func() []T) (values []T) {
	if in.Err == nil {
		values = read()
	}
	if len(values) != a.Count*a.Width {
		in.Broken(a.Place, "it has %d numbers, not %d", len(values), a.Count*a.Width)
	}
	if in.Err != nil {
		return nil
	}
	return values
}

// floats returns an array's finite values, which the caller must not change. The
// subject is what users know the array as.
func (in *input) floats(a source.Array, subject string) []float32 {
	values := decode(in, a, a.Floats)
	if i := firstNonFinite(values); i >= 0 {
		in.Broken(subject, "element %d is %v", i/a.Width, values[i])
		return nil
	}
	return values
}

func firstNonFinite(values []float32) int {
	const exponent = 0x7f800000
	for i, value := range values {
		if math.Float32bits(value)&exponent == exponent {
			return i
		}
	}
	return -1
}

// attributeSet reads named arrays of one length.
type attributeSet struct {
	source.Attributes
	in    *input
	count int
}

func (s attributeSet) has(name string) bool { return s.Arrays[name] != nil }

func (s attributeSet) open(name string, widths ...int) source.Array {
	a := s.in.open(s.Arrays[name], widths...)
	if a.Count != s.count {
		s.in.Broken(a.Place, "its count is %d, but %s needs %d", a.Count, a.Use, s.count)
	}
	return a
}

// floats returns an attribute's shared values, or nil if it is absent.
func (s attributeSet) floats(name string, widths ...int) []float32 {
	if !s.has(name) {
		return nil
	}
	return s.in.floats(s.open(name, widths...), s.Place+"."+name)
}

// repaired is floats for an attribute that a bake can do without. Each element
// with a NaN or an infinity is filled with one number, and listed as spoilt. A
// warning gives the outcome.
func (s attributeSet) repaired(name string, fill float32, outcome string, widths ...int) (values []float32, spoilt []int) {
	if !s.has(name) {
		return nil, nil
	}
	a := s.open(name, widths...)
	if values = decode(s.in, a, a.Floats); firstNonFinite(values) < 0 {
		return values, nil
	}
	values = slices.Clone(values)
	for i := range a.Count {
		if element := values[i*a.Width:][:a.Width]; firstNonFinite(element) >= 0 {
			spoilt = append(spoilt, i)
			for j := range element {
				element[j] = fill
			}
		}
	}
	s.in.Warnf("%s.%s: NaN or infinity at %d of %d vertices, first at %d; %s", s.Place, name, len(spoilt), a.Count, spoilt[0], outcome)
	return values, spoilt
}
