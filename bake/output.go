package bake

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/players"
)

// output is the files of one bake, staged until commit. Always call abort.
type output struct {
	manifest  *vat.Manifest
	dir, name string
	stage     *outdir.Stage

	mu    sync.Mutex
	bytes int64
}

// beginOutput stages a bake that must leave the given source files alone.
func beginOutput(m *vat.Manifest, dir, name string, sources []string) (*output, error) {
	stage, err := outdir.Begin(dir, name+vat.ManifestSuffix, sources)
	if err != nil {
		return nil, err
	}
	return &output{manifest: m, dir: dir, name: name, stage: stage}, nil
}

func (o *output) abort() { o.stage.Abort() }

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
	o.manifest.Checksums[name] = vat.Checksum(crc)
	o.bytes += info.Size()
	return nil
}

// commit adds the engine's player and the manifest, moves everything into
// place, and lists it in the report.
func (o *output) commit(report *Report) error {
	if o.manifest.Options.Engine != "" {
		files, err := players.Files(o.manifest, o.name)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := o.stage.WriteFile(file.Name, file.Data); err != nil {
				return err
			}
			o.manifest.Player = append(o.manifest.Player, file.Name)
			o.bytes += int64(len(file.Data))
		}
	}
	manifest, err := o.manifest.Encode()
	if err != nil {
		return err
	}
	if err := o.stage.Commit(manifest); err != nil {
		return err
	}
	report.Manifest = filepath.Join(o.dir, o.name+vat.ManifestSuffix)
	report.Files = fileNames(o.name, o.manifest)
	report.FileBytes = o.bytes + int64(len(manifest))
	return nil
}

// fileNames lists every file of a bake, the manifest first.
func fileNames(name string, m *vat.Manifest) []string {
	return slices.Concat([]string{name + vat.ManifestSuffix}, slices.Sorted(maps.Keys(m.Checksums)), m.Player)
}
