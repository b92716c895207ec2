package meshopt

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// decodeOutside has meshoptimizer decode streams.
func decodeOutside(t *testing.T, streams ...Stream) (plain [][]byte) {
	testenv.NodePackage(t, "meshoptimizer")
	request, _ := json.Marshal(streams) // they are plain fields
	command := exec.Command(testenv.Tool(t, "node"), "testdata/decode.js")
	command.Stdin, command.Stderr = bytes.NewReader(request), os.Stderr
	text, err := command.Output()
	if err == nil {
		err = json.Unmarshal(text, &plain)
	}
	if err != nil || len(plain) != len(streams) {
		t.Fatalf("%d answers: %v", len(plain), err)
	}
	return plain
}

func TestMeshoptimizerDecodesWhatIsEncoded(t *testing.T) {
	var streams []Stream
	list := samples(t)
	for _, s := range list {
		if s.Mode == "ATTRIBUTES" {
			streams = append(streams, EncodeAttributes(s.Want, s.Stride))
			continue
		}
		var indices []uint32
		for index := range slices.Chunk(s.Want, s.Stride) {
			indices = append(indices, binary.LittleEndian.Uint32(slices.Concat(index, zeros[:2])))
		}
		streams = append(streams, EncodeIndices(indices, s.Stride))
	}
	for i, got := range decodeOutside(t, streams...) {
		if !bytes.Equal(got, list[i].Want) {
			t.Errorf("%s: the bytes differ", list[i].Name)
		}
		if theirs := list[i].Data; theirs[0] == attributesV0 && len(streams[i].Data) > len(theirs) {
			t.Errorf("%s: %d bytes, and meshoptimizer takes %d", list[i].Name, len(streams[i].Data), len(theirs))
		}
	}
}

func TestFloatsStayExact(t *testing.T) {
	for _, test := range []struct {
		runs   [][]float32
		filter string
	}{
		{[][]float32{{0, 2047, 3, 0}}, "EXPONENTIAL"},
		{[][]float32{{-1.5, 0x1p-20}, {1<<23 - 1, -7}}, "EXPONENTIAL"},
		{[][]float32{{1, 2}, {1<<24 - 1, 0}}, ""},
		{[][]float32{{0.1, 100}}, ""},
		{[][]float32{{math.SmallestNonzeroFloat32, 0}}, ""},
		{[][]float32{{math.MaxFloat32, -math.MaxFloat32}}, ""},
	} {
		stream := EncodeFloats(test.runs, 2)
		want, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(test.runs...))
		if got := decodeOutside(t, stream)[0]; stream.Filter != test.filter || !bytes.Equal(got, want) {
			t.Errorf("%v: got %x with the filter %q", test.runs, got, stream.Filter)
		}
	}
}

func TestSnap(t *testing.T) {
	values := []float32{0.3, -0.4, 1e30, 0.12}
	if Snap(values, 0); values[0] != 0.3 {
		t.Errorf("a step of 0 gave %v", values)
	}
	if Snap(values, 0.49); !slices.Equal(values, []float32{0.25, -0.5, 1e30, 0}) {
		t.Errorf("got %v", values)
	}
}

func TestDirectionsTurnByLittle(t *testing.T) {
	const allowed = 1.4 // degrees, as docs/format.md has it
	random := rand.New(rand.NewPCG(5, 6))
	tangents := []float32{0, 0, -1, 1, 0, 0, 1, -1, -1, 0, 0, 1}
	for i := range 50_000 {
		x, y, z := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		length := math.Sqrt(x*x + y*y + z*z)
		tangents = append(tangents, float32(x/length), float32(y/length), float32(z/length), float32(1-i%2*2))
	}
	got, worst := decodeOutside(t, EncodeDirections([][]float32{tangents}, 4))[0], 0.0
	for at := 0; at < len(got); at += 4 {
		var squares float64 // a wrong sign shows here too
		for k := at; k < at+4; k++ {
			off := float64(int8(got[k]))/127 - float64(tangents[k])
			squares += off * off
		}
		worst = max(worst, math.Sqrt(squares)*180/math.Pi)
	}
	if t.Logf("the worst is %.2f degrees", worst); worst > allowed {
		t.Fail()
	}
}
