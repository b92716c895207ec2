package verify

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// checkMesh checks that the playback mesh names every corner of the largest frame, in order,
// and has that frame's shape.
func (c *topologyChecker) checkMesh() error {
	const lookupWidth = 2048
	m := &c.bake.Manifest
	stored, err := scene.ReadMesh(filepath.Join(c.bake.Dir, m.Mesh))
	if err != nil {
		return err
	}
	largest, err := c.truth(slices.MaxFunc(c.showings, func(a, b *showing) int { return a.stored.Triangles - b.stored.Triangles }))
	if err != nil {
		return err
	}
	p, corners, direction := &stored.Primitives[0], len(largest.Indices), 0.0
	if stored.Compact {
		direction = compactDirectionErr
	}
	lookup, normals, colors := p.Attributes[m.Lookup], p.Attributes["NORMAL"], p.Attributes["COLOR_0"]
	switch {
	case len(stored.Primitives) != 1 || p.Mode != scene.Triangles || p.Vertices != corners || len(p.Indices) != corners:
		return fmt.Errorf("the mesh is not one primitive with the %d corners of the largest frame", corners)
	case len(m.Parts) != 1 || m.Parts[0] != vat.Part{Vertices: corners}:
		return fmt.Errorf("parts is not the mesh's one run of %d vertices", corners)
	case lookup == nil || (normals != nil) != (m.Textures.Normal != nil) || (colors != nil) != m.Topology.Colors || p.Attributes["TEXCOORD_0"] == nil:
		return fmt.Errorf("the mesh must have TEXCOORD_0 and %s, and NORMAL and COLOR_0 just if the bake has normals and colours", m.Lookup)
	case stored.Compact != m.Options.Compact():
		return fmt.Errorf("whether the mesh is compact is %t, and its options give %t", stored.Compact, m.Options.Compact())
	case p.Looks != c.source.CornerLooks(largest):
		return errors.New("the mesh does not have the source's material")
	}
	for corner, index := range largest.Indices {
		switch v := int(index); {
		case int(p.Indices[corner]) != corner || lookup[2*corner] != float32(corner%lookupWidth) || lookup[2*corner+1] != float32(corner/lookupWidth):
			return fmt.Errorf("corner %d of the mesh is vertex %d, and that vertex looks up %v", corner, p.Indices[corner], lookup[2*p.Indices[corner]:][:2])
		case vecAt(p.Attributes["POSITION"], 3, corner) != vecAt(largest.Positions, 3, v),
			normals != nil && !(vecAt(normals, 3, corner).minus(vecAt(largest.Normals, 3, v)).length() <= direction):
			return fmt.Errorf("corner %d of the mesh does not have the position and normal that it has in the largest frame", corner)
		}
	}
	return nil
}
