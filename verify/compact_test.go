package verify

import (
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/testenv"
)

// The bakes in testdata/v2 are never made again: later releases must open them.
func TestVersion2BakesStillVerify(t *testing.T) {
	for requirement, name := range map[string]string{"compact": "rig", "rig": "rig", "topology": "strip", "points": "spray"} {
		path := testenv.Path(t, "testdata", "v2", requirement, name+vat.ManifestSuffix)
		if bake, err := vat.Open(path); err != nil || bake.Version != 2 || !slices.Equal(bake.Requires, []string{requirement}) {
			t.Fatalf("got %+v, %v", bake, err)
		}
		if report, err := Stored(t.Context(), path, StoredOptions{}); err != nil || !report.Passed || report.Checked == 0 {
			t.Errorf("got %+v, %v", report, err)
		}
	}
}
