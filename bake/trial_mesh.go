package bake

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// NewSkinTrial prepares the skin kernel, with the default encodings, on frames
// spread over the scene's longest clip. Zero frames asks for as many as a bake
// skins at once. The caller releases the trial.
func NewSkinTrial(ctx context.Context, device *gpu.Device, s *scene.Scene, frames int) (*Trial, error) {
	m, err := newMeshTrial(ctx, newKernels(device), s, frames)
	if err != nil {
		return nil, err
	}
	return m.skinTrial(), nil
}

// NewPoseTrial is NewSkinTrial for the pose kernel. Its matrices are checked by
// the vertices that they move.
func NewPoseTrial(ctx context.Context, device *gpu.Device, s *scene.Scene, frames int) (*Trial, error) {
	m, err := newMeshTrial(ctx, newKernels(device), s, frames)
	if err != nil {
		return nil, err
	}
	return m.poseTrial()
}

// meshTrial is a model whose keys are sampled and posed for one tile. As a
// trialSubject it is the skin kernel.
type meshTrial struct {
	*gpuPoser
	tile    *trialTile
	subject verify.Subject
	truth   *verify.Reference
}

// newMeshTrial takes over k, even when it fails.
func newMeshTrial(ctx context.Context, k *kernels, s *scene.Scene, frames int) (*meshTrial, error) {
	longest := slices.MaxFunc(s.Clips, func(a, b scene.Clip) int { return cmp.Compare(a.Duration, b.Duration) })
	p := &Plan{job: Job{Name: "trial"}, rest: s.RestPose()}
	var err error
	if p.model, err = newModel(s, nil); err != nil {
		return nil, err
	}
	if p.Manifest, err = p.design(vat.Options{}, nil); err != nil {
		return nil, err
	}
	if frames == 0 {
		frames, _ = planTiles(p.Manifest, tallestTile, 1)
	}
	p.clips = []int{slices.IndexFunc(s.Clips, func(c scene.Clip) bool { return c.Name == longest.Name })}
	if p.Manifest, err = p.design(vat.Options{}, []int{frames}); err != nil {
		return nil, err
	}
	poser, err := newGPUPoser(k, p, Workgroups{})
	if err != nil {
		return nil, err
	}
	t := &meshTrial{gpuPoser: poser, truth: verify.NewReference(s)}
	if err := t.poseTile(ctx, p, min(frames, poser.capacity)); err != nil {
		poser.release()
		return nil, err
	}
	return t, nil
}

func (t *meshTrial) poseTile(ctx context.Context, p *Plan, frames int) error {
	m, err := p.design(vat.Options{}, []int{frames})
	if err != nil {
		return err
	}
	found, err := t.measure(ctx, m, noProgress)
	if err != nil {
		return err
	}
	if !isFinite(found.clips[0]) || !isFinite(found.values) {
		return fault.Input.Errorf("clip %q moves vertices too far for 32-bit floats", m.Clips[0].Name)
	}
	m.Clips[0].Bounds = found.clips[0]
	setRange(m.Textures.Position, found.values, m.Options.Range)
	rest, uvSets := (&meshRun{Plan: p}).playbackMesh(m)
	t.subject = verify.Subject{Scene: t.scene, Manifest: m, Clips: t.clips, Mesh: verify.Mesh{Positions: rest.Positions, UVSets: uvSets}}
	t.tile = newTrialTile(t.kernels, m)
	t.shapes.Skin.Frames = min(t.shapes.Skin.Frames, t.longestRun)
	if err := t.err(); err != nil {
		return err
	}
	records := t.frameRecords(m, span{0, frames})
	// The kernels read the layout from the counts, which pose uploads.
	t.counts.Width, t.counts.RowsPerFrame = uint32(m.Layout.Width), uint32(m.Layout.RowsPerFrame)
	return t.device.Submit(func(c *gpu.Commands) { t.pose(c, records) })
}

func (t *meshTrial) skinTrial() *Trial {
	vertices := t.scene.Vertices()
	return &Trial{
		Default: t.shapes.Skin, Elements: vertices, Frames: t.tile.frames, Bytes: vertices * t.tile.frames * t.tile.texelBytes,
		kernels: t.kernels, subject: t, output: t.tile.output,
	}
}

func (t *meshTrial) compileShape(shape wgsl.Shape) (func(*gpu.Commands), error) {
	if shape.Frames < 1 || shape.Frames > t.longestRun {
		return nil, fmt.Errorf("this model's morph targets and joints allow 1 to %d frames an invocation", t.longestRun)
	}
	pack, err := t.packer(t.tile.gpuTiles, shape)
	return func(c *gpu.Commands) { pack(c, t.tile.frames) }, err
}

func (t *meshTrial) check(ctx context.Context, output []byte) error {
	checker := verify.NewChecker(t.subject, verify.Full)
	if err := t.tile.eachFrame(ctx, output, checker.Check); err != nil {
		return err
	}
	return checker.Report().Err()
}

func (t *meshTrial) reference(ctx context.Context) (int, error) {
	return t.poseOnCPU(ctx, t.scene.Vertices(), func(pose *verify.Pose) {
		for p := range t.scene.Parts {
			for v := range t.scene.Parts[p].Vertices {
				pose.Vertex(p, v)
			}
		}
	})
}

// poseOnCPU uses the same number of frames on each core, and returns the items.
func (t *meshTrial) poseOnCPU(ctx context.Context, elements int, use func(*verify.Pose)) (int, error) {
	frames := runtime.GOMAXPROCS(0) * ceilDiv(referenceItemsOnACore, max(elements, len(t.scene.Nodes)))
	return frames * elements, parallel.For(ctx, frames, func(i int) error {
		at, _ := t.moment(t.subject.Manifest, i%t.tile.frames)
		use(t.truth.At(at.clip, at.time))
		return nil
	})
}

// poseSubject is the pose kernel.
type poseSubject struct {
	mesh *meshTrial
	skin func(*gpu.Commands)
}

// poseTrial releases t when it fails.
func (t *meshTrial) poseTrial() (*Trial, error) {
	slots := len(t.rig.slots)
	size := slots * t.tile.frames * int(unsafe.Sizeof(affine{}))
	output := bufferOutput(t.kernels, t.resources["palette"].(*gpu.Buffer), size)
	skin, err := t.compileShape(t.shapes.Skin)
	if err != nil {
		t.release()
		return nil, err
	}
	return &Trial{
		Default: t.shapes.Pose, Elements: slots, Frames: t.tile.frames, Bytes: size,
		kernels: t.kernels, subject: poseSubject{t, skin}, output: output,
	}, nil
}

func (p poseSubject) compileShape(shape wgsl.Shape) (func(*gpu.Commands), error) {
	t := p.mesh
	kernel := t.compile("pose", shape, nil, t.resources)
	return func(c *gpu.Commands) { dispatchGrid(c, kernel, shape, len(t.rig.slots), t.tile.frames) }, t.err()
}

// check skins by the palette, which is still on the device.
func (p poseSubject) check(ctx context.Context, _ []byte) error {
	texels, err := p.mesh.tile.output.after(ctx, p.skin)
	if err != nil {
		return err
	}
	return p.mesh.check(ctx, texels)
}

func (p poseSubject) reference(ctx context.Context) (int, error) {
	return p.mesh.poseOnCPU(ctx, len(p.mesh.rig.slots), func(*verify.Pose) {})
}
