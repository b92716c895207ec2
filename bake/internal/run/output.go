package run

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/outdir"
)

// output is the staged files of one bake.
type output struct {
	dir   string
	stage *outdir.Stage

	mu        sync.Mutex
	checksums map[string]string
	bytes     int64
}

// writeFile stages a file with a checksum. It is safe for concurrent use.
func (o *output) writeFile(name string, write func(io.Writer) error) error {
	file, err := o.stage.Create(name)
	if err != nil {
		return err
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffered := bufio.NewWriter(io.MultiWriter(file, sum))
	err = cmp.Or(write(buffered), buffered.Flush())
	return o.closeFile(name, file, sum.Sum32(), err)
}

// closeFile closes a staged file, and lists it unless writing it failed.
func (o *output) closeFile(name string, file *os.File, crc uint32, writeErr error) error {
	info, statErr := file.Stat()
	if err := cmp.Or(writeErr, statErr, file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", filepath.Join(o.dir, name), err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.checksums[name] = vat.Checksum(crc)
	o.bytes += info.Size()
	return nil
}
