package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/preview"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

type previewOptions struct {
	request
	picture                                                   preview.Options // the fields that flags fill as they are
	adapter                                                   string
	clips                                                     cli.StringSlice
	time, size, view, background, errorScale, color, duration typed
}

func previewCommand() *cli.Command {
	o := &previewOptions{}
	const shown, look, heat, particles, animation group = "What to show:", "Camera and stage:", "Heat map:", "Particles:", "GIF:"
	p := &o.picture
	return &cli.Command{
		Name:      "preview",
		Usage:     "draw a stored bake to a PNG or GIF",
		ArgsUsage: "DIR|MANIFEST -o FILE",
		Flags: []cli.Flag{
			outputFlag(&p.Output, "`FILE` to write, ending in .png or .gif (required)"), o.jsonFlag(), rootFlag(&p.Root),
			general.flag(&o.adapter, "adapter", "`GPU` to use: an index, part of a name, vulkan, gl, metal or dx12"),
			shown.flag(&o.clips, "clip", "`CLIP` by name or index; repeat it for a sheet or crowd"),
			shown.flag(&o.time, "time", "`TIME` into the clip, such as 0.5 (seconds) or 500ms"),
			shown.flag(&p.LOD, "lod", lodUsage, "0, the full mesh"),
			shown.flag(&p.Sheet, "sheet", "draw a contact sheet of every clip"),
			shown.flag(&p.Crowd, "crowd", "draw `N` instances at different clips and phases", "none"),
			look.flag(&o.size, "size", "`PIXELS`, as WxH or one side", "640x480, or 240x180 for each cell of a sheet"),
			look.flag(&o.view, "view", "camera `AZIMUTH,ELEVATION` in degrees; 0,0 is the front"),
			look.flag(&p.Zoom, "zoom", "magnify by a `FACTOR`", "1, which shows all of the bounds"),
			look.flag(&o.background, "background", "`COLOR` as #rrggbb or linear R,G,B"),
			look.flag(&p.NoGround, "no-ground", "leave out the shadows on the ground"),
			heat.flag(&p.Error, "error", "paint the distance from the reference"),
			heat.flag(&o.errorScale, "error-scale", "`DISTANCE` that is painted hottest, such as 2mm", "about 1% of the model"),
			heat.flag(&p.Source, "source", sourceUsage),
			particles.flag(&o.color, "color", "`COLOR` as #rrggbb or linear R,G,B; values over 1 glow"),
			particles.flag(&p.ParticleSize, "particle-size", "`WIDTH` of a sprite in the bake's units", "by count and bounds"),
			particles.flag(&p.Sprite, "sprite", "PNG, JPEG or WebP `IMAGE` of a particle", "a soft disc"),
			animation.flag(&p.FPS, "fps", "frames a second: a `RATE` up to 50", "25"),
			animation.flag(&o.duration, "duration", "length of `TIME`, such as 2 (seconds) or 1500ms", "the longest clip"),
			animation.flag(&p.Colors, "colors", "`N` entries in the palette", "256"),
			animation.flag(&p.Lossy, "lossy", "let pixels stray by up to `LEVELS` of 255, for a smaller file"),
		},
		Action: o.action(o.run),
	}
}

func (o *previewOptions) run(ctx context.Context, t *terminal) error {
	started := time.Now()
	if len(o.args) != 1 {
		return fault.Input.Errorf("preview needs one bake: vatbake preview DIR -o FILE.png")
	}
	options, err := o.complete()
	if err != nil {
		return err
	}
	prepared, err := preview.Prepare(ctx, o.args[0], options)
	if err != nil {
		return err
	}
	t.warn(worded(prepared.Warnings)...)
	report, err := onGPU(t, "preview", o.adapter, func(device *gpu.Device) (*preview.Report, error) {
		bar := newProgressBar(t, "pictures")
		defer bar.clear()
		return prepared.Write(ctx, device, bar.count)
	})
	if err != nil {
		return err
	}
	if o.json {
		return t.printJSON(report)
	}
	t.say("wrote %s: %dx%d, %s, %s, drawn on %s in %.2f s", report.File, report.Width, report.Height,
		counted(report.Frames, "frame", "frames"), byteSize(report.Bytes), report.Adapter, time.Since(started).Seconds())
	return nil
}

// complete reads the flags that a preview does not take as they are.
func (o *previewOptions) complete() (preview.Options, error) {
	p := o.picture
	p.Clips = o.clips.Value()
	var errs [7]error
	p.Width, p.Height, errs[0] = o.size.pixels()
	p.View, errs[1] = o.view.angle()
	p.Background, errs[2] = o.background.color()
	p.Color, errs[3] = o.color.color()
	p.ErrorScale, errs[4] = o.errorScale.quantity(lengthUnits, "a distance such as 2mm, in um, mm, cm or m")
	p.Time, errs[5] = o.time.seconds()
	p.Duration, errs[6] = o.duration.seconds()
	// In the options, a zero would ask for the default.
	notZero := func(flag string, value float64) error {
		if o.gave(flag) && value == 0 {
			return fault.Input.Errorf("--%s must be above 0", flag)
		}
		return nil
	}
	return p, cmp.Or(notZero("crowd", float64(p.Crowd)), notZero("zoom", p.Zoom), notZero("particle-size", p.ParticleSize),
		notZero("fps", p.FPS), notZero("colors", float64(p.Colors)), cmp.Or(errs[:]...), notZero("duration", p.Duration))
}

func (v *typed) pixels() (width, height int, err error) {
	if width, height = v.sides(); width == 0 {
		return 0, 0, v.isNot("a size in pixels such as 640x480 or 512")
	}
	return width, height, nil
}

func (v *typed) angle() (*preview.Angle, error) {
	if degrees := v.numbers(); len(degrees) == 2 {
		return &preview.Angle{Azimuth: degrees[0], Elevation: degrees[1]}, nil
	}
	return nil, v.isNot("an azimuth and an elevation in degrees, such as 35,20")
}

func (v *typed) color() (*preview.Color, error) {
	if rgb, err := hex.DecodeString(strings.TrimPrefix(v.text, "#")); err == nil && len(rgb) == 3 {
		return new(preview.SRGB(rgb[0], rgb[1], rgb[2])), nil
	}
	if channels := v.numbers(); len(channels) == 3 {
		return new(preview.Color(channels)), nil
	}
	return nil, v.isNot("a colour such as #ff8020 or 1,0.5,0.1")
}
