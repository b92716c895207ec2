package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

var savedShape = wgsl.Shape{X: 32, Y: 4, Frames: 8}

func cachedAdapter(name, backend string) *gpu.Adapter {
	return &gpu.Adapter{Name: name, Backend: backend, Limits: gpu.Limits{WorkgroupInvocations: 256, WorkgroupSize: [3]int{256, 256, 64}}}
}

func saveWinner(t *testing.T, cache Cache, adapter *gpu.Adapter, kernel Kernel, shape wgsl.Shape) {
	hash, err := wgsl.Hash(string(kernel))
	must(t, err)
	must(t, cache.Save(&Report{Adapter: *adapter, Kernels: []*Sweep{{Name: kernel, Shader: hash, Winner: shape}}}))
}

func TestCacheIsKeyedByAdapterBackendAndKernel(t *testing.T) {
	cache, card := Cache(filepath.Join(t.TempDir(), "new", "folder")), cachedAdapter("a/b card", "vulkan")
	card.Driver = "Mesa 24.0"
	saveWinner(t, cache, card, Skin, line(8))
	saveWinner(t, cache, card, Skin, savedShape)
	saveWinner(t, cache, card, Skin, wgsl.Shape{})
	saveWinner(t, cache, card, Pose, line(64))
	for _, test := range []struct {
		adapter *gpu.Adapter
		kernel  Kernel
		want    wgsl.Shape
	}{
		{card, Skin, savedShape}, {card, Pose, line(64)}, {card, Particles, wgsl.Shape{}},
		{cachedAdapter(card.Name, "gl"), Skin, wgsl.Shape{}}, {cachedAdapter("other", card.Backend), Skin, wgsl.Shape{}},
	} {
		if got, err := cache.Load(test.adapter, test.kernel); got != test.want || err != nil {
			t.Errorf("%s on %s: got %s, %v", test.kernel, test.adapter, got, err)
		}
	}
	if files, _ := os.ReadDir(string(cache)); len(files) != 2 {
		t.Errorf("the cache holds %v", files)
	}
}

func TestStaleAndDamagedEntriesAreIgnoredAndCanBeReplaced(t *testing.T) {
	cache, card := Cache(t.TempDir()), cachedAdapter("card", "vulkan")
	card.Driver = "580.1"
	for _, test := range []struct{ right, wrong, reason string }{
		{`"shader": "`, `"shader": "0`, "another version of the shader"},
		{"580.1", "570.9", "another version of the driver"},
		{`"driver": "580.1",`, "", "another version of the driver"},
		{`"card"`, `"cart"`, "another adapter"},
		{"32x4/8", "32x32/8", "does not allow"},
		{"32x4/8", "0x4", "damaged"},
		{"32x4/8", "", "damaged"},
		{"}", "", "damaged"},
	} {
		saveWinner(t, cache, card, Skin, savedShape)
		text, err := os.ReadFile(cache.path(card, Skin))
		must(t, err)
		must(t, os.WriteFile(cache.path(card, Skin), []byte(strings.Replace(string(text), test.right, test.wrong, 1)), 0o600))
		if got, err := cache.Load(card, Skin); got != (wgsl.Shape{}) || err == nil || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}
