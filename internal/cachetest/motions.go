package cachetest

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Flag is a sheet that waves, at some seconds.
func Flag(columns, rows int, seconds float64) Frame {
	return Grid(columns, rows, func(x, y float32) float32 {
		return x / 8 * float32(math.Sin(6*float64(x)/float64(columns)+float64(y)/float64(rows)-5*seconds))
	})
}

// Debris is bumpy plates of side by side points, which lie edge to edge at 0 seconds and then
// fly apart, tumbling.
func Debris(pieces, side int, seconds float32) (f Frame) {
	plate := Grid(side, side, func(x, y float32) float32 {
		return x * y * (float32(side-1) - x) * (float32(side-1) - y) / float32(side*side*side)
	})
	across, size := int(math.Ceil(math.Sqrt(float64(pieces)))), float32(side-1)
	for piece := range pieces {
		n, centre := float64(piece), mgl32.Vec3{size / 2, size / 2, 0}
		axis := mgl32.Vec3{float32(math.Sin(n)), float32(math.Cos(3 * n)), 0.5}.Normalize()
		home := mgl32.Vec3{float32(piece%across) * size, float32(piece/across) * size, 0}.Add(centre)
		place := home.Add(axis.Mul(4 * size * seconds)).Add(mgl32.Vec3{0, -size * seconds * seconds, 0})
		turn, first := mgl32.QuatRotate(seconds*float32(2+math.Sin(7*n)), axis), len(f.Positions)/3
		for i := 0; i < len(plate.Positions); i += 3 {
			point := turn.Rotate(mgl32.Vec3(plate.Positions[i:]).Sub(centre)).Add(place)
			f.Positions = append(f.Positions, point[:]...)
		}
		for _, face := range plate.Faces {
			f.Faces = append(f.Faces, []int{first + face[0], first + face[1], first + face[2], first + face[3]})
		}
	}
	return f
}
