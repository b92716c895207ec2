package texfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vatbake/vatbake/fault"
)

func sampleFile(t testing.TB, f Format, c Compression) []byte {
	f.Width, f.Height = 24, 6
	return writeImage(t, f, c, testRows(f), 4)
}

// patched overwrites bytes at an offset from the end of the first marker.
func patched(file []byte, marker string, offset int, value string) []byte {
	file = slices.Clone(file)
	copy(file[bytes.Index(file, []byte(marker))+len(marker)+offset:], value)
	return file
}

func withPNGHeader(file []byte, width, height uint32, rest string) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height)
	return slices.Concat([]byte(pngMagic), pngChunk("IHDR", append(header, rest...)), file[pngHeadBytes:])
}

func TestCorruptFiles(t *testing.T) {
	exr, zips := sampleFile(t, Format{EXR, Half, 3, 0, 0}, None), sampleFile(t, Format{EXR, Half, 3, 0, 0}, Fast)
	ktx, zstd := sampleFile(t, Format{KTX2, Half, 4, 0, 0}, None), sampleFile(t, Format{KTX2, Half, 4, 0, 0}, Fast)
	png := sampleFile(t, Format{PNG, Uint8, 3, 0, 0}, None)
	endsInRamp := Format{EXR, Half, 3, 200, 3} // the last row is sure to be compressed
	ramp := writeImage(t, endsInRamp, Fast, testRows(endsInRamp), 4)
	const window, lastAttribute = "dataWindow\x00box2i\x00", "screenWindowWidth\x00float\x00"
	const table = 4 + 4 + 1 // from lastAttribute
	const rgb8 = "\x08\x02\x00\x00\x00"
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"empty":               {nil, "not an EXR, PNG or KTX2"},
		"JPEG":                {[]byte("\xff\xd8\xff\xe0"), "not an EXR, PNG or KTX2"},
		"LFS pointer":         {[]byte("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		"EXR tiled":           {patched(exr, exrMagic, 1, "\x02"), "tiled"},
		"EXR PIZ":             {patched(exr, "compression\x00compression\x00", 4, "\x04"), "compression 4"},
		"EXR huge attribute":  {patched(exr, window, 0, "\xff\xff\xff\xff"), "header is cut short or damaged"},
		"EXR no window":       {patched(exr, "dataWin", 0, "x"), "lacks dataWindow"},
		"EXR huge width":      {patched(exr, window, 12, "\xff\xff\xff\x7f"), "each side must be"},
		"EXR negative height": {patched(exr, window, 16, "\xf0\xff\xff\xff"), "each side must be"},
		"EXR too small":       {patched(zips, window, 12, "\x00\xf0\x00\x00\x00\xf0"), "cannot hold 61441 x 61441"},
		"EXR other channel":   {patched(exr, "chlist\x00", 4, "Z"), "channels must be"},
		"EXR mixed types":     {patched(exr, "chlist\x00", 6, "\x02"), "channels must be"},
		"EXR negative offset": {patched(exr, lastAttribute, table+7, "\x80"), "row 0: the file is cut short"},
		"EXR wrong row":       {patched(exr, lastAttribute, table+6*8, "\x03"), "wrong row number or size"},
		"EXR huge chunk":      {patched(zips, lastAttribute, table+6*8+4, "\xff\xff\xff\x7f"), "wrong row number or size"},
		"EXR damaged zlib":    {patched(ramp, "", len(ramp)-8, "\x55\x55"), "row 2: the compressed data is damaged"},
		"PNG header CRC":      {patched(png, "IHDR", 3, "\x19"), "header is damaged"},
		"PNG palette":         {withPNGHeader(png, 24, 6, "\x08\x03\x00\x00\x00"), "only RGB and RGBA"},
		"PNG interlaced":      {withPNGHeader(png, 24, 6, "\x08\x02\x00\x00\x01"), "not interlaced"},
		"PNG zero width":      {withPNGHeader(png, 0, 6, rgb8), "each side must be"},
		"PNG too small":       {withPNGHeader(png, 60000, 60000, rgb8), "cannot hold"},
		"PNG missing row":     {withPNGHeader(png, 24, 7, rgb8), "row 6: the file is cut short"},
		"PNG extra row":       {withPNGHeader(png, 24, 5, rgb8), "more data than"},
		"PNG filter":          {patched(png, "IDAT", 2+5, "\x09"), "unknown PNG filter 9"},
		"PNG changed texel":   {patched(png, "IDAT", 20, "\x55\x55"), "chunk is damaged"},
		"KTX2 sRGB":           {patched(ktx, ktx2Magic, 0, "\x2b"), "vkFormat 43"},
		"KTX2 cube":           {patched(ktx, ktx2Magic, 24, "\x06"), "cube maps"},
		"KTX2 BasisLZ":        {patched(ktx, ktx2Magic, 32, "\x01"), "supercompression 1"},
		"KTX2 wrong width":    {patched(ktx, ktx2Magic, 8, "\x19"), "does not match"},
		"KTX2 huge offset":    {patched(ktx, "", 80, "\xff\xff\xff\xff\xff\xff\xff\xff"), "cut short"},
		"KTX2 short level":    {patched(ktx, "", 88, "\x01\x00"), "cannot hold"},
		"KTX2 damaged zstd":   {patched(zstd, "", len(zstd)-2, "\x55\x55"), "CRC"},
	} {
		_, err := readImage(test.file)
		if err == nil || !strings.Contains(err.Error(), test.want) || fault.KindOf(err) != fault.Input {
			t.Errorf("%s: got %v, want bad input saying %q", name, err, test.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	eachKind(t, 9, 4, func(t *testing.T, f Format, c Compression) {
		file := writeImage(t, f, c, testRows(f), 3)
		end := len(file)
		if f.Container == PNG {
			end -= 4 // IEND's CRC covers no data
		}
		for size := range end {
			if _, err := readImage(file[:size]); err == nil || fault.KindOf(err) != fault.Input {
				t.Fatalf("%d of %d bytes gave %v", size, len(file), err)
			}
		}
	})
}

func TestWriterRefusesMisuse(t *testing.T) {
	for _, f := range []Format{
		{EXR, Uint8, 3, 4, 4}, {PNG, Half, 3, 4, 4}, {KTX2, Half, 3, 4, 4}, {KTX2, 9, 4, 4, 4}, {PNG, Uint8, 2, 4, 4},
		{"tga", Uint8, 3, 4, 4}, {PNG, Uint8, 3, 0, 4}, {PNG, Uint8, 3, 4, MaxSide + 1},
	} {
		if _, err := NewWriter(discardAt{}, f, None); err == nil {
			t.Errorf("%+v was accepted", f)
		}
	}
	f := Format{PNG, Uint8, 3, 4, 4}
	if _, err := NewWriter(discardAt{}, f, "zip"); err == nil {
		t.Error("an unknown compression was accepted")
	}
	if _, err := NewWriter(discardAt{}, Format{VATZ, Uint8, 4, 4, 4}, None); err == nil {
		t.Error("an uncompressed VATZ file was accepted")
	}
	w, err := NewWriter(discardAt{}, f, None)
	must(t, err)
	if _, err := w.Encode(0, NewRows(RowOrder{Channels: 4, Width: 4}, 1)); err == nil {
		t.Error("rows of another order were accepted")
	}
	if _, err := w.Encode(3, NewRows(f.Order(), 2)); err == nil {
		t.Error("rows below the image were accepted")
	}
	strip, err := w.Encode(1, NewRows(f.Order(), 2))
	must(t, err)
	if w.Append(strip) == nil {
		t.Error("a strip was accepted out of order")
	}
}

type brokenDisk struct{}

func (brokenDisk) WriteAt([]byte, int64) (int, error) { return 0, syscall.ENOSPC }
func (brokenDisk) ReadAt([]byte, int64) (int, error)  { return 0, syscall.EIO }

func TestDiskErrorsAreNotBlamedOnTheFile(t *testing.T) {
	w, err := NewWriter(brokenDisk{}, Format{EXR, Half, 3, 4, 4}, None)
	must(t, err)
	if _, err := w.Close(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("writing gave %v", err)
	}
	if _, err := NewReader(brokenDisk{}, 100); !errors.Is(err, syscall.EIO) || fault.KindOf(err) != fault.System {
		t.Errorf("reading gave %v", err)
	}
}

// FuzzReader checks that any file is refused as bad input, or gives texels that
// survive being written and read again.
func FuzzReader(f *testing.F) {
	for _, format := range allFormats(1, 1) {
		for _, c := range levelsOf(format)[:2] {
			f.Add(sampleFile(f, format, c))
		}
	}
	f.Add(vatzFile(1, 4, 1, "\x00\x01\x00\x00"+"\x01\x00\x00\x00\x01"+"abcd"))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := NewReader(bytes.NewReader(file), int64(len(file)))
		if err == nil {
			format := r.Format()
			format.Height = min(format.Height, 20)
			rows := NewRows(format.Order(), format.Height)
			if err = r.Read(rows); err == nil {
				again, err := readImage(writeImage(t, format, Best, rows, 20))
				must(t, err)
				sameTexels(t, again, rows)
			}
		}
		if err != nil && fault.KindOf(err) != fault.Input {
			t.Fatalf("%v is not classed as bad input", err)
		}
	})
}
