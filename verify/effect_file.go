package verify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/text"
)

// keyed is a table of TOML, or an object of JSON.
type keyed = map[string]any

// checkEffectFile holds the manifest's effect against the stored copy of its
// file. It has its own defaults, and compares plain values.
func checkEffectFile(bake *vat.Bake) error {
	data, err := os.ReadFile(filepath.Join(bake.Dir, bake.EffectFile))
	if err != nil {
		return err
	}
	var file, want, got keyed
	if err := toml.NewDecoder(text.NewReader(bytes.NewReader(data))).Decode(&file); err != nil {
		return fmt.Errorf("%s: %w", bake.EffectFile, err)
	}
	delete(file, "look")
	up := []int{0, 1, 0}
	fillIn(file, keyed{"duration": 2, "seed": 1})
	fillIn(file["emit"], keyed{"shape": "point", "direction": up, "speed": 0, "life": 1})
	emit, _ := file["emit"].(keyed)
	for _, key := range []string{"speed", "life"} {
		if _, isRange := emit[key].([]any); emit != nil && !isRange {
			emit[key] = []any{emit[key], emit[key]}
		}
	}
	forces, _ := file["forces"].(keyed)
	fillIn(forces["turbulence"], keyed{"size": 1})
	fillIn(forces["vortex"], keyed{"axis": up, "radius": 1})
	fillIn(forces["attractor"], keyed{"radius": 1})
	if err := cmp.Or(throughJSON(file, &want), throughJSON(bake.Effect, &got)); err != nil {
		return fmt.Errorf("%s: %w", bake.EffectFile, err)
	}
	for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got)))) {
		if stored, given := withoutZeros(got[key]), withoutZeros(want[key]); !reflect.DeepEqual(stored, given) {
			return fmt.Errorf("its effect.%s is %v, and %s gives %v", key, stored, bake.EffectFile, given)
		}
	}
	return nil
}

func fillIn(value any, defaults keyed) {
	given, _ := value.(keyed)
	for key := range defaults {
		if given != nil && given[key] == nil {
			given[key] = defaults[key]
		}
	}
}

func throughJSON(from any, to *keyed) error {
	data, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(data, to))
}

// withoutZeros makes a zero, which a manifest may leave out, the same as no value.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case keyed:
		kept := keyed{}
		for key, member := range value {
			if member = withoutZeros(member); member != nil {
				kept[key] = member
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i := range value {
			kept[i] = withoutZeros(value[i])
		}
		if slices.ContainsFunc(kept, func(item any) bool { return item != nil }) {
			return kept
		}
	default:
		if value != 0.0 && value != false && value != "" {
			return value
		}
	}
	return nil
}
