package scene

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// fuzzCache holds a reader to this: objects that keep the contract, or a clear refusal.
func fuzzCache(f *testing.F, name, pattern string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	folder := f.TempDir()
	gltftest.Write(f, folder, "a.obj", []byte("mtllib a.mtl\nv 0 0 0\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const frames = 8
		gltftest.Write(t, folder, name, data)
		path := filepath.Join(folder, pattern)
		switch cache, _, err := spreadCache(t, path, folder, frames); {
		case err != nil:
			wantBadInput(t, err, path)
		case cache.Frames < 1 || cache.Times != nil && (len(cache.Times) != cache.Frames || !slices.IsSorted(cache.Times)):
			t.Errorf("%d frames at %v", cache.Frames, cache.Times)
		}
	})
}

func FuzzAlembic(f *testing.F) {
	var seeds [][]byte
	for _, name := range append([]string{"extras"}, alembicFixtures...) {
		seeds = append(seeds, alembicFixture(f, name+".abc"))
	}
	fuzzCache(f, "a.abc", "a.abc", seeds...)
}

func FuzzOBJ(f *testing.F) {
	fuzzCache(f, "a.obj", "a.obj", paintedTriangle.OBJ(), []byte(strings.Repeat("o a\nusemtl b\nv 0 0 0\nv 1 \\\n0 0\nv 0 1 0\nvt 0\nf -1/1 -2 -3//\n", 2)))
}

func FuzzMTL(f *testing.F) {
	fuzzCache(f, "a.mtl", "a.obj", []byte("newmtl a\nKd 1 0 0\nd 0.5\nTr 1\nmap_Kd -s 1 1 a.png\n"))
}

func FuzzPLY(f *testing.F) {
	cloud := cachetest.Frame{Positions: []float32{1, 2, 3}, IDs: []uint32{1}, Sizes: []float32{1}}
	fuzzCache(f, "a.ply", "a.ply", paintedTriangle.PLY(nil), paintedTriangle.PLY(binary.BigEndian), sheetPLY(0), cloud.PLY(binary.LittleEndian),
		[]byte(plyText(plyCorners+"|list uchar float texcoord|uchar r|uchar g|uchar b", "0 0 0", "1 0 0", "0 1 0", "3 0 1 2 6 0 0 1 0 1 1 9 9 9")))
}

func FuzzPC2(f *testing.F) {
	fuzzCache(f, "a.pc2", "a.pc2", cachetest.PC2(1, 1, []float32{1, 2, 3}, []float32{4, 5, 6}))
}

func FuzzMDD(f *testing.F) {
	fuzzCache(f, "a.mdd", "a.mdd", cachetest.MDD([]float32{0, 1}, []float32{1, 2, 3}, []float32{4, 5, 6}))
}

func FuzzGLBFrame(f *testing.F) { fuzzCache(f, "a1.glb", "a#.glb", gltftest.Rig().GLB()) }
