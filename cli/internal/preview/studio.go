package preview

import (
	"context"
	"embed"
	"image"
	"maps"
	"math"
	"strings"
	"unsafe"

	"github.com/vatbake/vatbake/gpu"
)

//go:embed shaders/*.wgsl
var shaderFiles embed.FS

// shaders joins the named files of shaders/.
func shaders(names ...string) string {
	var source strings.Builder
	for _, name := range names {
		text, err := shaderFiles.ReadFile("shaders/" + name + ".wgsl")
		if err != nil {
			panic(err) // the names are constants
		}
		source.Write(text)
	}
	return source.String()
}

const (
	// lightFormat holds linear light, which may exceed 1.
	lightFormat gpu.TextureFormat = "rgba16float"
	// stripVertices make the two triangles of a quad.
	stripVertices = 4
)

// studio has what drawing meshes and drawing particles share.
type studio struct {
	device *gpu.Device
	arena  *gpu.Arena
	// resources are given to every brush.
	resources gpu.Resources
	view      *gpu.Buffer
	picture   *gpu.Texture
	readback  *gpu.Readback
}

// newStudio prepares to draw cells of one size. The caller releases its arena.
func newStudio(device *gpu.Device, width, height int) *studio {
	arena := device.NewArena()
	s := &studio{
		device: device, arena: arena,
		view: arena.Buffer(int(unsafe.Sizeof(viewRecord{}))), picture: arena.Target(width, height, "rgba8unorm"),
	}
	s.readback = arena.Readback(s.picture.RowStride() * height)
	s.resources = gpu.Resources{"view": s.view, "smoothly": arena.Sampler(gpu.Clamp)}
	return s
}

func bytesOf[T any](record T) []byte { return gpu.Bytes([]T{record}) }

// brush gives a pipeline the studio's resources and some of its own.
func (s *studio) brush(pipeline *gpu.Pipeline, own gpu.Resources) *gpu.Brush {
	resources := maps.Clone(s.resources)
	maps.Copy(resources, own)
	return s.arena.Brush(pipeline, resources)
}

// pass is some draws with their targets.
type pass struct {
	gpu.Pass
	draws []gpu.Draw
}

// screenPipeline runs a fragment shader on every pixel of a target.
func (s *studio) screenPipeline(file, entry string, format gpu.TextureFormat, blend gpu.Blend) *gpu.Pipeline {
	return s.arena.Pipeline(gpu.PipelineSpec{
		Name: entry, Source: shaders("screen", file), Vertex: "cover", Fragment: entry, Strip: true, Color: format, Blend: blend,
	})
}

func (s *studio) quadPass(target *gpu.Texture, pipeline *gpu.Pipeline, own gpu.Resources) pass {
	return pass{gpu.Pass{Color: target}, []gpu.Draw{{Brush: s.brush(pipeline, own), Count: stripVertices, Instances: 1}}}
}

// finishRecord is Finish in finish.wgsl.
type finishRecord struct {
	background [3]float32
	samples    int32
}

// finishPass turns light into the picture, by an entry point of finish.wgsl.
func (s *studio) finishPass(entry string, light, effect *gpu.Texture, background Color) pass {
	record := finishRecord{vector(background).float32s(), int32(light.Width / s.picture.Width)}
	return s.quadPass(s.picture, s.screenPipeline("finish", entry, s.picture.Format, gpu.Replace),
		gpu.Resources{"source": light, "effect": effect, "finish": s.arena.Upload(bytesOf(record))})
}

// shoot runs prepare and then the passes, and copies the picture to a place in
// target.
func (s *studio) shoot(ctx context.Context, view viewRecord, prepare func(*gpu.Commands), passes []pass, target *image.RGBA, at image.Point) error {
	if err := s.device.Submit(func(c *gpu.Commands) {
		c.Write(s.view, bytesOf(view))
		prepare(c)
		for _, p := range passes {
			c.Render(p.Pass, p.draws...)
		}
		c.ReadTexture(s.readback, 0, s.picture, s.picture.Height)
	}); err != nil {
		return err
	}
	data, err := s.readback.Wait(ctx)
	if err != nil {
		return err
	}
	for y := range s.picture.Height {
		copy(target.Pix[target.PixOffset(at.X, at.Y+y):][:4*s.picture.Width], data[y*s.picture.RowStride():])
	}
	return s.readback.Recycle()
}

// memberRecord is Member in play.wgsl.
type memberRecord struct {
	place, turn [2]float32
	clip        int32
	seconds     float32
}

func (m member) record(seconds float64) memberRecord {
	sin, cos := math.Sincos(m.turn)
	return memberRecord{
		[2]float32{float32(m.place[0]), float32(m.place[2])}, [2]float32{float32(cos), float32(sin)}, int32(m.clip), float32(seconds),
	}
}
