package preview

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

// heatDecades spans the finest half floats to the coarsest bytes.
const heatDecades = 3

// heatStops run from cold to hot. They grow lighter all the way, so the order
// survives grey print and colour blindness.
var heatStops = []Color{
	SRGB(0x14, 0x1c, 0x4a), SRGB(0x4a, 0x2c, 0x94), SRGB(0xb4, 0x32, 0x7c), SRGB(0xf4, 0x78, 0x28), SRGB(0xff, 0xec, 0x50),
}

// heatColor returns the colour of a level from 0 to 1.
func heatColor(level float64) color.RGBA {
	place := level * float64(len(heatStops)-1)
	i := min(int(place), len(heatStops)-2)
	share := place - float64(i)
	return Color(vector(heatStops[i]).times(1 - share).plus(vector(heatStops[i+1]).times(share))).encoded()
}

// heatRecord is HeatScale in heat.wgsl.
type heatRecord struct{ top, decades float32 }

// heatMap knows where each vertex should be.
type heatMap struct {
	reference *verify.Reference
	clips     []int   // in the source, for each stored clip
	top       float64 // the distance that is drawn hottest
	truth     []float32
}

func (p *Preview) loadReference(ctx context.Context) error {
	if p.bake.Topology != nil {
		return fault.Input.Errorf("--error follows vertices through a clip, and those of a topology bake last one frame: check it with `vatbake verify`")
	}
	source, clips, err := verify.LoadSource(ctx, p.bake, verify.StoredOptions{Source: p.options.Source, Root: p.options.Root})
	if err != nil {
		return err
	}
	for _, input := range source.Inputs {
		p.alsoRead = append(p.alsoRead, input.Path)
	}
	var vertices int
	for _, primitive := range p.mesh.Primitives {
		vertices += primitive.Vertices
	}
	// The scale follows the model's size and never the error, so that two bakes of
	// it can be compared: about a hundredth of the diagonal, which anyone would see.
	diagonal := 2 / newStage(p.bake.Clips).shrink
	p.heat = &heatMap{
		reference: verify.NewReference(source), clips: clips, truth: make([]float32, 3*vertices),
		top: cmp.Or(p.options.ErrorScale, math.Pow(10, math.Round(math.Log10(diagonal/100)))),
	}
	return nil
}

// bind adds the resources of heat.wgsl, and returns the buffer for truth.
func (h *heatMap) bind(s *studio) (*gpu.Buffer, error) {
	size := len(gpu.Bytes(h.truth))
	if size > s.device.Adapter.Limits.StorageBindingBytes {
		return nil, fault.Input.Errorf("%s cannot hold the reference for %d vertices: bake a part of the model with --node", s.device.Adapter, len(h.truth)/3)
	}
	const steps = 256
	ramp := image.NewRGBA(image.Rect(0, 0, steps, 1))
	for x := range steps {
		ramp.SetRGBA(x, 0, heatColor(float64(x)/(steps-1)))
	}
	truth := s.arena.Buffer(size)
	s.resources["truth"], s.resources["ramp"] = truth, s.arena.Image(steps, 1, gpu.SRGBFormat, ramp.Pix)
	s.resources["heatScale"] = s.arena.Upload(bytesOf(heatRecord{float32(h.top), heatDecades}))
	return truth, nil
}

// poseReference fills the heat map's truth for a moment of a stored clip.
func (p *Preview) poseReference(ctx context.Context, clip int, seconds float64) error {
	pose, firsts := p.heat.reference.At(p.heat.clips[clip], p.bake.Clips[clip].Start+seconds), firstVertices(p.mesh)
	return parallel.For(ctx, len(p.bake.Parts), func(i int) error {
		part := p.bake.Parts[i]
		truth := p.heat.truth[3*(firsts[part.MeshPrimitive]+part.FirstVertex):]
		for vertex := range part.Vertices {
			position := vector(pose.Position(i, vertex).Array()).float32s()
			copy(truth[3*vertex:], position[:])
		}
		return nil
	})
}
