package vat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vatbake/vatbake/internal/texfile"
)

// Topology is what only the manifest of a topology bake has. docs/format-topology.md specifies it.
type Topology struct {
	Vertices      int `json:"vertices"` // of all frames together
	Triangles     int `json:"triangles"`
	MostTriangles int `json:"mostTriangles"` // of one frame
	// IndexWidth and IndexRowsPerPage lay out the index texture.
	IndexWidth       int `json:"indexWidth"`
	IndexRowsPerPage int `json:"indexRowsPerPage"`
	// UVs has the least u and v, and how far each reaches from there. It is nil without UVs.
	UVs    *[4]float64 `json:"uvs,omitempty"`
	Colors bool        `json:"colors,omitempty"`
}

// Painted reports whether the index has a texel for each vertex, with its UV and colour.
func (t *Topology) Painted() bool { return t.UVs != nil || t.Colors }

// IndexTexels returns how many texels the index has, given the bake's overall frames.
func (t *Topology) IndexTexels(frames int) int {
	if t.Painted() {
		return 2*frames + t.Triangles + t.Vertices
	}
	return 2*frames + t.Triangles
}

// MaxFrameVertices is how many vertices the 21 bits of a triangle's corner can tell apart.
const MaxFrameVertices = 1 << 21

// LayoutFrames returns how many times Layout repeats through the pages. That is Frames,
// except in a topology bake, where each row of vertices counts as one.
func (m *Manifest) LayoutFrames() int {
	if m.Topology != nil {
		return ceilDiv(m.Topology.Vertices, m.Elements)
	}
	return m.Frames()
}

func (m *Manifest) indexRows() int {
	return ceilDiv(m.Topology.IndexTexels(m.Frames()), m.Topology.IndexWidth)
}

func (m *Manifest) validateTopology() error {
	t := m.Topology
	switch {
	case (t != nil) != (m.Kind == KindTopology):
		return errors.New("topology bakes, and no others, have the field topology")
	case t == nil:
		return nil
	case m.Layout.RowsPerFrame != 1 || m.Elements != m.Layout.Width:
		return errors.New("in a topology bake, layout.rowsPerFrame must be 1 and elements must be layout.width")
	case len(m.LODs) > 0 || m.Tracks != "":
		return errors.New("a topology bake cannot have lods or tracks")
	}
	if err := cmp.Or(
		inRange("vertices", t.Vertices, 1, maxCount),
		inRange("triangles", t.Triangles, 1, maxCount),
		inRange("mostTriangles", t.MostTriangles, 1, t.Triangles),
		inRange("indexWidth", t.IndexWidth, 1, texfile.MaxSide),
		inRange("indexRowsPerPage", t.IndexRowsPerPage, 1, texfile.MaxSide),
	); err != nil {
		return fmt.Errorf("topology.%w", err)
	}
	return inRange("the number of texels in the index", t.IndexTexels(m.Frames()), 1, maxCount)
}
