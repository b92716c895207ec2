package preview

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
)

const (
	// The underside's map is blurred far more than the sun's, so it can be coarser.
	sunMapSide, undersideMapSide = 2048, 1024
	// Meshes are drawn at up to mostSamples times the size on each side, and
	// within mostSampledPixels, at 12 bytes each.
	mostSamples, mostSampledPixels = 3, 16 << 20
	// strokeVertices make the two triangles of a line or point.
	strokeVertices = 6
)

// materialRecord is Material in mesh.wgsl.
type materialRecord struct {
	color          [4]float32
	cutoff, blends float32
}

// surfaceKind is what decides the pipeline of a primitive.
type surfaceKind struct{ strokes, blends, doubleSided bool }

// meshSet gathers the draws of a mesh: one for each primitive in each pass.
type meshSet struct {
	*studio
	members            int
	surfaceSource      string
	surfaces           map[surfaceKind]*gpu.Pipeline
	fromSun, fromBelow *gpu.Pipeline
	images             map[*mipmap]*gpu.Texture

	sun, underside, opaque, blended []gpu.Draw
}

// meshPasses returns the passes that draw the members of a cell.
func (p *Preview) meshPasses(s *studio, decoder string) []pass {
	o, arena := &p.options, s.arena
	sunMap := arena.Target(sunMapSide, sunMapSide, gpu.DepthFormat)
	undersideMap := arena.Target(undersideMapSide, undersideMapSide, gpu.DepthFormat)
	s.resources["sunMap"], s.resources["undersideMap"] = sunMap, undersideMap
	s.resources["depthSampler"], s.resources["colorSampler"] = arena.Sampler(gpu.Compare), arena.Sampler(gpu.Repeat)

	paint := "lit"
	if o.Error {
		paint = "heat"
	}
	set := newMeshSet(s, decoder, paint, len(p.board.cells[0].members))
	for i, first := range firstVertices(p.mesh) {
		set.add(&p.bake.Manifest, &p.mesh.Primitives[i], first, p.images[i])
	}

	samples := int(math.Sqrt(mostSampledPixels / float64(o.Width*o.Height)))
	samples = max(min(samples, mostSamples, s.device.Adapter.Limits.TextureSide/max(o.Width, o.Height)), 1)
	light := arena.Target(samples*o.Width, samples*o.Height, lightFormat)
	shade := arena.Target(o.Width, o.Height, lightFormat)
	passes := []pass{
		{gpu.Pass{Depth: sunMap}, set.sun},
		{gpu.Pass{Color: light, Depth: arena.Target(light.Width, light.Height, gpu.DepthFormat)}, slices.Concat(set.opaque, set.blended)},
	}
	if !o.NoGround && o.View.Elevation >= 0 {
		ground := arena.Pipeline(gpu.PipelineSpec{
			Name: "ground", Source: shaders("view", "shadow", "ground"), Vertex: "ground", Fragment: "shade", Strip: true, Color: shade.Format,
		})
		passes = append(passes, pass{gpu.Pass{Depth: undersideMap}, set.underside}, s.quadPass(shade, ground, nil))
	}
	return append(passes, s.finishPass("overGround", light, shade, *o.Background))
}

// firstVertices returns the number of each primitive's first vertex.
func firstVertices(mesh *scene.Mesh) []int {
	firsts := make([]int, len(mesh.Primitives))
	for i := 1; i < len(firsts); i++ {
		firsts[i] = firsts[i-1] + mesh.Primitives[i-1].Vertices
	}
	return firsts
}

func newMeshSet(s *studio, decoder, paint string, members int) *meshSet {
	caster := func(entry string) *gpu.Pipeline {
		return s.arena.Pipeline(gpu.PipelineSpec{
			Name: "shadow", Source: decoder + shaders("view", "mesh", "caster"), Vertex: entry, Fragment: "cutOut",
			Attributes: vertexAttributes, Depth: gpu.WriteDepth,
		})
	}
	return &meshSet{
		studio: s, members: members, surfaceSource: decoder + shaders("view", "mesh", "shadow", paint, "surface"),
		surfaces: map[surfaceKind]*gpu.Pipeline{}, images: map[*mipmap]*gpu.Texture{},
		fromSun: caster("fromSun"), fromBelow: caster("fromBelow"),
	}
}

func (s *meshSet) add(m *vat.Manifest, p *scene.MeshPrimitive, firstVertex int, image *mipmap) {
	if len(p.Indices) == 0 {
		return
	}
	kind := surfaceKind{p.Mode != scene.Triangles, p.Material.AlphaMode == "BLEND", p.Material.DoubleSided}
	if s.images[image] == nil {
		s.images[image] = image.upload(s.arena)
	}
	own := gpu.Resources{"material": s.arena.Upload(bytesOf(newMaterialRecord(&p.Material))), "colorMap": s.images[image]}
	var draw gpu.Draw
	by := func(pipeline *gpu.Pipeline) gpu.Draw {
		draw.Brush = s.brush(pipeline, own)
		return draw
	}
	if vertices := vertexRecords(m, p, firstVertex); kind.strokes {
		ends := strokeEnds(p, vertices)
		draw = gpu.Draw{Vertices: s.arena.Geometry(gpu.Bytes(ends)), Count: strokeVertices * s.members, Instances: len(ends) / 2}
	} else {
		draw = gpu.Draw{
			Vertices: s.arena.Geometry(gpu.Bytes(vertices)), Indices: s.arena.Geometry(gpu.Bytes(p.Indices)),
			Count: len(p.Indices), Instances: s.members,
		}
		s.sun, s.underside = append(s.sun, by(s.fromSun)), append(s.underside, by(s.fromBelow))
	}
	if kind.blends {
		s.blended = append(s.blended, by(s.surface(kind)))
	} else {
		s.opaque = append(s.opaque, by(s.surface(kind)))
	}
}

func newMaterialRecord(m *scene.Material) (record materialRecord) {
	for i, value := range m.BaseColor {
		record.color[i] = float32(value)
	}
	switch m.AlphaMode {
	case "MASK":
		record.cutoff = float32(m.AlphaCutoff)
	case "BLEND":
		// What cannot be seen must not hide what is behind it.
		record.cutoff, record.blends = 1.0/math.MaxUint8, 1
	}
	return record
}

func (s *meshSet) surface(kind surfaceKind) *gpu.Pipeline {
	if s.surfaces[kind] == nil {
		spec := gpu.PipelineSpec{
			Name: "surface", Source: s.surfaceSource, Vertex: "triangles", Fragment: "face", Attributes: vertexAttributes,
			CullBack: !kind.doubleSided, Color: lightFormat, Depth: gpu.WriteDepth,
		}
		if kind.strokes {
			spec.Vertex, spec.Fragment, spec.CullBack = "strokes", "stroke", false
			spec.Attributes, spec.PerInstance = slices.Repeat(vertexAttributes, 2), true
		}
		// Blended surfaces are not sorted. They still write depth, since many
		// exporters mark solid characters as blended.
		if kind.blends {
			spec.Blend = gpu.Over
		}
		s.surfaces[kind] = s.arena.Pipeline(spec)
	}
	return s.surfaces[kind]
}
