package scene

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/cachetest"
)

var alembicFixtures = []string{"surfaces", "hierarchy", "fluid", "sparks", "rates"}

func alembicFixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "alembic", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// libraryObject is as testdata/alembic/read.cpp prints it.
type libraryObject struct {
	spread
	Between, Mirrored bool
}

// inOurTerms turns the winding and the UVs round.
func (o libraryObject) inOurTerms() spread {
	s, first := o.spread, 0
	for _, sides := range s.Sides {
		for i, j := first, first+int(sides)-1; i < j && !o.Mirrored; i, j = i+1, j-1 {
			s.Corners[i], s.Corners[j] = s.Corners[j], s.Corners[i]
			for width, values := range [][]float32{2: s.UVs, 3: s.Normals, 4: s.Colors} {
				for k := 0; k < width && values != nil; k++ {
					values[width*i+k], values[width*j+k] = values[width*j+k], values[width*i+k]
				}
			}
		}
		first += int(sides)
	}
	for i := 1; i < len(s.UVs); i += 2 {
		s.UVs[i] = 1 - s.UVs[i]
	}
	return s
}

func wantAsLibrary(t *testing.T, path string, printed []byte) {
	cache, frames := mustSpread(t, path)
	lines, compared := bytes.Split(bytes.TrimSpace(printed), []byte("\n")), 0
	if len(lines) != len(frames) {
		t.Fatalf("%d frames, want %d", len(frames), len(lines))
	}
	for frame, line := range lines {
		var want struct {
			Time    float64
			Objects []libraryObject
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if math.Abs(cache.Times[frame]-want.Time) > 1e-9 || len(frames[frame]) != len(want.Objects) {
			t.Fatalf("frame %d has %d objects at %v s, want %d at %v s", frame, len(frames[frame]), cache.Times[frame], len(want.Objects), want.Time)
		}
		for i, object := range want.Objects {
			if got := frames[frame][i]; object.Between { // the library does not interpolate
				object.Positions, object.Normals = got.Positions, nil
				frames[frame][i].Normals = nil
			} else {
				compared += len(got.Positions) / 3
			}
			wantSpread(t, frames[frame][i], object.inOurTerms())
		}
		if t.Failed() {
			t.Fatalf("in frame %d", frame)
		}
	}
	t.Logf("%d frames and %d points agree", len(frames), compared)
}

func TestAlembicAsTheLibraryReadsIt(t *testing.T) {
	for _, name := range alembicFixtures {
		t.Run(name, func(t *testing.T) {
			wantAsLibrary(t, filepath.Join("testdata", "alembic", name+".abc"), alembicFixture(t, name+".jsonl"))
		})
	}
}

func TestPublicAlembicAsTheLibraryReadsIt(t *testing.T) {
	wantUnread(t, publicCache(t, "abc/cube_hdf5.abc"), "HDF5", "Ogawa")
	reader := os.Getenv("VATBAKE_ALEMBIC_READER")
	if reader == "" {
		t.Skip("`make alembic` runs the rest")
	}
	paths, _ := filepath.Glob(publicCache(t, "abc/*.abc"))
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "hdf5") }) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			printed, err := exec.CommandContext(t.Context(), reader, path).Output()
			if err != nil {
				t.Fatal(err)
			}
			wantAsLibrary(t, path, printed)
		})
	}
}

func TestAlembicBetweenSamples(t *testing.T) {
	_, frames := mustSpread(t, "testdata/alembic/rates.abc")
	for frame, share := range []float64{0, 0.25, 0.5, 0.75, 1, 1} {
		bends, grows, cloud, blade := frames[frame][1], frames[frame][2], frames[frame][3], frames[frame][4]
		wantNear(t, "a point that is blended", bends.Positions[6:9], 1, 1, 8*share)
		length := math.Hypot(share, 1-share)
		wantNear(t, "its normal", bends.Normals[:3], share/length, 0, (1-share)/length)
		wantNear(t, "a point that is held", grows.Positions[6:9], 1, 1, 8*math.Floor(share))
		wantNear(t, "the point with id 2", cloud.Positions[3*slices.Index(cloud.IDs, 2):][:3], 1, 4*share, 0)
		sin, cos := math.Sincos((170 + 120*share) * math.Pi / 180)
		wantNear(t, "a point that is turned", blade.Positions[9:12], cos, sin, 0.5+4*share)
	}
}

// The generator's faces are clockwise from +Z, where its normals point.
func TestAlembicFacesAgreeWithTheirNormals(t *testing.T) {
	_, frames := mustSpread(t, "testdata/alembic/hierarchy.abc")
	for _, o := range frames[3] {
		wantFacingNormals(t, o)
	}
	if !slices.ContainsFunc(frames[3], func(o spread) bool { return o.Name == "/root/mirror/copy/hand" }) {
		t.Error("the mirrored instance is missing")
	}
}

func TestAlembicTopologyFollowsTheFaces(t *testing.T) {
	_, frames := mustSpread(t, "testdata/alembic/fluid.abc")
	objects := slices.Concat(frames...)
	for _, a := range objects {
		for _, b := range objects {
			if (a.topology == b.topology) != slices.Equal(a.Corners, b.Corners) {
				t.Errorf("%v has %x, and %v has %x", a.Corners, a.topology, b.Corners, b.topology)
			}
		}
	}
}

func TestAlembicAttributesByName(t *testing.T) {
	cache, frames := mustSpread(t, "testdata/alembic/extras.abc")
	wantSpread(t, frames[0][0], spread{Name: "/cloud", Positions: []float32{1, 2, 3, 4, 5, 6}, IDs: []uint64{7, 3},
		Sizes: []float32{3, 3}, Colors: []float32{1, 0.5, 0, 0.25, 0, 0.5, 1, 0.75}})
	wantNear(t, "UVs of points 3 and 2", frames[0][1].UVs[:4], 0.75, 0.75, 0.5, 0.75)
	if wantWords(t, fmt.Sprint(cache.Warnings), `colours of "/mislabelled"`); frames[0][1].Colors != nil || len(frames) != 1 {
		t.Errorf("%+v", frames)
	}
}

func TestAlembicWithAnyByteWrong(t *testing.T) {
	for _, name := range []string{"sparks.abc", "fluid.abc"} {
		data, refused := alembicFixture(t, name), 0
		path := cachetest.Write(t, name, data)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		for at := 0; err == nil && at < len(data); at++ {
			_, _ = file.WriteAt([]byte{data[at] ^ 0x84}, int64(at)) // a failure shows in the next
			if _, _, err := spreadCache(t, path, "", 4); err != nil {
				refused++
				wantBadInput(t, err, path)
			}
			_, err = file.WriteAt(data[at:at+1], int64(at))
		}
		if err = cmp.Or(err, file.Close()); err != nil || refused == 0 {
			t.Errorf("%s: %d were refused: %v", name, refused, err)
		}
	}
}

func TestAlembicFaults(t *testing.T) {
	cache, _ := mustSpread(t, "testdata/alembic/surfaces.abc")
	wantWords(t, fmt.Sprint(cache.Warnings), "surfaces.abc", "curves", "hair")
	wantUnread(t, "testdata/alembic/camera.abc", "no polygon mesh")
	fluid, hierarchy := alembicFixture(t, "fluid.abc"), alembicFixture(t, "hierarchy.abc")
	replaced := func(data []byte, old, with string) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	lastCorners := string(source.Memory([]uint32{5, 2, 6}))
	for words, data := range map[string][]byte{
		"HDF5|abcconvert":          []byte("\x89HDF\r\n\x1a\n"),
		"not an Alembic file":      []byte("solid cube"),
		"git lfs pull":             []byte(source.LFSPrefix),
		"truncated|no header":      nil,
		"truncated|index":          fluid[:len(fluid)/2],
		"truncated|refers to more": fluid[:len(fluid)-1],
		"has not finished":         replaced(fluid, "Ogawa\xff", "Ogawa\x00"),
		"frame 2|/fluid|point 99":  replaced(fluid, lastCorners, string(source.Memory([]uint32{5, 2, 99}))),
		"/root/ARM|which it lacks": replaced(hierarchy, "/root/arm\x00", "/root/ARM\x00"),
		"an instance of itself":    replaced(hierarchy, "/root/arm\x00", "/root\x00\x00\x00\x00\x00"),
	} {
		wantUnread(t, cachetest.Write(t, "bad.ABC", data), append(strings.Split(words, "|"), "bad.ABC")...)
	}
}
