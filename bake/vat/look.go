package vat

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/sprites"
)

// Look says how an effect's particles are drawn: the [look] table of its file,
// with the defaults filled in. docs/looks.md describes the keys.
type Look struct {
	// Blend is "add" or "alpha".
	Blend string `json:"blend" toml:"blend"`
	// Size is the width in metres.
	Size Keys[float64] `json:"size" toml:"size"`
	// Vary is the largest share of its size that a particle may lack.
	Vary float64 `json:"vary" toml:"vary"`
	// Color is sRGB, as "#rrggbb". Brightness multiplies its linear light.
	Color      Keys[string]  `json:"color" toml:"color"`
	Brightness Keys[float64] `json:"brightness" toml:"brightness"`
	Opacity    Keys[float64] `json:"opacity" toml:"opacity"`
	// Spin is the most degrees that a particle turns in its life, either way.
	Spin float64 `json:"spin" toml:"spin"`
	// Stretch lengthens a particle by its travel in this many seconds.
	Stretch float64 `json:"stretch" toml:"stretch"`
	// Sprite is "disc", "puff" or "star", or a PNG's path from the effect's file.
	Sprite string `json:"sprite" toml:"sprite"`
	// Flipbook is the PNG's columns and rows of cells, which play once in a life.
	Flipbook [2]int `json:"flipbook" toml:"flipbook"`
}

// Keys are values spread evenly over a life, from birth to death.
type Keys[T float64 | string] []T

// UnmarshalTOML takes a decoded list, or one value that holds for the whole life.
func (k *Keys[T]) UnmarshalTOML(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	*k = make(Keys[T], len(list))
	for i, item := range list {
		if whole, ok := item.(int64); ok {
			item = float64(whole)
		}
		key, ok := item.(T)
		if _, isNumber := any(key).(float64); !ok && isNumber {
			return fault.Input.Errorf("must be a number, or a list of them")
		} else if !ok {
			return fault.Input.Errorf(`must be a colour such as "#ff8020", or a list of them`)
		}
		(*k)[i] = key
	}
	return nil
}

// DefaultLook returns the look of an effect without a [look] table.
func DefaultLook() Look {
	return Look{
		Blend: "add", Size: Keys[float64]{0.05}, Color: Keys[string]{"#ffffff"}, Brightness: Keys[float64]{1},
		Opacity: Keys[float64]{1}, Sprite: "disc", Flipbook: [2]int{1, 1},
	}
}

var colorPattern = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)

// LinearColors returns the keys of a valid look's Color as linear light.
func (l *Look) LinearColors() [][3]float64 {
	colors := make([][3]float64, len(l.Color))
	for i, color := range l.Color {
		bytes, _ := hex.DecodeString(color[1:])
		for k, value := range bytes {
			encoded := float64(value) / math.MaxUint8
			if colors[i][k] = encoded / 12.92; encoded > 0.04045 {
				colors[i][k] = math.Pow((encoded+0.055)/1.055, 2.4)
			}
		}
	}
	return colors
}

func (m *Manifest) validateLook() error {
	switch {
	case (m.Look == nil) != (m.Sprite == "") || (m.Look == nil) != (m.EffectFile == ""):
		return errors.New("look, sprite and effectFile go together")
	case m.Look == nil:
		return nil
	case m.Kind != KindParticles || m.Textures.Size != nil:
		return errors.New("only a particle bake without textures.size can have a look")
	}
	return m.Look.Validate()
}

// Validate returns a *fault.Error whose Field is the key at fault, such as "look.size".
func (l *Look) Validate() error {
	const mostKeys, mostCells, largest, brightest, mostSpin, longest = 16, 64, 1e6, 1000, 36000, 10
	refuse := func(key string, wrong bool, format string, args ...any) error {
		if !wrong {
			return nil
		}
		return &fault.Error{Kind: fault.Input, Field: "look." + key, Err: fmt.Errorf("look."+key+" "+format, args...)}
	}
	within := func(key string, low, high float64, values ...float64) (err error) {
		for _, value := range values {
			err = cmp.Or(err, refuse(key, !(value >= low && value <= high), "is %v, and must be from %v to %v", value, low, high))
		}
		return err
	}
	counted := func(key string, count int) error {
		return refuse(key, count < 1 || count > mostKeys, "has %d values, and must have from 1 to %d", count, mostKeys)
	}
	builtIn := slices.Contains(sprites.Names, l.Sprite)
	var badColor error
	for _, color := range l.Color {
		badColor = cmp.Or(badColor, refuse("color", !colorPattern.MatchString(color), `is %q, and must be like "#ff8020"`, color))
	}
	return cmp.Or(
		refuse("blend", l.Blend != "add" && l.Blend != "alpha", `is %q, and must be "add" or "alpha"`, l.Blend),
		counted("size", len(l.Size)), within("size", 0, largest, l.Size...),
		refuse("size", !slices.ContainsFunc(l.Size, func(size float64) bool { return size >= 1/largest }), "is never above 0, so nothing would show"),
		within("vary", 0, 1, l.Vary),
		counted("color", len(l.Color)), badColor,
		counted("brightness", len(l.Brightness)), within("brightness", 0, brightest, l.Brightness...),
		counted("opacity", len(l.Opacity)), within("opacity", 0, 1, l.Opacity...),
		within("spin", 0, mostSpin, l.Spin), within("stretch", 0, longest, l.Stretch),
		refuse("spin", l.Spin > 0 && l.Stretch > 0, "cannot go with look.stretch, which turns a particle along its motion"),
		refuse("sprite", !builtIn && !strings.HasSuffix(strings.ToLower(l.Sprite), ".png"), "is %q, and must be a PNG file or one of %q", l.Sprite, sprites.Names),
		within("flipbook", 1, mostCells, float64(l.Flipbook[0]), float64(l.Flipbook[1])),
		refuse("flipbook", builtIn && l.Flipbook != [2]int{1, 1}, "needs a PNG file as look.sprite"),
	)
}
