package points

import (
	"testing"

	"github.com/vatbake/vatbake/internal/wgsltest"
)

func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	wgsltest.ExpectLayouts(t, map[string]any{"PointFrame": frameRecord{}, "Slot": slotRecord{}})
}
