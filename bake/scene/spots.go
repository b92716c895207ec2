package scene

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
)

// Spot is a point that moves with a model's surface.
type Spot struct {
	Part     int
	Vertices [3]int // within the part
	Weights  [3]float64
	Color    [3]float64 // linear, if it was asked for
}

// Spots spreads points evenly over the area that a model has at rest.
type Spots struct {
	surfaces []MeshPrimitive
	images   []image.Image // by part, and nil without colours
	faces    [][2]int32    // a part, and the first of three indices
	areas    []float64     // of all faces up to each
}

// Spots refuses a model without area, and with colors one whose images cannot be read.
func (s *Scene) Spots(colors bool) (*Spots, error) {
	if s.Cache != nil {
		return nil, errors.New("it is a cache, and particles are emitted only from a model")
	}
	spots, rest, total := &Spots{surfaces: s.Surfaces()}, s.RestPose().Positions, 0.0
	for part, surface := range spots.surfaces {
		corner := func(i int) mgl64.Vec3 {
			p := rest[3*(s.Parts[part].Offset+int(surface.Indices[i])):]
			return mgl64.Vec3{float64(p[0]), float64(p[1]), float64(p[2])}
		}
		for i := 0; surface.Mode == Triangles && i < len(surface.Indices); i += 3 {
			total += corner(i + 1).Sub(corner(i)).Cross(corner(i + 2).Sub(corner(i))).Len()
			spots.faces, spots.areas = append(spots.faces, [2]int32{int32(part), int32(i)}), append(spots.areas, total)
		}
	}
	if !(total > 0 && total < math.MaxFloat64) {
		return nil, errors.New("it has no triangles to emit from")
	}
	decoded := map[uint32]image.Image{}
	for part := 0; colors && part < len(s.Parts); part++ {
		material := Material(gltf.PreviewOf(s.Parts[part].material))
		sum := crc32.ChecksumIEEE(material.BaseColorImage)
		if material.BaseColorImage != nil && decoded[sum] == nil {
			var err error
			if decoded[sum], err = decodeImage(material.BaseColorImage); err != nil {
				return nil, fmt.Errorf("the colour image of node %q cannot be read: %w", s.Nodes[s.Parts[part].Node].Name, err)
			}
		}
		spots.surfaces[part].Material, spots.images = material, append(spots.images, decoded[sum])
	}
	return spots, nil
}

func decodeImage(data []byte) (image.Image, error) {
	const mostPixels = 1 << 26 // a few kilobytes can hold a huge image
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if pixels := config.Width * config.Height; err == nil && (pixels < 1 || pixels > mostPixels) {
		return nil, fmt.Errorf("it has %dx%d pixels, and must have from 1 to %d", config.Width, config.Height, mostPixels)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	return decoded, err
}

// At returns the spot that three numbers from 0 up to 1 pick.
func (s *Spots) At(area, u, v float64) Spot {
	area *= s.areas[len(s.areas)-1]
	face := s.faces[sort.Search(len(s.areas), func(i int) bool { return s.areas[i] > area })]
	root, surface := math.Sqrt(u), &s.surfaces[face[0]]
	spot := Spot{Part: int(face[0]), Weights: [3]float64{1 - root, root * (1 - v), root * v}}
	for k := range spot.Vertices {
		spot.Vertices[k] = int(surface.Indices[int(face[1])+k])
	}
	if s.images != nil {
		spot.Color = spot.colorOn(surface, s.images[spot.Part])
	}
	return spot
}

// colorOn multiplies the material's colour, the vertices' and the nearest texel, as glTF does.
func (s *Spot) colorOn(surface *MeshPrimitive, picture image.Image) [3]float64 {
	blend := func(attribute string, channel int) (sum float64) {
		for k, vertex := range s.Vertices {
			sum += s.Weights[k] * float64(surface.Attributes[attribute][vertex*surface.Widths[attribute]+channel])
		}
		return sum
	}
	material := &surface.Material
	light := [3]float64(material.BaseColor[:3])
	for k := 0; k < 3 && surface.Widths["COLOR_0"] > 0; k++ {
		light[k] *= blend("COLOR_0", k)
	}
	if picture != nil && surface.Widths[material.BaseColorUV] > 0 {
		u, v, t, size := blend(material.BaseColorUV, 0), blend(material.BaseColorUV, 1), &material.BaseColorTransform, picture.Bounds()
		texel := func(at float64, side int) int { return min(int((at-math.Floor(at))*float64(side)), side-1) }
		found := picture.At(size.Min.X+texel(t[0]*u+t[1]*v+t[2], size.Dx()), size.Min.Y+texel(t[3]*u+t[4]*v+t[5], size.Dy()))
		c := color.NRGBAModel.Convert(found).(color.NRGBA)
		for k, bits := range [3]uint8{c.R, c.G, c.B} {
			if encoded := float64(bits) / math.MaxUint8; encoded <= 0.04045 {
				light[k] *= encoded / 12.92
			} else {
				light[k] *= math.Pow((encoded+0.055)/1.055, 2.4)
			}
		}
	}
	return [3]float64{min(max(light[0], 0), 1), min(max(light[1], 0), 1), min(max(light[2], 0), 1)}
}
