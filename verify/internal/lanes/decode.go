package lanes

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/internal/texfile"
)

// Samples is one channel of a run of texels. Only 16-bit integers may be big-endian.
type Samples struct {
	Data      []byte
	Step      int // in bytes
	Type      texfile.Sample
	BigEndian bool
}

var halves = sync.OnceValue(func() *[1 << 16]float32 {
	var values [1 << 16]float32
	for bits := range values {
		values[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return &values
})

// Decode sets each of out to bias + scale * a sample. Integers read as 0 to 1.
func Decode(out []float64, s Samples, bias, scale float64) {
	if s.Type == texfile.Uint8 || s.Type == texfile.Uint16 {
		scale /= float64(s.Type.One())
	}
	done := decodeBlocks(out, &s, bias, scale)
	out, data, at := out[done:], s.Data, done*s.Step
	switch {
	case len(out) == 0:
	case s.Type == texfile.Uint8:
		for i := range out {
			out[i], at = bias+scale*float64(data[at]), at+s.Step
		}
	case s.Type == texfile.Half:
		values := halves()
		for i := range out {
			out[i], at = bias+scale*float64(values[binary.LittleEndian.Uint16(data[at:at+2])]), at+s.Step
		}
	case s.Type == texfile.Float:
		for i := range out {
			out[i], at = bias+scale*float64(math.Float32frombits(binary.LittleEndian.Uint32(data[at:at+4]))), at+s.Step
		}
	case s.BigEndian:
		for i := range out {
			out[i], at = bias+scale*float64(binary.BigEndian.Uint16(data[at:at+2])), at+s.Step
		}
	default:
		for i := range out {
			out[i], at = bias+scale*float64(binary.LittleEndian.Uint16(data[at:at+2])), at+s.Step
		}
	}
}
