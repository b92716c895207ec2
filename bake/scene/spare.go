package scene

import (
	"maps"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// splitSpare parses NAME or NAME.r; without a suffix the component is -1.
func splitSpare(spare string) (name string, component int) {
	if dot := len(spare) - 2; dot > 0 && spare[dot] == '.' {
		if i := strings.IndexByte("rgbaxyzw", spare[dot+1]); i >= 0 {
			return spare[:dot], i % 4
		}
	}
	return spare, -1
}

func (l *loader) readSpare(set attributeSet, g *Geometry) {
	if l.options.Spare == "" {
		return
	}
	name, component := splitSpare(l.options.Spare)
	values, _ := set.repaired(name, 1, "they get 1 for ‹spare›", 1, 2, 3, 4)
	if values == nil {
		return
	}
	width := len(values) / g.Vertices
	if component >= width || component < 0 && width > 1 {
		l.Failf("‹spare› %s: %s.%s has %d components; name one, such as %s.r", l.options.Spare, set.Place, name, width, name)
		return
	}
	g.Spare = make([]float32, g.Vertices)
	for i := range g.Spare {
		g.Spare[i] = values[i*width+max(component, 0)]
	}
	if clampToUnit(g.Spare) {
		l.Warnf("%s.%s: values outside 0..1 are clamped for ‹spare›", set.Place, name)
	}
}

// checkSpare refuses an attribute that no part has, and gives the parts that
// lack it 1: white, or unoccluded, as engines read a missing colour.
func (l *loader) checkSpare() {
	if l.options.Spare == "" {
		return
	}
	lacking, known := 0, map[string]source.Ref{}
	for _, part := range l.scene.Parts {
		if part.Spare == nil {
			lacking++
			maps.Copy(known, l.primitives(part.Node)[part.Primitive].Attributes.Arrays)
		}
	}
	if lacking == len(l.scene.Parts) {
		l.Failf("‹spare› %s: no mesh has that attribute; choose from: %s", l.options.Spare, source.ListNames(source.SortedKeys(known)))
	} else if lacking > 0 {
		l.Warnf("‹spare› %s: %d of %d parts lack the attribute, and get 1", l.options.Spare, lacking, len(l.scene.Parts))
	}
	for _, part := range l.scene.Parts {
		if part.Spare == nil {
			part.Spare = slices.Repeat([]float32{1}, part.Vertices)
		}
	}
}
