package vat

import (
	"cmp"
	"fmt"
	"math"
)

// LODName returns the file name of a bake's level of detail. The finest is 1.
func LODName(bake string, level int) string {
	return fmt.Sprintf("%s.lod%d%s", bake, level, MeshSuffix)
}

func (m *Manifest) validateLODs() error {
	for i, level := range m.LODs {
		field := fmt.Sprintf("lods[%d].", i)
		err := cmp.Or(inRange(field+"share", level.Share, 0, 1), inRange(field+"triangles", level.Triangles, 1, maxCount),
			inRange(field+"error", level.Error, 0, math.MaxFloat32))
		if err != nil {
			return err
		}
	}
	return nil
}
