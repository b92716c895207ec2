package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/chart"
	"github.com/vatbake/vatbake/cli/internal/keep"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/wgsl"
)

type benchOptions struct {
	request
	adapter, root                 string
	kernels, sizes                cli.StringSlice
	time, plot                    typed
	wallClock, save, csv, compare bool
}

func benchCommand() *cli.Command {
	o, flag := &benchOptions{}, general.flag
	return &cli.Command{
		Name:      "bench",
		Usage:     "rank workgroup sizes on this GPU, and keep the best",
		ArgsUsage: "[MODEL] | --compare A.json B.json...",
		Flags: []cli.Flag{
			adapterFlag(&o.adapter), rootFlag(&o.root),
			flag(&o.kernels, "kernel", "`KERNELS` to sweep: "+text.Join(bench.Kernels), "all; pose and skin with a model"),
			flag(&o.sizes, "sizes", "`SHAPES` to try beside the default, such as 64,16x16,32x8/4", "1 to 1024 threads"),
			flag(&o.time, "time", "`DURATION` of sampling for each kernel, such as 500ms or 10s", bench.DefaultTime.String()),
			flag(&o.wallClock, "wall-clock", "time by the wall clock even if the adapter has timestamps"),
			flag(&o.save, "save", "keep the winners, for bake and particles to use"),
			o.jsonFlag(),
			flag(&o.csv, "csv", "print CSV on stdout"),
			flag(&o.plot, "plot", "draw the sweep to an SVG or PNG `FILE`"),
			flag(&o.compare, "compare", "compare the reports that --json made on several runs or machines"),
		},
		Action: o.action(o.run),
	}
}

func (o *benchOptions) run(ctx context.Context, t *terminal) error {
	if o.compare {
		return o.runCompare(t)
	}
	options, err := o.sweep()
	if err = cmp.Or(err, o.checkOutputs()); err != nil {
		return err
	}
	var sources []string
	if len(o.args) == 1 {
		if options.Model, err = scene.Load(ctx, o.args[0], scene.Options{Root: o.root}); err != nil {
			return err
		}
		sources = scene.Files(o.args[0], o.root)
	}
	if o.plot.given {
		if err := keep.Check("--plot", o.plot.text, sources); err != nil {
			return err
		}
	}
	report, err := onGPU(t, "bench", o.adapter, func(device *gpu.Device) (*bench.Report, error) {
		bar := newProgressBar(t, "")
		defer bar.clear()
		options.Progress = bar.step
		return bench.Run(ctx, device, options)
	})
	if err != nil {
		return err
	}
	return cmp.Or(o.publish(t, report), report.Err())
}

// commaWords returns the values of a flag that may be repeated or hold commas.
func commaWords(values *cli.StringSlice) (words []string) {
	for _, value := range values.Value() {
		for word := range strings.SplitSeq(value, ",") {
			words = append(words, strings.ToLower(strings.TrimSpace(word)))
		}
	}
	return words
}

// sweep returns what to measure, but for the model.
func (o *benchOptions) sweep() (bench.Options, error) {
	options := bench.Options{WallClock: o.wallClock}
	if len(o.args) > 1 {
		return options, fault.Input.Errorf("bench takes one model; to compare reports, add --compare")
	}
	for _, size := range commaWords(&o.sizes) {
		shape, err := wgsl.ParseShape(size)
		if err != nil {
			return options, fault.Input.Errorf("--sizes: %w", err)
		}
		options.Shapes = append(options.Shapes, shape)
	}
	if seconds, err := o.time.seconds(); err == nil && seconds > 0 {
		options.Time = max(1, duration(seconds))
	} else if o.time.given {
		return options, o.time.isNot("a duration such as 500ms, 10s or 2m")
	}
	names := commaWords(&o.kernels)
	for _, name := range names {
		if name != "all" && !slices.Contains(bench.Kernels, bench.Kernel(name)) {
			return options, fault.Input.Errorf("--kernel cannot be %q; it is %s or all", name, text.Join(bench.Kernels))
		}
	}
	options.Kernels = slices.DeleteFunc(slices.Clone(bench.Kernels), func(kernel bench.Kernel) bool {
		if len(names) == 0 {
			return kernel == bench.Particles && len(o.args) > 0 // a model has no particles
		}
		return !slices.Contains(names, "all") && !slices.Contains(names, string(kernel))
	})
	return options, nil
}

// checkOutputs refuses before the sweep what would fail after it.
func (o *benchOptions) checkOutputs() error {
	if o.json && o.csv {
		return fault.Input.Errorf("--json and --csv both print on stdout; give one of them")
	}
	if _, err := bench.UserCache(); err != nil && o.save {
		return err
	}
	if err := cmp.Or(chart.CheckName(o.plot.text), keep.CheckFolder(o.plot.text)); err != nil && o.plot.given {
		return fault.Input.Errorf("--plot: %w", err)
	}
	return nil
}

// publish writes every output: one that fails does not cost the others.
func (o *benchOptions) publish(t *terminal, report *bench.Report) (err error) {
	for _, sweep := range report.Kernels {
		for _, candidate := range sweep.Candidates {
			candidate.Reason = withFlags(candidate.Reason)
		}
	}
	switch {
	case o.json:
		err = t.printJSON(report)
	case o.csv:
		err = report.WriteCSV(t)
	default:
		printBench(t, report)
	}
	warnOfNoise(t, report)
	if o.plot.given {
		err = cmp.Or(err, chart.Write(o.plot.text, report))
	}
	if o.save {
		err = cmp.Or(err, saveWinners(t, report))
	}
	return err
}

func saveWinners(t *terminal, report *bench.Report) error {
	cache, err := bench.UserCache()
	if err == nil {
		err = cache.Save(report)
	}
	if err == nil {
		t.note("saved the winners in %s; bake and particles now use them on this adapter", cache)
	}
	return err
}

func (o *benchOptions) runCompare(t *terminal) error {
	for _, flag := range o.given {
		if flag != "compare" && flag != "json" {
			return fault.Input.Errorf("--compare only reads reports, so --%s does not apply", flag)
		}
	}
	comparison, err := bench.Compare(o.args)
	if err != nil {
		return err
	}
	t.warn(comparison.Warnings...)
	if o.json {
		return t.printJSON(comparison)
	}
	for i, report := range comparison.Reports {
		t.say("#%d  %s: %s", i+1, report.File, text.Printable(report.Adapter, ' ', ""))
	}
	for _, kernel := range comparison.Kernels {
		t.say("\n%s, in %s a second", kernel.Name, kernel.Name.Unit())
		t.printTable(comparedRows(kernel))
		printComparedVerdicts(t, kernel)
	}
	return nil
}
