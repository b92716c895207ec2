package texfile

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"
)

// memoryFile is an io.WriterAt that grows.
type memoryFile struct{ data []byte }

func (m *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	m.data = append(m.data, make([]byte, max(0, int(offset)+len(p)-len(m.data)))...)
	return copy(m.data[offset:], p), nil
}

// allFormats lists every kind of file that can be written.
func allFormats(width, height int) []Format {
	var formats []Format
	for _, container := range []Container{EXR, PNG, KTX2, VATZ} {
		for _, sample := range []Sample{Uint8, Uint16, Half, Float} {
			for _, channels := range []int{3, 4} {
				if f := (Format{container, sample, channels, width, height}); f.check() == nil {
					formats = append(formats, f)
				}
			}
		}
	}
	return formats
}

func levelsOf(f Format) []Compression {
	if f.Container == VATZ {
		return []Compression{Fast, Best}
	}
	return []Compression{None, Fast, Best}
}

func eachKind(t *testing.T, width, height int, test func(*testing.T, Format, Compression)) {
	t.Helper()
	for _, f := range allFormats(width, height) {
		for _, c := range levelsOf(f) {
			t.Run(fmt.Sprintf("%s/%dx%v/%s/%dx%d", f.Container, f.Channels, f.Sample, c, width, height),
				func(t *testing.T) { test(t, f, c) })
		}
	}
}

// testRows mixes rows of noise, ramps and near copies of the row above, so that
// every filter is chosen and some chunks do not compress. Floats are finite.
func testRows(f Format) Rows {
	random := rand.New(rand.NewPCG(1, 2))
	rows := NewRows(f.Order(), f.Height)
	rows.Stride += 5 // as in a read-back buffer, rows do not touch
	rows.Data = make([]byte, rows.Stride*rows.Count)
	mask := [...]uint32{Uint8: 0xff, Uint16: 0xffff, Half: 0xfbff, Float: 0xff7fffff}[f.Sample]
	for y := range f.Height {
		for x := range f.Width {
			var texel Texel
			for c := range texel {
				switch y % 4 {
				case 0:
					texel[c] = random.Uint32()
				case 1:
					texel[c] = rows.At(x, y-1)[c] + 1
				default:
					texel[c] = uint32(x*(c+1) + 64*y)
				}
				texel[c] &= mask
			}
			rows.Set(x, y, texel)
		}
	}
	return rows
}

// writeImage encodes all strips at once and appends them in order.
func writeImage(t testing.TB, f Format, c Compression, rows Rows, stripRows int) []byte {
	t.Helper()
	var file memoryFile
	w, err := NewWriter(&file, f, c)
	must(t, err)
	strips := make([]*Strip, (rows.Count+stripRows-1)/stripRows)
	var group errgroup.Group
	for i := range strips {
		group.Go(func() (err error) {
			first := i * stripRows
			strips[i], err = w.Encode(first, rows.Slice(first, min(stripRows, rows.Count-first)))
			return err
		})
	}
	must(t, group.Wait())
	for _, strip := range strips {
		must(t, w.Append(strip))
	}
	crc, err := w.Close()
	must(t, err)
	if want := crc32.Checksum(file.data, crc32.MakeTable(crc32.Castagnoli)); crc != want {
		t.Fatalf("Close gave the checksum %08x, and the file has %08x", crc, want)
	}
	return file.data
}

func readImage(data []byte) (Rows, error) {
	r, err := NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Rows{}, err
	}
	rows := NewRows(r.Format().Order(), r.Format().Height)
	return rows, r.Read(rows)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sameTexels(t testing.TB, got, want Rows) {
	t.Helper()
	if got.Width != want.Width || got.Count != want.Count || got.Sample != want.Sample {
		t.Fatalf("got %d rows of %+v, want %d of %+v", got.Count, got.RowOrder, want.Count, want.RowOrder)
	}
	for y := range want.Count {
		for x := range want.Width {
			if got.At(x, y) != want.At(x, y) {
				t.Fatalf("texel (%d, %d) is %x, want %x", x, y, got.At(x, y), want.At(x, y))
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	// 9001 texels make strips longer than a stored block and deflate's window.
	for _, size := range [][2]int{{1, 1}, {2, 3}, {3, 9}, {131, 22}, {9001, 7}} {
		eachKind(t, size[0], size[1], func(t *testing.T, f Format, c Compression) {
			want := testRows(f)
			got, err := readImage(writeImage(t, f, c, want, 5))
			must(t, err)
			sameTexels(t, got, want)
		})
	}
}

func TestCloseFillsMissingRowsWithZeros(t *testing.T) {
	eachKind(t, 2000, 200, func(t *testing.T, f Format, c Compression) {
		top := f
		top.Height = 3
		want := testRows(top)
		got, err := readImage(writeImage(t, f, c, want, 2))
		must(t, err)
		sameTexels(t, got.Slice(0, 3), want)
		if rest := got.Slice(3, 197).Data; !bytes.Equal(rest, make([]byte, len(rest))) {
			t.Error("the padding is not zero")
		}
	})
}

func TestSkip(t *testing.T) {
	eachKind(t, 40, 30, func(t *testing.T, f Format, c Compression) {
		want := testRows(f)
		data := writeImage(t, f, c, want, 7)
		r, err := NewReader(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		if r.Format() != f {
			t.Fatalf("the format is %+v", r.Format())
		}
		got := NewRows(f.Order(), 2)
		for _, first := range []int{13, 28} {
			must(t, r.Skip(13))
			must(t, r.Read(got))
			sameTexels(t, got, want.Slice(first, 2))
		}
		if r.Read(got) == nil || r.Skip(1) == nil || r.Skip(-1) == nil {
			t.Error("reading outside the image succeeded")
		}
	})
}

func TestPooledStateNeverChangesTheBytes(t *testing.T) {
	eachKind(t, 700, 24, func(t *testing.T, f Format, c Compression) {
		rows := testRows(f)
		first := writeImage(t, f, c, rows, 6)
		writeImage(t, f, c, rows, 5)
		if !bytes.Equal(first, writeImage(t, f, c, rows, 6)) {
			t.Error("the same strips gave other bytes")
		}
	})
}
