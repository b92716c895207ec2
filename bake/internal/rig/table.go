package rig

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// draft lays the fit out.
func (f *Fit) draft() (err error) {
	counts, first := make([]int, len(f.frames)), 0
	for clip, frames := range f.frames {
		f.cells = append(f.cells, cellsOf(frames, first, f.rig.StoredClip(clip, 0).Duration))
		counts[clip], first = len(frames), first+len(frames)
	}
	if first > vat.MaxRigFrames {
		return fault.Input.Errorf("the clips need %d frames, and a rig holds %d; raise ‹maxError›, or bake fewer ‹clips› at once", first, vat.MaxRigFrames)
	}
	encoding := vat.Unorm16
	if f.gauge.exact {
		encoding = vat.F32
	}
	f.Draft, err = f.rig.order.Draft(&mesh.Mode{Kind: vat.KindRig, Contents: f.contents}, encoding, counts)
	return err
}

// cellsOf returns a clip's cells, and the number after them.
func cellsOf(frames []*moment, first int, duration float64) []int {
	const fewFrames, mostCellsAFrame = 4, 8
	for count := kernel.CeilDiv(len(frames), fewFrames); ; count = min(2*count, mostCellsAFrame*len(frames)) {
		cells, widest := make([]int, count+1), 0
		for c := range cells {
			start := duration * float64(c) / float64(count)
			cells[c] = first - 1 + sort.Search(len(frames), func(i int) bool { return float64(frames[i].time) > start && c < count })
			widest = max(widest, cells[c]-cells[max(c-1, 0)]+1)
		}
		if widest <= fewFrames || count == mostCellsAFrame*len(frames) {
			return cells
		}
	}
}

// sources returns each element's first texel in a sample, and each joint's stretch.
func (f *Fit) sources() (sources []uint32, stretches []int) {
	joints := f.gauge.joints
	for j := range joints {
		sources = append(sources, uint32(4*j))
	}
	stretches = slices.Repeat([]int{-1}, len(joints))
	for j, joint := range joints {
		if joint.Stretched != 0 {
			stretches[j], sources = len(sources), append(sources, uint32(4*j+2))
		}
	}
	for texel := 4 * len(joints); texel < f.rig.floats/4; texel += 2 {
		sources = append(sources, uint32(texel))
	}
	return sources, stretches
}

func (f *Fit) contents(model *pose.Model, s draft.Settings) (vat.Manifest, error) {
	r := f.rig
	sources, _ := f.sources()
	rig := &vat.Rig{FirstMorph: len(sources) - kernel.CeilDiv(len(r.slots), 8), MorphTexels: r.morphTexels}
	for _, joint := range r.joints {
		if rig.Nodes = append(rig.Nodes, r.movers.all[joint.mover].node); r.pieces != nil {
			rig.Nodes[len(rig.Nodes)-1] = -1 // a piece is no node of the source
		}
	}
	t := &rig.Table
	t.Joints = 4 * len(sources)
	t.Clips = t.Joints + 2*len(r.joints)
	t.Cells = t.Clips + len(f.frames)
	t.Times = t.Cells + kernel.CeilDiv(len(slices.Concat(f.cells...)), 4)
	t.Vertices = t.Times + kernel.CeilDiv(len(slices.Concat(f.frames...)), 4)
	texels, side := t.Vertices+len(r.records)/4, s.MaxSize
	if s.Pow2 {
		side = 1 << (bits.Len(uint(side)) - 1)
	}
	t.Rows = kernel.CeilDiv(texels, min(side, vat.HalfExactLimit))
	t.Width, t.RowsPerPage = kernel.CeilDiv(texels, t.Rows), kernel.CeilDiv(t.Rows, kernel.CeilDiv(t.Rows, side))
	var game vat.Game
	for i, socket := range r.sockets {
		named, m := model.Scene.Sockets[i], socket.offset
		game.Sockets = append(game.Sockets, vat.Socket{Name: named.Name, Node: named.Node, Joint: &socket.joint, Offset: &[3][4]float64{m.Row(0), m.Row(1), m.Row(2)}})
	}
	return vat.Manifest{
		Game: game, Elements: len(sources), Lookup: model.Scene.FreeUVSets(1)[0], Rig: rig,
		Textures: vat.Textures{Rig: &vat.Texture{Encoding: s.Position}, Table: &vat.Texture{Encoding: vat.F32}},
	}, nil
}

// table returns the numbers of the table's texels.
func (f *Fit) table() (numbers []float32) {
	r := f.rig
	sources, stretches := f.sources()
	for texel := range 2 * len(sources) {
		source := int(sources[texel/2]) + texel%2
		bias, scale := f.gauge.grids[source].Bias, f.gauge.grids[source].Step
		for c := range scale {
			if scale[c] *= math.MaxUint16; f.gauge.exact {
				bias[c], scale[c] = 0, 1
			}
			if source < 4*len(r.joints) && source%4 == 1 && c < 3 {
				bias[c] = float32(float64(bias[c]) + r.kernels.origin()[c])
			}
		}
		numbers = append(append(numbers, bias[:]...), scale[:]...)
	}
	for j, joint := range r.joints {
		pivot, hinge := floats(joint.pivot), floats(joint.hinge)
		numbers = append(numbers, pivot[0], pivot[1], pivot[2], float32(stretches[j]), hinge[0], hinge[1], hinge[2], float32(joint.parent))
	}
	first := 0
	for _, cells := range f.cells {
		numbers, first = append(numbers, float32(first), float32(len(cells)-1), 0, 0), first+len(cells)
	}
	pad := func() { numbers = append(numbers, 0, 0, 0)[:(len(numbers)+3)/4*4] }
	for _, frame := range slices.Concat(f.cells...) {
		numbers = append(numbers, float32(frame))
	}
	pad()
	for _, frame := range slices.Concat(f.frames...) {
		numbers = append(numbers, frame.time)
	}
	pad()
	numbers = append(numbers, r.records...)
	f.snapRecords(numbers[len(numbers)-len(r.records):])
	return numbers
}
