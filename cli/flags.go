package cli

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/fault"
)

// group is a heading of flags in the help text.
type group string

const (
	general      group = ""
	sourceGroup  group = "What to bake:"
	cacheGroup   group = "Caches and sequences:"
	gameGroup    group = "What a game needs:"
	storageGroup group = "How to store it:"
	runGroup     group = "How to run:"
)

// flag returns a flag that fills a field of a command's options. The field's type
// decides how it is read. What it holds by now is the default, which the help
// text shows unless it is given words for it.
func (g group) flag(field any, name, usage string, defaultWords ...string) cli.Flag {
	category, shown := string(g), strings.Join(defaultWords, "")
	switch field := field.(type) {
	case *bool:
		return &cli.BoolFlag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field}
	case *string:
		return &cli.StringFlag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field, Value: *field}
	case *int:
		return &cli.IntFlag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field, Value: *field}
	case *uint64:
		return &cli.Uint64Flag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field, Value: *field}
	case *float64:
		return &cli.Float64Flag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field, Value: *field}
	case *cli.StringSlice:
		return &cli.StringSliceFlag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: field, KeepSpace: true}
	case *typed:
		field.flag = name
	}
	value := field.(cli.Generic)
	if value.String() != "" {
		shown = strconv.Quote(value.String())
	}
	return &cli.GenericFlag{Name: name, Usage: usage, Category: category, DefaultText: shown, Destination: value}
}

func outputFlag(path *string, usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, Destination: path}
}

// word is one of a few choices, in which case does not matter.
type word string

func (w *word) String() string { return string(*w) }

func (w *word) Set(text string) error {
	*w = word(strings.ToLower(text))
	return nil
}

// typed is a value as the user typed it. It is read once the command runs, so
// that a mistake gets a message of its own, and its document under --json.
type typed struct {
	flag, text string
	given      bool
}

func (v *typed) String() string { return v.text }

func (v *typed) Set(text string) error {
	v.text, v.given = text, true
	return nil
}

// isNot refuses the value, unless none was given.
func (v *typed) isNot(expected string) error {
	if !v.given {
		return nil
	}
	return fault.Input.Errorf("--%s %q is not %s", v.flag, v.text, expected)
}

var (
	noUnit = map[string]float64{"": 1}
	// A distance needs its unit: 0.5 could as well be millimetres as metres.
	lengthUnits = map[string]float64{"um": 1e-6, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1}
	timeUnits   = map[string]float64{"": 1, "ms": 1e-3, "s": 1, "m": 60}
	sizeUnits   = map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}
	quantitySyntax = regexp.MustCompile(`^\+?([0-9.,_]+(?:e[-+]?[0-9]+)?) ?(.*)$`)
)

// amount reads a number of 0 or more, with one of the units. A flag with no
// default that was not given is 0.
func (v *typed) amount(units map[string]float64, expected string) (float64, error) {
	match := quantitySyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(v.text)))
	if match == nil || units[match[2]] == 0 {
		return 0, v.isNot(expected)
	}
	number, err := parseDecimal(match[1])
	if err != nil {
		return 0, fault.Input.Errorf("--%s %q %w", v.flag, v.text, err)
	}
	return number * units[match[2]], nil
}

// quantity is an amount above 0.
func (v *typed) quantity(units map[string]float64, expected string) (float64, error) {
	number, err := v.amount(units, expected)
	if err == nil && number == 0 {
		err = v.isNot(expected)
	}
	return number, err
}

// seconds reads a time of 0 or more.
func (v *typed) seconds() (float64, error) {
	if duration, err := time.ParseDuration(strings.ToLower(v.text)); err == nil && duration >= 0 {
		return duration.Seconds(), nil
	}
	return v.amount(timeUnits, "a time of 0 or more, such as 0.5 (seconds), 0.5s, 500ms or 2m")
}

// sides reads WxH, or one side for both. It returns zeros unless both are above 0.
func (v *typed) sides() (width, height int) {
	first, second, both := strings.Cut(strings.ToLower(v.text), "x")
	if !both {
		second = first
	}
	width, widthErr := parseWhole(first)
	height, heightErr := parseWhole(second)
	if widthErr != nil || heightErr != nil || min(width, height) < 1 {
		return 0, 0
	}
	return width, height
}

// duration cuts off at 30 years: ten times more would overflow.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 1e9) * float64(time.Second))
}

// numbers reads a list with commas. It returns nil unless all of it is numbers.
func (v *typed) numbers() (numbers []float64) {
	for text := range strings.SplitSeq(v.text, ",") {
		number, err := parseDecimal(text)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}
