package fbx

import (
	"math"
	"strings"
)

// The creators whose files need rules of their own.
const (
	blender = "Blender"
	assimp  = "Open Asset Import Library"
)

func (d *document) madeBy(creator string) bool {
	return strings.HasPrefix(d.root.child("FBXHeaderExtension").child("Creator").text(0), creator)
}

// assimpTicks returns how many of a take's apparent seconds make a real one. assimp writes
// key times in the frames or milliseconds of its source, and a take's end in whole seconds.
func (r *reader) assimpTicks(t *take, lastKey float64) float64 {
	for _, ticks := range []float64{1, r.rate, 1000} {
		if math.Abs(lastKey/ticks-t.stop) < 1 {
			return ticks
		}
	}
	return 1
}

func (r *reader) warnOfAssimpUnits() {
	if r.madeBy(assimp) && r.metres == 0.01 {
		r.Warnf("GlobalSettings: assimp states centimetres unless it is told otherwise, so a model in metres bakes 100 times too small; " +
			"if so, bake the file that assimp converted")
	}
}
