package lanes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/internal/texfile"
)

func TestTheAssemblyIsWhatItsGeneratorWrites(t *testing.T) {
	testenv.ExpectGenerated(t, "lanes_amd64.s")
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
		if v > 0 && v/20%2 == 1 {
			influences[v] = influences[v-1]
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
	var box, whole [6]float64
	Extent(n, &box, &placed, &s.Position)
	Extent(n, &whole, &placed, &none)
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

// both runs a function with the vector kernels, and then with the plain ones.
func both(t *testing.T, results func() []float64) {
	t.Helper()
	if !vectorised {
		t.Skip("this processor runs the plain kernels")
	}
	got := results()
	vectorised = false
	defer func() { vectorised = true }()
	for i, want := range results() {
		if !(math.Abs(got[i]-want) <= 1e-12*(1+math.Abs(want))) && fmt.Sprint(want) != fmt.Sprint(got[i]) {
			t.Fatalf("result %d of %d is %g, and %g in plain Go", i, len(got), got[i], want)
		}
	}
}

// Package verify holds the chosen kernels against the reference.
func TestTheVectorKernelsAgreeWithThePlainOnes(t *testing.T) {
	for count := 1; count <= Size; count++ {
		both(t, randomInputs(uint64(count), count).results)
	}
}

func TestEveryLayoutOfSamplesDecodesAlike(t *testing.T) {
	for _, s := range []Samples{{Type: texfile.Uint8}, {Type: texfile.Uint8, BigEndian: true}, {Type: texfile.Uint16}, {Type: texfile.Uint16, BigEndian: true}, {Type: texfile.Half}, {Type: texfile.Float}} {
		for _, channels := range []int{1, 3, 4} {
			for count := 1; count < 40; count++ {
				s.Step = channels * s.Type.Bytes()
				s.Data = make([]byte, (count-1)*s.Step+s.Type.Bytes())
				_, _ = rand.NewChaCha8([32]byte{byte(count)}).Read(s.Data)
				both(t, func() []float64 {
					out := make([]float64, count+Width)
					Decode(out[:count], s, 0.25, 3)
					return out
				})
			}
		}
	}
}
