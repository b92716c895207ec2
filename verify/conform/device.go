package conform

import (
	"context"
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
)

// device runs the jobs of a trial. Tests wrap it to corrupt results.
type device interface {
	execute(ctx context.Context, j job) (words, error)
	bake(ctx context.Context, job bake.Job, shapes bake.Workgroups) (*vat.Bake, error)
	open() *gpu.Device
}

// words holds the contents of resources by the names of their variables.
type words map[string][]uint32

// job is shaders that run in turn on the same resources.
type job struct {
	passes  []string
	groups  shape
	buffers words
	// image, if set, is bound under that name.
	image *image
	// read names the resources to return. Rows of the image come unpadded.
	read []string
}

type image struct {
	width, height int
	format        texelFormat
}

// shape is a size in three dimensions, of a workgroup or of a dispatch.
type shape [3]int

func (s shape) volume() int { return s[0] * s[1] * s[2] }

func (s shape) String() string {
	switch {
	case s[2] > 1:
		return fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2])
	case s[1] > 1:
		return fmt.Sprintf("%dx%d", s[0], s[1])
	}
	return fmt.Sprint(s[0])
}

func groupsFor(invocations, group int) shape { return shape{(invocations + group - 1) / group, 1, 1} }

// compileError is the refusal of a shader, as opposed to a failure to run it.
type compileError struct{ error }

type gpuDevice struct{ *gpu.Device }

func (d gpuDevice) open() *gpu.Device { return d.Device }

func (d gpuDevice) execute(ctx context.Context, j job) (words, error) {
	arena := d.NewArena()
	defer arena.Release()
	resources := gpu.Resources{}
	for name, contents := range j.buffers {
		resources[name] = arena.Upload(gpu.Bytes(contents))
	}
	if j.image != nil {
		resources["image"] = arena.Texture(j.image.width, j.image.height, gpu.TextureFormat(j.image.format.name))
	}
	var bindings []*gpu.Binding
	for _, source := range j.passes {
		kernel, err := d.Kernel("the case", source)
		if err != nil {
			return nil, compileError{err}
		}
		bindings = append(bindings, arena.Bind(kernel, resources))
	}
	if err := arena.Err(); err != nil {
		return nil, err
	}
	err := d.Submit(func(c *gpu.Commands) {
		for _, binding := range bindings {
			c.Dispatch(binding, j.groups[0], j.groups[1], j.groups[2])
		}
	})
	if err != nil {
		return nil, err
	}
	results := words{}
	for _, name := range j.read {
		switch resource := resources[name].(type) {
		case *gpu.Buffer:
			results[name], err = gpu.Read[uint32](ctx, d.Device, resource, len(j.buffers[name]))
		case *gpu.Texture:
			results[name], err = d.readImage(ctx, arena, resource, j.image.format.texel.words())
		}
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (d gpuDevice) readImage(ctx context.Context, arena *gpu.Arena, texture *gpu.Texture, texelWords int) ([]uint32, error) {
	readback := arena.Readback(texture.RowStride() * texture.Height)
	if err := arena.Err(); err != nil {
		return nil, err
	}
	if err := d.Submit(func(c *gpu.Commands) { c.ReadTexture(readback, 0, texture, texture.Height) }); err != nil {
		return nil, err
	}
	padded, err := readback.Wait(ctx)
	if err != nil {
		return nil, err
	}
	rowWords := texture.Width * texelWords
	texels := make([]uint32, rowWords*texture.Height)
	for y := range texture.Height {
		copy(gpu.Bytes(texels[y*rowWords:(y+1)*rowWords]), padded[y*texture.RowStride():])
	}
	return texels, readback.Recycle()
}

// unwritten fills outputs beforehand, so that a missing store shows.
const unwritten = 0xdeadbeef

func blank(count int) []uint32 { return slices.Repeat([]uint32{unwritten}, count) }

// wordJob runs a shader that declares wordBuffers, and reads its outputs.
func wordJob(source string, groups shape, inputs []uint32, outputs int) job {
	return job{passes: []string{source}, groups: groups, buffers: words{"inputs": inputs, "outputs": blank(outputs)}, read: []string{"outputs"}}
}

const (
	inputBuffer = "@group(0) @binding(0) var<storage, read> inputs: array<u32>;\n"
	wordBuffers = inputBuffer + "@group(0) @binding(1) var<storage, read_write> outputs: array<u32>;\n"
)

// entryPoint wraps statements, which may use the built-in values named here.
func entryPoint(group shape, body string) string {
	return fmt.Sprintf(`@compute @workgroup_size(%d, %d, %d)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32,
        @builtin(local_invocation_id) local: vec3<u32>, @builtin(workgroup_id) group: vec3<u32>) {
%s
}
`, group[0], group[1], group[2], body)
}
