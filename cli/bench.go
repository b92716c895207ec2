package cli

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/chart"
	"github.com/vatbake/vatbake/cli/internal/keep"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/wgsl"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:      "bench",
		Usage:     "rank workgroup sizes on this GPU, and keep the best",
		ArgsUsage: "[MODEL] | --compare A.json B.json...",
		Flags: []cli.Flag{
			adapterFlag(), rootFlag(),
			&cli.StringSliceFlag{Name: "kernel", DefaultText: "all; pose and skin with a model", Usage: "`KERNELS` to sweep: pose, skin, particles"},
			&cli.StringSliceFlag{Name: "sizes", DefaultText: "1 to 1024 threads", Usage: "`SHAPES` to try beside the default, such as 64,16x16,32x8/4"},
			&cli.StringFlag{Name: "time", DefaultText: bench.DefaultTime.String(), Usage: "`DURATION` of sampling for each kernel, such as 500ms or 10s"},
			&cli.BoolFlag{Name: "wall-clock", Usage: "time by the wall clock even if the adapter has timestamps"},
			&cli.BoolFlag{Name: "save", Usage: "keep the winners, for bake and particles to use"},
			jsonFlag(),
			&cli.BoolFlag{Name: "csv", Usage: "print CSV on stdout"},
			&cli.StringFlag{Name: "plot", Usage: "draw the sweep to an SVG or PNG `FILE`"},
			&cli.BoolFlag{Name: "compare", Usage: "compare the reports that --json made on several runs or machines"},
		},
		Action: runBench,
	}
}

func runBench(c *cli.Context) error {
	if c.Bool("compare") {
		return runBenchCompare(c)
	}
	options, err := benchOptions(c)
	if err = cmp.Or(err, checkBenchOutputs(c)); err != nil {
		return err
	}
	if c.NArg() == 1 {
		if options.Model, err = scene.Load(c.Context, c.Args().First(), scene.Options{Root: c.String("root")}); err != nil {
			return err
		}
	}
	if err := checkPlotPath(c, options.Model); err != nil {
		return err
	}
	device, err := openDevice(c)
	if err != nil {
		return err
	}
	progress := &stepProgress{c: c, bar: newProgressBar(c, "")}
	options.Progress = progress.update
	report, err := bench.Run(c.Context, device, options)
	progress.bar.clear()
	if err != nil {
		return err
	}
	// One output that fails does not cost the others.
	return cmp.Or(printBench(c, report), plotBench(c, report), saveBench(c, report), report.Err())
}

// benchList returns the values of a flag that may be repeated or hold commas.
func benchList(c *cli.Context, flag string) (words []string) {
	for _, value := range c.StringSlice(flag) {
		for word := range strings.SplitSeq(value, ",") {
			words = append(words, strings.ToLower(strings.TrimSpace(word)))
		}
	}
	return words
}

func benchOptions(c *cli.Context) (bench.Options, error) {
	options := bench.Options{WallClock: c.Bool("wall-clock")}
	if c.NArg() > 1 {
		return options, fault.Input.Errorf("bench takes one model; to compare reports, add --compare")
	}
	for _, text := range benchList(c, "sizes") {
		shape, err := wgsl.ParseShape(text)
		if err != nil {
			return options, fault.Input.Errorf("--sizes: %w", err)
		}
		options.Shapes = append(options.Shapes, shape)
	}
	seconds, err := quantity(c, "time", map[string]float64{"": 1, "ms": 1e-3, "s": 1, "m": 60}, "a duration such as 500ms, 10s or 2m")
	if err != nil {
		return options, err
	}
	if c.IsSet("time") {
		const day = 24 * 60 * 60 // far more than the round limit can use
		options.Time = max(1, time.Duration(min(seconds, day)*float64(time.Second)))
	}
	options.Kernels, err = benchKernels(c)
	return options, err
}

func benchKernels(c *cli.Context) ([]bench.Kernel, error) {
	names := benchList(c, "kernel")
	for _, name := range names {
		if name != "all" && !slices.Contains(bench.Kernels, bench.Kernel(name)) {
			return nil, fault.Input.Errorf("--kernel cannot be %q; it is pose, skin, particles or all", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(bench.Kernels), func(kernel bench.Kernel) bool {
		if len(names) == 0 {
			return kernel == bench.Particles && c.NArg() > 0 // a model has no particles
		}
		return !slices.Contains(names, "all") && !slices.Contains(names, string(kernel))
	}), nil
}

// checkBenchOutputs refuses before the sweep what would fail after it.
func checkBenchOutputs(c *cli.Context) error {
	if c.Bool("json") && c.Bool("csv") {
		return fault.Input.Errorf("--json and --csv both print on stdout; give one of them")
	}
	if c.Bool("save") {
		if _, err := bench.UserCache(); err != nil {
			return err
		}
	}
	if !c.IsSet("plot") {
		return nil
	}
	path := c.String("plot")
	if err := chart.CheckName(path); err != nil {
		return fault.Input.Errorf("--plot: %w", err)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fault.Input.Errorf("--plot: there is no folder %s", filepath.Dir(path))
	}
	return nil
}

func checkPlotPath(c *cli.Context, model *scene.Scene) error {
	if !c.IsSet("plot") {
		return nil
	}
	var sources []string
	for i := 0; model != nil && i < len(model.Inputs); i++ {
		sources = append(sources, model.Inputs[i].Path)
	}
	return keep.Check("--plot", c.String("plot"), sources)
}

func plotBench(c *cli.Context, report *bench.Report) error {
	if !c.IsSet("plot") {
		return nil
	}
	return chart.Write(c.String("plot"), report)
}

func saveBench(c *cli.Context, report *bench.Report) error {
	if !c.Bool("save") {
		return nil
	}
	cache, err := bench.UserCache()
	if err == nil {
		err = cache.Save(report)
	}
	if err == nil {
		note(c, "saved the winners in %s; bake and particles now use them on this adapter", cache)
	}
	return err
}

// stepProgress shows steps as a bar on a terminal, and otherwise as a line each.
type stepProgress struct {
	c    *cli.Context
	bar  *progressBar
	step string
}

func (p *stepProgress) update(step string, share float64) {
	begins := step != p.step
	p.step = step
	switch {
	case p.bar.terminal == nil && begins:
		note(p.c, "%s", step)
	case p.bar.terminal != nil && (begins || time.Since(p.bar.drawn) > barInterval):
		p.bar.drawn = time.Now()
		filled := int(share * barCells)
		_, _ = io.WriteString(p.bar.terminal, eraseLine+"["+strings.Repeat("#", filled)+strings.Repeat("-", barCells-filled)+"] "+step) // as in line
	}
}
