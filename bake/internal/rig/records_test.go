package rig

import (
	"testing"

	"github.com/vatbake/vatbake/internal/wgsltest"
)

func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	wgsltest.ExpectLayouts(t, map[string]any{
		"RigSizes": sizesRecord{}, "RigGrid": gridRecord{}, "RigSlots": slotsRecord{}, "RigTiming": timingRecord{},
		"RigSpan": spanRecord{}, "RigJoint": jointRecord{}, "RigPull": pullRecord{},
	})
}
