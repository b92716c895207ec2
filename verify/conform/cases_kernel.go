package conform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify/conform/internal/specimen"
	"github.com/vatbake/vatbake/wgsl"
)

func kernelCase(id, what string, steps ...step) testCase {
	return newCase(kernelPrefix+id, "docs/verification.md: the stored files match the float64 reference, for "+what, steps...)
}

func kernelCases() []testCase {
	return slices.Concat(motionCases(), rangeCases(), encodingCases(), rigCases(), cacheCases(), particleCases(), effectCases())
}

var (
	// everyday is a small character: skinned, with a few morph targets.
	everyday = specimen.Model{Influences: 4, Targets: 2}
	// precise encodings hide the least of a kernel's errors.
	precise = vat.Options{Position: vat.F32, Normal: vat.F16, Tangents: new(true)}
)

// motionCases vary the model, and so what the keys, pose and skin kernels do.
func motionCases() []testCase {
	type model = specimen.Model
	of := func(id, what string, m model) testCase {
		return kernelCase(id, what, meshBake{model: m, options: precise})
	}
	only := func(paths ...gltf.TRSProperty) []gltf.TRSProperty { return paths }
	return []testCase{
		of("keys/step", "STEP keys", model{Interpolation: gltf.InterpolationStep}),
		of("keys/linear", "LINEAR translations and scales", model{Paths: only(gltf.TRSTranslation, gltf.TRSScale)}),
		of("keys/slerp", "wide, tiny and sign-flipped LINEAR rotations", model{Paths: only(gltf.TRSRotation)}),
		of("keys/cubic", "CUBICSPLINE keys of every property", model{Interpolation: gltf.InterpolationCubicSpline, Targets: 2}),
		of("keys/many", "channels of 200 keys", model{Keys: 200, Paths: only(gltf.TRSTranslation)}),
		of("pose/deep", "a chain of 40 joints", model{Nodes: 40, Branches: 1, Influences: 4, Paths: only(gltf.TRSRotation)}),
		of("pose/wide", "a tree of 300 joints", model{Nodes: 300, Branches: 7, Influences: 4}),
		of("pose/mirrored", "negative and uneven scales", model{Mirrored: true}),
		of("pose/far", "a model a kilometre from the origin", model{Influences: 4, Away: 1000}),
		of("morph/rigid", "morph targets without a skin", model{Targets: 2}),
		of("morph/skinned", "morph targets under a skin", everyday),
		of("morph/many", "50 morph targets", model{Nodes: 1, Targets: 50}),
		of("skin/1-influence", "one joint a vertex", model{Influences: 1}),
		of("skin/4-influences", "four joints a vertex", model{Influences: 4}),
		of("skin/8-influences", "eight joints a vertex", model{Influences: 8}),
		newCase(kernelPrefix+"repeatable", "vatbake: the workgroup shape never changes the baked bytes", sameBytes{
			{}, {Skin: wgsl.Shape{X: 7, Y: 5, Frames: 3}, Pose: wgsl.Shape{X: 3, Y: 2}},
		}),
	}
}

// rangeCases cover the first pass over the frames, and the layout.
func rangeCases() []testCase {
	of := func(id, what string, o vat.Options) testCase {
		return kernelCase("range/"+id, what, meshBake{model: everyday, options: o})
	}
	return []testCase{
		of("relative", "the range of offsets from the mesh", vat.Options{}),
		of("absolute", "the range of absolute positions", vat.Options{Absolute: true}),
		of("uniform", "one range for all axes", vat.Options{Range: "uniform"}),
		kernelCase("pages", "frames that wrap over rows and pages", meshBake{model: everyday, options: vat.Options{MaxSize: 32, Pow2: true}}),
		kernelCase("budget", "the rate and encoding that ‹maxError› picks",
			meshBake{model: specimen.Model{Influences: 4, Keys: 2}, options: vat.Options{MaxError: 0.05}}),
	}
}

// encodingCases store every encoding in every container that can hold it.
func encodingCases() []testCase {
	var cases []testCase
	add := func(id, what string, o vat.Options) {
		cases = append(cases, kernelCase(id, what, meshBake{model: everyday, options: o}))
	}
	for _, encoding := range vat.RolePosition.Encodings() {
		for _, container := range encoding.Containers() {
			add(fmt.Sprintf("position/%s/%s", encoding, container), fmt.Sprintf("‹position› %s in %s", encoding, container),
				vat.Options{Position: encoding, Container: container, Normal: vat.None})
		}
	}
	for _, encoding := range vat.RoleNormal.Encodings() {
		for _, container := range encoding.Containers() {
			// Directions follow positions only into KTX2, and otherwise take their default.
			o := vat.Options{Normal: encoding, Tangents: new(true)}
			if container == "ktx2" {
				o.Container = container
			}
			if schema.Must(vat.RoleNormal, encoding).Spare > 0 {
				o.Spare = specimen.SpareAttribute
			}
			add(fmt.Sprintf("normal/%s/%s", encoding, container), fmt.Sprintf("normals and tangents as %s in %s", encoding, container), o)
		}
	}
	for _, encoding := range vat.RoleBone.Encodings() {
		for _, container := range encoding.Containers() {
			cases = append(cases, kernelCase(fmt.Sprintf("bone/%s/%s", encoding, container), fmt.Sprintf("‹mode› bone as %s in %s", encoding, container),
				meshBake{model: specimen.Model{Influences: 4}, options: vat.Options{Mode: vat.KindBone, Position: encoding, Container: container}}))
		}
	}
	return cases
}

// rigCases take each branch of the rig kernels. The models' wild keys would need
// thousands of frames at the default budget.
func rigCases() []testCase {
	type model = specimen.Model
	of := func(id, what string, m model, o vat.Options) testCase {
		o.Mode, o.MaxError = vat.KindRig, 0.01
		return kernelCase("rig/"+id, "‹mode› rig with "+what, meshBake{model: m, options: o})
	}
	return []testCase{
		of("turns", "rotations alone", model{Influences: 4, Paths: []gltf.TRSProperty{gltf.TRSRotation}}, vat.Options{}),
		of("stretches", "negative and uneven scales", model{Mirrored: true}, vat.Options{}),
		of("jumps", "STEP keys", model{Interpolation: gltf.InterpolationStep, Targets: 2}, vat.Options{}),
		of("morphs", "splines, eight joints a vertex and morph targets",
			model{Interpolation: gltf.InterpolationCubicSpline, Influences: 8, Targets: 9, Keys: 3}, vat.Options{}),
		of("f32", "floats, over rows and pages", everyday, vat.Options{Position: vat.F32, MaxSize: 16}),
	}
}

func cacheCases() []testCase {
	return []testCase{
		kernelCase("cache/default", "a cache's frames", cacheBake{}),
		kernelCase("cache/f32", "a cache between its frames, as floats over rows and pages", cacheBake{Position: vat.F32, Normal: vat.F16, Absolute: true, FPS: 50, MaxSize: 32}),
	}
}

// particleCases take each branch of a step, and then each way to pack the result.
func particleCases() []testCase {
	type options = vat.ParticleOptions
	of := func(id, what string, position vat.Encoding, change func(*options)) testCase {
		// A count that fills no whole number of workgroups, in a cone so short that
		// many particles meet its wall and its end.
		o := vat.DefaultParticles()
		o.Count, o.Frames, o.Warmup, o.Length, o.OutletRadius = 501, 12, 4, 2, 2
		if change != nil {
			change(o)
		}
		return kernelCase("particles/"+id, what, particleBake{Position: position, ParticleOptions: o})
	}
	cases := []testCase{
		of("analytic", "steps along the analytic curl, sliding on the wall", vat.F32, func(o *options) { o.Frequency = 1 }),
		of("difference", "steps along the curl by central differences", vat.F32, func(o *options) { o.Curl = vat.CurlDifference }),
		of("scatter", "particles that the wall scatters", vat.F32, func(o *options) { o.Wall = vat.WallScatter }),
		of("free", "a grid of particles without a cone", vat.F32, func(o *options) {
			o.Shape, o.Grid, o.Spacing = vat.ShapeNone, [2]int{167, 3}, 0.1
		}),
		of("loop", "a looping simulation with substeps", vat.F32, func(o *options) { o.Loop, o.Substeps = true, 3 }),
	}
	for _, encoding := range vat.RolePosition.Encodings() {
		cases = append(cases, of("position/"+string(encoding), "particles with ‹position› "+string(encoding), encoding, nil))
	}
	return cases
}

// effectCases take every force and solid, and the emitter with the most arithmetic.
func effectCases() []testCase {
	const motion = `
duration = 0.5
emit = { shape = "sphere", radius = 0.3, position = [0, 0.5, 0], rate = 777, spread = 150, speed = [1, 4], life = [0.1, 0.25] }
`
	return []testCase{
		kernelCase("effect/forces", "a looping effect with every force", effectBake(motion+`loop = true
[forces]
gravity = [0, -9.81, 0]
drag = 2
wind = [1, 0, 0]
turbulence = { strength = 9, size = 0.5, change = 1 }
vortex = { strength = 5 }
attractor = { strength = 5 }`)),
		kernelCase("effect/solids", "an effect that bounces, slides and dies on every solid", effectBake(motion+`forces.gravity = [0, -20, 0]
collide = [
  { sphere = 0.2, position = [0.4, 0.4, 0], bounce = 0.8 }, { box = [0.3, 0.3, 0.3], position = [-0.4, 0.4, 0], friction = 0.5 },
  { plane = [0, 0.3, -1], position = [0, 0, 0.5], kill = true }, { floor = 0.2, bounce = 0.4, friction = 0.2 },
]`)),
	}
}

// sameBytes is a step that bakes one model with each set of shapes.
type sameBytes []bake.Workgroups

func (shapes sameBytes) run(t *trial) error {
	job, err := t.newJob(everyday, precise)
	if err != nil {
		return err
	}
	var first map[string]string
	for _, shape := range shapes {
		stored, err := t.device.bake(t.ctx, job, shape)
		if err != nil {
			return err
		}
		if first == nil {
			first = stored.Checksums
		}
		for _, file := range slices.Sorted(maps.Keys(first)) {
			t.result.Checked++
			if got := stored.Checksums[file]; got != first[file] {
				t.fail(1, Failure{Subject: file, Input: "workgroups of " + shape.Skin.String(), Result: got, Allowed: first[file]})
			}
		}
	}
	return nil
}
