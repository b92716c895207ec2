package conform

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

func TestKernelsPassOnEveryBackendAndLeaveNoFiles(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		scratch := t.TempDir()
		for _, c := range kernelCases() {
			if result, _ := runCase(t.Context(), gpuDevice{device}, c, 1, scratch); result.Verdict != Pass {
				t.Errorf("%+v", result)
			}
		}
		if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
}

// misbaking is a real device whose manifests are edited after each bake.
type misbaking struct {
	gpuDevice
	edit func(*vat.Manifest, bake.Workgroups)
}

func (m misbaking) bake(ctx context.Context, job bake.Job, shapes bake.Workgroups) (*vat.Bake, error) {
	stored, err := m.gpuDevice.bake(ctx, job, shapes)
	if err != nil {
		return nil, err
	}
	m.edit(&stored.Manifest, shapes)
	text, err := json.Marshal(&stored.Manifest)
	if err != nil {
		return nil, err
	}
	return stored, os.WriteFile(filepath.Join(stored.Dir, stored.Name+vat.ManifestSuffix), text, 0o600)
}

func TestKernelCasesNoticeWrongBakes(t *testing.T) {
	for _, test := range []struct {
		id, subject string
		edit        func(*vat.Manifest, bake.Workgroups)
	}{
		{"kernel/position/f16/exr", "position", func(m *vat.Manifest, _ bake.Workgroups) { m.Textures.Position.Bias[1] += 0.005 }},
		{"kernel/keys/slerp", "position", func(m *vat.Manifest, _ bake.Workgroups) {
			m.Textures.Position.Relative, m.Options.Absolute = new(false), true
		}},
		{"kernel/range/relative", "manifest or mesh", func(m *vat.Manifest, _ bake.Workgroups) { m.Clips[1].Bounds.Max[2] += 0.01 }},
		{"kernel/repeatable", "model.vat.glb", func(m *vat.Manifest, shapes bake.Workgroups) {
			m.Checksums[m.Mesh] = vat.Checksum(uint32(shapes.Skin.X))
		}},
	} {
		device := misbaking{gpuDevice{gputest.Device(t)}, test.edit}
		result, _ := runCase(t.Context(), device, caseNamed(t, test.id), 1, t.TempDir())
		if result.Verdict != Fail || len(result.Failures) == 0 || !strings.HasPrefix(result.Failures[0].Subject, test.subject) {
			t.Errorf("want a failure of %s: %+v", test.subject, result)
		}
	}
}

func TestFailedParticleStepIsAFailureWithEvidence(t *testing.T) {
	step := verify.ParticleCheck{Name: "step", Errors: verify.Errors{Unit: "mm", Worst: 9, Allowed: 1, Failures: 2, Got: [3]verify.Number{1, 0, 0}}}
	check := stepFunc(func(t *trial) error {
		return t.judgeReport(&verify.Report{Checked: 5, Particles: &verify.ParticleReport{Checks: []verify.ParticleCheck{step}}}, errors.New("check failed"))
	})
	result, err := runCase(t.Context(), nil, newCase("kernel/step", "", check), 1, "")
	if err != nil || result.Verdict != Fail || result.Wrong != 2 || !strings.HasPrefix(result.Failures[0].Bits, "0x3f800000") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestMissingScratchFolderDoesNotBlameTheAdapter(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	if result, _ := runCase(t.Context(), gpuDevice{}, caseNamed(t, "kernel/pages"), 1, missing); result.Verdict != Skip {
		t.Errorf("got %+v", result)
	}
}
