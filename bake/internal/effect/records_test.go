package effect

import (
	"testing"

	"github.com/vatbake/vatbake/internal/wgsltest"
	"github.com/vatbake/vatbake/verify"
)

func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	wgsltest.ExpectLayouts(t, map[string]any{"Effect": effectRecord{}, "Solid": solidRecord{}, "EffectSlot": verify.EffectSlot{}})
}
