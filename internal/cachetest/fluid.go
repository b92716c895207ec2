package cachetest

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
)

// Blobs is the surface of three drops that run together as time goes from 0 to 1. It is
// meshed anew on a grid of so many cells a side, with a point in each cell that it crosses.
func Blobs(cells int, time float64) (f Frame) {
	step, side := 2.4/float64(cells), cells+1
	place := func(i int) [3]float64 {
		return [3]float64{float64(i%side)*step - 1.2, float64(i/side%side) * step, float64(i/side/side)*step - 1.2}
	}
	drops := [][4]float64{{0.7*time - 0.7, 0.6, 0, 0.35}, {0.6 - 0.4*time, 0.7, 0.2, 0.15 + 0.2*time}, {0, 1.9 - time, -0.1, 0.25}}
	field := make([]float64, side*side*side)
	for i := range field {
		field[i] = -1
		for _, drop := range drops {
			p := place(i)
			field[i] += math.Pow(drop[3]/(math.Hypot(p[0]-drop[0], math.Hypot(p[1]-drop[1], p[2]-drop[2]))+1e-9), 3)
		}
		field[i] = min(field[i], 1)
	}
	// Each crossed edge gives a quad of the four cells round it, and pulls their points towards it.
	strides, points, sums := [3]int{1, side, side * side}, map[int]int{}, [][4]float64(nil)
	for i := side*side + side + 1; i < len(field)-side*side; i++ {
		for axis, stride := range strides {
			if field[i] > 0 == (field[i+stride] > 0) {
				continue
			}
			crossing, u, v := place(i), strides[(axis+1)%3], strides[(axis+2)%3]
			if crossing[axis] += step * field[i] / (field[i] - field[i+stride]); field[i] <= 0 {
				u, v = v, u
			}
			var face []int
			for _, cell := range []int{i, i - u, i - u - v, i - v} {
				if _, known := points[cell]; !known {
					points[cell], sums = len(sums), append(sums, [4]float64{})
				}
				sum := &sums[points[cell]]
				*sum, face = [4]float64{sum[0] + crossing[0], sum[1] + crossing[1], sum[2] + crossing[2], sum[3] + 1}, append(face, points[cell])
			}
			f.Faces = append(f.Faces, face)
		}
	}
	for _, sum := range sums {
		f.Positions = append(f.Positions, float32(sum[0]/sum[3]), float32(sum[1]/sum[3]), float32(sum[2]/sum[3]))
	}
	return f
}

// Painted gives each point a UV and a colour by where it is.
func (f Frame) Painted() Frame {
	level := func(v float32) uint8 { return uint8(127.5 + 127*math.Sin(4*float64(v))) }
	for p := range slices.Chunk(f.Positions, 3) {
		f.UVs, f.Colors = append(f.UVs, p[0]+p[2], p[1]), append(f.Colors, level(p[0]), level(p[1]), level(p[2]))
	}
	return f
}

// FluidFrame is one of the frames that Fluid writes. Frame 1 is empty.
func FluidFrame(cells, frames, number int) Frame {
	if number == 1 {
		return Frame{}
	}
	return Blobs(cells, float64(number)/float64(frames-1))
}

// Fluid writes Blobs as PLY files numbered from 0, and returns their pattern.
func Fluid(t testing.TB, cells, frames int) string {
	t.Helper()
	return Sequence(t, "fluid_%04d.ply", 0, frames-1, func(number int) []byte { return FluidFrame(cells, frames, number).PLY(binary.LittleEndian) })
}
