// Package run is the one pipeline: measure, make tiles, check, compress, commit.
// It alone turns a draft into a manifest.
package run

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/players"
	"github.com/vatbake/vatbake/verify"
)

// Mode is what differs between the kinds of bake. Its methods are called once
// each, in this order, but WriteMesh runs beside the tiles. None changes a manifest.
type Mode interface {
	// Measure is the first pass.
	Measure(ctx context.Context, draft *vat.Manifest) (Extent, error)
	// Tiles prepares the second pass, which may write further files.
	Tiles(m *vat.Manifest, write WriteFile) (tile.Source, error)
	// Checker returns nil when the check is off.
	Checker(ctx context.Context, m *vat.Manifest) (Checker, error)
	// WriteMesh returns the manifest's parts, with their places in the mesh.
	WriteMesh(w io.Writer, m *vat.Manifest) (parts []vat.Part, warnings []string, err error)
}

// Extent is how far a source moves.
type Extent struct {
	Values vat.Bounds // of what the texture with the range stores
	Clips  []vat.Clip // the draft's, with their bounds and loop hints
}

// WriteFile adds a file with a checksum to the bake.
type WriteFile func(name string, write func(io.Writer) error) error

// Checker is given every frame once, from many goroutines.
type Checker interface {
	Check(frame int, decoded *vat.Frame)
	// CheckClaims is given the finished manifest and mesh, while frames still come.
	CheckClaims(m *vat.Manifest, request *vat.Options, meshPath string)
	Report() *verify.Report
}

// Job is one run of the pipeline.
type Job struct {
	Folder  *outdir.Folder
	Name    string
	Sources []string     // files that must be left alone
	Request *vat.Options // what the check holds the bake to
	Draft   *vat.Manifest
	Mode    Mode
	InOrder bool   // tiles must start by rising frame, as a simulation needs
	Work    string // what making a tile is called in the timings
	Clock   *Clock
	// Progress is told of finished frames. Accept may refuse a checked bake before
	// its files are moved into place. Either may be nil.
	Progress func(frames int)
	Accept   func(*verify.Report) error
}

// Result describes a bake that got as far as its check.
type Result struct {
	Manifest  *vat.Manifest
	Check     *verify.Report // nil when the check was off
	Warnings  []string
	FileBytes int64
}

// Bake runs any mode. Nothing is stored unless the check passes. After a failed
// check it returns the result as well as the error.
func Bake(ctx context.Context, job Job) (*Result, error) {
	stage, err := job.Folder.Begin(job.Name+vat.ManifestSuffix, job.Sources)
	if err != nil {
		return nil, err
	}
	defer stage.Abort()
	extent, err := job.Mode.Measure(ctx, job.Draft)
	if err != nil {
		return nil, err
	}
	out := &output{dir: job.Folder.Dir, stage: stage, checksums: map[string]string{}}
	result, err := job.write(ctx, Measured(job.Draft, extent), out)
	if err != nil {
		return nil, err
	}
	if result.Check != nil {
		err = result.Check.Err()
	}
	if err == nil && job.Accept != nil {
		err = job.Accept(result.Check)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return result, err
	}
	defer job.Clock.Stage("rename")()
	return result, commit(ctx, result, job.Name, out)
}

// Measured returns a copy of a draft with its range, bounds and loop hints.
func Measured(draft *vat.Manifest, extent Extent) *vat.Manifest {
	m, fitted := *draft, pack.Fit(draft, extent.Values)
	m.Clips = extent.Clips
	for _, texture := range []**vat.Texture{&m.Textures.Position, &m.Textures.Bone} {
		if *texture != nil {
			*texture = new(**texture)
			(*texture).Bias, (*texture).Scale = &fitted.Bias, &fitted.Scale
		}
	}
	return &m
}

// write is the second pass: it stages the textures and the mesh, and checks them.
func (j *Job) write(ctx context.Context, m *vat.Manifest, out *output) (*Result, error) {
	stop := j.Clock.Stage("upload and compile")
	source, err := j.Mode.Tiles(m, out.writeFile)
	stop()
	if err != nil {
		return nil, err
	}
	defer j.Clock.Stage(j.Work + ", check and write")()
	checker, err := j.Mode.Checker(ctx, m)
	if err != nil {
		return nil, err
	}
	s := stream{manifest: m, source: source, output: out, clock: j.Clock, inOrder: j.InOrder, checker: checker, progress: j.Progress}
	result := &Result{Manifest: new(*m)}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.run(ctx) })
	group.Go(func() error {
		path, err := j.writeMesh(result, out)
		if err == nil && checker != nil {
			defer j.Clock.Overlapped("check")()
			checker.CheckClaims(result.Manifest, j.Request, path)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if result.Manifest.Checksums = out.checksums; checker != nil {
		result.Check = checker.Report()
	}
	return result, nil
}

// writeMesh stages the mesh, if the bake has one, and returns where it is for now.
func (j *Job) writeMesh(result *Result, out *output) (path string, err error) {
	m := result.Manifest
	if m.Mesh == "" {
		return "", nil
	}
	defer j.Clock.Overlapped("playback mesh")()
	return out.stageFile(m.Mesh, func(w io.Writer) (err error) {
		m.Parts, result.Warnings, err = j.Mode.WriteMesh(w, m)
		return err
	})
}

// commit adds the engine's player and the manifest, and moves everything into place.
func commit(ctx context.Context, result *Result, name string, out *output) error {
	m := result.Manifest
	files, err := players.Files(m, name)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		m.PlayerChecksums = map[string]string{}
	}
	for _, file := range files {
		if err := out.stage.WriteFile(file.Name, file.Data); err != nil {
			return err
		}
		m.Player, out.bytes = append(m.Player, file.Name), out.bytes+int64(len(file.Data))
		m.PlayerChecksums[file.Name] = vat.Checksum(crc32.Checksum(file.Data, crc32.MakeTable(crc32.Castagnoli)))
	}
	manifest, err := m.Encode()
	if err != nil {
		return err
	}
	result.FileBytes = out.bytes + int64(len(manifest))
	backups, err := out.stage.Commit(ctx, manifest)
	result.Warnings = append(result.Warnings, backups...)
	return err
}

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
