// Package gpu runs compute kernels on headless WebGPU. It is the only importer
// of the binding, and knows nothing about animation.
//
// A Device may be used from many goroutines. Buffers, textures and bindings
// belong to the Arena that made them; kernels belong to their Device.
package gpu

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/vatbake/vatbake/fault"
)

// ErrNoAdapter reports a machine without any usable WebGPU adapter.
var ErrNoAdapter = errors.New("no GPU adapter found")

// Adapter is one GPU, or software stand-in, reached through one back end.
type Adapter struct {
	Index   int    `json:"index"` // position in Adapters
	Name    string `json:"name"`
	Vendor  string `json:"vendor"`
	Backend string `json:"backend"` // vulkan, gl, metal or dx12
	Type    string `json:"type"`    // discrete, integrated, unknown or software
	Limits  Limits `json:"limits"`
	// Timestamps reports whether the adapter can time work on its own clock.
	Timestamps bool `json:"timestamps"`
	// Driver is the driver's version in its own words, or empty if the adapter gives none.
	Driver string `json:"driver,omitempty"`

	native *wgpu.Adapter
}

// Limits are the largest sizes that a Device of this adapter accepts.
type Limits struct {
	TextureSide            int    `json:"textureSide"`
	BufferBytes            int    `json:"bufferBytes"`
	StorageBindingBytes    int    `json:"storageBindingBytes"`
	WorkgroupInvocations   int    `json:"workgroupInvocations"`
	WorkgroupSize          [3]int `json:"workgroupSize"`
	WorkgroupStorageBytes  int    `json:"workgroupStorageBytes"`
	WorkgroupsPerDimension int    `json:"workgroupsPerDimension"`
}

// Software reports whether the adapter runs on the CPU.
func (a Adapter) Software() bool { return a.Type == "software" }

func (a Adapter) String() string { return fmt.Sprintf("%s (%s)", a.Name, a.Backend) }

// Adapters lists every adapter, those of GL last.
func Adapters() []Adapter {
	return numbered(slices.Concat(primaryAdapters(), glAdapters()))
}

func numbered(adapters []Adapter) []Adapter {
	adapters = slices.Clone(adapters)
	for i := range adapters {
		adapters[i].Index = i
	}
	return adapters
}

// Select finds an adapter by index, back end or part of its name. The empty
// selector takes the best hardware adapter, or else a software one.
func Select(selector string) (Adapter, error) {
	// GL costs a child process, so it is only loaded when it could win.
	if !strings.EqualFold(selector, "gl") {
		if adapter, found := best(numbered(primaryAdapters()), selector); found &&
			(selector != "" || !adapter.Software() || !mayHaveGPU()) {
			return adapter, nil
		}
	}
	adapters := Adapters()
	if adapter, found := best(adapters, selector); found {
		return adapter, nil
	}
	if len(adapters) == 0 {
		return Adapter{}, fault.System.Wrap(ErrNoAdapter)
	}
	var names []string
	for _, adapter := range adapters {
		names = append(names, fmt.Sprintf("%d: %s", adapter.Index, adapter))
	}
	return Adapter{}, fault.Input.Errorf("no adapter matches %q; this machine has %s", selector, strings.Join(names, ", "))
}

func best(adapters []Adapter, selector string) (Adapter, bool) {
	adapters = slices.DeleteFunc(slices.Clone(adapters), func(a Adapter) bool { return !a.Matches(selector) })
	if len(adapters) == 0 {
		return Adapter{}, false
	}
	return slices.MinFunc(adapters, byPreference), true
}

// Ranked lists every adapter in the order in which Select prefers them.
func Ranked() []Adapter { return slices.SortedStableFunc(slices.Values(Adapters()), byPreference) }

func byPreference(a, b Adapter) int {
	preference := []string{"discrete", "integrated", "unknown", "software"}
	return slices.Index(preference, a.Type) - slices.Index(preference, b.Type)
}

// Matches reports whether a selector, as Select takes it, covers the adapter.
func (a Adapter) Matches(selector string) bool {
	selector = strings.ToLower(selector)
	// Larger numbers are model numbers, such as 4090.
	const mostAdapters = 64
	if index, err := strconv.Atoi(selector); err == nil && index < mostAdapters {
		return a.Index == index
	}
	if slices.Contains([]string{"vulkan", "gl", "metal", "dx12"}, selector) {
		return a.Backend == selector
	}
	return strings.Contains(strings.ToLower(a.Name), selector)
}

var (
	backendNames = map[wgpu.BackendType]string{
		wgpu.BackendTypeVulkan: "vulkan", wgpu.BackendTypeOpenGL: "gl", wgpu.BackendTypeOpenGLES: "gl",
		wgpu.BackendTypeMetal: "metal", wgpu.BackendTypeD3D12: "dx12",
	}
	typeNames = map[wgpu.AdapterType]string{
		wgpu.AdapterTypeDiscreteGPU: "discrete", wgpu.AdapterTypeIntegratedGPU: "integrated",
		wgpu.AdapterTypeCPU: "software", wgpu.AdapterTypeUnknown: "unknown",
	}
	// Keyed by PCI or Khronos vendor id.
	vendorNames = map[uint32]string{
		0x1002: "AMD", 0x1010: "Imagination", 0x106b: "Apple", 0x10de: "NVIDIA", 0x13b5: "Arm", 0x1414: "Microsoft",
		0x14e4: "Broadcom", 0x1ae0: "Google", 0x5143: "Qualcomm", 0x8086: "Intel", 0x10005: "Mesa",
	}
)

func describe(native *wgpu.Adapter) Adapter {
	info, limits := native.GetInfo(), usableLimits(native)
	adapter := Adapter{
		Vendor:     vendorNames[info.VendorId],
		Backend:    backendNames[info.BackendType],
		Type:       typeNames[info.AdapterType],
		Timestamps: native.HasFeature(wgpu.FeatureNameTimestampQuery),
		Limits: Limits{
			TextureSide:          int(limits.MaxTextureDimension2D),
			BufferBytes:          int(limits.MaxBufferSize),
			StorageBindingBytes:  int(limits.MaxStorageBufferBindingSize),
			WorkgroupInvocations: int(limits.MaxComputeInvocationsPerWorkgroup),
			WorkgroupSize: [3]int{
				int(limits.MaxComputeWorkgroupSizeX), int(limits.MaxComputeWorkgroupSizeY), int(limits.MaxComputeWorkgroupSizeZ),
			},
			WorkgroupStorageBytes:  int(limits.MaxComputeWorkgroupStorageSize),
			WorkgroupsPerDimension: int(min(limits.MaxComputeWorkgroupsPerDimension, math.MaxUint16)),
		},
		native: native,
	}
	adapter.Name, adapter.Driver = nameAndDriver(info)
	if adapter.Vendor == "" {
		adapter.Vendor = fmt.Sprintf("0x%04x", info.VendorId)
	}
	return adapter
}

func nameAndDriver(info wgpu.AdapterInfo) (name, driver string) {
	// The older of the bundled libraries puts the device id where the name
	// belongs, and the name in place of the driver's version.
	if info.Name == "" || strings.HasPrefix(info.Name, "0x") {
		return info.DriverDescription, ""
	}
	return info.Name, info.DriverDescription
}

// usableLimits returns the adapter's limits in a form that requestDevice can ask for.
func usableLimits(native *wgpu.Adapter) wgpu.Limits {
	limits := native.GetLimits().Limits
	// NVIDIA reports the value that also means "use the default".
	limits.MaxBufferSize = min(limits.MaxBufferSize, math.MaxInt32)
	limits.MaxStorageBufferBindingSize = min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize)
	return limits
}
