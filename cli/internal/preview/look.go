package preview

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

// lookRecord is Look in look.wgsl.
type lookRecord struct {
	tint [3]float32
	size float32
}

// withLook fills in the defaults that an effect's look decides. web/demo.js of the
// players picks its backdrop by the same rule.
func (o Options) withLook(look *vat.Look) Options {
	const dark = 0.15
	o.Color, o.ParticleSize = cmp.Or(o.Color, &Color{1, 1, 1}), cmp.Or(o.ParticleSize, slices.Max(look.Size))
	if look.Blend == "alpha" && slices.ContainsFunc(look.LinearColors(), func(c [3]float64) bool { return max(c[0], c[1], c[2]) < dark }) {
		o.Background = cmp.Or(o.Background, new(SRGB(0x8f, 0x9d, 0xb2))) // both smoke and flames show on it
	}
	return o
}

func (p *Preview) loadLookSprite() error {
	path := cmp.Or(p.options.Sprite, filepath.Join(p.bake.Dir, p.bake.Sprite))
	sprite, err := readImage(path)
	if err != nil {
		return fault.Input.Errorf("the sprite %s: %w", path, err)
	}
	p.sprite = newMipmap(shrunk(sprite, p.options.textureSide(), false))
	return nil
}

// padded grows the bounds of particles' centres to hold their cards.
func padded(box vat.Bounds, look *vat.Look) vat.Bounds {
	if look != nil {
		for axis := range box.Min {
			box.Min[axis] -= slices.Max(look.Size) / 2
			box.Max[axis] += slices.Max(look.Size) / 2
		}
	}
	return box
}

// lookPasses draws an effect with no glow and no tone curve, since players add neither.
func (p *Preview) lookPasses(s *studio, decoder string) []pass {
	o := &p.options
	pipeline := s.arena.Pipeline(gpu.PipelineSpec{
		Name: "look", Source: decoder + shaders("view", "look"), Vertex: "card", Fragment: "paint", Strip: true, Color: lightFormat, Blend: gpu.Over,
	})
	record := lookRecord{vector(*o.Color).float32s(), float32(o.ParticleSize)}
	brush := s.brush(pipeline, gpu.Resources{"look": s.arena.Upload(bytesOf(record)), "spriteMap": p.sprite.upload(s.arena)})
	light, noShade := s.arena.Target(o.Width, o.Height, lightFormat), s.arena.Target(1, 1, lightFormat)
	return []pass{
		{gpu.Pass{Color: light}, []gpu.Draw{{Brush: brush, Count: stripVertices, Instances: p.bake.Elements}}},
		s.finishPass("overGround", light, noShade, *o.Background),
	}
}
