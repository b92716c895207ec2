// Package chart plots a benchmark's report: a panel for each kernel, with its
// rate over the threads of a workgroup.
package chart

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
)

const (
	panelWidth, panelHeight = 9 * vg.Inch, 3.1 * vg.Inch
	legendWidth             = 1.95 * vg.Inch
	headingHeight, margin   = 0.55 * vg.Inch, 0.12 * vg.Inch
	dotsAnInch              = 110
	svgFont                 = "font-family:Liberation Sans"
)

type canvas interface {
	vg.CanvasSizer
	io.WriterTo
}

// canvases are keyed by file extension.
var canvases = map[string]func(w, h vg.Length) canvas{
	".svg": func(w, h vg.Length) canvas { return vgsvg.New(w, h) },
	".png": func(w, h vg.Length) canvas {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(dotsAnInch))}
	},
}

// CheckName refuses a file name whose extension is not that of a known format.
func CheckName(path string) error {
	if canvases[extension(path)] == nil {
		return fault.Input.Errorf("%s must end in .svg or .png", path)
	}
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Write plots a report to a file, in the format of its extension.
func Write(path string, report *bench.Report) error {
	if err := CheckName(path); err != nil {
		return err
	}
	page := canvases[extension(path)](panelWidth, headingHeight+vg.Length(len(report.Kernels))*panelHeight)
	if err := drawReport(draw.New(page), report); err != nil {
		return fmt.Errorf("plotting: %w", err)
	}
	var file bytes.Buffer
	_, err := page.WriteTo(&file)
	if err == nil {
		// A viewer without the SVG's font gets one of the same widths.
		err = outdir.ReplaceFile(path, bytes.ReplaceAll(file.Bytes(), []byte(svgFont), []byte(svgFont+",Arial,sans-serif")))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func drawReport(page draw.Canvas, report *bench.Report) error {
	page.SetColor(paper) // an SVG is otherwise clear, and unreadable on a dark page
	page.Fill(page.Path())
	top := vg.Point{X: page.Center().X, Y: page.Max.Y - margin}
	heading := textStyle(13)
	heading.XAlign, heading.YAlign = draw.XCenter, draw.YTop
	page.FillText(heading, top, report.Adapter.String())
	top.Y -= heading.Font.Size + margin/2
	heading.Font.Size = 9
	page.FillText(heading, top, "Medians with 95% intervals, timed by "+report.DescribeClock()+". Taller shapes sit a little to the right.")

	rows := draw.Tiles{Rows: len(report.Kernels), Cols: 1, PadTop: headingHeight + margin, PadBottom: margin, PadLeft: margin, PadRight: margin, PadY: 2 * margin}
	for i, sweep := range report.Kernels {
		p, err := newPanel(sweep)
		if err != nil {
			return err
		}
		p.draw(rows.At(page, 0, i))
	}
	return nil
}

func sans(points vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: points}
}

func textStyle(points vg.Length) draw.TextStyle {
	return draw.TextStyle{Color: ink, Font: sans(points), Handler: plot.DefaultTextHandler}
}
