package bake

import (
	"cmp"
	"context"
	"maps"
	"unsafe"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

var (
	defaultPoseShape = wgsl.Shape{X: 8, Y: 8}
	defaultSkinShape = wgsl.Shape{X: 8, Y: 8, Frames: 16}
)

const (
	// poseBytes bounds the matrices of the frames that are posed together.
	poseBytes = 16 << 20
	// loopLimit stays under the 65,535 iterations after which Mesa silently ends
	// the loops of an invocation.
	loopLimit = 60_000
	// pairGap is the columns between the two vertices of a skin invocation.
	pairGap = 16
)

// gpuPoser runs keys, pose, range, skin and pack as kernels.
type gpuPoser struct {
	*model
	*kernels
	tracks *tracks
	shapes Workgroups
	// origin is the world point that the kernels take as zero, and valueOrigin
	// that of the values they store.
	origin, valueOrigin [3]float64
	counts              countsRecord
	capacity            int // frames that can be posed together
	longestRun          int // frames that one invocation may loop over

	values             wgsl.Values
	resources          gpu.Resources
	countsBuf, frames  *gpu.Buffer
	sampleKeys, toPose *gpu.Binding
	bands              []gpuBand
	meter              gpuMeter
}

type gpuBand struct {
	first, count int
	influences   int
	record       *gpu.Buffer
	resources    gpu.Resources
}

// rows returns the first row of a frame that the band touches, and how many.
func (b *gpuBand) rows(width int) (first, count int) {
	return b.first / width, (b.first+b.count-1)/width - b.first/width + 1
}

// newGPUPoser uploads a plan's model. It takes over k, even when it fails.
func newGPUPoser(k *kernels, p *Plan, shapes Workgroups) (*gpuPoser, error) {
	g := &gpuPoser{model: p.model, kernels: k}
	g.shapes.Pose, g.shapes.Skin = cmp.Or(shapes.Pose, defaultPoseShape), cmp.Or(shapes.Skin, defaultSkinShape)
	g.shapes.Pose.Frames, g.shapes.Skin.Frames = 0, cmp.Or(g.shapes.Skin.Frames, defaultSkinShape.Frames)
	err := cmp.Or(checkShape(g.shapes.Pose, &k.device.Adapter), checkShape(g.shapes.Skin, &k.device.Adapter))
	if err == nil {
		err = g.upload(p)
	}
	if err != nil {
		g.release()
		return nil, err
	}
	return g, nil
}

func (g *gpuPoser) upload(p *Plan) error {
	s, arena, limit := g.scene, g.arena, g.device.Adapter.Limits.StorageBindingBytes
	h := newHierarchy(s, g.rig)
	g.origin = h.farOrigin(s, p.rest.Positions)
	g.tracks = newTracks(s, h, g.clips, g.origin)
	g.counts = countsRecord{Nodes: uint32(len(h.sources)), Slots: uint32(len(g.rig.slots)), Weights: uint32(len(h.weights))}

	const matrixBytes, framesOfABlend = int(unsafe.Sizeof(affine{})), 3
	frameBytes := max(matrixBytes*len(h.sources), matrixBytes*len(g.rig.slots), 4*len(h.weights))
	g.capacity = min(poseBytes/frameBytes, tallestTile)
	if !hasBudget(p.job.Options) {
		g.capacity = min(g.capacity, max(p.Manifest.Frames(), framesOfABlend*len(g.clips)))
	}
	g.capacity = max(g.capacity, framesOfABlend)
	if need := max(4*len(g.tracks.keys), g.capacity*frameBytes); need > limit {
		return fault.Input.Errorf("the animation needs a buffer of %d MiB, and %s allows %d MiB; bake fewer clips at once with ‹clips›, or use ‹adapter› cpu",
			need>>20, g.device.Adapter, limit>>20)
	}

	g.countsBuf, g.frames = upload(arena, g.counts), arena.Buffer(g.capacity*int(unsafe.Sizeof(frameRecord{})))
	g.resources = gpu.Resources{
		"counts": g.countsBuf, "frames": g.frames,
		"nodes": upload(arena, h.nodeRecords(s, g.origin)...), "parents": upload(arena, h.parents...),
		"weights": upload(arena, h.weights...), "slots": upload(arena, h.slotRecords(g.rig)...),
		"channels": upload(arena, g.tracks.channels...), "keys": upload(arena, g.tracks.keys...),
		"locals":        arena.Buffer(g.capacity * matrixBytes * len(h.sources)),
		"palette":       arena.Buffer(g.capacity * matrixBytes * len(g.rig.slots)),
		"morph_weights": arena.Buffer(g.capacity * 4 * len(h.weights)),
	}
	g.sampleKeys = g.compile("keys", defaultPoseShape, nil, g.resources)
	g.toPose = g.compile("pose", g.shapes.Pose, nil, g.resources)

	rest := p.rest.Positions
	if p.job.Options.Absolute {
		rest, g.valueOrigin = nil, g.origin
	}
	g.uploadBands(splitIntoBands(g.model, h, rest, g.origin, limit))
	return g.err()
}

func (g *gpuPoser) uploadBands(bands []*band) {
	mostMorphs, influences := 0, mostInfluences(g.scene)
	for _, part := range g.scene.Parts {
		mostMorphs = max(mostMorphs, len(part.Targets))
	}
	const otherLoops, verticesEach = 4, 2
	g.longestRun = max(1, loopLimit/verticesEach/(mostMorphs+influences+otherLoops))
	g.values = wgsl.Values{"Morphs": mostMorphs > 0}
	for _, b := range bands {
		record := upload(g.arena, bandRecord{First: uint32(b.first), Count: uint32(len(b.vertices))})
		needed := influences
		if b.oneJoint {
			needed = 1
		}
		g.bands = append(g.bands, gpuBand{b.first, len(b.vertices), needed, record, gpu.Resources{
			"band": record, "vertices": upload(g.arena, b.vertices...),
			"more_influences": upload(g.arena, b.more...), "morphs": upload(g.arena, b.morphs...),
		}})
	}
}

func (g *gpuPoser) release()               { g.arena.Release() }
func (g *gpuPoser) workgroups() Workgroups { return g.shapes }

// compileBands binds a kernel that includes shared/deform.wgsl to every band.
func (g *gpuPoser) compileBands(name string, shape wgsl.Shape, values wgsl.Values, resources gpu.Resources) []*gpu.Binding {
	all := maps.Clone(g.values)
	maps.Copy(all, values)
	var bindings []*gpu.Binding
	for _, b := range g.bands {
		all["Influences"] = b.influences
		bindings = append(bindings, g.compile(name, shape, all, g.resources, b.resources, resources))
	}
	return bindings
}

func (g *gpuPoser) frameRecords(m *vat.Manifest, tile span) []frameRecord {
	records := make([]frameRecord, tile.frames)
	for i := range records {
		at, baked := g.moment(m, tile.first+i)
		records[i] = g.tracks.frameRecord(at)
		records[i].Group = uint32(baked)
	}
	return records
}

// pose records the kernels that fill the palette and morph weights of frames.
func (g *gpuPoser) pose(c *gpu.Commands, frames []frameRecord) {
	g.counts.Frames = uint32(len(frames))
	write(c, g.countsBuf, g.counts)
	write(c, g.frames, frames...)
	dispatchGrid(c, g.sampleKeys, defaultPoseShape, int(g.counts.Nodes+g.counts.Weights), len(frames))
	dispatchGrid(c, g.toPose, g.shapes.Pose, int(g.counts.Slots), len(frames))
}

func (g *gpuPoser) tiles(m *vat.Manifest) (tileSource, error) {
	tiles, err := newGPUTiles(g.kernels, m, g.capacity)
	if err != nil {
		return nil, err
	}
	g.shapes.Skin.Frames = min(g.shapes.Skin.Frames, g.longestRun)
	pack, err := g.packer(tiles, g.shapes.Skin)
	tiles.draw = func(_ context.Context, tile span) error {
		frames := g.frameRecords(m, tile)
		return g.device.Submit(func(c *gpu.Commands) {
			g.pose(c, frames)
			pack(c, tile.frames)
		})
	}
	return tiles, err
}

// packer returns a function that records the packing of posed frames into tiles.
func (g *gpuPoser) packer(tiles *gpuTiles, shape wgsl.Shape) (func(c *gpu.Commands, frames int), error) {
	m := tiles.manifest
	g.counts.Width, g.counts.RowsPerFrame = uint32(m.Layout.Width), uint32(m.Layout.RowsPerFrame)
	if m.Kind == vat.KindBone {
		values, resources := tiles.targets(g.origin)
		bone := g.compile("bone", defaultPoseShape, values, g.resources, resources)
		return func(c *gpu.Commands, frames int) { dispatchGrid(c, bone, defaultPoseShape, m.Elements, frames) }, g.err()
	}

	values, resources := tiles.targets(g.valueOrigin)
	values["Spare"], values["UnusedSpare"] = m.Options.Spare != "", unusedSpare(m.Options.Normal)
	values["PairGap"], values["Careful"] = pairGap, g.meter.sawExtremes
	skin := g.compileBands("skin", shape, values, resources)
	pairs := ceilDiv(m.Layout.Width, 2*pairGap) * pairGap
	pack := func(c *gpu.Commands, frames int) {
		for i := range g.bands {
			_, rows := g.bands[i].rows(m.Layout.Width)
			c.Dispatch(skin[i], ceilDiv(pairs, shape.X), ceilDiv(rows*ceilDiv(frames, shape.Frames), shape.Y), 1)
		}
	}
	if err := g.err(); err != nil {
		return nil, err
	}
	return pack, g.device.Submit(func(c *gpu.Commands) {
		for _, b := range g.bands {
			firstRow, rows := b.rows(m.Layout.Width)
			write(c, b.record, bandRecord{uint32(b.first), uint32(b.count), uint32(firstRow), uint32(rows)})
		}
	})
}
