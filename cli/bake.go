package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/cli/internal/batch"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

func bakeCommand() *cli.Command {
	return &cli.Command{
		Name:      "bake",
		Usage:     "bake skinned, morph and node animation to textures",
		ArgsUsage: "MODEL|FOLDER... -o DIR",
		Flags: slices.Concat([]cli.Flag{
			outputFlag(),
			&cli.BoolFlag{Name: "force", Category: runGroup, Usage: "bake even a model whose inputs, options and files are unchanged"},
			&cli.StringFlag{Name: "shard", Category: runGroup, Usage: "bake only one `SHARE` of the models, such as 2/8"},
		}, meshFlags(), budgetFlags(), runFlags()),
		Action: runBake,
	}
}

// bakeSummary is the JSON document of bake.
type bakeSummary struct {
	Bakes   []*batch.Result `json:"bakes"`
	Baked   int             `json:"baked"`
	Skipped int             `json:"skipped"`
	Failed  int             `json:"failed"`
	Timings []bake.Timing   `json:"timings"`
	Seconds float64         `json:"seconds"`
}

func runBake(c *cli.Context) error {
	started := time.Now()
	job, shape, err := bakeJob(c)
	if err != nil {
		return err
	}
	opener := newOpener(c, shape)
	models, err := batch.Discover(c.Args().Slice())
	if err == nil && c.IsSet("shard") {
		models, err = batch.Shard(models, c.String("shard"))
	}
	if err != nil {
		return err
	}
	bar := newProgressBar(c, "vertex-frames")
	run := batch.Batch{Job: job, Force: c.Bool("force"), Device: opener.wait, Progress: bar.update, Done: func(result *batch.Result) {
		bar.clear()
		if result.Error = withFlags(result.Error); result.Report != nil {
			wordWarnings(result.Warnings)
		}
		printResult(c, result, len(models) == 1)
	}}
	results, err := run.Run(c.Context, models)
	bar.clear()
	if err != nil {
		return err
	}

	summary := bakeSummary{Bakes: results, Timings: []bake.Timing{{Stage: "wait for the adapter", Seconds: opener.waited.Seconds()}}}
	counts := map[batch.Status]*int{batch.Baked: &summary.Baked, batch.Skipped: &summary.Skipped, batch.Failed: &summary.Failed}
	var failures []error
	for _, result := range results {
		*counts[result.Status]++
		if result.Err != nil {
			failures = append(failures, result.Err)
		}
		if result.Report != nil {
			summary.Timings = append(summary.Timings, result.Timings...)
		}
	}
	summary.Timings, summary.Seconds = sumTimings(summary.Timings), time.Since(started).Seconds()
	if c.Bool("timings") {
		printTimings(c, summary.Timings, summary.Seconds)
	}
	if c.Bool("json") {
		err = printJSON(c, summary)
	} else if len(models) != 1 {
		say(c, "%d baked, %d skipped, %d failed in %.2f s", summary.Baked, summary.Skipped, summary.Failed, summary.Seconds)
	}
	return cmp.Or(batch.Verdict(failures, len(models)), err)
}

func bakeJob(c *cli.Context) (bake.Job, wgsl.Shape, error) {
	if c.NArg() == 0 {
		return bake.Job{}, wgsl.Shape{}, fault.Input.Errorf("bake needs a model: vatbake bake MODEL -o DIR")
	}
	dir, dirErr := requireOutput(c)
	options, optionsErr := meshOptions(c)
	shape, shapeErr := workgroupFlag(c)
	job := bake.Job{Dir: dir, Root: c.String("root"), Options: options, Verify: verify.Coverage(strings.ToLower(c.String("verify")))}
	return job, shape, cmp.Or(dirErr, optionsErr, shapeErr, job.Validate())
}

// printResult leaves the reasons for failures to the closing error.
func printResult(c *cli.Context, result *batch.Result, alone bool) {
	if result.Report != nil {
		for _, warning := range result.Warnings {
			if alone || strings.Contains(warning, result.Model) {
				warn(c, "%s", warning)
			} else {
				warn(c, "%s: %s", result.Model, warning)
			}
		}
	}
	switch {
	case c.Bool("json"):
	case result.Status == batch.Skipped:
		say(c, "%s: skipped, as it is unchanged; --force bakes it again", result.Name)
		if result.Verify != nil && alone {
			printCheck(c, result.Verify)
		}
	case result.Status == batch.Failed && !alone:
		say(c, "%s: FAILED", result.Model)
	case result.Status == batch.Failed:
		if result.Report != nil && result.Verify != nil {
			printCheck(c, result.Verify)
		}
	case alone:
		printReport(c, result.Report)
	case result.Verify == nil:
		say(c, "%s: %s, %s, not checked", result.Name, counted(result.Frames, "frame", "frames"), byteSize(result.FileBytes))
	default:
		say(c, "%s: %s, %s, %.3g%% checked, worst error %.3g mm", result.Name, counted(result.Frames, "frame", "frames"),
			byteSize(result.FileBytes), 100*result.Verify.Share, result.Verify.Position.Worst)
	}
}
