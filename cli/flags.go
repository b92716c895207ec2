package cli

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/players"
)

// The groups of flags in the help text.
const (
	sourceGroup  = "What to bake:"
	storageGroup = "How to store it:"
	runGroup     = "How to run:"
)

func outputFlag() cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "`DIR` for the files (required)"}
}

func requireOutput(c *cli.Context) (string, error) {
	if c.String("output") == "" {
		return "", fault.Input.Errorf("%s needs a folder for its files: add -o DIR", c.Command.Name)
	}
	return c.String("output"), nil
}

func rootFlag() cli.Flag {
	return &cli.StringFlag{Name: "root", Usage: "read no source outside `DIR`, for untrusted models"}
}

// runFlags are shared by the commands that bake.
func runFlags() []cli.Flag {
	return []cli.Flag{
		adapterFlag(), jsonFlag(),
		&cli.StringFlag{Name: "verify", Category: runGroup, Value: "auto", Usage: "`HOW` much to check against the CPU reference: auto, full or off"},
		&cli.StringFlag{Name: "workgroup", Category: runGroup, Usage: "`SHAPE` of the main kernel: 256, 16x16, or 16x16/8 for 8 frames an invocation"},
		&cli.BoolFlag{Name: "timings", Category: runGroup, Usage: "print where the time went"},
	}
}

// storageFlags are shared by meshes and particles; storageOptions reads them.
func storageFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "position", Category: storageGroup, Usage: "`ENCODING`: f16 (default), f32, unorm16, unorm8, split16 or f32bytes"},
		&cli.BoolFlag{Name: "absolute", Category: storageGroup, Usage: "store positions, not offsets from the mesh"},
		&cli.StringFlag{Name: "range", Category: storageGroup, Usage: "`KIND` of range: axis (default), or uniform for one whole-number min and max"},
		&cli.StringFlag{Name: "container", Category: storageGroup, Usage: "file `TYPE` of the positions: exr, png or ktx2"},
		&cli.StringFlag{Name: "compress", Category: storageGroup, Usage: "lossless `LEVEL`: none, fast (default) or best"},
		&cli.IntFlag{Name: "max-size", Category: storageGroup, DefaultText: "8192", Usage: "most `TEXELS` on a side"},
		&cli.BoolFlag{Name: "pow2", Category: storageGroup, Usage: "pad sides to powers of two"},
		&cli.StringFlag{Name: "engine", Category: storageGroup, Usage: "also write a player for `NAME`: " + strings.Join(players.Engines(), ", ")},
	}
}

func storageOptions(c *cli.Context) (vat.Options, error) {
	word := func(flag string) string { return strings.ToLower(c.String(flag)) }
	options := vat.Options{
		Position: vat.Encoding(word("position")), Absolute: c.Bool("absolute"), Range: word("range"),
		Container: word("container"), Compress: word("compress"), MaxSize: c.Int("max-size"), Pow2: c.Bool("pow2"),
		Engine: word("engine"),
	}
	if c.IsSet("max-size") && options.MaxSize < 1 {
		return options, fault.Input.Errorf("--max-size must be at least 1")
	}
	return options, nil
}

// meshFlags are shared by bake and inspect; meshOptions reads them.
func meshFlags() []cli.Flag {
	list := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Category: sourceGroup, KeepSpace: true, Usage: usage}
	}
	return append(storageFlags(), rootFlag(),
		&cli.StringFlag{Name: "fps", Category: sourceGroup, DefaultText: "30", Usage: "frames a second, or source for each clip's own key `RATE`"},
		list("clip", "bake only this `CLIP`, by name or index"),
		list("animations", "add the clips of another `FILE`, matched by node name"),
		&cli.StringFlag{Name: "scene", Category: sourceGroup, Usage: "`SCENE` by name or index"},
		list("node", "bake only the meshes at or under this `NODE`, by name or index"),
		list("exclude-node", "leave out the meshes at or under this `NODE`"),
		&cli.StringFlag{Name: "mode", Category: storageGroup, Usage: "`WHAT` to store for each frame: vertex (default) or bone"},
		&cli.StringFlag{Name: "normal", Category: storageGroup, Usage: "`ENCODING`: xyz8 (default), f16, oct8, xy8, ag8 or none"},
		&cli.BoolFlag{Name: "tangents", Category: storageGroup, DefaultText: "on with a normal map", Usage: "bake tangents; --tangents=false never does"},
		&cli.StringFlag{Name: "spare", Category: storageGroup, Usage: "put an `ATTRIBUTE` such as COLOR_0.r or _AO in the free channel of oct8 or xy8"},
	)
}

func budgetFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "max-error", Category: storageGroup, Usage: "pick the smallest bake within this `DISTANCE` of the true motion, such as 0.5mm"},
		&cli.StringFlag{Name: "max-bytes", Category: storageGroup, Usage: "pick the most accurate bake whose textures fit this `SIZE`, such as 4MiB"},
	}
}

func meshOptions(c *cli.Context) (vat.Options, error) {
	o, storageErr := storageOptions(c)
	o.Clips, o.Animations = c.StringSlice("clip"), c.StringSlice("animations")
	o.Scene, o.Nodes, o.ExcludeNodes = c.String("scene"), c.StringSlice("node"), c.StringSlice("exclude-node")
	o.Mode, o.Normal = vat.Kind(strings.ToLower(c.String("mode"))), vat.Encoding(strings.ToLower(c.String("normal")))
	o.Spare = c.String("spare")
	if c.IsSet("tangents") {
		o.Tangents = new(c.Bool("tangents"))
	}
	maxError, errorErr := quantity(c, "max-error", lengthUnits, "a distance such as 0.5mm, in um, mm, cm or m")
	maxBytes, bytesErr := quantity(c, "max-bytes", sizeUnits, "a size such as 4MiB, in B, kB, KiB, MB, MiB, GB or GiB")
	const mostBytes = 1 << 60
	o.MaxError, o.MaxBytes = maxError, int64(math.Ceil(min(maxBytes, mostBytes)))
	if strings.EqualFold(c.String("fps"), "source") {
		o.FPS = vat.SourceRate
		return o, cmp.Or(storageErr, errorErr, bytesErr)
	}
	fps, fpsErr := quantity(c, "fps", map[string]float64{"": 1}, "a number above 0, or `source`")
	o.FPS = vat.FrameRate(fps)
	return o, cmp.Or(storageErr, errorErr, bytesErr, fpsErr)
}

var (
	// A distance needs its unit: 0.5 could as well be millimetres as metres.
	lengthUnits = map[string]float64{"um": 1e-6, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1}
	sizeUnits   = map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}
	quantitySyntax = regexp.MustCompile(`^([0-9.]+(?:e[-+]?[0-9]+)?) ?(.*)$`)
)

// quantity reads a positive number with a unit. A flag that was not given is 0.
func quantity(c *cli.Context, flag string, units map[string]float64, expected string) (float64, error) {
	if !c.IsSet(flag) {
		return 0, nil
	}
	if match := quantitySyntax.FindStringSubmatch(strings.ToLower(c.String(flag))); match != nil {
		if number, err := strconv.ParseFloat(match[1], 64); err == nil && number*units[match[2]] > 0 {
			return number * units[match[2]], nil
		}
	}
	return 0, fault.Input.Errorf("--%s %q is not %s", flag, c.String(flag), expected)
}

// secondsFlag reads a time of 0 or more, as plain seconds or with a unit. A flag
// with no default that was not given is 0.
func secondsFlag(c *cli.Context, flag string) (float64, error) {
	text := strings.ToLower(c.String(flag))
	if text == "" && !c.IsSet(flag) {
		return 0, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 0 && !math.IsInf(number, 0) {
		return number, nil
	}
	if duration, err := time.ParseDuration(text); err == nil && duration >= 0 {
		return duration.Seconds(), nil
	}
	return 0, fault.Input.Errorf("--%s %q is not a time of 0 or more, such as 0.5 (seconds), 0.5s, 500ms or 2m", flag, c.String(flag))
}
