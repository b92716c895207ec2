package vat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

// checksumBufferBytes stays in a core's cache between reading and summing.
const checksumBufferBytes = 256 << 10

// Checksum spells a file's CRC-32C (Castagnoli) as the manifest does.
func Checksum(crc uint32) string { return fmt.Sprintf("crc32c:%08x", crc) }

func (m *Manifest) checkedFiles() []string { return slices.Sorted(maps.Keys(m.Checksums)) }

// CheckFiles compares the mesh and every page with its checksum. It names the
// first file that is missing or differs, and counts the others.
func (b *Bake) CheckFiles(ctx context.Context) error {
	names := b.checkedFiles()
	errs := make([]error, len(names))
	err := parallel.For(ctx, len(names), func(i int) error {
		errs[i] = b.checkFile(ctx, names[i])
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > 1 {
		return fmt.Errorf("%w (%d of the bake's %d files fail)", errs[0], len(errs), len(names))
	}
	return cmp.Or(errs...)
}

func (b *Bake) checkFile(ctx context.Context, name string) error {
	file, size, err := b.openFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffer := make([]byte, min(size+1, checksumBufferBytes))
	for ctx.Err() == nil {
		n, err := file.Read(buffer)
		sum.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fault.System.Wrap(err)
		}
	}
	if got := Checksum(sum.Sum32()); got != b.Checksums[name] {
		return fault.Check.Errorf("%s has the checksum %s, and the manifest says %s: it is damaged or from another bake; restore it or bake again",
			file.Name(), got, b.Checksums[name])
	}
	return nil
}
