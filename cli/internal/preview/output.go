package preview

import (
	"bytes"
	"cmp"
	"context"
	"image/png"
	"slices"

	"github.com/vatbake/vatbake/cli/internal/keep"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/outdir"
)

// Report describes a finished preview.
type Report struct {
	File    string      `json:"file"`
	Bytes   int64       `json:"bytes"`
	Width   int         `json:"width"`
	Height  int         `json:"height"`
	Frames  int         `json:"frames"`
	Clips   []string    `json:"clips"`
	Adapter gpu.Adapter `json:"adapter"`
	// PagesRead of the bake's Pages were needed.
	PagesRead int `json:"pagesRead"`
	Pages     int `json:"pages"`
	// ParticleSize is in the bake's units, and ErrorScaleMM is the hot end of a
	// heat map.
	ParticleSize float64  `json:"particleSize,omitempty"`
	ErrorScaleMM float64  `json:"errorScaleMm,omitempty"`
	Warnings     []string `json:"warnings"`
}

// Write draws the preview, and replaces the output file once all of it is
// ready. Progress is told of finished cells.
func (p *Preview) Write(ctx context.Context, device *gpu.Device, progress func(done, total int64)) (*Report, error) {
	studio := newStudio(device, p.options.Width, p.options.Height)
	defer studio.arena.Release()
	r, err := newRenderer(ctx, p, studio)
	if err != nil {
		return nil, err
	}
	var done int64
	r.progress = func() {
		done++
		progress(done, int64(p.board.frames)*int64(len(p.board.cells)))
	}
	encode := r.encodePNG
	if p.options.animated() {
		encode = r.encodeGIF
	}
	var file bytes.Buffer
	if err := encode(ctx, &file); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	if err := outdir.ReplaceFile(p.options.Output, file.Bytes()); err != nil {
		return nil, fault.System.Errorf("writing %s: %w", p.options.Output, err)
	}
	return p.report(device, file.Len()), nil
}

func (p *Preview) report(device *gpu.Device, size int) *Report {
	report := &Report{
		File: p.options.Output, Bytes: int64(size), Width: p.size().X, Height: p.size().Y, Frames: p.board.frames,
		Adapter: device.Adapter, PagesRead: len(p.pages), Pages: p.bake.Layout.Pages(p.bake.LayoutFrames()),
		ParticleSize: p.options.ParticleSize, Warnings: append([]string{}, p.Warnings...),
	}
	for _, clip := range p.board.clips {
		report.Clips = append(report.Clips, p.bake.Clips[clip].Name)
	}
	if p.heat != nil {
		report.ErrorScaleMM = 1000 * p.heat.top
	}
	return report
}

func (r *renderer) encodePNG(ctx context.Context, file *bytes.Buffer) error {
	picture, err := r.frame(ctx, 0)
	if err != nil {
		return err
	}
	return png.Encode(file, picture)
}

// checkOutput refuses to replace what this bake, or one beside the output, is
// made of or was made from.
func (p *Preview) checkOutput(context.Context) error {
	return keep.Check("-o", p.options.Output, slices.Concat(p.alsoRead, keep.FilesOf(p.bake)))
}
