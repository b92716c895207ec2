package particles

import (
	"testing"

	"github.com/vatbake/vatbake/internal/wgsltest"
	"github.com/vatbake/vatbake/verify"
)

func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	wgsltest.ExpectLayouts(t, map[string]any{
		"Flow": flowRecord{}, "ParticleChunk": particleChunkRecord{}, "ParticleFrame": particleFrameRecord{}, "Particle": verify.Particle{},
	})
}
