package lanes

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

// Encoder has what stays the same through a vertex bake.
type Encoder struct {
	width            int
	position, normal vat.Encoding
	packing          pack.Record
	spare            bool
	// These hold one number for every vertex.
	unusedSpare *words
	ones        map[texfile.Sample]*words
}

// NewEncoder encodes a manifest whose range is set, from values that count from origin.
func NewEncoder(m *vat.Manifest, origin [3]float64) *Encoder {
	filled := func(bits uint32) *words { return (*words)(slices.Repeat([]uint32{bits}, Size)) }
	e := &Encoder{
		width: m.Layout.Width, position: m.Options.Position, normal: m.Options.Normal, packing: pack.RoundingOf(m).Record(origin),
		spare: m.Options.Spare != "", unusedSpare: filled(pack.UnusedSpare(m.Options.Normal)), ones: map[texfile.Sample]*words{},
	}
	for _, role := range m.Textures.FrameRoles() {
		sample := m.PageFormat(role).Order().Sample
		e.ones[sample] = filled(sample.One())
	}
	return e
}

// Pack skins a batch into the rows of one frame: positions, then any normals and tangents.
func (w *Worker) Pack(frame []texfile.Rows, e *Encoder, b *Batch, at *Pose) {
	if len(frame) == 1 {
		w.Positions(&w.posed.position, b, at)
	} else {
		use.skinSurface(&w.posed, w.morph(b, at.Weights, true), &b.source, b.joints, at.Palette[:b.entries], len(frame) > 2)
	}
	w.packPosed(frame, e, b)
}

func (w *Worker) packPosed(frame []texfile.Rows, e *Encoder, b *Batch) {
	w.packPositions(place{&frame[0], b, e.width}, e)
	spare := e.unusedSpare
	if e.spare {
		spare = &w.parts[0]
		use.toLevels(spare, &b.spare, math.MaxUint8, 0.5, math.MaxUint8)
	}
	if len(frame) > 1 {
		w.store(place{&frame[1], b, e.width}, w.direction(e, &w.posed.normal, spare, e.ones[frame[1].Sample]), 0, 1)
	}
	if len(frame) > 2 {
		w.store(place{&frame[2], b, e.width}, w.direction(e, &w.posed.tangent, e.unusedSpare, e.ones[frame[2].Sample]), 0, 1)
	}
}

func (w *Worker) packPositions(to place, e *Encoder) {
	for axis := range w.channels {
		bits, v := &w.channels[axis], &w.values
		use.toRange(v, &w.posed.position[axis], &to.batch.rest[axis], e.packing.Bias[axis], e.packing.InverseScale[axis])
		switch e.position {
		case vat.F16:
			use.toHalves(bits, v)
		case vat.F32, vat.F32Bytes:
			for i := range v {
				bits[i] = math.Float32bits(v[i])
			}
		case vat.Unorm16, vat.Split16:
			use.toLevels(bits, v, math.MaxUint16, 0.5, math.MaxUint16)
		case vat.Unorm8:
			use.toLevels(bits, v, math.MaxUint8, 0.5, math.MaxUint8)
		default:
			panic("no packer for " + e.position)
		}
	}
	x, y, z, one := &w.channels[0], &w.channels[1], &w.channels[2], e.ones[to.rows.Sample]
	switch e.position {
	case vat.Split16:
		for n := range 2 {
			w.store(to, texels{w.byteOf(0, x, 1-n), w.byteOf(1, y, 1-n), w.byteOf(2, z, 1-n), one}, n, 2)
		}
	case vat.F32Bytes:
		for n, bits := range [...]*words{x, y, z} {
			w.store(to, texels{w.byteOf(0, bits, 0), w.byteOf(1, bits, 1), w.byteOf(2, bits, 2), w.byteOf(3, bits, 3)}, n, 3)
		}
	default:
		w.store(to, texels{x, y, z, one}, 0, 1)
	}
}

// byteOf puts the nth lowest byte of some bits in one of the parts.
func (w *Worker) byteOf(part int, bits *words, n int) *words {
	out := &w.parts[part]
	for i := range bits {
		out[i] = bits[i] >> (8 * n & 31) & math.MaxUint8
	}
	return out
}

// direction encodes unit vectors, which it may overwrite.
func (w *Worker) direction(e *Encoder, v *Vectors, spare, one *words) texels {
	half := func(axis int) *words {
		use.toHalves(&w.channels[axis], &v[axis])
		return &w.channels[axis]
	}
	signed := func(axis int) *words {
		use.toLevels(&w.channels[axis], &v[axis], 127.5, 128, math.MaxUint8)
		return &w.channels[axis]
	}
	switch e.normal {
	case vat.F16:
		return texels{half(0), half(1), half(2), one}
	case vat.XYZ8:
		return texels{signed(0), signed(1), signed(2), one}
	case vat.Oct8:
		fold(v)
		return texels{signed(0), signed(1), spare, one}
	case vat.XY8:
		return texels{signed(0), signed(1), w.front(&v[2]), spare}
	case vat.AG8:
		return texels{one, signed(1), w.front(&v[2]), signed(0)}
	}
	panic("no packer for " + e.normal)
}

// fold replaces x and y by their place on an unfolded octahedron.
func fold(v *Vectors) {
	for i := range Size {
		sum := abs(v[0][i]) + abs(v[1][i]) + abs(v[2][i])
		x, y := v[0][i]/sum, v[1][i]/sum
		if v[0][i], v[1][i] = x, y; v[2][i] < 0 {
			v[0][i], v[1][i] = negatedIf(x < 0, 1-abs(y)), negatedIf(y < 0, 1-abs(x))
		}
	}
}

func (w *Worker) front(z *plane) *words {
	out := &w.channels[2]
	for i := range z {
		if out[i] = 0; z[i] >= 0 {
			out[i] = math.MaxUint8
		}
	}
	return out
}
