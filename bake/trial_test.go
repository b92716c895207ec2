package bake

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/trial"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/wgsl"
)

// Floats are stored, so that a difference in the last bit shows.
func TestEveryShapeBakesTheSameBytes(t *testing.T) {
	shapes := []wgsl.Shape{{X: 1, Y: 1, Frames: 1}, {X: 7, Y: 3, Frames: 5}, {X: 16, Y: 16, Frames: 4}, {X: 256, Y: 1, Frames: 64}}
	poseShapes := []wgsl.Shape{{X: 8, Y: 1}, {X: 24, Y: 3}, {X: 16, Y: 16}, {X: 256, Y: 1}}
	for name, bake := range map[string]func(*testing.T, *gpu.Device, Workgroups) (*Report, string, error){
		"mesh": func(t *testing.T, device *gpu.Device, shapes Workgroups) (*Report, string, error) {
			plan := planFor(t, demoModel(t), vat.Options{Position: vat.F32, Normal: vat.F16, FPS: 7})
			report, err := plan.Bake(t.Context(), device, shapes)
			return report, plan.job.Dir, err
		},
		"particles": func(t *testing.T, device *gpu.Device, shapes Workgroups) (*Report, string, error) {
			job := smallParticleJob(t, func(o *vat.Options) { o.Position = vat.F32 })
			report, err := Particles(t.Context(), device, job, shapes)
			return report, job.Dir, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
				_, dir, err := bake(t, device, Workgroups{})
				must(t, err)
				want := folderContents(t, dir)
				for i, shape := range shapes {
					report, dir, err := bake(t, device, Workgroups{Pose: poseShapes[i], Skin: shape, Particles: shape})
					must(t, err)
					if ran := report.Workgroups; ran.Skin != shape && ran.Particles.Threads() != shape.Threads() {
						t.Errorf("asked for %s, and %+v ran", shape, ran)
					}
					if !maps.Equal(folderContents(t, dir), want) {
						t.Errorf("%s changed the files", shape)
					}
				}
			})
		})
	}
}

var trialOpeners = map[string]func(*testing.T, *kernel.Set) (*trial.Load, error){
	"pose": func(t *testing.T, k *kernel.Set) (*trial.Load, error) {
		return trial.NewPose(t.Context(), k, ballScene(t), 11)
	},
	"skin": func(t *testing.T, k *kernel.Set) (*trial.Load, error) {
		return trial.NewSkin(t.Context(), k, ballScene(t), 11)
	},
	"particles": func(t *testing.T, k *kernel.Set) (*trial.Load, error) {
		return trial.NewParticles(t.Context(), k, 1001)
	},
}

func ballScene(t *testing.T) *scene.Scene {
	return planFor(t, ballModel().Save(t), vat.Options{}).order.Model.Scene
}

func verifyShape(t *testing.T, trial *Trial, shape wgsl.Shape) error {
	t.Helper()
	run, err := trial.Compile(shape)
	must(t, err)
	return trial.Verify(t.Context(), run)
}

func TestTrialsPassRightShapesAndRefuseWrongOnes(t *testing.T) {
	for name, open := range trialOpeners {
		t.Run(name, func(t *testing.T) {
			k := kernel.NewSet(gputest.Device(t), kernel.Hooks{})
			k.AsHardware = new(true) // as on hardware; the other tests read the textures
			trial, err := newTrial(k, func(k *kernel.Set) (*trial.Load, error) { return open(t, k) })
			must(t, err)
			defer trial.Release()
			other := wgsl.Shape{X: 24, Y: 2, Frames: min(3, trial.Default.Frames)}
			must(t, verifyShape(t, trial, trial.Default))

			if err := trial.Verify(t.Context(), func(*gpu.Commands) {}); fault.KindOf(err) != fault.Check {
				t.Errorf("doing nothing after a right run gave %v", err)
			}
			k.Edit = func(_, source string) string { return strings.Replace(source, "size(24, 2)", "size(24, 1)", 1) }
			if err := verifyShape(t, trial, other); fault.KindOf(err) != fault.Check {
				t.Errorf("half a workgroup gave %v", err)
			}
			k.Edit = func(_, source string) string { return source + "nonsense" }
			if _, err := trial.Compile(other); err == nil {
				t.Error("a broken shader compiled")
			}
			k.Edit = nil
			if _, err := trial.Compile(wgsl.Shape{X: 9999, Y: 9999, Frames: other.Frames}); fault.KindOf(err) != fault.Input {
				t.Errorf("a huge workgroup gave %v", err)
			}

			must(t, verifyShape(t, trial, other))
			if items, err := trial.Reference(t.Context()); err != nil || items < trial.Elements {
				t.Errorf("the reference computed %d items: %v", items, err)
			}
		})
	}
}

func TestATrialRefusesAShapeThatOnlyRoundsDifferently(t *testing.T) {
	k := kernel.NewSet(gputest.Device(t), kernel.Hooks{})
	trial, err := newTrial(k, func(k *kernel.Set) (*trial.Load, error) { return trialOpeners["pose"](t, k) })
	must(t, err)
	defer trial.Release()
	must(t, verifyShape(t, trial, trial.Default))
	k.Edit = func(_, source string) string {
		return strings.Replace(source, "= world;", "= Affine(world.x * 1.0000002, world.y, world.z);", 1)
	}
	if err := verifyShape(t, trial, trial.Default); !errors.Is(err, ErrOtherBytes) {
		t.Errorf("got %v", err)
	}
}

func TestAModelIsTriedOnTheTileOfItsBake(t *testing.T) {
	plan := planFor(t, demoModel(t), vat.Options{})
	trial, err := NewSkinTrial(t.Context(), gputest.Device(t), plan.order.Model.Scene, 0)
	must(t, err)
	defer trial.Release()
	const halfPositionAndByteNormal = 8 + 4
	if m := plan.Manifest; trial.Elements != m.Elements || trial.Frames != m.Frames() || trial.Bytes != halfPositionAndByteNormal*m.Elements*m.Frames() {
		t.Errorf("%d vertices in %d frames became %d in %d, of %d bytes", m.Elements, m.Frames(), trial.Elements, trial.Frames, trial.Bytes)
	}
	must(t, verifyShape(t, trial, trial.Default))
}
