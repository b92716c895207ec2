package scene

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/testenv"
)

// spread is an object with everything decoded, and its values listed corner by corner.
type spread struct {
	Name                                   string
	Positions, UVs, Normals, Colors, Sizes []float32
	Sides, Corners                         []uint32
	IDs                                    []uint64
	Materials                              []string // of each face
	topology                               uint64
}

// spreadOut panics at any index or length that breaks the contract of source.Object.
func spreadOut(o source.Object) (spread, error) {
	s, points := spread{Name: o.Name, Positions: o.Positions, IDs: o.IDs, Sizes: o.Sizes, Colors: o.Colors, topology: o.Topology}, len(o.Positions)/3
	if points == 0 || len(o.Positions) != 3*points || o.IDs != nil && len(o.IDs) != points ||
		o.Sizes != nil && len(o.Sizes) != points || o.Colors != nil && len(o.Colors) != 4*points {
		panic("the lists of points differ in length")
	}
	if o.Surface == nil {
		return s, nil
	}
	surface, err := o.Surface()
	var normals source.Values
	if err == nil && o.Normals != nil {
		normals, err = o.Normals()
	}
	if err != nil {
		return s, err
	}
	byCorner := func(values source.Values, width int) (numbers []float32) {
		for corner, index := range surface.Corners {
			if values.Indices != nil {
				index = values.Indices[corner]
			}
			if values.Numbers != nil {
				numbers = append(numbers, slices.Clip(values.Numbers)[width*int(index):][:width]...)
			}
		}
		return numbers
	}
	byCorner(source.Values{Numbers: o.Positions}, 3)
	s.Sides, s.Corners = surface.Sides, surface.Corners
	s.UVs, s.Normals, s.Colors = byCorner(surface.UVs, 2), byCorner(normals, 3), byCorner(surface.Colors, 4)
	for _, index := range surface.Material {
		s.Materials = append(s.Materials, surface.Materials[index])
	}
	return s, nil
}

// spreadCache reads so many frames at most.
func spreadCache(t testing.TB, path, root string, most int) (cache *source.Cache, frames [][]spread, err error) {
	d, err := source.NewDisk(root)
	if err == nil {
		cache, err = openCache(t.Context(), d, path)
	}
	if err != nil {
		return nil, nil, err
	}
	frames = make([][]spread, min(cache.Frames, most))
	for frame := range frames {
		objects, err := cache.Read(frame)
		for i := 0; err == nil && i < len(objects); i++ {
			frames[frame] = append(frames[frame], spread{})
			frames[frame][i], err = spreadOut(objects[i])
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return cache, frames, nil
}

func mustSpread(t testing.TB, path string) (*source.Cache, [][]spread) {
	t.Helper()
	cache, frames, err := spreadCache(t, path, "", math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	return cache, frames
}

// wantBadInput checks for one printable line that names the folder, with a remedy.
func wantBadInput(t testing.TB, err error, path string, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("%s was read, and should give %q", filepath.Base(path), words)
	}
	if fault.KindOf(err) != fault.Input || source.Printable(err.Error()) != err.Error() {
		t.Errorf("kind %d: %q", fault.KindOf(err), err)
	}
	wantWords(t, err.Error(), append(words, filepath.Dir(path), "; ")...)
}

func wantUnread(t testing.TB, path string, words ...string) {
	t.Helper()
	_, _, err := spreadCache(t, path, "", math.MaxInt)
	wantBadInput(t, err, path, words...)
}

func wantSpread(t testing.TB, got, want spread) {
	t.Helper()
	const rounding = 2e-6 // float32, and seven digits in print
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= rounding*max(1, math.Abs(float64(b))) }
	for name, pair := range map[string][2][]float32{"positions": {got.Positions, want.Positions}, "UVs": {got.UVs, want.UVs},
		"normals": {got.Normals, want.Normals}, "colours": {got.Colors, want.Colors}, "sizes": {got.Sizes, want.Sizes}} {
		if !slices.EqualFunc(pair[0], pair[1], near) {
			t.Errorf("%s of %q:\n got %v\nwant %v", name, want.Name, pair[0][:min(len(pair[0]), 40)], pair[1][:min(len(pair[1]), 40)])
		}
	}
	if got.Name != want.Name || !slices.Equal(got.Sides, want.Sides) || !slices.Equal(got.Corners, want.Corners) ||
		!slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Materials, want.Materials) {
		t.Errorf("\n got %q %v %v %v %q\nwant %q %v %v %v %q", got.Name, got.Sides, got.Corners, got.IDs, got.Materials,
			want.Name, want.Sides, want.Corners, want.IDs, want.Materials)
	}
}

func wantSpreads(t testing.TB, got []spread, want ...spread) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d objects, want %d", len(got), len(want))
	}
	for i := range want {
		wantSpread(t, got[i], want[i])
	}
}

// wantFacingNormals checks the winding of the first face.
func wantFacingNormals(t testing.TB, o spread) {
	t.Helper()
	corner := func(i int) vector { return vectorAt(o.Positions, 3, int(o.Corners[i])) }
	if front := corner(1).minus(corner(0)).cross(corner(2).minus(corner(0))); front.dot(vectorAt(o.Normals, 3, 0)) <= 0 {
		t.Errorf("%s faces away from its normal", o.Name)
	}
}

// publicCache names a file of other people's, and skips the test without them.
func publicCache(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(filepath.Dir(testenv.Corpus(t)), "inputs")
	if _, isFolder := new(source.Disk).List(folder); !isFolder {
		t.Skip("there is no folder named inputs beside VATBAKE_CORPUS")
	}
	return filepath.Join(folder, name)
}
