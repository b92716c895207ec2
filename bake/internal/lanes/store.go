package lanes

import (
	"encoding/binary"

	"github.com/vatbake/vatbake/internal/texfile"
)

// texels has R, G, B and A for each vertex of a batch.
type texels [4]*words

// place is a batch in the rows of one frame, which are so many elements wide.
type place struct {
	rows  *texfile.Rows
	batch *Batch
	width int
}

// store writes the nth of the texels that each element has. The orders of the default
// files are made whole and copied.
func (w *Worker) store(to place, t texels, n, each int) {
	rows, size := to.rows, to.rows.Sample.Bytes()
	if each == 1 && size == 1 && !rows.Planar {
		use.joinBytes(w.bytes[:], t[0], t[1], t[2], t[3], rows.Channels == 4)
		to.copy(w.bytes[:], 0, rows.Channels)
		return
	}
	for channel, bits := range t[:rows.Channels] {
		start, step := (n*rows.Channels+channel)*size, each*rows.Channels*size
		if rows.Planar {
			start, step = ((rows.Channels-1-channel)*rows.Width+n)*size, each*size
		}
		if step == 2 && size == 2 && !rows.BigEndian {
			use.narrow(w.bytes[:], bits)
			to.copy(w.bytes[:], start, step)
			continue
		}
		to.eachRow(start, step, func(row []byte, first, end int) { scatter(row, bits[first:end], step, size, rows.BigEndian) })
	}
}

// eachRow gives each row's share of the batch, and its bytes from the first of those
// on. Column 0 is at start, and each further one a step later.
func (p place) eachRow(start, step int, visit func(row []byte, first, end int)) {
	y, column := p.batch.first/p.width, p.batch.first%p.width
	for first := 0; first < p.batch.count; y, column = y+1, 0 {
		end := min(p.batch.count, first+p.width-column)
		visit(p.rows.Row(y)[start+column*step:], first, end)
		first = end
	}
}

func (p place) copy(bytes []byte, start, step int) {
	p.eachRow(start, step, func(row []byte, first, end int) { copy(row, bytes[first*step:end*step]) })
}

func scatter(row []byte, samples []uint32, step, size int, bigEndian bool) {
	switch {
	case size == 1:
		for i, bits := range samples {
			row[i*step] = byte(bits)
		}
	case size == 4:
		for i, bits := range samples {
			binary.LittleEndian.PutUint32(row[i*step:], bits)
		}
	case bigEndian:
		for i, bits := range samples {
			binary.BigEndian.PutUint16(row[i*step:], uint16(bits))
		}
	default:
		for i, bits := range samples {
			binary.LittleEndian.PutUint16(row[i*step:], uint16(bits))
		}
	}
}
