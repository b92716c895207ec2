package pose

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

var defaultSkinShape = wgsl.Shape{X: 8, Y: 8, Frames: 16}

const (
	// MatrixBytes is the size of an entry of the palette.
	MatrixBytes = int(unsafe.Sizeof(affine{}))
	vertexBytes = int(unsafe.Sizeof(vertexRecord{}))
	// These are as in record_texture.wgsl.
	recordsARow, texelBytes = 256, 16
	// poseBytes bounds the matrices of the frames that are posed together.
	poseBytes = 16 << 20
	// loopLimit stays under the 65,535 iterations after which Mesa silently ends
	// the loops of an invocation.
	loopLimit = 60_000
)

// GPU is the Poser that runs kernels.
type GPU struct {
	*Model
	*kernel.Set
	PoseShape, SkinShape wgsl.Shape
	// Origin is the world point that the kernels take as zero, and ValueOrigin
	// that of the values they store.
	Origin, ValueOrigin [3]float64
	Capacity            int  // frames that can be posed together
	LongestRun          int  // frames that one invocation may loop over
	SawExtremes         bool // Range met a flat, tiny or huge matrix
	Resources           gpu.Resources
	Chunks              []Chunk

	tracks             *tracks
	counts             countsRecord
	values             wgsl.Values
	recordTextures     bool
	countsBuf, frames  *gpu.Buffer
	sampleKeys, toPose *gpu.Binding
	anchors            []anchorLevel
	ranges             rangeKernels
	blends             blendKernels
}

type anchorLevel struct {
	binding *gpu.Binding
	count   int
}

// Chunk is a chunk on the GPU.
type Chunk struct {
	First, Count int
	influences   int
	record       *gpu.Buffer
	resources    gpu.Resources
}

// Rows returns the first row of a frame that the chunk touches, and how many.
func (c *Chunk) Rows(width int) (first, count int) {
	return c.First / width, (c.First+c.Count-1)/width - c.First/width + 1
}

// NewGPU uploads a model of which at most so many frames will be asked for at
// once. Zero shapes are the defaults. It takes over k, even when it fails.
func NewGPU(k *kernel.Set, model *Model, absolute bool, frames int, pose, skin wgsl.Shape) (*GPU, error) {
	g := &GPU{Model: model, Set: k, PoseShape: cmp.Or(pose, kernel.Block), SkinShape: cmp.Or(skin, defaultSkinShape)}
	g.PoseShape.Frames, g.SkinShape.Frames = 0, cmp.Or(g.SkinShape.Frames, defaultSkinShape.Frames)
	err := cmp.Or(kernel.CheckShape(g.PoseShape, &k.Device.Adapter), kernel.CheckShape(g.SkinShape, &k.Device.Adapter))
	if err == nil {
		err = g.upload(absolute, frames)
	}
	if err != nil {
		g.Release()
		return nil, err
	}
	g.SkinShape.Frames = min(g.SkinShape.Frames, g.LongestRun)
	return g, nil
}

func (g *GPU) upload(absolute bool, frames int) error {
	s, arena, limit := g.Scene, g.Arena, g.Device.Adapter.Limits.StorageBindingBytes
	h := g.hierarchy
	parents, anchors := h.anchors()
	g.Origin = h.farOrigin(s, g.RestBox())
	g.tracks = newTracks(s, h, g.Clips, g.Origin)
	g.counts = countsRecord{Nodes: uint32(len(h.sources)), Entries: uint32(len(g.Palette.Entries)), Weights: uint32(len(h.weights))}

	frameBytes := max(MatrixBytes*len(h.sources), MatrixBytes*len(g.Palette.Entries), 4*len(h.weights))
	g.Capacity = max(min(poseBytes/frameBytes, tile.Tallest, max(frames, framesOfABlend*len(g.Clips))), framesOfABlend)
	if need := max(4*len(g.tracks.keys), g.Capacity*frameBytes); need > limit {
		return fault.Input.Errorf("the animation needs a buffer of %d MiB, and %s allows %d MiB; bake fewer clips at once with ‹clips›, or use ‹adapter› cpu",
			need>>20, g.Device.Adapter, limit>>20)
	}

	g.countsBuf, g.frames = kernel.Upload(arena, g.counts), arena.Buffer(g.Capacity*int(unsafe.Sizeof(frameRecord{})))
	g.Resources = gpu.Resources{
		"counts": g.countsBuf, "frames": g.frames,
		"nodes": kernel.Upload(arena, h.nodeRecords(s, g.Origin)...), "parents": kernel.Upload(arena, parents...),
		"weights": kernel.Upload(arena, h.weights...), "entries": kernel.Upload(arena, h.entryRecords(g.Palette.Entries)...),
		"channels": kernel.Upload(arena, g.tracks.channels...), "keys": kernel.Upload(arena, g.tracks.keys...),
		"locals":        arena.Buffer(g.Capacity * MatrixBytes * len(h.sources)),
		"palette":       arena.Buffer(g.Capacity * MatrixBytes * len(g.Palette.Entries)),
		"morph_weights": arena.Buffer(g.Capacity * 4 * len(h.weights)),
	}
	g.sampleKeys = g.Compile("keys", kernel.Block, nil, g.Resources)
	for _, level := range anchors {
		binding := g.Compile("pose", kernel.Block, wgsl.Values{"Anchors": true}, g.Resources, gpu.Resources{"entries": kernel.Upload(arena, level...)})
		g.anchors = append(g.anchors, anchorLevel{binding, len(level)})
	}
	rows := kernel.CeilDiv(g.Capacity*len(g.Palette.Entries), recordsARow)
	g.recordTextures = !g.OnHardware() && rows <= tile.Tallest
	if g.values = (wgsl.Values{"RecordTextures": g.recordTextures}); g.recordTextures {
		g.Resources["palette_texture"] = arena.Texture(recordsARow*MatrixBytes/texelBytes, rows, "rgba32float")
		limit = min(limit, tile.Tallest*recordsARow*vertexBytes)
	}
	g.toPose = g.CompilePose(g.PoseShape)

	rest := g.StoredRest.Positions
	if absolute {
		rest, g.ValueOrigin = nil, g.Origin
	}
	g.uploadChunks(splitIntoChunks(g.Model, h, rest, g.Origin, limit))
	return g.Err()
}

func (g *GPU) uploadChunks(chunks []*chunk) {
	mostMorphs, influences := 0, mostInfluences(g.Scene)
	for _, part := range g.Scene.Parts {
		mostMorphs = max(mostMorphs, len(part.Targets))
	}
	const otherLoops, verticesEach = 4, 2
	g.LongestRun = max(1, loopLimit/verticesEach/(mostMorphs+influences+otherLoops))
	g.values["Morphs"] = mostMorphs > 0
	room := make([]lanes.Vertex, kernel.LineThreads)
	for _, b := range chunks {
		var bounded clusters
		for _, vertices := range b.runs(room) {
			bounded.add(vertices)
		}
		record := kernel.Upload(g.Arena, chunkRecord{First: uint32(b.first), Count: uint32(len(b.vertices))})
		needed := influences
		if b.oneJoint {
			needed = 1
		}
		g.Chunks = append(g.Chunks, Chunk{b.first, len(b.vertices), needed, record, gpu.Resources{
			"chunk": record, "vertices": g.uploadVertices(b.vertices),
			"more_influences": kernel.Upload(g.Arena, b.more...), "morphs": kernel.Upload(g.Arena, b.morphs...),
			"clusters": kernel.Upload(g.Arena, bounded.records...), "boxes": kernel.Upload(g.Arena, bounded.boxes...),
			"reaches": kernel.Upload(g.Arena, bounded.reaches...),
		}})
	}
}

func (g *GPU) uploadVertices(vertices []vertexRecord) gpu.Resource {
	if !g.recordTextures {
		return kernel.Upload(g.Arena, vertices...)
	}
	rows := kernel.CeilDiv(len(vertices), recordsARow)
	// What pads the last row is never read, so it may be the next chunk's.
	padded := slices.Grow(vertices, rows*recordsARow-len(vertices))[:rows*recordsARow]
	return g.Arena.Image(recordsARow*vertexBytes/texelBytes, rows, "rgba32uint", gpu.Bytes(padded))
}

// CompilePose binds the kernel that fills the palette.
func (g *GPU) CompilePose(shape wgsl.Shape) *gpu.Binding {
	return g.Compile("pose", shape, g.values, g.Resources)
}

// CompileChunks binds a kernel that includes shared/deform.wgsl to every chunk.
func (g *GPU) CompileChunks(name string, shape wgsl.Shape, values wgsl.Values, resources gpu.Resources) []*gpu.Binding {
	all := maps.Clone(g.values)
	maps.Copy(all, values)
	var bindings []*gpu.Binding
	for _, b := range g.Chunks {
		all["Influences"] = b.influences
		bindings = append(bindings, g.Compile(name, shape, all, g.Resources, b.resources, resources))
	}
	return bindings
}

// frameRecord describes an overall frame, whose group is its baked clip.
func (g *GPU) frameRecord(m *vat.Manifest, frame int) frameRecord {
	at, baked := g.Moment(m, frame)
	record := g.tracks.frameRecord(at)
	record.Group = uint32(baked)
	return record
}

// pose records the kernels that fill the palette and morph weights of frames.
func (g *GPU) pose(c *gpu.Commands, frames []frameRecord) {
	g.counts.Frames = uint32(len(frames))
	kernel.Write(c, g.countsBuf, g.counts)
	kernel.Write(c, g.frames, frames...)
	kernel.DispatchGrid(c, g.sampleKeys, kernel.Block, int(g.counts.Nodes+g.counts.Weights), len(frames))
	for _, level := range g.anchors {
		kernel.DispatchGrid(c, level.binding, kernel.Block, level.count, len(frames))
	}
	kernel.DispatchGrid(c, g.toPose, g.PoseShape, int(g.counts.Entries), len(frames))
}

// Pose records the posing of at most Capacity moments.
func (g *GPU) Pose(c *gpu.Commands, moments []Moment) {
	frames := make([]frameRecord, len(moments))
	for i, at := range moments {
		frames[i] = g.tracks.frameRecord(at)
	}
	g.pose(c, frames)
}

// Tiles implements Poser.
func (g *GPU) Tiles(m *vat.Manifest, packer Packer) (tile.Source, error) {
	frames, buffers := tile.Plan(m, g.Capacity)
	tiles, err := tile.NewGPU(g.Set, m, frames, buffers)
	if err == nil {
		err = g.SetLayout(m.Layout)
	}
	if err != nil {
		return nil, err
	}
	record, err := packer.OnGPU(g, tiles, g.SkinShape)
	tiles.Draw = func(_ context.Context, span tile.Span) error { return g.Draw(m, span, record) }
	return tiles, err
}

// SetLayout tells the kernels where elements go.
func (g *GPU) SetLayout(layout vat.Layout) error {
	g.counts.Width, g.counts.RowsPerFrame = uint32(layout.Width), uint32(layout.RowsPerFrame)
	return g.Device.Submit(func(c *gpu.Commands) {
		for _, b := range g.Chunks {
			firstRow, rows := b.Rows(layout.Width)
			kernel.Write(c, b.record, chunkRecord{uint32(b.First), uint32(b.Count), uint32(firstRow), uint32(rows)})
		}
	})
}

// Draw submits the posing of some frames, and then their packing.
func (g *GPU) Draw(m *vat.Manifest, span tile.Span, record func(c *gpu.Commands, frames int)) error {
	frames := make([]frameRecord, span.Frames)
	for i := range frames {
		frames[i] = g.frameRecord(m, span.First+i)
	}
	return g.Device.Submit(func(c *gpu.Commands) {
		g.pose(c, frames)
		record(c, span.Frames)
	})
}

// framesTogether keeps one submission to about a second on a slow adapter, for
// Ctrl-C and for drivers that reset a busy GPU.
func (g *GPU) framesTogether() int {
	vertexFrames := 128 << 20
	if g.Device.Adapter.Software() {
		vertexFrames = 8 << 20
	}
	return min(g.Capacity, max(framesOfABlend, vertexFrames/g.Scene.Vertices()))
}

// submitAndWait keeps the queue, and the uploads that wait in it, short. It waits
// by reading, since Device.Wait would also wait for the other models of a batch.
func (g *GPU) submitAndWait(ctx context.Context, record func(*gpu.Commands)) error {
	if err := g.Device.Submit(record); err != nil {
		return err
	}
	_, err := gpu.Read[uint32](ctx, g.Device, g.countsBuf, 1)
	return err
}

// submitEach submits count pieces of work, and waits between them.
func (g *GPU) submitEach(ctx context.Context, count int, piece func(i int) func(*gpu.Commands)) error {
	for i := range count - 1 {
		if err := g.submitAndWait(ctx, piece(i)); err != nil {
			return err
		}
	}
	return g.Device.Submit(piece(count - 1))
}

func (g *GPU) dispatchChunks(c *gpu.Commands, bindings []*gpu.Binding, height int) {
	for i, b := range g.Chunks {
		c.Dispatch(bindings[i], kernel.CeilDiv(b.Count, kernel.LineThreads), height, 1)
	}
}
