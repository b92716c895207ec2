package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/realpath"
)

// Stream opens a file under the root, and gives its size. It keeps nothing and is safe
// for concurrent use. Its errors give the cause and the remedy, but not the file's name.
func (d *Disk) Stream(path string) (*os.File, int64, error) {
	resolved, err := realpath.Existing(path)
	if err != nil {
		return nil, 0, d.explain(err)
	}
	handle, size, err := d.open(resolved)
	if err != nil {
		return nil, 0, d.explain(err)
	}
	return handle, size, nil
}

// Fresh returns a disk with the same root that has read nothing.
func (d *Disk) Fresh() *Disk {
	return &Disk{Root: d.Root, Contents: map[string][]byte{}, Allowance: baseAllowance}
}

// CacheFile is a file that is opened anew for each use. Its methods' errors are complete.
type CacheFile struct {
	Disk  *Disk
	Path  string
	Frame string // as messages name it; may be empty
}

// At returns the file with a frame for its messages to name.
func (f CacheFile) At(frame int) CacheFile {
	f.Frame = fmt.Sprint("frame ", frame)
	return f
}

// Wrap names the file in an error, unless that is nil.
func (f CacheFile) Wrap(err error) error {
	if err == nil {
		return nil
	}
	name, field := f.Path, ""
	if f.Frame != "" {
		name += ": " + f.Frame
	}
	if cause, ok := errors.AsType[*fault.Error](err); ok {
		field = cause.Field
	}
	return &fault.Error{Kind: fault.Input, Field: field, Err: errors.New(Printable(name + ": " + err.Error()))}
}

// Use keeps the file open for one call.
func (f CacheFile) Use(use func(file *io.SectionReader) error) error {
	handle, size, err := f.Disk.Stream(f.Path)
	if err != nil {
		return f.Wrap(err)
	}
	defer handle.Close()
	file := io.NewSectionReader(handle, 0, size)
	if err = use(file); err != nil {
		start := make([]byte, len(LFSPrefix))
		if n, _ := file.ReadAt(start, 0); bytes.Equal(start[:n], []byte(LFSPrefix)) {
			err = errors.New(LFSMessage)
		}
	}
	return f.Wrap(err)
}

// lent has buffers for whole files, since clearing a new one costs more than filling it.
var lent = sync.Pool{New: func() any { return new([]byte) }}

// Lend gives the file's bytes to one call, which must keep none of them.
func (f CacheFile) Lend(use func(data []byte) error) error {
	return f.Use(func(file *io.SectionReader) error {
		if file.Size() > MaxFileBytes {
			return fmt.Errorf("its %d bytes are over the limit of %d; split the model", file.Size(), MaxFileBytes)
		}
		buffer, _ := lent.Get().(*[]byte)
		defer lent.Put(buffer)
		*buffer = slices.Grow((*buffer)[:0], int(file.Size()))[:file.Size()]
		if err := ReadAt(file, *buffer, 0); err != nil {
			return err
		}
		return use(*buffer)
	})
}

// ReadAt fills a buffer, or says why it cannot.
func ReadAt(file io.ReaderAt, buffer []byte, offset int64) error {
	n, err := file.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		return Truncated("it ends before byte %d", offset+int64(len(buffer)))
	}
	return fmt.Errorf("%w; check the file and its permissions", err)
}

// ErrChanged is for a file that is not as it was a moment ago.
var ErrChanged = errors.New("it changed while it was being read; wait for the export to end")

// Truncated is the error for a file that holds less than it should.
func Truncated(format string, args ...any) error {
	return fmt.Errorf("the file is truncated: %s; copy or export it again", fmt.Sprintf(format, args...))
}

// Malformed is the error for a file that breaks the rules of its format.
func Malformed(format string, args ...any) error {
	return fmt.Errorf("%s; export it again", fmt.Sprintf(format, args...))
}
