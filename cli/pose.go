package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/pose"
	"github.com/vatbake/vatbake/fault"
)

type poseOptions struct {
	request
	pose pose.Options // the fields that flags fill as they are
	time typed
}

func poseCommand() *cli.Command {
	o := &poseOptions{}
	return &cli.Command{
		Name:      "pose",
		Usage:     "write one moment of a stored bake as an OBJ or PLY file",
		ArgsUsage: "DIR|MANIFEST -o FILE",
		Flags: []cli.Flag{
			outputFlag(&o.pose.Output, "`FILE` to write, ending in .obj or .ply (required)"), o.jsonFlag(),
			general.flag(&o.pose.Clip, "clip", "`CLIP` by name or index", "the first"),
			general.flag(&o.time, "time", "`TIME` into the clip, such as 0.5 (seconds) or 500ms", "0"),
			general.flag(&o.pose.LOD, "lod", lodUsage, "0, the full mesh"),
		},
		Action: o.action(o.run),
	}
}

func (o *poseOptions) run(ctx context.Context, t *terminal) (err error) {
	if len(o.args) != 1 {
		return fault.Input.Errorf("pose needs one bake: vatbake pose DIR -o FILE.obj")
	}
	if o.pose.Time, err = o.time.seconds(); err != nil {
		return err
	}
	report, err := pose.Write(ctx, o.args[0], o.pose)
	if err != nil {
		return err
	}
	t.warn(worded(report.Warnings)...)
	if o.json {
		return t.printJSON(report)
	}
	counts := []string{counted(report.Vertices, "vertex", "vertices")}
	mention := func(count int, one, many string) {
		if count > 0 {
			counts = append(counts, counted(count, one, many))
		}
	}
	mention(report.Triangles, "triangle", "triangles")
	mention(report.Lines, "line", "lines")
	mention(report.Points, "point", "points")
	mention(report.Hidden, "hidden one left out", "hidden ones left out")
	t.say("wrote %s: clip %q at %.6g s (frame %.6g), %s, %s", report.File, report.Clip, report.Time, report.Frame,
		strings.Join(counts, ", "), byteSize(report.Bytes))
	return nil
}
