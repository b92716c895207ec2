package verify

import (
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/testenv"
)

// The bake in testdata/v2/compact is never made again: later releases must open it.
func TestCompactBakeStillVerifies(t *testing.T) {
	path := testenv.Path(t, "testdata", "v2", "compact", "rig"+vat.ManifestSuffix)
	if bake, err := vat.Open(path); err != nil || bake.Version != 2 || !slices.Equal(bake.Requires, []string{"compact"}) {
		t.Fatalf("got %+v, %v", bake, err)
	}
	if report, err := Stored(t.Context(), path, StoredOptions{}); err != nil || !report.Passed || report.Checked == 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}
