package texfile

import "encoding/binary"

// RowOrder describes the bytes of one row, without any framing or filter.
type RowOrder struct {
	Sample   Sample
	Channels int
	Width    int
	// Planar rows hold all of A (if any), then B, G and R, as EXR does.
	// Other rows hold R, G, B, A texel by texel.
	Planar    bool
	BigEndian bool
}

// Bytes returns the size of one row.
func (o RowOrder) Bytes() int { return o.Width * o.Channels * o.Sample.Bytes() }

// steps returns where a row's first red sample is, and the distances to the
// next texel and the next channel.
func (r *Rows) steps() (first, texel, channel int) {
	size := r.Sample.Bytes()
	if r.Planar {
		return (r.Channels - 1) * r.Width * size, size, -r.Width * size
	}
	return 0, r.Channels * size, size
}

// Texel is the bits of R, G, B and A.
type Texel [4]uint32

// Rows is a view of consecutive rows, the top one first.
type Rows struct {
	RowOrder
	Count  int
	Stride int // bytes from one row to the next, at least RowOrder.Bytes
	Data   []byte
}

// NewRows allocates count zeroed rows.
func NewRows(order RowOrder, count int) Rows {
	return Rows{RowOrder: order, Count: count, Stride: order.Bytes(), Data: make([]byte, count*order.Bytes())}
}

// Row returns the bytes of row y.
func (r *Rows) Row(y int) []byte { return r.Data[y*r.Stride:][:r.Bytes()] }

// Slice returns a view of count rows, starting at row first.
func (r *Rows) Slice(first, count int) Rows {
	return Rows{RowOrder: r.RowOrder, Count: count, Stride: r.Stride, Data: r.Data[first*r.Stride:]}
}

// At returns one texel. A missing alpha reads as 1.
func (r *Rows) At(x, y int) Texel {
	texel := Texel{3: r.Sample.One()}
	texel[0], texel[1], texel[2] = r.RGB(x, y)
	if r.Channels == 4 {
		first, texelStep, channelStep := r.steps()
		texel[3] = r.sampleAt(y*r.Stride + first + x*texelStep + 3*channelStep)
	}
	return texel
}

// RGB returns a texel's first three channels, in registers, for loops over
// millions of them.
func (r *Rows) RGB(x, y int) (red, green, blue uint32) {
	first, texelStep, step := r.steps()
	at := y*r.Stride + first + x*texelStep
	if r.Sample == Uint8 {
		return uint32(r.Data[at]), uint32(r.Data[at+step]), uint32(r.Data[at+2*step])
	}
	return r.sampleAt(at), r.sampleAt(at + step), r.sampleAt(at + 2*step)
}

// Samples returns the bytes from one sample on, and the distance to the next texel's.
func (r *Rows) Samples(x, y, channel int) (data []byte, step int) {
	first, texelStep, channelStep := r.steps()
	return r.Data[y*r.Stride+first+x*texelStep+channel*channelStep:], texelStep
}

func (r *Rows) sampleAt(at int) uint32 {
	switch {
	case r.Sample == Uint8:
		return uint32(r.Data[at])
	case r.Sample == Float:
		return binary.LittleEndian.Uint32(r.Data[at:])
	case r.BigEndian:
		return uint32(binary.BigEndian.Uint16(r.Data[at:]))
	}
	return uint32(binary.LittleEndian.Uint16(r.Data[at:]))
}

// Set stores one texel, without its alpha if the rows have none.
func (r *Rows) Set(x, y int, texel Texel) {
	first, texelStep, channelStep := r.steps()
	at := y*r.Stride + first + x*texelStep
	for _, bits := range texel[:r.Channels] {
		switch {
		case r.Sample == Uint8:
			r.Data[at] = byte(bits)
		case r.Sample == Float:
			binary.LittleEndian.PutUint32(r.Data[at:], bits)
		case r.BigEndian:
			binary.BigEndian.PutUint16(r.Data[at:], uint16(bits))
		default:
			binary.LittleEndian.PutUint16(r.Data[at:], uint16(bits))
		}
		at += channelStep
	}
}
