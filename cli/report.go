package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// printReport describes one stored bake.
func printReport(c *cli.Context, r *bake.Report) {
	where := "the CPU"
	if r.Adapter != nil {
		where = r.Adapter.String()
	}
	elements := counted(r.Vertices, "vertex", "vertices")
	if r.Kind == vat.KindParticles {
		elements = counted(r.Vertices, "particle", "particles")
	}
	say(c, "%s: %s, %s, %s, baked on %s in %.2f s", r.Name,
		elements, counted(r.Clips, "clip", "clips"), counted(r.Frames, "frame", "frames"), where, r.Seconds)
	if r.Budget != nil {
		printBudget(c, r.Budget)
	}
	if r.Verify == nil {
		say(c, "  not checked; `vatbake verify` can check the files")
	} else {
		printCheck(c, r.Verify)
	}
	say(c, "  wrote %s and %d more files, %s (%s of GPU memory)", r.Manifest, len(r.Files)-1, byteSize(r.FileBytes), byteSize(r.TextureBytes))
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func printCheck(c *cli.Context, r *verify.Report) {
	verdict := "passed"
	if !r.Passed {
		verdict = "FAILED"
	}
	if r.Particles != nil {
		say(c, "  check %s on %.3g%% of %d particle-frames: %s", verdict, 100*r.Share, r.Total, r.Scope)
		printParticleChecks(c, r.Particles)
		return
	}
	say(c, "  check %s on %.3g%% of %d vertex-frames: %s", verdict, 100*r.Share, r.Total, r.Scope)
	names := []string{"position", "normal", "tangent", "spare", "bounds"}
	for i, e := range []*verify.Errors{r.Position, r.Normal, r.Tangent, r.Spare, r.Bounds} {
		if e != nil {
			say(c, "  %-8s  worst %.3g %s (allowed %.3g), RMS %.3g, at %s", names[i], e.Worst, e.Unit, e.Allowed, e.RMS, e.Location)
		}
	}
	if b := r.Blend; b != nil && b.WorstMM > 0 {
		say(c, "  blending  strays up to %.3g mm from the true motion, after %s", b.WorstMM, b.Location)
	}
	if b := r.Blend; b != nil && b.Jumps > 0 {
		say(c, "  blending  was not measured across %s in the source", counted(b.Jumps, "jump", "jumps"))
	}
}

func printBudget(c *cli.Context, b *bake.Budget) {
	change := fmt.Sprintf("saves %.0f%% of", 100*(1-float64(b.Bytes)/float64(b.DefaultBytes)))
	if b.Bytes > b.DefaultBytes {
		change = fmt.Sprintf("%.3g times", float64(b.Bytes)/float64(b.DefaultBytes))
	}
	say(c, "  chose --mode %s --position %s: within %.3g mm, in %s (%s the %s without a budget)",
		b.Mode, b.Position, b.ErrorMM, byteSize(b.Bytes), change, byteSize(b.DefaultBytes))
	var rows []string
	for _, clip := range b.Clips {
		rows = append(rows, fmt.Sprintf("    %s\t%.4g fps\t%s\t%.3g mm", clip.Name, clip.FPS, counted(clip.Frames, "frame", "frames"), clip.ErrorMM))
	}
	printTable(c, rows)
}

// sumTimings adds up stages of the same name.
func sumTimings(timings []bake.Timing) []bake.Timing {
	sums := []bake.Timing{}
	for _, timing := range timings {
		if i := slices.IndexFunc(sums, func(sum bake.Timing) bool { return sum.Stage == timing.Stage }); i >= 0 {
			sums[i].Seconds += timing.Seconds
		} else {
			sums = append(sums, timing)
		}
	}
	return sums
}

// printTimings goes to stderr, so that it can accompany --json.
func printTimings(c *cli.Context, timings []bake.Timing, seconds float64) {
	for _, overlapped := range []bool{false, true} {
		if overlapped {
			note(c, "side by side within those, summed over threads:")
		} else {
			note(c, "timings, of %.3f s in all:", seconds)
		}
		for _, timing := range timings {
			if timing.Overlapped == overlapped {
				note(c, "  %-24s %8.3f s", timing.Stage, timing.Seconds)
			}
		}
	}
}
