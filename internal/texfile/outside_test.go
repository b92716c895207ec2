package texfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/internal/outside"
	"github.com/vatbake/vatbake/internal/testenv"
)

// printableRows keeps floats between 2 and 2^17, where oiiotool prints all bits.
func printableRows(f Format) Rows {
	rows := testRows(f)
	for i := 0; f.Sample == Float && i < f.Width*f.Height; i++ {
		texel := rows.At(i%f.Width, i/f.Width)
		for c := range texel {
			texel[c] = texel[c]&0x87ffffff | 0x40000000
		}
		rows.Set(i%f.Width, i/f.Width, texel)
	}
	return rows
}

func TestOutsideReadersGetTheSameTexels(t *testing.T) {
	dir := t.TempDir()
	paths, formats := map[Container][]string{}, map[string]Format{}
	for _, f := range append(allFormats(203, 13), allFormats(1, 1)...) {
		if f.Container == VATZ {
			continue // the web players are its only other reader, and their tests try them
		}
		for _, c := range []Compression{None, Fast, Best} {
			path := filepath.Join(dir, fmt.Sprintf("%d-%d-%d-%s.%s", f.Width, f.Sample, f.Channels, c, f.Container))
			must(t, os.WriteFile(path, writeImage(t, f, c, printableRows(f), 4), 0o666))
			paths[f.Container], formats[path] = append(paths[f.Container], path), f
		}
	}
	for _, paths := range paths {
		for i, got := range outside.Read(t, paths...) {
			f := formats[paths[i]]
			rows := printableRows(f)
			var want []uint32
			for i := range f.Width * f.Height {
				texel := rows.At(i%f.Width, i/f.Width)
				want = append(want, texel[:f.Channels]...)
			}
			kind := [...]string{Uint8: "uint8", Uint16: "uint16", Half: "half", Float: "float"}[f.Sample]
			if got.Width != f.Width || got.Height != f.Height || got.Type != kind || !slices.Equal(got.Bits, want) {
				t.Errorf("%s was read as %d x %d %s, starting %x; want %+v, starting %x",
					paths[i], got.Width, got.Height, got.Type, got.Bits[:3], f, want[:3])
			}
		}
	}
}

func texelsOf(picture image.Image, f Format) Rows {
	rows := NewRows(f.Order(), f.Height)
	for y := range f.Height {
		for x := range f.Width {
			switch c := picture.At(x, y).(type) {
			case color.RGBA:
				rows.Set(x, y, Texel{uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)})
			case color.NRGBA:
				rows.Set(x, y, Texel{uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)})
			case color.RGBA64:
				rows.Set(x, y, Texel{uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)})
			case color.NRGBA64:
				rows.Set(x, y, Texel{uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)})
			}
		}
	}
	return rows
}

func TestPNGAgreesWithGoInBothDirections(t *testing.T) {
	eachKind(t, 9001, 9, func(t *testing.T, f Format, c Compression) {
		if f.Container != PNG {
			return
		}
		want := testRows(f)
		file := writeImage(t, f, c, want, 4)
		for rest := file[len(pngMagic):]; len(rest) > 0; rest = rest[12+binary.BigEndian.Uint32(rest):] {
			if kind := string(rest[4:8]); kind != "IHDR" && kind != "IDAT" && kind != "IEND" {
				t.Errorf("the file has a %s chunk, which may make importers alter it", kind)
			}
		}
		picture, err := png.Decode(bytes.NewReader(file))
		must(t, err)
		sameTexels(t, texelsOf(picture, f), want)

		var rewritten bytes.Buffer // Go uses all five filters
		must(t, png.Encode(&rewritten, picture))
		got, err := readImage(rewritten.Bytes())
		must(t, err)
		sameTexels(t, got, want)
	})
}

func TestReadsWhatOpenImageIOWrites(t *testing.T) {
	for name, test := range map[string]struct {
		format Format
		args   []string
	}{
		"zip.exr":    {Format{EXR, Half, 3, 61, 37}, []string{"--compression", "zip"}},
		"zips.exr":   {Format{EXR, Float, 4, 61, 37}, []string{"--compression", "zips"}},
		"origin.exr": {Format{EXR, Half, 4, 61, 37}, []string{"--compression", "none", "--origin", "+3-5"}},
		"text.png":   {Format{PNG, Uint16, 3, 61, 37}, []string{"--attrib", "Artist", "nobody"}},
	} {
		dir, want := t.TempDir(), testRows(test.format)
		ours, theirs := filepath.Join(dir, "ours"+filepath.Ext(name)), filepath.Join(dir, name)
		must(t, os.WriteFile(ours, writeImage(t, test.format, Fast, want, 8), 0o666))
		args := slices.Concat([]string{ours}, test.args, []string{"-o", theirs})
		if out, err := exec.Command(testenv.Tool(t, "oiiotool"), args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		file, err := os.ReadFile(theirs)
		must(t, err)
		got, err := readImage(file)
		must(t, err)
		sameTexels(t, got, want)
	}
}
