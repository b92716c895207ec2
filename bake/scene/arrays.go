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

// floats returns an array's finite values, which the caller must not change.
func (in *input) floats(a source.Array) []float32 {
	values := decode(in, a, a.Floats)
	if i := firstNonFinite(values); i >= 0 {
		in.Broken(a.Place, "element %d is %v", i/a.Width, values[i])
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
	return s.in.floats(s.open(name, widths...))
}
