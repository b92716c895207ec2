package bake

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
)

func TestCompactBakesAreSmallerAndKeepTheirBudget(t *testing.T) {
	for name, options := range map[string]vat.Options{
		"vertex":   {Position: vat.Unorm16, Tangents: new(true)},
		"absolute": {Absolute: true, MaxSize: 100},
		"bone":     {Mode: vat.KindBone},
		// The default grid alone would be off by more than this.
		"tight budget": {Mode: vat.KindBone, MaxError: 4e-5},
	} {
		t.Run(name, func(t *testing.T) {
			model, sizes := ballModel().Save(t), map[string]int64{}
			for _, level := range []string{"none", "fast", "best"} {
				options.Engine, options.Compress = "webgpu", level
				report, stored := bakeModel(t, nil, model, options)
				if compact := level != "none"; stored.Options.Compact() != compact || (stored.Version == vat.RequiringVersion) != compact {
					t.Errorf("%s: got version %d and %+v", level, stored.Version, stored.Options)
				}
				if b := report.Budget; b != nil && (!b.Met || float64(b.ErrorMM) > b.MaxErrorMM) {
					t.Errorf("%s: got %+v", level, b)
				}
				for file := range stored.Checksums {
					info, err := os.Stat(filepath.Join(stored.Dir, file))
					must(t, err)
					sizes[level] += info.Size()
				}
			}
			if sizes["best"] > sizes["fast"] || sizes["fast"] > sizes["none"]*2/3 {
				t.Errorf("got the sizes %v", sizes)
			}
		})
	}
}
