package players_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/players"
)

// method is how a crowd's vertices come to their places.
type method string

const (
	static    method = "static"
	perVertex method = "per-vertex"
	posed     method = "posed"
)

// methods returns the player's own method for a bake, and then any that it falls back to.
func methods(bake *vat.Bake) []method {
	if bake.Rig != nil {
		return []method{posed, perVertex}
	}
	return []method{perVertex}
}

// member and sceneRecord are Instance and Scene in web/shaders/instance.wgsl.
type member struct {
	model [16]float32
	instance
}

type sceneRecord struct {
	viewProjection, sunProjection [16]float32
	toSun                         [3]float32
	clock                         float32
	_                             [4]float32
}

// stage draws a bake as web/webgpu/player.js does, with that player's shader.
type stage struct {
	device    *gpu.Device
	arena     *gpu.Arena
	bake      *vat.Bake
	pass      gpu.Pass
	resources gpu.Resources
}

func newStage(t testing.TB, bake *vat.Bake, width, height int, view [16]float64) *stage {
	device := gputest.Device(t)
	arena := device.NewArena()
	t.Cleanup(arena.Release)
	record := sceneRecord{sunProjection: [16]float32{15: 1}, toSun: [3]float32{0.48, 0.8, 0.36}, clock: clock}
	for i, value := range view {
		record.viewProjection[i] = float32(value)
	}
	s := &stage{device, arena, bake, gpu.Pass{Color: arena.Target(width, height, "rgba8unorm"), Depth: arena.Target(width, height, gpu.DepthFormat)}, gpu.Resources{
		"scene": arena.Upload(gpu.Bytes([]sceneRecord{record})), "material": arena.Upload(gpu.Bytes([]float32{1, 1, 1, 1})),
		"colorMap": arena.Image(1, 1, gpu.SRGBFormat, []byte{255, 255, 255, 255}), "colorSampler": arena.Sampler(gpu.Repeat),
		"shadowMap": arena.Target(1, 1, gpu.DepthFormat), "shadowSampler": arena.Sampler(gpu.Compare),
	}}
	formats := map[texfile.Sample]gpu.TextureFormat{texfile.Uint8: "rgba8unorm", texfile.Uint16: "rgba16uint", texfile.Half: "rgba16float", texfile.Float: "rgba32float"}
	for _, role := range bake.Textures.Roles() {
		format := bake.PageFormat(role)
		array := arena.TextureArray(format.Width, format.Height, bake.Pages(role), formats[format.Sample])
		check(t, arena.Err())
		for page := range bake.Pages(role) {
			data, _, _, err := bake.ReadRGBA(role, page)
			check(t, err)
			check(t, array.Write(t.Context(), page, data))
		}
		s.resources["vat_"+string(role)] = array
	}
	return s
}

// meshFacts returns what web/webgpu/glb.js tells the shader.
func meshFacts(t testing.TB, bake *vat.Bake) (someHaveColors, someLackNormals bool) {
	for _, primitive := range readMesh(t, bake).Primitives {
		someHaveColors = someHaveColors || primitive.Widths["COLOR_0"] > 0
		someLackNormals = someLackNormals || primitive.Widths["NORMAL"] == 0
	}
	return someHaveColors, someLackNormals
}

// crowdShader returns the player's file as the player would compile it, or with no animation.
func crowdShader(t testing.TB, bake *vat.Bake, how method) string {
	shader, play := filesFor(t, bake, "webgpu")[".vat.wgsl"], players.Source("web/shaders/play.wgsl")
	someHaveColors, someLackNormals := meshFacts(t, bake)
	for name, fact := range map[string]bool{"SOME_HAVE_COLORS": someHaveColors, "SOME_LACK_NORMALS": someLackNormals} {
		shader = edited(t, shader, name+": bool = true;", fmt.Sprintf("%s: bool = %t;", name, fact))
	}
	switch how {
	case posed:
		shader = edited(t, shader, play, players.Source("web/shaders/play_posed.wgsl")) + "\n" + players.Source("web/shaders/pose.wgsl")
	case static: // which has no lookups or weights to carry
		shader = edited(t, shader, play, "fn play(m: VatInput, number: u32) -> VatVertex { return VatVertex(m.position, m.normal, m.tangent, 0.0, 0.0); }")
		shader = edited(t, shader, "mesh.elements.xy, mesh.elements, mesh.weights", "vec2<f32>(), vec4<f32>(), vec4<f32>()")
		shader = edited(t, edited(t, shader, "@location(4) elements: vec4<f32>,", ""), "@location(5) weights: vec4<f32>,", "")
		if !someHaveColors {
			shader = edited(t, edited(t, shader, "@location(3) color: vec4<f32>,\n\t//", "//"), "mesh.color", "vec4<f32>()")
		}
	case perVertex:
	}
	return shader
}

var bindingPlace = regexp.MustCompile(`@group\(\d+\) @binding\(\d+\)`)

// inOneGroup renumbers a shader's bindings, since package gpu has one group.
func inOneGroup(shader string) string {
	next := -1
	return bindingPlace.ReplaceAllStringFunc(shader, func(string) string {
		next++
		return fmt.Sprintf("@group(0) @binding(%d)", next)
	})
}

// poseParts is VAT_POSE_PARTS.
func poseParts(m *vat.Manifest) int {
	return len(m.Rig.Nodes) + m.Elements - m.Rig.FirstMorph
}

const posePartBytes = 48

// crowd returns the commands of one frame.
func (s *stage) crowd(t testing.TB, how method, members []member) func(*gpu.Commands) {
	const workgroupSize = 64
	shader, resources := crowdShader(t, s.bake, how), maps.Clone(s.resources)
	// One pass may not bind a buffer twice, so the name that it does not use gets an empty one.
	resources["instances"], resources["vat_poses"] = s.arena.Upload(gpu.Bytes(members)), s.arena.Buffer(0)
	pose := func(*gpu.Commands) {}
	if how == posed {
		parts := len(members) * poseParts(&s.bake.Manifest)
		resources["vat_new_poses"] = s.arena.Buffer(parts * posePartBytes)
		poser := s.arena.Compile("pose", inOneGroup(edited(t, shader, "fn vatPoseAll", "fn main")), resources)
		pose = func(c *gpu.Commands) { c.Dispatch(poser, (parts+workgroupSize-1)/workgroupSize, 1, 1) }
		// Package gpu lays out every binding that a shader declares, and a draw may not write.
		shader, resources["vat_poses"] = edited(t, shader, players.Source("web/shaders/pose.wgsl"), ""), resources["vat_new_poses"]
	}
	attributes, floats := []gpu.Attribute{"vec3f", "vec3f", "vec2f"}, 8
	if someHaveColors, _ := meshFacts(t, s.bake); how != static {
		attributes, floats = append(attributes, "vec4f", "vec4f", "vec4f"), 20
	} else if someHaveColors {
		attributes, floats = append(attributes, "vec4f"), 12
	}
	var draws []gpu.Draw
	for _, primitive := range readMesh(t, s.bake).Primitives {
		pipeline := s.arena.Pipeline(gpu.PipelineSpec{
			Name: "crowd", Source: inOneGroup(shader), Vertex: "vertexMain", Fragment: "fragmentMain",
			Attributes: attributes, CullBack: !primitive.Material.DoubleSided, Color: s.pass.Color.Format, Depth: gpu.WriteDepth,
		})
		draws = append(draws, gpu.Draw{
			Brush: s.arena.Brush(pipeline, resources), Count: len(primitive.Indices), Instances: len(members),
			Vertices: s.arena.Geometry(gpu.Bytes(s.interleave(primitive, floats))), Indices: s.arena.Geometry(gpu.Bytes(primitive.Indices)),
		})
	}
	check(t, s.arena.Err())
	return func(c *gpu.Commands) {
		pose(c)
		c.Render(s.pass, draws...)
	}
}

// interleave returns the first floats of each vertex's Attributes, as web/webgpu/glb.js lays them out.
func (s *stage) interleave(primitive scene.MeshPrimitive, floats int) []float32 {
	offsets := map[string]int{"POSITION": 0, "NORMAL": 3, primitive.Material.BaseColorUV: 6, "COLOR_0": 8}
	for i, name := range slices.Concat(strings.Fields(s.bake.Lookup), s.bake.Joints, s.bake.Weights) {
		offsets[name] = 12 + 2*i
	}
	var vertices []float32
	for v := range primitive.Vertices {
		vertex := [20]float32{8: 1, 1, 1, 1}
		for name, offset := range offsets {
			width := primitive.Widths[name]
			copy(vertex[offset:], primitive.Attributes[name][v*width:][:width])
		}
		vertices = append(vertices, vertex[:floats]...)
	}
	return vertices
}

// covered draws a frame, and returns which pixels it sets.
func (s *stage) covered(t testing.TB, frame func(*gpu.Commands)) (pixels []bool) {
	color := s.pass.Color
	readback := s.arena.Readback(color.RowStride() * color.Height)
	check(t, s.arena.Err())
	check(t, s.device.Submit(func(c *gpu.Commands) {
		frame(c)
		c.ReadTexture(readback, 0, color, color.Height)
	}))
	data, err := readback.Wait(t.Context())
	check(t, err)
	for y := range color.Height {
		for x := range color.Width {
			pixels = append(pixels, data[y*color.RowStride()+4*x+3] != 0)
		}
	}
	check(t, readback.Recycle())
	return pixels
}
