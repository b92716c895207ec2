package scene

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestSpotsCoverTheAreaEvenlyInItsColors(t *testing.T) {
	picture, encoded := image.NewGray(image.Rect(0, 0, 2, 1)), bytes.Buffer{}
	picture.SetGray(1, 0, color.Gray{188}) // half of white's light
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	f := gltftest.New()
	painted := f.Triangle(gltftest.Object{"TEXCOORD_0": f.Same("VEC2", 1.75, 0.5)})
	painted["material"] = f.Add("materials", gltftest.Object{"pbrMetallicRoughness": gltftest.Object{
		"baseColorFactor": []float64{1, 0.5, 0, 1}, "baseColorTexture": gltftest.Object{"index": f.Texture(gltftest.DataURI("image/png", encoded.Bytes()))},
	}})
	f.Draw(nil, f.Triangle(gltftest.Object{"COLOR_0": f.Floats("VEC3", 1, 0, 0, 0, 1, 0, 0, 0, 1)}))
	f.Draw(gltftest.Object{"scale": []float64{3, 1, 1}}, painted)
	spots, err := loadFile(t, f).Spots(true)
	if err != nil {
		t.Fatal(err)
	}
	const count = 20_000
	random, larger, nearCorner := rand.New(rand.NewPCG(1, 2)), 0.0, 0.0
	for range count {
		spot := spots.At(random.Float64(), random.Float64(), random.Float64())
		want := [2][3]float64{spot.Weights, {0.503, 0.251, 0}}[spot.Part]
		if math.Abs(spot.Color[0]-want[0])+math.Abs(spot.Color[1]-want[1])+math.Abs(spot.Color[2]-want[2]) > 0.002 {
			t.Fatalf("got %+v", spot)
		}
		larger, nearCorner = larger+float64(spot.Part)/count, nearCorner+math.Floor(spot.Weights[0]+0.5)/count
	}
	if math.Abs(larger-0.75) > 0.01 || math.Abs(nearCorner-0.25) > 0.01 {
		t.Errorf("%g are on three quarters of the area, and %g on the quarter at a corner", larger, nearCorner)
	}
}
