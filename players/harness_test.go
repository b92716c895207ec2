package players_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// harness holds what is needed to play one bake on an adapter and on the CPU.
type harness struct {
	*expectation
	device    *gpu.Device
	pages     []pageImage
	vertices  []meshVertex
	instances []instance
}

type pageImage struct {
	name          string
	role          vat.Role
	index         int
	width, height int
	format        gpu.TextureFormat
	samples       []float32
}

func newHarness(t *testing.T, bake *vat.Bake) *harness {
	r := &harness{expectation: newExpectation(t, bake), device: gputest.Device(t), vertices: sampleVertices(t, bake)}
	r.instances = r.visits()
	for _, role := range bake.Textures.Roles() {
		for index := range bake.Textures.Get(role).Files {
			r.pages = append(r.pages, readPage(t, bake, role, index))
		}
	}
	return r
}

func readPage(t *testing.T, bake *vat.Bake, role vat.Role, index int) pageImage {
	data, width, height, err := bake.ReadRGBA(role, index)
	check(t, err)
	page := pageImage{fmt.Sprint(role, index), role, index, width, height, "rgba32float", make([]float32, 4*width*height)}
	for i := range page.samples {
		switch schema.Must(role, bake.Textures.Get(role).Encoding).Sample {
		case texfile.Float:
			page.samples[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		case texfile.Half:
			page.samples[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		case texfile.Uint16:
			page.samples[i] = float32(binary.LittleEndian.Uint16(data[2*i:])) / math.MaxUint16
		default:
			page.samples[i], page.format = float32(data[i])/math.MaxUint8, "rgba8unorm"
		}
	}
	return page
}

const fillKernel = `@group(0) @binding(0) var<storage, read> samples: array<vec4<f32>>;
@group(0) @binding(1) var image: texture_storage_2d<%s, write>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
	textureStore(image, id.xy, samples[id.y * textureDimensions(image).x + id.x]);
}`

func (r *harness) upload(t *testing.T, arena *gpu.Arena, width, height int, format gpu.TextureFormat, samples []byte) *gpu.Texture {
	image := arena.Texture(width, height, format)
	fill := arena.Compile("fill", fmt.Sprintf(fillKernel, format), gpu.Resources{"samples": arena.Upload(samples), "image": image})
	check(t, arena.Err())
	check(t, r.device.Submit(func(c *gpu.Commands) { c.Dispatch(fill, width, height, 1) }))
	return image
}

// run imports the bake as an engine would, and plays every vertex of every instance.
func (r *harness) run(t *testing.T, kernel *gpu.Kernel, im importer) []played {
	return r.runAfter(t, nil, kernel, im)
}

// runAfter first runs any poser over every part of every instance.
func (r *harness) runAfter(t *testing.T, poser, kernel *gpu.Kernel, im importer) []played {
	arena := r.device.NewArena()
	defer arena.Release()
	var vertices []meshVertex
	for _, vertex := range r.vertices {
		vertices = append(vertices, im.vertex(vertex))
	}
	count := len(vertices) * len(r.instances)
	results := arena.Buffer(count * binary.Size(played{}))
	resources := gpu.Resources{
		"vertices": arena.Upload(gpu.Bytes(vertices)), "results": results,
		"instances": r.upload(t, arena, 3, len(r.instances), "rgba32float", gpu.Bytes(r.instances)),
	}
	for _, page := range r.pages {
		rows := slices.Collect(slices.Chunk(page.samples, 4*page.width))
		if im.flipRows {
			slices.Reverse(rows)
		}
		resources[page.name] = r.upload(t, arena, page.width, page.height, page.format, gpu.Bytes(slices.Concat(rows...)))
	}
	if poser != nil {
		parts := poseParts(&r.Manifest)
		resources["vat_poses"] = arena.Buffer(len(r.instances) * parts * posePartBytes)
		binding := arena.Bind(poser, resources)
		check(t, arena.Err())
		check(t, r.device.Submit(func(c *gpu.Commands) { c.Dispatch(binding, parts, len(r.instances), 1) }))
	}
	binding := arena.Bind(kernel, resources)
	check(t, arena.Err())
	check(t, r.device.Submit(func(c *gpu.Commands) { c.Dispatch(binding, len(vertices), len(r.instances), 1) }))
	got, err := gpu.Read[played](t.Context(), r.device, results, count)
	check(t, err)
	return got
}

// Shaders work in float32. A time is good to a few of its 1.2e-7 steps, which a
// clip's frame count multiplies into the blend; 1e-5 of the scale leaves room
// for that, and is below one step of unorm16. A blend of directions is then
// normalised, which magnifies its error where the two disagree.
const positionTolerance, directionTolerance = 1e-5, 1e-4

// compare returns the first result that differs from the Go decoder's.
func (r *harness) compare(results []played, im importer) error {
	size := r.Clips[0].Bounds.Diagonal() * im.units
	for i, got := range results {
		one, vertex := r.instances[i/len(r.vertices)], i%len(r.vertices)
		want := r.play(r.vertices[vertex], one)
		for _, part := range []struct {
			name      string
			got, want vector
			tolerance float64
		}{
			{"position", widen(got[0]), add(vector{}, im.axes(want.position), im.units), positionTolerance * size},
			{"normal", widen(got[1]), im.axes(want.normal), directionTolerance},
			{"tangent", widen(got[2]), im.axes(want.tangent), directionTolerance},
			{"spare and age", vector{float64(got[0][3]), float64(got[1][3])}, vector{want.spare, want.age}, positionTolerance},
		} {
			if !(distance(part.got, part.want) <= part.tolerance) {
				return fmt.Errorf("%s of vertex %d at %+v is %v, want %v", part.name, vertex, one, part.got, part.want)
			}
		}
	}
	return nil
}
