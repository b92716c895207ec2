// Package tile makes tiles: runs of frames that are packed, read back and written together.
package tile

import (
	"context"
	"runtime"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

const (
	// tileBytes is large enough to hide the cost of a submission, and small
	// enough that read-back buffers are quick to create.
	tileBytes = 12 << 20
	// Tallest is the texture height that every adapter allows.
	Tallest = 8192
	// tilesInFlightBytes bounds the memory of all tiles on their way to disk.
	tilesInFlightBytes = 192 << 20
)

// Span is a run of overall frames within one page.
type Span struct{ First, Frames int }

// Source makes tiles in a fixed number of reusable buffers.
type Source interface {
	// Tiling returns the most frames in a tile, and the number of buffers.
	Tiling() (frames, buffers int)
	// Start begins a tile. Calls come one at a time.
	Start(ctx context.Context, buffer int, span Span) error
	// Rows waits for a started tile and returns each texture's rows, in the
	// order of Textures.FrameRoles and laid out as its file wants.
	Rows(ctx context.Context, buffer int, span Span) ([]texfile.Rows, error)
	// Recycle ends the use of those rows.
	Recycle(buffer int) error
}

// Plan returns the frames of a tile and the number of buffers. The frames
// decide where files are cut into strips, so they do not depend on the machine.
func Plan(m *vat.Manifest, mostFrames int) (frames, buffers int) {
	frameBytes := 0
	for _, role := range m.Textures.FrameRoles() {
		frameBytes += m.PageFormat(role).Width * m.Layout.RowsPerFrame * m.Textures.Get(role).Encoding.TexelBytes()
	}
	frames = max(1, min(tileBytes/frameBytes, Tallest/m.Layout.RowsPerFrame, m.Layout.FramesPerPage, mostFrames))
	tiles := m.Layout.Pages(m.LayoutFrames()) * kernel.CeilDiv(m.Layout.FramesPerPage, frames)
	// Each buffer beyond those that keep the cores busy only costs memory.
	return frames, min(max(2, tilesInFlightBytes/(frames*frameBytes)), max(3, runtime.GOMAXPROCS(0)), tiles)
}

// cpuTiles is the Source without a GPU.
type cpuTiles struct {
	manifest *vat.Manifest
	frames   int
	buffers  [][]texfile.Rows
	// fill sets the texels of every element in the tile.
	fill func(ctx context.Context, span Span, rows []texfile.Rows) error
}

// NewCPU returns a source whose tiles fill packs.
func NewCPU(m *vat.Manifest, fill func(context.Context, Span, []texfile.Rows) error) Source {
	const filledCheckedAndWritten = 3
	frames, buffers := Plan(m, m.LayoutFrames())
	tiles := &cpuTiles{manifest: m, frames: frames, fill: fill}
	for range min(buffers, filledCheckedAndWritten) {
		tiles.buffers = append(tiles.buffers, newTileRows(m, frames))
	}
	return tiles
}

func newTileRows(m *vat.Manifest, frames int) []texfile.Rows {
	var rows []texfile.Rows
	for _, role := range m.Textures.FrameRoles() {
		rows = append(rows, texfile.NewRows(m.PageFormat(role).Order(), frames*m.Layout.RowsPerFrame))
	}
	return rows
}

func (t *cpuTiles) Tiling() (frames, buffers int) { return t.frames, len(t.buffers) }

func (t *cpuTiles) Start(ctx context.Context, buffer int, span Span) error {
	return t.fill(ctx, span, t.buffers[buffer])
}

func (t *cpuTiles) Rows(_ context.Context, buffer int, span Span) ([]texfile.Rows, error) {
	return SliceRows(t.buffers[buffer], 0, span.Frames*t.manifest.Layout.RowsPerFrame), nil
}

func (t *cpuTiles) Recycle(int) error { return nil }

// SliceRows returns the same rows of each texture.
func SliceRows(textures []texfile.Rows, first, count int) []texfile.Rows {
	sliced := make([]texfile.Rows, len(textures))
	for i := range textures {
		sliced[i] = textures[i].Slice(first, count)
	}
	return sliced
}
