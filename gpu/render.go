package gpu

import (
	"errors"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// Blend says how a fragment's colour joins what its target holds.
type Blend int

// The ways to blend.
const (
	Replace Blend = iota
	Over          // for colours already multiplied by their alpha
	Add
)

// Depth says what a pipeline does with a depth target.
type Depth int

// The uses of depth. Nearer fragments have the lower values.
const (
	NoDepth Depth = iota // the pass has no depth target
	TestDepth
	WriteDepth // test and write
)

// Attribute is the type of one vertex input, by its name in WGSL.
type Attribute string

var attributeFormats = map[Attribute]struct {
	native wgpu.VertexFormat
	bytes  uint64
}{
	"u32": {wgpu.VertexFormatUint32, 4}, "vec2f": {wgpu.VertexFormatFloat32x2, 8},
	"vec3f": {wgpu.VertexFormatFloat32x3, 12}, "vec4f": {wgpu.VertexFormatFloat32x4, 16},
}

// PipelineSpec describes a way to draw triangles.
type PipelineSpec struct {
	Name string // for messages
	// Source is WGSL with all resources in group 0. A texture_2d<f32> may be
	// filtered, and a texture_2d_array only loaded from.
	Source           string
	Vertex, Fragment string // entry points
	// Attributes lie one after another in Draw.Vertices, at locations 0, 1, ...
	Attributes  []Attribute
	PerInstance bool          // they advance with the instance, not the vertex
	Strip       bool          // the triangles are a strip, not a list
	CullBack    bool          // clockwise triangles are dropped
	Color       TextureFormat // empty to draw depth alone
	Blend       Blend
	Depth       Depth
}

// Pipeline is a compiled PipelineSpec.
type Pipeline struct {
	signature
	native *wgpu.RenderPipeline
}

// Pipeline compiles a render pipeline.
func (a *Arena) Pipeline(spec PipelineSpec) *Pipeline {
	p := &Pipeline{signature: signature{name: spec.Name}}
	build := func() error {
		module, err := a.device.module(spec.Name, spec.Source)
		if err != nil {
			return err
		}
		a.releases = append(a.releases, module.Release)
		return p.layOut(a.device, spec.Source, wgpu.ShaderStageVertex|wgpu.ShaderStageFragment, func(layout *wgpu.PipelineLayout) error {
			descriptor, err := spec.descriptor(module, layout)
			if err != nil {
				return err
			}
			if p.native, err = a.device.native.CreateRenderPipeline(descriptor); err == nil {
				a.releases = append(a.releases, p.layout.Release, p.native.Release)
			}
			return err
		})
	}
	a.create("the "+spec.Name+" pipeline", func() error { return a.device.compile(build) })
	return p
}

func (s PipelineSpec) descriptor(module *wgpu.ShaderModule, layout *wgpu.PipelineLayout) (_ *wgpu.RenderPipelineDescriptor, err error) {
	if s.Vertex == "" || s.Fragment == "" {
		return nil, errors.New("an entry point is missing") // the library would abort
	}
	d := &wgpu.RenderPipelineDescriptor{
		Label:       s.Name,
		Layout:      layout,
		Vertex:      wgpu.VertexState{Module: module, EntryPoint: s.Vertex},
		Fragment:    &wgpu.FragmentState{Module: module, EntryPoint: s.Fragment},
		Primitive:   wgpu.PrimitiveState{Topology: wgpu.PrimitiveTopologyTriangleList, FrontFace: wgpu.FrontFaceCCW, CullMode: wgpu.CullModeNone},
		Multisample: wgpu.MultisampleState{Count: 1, Mask: ^uint32(0)},
	}
	if s.Strip {
		d.Primitive.Topology = wgpu.PrimitiveTopologyTriangleStrip
	}
	if s.CullBack {
		d.Primitive.CullMode = wgpu.CullModeBack
	}
	if s.Depth != NoDepth {
		unused := wgpu.StencilFaceState{Compare: wgpu.CompareFunctionAlways}
		d.DepthStencil = &wgpu.DepthStencilState{
			Format: wgpu.TextureFormatDepth32Float, DepthWriteEnabled: s.Depth == WriteDepth,
			DepthCompare: wgpu.CompareFunctionLessEqual, StencilFront: unused, StencilBack: unused,
		}
	}
	if s.Color != "" {
		traits, err := s.Color.traits()
		if err != nil {
			return nil, err
		}
		d.Fragment.Targets = []wgpu.ColorTargetState{{Format: traits.native, Blend: s.Blend.state(), WriteMask: wgpu.ColorWriteMaskAll}}
	}
	d.Vertex.Buffers, err = s.vertexBuffers()
	return d, err
}

func (s PipelineSpec) vertexBuffers() ([]wgpu.VertexBufferLayout, error) {
	if len(s.Attributes) == 0 {
		return nil, nil
	}
	layout := wgpu.VertexBufferLayout{StepMode: wgpu.VertexStepModeVertex}
	if s.PerInstance {
		layout.StepMode = wgpu.VertexStepModeInstance
	}
	for i, attribute := range s.Attributes {
		format, known := attributeFormats[attribute]
		if !known {
			return nil, fmt.Errorf("attribute %d has the unsupported type %s", i, attribute)
		}
		layout.Attributes = append(layout.Attributes, wgpu.VertexAttribute{Format: format.native, Offset: layout.ArrayStride, ShaderLocation: uint32(i)})
		layout.ArrayStride += format.bytes
	}
	return []wgpu.VertexBufferLayout{layout}, nil
}

func (b Blend) state() *wgpu.BlendState {
	if b == Replace {
		return nil
	}
	component := wgpu.BlendComponent{Operation: wgpu.BlendOperationAdd, SrcFactor: wgpu.BlendFactorOne, DstFactor: wgpu.BlendFactorOne}
	if b == Over {
		component.DstFactor = wgpu.BlendFactorOneMinusSrcAlpha
	}
	return &wgpu.BlendState{Color: component, Alpha: component}
}

// Brush is a pipeline with its resources, ready to draw.
type Brush struct {
	pipeline *Pipeline
	group    *wgpu.BindGroup
}

// Brush gives a pipeline every resource it declares. Others are ignored.
func (a *Arena) Brush(pipeline *Pipeline, resources Resources) *Brush {
	return &Brush{pipeline, a.bindGroup(&pipeline.signature, resources)}
}
