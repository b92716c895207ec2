package texfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
)

// MaxSide is the largest width or height of a file: twice what any GPU takes.
const MaxSide = 1 << 16

// stripBytes is the work of one compression task.
const stripBytes = 1 << 20

// check reports whether the container can hold the format.
func (f Format) check() error {
	if f.Width < 1 || f.Height < 1 || f.Width > MaxSide || f.Height > MaxSide {
		return fmt.Errorf("the image is %d x %d texels, and each side must be from 1 to %d", f.Width, f.Height, MaxSide)
	}
	var holds bool
	switch f.Container {
	case EXR:
		holds = f.Sample == Half || f.Sample == Float
	case PNG:
		holds = f.Sample == Uint8 || f.Sample == Uint16
	case KTX2, VATZ:
		holds = f.Sample >= Uint8 && f.Sample <= Float && f.Channels == 4
	}
	if !holds || f.Channels < 3 || f.Channels > 4 {
		return fmt.Errorf("a file of type %q cannot hold %d channels of %v", f.Container, f.Channels, f.Sample)
	}
	return nil
}

// bytes returns the size of all texels, uncompressed.
func (f Format) bytes() int64 { return int64(f.Order().Bytes()) * int64(f.Height) }

// String names the sample type.
func (s Sample) String() string {
	if s < Uint8 || s > Float {
		return "unknown samples"
	}
	return [...]string{Uint8: "8-bit integers", Uint16: "16-bit integers", Half: "half floats", Float: "floats"}[s]
}

// An encoder is the part of a Writer that knows the container. A file is a
// head of fixed size, the strips in order, and a tail.
type encoder interface {
	// encode fills strip.data. Many goroutines call it at once.
	encode(strip *Strip, rows Rows) error
	// appended is told of each strip in order, with its offset in the file.
	appended(strip *Strip, offset int64)
	// head returns the start of the file, once the strips have taken bodyBytes.
	head(bodyBytes int64) []byte
	tail() []byte
}

// Strip is a run of rows, encoded and ready to be written.
type Strip struct {
	firstRow, rows int
	data           []byte
	crc            uint32
	rowStarts      []int  // EXR: where each row's chunk starts in data
	adler          uint32 // PNG: of the filtered rows
	scratch        []byte
}

var stripPool = sync.Pool{New: func() any { return new(Strip) }}

// Writer writes one image from strips that may be encoded in parallel.
type Writer struct {
	dst       io.WriterAt
	format    Format
	encoder   encoder
	headBytes int64
	bodyBytes int64
	bodyCRC   uint32
	nextRow   int
	closed    bool
}

// NewWriter starts an image at offset 0 of dst. The caller closes dst.
func NewWriter(dst io.WriterAt, f Format, c Compression) (*Writer, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if c != None && c != Fast && c != Best {
		return nil, fmt.Errorf("unknown compression %q", c)
	}
	w := &Writer{dst: dst, format: f}
	switch f.Container {
	case EXR:
		w.encoder = &exrEncoder{format: f, compression: c}
	case PNG:
		w.encoder = &pngEncoder{format: f, compression: c, adler: emptyAdler}
	case KTX2:
		w.encoder = &ktx2Encoder{format: f, compression: c}
	case VATZ:
		if c == None {
			return nil, errors.New("a VATZ file is always compressed")
		}
		w.encoder = &vatzEncoder{format: f, compression: c, frameRows: 1}
	}
	w.headBytes = int64(len(w.encoder.head(0)))
	return w, nil
}

// SetFrameRows says, before any strip, how far below a texel its next value lies.
func (w *Writer) SetFrameRows(rows int) {
	if e, predicts := w.encoder.(*vatzEncoder); predicts {
		e.frameRows = rows
	}
}

// StripRows returns the most rows that a strip should have.
func (w *Writer) StripRows() int {
	rowBytes := w.format.Order().Bytes()
	e, predicts := w.encoder.(*vatzEncoder)
	if !predicts {
		return max(1, stripBytes/rowBytes)
	}
	rows := vatzStripBytes / rowBytes
	return cmp.Or(rows-rows%e.frameRows, rows)
}

// Encode does all the work on rows, which are in the format's Order, short of
// writing them. Many goroutines may call it at once. It does not keep rows.
func (w *Writer) Encode(firstRow int, rows Rows) (*Strip, error) {
	if rows.RowOrder != w.format.Order() {
		return nil, fmt.Errorf("rows are laid out as %+v, and the file needs %+v", rows.RowOrder, w.format.Order())
	}
	if rows.Count < 1 || firstRow < 0 || firstRow+rows.Count > w.format.Height {
		return nil, fmt.Errorf("%d rows from row %d do not fit an image of %d", rows.Count, firstRow, w.format.Height)
	}
	strip := stripPool.Get().(*Strip)
	strip.firstRow, strip.rows = firstRow, rows.Count
	strip.data, strip.rowStarts = strip.data[:0], strip.rowStarts[:0]
	if err := w.encoder.encode(strip, rows); err != nil {
		return nil, err
	}
	strip.crc = crc32.Checksum(strip.data, castagnoli)
	return strip, nil
}

// Append writes the next strip, which must not be used again. Strips must come
// in row order, from one goroutine at a time.
func (w *Writer) Append(strip *Strip) error {
	defer stripPool.Put(strip)
	if strip.firstRow != w.nextRow {
		return fmt.Errorf("a strip starts at row %d, and row %d is next", strip.firstRow, w.nextRow)
	}
	offset := w.headBytes + w.bodyBytes
	if _, err := w.dst.WriteAt(strip.data, offset); err != nil {
		return err
	}
	w.encoder.appended(strip, offset)
	w.bodyCRC = combineCRC(w.bodyCRC, strip.crc, int64(len(strip.data)))
	w.bodyBytes += int64(len(strip.data))
	w.nextRow += strip.rows
	return nil
}

// Close fills the rows not yet written with zeros, finishes the file and
// returns the CRC-32C of all of it.
func (w *Writer) Close() (crc32c uint32, err error) {
	if w.closed {
		return 0, errors.New("the image is already closed")
	}
	w.closed = true
	if err := w.pad(); err != nil {
		return 0, err
	}
	head, tail := w.encoder.head(w.bodyBytes), w.encoder.tail()
	if _, err := w.dst.WriteAt(tail, w.headBytes+w.bodyBytes); err != nil {
		return 0, err
	}
	if _, err := w.dst.WriteAt(head, 0); err != nil {
		return 0, err
	}
	crc32c = combineCRC(crc32.Checksum(head, castagnoli), w.bodyCRC, w.bodyBytes)
	return crc32.Update(crc32c, castagnoli, tail), nil
}

func (w *Writer) pad() error {
	if w.nextRow == w.format.Height {
		return nil
	}
	order := w.format.Order()
	zeros := NewRows(order, min(w.format.Height-w.nextRow, w.StripRows()))
	for w.nextRow < w.format.Height {
		strip, err := w.Encode(w.nextRow, zeros.Slice(0, min(zeros.Count, w.format.Height-w.nextRow)))
		if err != nil {
			return err
		}
		if err := w.Append(strip); err != nil {
			return err
		}
	}
	return nil
}

// resize returns a buffer of n bytes with any content, reusing b if it can.
func resize(b []byte, n int) []byte {
	if cap(b) < n {
		return make([]byte, n)
	}
	return b[:n]
}

// appendRows appends the bytes of all rows, without the gaps between them.
func appendRows(dst []byte, rows Rows) []byte {
	dst = slices.Grow(dst, rows.Count*rows.Bytes())
	for y := range rows.Count {
		dst = append(dst, rows.Row(y)...)
	}
	return dst
}
