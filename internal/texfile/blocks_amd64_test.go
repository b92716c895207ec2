package texfile

import (
	"bytes"
	"hash/adler32"
	"math/rand/v2"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

func TestAssemblyIsUpToDate(t *testing.T) { testenv.ExpectGenerated(t, "avx2_amd64.s") }

func TestBlocksGiveWhatThePlainLoopsDo(t *testing.T) {
	available := vectorised
	defer func() { vectorised = available }()
	noise := make([]byte, 3*adlerRun)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	inputs := [][]byte{noise[:2*adlerRun+70], bytes.Repeat([]byte{0xff}, 2*adlerRun+70)}
	for size := 2; size < 200; size += 2 {
		inputs = append(inputs, noise[size:][:size])
	}
	for _, src := range inputs {
		var results [2][]byte
		for i, blocks := range []bool{available, false} {
			vectorised, results[i] = blocks, make([]byte, 2*len(src))
			exrPredict(results[i][:len(src)], src)
			subtractRow(results[i][len(src):], src, noise)
			if got, want := updateAdler(emptyAdler, src), adler32.Checksum(src); got != want {
				t.Errorf("the Adler-32 of %d bytes is %08x, and not %08x", len(src), got, want)
			}
		}
		if !bytes.Equal(results[0], results[1]) {
			t.Errorf("rows of %d bytes differ", len(src))
		}
	}
}
