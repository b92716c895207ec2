package lanes

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/vatbake/vatbake/internal/testenv"
)

func TestTheAssemblyIsWhatItsGeneratorWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lanes.s")
	if output, err := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "run", "./generate", "-out", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	body := func(path string) []byte {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		_, text, _ = bytes.Cut(text, []byte("\n")) // the first line has the command
		return text
	}
	if !bytes.Equal(body(path), body("lanes_amd64.s")) {
		t.Error("lanes_amd64.s is out of date: run go generate")
	}
	if sizes := [...]uintptr{8 * Width, unsafe.Sizeof(Lane{}), unsafe.Sizeof(term{}), unsafe.Sizeof(Joint{})}; sizes != [...]uintptr{32, 1024, 40, 120} {
		t.Errorf("the sizes are %v, which the generator must be told", sizes)
	}
}

type inputs struct {
	count   int
	surface Surface
	joints  []Joint
	skin    *Skin
}

func randomInputs(seed uint64, count int) *inputs {
	random, in := rand.New(rand.NewPCG(seed, 0)), &inputs{count: count, joints: make([]Joint, 9)}
	for _, v := range []*Vectors{&in.surface.Position, &in.surface.Normal, &in.surface.Tangent} {
		for i := range count {
			v.X[i], v.Y[i], v.Z[i] = random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		}
		v.Pad(count)
	}
	for j := range in.joints[1:] { // the first hides its vertices
		for k := range 12 {
			in.joints[1+j][k] = random.NormFloat64()
		}
		copy(in.joints[1+j][12:], []float64{3, 1e-3 * random.Float64(), 1e-3 * random.Float64()})
	}
	influences := make([][]Influence, count)
	for v := range influences {
		for range 1 + random.IntN(4) {
			influences[v] = append(influences[v], Influence{random.IntN(len(in.joints)), random.Float64()})
		}
	}
	in.skin = NewSkin(count, func(v int) []Influence { return influences[v] })
	return in
}

// results runs every kernel, and lists all that they give.
func (in *inputs) results() (all []float64) {
	var posed Surface
	var placed, none Vectors
	var errors [3]Errors
	var chords Lane
	n, s := in.count, &in.surface
	in.skin.Place(&placed, &s.Position, in.joints)
	all = append(all, in.skin.Pose(&posed, s, in.joints, n%2 == 0))
	for i := range errors {
		most, squares := Compare(n, &errors[i], &s.Normal, &s.Position, &s.Tangent, 0.4*float64(i*i), &placed)
		all = append(all, most, squares)
	}
	most, early, late := Bow(n, &errors[0], &errors[1], &errors[2], &s.Normal.X)
	box, whole := Extent(n, &placed, &s.Position), Extent(n, &placed, &none)
	all = append(append(append(all, most, early, late), box[:]...), whole[:]...)
	for _, direction := range []*Vectors{&posed.Normal, &s.Tangent} {
		most, sum := Chords(n, &chords, &s.Normal, direction)
		all = append(append(all, most, sum), chords[:n]...)
	}
	for _, v := range []*Vectors{&placed, &posed.Position, &posed.Normal, &posed.Tangent, &errors[1].Vectors} {
		all = append(append(append(all, v.X[:n]...), v.Y[:n]...), v.Z[:n]...)
	}
	return append(append(all, posed.Slack[:n]...), errors[2].Length[:n]...)
}

// Package verify holds the chosen kernels against the reference.
func TestTheChosenKernelsAgreeWithThePlainOnes(t *testing.T) {
	chosen := use
	t.Cleanup(func() { use = chosen })
	if chosen == (plain{}) {
		t.Skip("this processor runs the plain kernels")
	}
	for count := 1; count <= Size; count++ {
		in := randomInputs(uint64(count), count)
		use = chosen
		got := in.results()
		use = plain{}
		for i, want := range in.results() {
			if !(math.Abs(got[i]-want) <= 1e-12*(1+math.Abs(want))) && (!math.IsNaN(want) || !math.IsNaN(got[i])) {
				t.Fatalf("of %d vertices, result %d is %g, and %g in plain Go", count, i, got[i], want)
			}
		}
	}
}
