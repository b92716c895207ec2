package rig

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

const (
	// maxSlots keeps the loops of rig_error.wgsl within what Mesa runs.
	maxSlots = 1 << 14
	// maxRecordTexels is 1 GiB of the table.
	maxRecordTexels = 1 << 26
)

// slot is a morph weight that some baked clip changes.
type slot struct{ node, target int }

// pull is the most that one unit of a slot's weight moves and turns a joint's vertices.
type pull struct{ position, direction float64 }

// surface is the playback mesh, and the records of its vertices.
type surface struct {
	mesh        *scene.Pose
	slots       []slot
	pulls       []map[int]pull // for each joint, by slot
	morphTexels int
	records     []float32
	recordOf    []int // each vertex's first texel in records
}

func newSurface(s *skeleton) (*surface, error) {
	f := &surface{mesh: s.Scene.BindPose(), pulls: make([]map[int]pull, len(s.joints)), recordOf: make([]int, s.Scene.Vertices())}
	slotsOf := f.findSlots(s)
	if len(f.slots) > maxSlots {
		return nil, fault.Input.Errorf("the clips animate %d morph weights, and a rig holds %d; use ‹mode› vertex, or bake fewer ‹clips›", len(f.slots), maxSlots)
	}
	known := map[string]int{}
	var record []float32
	for p := range s.Scene.Parts {
		part := &s.Scene.Parts[p]
		fold, rigid := mgl64.Ident4(), part.Skin < 0
		if entry, _ := s.Influence(p, 0, 0); rigid {
			fold = s.folds[entry]
		}
		folder := newFolder(fold)
		for v := range part.Vertices {
			record = f.appendMorphs(appendInfluences(record[:0], s, p, v), folder, s.Scene, part, v, slotsOf[part.Node])
			if rigid {
				folder.move(f.mesh, part.Offset+v)
			}
			at, shared := known[string(gpu.Bytes(record))]
			if !shared {
				at, f.records = len(f.records)/4, append(f.records, record...)
				known[string(gpu.Bytes(record))] = at
			}
			if f.recordOf[part.Offset+v] = at; at > maxRecordTexels {
				return nil, fault.Input.Errorf("the weights and morph offsets take over %d MiB, which is what a rig holds; use ‹mode› vertex", maxRecordTexels*16>>20)
			}
		}
	}
	return f, nil
}

// findSlots returns the slots of each node.
func (f *surface) findSlots(s *skeleton) map[int][]int {
	changed := map[slot]bool{}
	for clip := range s.Clips {
		for _, channel := range s.Moving(clip).Channels {
			for i := 0; channel.Path == scene.Weights && i < len(channel.Values); i++ {
				target := i % channel.Width
				rest := float32(s.Scene.Nodes[channel.Node].Weights[target])
				if channel.Interpolation == scene.CubicSpline && i/channel.Width%3 != 1 {
					rest = 0 // a tangent
				}
				if channel.Values[i] != rest {
					changed[slot{channel.Node, target}] = true
				}
			}
		}
	}
	slotsOf := map[int][]int{}
	for _, part := range s.Scene.Parts {
		for i, target := range part.Targets {
			animated, listed := changed[slot{part.Node, i}]
			if animated {
				slotsOf[part.Node], f.slots = append(slotsOf[part.Node], len(f.slots)), append(f.slots, slot{part.Node, i})
				changed[slot{part.Node, i}] = false
			}
			for texel, offsets := range offsetsOf(&part, &target) {
				if listed && slices.ContainsFunc(offsets, func(v float32) bool { return v != 0 }) {
					f.morphTexels = max(f.morphTexels, texel+1)
				}
			}
		}
	}
	return slotsOf
}

// offsetsOf leaves out what the part's mesh does not have.
func offsetsOf(part *scene.Part, target *scene.Target) (offsets [3][]float32) {
	if offsets[0] = target.Positions; part.HasNormals {
		offsets[1] = target.Normals
	}
	if part.Tangents != nil {
		offsets[2] = target.Tangents
	}
	return offsets
}

// appendInfluences starts a record. Influences of one joint are added up.
func appendInfluences(record []float32, s *skeleton, part, vertex int) []float32 {
	record = append(record, 0, 0)
	for k := range max(s.Scene.Parts[part].Influences, 1) {
		entry, weight := s.Influence(part, vertex, k)
		at := 2
		for at < len(record) && record[at] != float32(s.jointOf[entry]) {
			at += 2
		}
		if at == len(record) {
			record = append(record, float32(s.jointOf[entry]), 0)
		}
		record[at+1] += weight
	}
	if record[0] = float32(len(record)/2 - 1); record[0] == 1 {
		record[3] = 1
	}
	return append(record, 0, 0)[:(len(record)+2)/4*4]
}

func (f *surface) appendMorphs(record []float32, folder *folder, s *scene.Scene, part *scene.Part, vertex int, slots []int) []float32 {
	if len(slots) == 0 {
		return record
	}
	// The mesh's directions are made unit length, so their offsets shrink with them.
	normal, tangent := vecAt(part.Normals, 3, vertex), vecAt(part.Tangents, 4, vertex)
	for i, weight := range s.Nodes[part.Node].Weights {
		if weight != 0 {
			normal = normal.Add(vecAt(part.Targets[i].Normals, 3, vertex).Mul(weight))
			tangent = tangent.Add(vecAt(part.Targets[i].Tangents, 3, vertex).Mul(weight))
		}
	}
	turns := [3]mgl64.Mat3{folder.linear, unitising(folder.normals, normal), unitising(folder.linear, tangent)}
	for _, slot := range slots {
		var moved [3]vec
		for k, offsets := range offsetsOf(part, &part.Targets[f.slots[slot].target]) {
			if offset := vecAt(offsets, 3, vertex); offset != (vec{}) {
				moved[k] = turns[k].Mul3x1(offset)
			}
		}
		if moved == [3]vec{} {
			continue
		}
		for k, offset := range moved[:f.morphTexels] {
			stored := floats(offset)
			record = append(record, stored[0], stored[1], stored[2], [3]float32{float32(slot)}[k])
		}
		record[1]++
		for k := range int(record[0]) {
			f.raisePull(int(record[2+2*k]), slot, pull{moved[0].Len(), max(moved[1].Len(), moved[2].Len())})
		}
	}
	return record
}

func unitising(m mgl64.Mat3, direction vec) mgl64.Mat3 {
	return m.Mul(1 / cmp.Or(m.Mul3x1(direction).Len(), 1))
}

func (f *surface) raisePull(joint, slot int, by pull) {
	if f.pulls[joint] == nil {
		f.pulls[joint] = map[int]pull{}
	}
	if known := f.pulls[joint][slot]; by.position > known.position || by.direction > known.direction {
		f.pulls[joint][slot] = pull{max(known.position, by.position), max(known.direction, by.direction)}
	}
}

// folder takes vertices through a matrix.
type folder struct {
	matrix          affine
	linear, normals mgl64.Mat3
}

func newFolder(m affine) *folder {
	return &folder{m, m.Mat3(), cofactors(m.Mat3()).Mul(math.Copysign(1, m.Mat3().Det()))}
}

func (f *folder) move(mesh *scene.Pose, vertex int) {
	position := floats(point(f.matrix, vecAt(mesh.Positions, 3, vertex)))
	copy(mesh.Positions[3*vertex:], position[:])
	turn := func(values []float32, width int, by mgl64.Mat3) {
		if turned := by.Mul3x1(vecAt(values, width, vertex)); turned.Len() > 0 {
			unit := floats(turned.Normalize())
			copy(values[width*vertex:], unit[:])
		}
	}
	turn(mesh.Normals, 3, f.normals)
	turn(mesh.Tangents, 4, f.linear)
}
