// Package cachetest writes OBJ and PLY sequences, and PC2 and MDD files, for tests.
package cachetest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Frame is a mesh, or points if it has no faces. What it holds is written as it is, so UVs
// have their origin at the bottom left and colours are sRGB. Each list is by point, and may be nil.
type Frame struct {
	Positions, Normals []float32 // 3 each
	UVs                []float32 // 2 each
	Colors             []uint8   // 3 each
	Faces              [][]int
	// Only PLY holds these.
	IDs    []uint32
	Sizes  []float32
	Alphas []uint8
}

// Grid is a sheet of quads in the XY plane, a unit apart, with each point at the Z that height gives.
func Grid(columns, rows int, height func(x, y float32) float32) (f Frame) {
	for i := range columns * rows {
		x, y := float32(i%columns), float32(i/columns)
		f.Positions = append(f.Positions, x, y, height(x, y))
		if i%columns < columns-1 && i/columns < rows-1 {
			f.Faces = append(f.Faces, []int{i, i + 1, i + columns + 1, i + columns})
		}
	}
	return f
}

// Triangulated cuts each face into a fan.
func (f Frame) Triangulated() Frame {
	var triangles [][]int
	for _, face := range f.Faces {
		for i := 2; i < len(face); i++ {
			triangles = append(triangles, []int{face[0], face[i-1], face[i]})
		}
	}
	f.Faces = triangles
	return f
}

// OBJ encodes the frame.
func (f Frame) OBJ() []byte {
	data := []byte("# a frame\n")
	for i := range len(f.Positions) / 3 {
		data = fmt.Appendf(data, "v %v %v %v", f.Positions[3*i], f.Positions[3*i+1], f.Positions[3*i+2])
		for _, channel := range part(f.Colors, 3, i) {
			data = fmt.Appendf(data, " %v", float32(channel)/255)
		}
		data = append(data, '\n')
	}
	corner := " %[1]d"
	for i := 0; i < len(f.UVs); i += 2 {
		data, corner = fmt.Appendf(data, "vt %v %v\n", f.UVs[i], f.UVs[i+1]), " %[1]d/%[1]d"
	}
	for i := 0; i < len(f.Normals); i += 3 {
		data, corner = fmt.Appendf(data, "vn %v %v %v\n", f.Normals[i], f.Normals[i+1], f.Normals[i+2]), " %[1]d//%[1]d"
	}
	if f.UVs != nil && f.Normals != nil {
		corner = " %[1]d/%[1]d/%[1]d"
	}
	for _, face := range f.Faces {
		data = append(data, 'f')
		for _, point := range face {
			data = fmt.Appendf(data, corner, point+1)
		}
		data = append(data, '\n')
	}
	return data
}

func part[T any](list []T, width, i int) []T {
	if list == nil {
		return nil
	}
	return list[width*i:][:width]
}

// PLY encodes the frame in a byte order, or as text if that is nil.
func (f Frame) PLY(order binary.ByteOrder) []byte {
	format := map[binary.ByteOrder]string{nil: "ascii", binary.LittleEndian: "binary_little_endian", binary.BigEndian: "binary_big_endian"}[order]
	data := fmt.Appendf(nil, "ply\nformat %s 1.0\nelement vertex %d\n", format, len(f.Positions)/3)
	declare := func(has bool, kind string, names ...string) {
		for _, name := range names {
			if has {
				data = fmt.Appendf(data, "property %s %s\n", kind, name)
			}
		}
	}
	declare(true, "float", "x", "y", "z")
	declare(f.Normals != nil, "float", "nx", "ny", "nz")
	declare(f.UVs != nil, "float", "s", "t")
	declare(f.Colors != nil, "uchar", "red", "green", "blue")
	declare(f.Alphas != nil, "uchar", "alpha")
	declare(f.IDs != nil, "uint", "id")
	declare(f.Sizes != nil, "float", "width")
	data = fmt.Appendf(data, "element face %d\nproperty list uchar int vertex_indices\nend_header\n", len(f.Faces))
	endRecord := func() {
		if order == nil {
			data[len(data)-1] = '\n'
		}
	}
	for i := range len(f.Positions) / 3 {
		data = put(put(put(data, order, part(f.Positions, 3, i)...), order, part(f.Normals, 3, i)...), order, part(f.UVs, 2, i)...)
		data = put(put(data, order, part(f.Colors, 3, i)...), order, part(f.Alphas, 1, i)...)
		data = put(put(data, order, part(f.IDs, 1, i)...), order, part(f.Sizes, 1, i)...)
		endRecord()
	}
	for _, face := range f.Faces {
		data = put(data, order, uint8(len(face)))
		for _, point := range face {
			data = put(data, order, uint32(point))
		}
		endRecord()
	}
	return data
}

func put[T uint8 | uint32 | float32](data []byte, order binary.ByteOrder, numbers ...T) []byte {
	for _, number := range numbers {
		if order == nil {
			data = fmt.Appendf(data, "%v ", number)
		} else {
			data, _ = binary.Append(data, order, number) // its size is fixed
		}
	}
	return data
}

// PC2 encodes samples of positions, which lie step frames apart.
func PC2(start, step float32, samples ...[]float32) []byte {
	order := binary.LittleEndian
	data := put([]byte("POINTCACHE2\x00"), order, 1, uint32(len(samples[0])/3))
	data = put(put(data, order, start, step), order, uint32(len(samples)))
	for _, positions := range samples {
		data = put(data, order, positions...)
	}
	return data
}

// MDD encodes frames of positions, with the seconds of each.
func MDD(times []float32, frames ...[]float32) []byte {
	order := binary.BigEndian
	data := put(put(nil, order, uint32(len(frames)), uint32(len(frames[0])/3)), order, times...)
	for _, positions := range frames {
		data = put(data, order, positions...)
	}
	return data
}

// Write puts a file into a new temporary folder, and returns its path.
func Write(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Sequence writes the frames numbered first to last into a new temporary folder, under a
// name such as flag_%04d.obj, and returns the pattern's path.
func Sequence(t testing.TB, name string, first, last int, encode func(number int) []byte) string {
	t.Helper()
	folder := t.TempDir()
	for number := first; number <= last; number++ {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf(name, number)), encode(number), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, name)
}
