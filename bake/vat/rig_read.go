package vat

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"sort"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/texfile"
)

// RigReader plays a rig bake, all of which it holds in memory. It is safe for
// concurrent use.
type RigReader struct {
	Joints []RigJoint
	// Times has, for each overall frame, the seconds from its clip's start.
	Times []float64

	manifest    *Manifest
	pages, rows []texfile.Rows // of the rig texture, and of the table
	ranges      [][4]float64   // the table's first section
	cells       [][]int        // of each clip, and the frame after them
}

// RigJoint is what does not change about a joint.
type RigJoint struct {
	Pivot, Hinge    [3]float64
	Stretch, Parent int // an element and a joint, or -1
}

// RigVertex is a vertex's record.
type RigVertex struct {
	Influences []RigInfluence
	Morphs     []RigMorph
}

// RigInfluence is a joint's share in a vertex.
type RigInfluence struct {
	Joint  int
	Weight float64
}

// RigMorph is what one morph weight adds to a vertex.
type RigMorph struct {
	Slot                      int
	Position, Normal, Tangent [3]float64
}

// ReadRig reads the textures of a rig bake, and checks all in its table that a
// player follows, except for the records of vertices.
func (b *Bake) ReadRig() (*RigReader, error) {
	if b.Rig == nil {
		return nil, fault.Input.Errorf("%s is a %s bake, not a rig bake", b.Name, b.Kind)
	}
	r := &RigReader{manifest: &b.Manifest}
	var err error
	if r.pages, err = b.readPages(RoleRig); err != nil {
		return nil, err
	}
	if r.rows, err = b.readPages(RoleTable); err != nil {
		return nil, err
	}
	for n := range 4 * b.Elements {
		r.ranges = append(r.ranges, r.table(n))
	}
	if err := errors.Join(r.readJoints(), r.readTimes()); err != nil {
		return nil, fault.Check.Errorf("%s: %w; restore the file or bake again", filepath.Join(b.Dir, b.Textures.Table.Files[0]), err)
	}
	return r, nil
}

func (b *Bake) readPages(role Role) (pages []texfile.Rows, _ error) {
	for page := range b.Textures.Get(role).Files {
		data, width, height, err := b.ReadRGBA(role, page)
		if err != nil {
			return nil, err
		}
		order := texfile.RowOrder{Sample: b.PageFormat(role).Sample, Channels: 4, Width: width}
		pages = append(pages, texfile.Rows{RowOrder: order, Count: height, Stride: order.Bytes(), Data: data})
	}
	return pages, nil
}

func texelValues(rows *texfile.Rows, x, y int) (values [4]float64) {
	data, _ := rows.Samples(x, y, 0)
	for c := range values {
		if rows.Sample == texfile.Float {
			values[c] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*c:])))
		} else {
			values[c] = float64(binary.LittleEndian.Uint16(data[2*c:])) * (1.0 / math.MaxUint16)
		}
	}
	return values
}

// table returns texel n of the table.
func (r *RigReader) table(n int) [4]float64 {
	t := &r.manifest.Rig.Table
	row := n / t.Width
	return texelValues(&r.rows[row/t.RowsPerPage], n%t.Width, row%t.RowsPerPage)
}

// number returns one of a section's numbers, which lie four to a texel.
func (r *RigReader) number(section, i int) float64 { return r.table(section + i/4)[i%4] }

// whole reports whether a number of the table is a whole one from low to below end.
func whole(v float64, low, end int) bool {
	return v >= float64(low) && v < float64(end) && v == math.Trunc(v)
}

func (r *RigReader) readJoints() error {
	rig := r.manifest.Rig
	ancestors := make([]int, len(rig.Nodes))
	for j := range rig.Nodes {
		pivot, hinge := r.table(rig.Table.Joints+2*j), r.table(rig.Table.Joints+2*j+1)
		if pivot[3] != -1 && !whole(pivot[3], len(rig.Nodes), rig.FirstMorph) || !whole(hinge[3], -1, j) {
			return fmt.Errorf("joint %d has the stretch %g and the parent %g, which it cannot", j, pivot[3], hinge[3])
		}
		joint := RigJoint{[3]float64(pivot[:3]), [3]float64(hinge[:3]), int(pivot[3]), int(hinge[3])}
		if joint.Parent >= 0 {
			ancestors[j] = ancestors[joint.Parent] + 1
		}
		if r.Joints = append(r.Joints, joint); ancestors[j] > MaxRigAncestors {
			return fmt.Errorf("joint %d has more than %d ancestors", j, MaxRigAncestors)
		}
	}
	return nil
}

func (r *RigReader) readTimes() error {
	m, t := r.manifest, &r.manifest.Rig.Table
	for frame := range m.Frames() {
		r.Times = append(r.Times, r.number(t.Times, frame))
	}
	nextCell := 0
	for i, clip := range m.Clips {
		times, head := r.Times[clip.FirstFrame:][:clip.Frames], r.table(t.Clips+i)
		if times[0] != 0 || times[len(times)-1] != float64(float32(clip.Duration)) || !sort.Float64sAreSorted(times) {
			return fmt.Errorf("the times of clip %q do not rise from 0 to its duration", clip.Name)
		}
		if head[0] != float64(nextCell) || !whole(head[1], 1, 4*(t.Times-t.Cells)-nextCell) {
			return fmt.Errorf("clip %q has %g cells from %g, and they must follow the clip's before", clip.Name, head[1], head[0])
		}
		cells := make([]int, int(head[1])+1)
		for c := range cells {
			start := clip.Duration * float64(c) / head[1]
			cells[c] = clip.FirstFrame + sort.Search(len(times), func(i int) bool { return times[i] > start && c < len(cells)-1 }) - 1
			if stored := r.number(t.Cells, nextCell+c); stored != float64(cells[c]) {
				return fmt.Errorf("cell %d of clip %q names frame %g, and its times give %d", c, clip.Name, stored, cells[c])
			}
		}
		r.cells, nextCell = append(r.cells, cells), nextCell+len(cells)
	}
	return nil
}

// Vertex returns the record that a lookup, rounded, points at.
func (r *RigReader) Vertex(x, row int) (vertex RigVertex, _ error) {
	rig := r.manifest.Rig
	at, end := row*rig.Table.Width+x, rig.Table.Width*rig.Table.Rows
	broken := func() (RigVertex, error) {
		return RigVertex{}, fault.Check.Errorf("the mesh looks up (%d, %d), where the table has no record of a vertex", x, row)
	}
	if x < 0 || x >= rig.Table.Width || row >= rig.Table.Rows || at < rig.Table.Vertices {
		return broken()
	}
	head, slots := r.table(at), 8*(r.manifest.Elements-rig.FirstMorph)
	if !whole(head[0], 1, MaxRigInfluences+1) || !whole(head[1], 0, slots*min(rig.MorphTexels, 1)+1) {
		return broken()
	}
	influences, morphs := int(head[0]), int(head[1])
	offsets := at + 1 + influences/2
	if offsets+morphs*rig.MorphTexels > end {
		return broken()
	}
	for k := 1; k <= influences; k++ {
		joint := r.number(at, 2*k)
		if !whole(joint, 0, len(r.Joints)) {
			return broken()
		}
		vertex.Influences = append(vertex.Influences, RigInfluence{int(joint), r.number(at, 2*k+1)})
	}
	for i := range morphs {
		var texels [3][4]float64
		for k := range rig.MorphTexels {
			texels[k] = r.table(offsets + i*rig.MorphTexels + k)
		}
		if !whole(texels[0][3], 0, slots) {
			return broken()
		}
		vertex.Morphs = append(vertex.Morphs, RigMorph{int(texels[0][3]), [3]float64(texels[0][:3]), [3]float64(texels[1][:3]), [3]float64(texels[2][:3])})
	}
	return vertex, nil
}
