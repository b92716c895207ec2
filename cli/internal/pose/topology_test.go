package pose

import (
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

func TestATopologyIsPosedAtItsNearestFrame(t *testing.T) {
	// Its frames are a second apart: a quad, nothing, and two quads.
	for time, triangles := range map[float64]int{0.4: 2, 0.6: 0, 1.6: 4} {
		report, err := Write(t.Context(), testenv.Path(t, "testdata", "v2", "topology"), Options{Output: filepath.Join(t.TempDir(), "a.obj"), Time: time})
		if err != nil || report.Triangles != triangles || report.Normals != (triangles > 0) {
			t.Errorf("at %g s: got %+v, %v", time, report, err)
		}
	}
}
