package vat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/texfile"
)

// storedSample writes the files of sampleManifest. Each texel holds its own x,
// y and page. change may alter the format that the files are written in.
func storedSample(t testing.TB, change func(*texfile.Format)) *Bake {
	b, err := openText(t, t.TempDir(), sampleManifest)
	must(t, err)
	// This is the standard check input of a CRC, and the manifest has its sum.
	must(t, os.WriteFile(filepath.Join(b.Dir, b.Mesh), []byte("123456789"), 0o666))
	for _, role := range b.Textures.Roles() {
		format := b.PageFormat(role)
		if change != nil {
			change(&format)
		}
		for page, name := range b.Textures.Get(role).Files {
			b.Checksums[name] = writePage(t, filepath.Join(b.Dir, name), format, page)
		}
	}
	return b
}

func writePage(t testing.TB, path string, format texfile.Format, page int) (checksum string) {
	rows := texfile.NewRows(format.Order(), format.Height)
	for i := range format.Width * format.Height {
		x, y := i%format.Width, i/format.Width
		texel := texfile.Texel{uint32(x), uint32(y), uint32(page), format.Sample.One()}
		for c := 0; c < 3 && format.Sample == texfile.Float; c++ {
			texel[c] = math.Float32bits(float32(texel[c]))
		}
		rows.Set(x, y, texel)
	}
	file, err := os.Create(path)
	must(t, err)
	w, err := texfile.NewWriter(file, format, texfile.Fast)
	must(t, err)
	strip, err := w.Encode(0, rows)
	must(t, err)
	must(t, w.Append(strip))
	crc, err := w.Close()
	must(t, errors.Join(err, file.Close()))
	return Checksum(crc)
}

func TestReadFrameFindsThePageAndRow(t *testing.T) {
	for _, channels := range []int{3, 4} {
		b := storedSample(t, func(f *texfile.Format) { f.Channels = channels })
		for index, want := range [][3]float64{{2, 1, 0}, {2, 3, 0}, {2, 5, 0}, {2, 1, 1}, {2, 3, 1}} {
			frame, err := b.ReadFrame(index)
			must(t, err)
			expectNear(t, F32, frame.Position(2, 1), want)
			expectNear(t, XYZ8, frame.Normal(2, 1), [3]float64{want[0]/127.5 - 1, want[1]/127.5 - 1, want[2]/127.5 - 1})
		}
		for _, index := range []int{-1, 5} {
			_, err := b.ReadFrame(index)
			expectFault(t, err, fault.Input, "frames are 0 to 4")
		}
	}
}

func TestPageReaderStopsBeforeThePadding(t *testing.T) {
	b := storedSample(t, nil)
	page, err := b.OpenPage(1)
	must(t, err)
	defer page.Close()
	expectFault(t, page.Skip(3), fault.Input, "2 left")
	must(t, page.Skip(1))
	frame, err := page.Next()
	must(t, err)
	expectNear(t, F32, frame.Position(0, 0), [3]float64{0, 2, 1})
	if _, err := page.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last frame came %v", err)
	}
	_, err = b.OpenPage(2)
	expectFault(t, err, fault.Input, "no page 2")
}

func TestReadRGBA(t *testing.T) {
	for _, channels := range []int{3, 4} {
		b := storedSample(t, func(f *texfile.Format) { f.Channels = channels })
		for role, lastTexel := range map[Role][]byte{
			RoleNormal:   {2, 5, 1, 255},
			RolePosition: {0, 0, 0, 0x40, 0, 0, 0xa0, 0x40, 0, 0, 0x80, 0x3f, 0, 0, 0x80, 0x3f},
		} {
			data, width, height, err := b.ReadRGBA(role, 1)
			must(t, err)
			if width != 3 || height != 6 || !bytes.Equal(data[17*len(lastTexel):], lastTexel) {
				t.Errorf("%s: got %d x %d texels: %x", role, width, height, data)
			}
		}
		_, _, _, err := b.ReadRGBA(RoleBone, 0)
		expectFault(t, err, fault.Input, "bone texture")
	}
}

func TestPagesMustBeWhatTheManifestSays(t *testing.T) {
	_, err := storedSample(t, func(f *texfile.Format) { f.Height++ }).ReadFrame(0)
	expectFault(t, err, fault.Input, "p0.exr: the image is exr, 3 x 7")

	b := storedSample(t, nil)
	b.Textures.Normal.Encoding = AG8 // which needs the alpha that the file lacks
	_, err = b.ReadFrame(0)
	expectFault(t, err, fault.Input, "needs png, 3 x 6, 4 channels")

	b = storedSample(t, nil)
	must(t, os.Truncate(filepath.Join(b.Dir, "p1.exr"), 400))
	_, err = b.ReadFrame(4)
	expectFault(t, err, fault.Input, "p1.exr: row 2: the file is cut short")
}

func TestPaddedPages(t *testing.T) {
	b := storedSample(t, func(f *texfile.Format) { f.Width, f.Height = 4, 8 })
	b.Options.Pow2 = true
	frame, err := b.ReadFrame(2)
	must(t, err)
	expectNear(t, F32, frame.Position(2, 1), [3]float64{2, 5, 0})
}

func TestCheckFiles(t *testing.T) {
	b := storedSample(t, nil)
	must(t, b.CheckFiles(t.Context()))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expectFault(t, b.CheckFiles(cancelled), fault.Interrupted, "canceled")

	must(t, os.Remove(filepath.Join(b.Dir, "n1.png")))
	expectFault(t, b.CheckFiles(t.Context()), fault.Check, "n1.png is missing")
	must(t, os.WriteFile(filepath.Join(b.Dir, b.Mesh), nil, 0o666))
	err := b.CheckFiles(t.Context())
	expectFault(t, err, fault.Check, "a.vat.glb has the checksum crc32c:00000000, and the manifest says crc32c:e3069283")
	if !strings.Contains(err.Error(), "2 of the bake's 5 files") {
		t.Errorf("%v does not count the failures", err)
	}
}

func TestPageFormat(t *testing.T) {
	for _, test := range []struct {
		role     Role
		texture  Texture
		sample   texfile.Sample
		channels int
		width    int
	}{
		{RolePosition, Texture{Encoding: F16, Files: []string{"a.exr"}}, texfile.Half, 3, 10},
		{RolePosition, Texture{Encoding: Unorm16, Files: []string{"a.ktx2"}}, texfile.Uint16, 4, 10},
		{RolePosition, Texture{Encoding: Split16, Files: []string{"a.png"}}, texfile.Uint8, 3, 20},
		{RolePosition, Texture{Encoding: F32Bytes, Files: []string{"a.png"}}, texfile.Uint8, 4, 30},
		{RoleBone, Texture{Encoding: F32, Files: []string{"a.exr"}}, texfile.Float, 4, 30},
		{RoleNormal, Texture{Encoding: Oct8, Spare: "_AO", Files: []string{"a.png"}}, texfile.Uint8, 3, 10},
		{RoleNormal, Texture{Encoding: XY8, Spare: "_AO", Files: []string{"a.png"}}, texfile.Uint8, 4, 10},
	} {
		m := Manifest{Layout: Layout{10, 2, 3}, Textures: Textures{Position: &test.texture, Bone: &test.texture, Normal: &test.texture}}
		if f := m.PageFormat(test.role); f.Sample != test.sample || f.Channels != test.channels || f.Width != test.width || f.Height != 6 {
			t.Errorf("%s as %s: got %+v", test.role, test.texture.Encoding, f)
		}
	}
}
