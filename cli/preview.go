package cli

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/preview"
	"github.com/vatbake/vatbake/fault"
)

func previewCommand() *cli.Command {
	const shown, look, heat, particles, animation = "What to show:", "Camera and stage:", "Heat map:", "Particles:", "GIF:"
	return &cli.Command{
		Name:      "preview",
		Usage:     "draw a stored bake to a PNG or GIF",
		ArgsUsage: "DIR|MANIFEST -o FILE",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "`FILE` to write, ending in .png or .gif (required)"},
			&cli.StringFlag{Name: "adapter", Usage: "`GPU` to use: an index, part of a name, vulkan, gl, metal or dx12"},
			jsonFlag(),
			&cli.StringSliceFlag{Name: "clip", Category: shown, KeepSpace: true, Usage: "`CLIP` by name or index; repeat it for a sheet or crowd"},
			&cli.StringFlag{Name: "time", Category: shown, Usage: "`TIME` into the clip, such as 0.5 (seconds) or 500ms"},
			&cli.BoolFlag{Name: "sheet", Category: shown, Usage: "draw a contact sheet of every clip"},
			&cli.IntFlag{Name: "crowd", Category: shown, DefaultText: "none", Usage: "draw `N` instances at different clips and phases"},
			&cli.StringFlag{Name: "size", Category: look, DefaultText: "640x480, or 240x180 for each cell of a sheet", Usage: "`PIXELS`, as WxH or one side"},
			&cli.StringFlag{Name: "view", Category: look, Usage: "camera `AZIMUTH,ELEVATION` in degrees; 0,0 is the front"},
			&cli.Float64Flag{Name: "zoom", Category: look, DefaultText: "1, which shows all of the bounds", Usage: "magnify by a `FACTOR`"},
			&cli.StringFlag{Name: "background", Category: look, Usage: "`COLOR` as #rrggbb or linear R,G,B"},
			&cli.BoolFlag{Name: "no-ground", Category: look, Usage: "leave out the shadows on the ground"},
			&cli.BoolFlag{Name: "error", Category: heat, Usage: "paint the distance from the reference"},
			&cli.StringFlag{Name: "error-scale", Category: heat, DefaultText: "about 1% of the model", Usage: "`DISTANCE` that is painted hottest, such as 2mm"},
			&cli.StringFlag{Name: "source", Category: heat, Usage: "the `MODEL`, or its folder, if it has moved"},
			rootFlag(),
			&cli.StringFlag{Name: "color", Category: particles, Usage: "`COLOR` as #rrggbb or linear R,G,B; values over 1 glow"},
			&cli.Float64Flag{Name: "particle-size", Category: particles, DefaultText: "by count and bounds", Usage: "`WIDTH` of a sprite in the bake's units"},
			&cli.StringFlag{Name: "sprite", Category: particles, DefaultText: "a soft disc", Usage: "PNG, JPEG or WebP `IMAGE` of a particle"},
			&cli.Float64Flag{Name: "fps", Category: animation, DefaultText: "25", Usage: "frames a second: a `RATE` up to 50"},
			&cli.StringFlag{Name: "duration", Category: animation, DefaultText: "the longest clip", Usage: "length of `TIME`, such as 2 (seconds) or 1500ms"},
			&cli.IntFlag{Name: "colors", Category: animation, DefaultText: "256", Usage: "`N` entries in the palette"},
			&cli.IntFlag{Name: "lossy", Category: animation, Usage: "let pixels stray by up to `LEVELS` of 255, for a smaller file"},
		},
		Action: runPreview,
	}
}

func runPreview(c *cli.Context) error {
	started := time.Now()
	if c.NArg() != 1 {
		return fault.Input.Errorf("preview needs one bake: vatbake preview DIR -o FILE.png")
	}
	options, err := previewOptions(c)
	if err != nil {
		return err
	}
	prepared, err := preview.Prepare(c.Context, c.Args().First(), options)
	if err != nil {
		return err
	}
	for _, warning := range prepared.Warnings {
		warn(c, "%s", withFlags(warning))
	}
	device, err := openDevice(c)
	if err != nil {
		return err
	}
	bar := newProgressBar(c, "pictures")
	report, err := prepared.Write(c.Context, device, bar.count)
	bar.clear()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	say(c, "wrote %s: %dx%d, %s, %s, drawn on %s in %.2f s", report.File, report.Width, report.Height,
		counted(report.Frames, "frame", "frames"), byteSize(report.Bytes), report.Adapter, time.Since(started).Seconds())
	return nil
}

func previewOptions(c *cli.Context) (preview.Options, error) {
	o := preview.Options{
		Output: c.String("output"), Clips: c.StringSlice("clip"), Sheet: c.Bool("sheet"), Crowd: c.Int("crowd"),
		Zoom: c.Float64("zoom"), NoGround: c.Bool("no-ground"), Error: c.Bool("error"), Source: c.String("source"), Root: c.String("root"),
		ParticleSize: c.Float64("particle-size"), Sprite: c.String("sprite"),
		FPS: c.Float64("fps"), Colors: c.Int("colors"), Lossy: c.Int("lossy"),
	}
	// In the options, a zero would ask for the default.
	for _, flag := range []string{"crowd", "zoom", "particle-size", "fps", "colors"} {
		if c.IsSet(flag) && c.Float64(flag) == 0 {
			return o, fault.Input.Errorf("--%s must be above 0", flag)
		}
	}
	var errs [7]error
	o.Width, o.Height, errs[0] = pictureSize(c)
	o.View, errs[1] = viewAngle(c)
	o.Background, errs[2] = colorFlag(c, "background")
	o.Color, errs[3] = colorFlag(c, "color")
	o.ErrorScale, errs[4] = quantity(c, "error-scale", lengthUnits, "a distance such as 2mm, in um, mm, cm or m")
	o.Time, errs[5] = secondsFlag(c, "time")
	if o.Duration, errs[6] = secondsFlag(c, "duration"); errs[6] == nil && c.IsSet("duration") && o.Duration == 0 {
		errs[6] = fault.Input.Errorf("--duration must be above 0")
	}
	return o, cmp.Or(errs[:]...)
}

func pictureSize(c *cli.Context) (width, height int, err error) {
	if !c.IsSet("size") {
		return 0, 0, nil
	}
	first, second, both := strings.Cut(strings.ToLower(c.String("size")), "x")
	if !both {
		second = first
	}
	width, widthErr := strconv.Atoi(first)
	height, heightErr := strconv.Atoi(second)
	if widthErr != nil || heightErr != nil || min(width, height) < 1 {
		return 0, 0, fault.Input.Errorf("--size %q is not a size in pixels such as 640x480 or 512", c.String("size"))
	}
	return width, height, nil
}

func viewAngle(c *cli.Context) (*preview.Angle, error) {
	if !c.IsSet("view") {
		return nil, nil
	}
	if degrees := commaNumbers(c.String("view")); len(degrees) == 2 {
		return &preview.Angle{Azimuth: degrees[0], Elevation: degrees[1]}, nil
	}
	return nil, fault.Input.Errorf("--view %q is not an azimuth and an elevation in degrees, such as 35,20", c.String("view"))
}

func colorFlag(c *cli.Context, flag string) (*preview.Color, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	text := c.String(flag)
	if rgb, err := hex.DecodeString(strings.TrimPrefix(text, "#")); err == nil && len(rgb) == 3 {
		return new(preview.SRGB(rgb[0], rgb[1], rgb[2])), nil
	}
	if channels := commaNumbers(text); len(channels) == 3 {
		return new(preview.Color(channels)), nil
	}
	return nil, fault.Input.Errorf("--%s %q is not a colour such as #ff8020 or 1,0.5,0.1", flag, text)
}

// commaNumbers returns nil unless all of a list are numbers.
func commaNumbers(list string) (numbers []float64) {
	for text := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}
