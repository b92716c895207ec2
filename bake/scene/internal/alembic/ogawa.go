package alembic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Ogawa is a tree of groups, whose leaves are runs of bytes. A link is the offset of either,
// and is 0 for an empty one. Both begin with their length.
type link uint64

const dataBit link = 1 << 63

var order = binary.LittleEndian

// reader is the file during one use. It keeps its first failure, and then reads only zeros.
type reader struct {
	file *io.SectionReader
	// left is the bytes that may still be read. Links can be shared, so without it a small
	// file could ask for endless work.
	left int64
	err  error
}

// use gives a call a reader that may read the file a few times over, and so many bytes more.
func use(file source.CacheFile, more int64, call func(*reader)) error {
	return file.Use(func(opened *io.SectionReader) error {
		r := &reader{file: opened, left: 4*opened.Size() + more}
		call(r)
		return r.err
	})
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) broken(format string, args ...any) { r.fail(source.Malformed(format, args...)) }

func (r *reader) spend(size int64) bool {
	if r.left -= size; r.left < 0 {
		r.fail(errors.New("it expands to more data than the limit for a file of its size; simplify or split the cache"))
	}
	return r.err == nil
}

// holds must precede every allocation whose size the file chooses.
func (r *reader) holds(offset, size uint64) bool {
	if end := uint64(r.file.Size()); offset > end || size > end-offset {
		r.fail(source.Truncated("it has %d bytes, and refers to more at byte %d", end, offset))
	}
	return r.err == nil
}

func (r *reader) fill(buffer []byte, offset uint64) {
	if len(buffer) > 0 && r.holds(offset, uint64(len(buffer))) && r.spend(int64(len(buffer))) {
		r.fail(source.ReadAt(r.file, buffer, int64(offset)))
	}
}

func (r *reader) bytes(offset, size uint64) []byte {
	if !r.holds(offset, size) {
		return nil
	}
	buffer := make([]byte, size)
	r.fill(buffer, offset)
	return buffer
}

func (r *reader) word(offset uint64) uint64 {
	var buffer [8]byte
	r.fill(buffer[:], offset)
	return order.Uint64(buffer[:])
}

// groupLength counts a group's links.
func (r *reader) groupLength(group link) uint64 {
	if group&dataBit != 0 {
		r.broken("it has data where a group should be")
	}
	if group == 0 {
		return 0
	}
	length := r.word(uint64(group))
	if !r.holds(uint64(group)+8, 8*min(length, 1<<60)) {
		return 0
	}
	return length
}

func (r *reader) group(group link) (links []link) {
	for raw := r.bytes(uint64(group)+8, 8*r.groupLength(group)); len(raw) > 0; raw = raw[8:] {
		links = append(links, link(order.Uint64(raw)))
	}
	return links
}

// dataOffset is that of a run's length.
func (r *reader) dataOffset(data link) uint64 {
	if data&dataBit == 0 {
		r.broken("it has a group where data should be")
	}
	return uint64(data &^ dataBit)
}

func (r *reader) data(data link) []byte {
	offset := r.dataOffset(data)
	if offset == 0 {
		return nil
	}
	return r.bytes(offset+8, r.word(offset))
}

// root checks the file's header, and returns the links of its first group.
func (r *reader) root() []link {
	const finished, version = 0xff, 1
	header := r.bytes(0, uint64(min(16, r.file.Size())))
	switch {
	case bytes.HasPrefix(header, []byte("\x89HDF")):
		r.fail(errors.New("it is Alembic in the old HDF5 form, and only Ogawa is read; " +
			"export it with the Ogawa format, or run `abcconvert -toOgawa OLD.abc NEW.abc`"))
	case len(header) >= 5 && !bytes.HasPrefix(header, []byte("Ogawa")):
		r.fail(errors.New(`it is not an Alembic file, which begins with "Ogawa"; check the name, or export it again`))
	case len(header) < 16:
		r.fail(source.Truncated("it has no header"))
	case header[5] != finished:
		r.fail(errors.New("the program that wrote it has not finished it; wait for the export to end, or export it again"))
	case binary.BigEndian.Uint16(header[6:]) != version:
		r.broken("its Ogawa version is %d, and only %d is known", binary.BigEndian.Uint16(header[6:]), version)
	case order.Uint64(header[8:]) >= uint64(r.file.Size()):
		r.fail(source.Truncated("it has %d bytes, and the index of its frames would begin at byte %d", r.file.Size(), order.Uint64(header[8:])))
	default:
		return r.group(link(order.Uint64(header[8:])))
	}
	return nil
}

// cursor steps through a run of headers.
type cursor struct {
	*reader
	rest []byte
}

func (c *cursor) more() bool { return c.err == nil && len(c.rest) > 0 }

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.broken("a header is longer than its place in the file")
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

// number has 1, 2, 4 or 8 bytes.
func (c *cursor) number(size uint64) uint64 {
	var buffer [8]byte
	copy(buffer[:], c.take(size))
	return order.Uint64(buffer[:])
}

// text follows its length, which has so many bytes.
func (c *cursor) text(lengthSize uint64) string { return string(c.take(c.number(lengthSize))) }
