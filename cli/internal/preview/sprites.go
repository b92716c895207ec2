package preview

import (
	"cmp"
	"image"
	"io"
	"math"
	"os"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

// spriteRecord is Sprite in sprite.wgsl.
type spriteRecord struct {
	color          [3]float32
	size, tallness float32
}

// defaultParticleSize gives any number of particles about the same light in all,
// up to a size at which a few still look like particles.
func defaultParticleSize(count int, bounds vat.Bounds) float64 {
	const together, largest = 0.42, 0.02 // shares of the diagonal
	return cmp.Or(bounds.Diagonal(), 1) * min(together/math.Sqrt(float64(count)), largest)
}

// softDisc is the sprite without --sprite.
func softDisc() *mipmap {
	const side = 64
	disc := image.NewNRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			u, v := (2*float64(x)+1)/side-1, (2*float64(y)+1)/side-1
			light := math.Pow(max(1-u*u-v*v, 0), 2)
			disc.Set(x, y, Color{light, light, light}.encoded())
		}
	}
	return newMipmap(disc)
}

// loadSprite reads an image, and multiplies its light by its alpha.
func loadSprite(path string, side int) (*mipmap, error) {
	if path == "" {
		return softDisc(), nil
	}
	sprite, err := readImage(path)
	if err != nil {
		return nil, fault.Input.Errorf("--sprite %s: %w", path, err)
	}
	return newMipmap(shrunk(sprite, side, true)), nil
}

func readImage(path string) (image.Image, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Input.Errorf("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := countPixels(file); err != nil {
		return nil, err
	}
	const mostBytesInPixel = 8
	decoded, _, err := image.Decode(io.NewSectionReader(file, 0, mostImagePixels*mostBytesInPixel))
	return decoded, err
}

// spritePasses draws particles in one indirect draw, and makes them glow. Source
// is WGSL that defines particle, as particle.wgsl does.
func spritePasses(s *studio, source string, count int, sprite *mipmap, o *Options) []pass {
	size := sprite.levels[0].Rect.Size()
	record := spriteRecord{vector(*o.Color).float32s(), float32(o.ParticleSize), float32(size.Y) / float32(size.X)}
	pipeline := s.arena.Pipeline(gpu.PipelineSpec{
		Name: "sprite", Source: source + shaders("view", "sprite"), Vertex: "card", Fragment: "shine",
		Attributes: []gpu.Attribute{"u32"}, Strip: true, Color: lightFormat, Blend: gpu.Add,
	})
	draw := gpu.Draw{
		Brush:    s.brush(pipeline, gpu.Resources{"sprite": s.arena.Upload(bytesOf(record)), "spriteMap": sprite.upload(s.arena)}),
		Vertices: s.arena.Geometry(gpu.Bytes([]uint32{0, 1, 2, 3})),
		Indirect: s.arena.Upload(gpu.Bytes([]uint32{stripVertices, uint32(count), 0, 0})),
	}
	light := s.arena.Target(o.Width, o.Height, lightFormat)
	glow, passes := glowPasses(s, light)
	passes = append([]pass{{gpu.Pass{Color: light}, []gpu.Draw{draw}}}, passes...)
	return append(passes, s.finishPass("exposed", light, glow, *o.Background))
}

// glowPasses blurs the light above 1 at several sizes, and adds them up.
func glowPasses(s *studio, light *gpu.Texture) (glow *gpu.Texture, passes []pass) {
	// The widest blur is a tenth or so of the picture, whatever its size.
	const smallestSide = 24
	half := func(t *gpu.Texture) *gpu.Texture { return s.arena.Target((t.Width+1)/2, (t.Height+1)/2, lightFormat) }
	glow = half(light)
	down := []pass{s.quadPass(glow, s.screenPipeline("glow", "excess", lightFormat, gpu.Replace), gpu.Resources{"source": light})}
	blur := s.screenPipeline("glow", "blur", lightFormat, gpu.Add)
	var up []pass
	for larger := glow; max(larger.Width, larger.Height) > smallestSide; {
		smaller := half(larger)
		down = append(down, s.quadPass(smaller, blur, gpu.Resources{"source": larger}))
		up = append([]pass{s.quadPass(larger, blur, gpu.Resources{"source": smaller})}, up...)
		up[0].Keep, larger = true, smaller
	}
	return glow, append(down, up...)
}
