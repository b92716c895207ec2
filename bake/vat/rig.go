package vat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vatbake/vatbake/internal/texfile"
)

// Rig is what only the manifest of a rig bake has. docs/format-rig.md specifies it.
type Rig struct {
	// MaxError is the farthest that a vertex ever is from the source, in its units.
	MaxError float64 `json:"maxError"`
	// Nodes has the source's node of each joint, or -1 for one that stands still.
	Nodes       []int    `json:"nodes"`
	FirstMorph  int      `json:"firstMorph"`  // an element
	MorphTexels int      `json:"morphTexels"` // of one offset
	Table       RigTable `json:"table"`
}

// RigTable has the size of the table, and the first texel of each section.
type RigTable struct {
	Width       int `json:"width"`
	Rows        int `json:"rows"`
	RowsPerPage int `json:"rowsPerPage"`
	Joints      int `json:"joints"`
	Clips       int `json:"clips"`
	Cells       int `json:"cells"`
	Times       int `json:"times"`
	Vertices    int `json:"vertices"`
}

// The limits of a rig, which bound a shader's loops.
const (
	MaxRigFrames     = 1 << 20
	MaxRigInfluences = 64
	MaxRigAncestors  = 64
)

// layoutOf returns where a texture's texels lie. A row of a table or an index counts as a
// frame, and every other texture has the bake's layout.
func (m *Manifest) layoutOf(role Role) Layout {
	if role == RoleTable && m.Rig != nil {
		return Layout{Width: m.Rig.Table.Width, RowsPerFrame: 1, FramesPerPage: m.Rig.Table.RowsPerPage}
	}
	if role == RoleIndex && m.Topology != nil {
		return Layout{Width: m.Topology.IndexWidth, RowsPerFrame: 1, FramesPerPage: m.Topology.IndexRowsPerPage}
	}
	return m.Layout
}

// Pages returns how many files a texture needs.
func (m *Manifest) Pages(role Role) int {
	if role == RoleTable && m.Rig != nil {
		return m.layoutOf(role).Pages(m.Rig.Table.Rows)
	}
	if role == RoleIndex && m.Topology != nil {
		return m.layoutOf(role).Pages(m.indexRows())
	}
	return m.Layout.Pages(m.LayoutFrames())
}

func (m *Manifest) validateRig() error {
	if (m.Rig != nil) != (m.Kind == KindRig) {
		return errors.New("rig bakes, and no others, have the field rig")
	}
	if m.Rig == nil {
		return nil
	}
	r, t := m.Rig, &m.Rig.Table
	if err := cmp.Or(
		inRange("the number of frames", m.Frames(), 1, MaxRigFrames),
		inRange("rig.maxError", r.MaxError, 0, 1e30),
		inRange("the length of rig.nodes", len(r.Nodes), 1, m.Elements),
		inRange("rig.firstMorph", r.FirstMorph, len(r.Nodes), m.Elements),
		inRange("rig.morphTexels", r.MorphTexels, 0, 3),
		inRange("rig.table.width", t.Width, 1, texfile.MaxSide),
		inRange("rig.table.rows", t.Rows, 1, maxCount),
		inRange("rig.table.rowsPerPage", t.RowsPerPage, 1, texfile.MaxSide),
	); err != nil {
		return err
	}
	end := min(t.Width*t.Rows, maxCount)
	if err := cmp.Or(
		inRange("joints", t.Joints, 4*m.Elements, end),
		inRange("clips", t.Clips, t.Joints+2*len(r.Nodes), end),
		inRange("cells", t.Cells, t.Clips+len(m.Clips), end),
		inRange("times", t.Times, t.Cells+1, end),
		inRange("vertices", t.Vertices, t.Times+ceilDiv(m.Frames(), 4), end-1),
	); err != nil {
		return fmt.Errorf("rig.table.%w", err)
	}
	return nil
}
