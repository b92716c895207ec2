package cli

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

func particlesCommand() *cli.Command {
	return &cli.Command{
		Name:      "particles",
		Usage:     "simulate curl-noise particles and bake them",
		ArgsUsage: "-o DIR",
		Flags: slices.Concat([]cli.Flag{
			outputFlag(),
			&cli.StringFlag{Name: "name", Value: "particles", Usage: "`NAME` of the files"},
			&optionalFlag{bare: lastFrame, StringFlag: cli.StringFlag{
				Name: "ply", Category: storageGroup, Usage: "also write a point cloud, NAME.ply, of the last frame or of this `[FRAME]`",
			}},
		}, particleFlags(), storageFlags(), runFlags()),
		Action: runParticles,
	}
}

func particleFlags() []cli.Flag {
	const start, motion, cone, timing = "Where they start:", "How they move:", "The cone:", "Time:"
	d := vat.DefaultParticles()
	return []cli.Flag{
		&cli.IntFlag{Name: "count", Category: start, Value: d.Count, Usage: "spread this `NUMBER` of particles through the cone"},
		&cli.StringFlag{Name: "grid", Category: start, Usage: "start on a grid of `WxH` across the inlet instead"},
		&cli.Float64Flag{Name: "spacing", Category: start, DefaultText: "fits the inlet", Usage: "`DISTANCE` between the points of the grid"},
		&cli.Uint64Flag{Name: "seed", Category: start, Value: uint64(d.Seed), Usage: "`NUMBER` that picks the field and every random choice"},
		&cli.Float64Flag{Name: "step", Category: motion, Value: d.Step, Usage: "`DISTANCE` a step along the curl"},
		&cli.Float64Flag{Name: "drift", Category: motion, Value: d.Drift, Usage: "`DISTANCE` a step along +X"},
		&cli.Float64Flag{Name: "frequency", Category: motion, Value: d.Frequency, Usage: "noise `CELLS` in a unit of length; more makes smaller eddies"},
		&cli.StringFlag{Name: "curl", Category: motion, Value: d.Curl, Usage: "`METHOD`: analytic, or difference for central differences"},
		&cli.StringFlag{Name: "shape", Category: cone, Value: d.Shape, Usage: "`SHAPE` that holds the particles: cone, or none to let them roam"},
		&cli.Float64Flag{Name: "inlet-radius", Category: cone, Value: d.InletRadius, Usage: "`RADIUS` at x = 0"},
		&cli.Float64Flag{Name: "outlet-radius", Category: cone, Value: d.OutletRadius, Usage: "`RADIUS` at the far end"},
		&cli.Float64Flag{Name: "length", Category: cone, Value: d.Length, Usage: "`DISTANCE` along +X from inlet to outlet"},
		&cli.StringFlag{Name: "wall", Category: cone, Value: d.Wall, Usage: "`RULE` at the wall: slide to the nearest point, or scatter to a random angle"},
		&cli.IntFlag{Name: "frames", Category: timing, Value: d.Frames, Usage: "`NUMBER` of frames to store"},
		&cli.StringFlag{Name: "fps", Category: timing, DefaultText: "30", Usage: "`RATE` of playback, in frames a second"},
		&cli.IntFlag{Name: "substeps", Category: timing, Value: d.Substeps, Usage: "`STEPS` from one frame to the next"},
		&cli.IntFlag{Name: "warmup", Category: timing, Value: d.Warmup, DefaultText: strconv.Itoa(d.Warmup) + ", or 0 with --grid", Usage: "`FRAMES` to simulate before frame 0"},
		&cli.BoolFlag{Name: "loop", Category: timing, Usage: "make the last frame repeat the first, by forcing rebirths"},
	}
}

func particleOptions(c *cli.Context) (*vat.ParticleOptions, error) {
	word := func(flag string) string { return strings.ToLower(c.String(flag)) }
	o := &vat.ParticleOptions{
		Count: c.Int("count"), Spacing: c.Float64("spacing"), Seed: uint32(c.Uint64("seed")),
		Step: c.Float64("step"), Drift: c.Float64("drift"), Frequency: c.Float64("frequency"), Curl: word("curl"),
		Shape: word("shape"), InletRadius: c.Float64("inlet-radius"), OutletRadius: c.Float64("outlet-radius"),
		Length: c.Float64("length"), Wall: word("wall"),
		Frames: c.Int("frames"), Substeps: c.Int("substeps"), Warmup: c.Int("warmup"), Loop: c.Bool("loop"),
	}
	if c.IsSet("ply") {
		frame, err := strconv.Atoi(c.String("ply"))
		if word("ply") == lastFrame {
			frame = o.Frames - 1
		} else if err != nil {
			return nil, fault.Input.Errorf("--ply %q is not the number of a frame; --ply alone writes the last", c.String("ply"))
		}
		o.PLY = &frame
	}
	if c.Uint64("seed") > math.MaxUint32 {
		return nil, fault.Input.Errorf("--seed must be from 0 to %d", math.MaxUint32)
	}
	if c.IsSet("grid") {
		return o, startOnGrid(c, o)
	}
	return o, nil
}

// lastFrame is the value of a --ply that was given none.
const lastFrame = "last"

var gridSyntax = regexp.MustCompile(`^([1-9]\d{0,8})[xX]([1-9]\d{0,8})$`)

// startOnGrid reads --grid, and the defaults that depend on it.
func startOnGrid(c *cli.Context, o *vat.ParticleOptions) error {
	match := gridSyntax.FindStringSubmatch(c.String("grid"))
	if match == nil {
		return fault.Input.Errorf("--grid %q is not columns by rows, such as 100x50", c.String("grid"))
	}
	for i, digits := range match[1:] {
		o.Grid[i], _ = strconv.Atoi(digits) // the syntax leaves no way to fail
	}
	if !c.IsSet("count") {
		o.Count = o.Grid[0] * o.Grid[1]
	}
	if !c.IsSet("warmup") {
		o.Warmup = 0 // or the grid would never be seen
	}
	if !c.IsSet("spacing") {
		o.Spacing = 2 * o.InletRadius / math.Hypot(float64(o.Grid[0]), float64(o.Grid[1]))
		if refusal, ok := errors.AsType[*fault.Error](o.Validate()); ok && refusal.Field == "spacing" {
			return fault.Input.Errorf("--grid %s cannot be fitted to an --inlet-radius of %g: change the radius, or add --spacing", c.String("grid"), o.InletRadius)
		}
	}
	return nil
}

func particleJob(c *cli.Context) (bake.ParticleJob, error) {
	if c.NArg() > 0 {
		return bake.ParticleJob{}, fault.Input.Errorf("particles reads no file, so %q is not understood: vatbake particles -o DIR", c.Args().First())
	}
	dir, dirErr := requireOutput(c)
	options, storageErr := storageOptions(c)
	fps, fpsErr := quantity(c, "fps", map[string]float64{"": 1}, "a number above 0")
	particles, particlesErr := particleOptions(c)
	options.FPS, options.ParticleOptions = vat.FrameRate(fps), particles
	job := bake.ParticleJob{Dir: dir, Name: c.String("name"), Options: options, Verify: verify.Coverage(strings.ToLower(c.String("verify")))}
	return job, cmp.Or(dirErr, storageErr, fpsErr, particlesErr, job.Validate())
}

func runParticles(c *cli.Context) error {
	started := time.Now()
	job, jobErr := particleJob(c)
	shape, shapeErr := workgroupFlag(c)
	if err := cmp.Or(jobErr, shapeErr); err != nil {
		return err
	}
	opener := newOpener(c, shape)
	device, shapes, err := opener.wait()
	if err != nil {
		return err
	}
	bar := newProgressBar(c, "particle-steps")
	job.Progress = bar.count
	report, err := bake.Particles(c.Context, device, job, shapes)
	bar.clear()
	if report == nil {
		return err
	}
	wordWarnings(report.Warnings)
	for _, warning := range report.Warnings {
		warn(c, "%s", warning)
	}
	if c.Bool("timings") {
		opening := bake.Timing{Stage: "wait for the adapter", Seconds: opener.waited.Seconds()}
		printTimings(c, append([]bake.Timing{opening}, report.Timings...), time.Since(started).Seconds())
	}
	switch {
	case c.Bool("json"):
		return cmp.Or(err, printJSON(c, report))
	case err == nil:
		printReport(c, report)
	case report.Verify != nil:
		printCheck(c, report.Verify)
	}
	return err
}

// printParticleChecks lists the comparisons that have a size, then those that
// can only hold or fail.
func printParticleChecks(c *cli.Context, r *verify.ParticleReport) {
	var held []string
	for _, check := range r.Checks {
		switch {
		case check.Failures == 0 && check.Worst == 0:
			held = append(held, check.Name)
		case check.Unit == "":
			say(c, "  %-8s  wrong %s, as at frame %d, particle %d", check.Name, counted(int(check.Failures), "time", "times"), check.Frame, check.Vertex)
		default:
			say(c, "  %-8s  worst %.3g %s (allowed %.3g), RMS %.3g, at frame %d, particle %d",
				check.Name, check.Worst, check.Unit, check.Allowed, check.RMS, check.Frame, check.Vertex)
		}
	}
	if len(held) > 0 {
		say(c, "  exact     %s", strings.Join(held, ", "))
	}
	if r.Steps > 0 {
		say(c, "  of %s, %d ended close enough to a wall to take either branch, and %d had too little curl to fix a direction",
			counted(int(r.Steps), "step", "steps"), r.NearWall, r.Undirected)
	}
}
