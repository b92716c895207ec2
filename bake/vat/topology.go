package vat

import (
	"cmp"
	"errors"
	"fmt"
	"math"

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
	return ceilDiv(2*m.Frames()+m.Topology.Triangles, m.Topology.IndexWidth)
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
		inRange("triangles", t.Triangles, 1, maxCount-2*min(m.Frames(), math.MaxInt32/2)),
		inRange("mostTriangles", t.MostTriangles, 1, t.Triangles),
		inRange("indexWidth", t.IndexWidth, 1, texfile.MaxSide),
		inRange("indexRowsPerPage", t.IndexRowsPerPage, 1, texfile.MaxSide),
	); err != nil {
		return fmt.Errorf("topology.%w", err)
	}
	return nil
}
