package cachetest

import (
	"encoding/binary"
	"math"
	"testing"
)

// Fountain returns one frame of a jet that throws up some points in each. All are born in
// one place, grow, go from blue to orange, and die after 5 to 11 frames. Ids are not in order.
func Fountain(births, frame int) (f Frame) {
	const longest = 11
	f.IDs, f.Sizes, f.Colors = []uint32{}, []float32{}, []uint8{}
	for id := (frame+1)*births - 1; id >= max(0, frame-longest)*births; id-- {
		if age := frame - id/births; age < longest-id*5%7 {
			t, spread := float64(age)/longest, 0.4+float64(id*7%11)/10
			sin, cos := math.Sincos(2.4 * float64(id))
			f.Positions = append(f.Positions, float32(spread*t*cos), float32((7+sin)*t*(1-t)), float32(spread*t*sin))
			f.IDs, f.Sizes = append(f.IDs, uint32(id)), append(f.Sizes, float32(0.04+0.16*t))
			f.Colors = append(f.Colors, uint8(40+215*t), uint8(100+id%80), uint8(255-255*t))
		}
	}
	return f
}

// Spray writes frames of points as binary PLY files numbered from 0, and returns their pattern.
func Spray(t testing.TB, frames int, frame func(number int) Frame) string {
	t.Helper()
	return Sequence(t, "spray_%04d.ply", 0, frames-1, func(number int) []byte { return frame(number).PLY(binary.LittleEndian) })
}
