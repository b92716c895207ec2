package gpu

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cogentcore/webgpu/wgpu"
)

// Kernel is a compiled compute shader.
type Kernel struct {
	signature
	pipeline *wgpu.ComputePipeline
}

// signature is the resources of a kernel or a render pipeline.
type signature struct {
	name      string
	variables []string // in the order of entries
	entries   []wgpu.BindGroupLayoutEntry
	layout    *wgpu.BindGroupLayout
}

// Kernel compiles WGSL whose entry point is main and whose resources are all in
// group 0. Compiling the same source again returns the same kernel. The name
// is for messages.
func (d *Device) Kernel(name, source string) (*Kernel, error) {
	return d.kernel(name, source, nil, func() (*wgpu.ShaderModule, error) { return d.module(name, source) })
}

// kernel compiles a module whose resources the source declares. Code is what
// else the module is made from.
func (d *Device) kernel(name, source string, code []byte, newModule func() (*wgpu.ShaderModule, error)) (*Kernel, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := source + string(code)
	if kernel, compiled := d.kernels[key]; compiled {
		return kernel, nil
	}
	k := &Kernel{signature: signature{name: name}}
	err := d.compile(func() error {
		module, err := newModule()
		if err != nil {
			return err
		}
		defer module.Release()
		return k.layOut(d, source, wgpu.ShaderStageCompute, func(layout *wgpu.PipelineLayout) (err error) {
			k.pipeline, err = d.native.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{
				Label: name, Layout: layout, Compute: wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"},
			})
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("compiling %s for %s: %w", name, d.Adapter, err)
	}
	d.kernels[key] = k
	return k, nil
}

func (d *Device) module(name, source string) (*wgpu.ShaderModule, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the source is empty") // the library would abort
	}
	return d.native.CreateShaderModule(&wgpu.ShaderModuleDescriptor{Label: name, WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source}})
}

// layOut reads the declarations of a source, since an automatic layout would leave
// out whatever a variant does not use, and has a pipeline created over them.
// Unless it fails, the caller releases s.layout.
func (s *signature) layOut(d *Device, source string, stages wgpu.ShaderStage, create func(*wgpu.PipelineLayout) error) (err error) {
	for _, match := range declaration.FindAllStringSubmatch(source, -1) {
		entry, err := layoutEntry(match, stages)
		if err != nil {
			return err
		}
		s.variables, s.entries = append(s.variables, match[3]), append(s.entries, entry)
	}
	if s.layout, err = d.native.CreateBindGroupLayout(&wgpu.BindGroupLayoutDescriptor{Entries: s.entries}); err != nil {
		return err
	}
	layout, err := d.native.CreatePipelineLayout(&wgpu.PipelineLayoutDescriptor{BindGroupLayouts: []*wgpu.BindGroupLayout{s.layout}})
	if err == nil {
		defer layout.Release()
		err = create(layout)
	}
	if err != nil {
		s.layout.Release()
	}
	return err
}

var (
	declaration = regexp.MustCompile(`@binding\((\d+)\)\s*var\s*(?:<([^>]*)>)?\s*(\w+)\s*:\s*(\w+)(?:<\s*(\w+))?`)
	sampleTypes = map[string]wgpu.TextureSampleType{
		"f32": wgpu.TextureSampleTypeUnfilterableFloat, "u32": wgpu.TextureSampleTypeUint, "i32": wgpu.TextureSampleTypeSint,
	}
)

// layoutEntry lays out one match of declaration.
func layoutEntry(match []string, stages wgpu.ShaderStage) (wgpu.BindGroupLayoutEntry, error) {
	binding, err := strconv.ParseUint(match[1], 10, 32)
	entry := wgpu.BindGroupLayoutEntry{Binding: uint32(binding), Visibility: stages}
	switch space, name, kind, parameter := match[2], match[3], match[4], match[5]; {
	case space == "uniform":
		entry.Buffer.Type = wgpu.BufferBindingTypeUniform
	case strings.HasSuffix(space, "read_write"):
		entry.Buffer.Type = wgpu.BufferBindingTypeStorage
	case strings.HasPrefix(space, "storage"):
		entry.Buffer.Type = wgpu.BufferBindingTypeReadOnlyStorage
	case kind == "texture_storage_2d" && textureFormats[TextureFormat(parameter)].bytes > 0:
		entry.StorageTexture = wgpu.StorageTextureBindingLayout{
			Access: wgpu.StorageTextureAccessWriteOnly, ViewDimension: wgpu.TextureViewDimension2D,
			Format: textureFormats[TextureFormat(parameter)].native,
		}
	case kind == "texture_2d" && stages != wgpu.ShaderStageCompute: // draws may filter it
		entry.Texture = wgpu.TextureBindingLayout{SampleType: wgpu.TextureSampleTypeFloat, ViewDimension: wgpu.TextureViewDimension2D}
	case kind == "texture_2d":
		entry.Texture = wgpu.TextureBindingLayout{SampleType: sampleTypes[parameter], ViewDimension: wgpu.TextureViewDimension2D}
	case kind == "texture_2d_array":
		entry.Texture = wgpu.TextureBindingLayout{SampleType: sampleTypes[parameter], ViewDimension: wgpu.TextureViewDimension2DArray}
	case kind == "texture_depth_2d":
		entry.Texture = wgpu.TextureBindingLayout{SampleType: wgpu.TextureSampleTypeDepth, ViewDimension: wgpu.TextureViewDimension2D}
	case kind == "sampler":
		entry.Sampler.Type = wgpu.SamplerBindingTypeFiltering
	case kind == "sampler_comparison":
		entry.Sampler.Type = wgpu.SamplerBindingTypeComparison
	default:
		err = fmt.Errorf("variable %s has the unsupported type %s", name, kind)
	}
	return entry, err
}

// Resource is a *Buffer or a *Texture.
type Resource interface {
	entry() wgpu.BindGroupEntry
}

func (b *Buffer) entry() wgpu.BindGroupEntry {
	return wgpu.BindGroupEntry{Buffer: b.native, Size: wgpu.WholeSize}
}

func (t *Texture) entry() wgpu.BindGroupEntry { return wgpu.BindGroupEntry{TextureView: t.view} }

// Resources are keyed by the names of a shader's variables.
type Resources map[string]Resource

// Binding is a kernel with its resources, ready to dispatch.
type Binding struct {
	kernel *Kernel
	group  *wgpu.BindGroup
}

// Bind gives a kernel every resource it declares. Others are ignored.
func (a *Arena) Bind(kernel *Kernel, resources Resources) *Binding {
	if a.err != nil {
		return &Binding{} // there may be no kernel
	}
	return &Binding{kernel, a.bindGroup(&kernel.signature, resources)}
}

func (a *Arena) bindGroup(s *signature, resources Resources) *wgpu.BindGroup {
	return own(a, "bindings", func() (*wgpu.BindGroup, error) {
		entries := make([]wgpu.BindGroupEntry, len(s.variables))
		for i, name := range s.variables {
			if resources[name] == nil {
				return nil, fmt.Errorf("%s has no resource for %s", s.name, name)
			}
			entries[i] = resources[name].entry()
			entries[i].Binding = s.entries[i].Binding
		}
		return a.device.native.CreateBindGroup(&wgpu.BindGroupDescriptor{Label: s.name, Layout: s.layout, Entries: entries})
	})
}

// Compile is Device.Kernel and Bind in one step, with the arena's errors.
func (a *Arena) Compile(name, source string, resources Resources) *Binding {
	var kernel *Kernel
	if a.err == nil {
		kernel, a.err = a.device.Kernel(name, source)
	}
	return a.Bind(kernel, resources)
}
