package texfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/vatbake/vatbake/fault"
)

// readAheadBytes makes system calls rare, and still fits a core's cache.
const readAheadBytes = 256 << 10

var (
	errTruncated = errors.New("the file is cut short")
	errLeftOver  = errors.New("there is more data than the image needs")
)

// A decoder is the part of a Reader that knows the container.
type decoder interface {
	// readRow fills dst with row y, which is greater with every call.
	readRow(dst []byte, y int) error
}

// Reader reads an image from top to bottom. Its memory does not depend on the
// image's height. A bad file gives errors of kind fault.Input.
type Reader struct {
	format  Format
	decoder decoder
	nextRow int
	err     error
}

// NewReader reads the header of a file of the given size, and tells its type
// from its first bytes. The caller closes src.
func NewReader(src io.ReaderAt, size int64) (*Reader, error) {
	decoder, format, err := newDecoder(source{src, size})
	if err != nil {
		return nil, badFile(err)
	}
	return &Reader{format: format, decoder: decoder}, nil
}

func newDecoder(src source) (decoder, Format, error) {
	start := make([]byte, min(max(src.size, 0), 32))
	if err := src.read(start, 0); err != nil {
		return nil, Format{}, err
	}
	switch start := string(start); {
	case strings.HasPrefix(start, exrMagic):
		return newEXRDecoder(src)
	case strings.HasPrefix(start, pngMagic):
		return newPNGDecoder(src)
	case strings.HasPrefix(start, ktx2Magic):
		return newKTX2Decoder(src)
	case strings.HasPrefix(start, vatzMagic):
		return newVATZDecoder(src)
	case strings.HasPrefix(start, "version https://git-lfs"):
		return nil, Format{}, errors.New("this is a Git LFS pointer, not the image: run `git lfs pull`")
	}
	return nil, Format{}, errors.New("this is not an EXR, PNG or KTX2 file, nor a VATZ one")
}

// Format describes the file.
func (r *Reader) Format() Format { return r.format }

// Read fills rows, which are in the format's Order, with the next rows.Count.
func (r *Reader) Read(rows Rows) error {
	if rows.RowOrder != r.format.Order() {
		return fmt.Errorf("rows are laid out as %+v, and the file holds %+v", rows.RowOrder, r.format.Order())
	}
	first := r.nextRow
	if err := r.Skip(rows.Count); err != nil {
		return err
	}
	for y := range rows.Count {
		if err := r.decoder.readRow(rows.Row(y), first+y); err != nil {
			r.err = fmt.Errorf("row %d: %w", first+y, badFile(err))
			return r.err
		}
	}
	return nil
}

// Skip passes over n rows. Where they must be decoded, the next Read does so.
func (r *Reader) Skip(n int) error {
	if r.err != nil {
		return r.err
	}
	if n < 0 || n > r.format.Height-r.nextRow {
		return fault.Input.Errorf("%d rows from row %d lie outside an image of %d", n, r.nextRow, r.format.Height)
	}
	r.nextRow += n
	return nil
}

func badFile(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errTruncated
	}
	return fault.Input.Wrap(err)
}

// checkHolds refuses a format whose texels could not fit in the stored bytes
// at the codec's best ratio, so that no caller allocates on a header's word.
func checkHolds(f Format, stored, bestRatio int64) error {
	if err := f.check(); err != nil {
		return err
	}
	if f.bytes()/bestRatio > stored {
		return fmt.Errorf("%w: %d bytes cannot hold %d x %d texels", errTruncated, stored, f.Width, f.Height)
	}
	return nil
}

// expectEOF reads a stream's end, which is where it checks itself.
func expectEOF(stream io.Reader) error {
	n, err := io.ReadFull(stream, make([]byte, 1))
	switch {
	case n > 0:
		return errLeftOver
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

// A source is a file of known size.
type source struct {
	io.ReaderAt
	size int64
}

func (s source) holds(offset int64, n int) bool { return offset >= 0 && offset <= s.size-int64(n) }

// read fills p from the given offset.
func (s source) read(p []byte, offset int64) error {
	if !s.holds(offset, len(p)) {
		return errTruncated
	}
	n, err := s.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errTruncated
	}
	return fault.System.Wrap(err)
}

// A window serves small reads at rising offsets from fewer large ones.
type window struct {
	source
	readAhead int
	start     int64
	data      []byte
}

// bytes returns n bytes of the file. They are valid until the next call.
func (w *window) bytes(offset int64, n int) ([]byte, error) {
	if !w.holds(offset, n) {
		return nil, errTruncated
	}
	if offset < w.start || offset+int64(n) > w.start+int64(len(w.data)) {
		w.start, w.data = offset, resize(w.data, int(min(int64(max(n, w.readAhead)), w.size-offset)))
		if err := w.read(w.data, offset); err != nil {
			w.data = nil
			return nil, err
		}
	}
	return w.data[offset-w.start:][:n], nil
}
