package scene

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func sheetAt(height int) cachetest.Frame {
	return cachetest.Grid(3, 2, func(_, _ float32) float32 { return float32(height) })
}

func sheetOBJ(number int) []byte { return sheetAt(number).OBJ() }
func sheetPLY(number int) []byte { return sheetAt(number).PLY(binary.LittleEndian) }

func TestIsCache(t *testing.T) {
	for path, want := range map[string]bool{
		"a.abc": true, "a.OBJ": true, "a.Ply": true, "a.pc2": true, "a.mdd": true, "a_##.glb": true, "a%d.glb": true, "*.glb": true,
		"a.glb": false, "a.fbx": false, "take#2/a.glb": false, "100%.glb": false, cachetest.Write(t, "take#2.glb", nil): false,
	} {
		if IsCache(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestSequencesGoByNumber(t *testing.T) {
	for _, c := range []struct {
		name, pattern string
		first         int
	}{
		{"flag_%04d.obj", "flag_####.obj", 1}, {"flag_%04d.obj", "flag_%04d.obj", 9998}, {"flag_%d.obj", "flag_#.obj", 8},
		{"flag_%d.obj", "flag_*.obj", 98}, {"v2_flag.%d.lod.obj", "*.obj", 8}, {"flag_%03d.OBJ", "flag_###.obj", 0},
		{"flag_%04d.obj", "flag_####.obj", -2}, {"flag-%d.obj", "flag*.obj", 8}, {"take#1_%d.obj", "take#1_#.obj", 1},
		{"[a]%d_v2.obj", "[a]*_v2.obj", 8},
	} {
		folder := filepath.Dir(cachetest.Sequence(t, c.name, c.first, c.first+3, sheetOBJ))
		for _, other := range []string{"flag_rest.obj", "._flag_0001.obj", "flag_0001.mtl"} {
			gltftest.Write(t, folder, other, nil)
		}
		path := filepath.Join(folder, c.pattern)
		cache, frames := mustSpread(t, path)
		if cache.FirstNumber != c.first || len(frames) != 4 || cache.Times != nil || !slices.Equal(cache.Files, cacheFiles(new(source.Disk), path)) {
			t.Fatalf("%v: %+v", c, cache)
		}
		for i, frame := range frames {
			wantNear(t, c.pattern, frame[0].Positions[:3], 0, 0, float64(c.first+i))
		}
	}
}

func TestSequenceFaults(t *testing.T) {
	sheet := sheetOBJ(0)
	for words, c := range map[string]struct {
		name string
		data []byte
	}{
		"frame 5 (flag_05.obj) is missing; export":     {"flag_06.obj", sheet},
		"frame 5 |with 3 more before frame 9":          {"flag_09.obj", sheet},
		"flag_02.obj and flag_2.obj are both frame 2":  {"flag_2.obj", sheet},
		"flag_01.obj and pole_01.obj|two sequences":    {"pole_01.obj", sheet},
		"flag_03.obj: frame 3|truncated|within line 7": {"flag_03.obj", sheet[:strings.Index(string(sheet), "\nf")]},
		"flag_01.obj: frame 1|truncated|within line 9": {"flag_01.obj", sheet[:len(sheet)-3]},
		"flag_04.obj: frame 4|truncated|no faces":      {"flag_04.obj", sheet[:strings.Index(string(sheet), "\nf")+1]},
		"flag_03.obj: frame 3|git lfs pull":            {"flag_03.obj", []byte(source.LFSPrefix + "\n")},
	} {
		folder := filepath.Dir(cachetest.Sequence(t, "flag_%02d.obj", 1, 4, sheetOBJ))
		gltftest.Write(t, folder, c.name, c.data)
		wantUnread(t, filepath.Join(folder, "*.obj"), strings.Split(words, "|")...)
	}
	for name, words := range map[string]string{
		"a_#.obj": "no file matches", "gone/a_#.obj": "no such file", "a.ply": "no such file", "a_#.abc": "make a sequence", "a.glb": "not a cache",
	} {
		wantUnread(t, filepath.Join(t.TempDir(), name), words)
	}
}

func TestSequencesHaveEmptyFramesAndLastingNames(t *testing.T) {
	cache, frames := mustSpread(t, cachetest.Sequence(t, "%d.obj", 0, 4, func(number int) []byte {
		if number%2 == 0 {
			return []byte(strings.Repeat("# nothing\n", number))
		}
		return append(fmt.Appendf(nil, "o fluid_%d\n", number), sheetOBJ(number)...)
	}))
	wantWords(t, fmt.Sprint(cache.Warnings), "0.obj: a file of no bytes")
	if shown := slices.Concat(frames...); len(shown) != 2 || frames[1][0].Name != "fluid_1" || frames[3][0].Name != "fluid_1" {
		t.Errorf("%+v", frames)
	}
}

func TestCachesKeepToTheRoot(t *testing.T) {
	root := t.TempDir()
	for _, outside := range []string{
		cachetest.Sequence(t, "%d.ply", 1, 2, sheetPLY), cachetest.Write(t, "a.obj", sheetOBJ(0)),
		cachetest.Write(t, "a.pc2", cachetest.PC2(0, 1, sheetAt(0).Positions)), cachetest.Write(t, "a.abc", alembicFixture(t, "fluid.abc")),
		cachetest.Sequence(t, "%d.glb", 1, 2, func(int) []byte { return gltftest.Rig().GLB() }),
	} {
		_, _, err := spreadCache(t, outside, root, 2)
		wantBadInput(t, err, outside, "outside ‹root›")
		if _, _, err := spreadCache(t, outside, filepath.Dir(outside), 2); err != nil {
			t.Error(err)
		}
	}
	path := cachetest.Sequence(t, "%d.ply", 1, 2, sheetPLY)
	if err := os.Symlink(cachetest.Write(t, "a.ply", sheetPLY(3)), fmt.Sprintf(path, 3)); err != nil {
		t.Skip(err)
	}
	_, _, err := spreadCache(t, path, filepath.Dir(path), 3)
	wantBadInput(t, err, path, "frame 3", "outside ‹root›")
}

func TestFramesAreReadAtOnceAndOwned(t *testing.T) {
	for _, path := range []string{
		cachetest.Sequence(t, "%d.ply", 1, 4, sheetPLY), cachetest.Sequence(t, "%d.obj", 1, 4, sheetOBJ), "testdata/alembic/hierarchy.abc",
	} {
		cache, want := mustSpread(t, path)
		var readers sync.WaitGroup
		for i := range 16 {
			readers.Go(func() {
				objects, _ := cache.Read(i % 4)
				var got []spread
				for _, object := range objects {
					s, _ := spreadOut(object)
					s.Positions, got = nil, append(got, s)
				}
				if len(got) != len(want[i%4]) {
					t.Errorf("%s: %d objects", path, len(got))
					return
				}
				for j := range got {
					wantSpread(t, got[j], want[i%4][j])
					clear(got[j].Positions)
					clear(got[j].Corners)
				}
			})
		}
		readers.Wait()
	}
}

func TestPointCaches(t *testing.T) {
	a, b := sheetAt(1).Positions, sheetAt(2).Positions
	pc2, mdd := cachetest.PC2(9.5, 0.5, a, b), cachetest.MDD([]float32{0.25, 1}, a, b)
	littleMDD := slices.Clone(mdd)
	for word := range slices.Chunk(littleMDD, 4) {
		slices.Reverse(word)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a.pc2": {pc2, "[] 9.5 0.5 0"}, "long.PC2": {append(slices.Clone(pc2), 0), "[] 9.5 0.5 1"},
		"a.mdd": {mdd, "[0.25 1] 0 0 0"}, "little.mdd": {littleMDD, "[0.25 1] 0 0 0"},
		"timeless.mdd": {cachetest.MDD([]float32{0, 0}, a, b), "[] 0 0 1"},
	} {
		cache, frames := mustSpread(t, cachetest.Write(t, name, c.data))
		if got := fmt.Sprint(cache.Times, cache.Start, cache.Step, len(cache.Warnings)); got != c.want {
			t.Errorf("%s: times, start, step and warnings are %s, want %s", name, got, c.want)
		}
		wantSpreads(t, slices.Concat(frames...), spread{Positions: a}, spread{Positions: b})
	}
	for words, data := range map[string][]byte{
		"a.pc2|truncated|in frame 11|1 of its 2": pc2[:len(pc2)-1],
		"a.mdd|truncated|in frame 0|0 of its 2":  mdd[:20],
		"a.mdd|truncated|before the first":       mdd[:9],
		"a.pc2|not a PC2 file":                   mdd,
		"a.mdd|not an MDD file":                  pc2,
		"a.pc2|every 0 frames":                   cachetest.PC2(0, 0, a),
		"a.pc2|2147483647 points|limit":          slices.Concat(pc2[:16], []byte{255, 255, 255, 127}, pc2[20:]),
	} {
		wantUnread(t, cachetest.Write(t, words[:5], data), strings.Split(words, "|")...)
	}
}

func TestGLBSequence(t *testing.T) {
	frame := func(number int) []byte {
		f := gltftest.New()
		if number == 1 {
			f.Node(object{"name": "empty"})
			return f.GLB()
		}
		primitive := object{"material": f.Add("materials", object{"name": "cloth", "doubleSided": true}), "attributes": object{
			"POSITION": f.Positions(0, 0, 0, 1, 0, 0, 0, 1, 0), "NORMAL": f.Floats("VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1),
			"TEXCOORD_0": f.Floats("VEC2", 0, 0, 1, 0, 0, 0.25), "COLOR_0": f.Floats("VEC3", 1, 0, 0, 0, 0.5, 0, 0, 0, 1)}}
		f.Draw(object{"name": fmt.Sprint("flag", number), "translation": []int{0, 0, number}, "scale": []int{-2, 1, 1}}, primitive)
		f.Draw(object{"name": "gone", "scale": []int{0, 0, 0}}, primitive)
		return f.GLB()
	}
	path := cachetest.Sequence(t, "flag%d.glb", 1, 4, frame)
	cache, frames := mustSpread(t, path)
	if len(frames[0]) != 0 || cache.Materials["cloth"].Fields["doubleSided"] != true || frames[1][0].topology != frames[3][0].topology {
		t.Errorf("%+v: %+v", cache, frames)
	}
	wantSpreads(t, frames[3], spread{Name: "flag2", Positions: []float32{0, 0, 4, -2, 0, 4, 0, 1, 4}, Sides: []uint32{3}, Corners: []uint32{0, 2, 1},
		UVs: []float32{0, 0, 0, 0.25, 1, 0}, Normals: []float32{0, 0, 1, 0, 0, 1, 0, 0, 1}, Colors: []float32{1, 0, 0, 1, 0, 0, 1, 1, 0, 0.5, 0, 1},
		Materials: []string{"cloth"}})
	gltftest.Write(t, filepath.Dir(path), "flag3.glb", frame(3)[:100])
	wantUnread(t, path, "flag3.glb: frame 3")
}

// farthest is the most that any point of one list lies from the nearest of the other.
func farthest(points, others []float32) (most float64) {
	for i := range len(points) / 3 {
		nearest := math.Inf(1)
		for j := range len(others) / 3 {
			nearest = min(nearest, vectorAt(points, 3, i).minus(vectorAt(others, 3, j)).length())
		}
		most = max(most, nearest)
	}
	return most
}

// Each exporter wrote the same motion in several formats.
func TestPublicCachesAgree(t *testing.T) {
	_, pc2 := mustSpread(t, publicCache(t, "cache/derived/wiggle.pc2"))
	timed, mdd := mustSpread(t, publicCache(t, "cache/derived/wiggle.mdd"))
	_, ply := mustSpread(t, publicCache(t, "cache/derived/ply_sequence/wiggle_####.ply"))
	if len(pc2) != 20 || len(mdd) != 20 || len(ply) != 20 {
		t.Fatal(len(pc2), len(mdd), len(ply))
	}
	for i := range pc2 {
		wantSpreads(t, mdd[i], pc2[i]...)
		wantNear(t, "time", timed.Times[i:i+1], float64(i)/24)
		if apart := max(farthest(ply[i][0].Positions, pc2[i][0].Positions), farthest(pc2[i][0].Positions, ply[i][0].Positions)); apart > 1e-6 {
			t.Errorf("frame %d of the PLY files is %g from the PC2", i, apart)
		}
	}
	box, samples := mustSpread(t, publicCache(t, "cache/max_cache_box_7500_binary_fpc/max_cache_box.pc2"))
	for _, number := range []int{44, 48} {
		_, frames := mustSpread(t, publicCache(t, fmt.Sprintf("cache/max_cache_box_%d.obj", number)))
		want := radii(frames[0][0].Positions)
		for i, sample := range samples {
			const fourDecimals = 1e-4
			same := slices.EqualFunc(radii(sample[0].Positions), want, func(a, b float64) bool { return math.Abs(a-b) < fourDecimals })
			if frame := box.Start + float64(i)*box.Step; same != (frame == float64(number)) {
				t.Errorf("frame %v of the PC2 matches the OBJ of frame %d: %v", frame, number, same)
			}
		}
	}
}

// radii describes a shape whatever its place, size and order of points.
func radii(points []float32) (sorted []float64) {
	var middle vector
	for i := range len(points) / 3 {
		middle = middle.plus(vectorAt(points, 3, i).times(3 / float64(len(points))))
	}
	for i := range len(points) / 3 {
		sorted = append(sorted, vectorAt(points, 3, i).minus(middle).length())
	}
	slices.Sort(sorted)
	for i := range sorted {
		sorted[i] /= sorted[len(sorted)-1]
	}
	return sorted
}
