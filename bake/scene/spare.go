package scene

import (
	"maps"
	"slices"
	"strings"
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

func (l *loader) readSpare(set *attributeSet, g *Geometry) error {
	if l.options.Spare == "" {
		return nil
	}
	name, component := splitSpare(l.options.Spare)
	values := set.floats(name, "SCALAR", "VEC2", "VEC3", "VEC4")
	if values == nil {
		return set.err
	}
	width := len(values) / g.Vertices
	if component >= width || component < 0 && width > 1 {
		return l.errorf("‹spare› %s: %s.%s has %d components; name one, such as %s.r", l.options.Spare, set.place, name, width, name)
	}
	g.Spare = make([]float32, g.Vertices)
	for i := range g.Spare {
		g.Spare[i] = values[i*width+max(component, 0)]
	}
	if clampToUnit(g.Spare) {
		l.warnf("%s.%s: values outside 0..1 are clamped for ‹spare›", set.place, name)
	}
	return nil
}

// checkSpare refuses an attribute that no part has, and gives the parts that
// lack it 1: white, or unoccluded, as glTF reads a missing colour.
func (l *loader) checkSpare() error {
	if l.options.Spare == "" {
		return nil
	}
	lacking, known := 0, map[string]whole{}
	for _, part := range l.scene.Parts {
		if part.Spare == nil {
			lacking++
			maps.Copy(known, l.Meshes[*l.Nodes[part.Node].Mesh].Primitives[part.Primitive].Attributes)
		}
	}
	if lacking == len(l.scene.Parts) {
		return l.errorf("‹spare› %s: no mesh has that attribute; choose from: %s", l.options.Spare, listNames(sortedKeys(known)))
	}
	if lacking > 0 {
		l.warnf("‹spare› %s: %d of %d parts lack the attribute, and get 1", l.options.Spare, lacking, len(l.scene.Parts))
	}
	for _, part := range l.scene.Parts {
		if part.Spare == nil {
			part.Spare = slices.Repeat([]float32{1}, part.Vertices)
		}
	}
	return nil
}
