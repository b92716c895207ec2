package run

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/texfile"
)

// output is the staged files of one bake.
type output struct {
	dir   string
	stage *outdir.Stage

	mu        sync.Mutex
	checksums map[string]string
	bytes     int64
}

func (o *output) writeFile(name string, write func(io.Writer) error) error {
	_, err := o.stageFile(name, write)
	return err
}

// stageFile stages a file with a checksum. It is safe for concurrent use.
func (o *output) stageFile(name string, write func(io.Writer) error) (path string, err error) {
	file, err := o.stage.Create(name)
	if err != nil {
		return "", err
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffered := bufio.NewWriter(io.MultiWriter(file, sum))
	err = cmp.Or(write(buffered), buffered.Flush())
	return file.Name(), o.closeFile(name, file, sum.Sum32(), err)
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

// writeTable stages the pages of a rig's table.
func (o *output) writeTable(m *vat.Manifest, numbers []float32) error {
	table, format := &m.Rig.Table, m.PageFormat(vat.RoleTable)
	for _, name := range m.Textures.Table.Files {
		rows := texfile.NewRows(format.Order(), table.RowsPerPage)
		for texel := 0; texel < table.Width*table.RowsPerPage && len(numbers) > 0; texel, numbers = texel+1, numbers[4:] {
			var bits texfile.Texel
			for channel := range bits {
				bits[channel] = math.Float32bits(numbers[channel])
			}
			rows.Set(texel%table.Width, texel/table.Width, bits)
		}
		file, err := o.stage.Create(name)
		if err != nil {
			return err
		}
		crc, err := writeImage(file, format, texfile.Compression(m.Options.Compress), rows)
		if err := o.closeFile(name, file, crc, err); err != nil {
			return err
		}
	}
	return nil
}

func writeImage(file *os.File, format texfile.Format, compression texfile.Compression, rows texfile.Rows) (crc uint32, _ error) {
	writer, err := texfile.NewWriter(file, format, compression)
	if err != nil {
		return 0, err
	}
	strip, err := writer.Encode(0, rows)
	if err == nil {
		err = writer.Append(strip)
	}
	if err != nil {
		return 0, err
	}
	return writer.Close()
}
