package verify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/sprites"
	"github.com/vatbake/vatbake/internal/text"
)

// checkLook holds the manifest's look against the stored copy of the effect's
// file. It has its own defaults, and compares plain values key by key.
func checkLook(bake *vat.Bake) error {
	data, err := os.ReadFile(filepath.Join(bake.Dir, bake.EffectFile))
	if err != nil {
		return err
	}
	var file struct{ Look map[string]any }
	if err := toml.NewDecoder(text.NewReader(bytes.NewReader(data))).Decode(&file); err != nil {
		return fmt.Errorf("%s: %w", bake.EffectFile, err)
	}
	given := map[string]any{
		"blend": "add", "size": 0.05, "vary": 0, "color": "#ffffff", "brightness": 1, "opacity": 1,
		"spin": 0, "stretch": 0, "sprite": "disc", "flipbook": []int{1, 1},
	}
	maps.Copy(given, file.Look)
	want, err := plainLists(given)
	if err != nil {
		return fmt.Errorf("%s: %w", bake.EffectFile, err)
	}
	got, err := plainLists(bake.Look)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !reflect.DeepEqual(got[key], want[key]) {
			return fmt.Errorf("its look.%s is %v, and %s gives %v", key, got[key], bake.EffectFile, want[key])
		}
	}
	return checkSprite(bake)
}

// plainLists returns a table's values as JSON has them, each as a list.
func plainLists(table any) (values map[string]any, _ error) {
	data, err := json.Marshal(table)
	if err == nil {
		err = json.Unmarshal(data, &values)
	}
	for key, value := range values {
		if _, isList := value.([]any); !isList {
			values[key] = []any{value}
		}
	}
	return values, err
}

func checkSprite(bake *vat.Bake) error {
	stored, err := os.ReadFile(filepath.Join(bake.Dir, bake.Sprite))
	if err != nil {
		return err
	}
	if builtIn := sprites.PNG(bake.Look.Sprite); builtIn != nil && !bytes.Equal(stored, builtIn) {
		return fmt.Errorf("%s is not the sprite %q", bake.Sprite, bake.Look.Sprite)
	}
	size, err := png.DecodeConfig(bytes.NewReader(stored))
	switch cells := bake.Look.Flipbook; {
	case err != nil:
	case max(size.Width, size.Height) > sprites.LongestSide:
		err = fmt.Errorf("it is over %d pixels a side", sprites.LongestSide)
	case size.Width%cells[0] != 0 || size.Height%cells[1] != 0:
		err = fmt.Errorf("its %dx%d pixels do not divide into %dx%d cells", size.Width, size.Height, cells[0], cells[1])
	default:
		_, err = png.Decode(bytes.NewReader(stored))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", bake.Sprite, err)
	}
	return nil
}
