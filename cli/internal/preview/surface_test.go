package preview

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
)

type object = gltftest.Object

var front = &Angle{}

// quadrants is red and blue above white and a clear black.
func quadrants(t *testing.T) []byte {
	const side = 16
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		x, y := i%side, i/side
		picture.Set(x, y, [2][2]color.NRGBA{{{255, 0, 0, 255}, {0, 0, 255, 255}}, {{255, 255, 255, 255}, {}}}[2*y/side][2*x/side])
	}
	var file bytes.Buffer
	must(0, png.Encode(&file, picture))(t)
	return file.Bytes()
}

// hue names which channels of a colour are strong, such as "r" or "rgb".
func hue(c color.RGBA) (strong string) {
	for i, value := range []uint8{c.R, c.G, c.B} {
		if value > 120 {
			strong += "rgb"[i : i+1]
		}
	}
	return strong
}

// addCard adds a unit square that faces +Z, with its lower left corner at x, y.
func addCard(f *gltftest.File, x, y float64, material object, attributes object) {
	attributes["POSITION"] = f.Positions(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0)
	attributes["TEXCOORD_0"] = f.Floats("VEC2", 0, 1, 1, 1, 0, 0, 1, 0)
	const triangleStrip = 5
	f.Draw(object{"translation": []float64{x, y, 0}}, object{"attributes": attributes, "mode": triangleStrip, "material": f.Add("materials", material)})
}

func TestMaterials(t *testing.T) {
	f := gltftest.New()
	textured := object{"baseColorTexture": object{"index": f.Texture(gltftest.DataURI("image/png", quadrants(t)))}}
	addCard(f, 0, 1, object{"pbrMetallicRoughness": textured}, object{})
	addCard(f, 1, 1, object{"pbrMetallicRoughness": textured, "alphaMode": "MASK"}, object{})
	addCard(f, 0, 0, object{"pbrMetallicRoughness": object{"baseColorFactor": []float64{1, 0, 0, 0.5}}, "alphaMode": "BLEND"}, object{})
	addCard(f, 1, 0, object{"pbrMetallicRoughness": object{"baseColorFactor": []float64{1, 0, 1, 1}}, "doubleSided": true},
		object{"COLOR_0": f.Floats("VEC3", 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1)})
	dir := baked(t, f.Save(t), vat.Options{})
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		// Fixed pixels also prove that +X is to the right and +Y is up.
		for azimuth, want := range map[float64][4]string{
			0:   {"r b r b", "rgb  rgb g", "rg rg b b", "rg rg b b"},
			180: {"g g g g", "g g g g", "b b g g", "b b g g"},
		} {
			p := prepared(t, dir, cutout(Options{Width: 64, Height: 64, View: &Angle{azimuth, 0}}))
			picture := rendererOn(t, device, p).picture(t, 0)
			for row := range want {
				var hues []string
				for column := range 4 {
					hues = append(hues, hue(picture.RGBAAt(9+15*column, 9+15*row)))
				}
				if got := strings.Join(hues, " "); got != want[row] {
					t.Errorf("from azimuth %v, row %d is %q, want %q", azimuth, row, got, want[row])
				}
			}
		}
	})
}

func TestAnUnreadableTextureIsAWarning(t *testing.T) {
	f, broken := gltftest.New(), quadrants(t)[:50]
	addCard(f, 0, 0, object{"pbrMetallicRoughness": object{
		"baseColorTexture": object{"index": f.Texture(gltftest.DataURI("image/png", broken))},
	}}, object{})
	p, picture := drawn(t, baked(t, f.Save(t), vat.Options{}), cutout(Options{View: front}))
	if got := hue(p.colorAt(picture, vector{0.5, 0.5, 0})); got != "rgb" || len(p.Warnings) != 1 {
		t.Errorf("the card is %q, with warnings %q", got, p.Warnings)
	}
}

func TestFacesGiveMissingNormals(t *testing.T) {
	shade := func(t *testing.T, device *gpu.Device, stored vat.Options, normal ...float32) color.RGBA {
		f, attributes := gltftest.New(), object{}
		if normal != nil {
			attributes["NORMAL"] = f.Same("VEC3", normal...)
		}
		f.Draw(nil, f.Triangle(attributes))
		p := prepared(t, baked(t, f.Save(t), stored), cutout(Options{Width: 48, Height: 48}))
		return p.colorAt(rendererOn(t, device, p).picture(t, 0), vector{0.3, 0.3, 0})
	}
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		upright, tilted := shade(t, device, vat.Options{}, 0, 0, 1), shade(t, device, vat.Options{}, 0.8, 0, 0.6)
		without, unbaked := shade(t, device, vat.Options{}), shade(t, device, vat.Options{Normal: vat.None}, 0.8, 0, 0.6)
		if levelsApart(upright, tilted) < 20 || levelsApart(upright, without) > 2 || levelsApart(upright, unbaked) > 2 {
			t.Errorf("true normals give %v, tilted ones %v, none in the mesh %v, and none in the bake %v", upright, tilted, without, unbaked)
		}
	})
}

func TestPointsAndLinesMove(t *testing.T) {
	const points, lines = 0, 1
	f := gltftest.New()
	node := f.Draw(nil,
		object{"attributes": object{"POSITION": f.Positions(0, 0.5, 0, 1, 0.5, 0)}, "mode": points},
		object{"attributes": object{"POSITION": f.Positions(0, 0, 0, 1, 0.25, 0)}, "mode": lines})
	f.Clip("rise", gltftest.Move(node, 0, 2, 0))
	p := prepared(t, baked(t, f.Save(t), vat.Options{}), cutout(Options{View: &Angle{20, 10}, Crowd: 2, Time: 0.25, Width: 200, Height: 200}))
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		picture, c := rendererOn(t, device, p).picture(t, 0), &p.board.cells[0]
		for _, m := range c.members {
			for point, want := range map[vector]bool{
				{0, 0.5}: true, {1, 0.5}: true, {0.5, 0.5}: false, // two points, not joined
				{0, 0}: true, {0.5, 0.125}: true, {1, 0.25}: true, {0.5, 0}: false, {1.2, 0.3}: false,
			} {
				x, y := c.project(&p.options, m, point.plus(vector{0, 2 * m.start, 0}))
				if got := isModel(picture.RGBAAt(int(x), int(y))); got != want {
					t.Errorf("at %.2f s, something is drawn at %v: %v", m.start, point, got)
				}
			}
		}
	})
}

func TestAClipThatIsNoLoopHoldsItsEnd(t *testing.T) {
	// Far from the origin and tiny, which the stage must take out.
	f := gltftest.New()
	node := f.Draw(nil, f.Triangle(nil))
	f.Node(object{"children": []int{node}, "translation": []float64{10, -20, 0}, "scale": []float64{0.01, 0.01, 0.01}})
	f.Clip("slide", gltftest.Move(node, 1, 0, 0))
	p, picture := drawn(t, baked(t, f.Save(t), vat.Options{}), cutout(Options{Time: 1.5}))
	newOracle(t, p).mustMatch(t, picture, 0, at(1))
	if len(p.Warnings) != 1 {
		t.Errorf("warnings are %q", p.Warnings)
	}
}

func TestHeatMapShowsTheDistance(t *testing.T) {
	// At one frame a second, the bake misses the second triangle's 2 mm detour.
	f := gltftest.New()
	f.Draw(nil, f.Triangle(object{"NORMAL": f.Same("VEC3", 0, 0, 1)}))
	node := f.Draw(nil, f.Triangle(nil))
	f.Clip("detour", gltftest.Channel{
		Node: node, Path: "translation", Times: []float32{3, 3.5, 4}, Values: []float32{1, 0, 0, 1, 0.002, 0, 1, 0, 0},
	})
	p := prepared(t, baked(t, f.Save(t), vat.Options{FPS: 1, Position: vat.F32}), cutout(Options{Error: true, Time: 0.5, View: front}))
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		picture := rendererOn(t, device, p).picture(t, 0)
		for x, level := range map[float64]float64{0.3: 0, 1.3: 1 + math.Log10(2.0/10)/heatDecades} {
			if got, want := p.colorAt(picture, vector{x, 0.3, 0}), heatColor(level); levelsApart(got, want) > 2 {
				t.Errorf("the triangle at %v is %v, want %v", x, got, want)
			}
		}
		if left, right := picture.RGBAAt(32, 96+textMargin), picture.RGBAAt(120-33, 96+textMargin); left != heatColor(0) || right != heatColor(1) {
			t.Errorf("the legend runs from %v to %v", left, right)
		}
	})
}

func TestHeatMapLightsUpOnACoarseEncoding(t *testing.T) {
	hotShare := func(stored vat.Options) float64 {
		stored.Clips = jump
		_, picture := drawn(t, creature(t, stored), cutout(Options{Error: true, Time: 0.4}))
		var hot, all float64
		for i := range 120 * 96 {
			if pixel := picture.RGBAAt(i%120, i/120); isModel(pixel) {
				if all++; pixel.R > heatColor(0.4).R {
					hot++
				}
			}
		}
		return hot / all
	}
	half, bone, coarse := hotShare(vat.Options{}), hotShare(vat.Options{Mode: vat.KindBone}), hotShare(vat.Options{Position: vat.Unorm8})
	if !(half == 0 && bone == 0 && coarse > 0.8) {
		t.Errorf("the hot share is %.2f for f16, %.2f for bones and %.2f for unorm8", half, bone, coarse)
	}
}
