package scene

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// fbxCharacter has side² control points in quads, with normals, UVs and four influences, and
// 64 joints with a key on every frame of each take. Its numbers compress as poorly as real ones.
func fbxCharacter(side, takes int) *fbxtest.File {
	const joints, frames = 64, 600
	f, random := fbxtest.New(), rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return float64(random.Float32()) }
	var points, normals, uvs, cornerNormals []float64
	var polygons [][]int32
	var corners []int32
	indices, weights := make([][]int32, joints), make([][]float64, joints)
	for i := range side * side {
		points, normals = append(points, float64(i%side)+noise()/4, float64(i/side)+noise()/4, noise()), append(normals, noise(), noise(), noise())
		uvs = append(uvs, noise(), noise())
		for j := range 4 {
			j += i * (joints - 3) / (side * side)
			indices[j], weights[j] = append(indices[j], int32(i)), append(weights[j], noise())
		}
		if at, row := int32(i), int32(side); i%side > 0 && i >= side {
			polygons = append(polygons, []int32{at, at - 1, at - 1 - row, at - row})
			for _, point := range polygons[len(polygons)-1] {
				corners, cornerNormals = append(corners, point), append(cornerNormals, normals[3*point:][:3]...)
			}
		}
	}
	_, geometry := f.Mesh("body", nil, points, polygons...)
	fbxtest.Layer(geometry, "Normal", "ByPolygonVertex", cornerNormals, nil)
	fbxtest.Layer(geometry, "UV", "ByPolygonVertex", uvs, corners)
	skin, chain := f.Object("Deformer", "", "Skin", geometry), []*fbxtest.Record{nil}
	for j := range joints {
		chain = append(chain, f.Joint(fmt.Sprint("joint", j), chain[j]))
		f.Cluster(skin, chain[j+1], mgl64.Ident4(), indices[j], weights[j])
	}
	wave := func(reach float64) (keys []fbxtest.Key) {
		phase := 9 * noise()
		for frame := range frames + 1 {
			keys = append(keys, fbxtest.Key{Time: float64(frame) / 24, Value: reach * math.Sin(phase+float64(frame)/8)})
		}
		return keys
	}
	for take := range takes {
		_, layer := f.Take(fmt.Sprint("take", take), 0, frames/24)
		for _, joint := range chain[1:] {
			f.Animate(layer, joint, "Lcl Rotation", wave(30), wave(20), wave(10))
			f.Animate(layer, joint, "Lcl Translation", wave(0.1), wave(0.1), wave(0.1))
		}
	}
	return f
}

// BenchmarkFBXPolygon shows how the time for one concave polygon grows with its corners.
func BenchmarkFBXPolygon(b *testing.B) {
	for _, corners := range []int{10_000, 100_000, 1_000_000} {
		for name, outline := range map[string]func(i int) (radius, angle float64){
			"gear": func(i int) (float64, float64) {
				return 1 + 10*float64(i/2%2)/float64(corners), 2 * math.Pi * float64(i) / float64(corners)
			},
			"spiral": func(i int) (float64, float64) {
				along := math.Sqrt(float64(min(i, corners-1-i)))
				return 9 + along - 3*float64(2*i/corners), along
			},
		} {
			f, polygon := fbxtest.New(), make([]int32, corners)
			var points []float64
			for i := range corners {
				radius, angle := outline(i)
				points, polygon[i] = append(points, radius*math.Cos(angle), radius*math.Sin(angle), 0), int32(i)
			}
			f.Mesh(name, nil, points, polygon)
			path := f.Save(b)
			b.Run(fmt.Sprint(name, corners), func(b *testing.B) {
				for b.Loop() {
					mustLoad(b, path, Options{})
				}
			})
		}
	}
}

// BenchmarkFBX loads files of about 50 MB.
func BenchmarkFBX(b *testing.B) {
	for _, c := range []struct {
		name   string
		encode func() []byte
	}{
		{"mesh", func() []byte { return fbxCharacter(750, 1).Binary() }},
		{"takes", func() []byte { return fbxCharacter(100, 24).Binary() }},
		{"text", func() []byte { return fbxCharacter(290, 2).Text() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := c.encode()
			path := gltftest.Write(b, b.TempDir(), "model.fbx", data)
			for b.Loop() {
				mustLoad(b, path, Options{})
			}
			b.ReportMetric(float64(len(data))/1e6, "MB")
		})
	}
}
