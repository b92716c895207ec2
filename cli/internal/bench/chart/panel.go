package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/wgsl"
)

var (
	ink, paper, gridInk = color.Gray{Y: 0x22}, color.White, color.Gray{Y: 0xe4}
	// Okabe and Ito's colours stay apart for colour-blind readers.
	palette = []color.Color{
		color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
		color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
	}
)

// panel is the plot of one kernel, with its legend beside it.
type panel struct {
	*plot.Plot
	sweep  *bench.Sweep
	legend plot.Legend
	scale  float64 // items a second in one unit of y
}

func newPanel(sweep *bench.Sweep) (*panel, error) {
	p := &panel{Plot: plot.New(), sweep: sweep, legend: plot.NewLegend()}
	p.setAxes()
	byFrames := map[int][]*bench.Candidate{}
	for _, c := range sweep.Ranked() {
		byFrames[c.Workgroup.Frames] = append(byFrames[c.Workgroup.Frames], c)
	}
	p.legend.Add("one row (Nx1)", &plotter.Scatter{GlyphStyle: glyph(draw.CircleGlyph{}, ink)})
	p.legend.Add("2D (NxM)", &plotter.Scatter{GlyphStyle: glyph(draw.SquareGlyph{}, ink)})
	for i, frames := range slices.Sorted(maps.Keys(byFrames)) {
		if err := p.addSeries(byFrames[frames], palette[i%len(palette)]); err != nil {
			return nil, err
		}
	}
	return p, cmp.Or(p.mark("winner", sweep.Winner, draw.RingGlyph{}), p.mark("default", sweep.Default, draw.PlusGlyph{}))
}

func (p *panel) setAxes() {
	fastest, threads := 0.0, []int{}
	for _, c := range p.sweep.Ranked() {
		fastest, threads = max(fastest, c.ItemsPerSecond), append(threads, c.Threads)
	}
	var prefix string
	if p.scale, prefix = 1e6, "million"; fastest >= 1e9 {
		p.scale, prefix = 1e9, "billion"
	}
	p.Title.Text = fmt.Sprintf("%s: %s", p.sweep.Name, p.sweep.Load)
	p.X.Label.Text, p.Y.Label.Text = "threads in a workgroup", fmt.Sprintf("%s %s a second", prefix, p.sweep.Load.Unit)
	p.Title.TextStyle.Font, p.legend.TextStyle = sans(11), textStyle(9)
	p.legend.Top, p.legend.Left, p.legend.Padding = true, true, 7
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(9), sans(9)
	}
	// x is the logarithm of the threads, so that powers of two are evenly spaced.
	p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		for power := max(0, math.Ceil(low)); power <= high; power++ {
			ticks = append(ticks, plot.Tick{Value: power, Label: strconv.Itoa(1 << int(power))})
		}
		return ticks
	})
	p.Y.Tick.Marker = plot.TickerFunc(roundTicks)
	const roomAtTheSides, roomAbove = 0.5, 1.08
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	if len(threads) > 0 {
		p.X.Min, p.X.Max = math.Log2(float64(slices.Min(threads)))-roomAtTheSides, math.Log2(float64(slices.Max(threads)))+roomAtTheSides
		p.Y.Min, p.Y.Max = 0, roomAbove*fastest/p.scale
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = gridInk, gridInk
	p.Add(grid)
}

// roundTicks steps from zero by 1, 2 or 5 times a power of ten.
func roundTicks(_, high float64) (ticks []plot.Tick) {
	const mostSteps = 8
	decade := math.Pow(10, math.Floor(math.Log10(high/mostSteps)))
	multiples := []float64{1, 2, 5, 10}
	step := decade * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m == 10 || high <= mostSteps*m*decade })]
	for i := 0.0; i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: fmt.Sprintf("%.6g", i*step)})
	}
	return ticks
}

// point moves a taller shape a little to the right, clear of the others with as
// many threads.
func (p *panel) point(c *bench.Candidate) plotter.XY {
	const nudgeADoubling = 0.08
	return plotter.XY{X: math.Log2(float64(c.Threads)) + nudgeADoubling*math.Log2(float64(c.Workgroup.Y)), Y: c.ItemsPerSecond / p.scale}
}

func glyph(shape draw.GlyphDrawer, colour color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Shape: shape, Color: colour, Radius: 2.6}
}

// addSeries draws the shapes of one frame count, and joins those of one row.
func (p *panel) addSeries(candidates []*bench.Candidate, colour color.Color) error {
	slices.SortFunc(candidates, func(a, b *bench.Candidate) int { return a.Threads - b.Threads })
	var rows, blocks plotter.XYs
	var all struct {
		plotter.XYs
		plotter.YErrors
	}
	for _, c := range candidates {
		point, rate := p.point(c), c.Seconds.Into(p.sweep.Load.Items()/p.scale)
		all.XYs, all.YErrors = append(all.XYs, point), append(all.YErrors, struct{ Low, High float64 }{rate.Median - rate.Low, rate.High - rate.Median})
		if c.Workgroup.Y == 1 {
			rows = append(rows, point)
		} else {
			blocks = append(blocks, point)
		}
	}
	line, dots, lineErr := plotter.NewLinePoints(rows)
	squares, squaresErr := plotter.NewScatter(blocks)
	bars, barsErr := plotter.NewYErrorBars(all)
	if err := cmp.Or(lineErr, squaresErr, barsErr); err != nil {
		return err
	}
	line.Color, line.Width, bars.Color, bars.Width, bars.CapWidth = colour, 1.3, colour, 0.6, 0
	dots.GlyphStyle, squares.GlyphStyle = glyph(draw.CircleGlyph{}, colour), glyph(draw.SquareGlyph{}, colour)
	p.Add(bars, squares)
	if len(rows) > 0 {
		p.Add(line, dots)
	}
	if frames := candidates[0].Workgroup.Frames; frames > 0 {
		p.legend.Add(fmt.Sprintf("frames an invocation: %d", frames), line)
	}
	return nil
}

// mark points out one shape, if it is ranked, and names it in the legend.
func (p *panel) mark(role string, shape wgsl.Shape, sign draw.GlyphDrawer) error {
	c := bench.Find(p.sweep.Candidates, shape)
	if c == nil {
		return nil
	}
	marker, err := plotter.NewScatter(plotter.XYs{p.point(c)})
	if err != nil {
		return err
	}
	marker.GlyphStyle = draw.GlyphStyle{Shape: sign, Color: color.Black, Radius: 6.5}
	p.Add(marker)
	p.legend.Add(fmt.Sprintf("%s %s", role, shape), marker)
	return nil
}

func (p *panel) draw(area draw.Canvas) {
	const belowTheTitle = 0.25 * vg.Inch
	p.Draw(draw.Crop(area, 0, -legendWidth, 0, 0))
	p.legend.Draw(draw.Crop(area, area.Size().X-legendWidth+margin, 0, 0, -belowTheTitle))
}
