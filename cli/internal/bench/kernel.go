package bench

import (
	"cmp"
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// Kernel names a kernel that can be tuned, and its shader file.
type Kernel string

// The kernels.
const (
	Pose      Kernel = "pose"
	Skin      Kernel = "skin"
	Particles Kernel = "particles"
)

// Kernels lists them in the order of a report.
var Kernels = []Kernel{Pose, Skin, Particles}

// Unit names the items that the kernel computes.
func (k Kernel) Unit() string {
	return map[Kernel]string{Pose: "joint-frames", Skin: "vertex-frames", Particles: "particle-steps"}[k]
}

// load is the size of one run.
type load struct{ elements, frames int }

// builtInLoads returns the loads that fill an adapter. No size divides by a
// workgroup's, so every shape has partial groups to get right. On a discrete
// GPU the tiles outgrow the caches, and on any GPU the poses are as many as a
// bake ever computes at once.
func builtInLoads(adapter *gpu.Adapter) map[Kernel]load {
	switch {
	case adapter.Type == "discrete":
		return map[Kernel]load{Pose: {255, 1359}, Skin: {131_003, 127}, Particles: {4_194_003, 1}}
	case !adapter.Software():
		return map[Kernel]load{Pose: {255, 1359}, Skin: {65_503, 63}, Particles: {1_048_003, 1}}
	case adapter.Vendor == "Mesa":
		return map[Kernel]load{Pose: {255, 255}, Skin: {16_311, 31}, Particles: {131_003, 1}}
	}
	// SwiftShader is about ten times slower than Mesa.
	return map[Kernel]load{Pose: {255, 31}, Skin: {1_021, 31}, Particles: {8_191, 1}}
}

// openTrial prepares a kernel on a model, or on the built-in load without one.
func openTrial(ctx context.Context, device *gpu.Device, kernel Kernel, model *scene.Scene) (*bake.Trial, error) {
	const jointsOfACharacter = 63
	size := builtInLoads(&device.Adapter)[kernel]
	switch {
	case kernel == Particles:
		return bake.NewParticleTrial(ctx, device, size.elements)
	case kernel == Pose && model != nil:
		return bake.NewPoseTrial(ctx, device, model, 0)
	case kernel == Pose:
		// A vertex to each joint lets the check see every matrix.
		return bake.NewPoseTrial(ctx, device, syntheticScene(size.elements, size.elements), size.frames)
	case model != nil:
		return bake.NewSkinTrial(ctx, device, model, 0)
	}
	return bake.NewSkinTrial(ctx, device, syntheticScene(size.elements, jointsOfACharacter), size.frames)
}

// The workgroups and frame counts of a sweep. A software adapter compiles
// slowly and gets fewer, all of which a GPU also tries, so that reports compare.
var (
	lineWidths     = []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}
	softwareBlocks = [][2]int{{4, 4}, {8, 8}, {16, 16}, {32, 8}, {32, 32}}
	hardwareBlocks = append([][2]int{{8, 4}, {16, 4}, {16, 8}, {32, 4}, {8, 32}, {64, 4}, {32, 16}}, softwareBlocks...)
	frameCounts    = []int{1, 4, 16, 64}
)

// sweptShapes returns the shapes to try: the default, then those asked for or
// else the usual ones.
func sweptShapes(asked []wgsl.Shape, preset wgsl.Shape, software bool) []wgsl.Shape {
	if len(asked) == 0 {
		asked = usualShapes(preset, software)
	}
	shapes := []wgsl.Shape{preset}
	for _, shape := range asked {
		if shape.Frames = cmp.Or(shape.Frames, preset.Frames); preset.Frames == 0 {
			shape.Frames = 0
		}
		if !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

func usualShapes(preset wgsl.Shape, software bool) []wgsl.Shape {
	blocks := hardwareBlocks
	if software {
		blocks = softwareBlocks
	}
	shapes := []wgsl.Shape{{X: preset.X, Y: preset.Y}}
	for _, width := range lineWidths {
		shapes = append(shapes, wgsl.Shape{X: width, Y: 1})
	}
	for _, block := range blocks {
		shapes = append(shapes, wgsl.Shape{X: block[0], Y: block[1]})
	}
	// Under 64 threads a GPU is partly idle, whatever the frames.
	const fewestUsefulThreads = 64
	for i, shape := range shapes {
		if i == 0 || !software && shape.Threads() >= fewestUsefulThreads {
			for _, frames := range frameCounts {
				shapes = append(shapes, wgsl.Shape{X: shape.X, Y: shape.Y, Frames: frames})
			}
		}
	}
	return shapes
}
