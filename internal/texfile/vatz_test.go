package texfile

import (
	"bytes"
	"compress/zlib"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/fault"
)

// vatzFile is a column of 8-bit texels, in one block that Go's own zlib packs.
func vatzFile(rows, lanes, terms uint32, plain string) []byte {
	var stream bytes.Buffer
	w := zlib.NewWriter(&stream)
	_, _ = w.Write([]byte(plain)) // a buffer takes all
	_ = w.Close()
	return append(appendWords([]byte(vatzMagic), 37, 1, rows, rows, lanes, terms, uint32(stream.Len())), stream.Bytes()...)
}

// The bytes and the answer follow from docs/format.md alone.
func TestVATZBlockWorkedOutFromTheFormat(t *testing.T) {
	const counts = "\x00\x01\x01\x00"
	// Green takes -1.5 times red's change, and blue all of its own last one.
	const terms = "\x01\x00" + "\x00\x00" + "\x00\x01" + "\x80\x00" + "\xfe\x01"
	const misses = "\x14\x04\x06" + "\x28\x00\x02" + "\x02\x0a\x01" + "\x01\x00\x02"
	got, err := readImage(vatzFile(3, 4, 2, counts+terms+misses))
	must(t, err)
	if want := []byte{10, 20, 1, 255, 12, 17, 6, 255, 15, 14, 10, 0}; !bytes.Equal(got.Data, want) {
		t.Errorf("got %v, want %v", got.Data, want)
	}
}

func TestCorruptVATZFiles(t *testing.T) {
	const texel = "abcd"
	good := vatzFile(1, 4, 0, "\x00\x00\x00\x00"+texel)
	withTerm := func(counts, term string) []byte { return vatzFile(1, 4, 1, counts+term+texel) }
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"sample type":         {patched(good, vatzMagic, 0, "\x2b"), "sample type 43"},
		"no width":            {patched(good, vatzMagic, 4, "\x00"), "each side must be"},
		"too small":           {patched(good, vatzMagic, 4, "\x00\xf0\x00\x00\x00\xf0"), "cannot hold"},
		"missing block":       {patched(good, vatzMagic, 8, "\x02"), "row 1: the file is cut short"},
		"no rows":             {patched(good, vatzMagic, 12, "\x00"), "impossible"},
		"too many rows":       {patched(good, vatzMagic, 12, "\x02"), "impossible"},
		"no lanes":            {patched(good, vatzMagic, 16, "\x00"), "impossible"},
		"ragged lines":        {patched(good, vatzMagic, 16, "\x03"), "impossible"},
		"huge count of terms": {patched(good, vatzMagic, 20, "\xff\xff\xff\xff"), "impossible"},
		"huge stream":         {patched(good, vatzMagic, 24, "\xff\xff\xff\xff"), "cut short"},
		"changed stream":      {patched(good, "", len(good)-2, "\x55\x55"), "damaged"},
		"short stream":        {vatzFile(1, 4, 0, "\x00\x00\x00\x00ab"), "damaged"},
		"trailing bytes":      {append(slices.Clone(good), 0), "more data than"},
		"unused term":         {withTerm("\x00\x00\x00\x00", "\x01\x00\x00\x00\x01"), "impossible"},
		"missing term":        {withTerm("\x00\x02\x00\x00", "\x01\x00\x00\x00\x01"), "impossible"},
		"term before lane 0":  {withTerm("\x00\x01\x00\x00", "\x02\x00\x00\x00\x01"), "impossible"},
		"term of itself":      {withTerm("\x00\x01\x00\x00", "\x00\x00\x00\x00\x01"), "impossible"},
		"term two lines up":   {withTerm("\x00\x01\x00\x00", "\x00\x00\x02\x00\x01"), "impossible"},
	} {
		_, err := readImage(test.file)
		if err == nil || !strings.Contains(err.Error(), test.want) || fault.KindOf(err) != fault.Input {
			t.Errorf("%s: got %v, want bad input saying %q", name, err, test.want)
		}
	}
}

// Every lane mixes the same two random walks, so only prediction can shrink it.
func TestVATZPredictsLanesFromOneAnother(t *testing.T) {
	const frameRows = 3
	for _, sample := range []Sample{Uint16, Half, Float} {
		f, random := Format{VATZ, sample, 4, 10, 400 * frameRows}, rand.New(rand.NewPCG(3, 4))
		rows := NewRows(f.Order(), f.Height)
		var a, b uint32
		for y := range f.Height {
			if y%frameRows == 0 {
				a, b = a+random.Uint32N(9), b+random.Uint32N(9)
			}
			for x := range uint32(f.Width) {
				rows.Set(int(x), y, Texel{a * x, b * (x + uint32(y%frameRows)), a + b*x, 1})
			}
		}
		sizes := map[Compression]int{}
		for _, c := range levelsOf(f) {
			var file memoryFile
			w, err := NewWriter(&file, f, c)
			must(t, err)
			w.SetFrameRows(frameRows)
			if w.StripRows()%frameRows != 0 {
				t.Errorf("strips of %d rows split frames", w.StripRows())
			}
			strip, err := w.Encode(0, rows)
			must(t, err)
			must(t, w.Append(strip))
			_, err = w.Close()
			must(t, err)
			got, err := readImage(file.data)
			must(t, err)
			sameTexels(t, got, rows)
			sizes[c] = len(file.data)
		}
		if sizes[Best]*4 > sizes[Fast] {
			t.Errorf("%v: best has %d bytes, and fast %d", sample, sizes[Best], sizes[Fast])
		}
	}
}
