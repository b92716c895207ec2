package run

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

// openPages is how many pages are written at once. One file takes about
// 3 GB/s, and several take several times that.
const openPages = 8

// cores bounds the checking and compressing of all streams together.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

// stream carries tiles from their source to the check and the files. Making,
// reading back, checking, compressing and writing all overlap.
type stream struct {
	source   tile.Source
	manifest *vat.Manifest
	output   *output
	clock    *Clock
	// inOrder starts the tiles by rising frame, as a simulation needs.
	inOrder bool
	// checker and progress may be nil, and are called from many goroutines.
	checker  Checker
	progress func(frames int)
}

// page is the open files of one page, a file for each texture.
type page struct {
	names   []string
	files   []*os.File
	writers []*texfile.Writer
	// written is closed once the page's latest started tile is in its files.
	written chan struct{}
	end     int // the overall frame after its last
}

func (s *stream) run(ctx context.Context) error {
	m := s.manifest
	frames, bufferCount := s.source.Tiling()
	free := make(chan int, bufferCount)
	for buffer := range bufferCount {
		free <- buffer
	}
	pages := make([]page, m.Layout.Pages(m.LayoutFrames()))
	defer func() {
		for _, p := range pages {
			for _, file := range p.files {
				_ = file.Close() // already closed, or about to be removed
			}
		}
	}()

	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		for span := range s.tiles(frames, bufferCount) {
			var buffer int
			select {
			case buffer = <-free:
			case <-ctx.Done():
				return ctx.Err()
			}
			index, _ := m.Layout.Page(span.First)
			if pages[index].written == nil {
				err = pages[index].open(s.output, m, index)
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err = s.source.Start(ctx, buffer, span); err != nil {
				return err
			}
			p, turn, written := &pages[index], pages[index].written, make(chan struct{})
			p.written = written
			group.Go(func() error {
				if err := s.carry(ctx, buffer, span, p, turn); err != nil {
					return err
				}
				close(written)
				free <- buffer
				if s.progress != nil {
					s.progress(int(done.Add(int64(span.Frames))))
				}
				return nil
			})
		}
		return nil
	})
	return group.Wait()
}

// tiles takes turns between several pages, so that their files fill together.
func (s *stream) tiles(frames, buffers int) iter.Seq[tile.Span] {
	m := s.manifest
	perPage, together := m.Layout.FramesPerPage, min(openPages, buffers)
	if s.inOrder {
		together = 1
	}
	return func(yield func(tile.Span) bool) {
		for batch := 0; batch < m.LayoutFrames(); batch += together * perPage {
			for offset := 0; offset < perPage; offset += frames {
				for first := batch + offset; first < min(batch+together*perPage, m.LayoutFrames()); first += perPage {
					if !yield(tile.Span{First: first, Frames: min(frames, perPage-offset, m.LayoutFrames()-first)}) {
						return
					}
				}
			}
		}
	}
}

// carry takes one started tile to its files, once turn is closed.
func (s *stream) carry(ctx context.Context, buffer int, span tile.Span, p *page, turn <-chan struct{}) error {
	stop := s.clock.Overlapped("wait for tiles")
	textures, err := s.source.Rows(ctx, buffer, span)
	stop()
	if err != nil {
		return err
	}
	strips, err := s.digest(ctx, span, textures, p)
	if err = cmp.Or(err, s.source.Recycle(buffer)); err != nil {
		return err
	}
	select {
	case <-turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	var files errgroup.Group
	for i := range strips {
		files.Go(func() error {
			defer s.clock.Overlapped("write")()
			return p.append(s.output, i, strips[i], span.First+span.Frames == p.end)
		})
	}
	return files.Wait()
}

// digest checks a tile's frames and encodes each texture's strips.
func (s *stream) digest(ctx context.Context, span tile.Span, textures []texfile.Rows, p *page) ([][]*texfile.Strip, error) {
	m := s.manifest
	var tasks errgroup.Group
	onCore := func(stage string, task func() error) {
		cores <- struct{}{}
		tasks.Go(func() error {
			defer func() { <-cores }()
			if err := ctx.Err(); err != nil {
				return err
			}
			defer s.clock.Overlapped(stage)()
			return task()
		})
	}

	_, top := m.Layout.Page(span.First)
	strips := make([][]*texfile.Strip, len(textures))
	for i := range textures {
		rows := &textures[i]
		height := p.writers[i].StripRows()
		strips[i] = make([]*texfile.Strip, kernel.CeilDiv(rows.Count, height))
		for n := range strips[i] {
			onCore("compress", func() (err error) {
				strips[i][n], err = p.writers[i].Encode(top+n*height, rows.Slice(n*height, min(height, rows.Count-n*height)))
				return err
			})
		}
	}
	// The check repeats some work at the ends of a run, so short ones are slow.
	const shortestRun = 16
	perTask, height := max(shortestRun, kernel.CeilDiv(span.Frames, 2*cap(cores))), m.Layout.RowsPerFrame
	for first := 0; first < span.Frames && s.checker != nil; first += perTask {
		onCore("check", func() error {
			frames := make([]*vat.Frame, min(perTask, span.Frames-first))
			for i := range frames {
				frames[i] = vat.NewFrame(m, tile.SliceRows(textures, (first+i)*height, height))
			}
			s.checker.CheckRun(span.First+first, frames)
			return nil
		})
	}
	return strips, tasks.Wait()
}

func (p *page) open(o *output, m *vat.Manifest, index int) error {
	p.end, p.written = min((index+1)*m.Layout.FramesPerPage, m.LayoutFrames()), make(chan struct{})
	close(p.written)
	for _, role := range m.Textures.FrameRoles() {
		name := m.Textures.Get(role).Files[index]
		file, err := o.stage.Create(name)
		if err != nil {
			return err
		}
		p.names, p.files = append(p.names, name), append(p.files, file)
		writer, err := texfile.NewWriter(file, m.PageFormat(role), texfile.Compression(m.Options.Compress))
		if err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(o.dir, name), err)
		}
		writer.SetFrameRows(m.Layout.RowsPerFrame)
		p.writers = append(p.writers, writer)
	}
	return nil
}

// append writes strips to one file, and finishes it after its last ones.
func (p *page) append(o *output, texture int, strips []*texfile.Strip, last bool) (err error) {
	writer := p.writers[texture]
	for i := 0; i < len(strips) && err == nil; i++ {
		err = writer.Append(strips[i])
	}
	if err == nil && !last {
		return nil
	}
	var crc uint32
	if err == nil {
		crc, err = writer.Close()
		p.writers[texture] = nil // frees its tables
	}
	return o.closeFile(p.names[texture], p.files[texture], crc, err)
}
