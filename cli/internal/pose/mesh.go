package pose

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

// mover is how one kind of bake moves the vertices of a primitive.
type mover struct {
	// at returns a vertex on one frame, or false if the frame does not hold it. The
	// normal is of unit length, or zero.
	at      func(frame *vat.Frame, vertex int) (position, normal vector, held bool)
	normals bool // whether the bake animates them
	// step is how far the encoding may move a vertex from others at the same place.
	step float64
}

func vertexPieces(ctx context.Context, m *moment) ([]*piece, error) {
	texture, hasNormals := m.Textures.Position, m.Textures.Normal != nil
	return meshPieces(ctx, m, m.readSpan, func(p *scene.MeshPrimitive) mover {
		rest, lookup, step := p.Attributes["POSITION"], p.Attributes[m.Lookup], verify.PositionStep(texture)
		if texture.IsRelative() {
			step += rounding * largest(rest)
		}
		return mover{normals: hasNormals, step: step, at: func(frame *vat.Frame, v int) (position, normal vector, held bool) {
			column, hasColumn := index(lookup[2*v], m.Layout.Width)
			row, hasRow := index(lookup[2*v+1], m.Layout.RowsPerFrame)
			if !hasColumn || !hasRow {
				return position, normal, false
			}
			if position = frame.Position(column, row); texture.IsRelative() {
				position = position.plus(vectorAt(rest, v))
			}
			if hasNormals {
				normal = vector(frame.Normal(column, row)).unitOr(normal)
			}
			return position, normal, true
		}}
	})
}

// bonePieces needs no step: the vertices of a collapsed joint share its translation,
// however that is rounded.
func bonePieces(ctx context.Context, m *moment) ([]*piece, error) {
	return meshPieces(ctx, m, m.readSpan, func(p *scene.MeshPrimitive) mover {
		rest, normals := p.Attributes["POSITION"], p.Attributes["NORMAL"]
		joints := [2][]float32{p.Attributes[m.Joints[0]], p.Attributes[m.Joints[1]]}
		weights := [2][]float32{p.Attributes[m.Weights[0]], p.Attributes[m.Weights[1]]}
		return mover{normals: normals != nil, at: func(frame *vat.Frame, v int) (position, normal vector, held bool) {
			var skin matrix
			var sum float64
			for k := range 4 {
				if weight := float64(weights[k/2][2*v+k%2]); weight != 0 {
					joint, held := index(joints[k/2][2*v+k%2], m.Elements)
					if !held {
						return position, normal, false
					}
					skin.add(frame.Bone(m.Layout.Cell(joint)), weight)
					sum += weight
				}
			}
			if normals != nil {
				normal = skin.normal(vectorAt(normals, v))
			}
			return skin.point(vectorAt(rest, v)).times(1 / sum), normal, true
		}}
	})
}

// rigPieces blends joints and not vertices, so it has no use for a span's frames.
func rigPieces(ctx context.Context, m *moment) ([]*piece, error) {
	var rig *vat.RigReader
	var posed *vat.RigPose
	read := func(ctx context.Context) (_ span, err error) {
		rig, posed, err = m.readRig(ctx)
		return span{}, err
	}
	return meshPieces(ctx, m, read, func(p *scene.MeshPrimitive) mover {
		rest, normals, lookup := p.Attributes["POSITION"], p.Attributes["NORMAL"], p.Attributes[m.Lookup]
		return mover{normals: normals != nil, at: func(_ *vat.Frame, v int) (position, normal vector, held bool) {
			x, _ := index(lookup[2*v], m.Rig.Table.Width)
			row, _ := index(lookup[2*v+1], m.Rig.Table.Rows)
			record, err := rig.Vertex(x, row)
			if normals != nil {
				normal = vectorAt(normals, v)
			}
			var skin matrix
			skin.add(posed.Skin(&record), 1)
			if position, normal, _ = posed.Morph(&record, vectorAt(rest, v), normal, vector{}); normals != nil {
				normal = skin.normal(normal)
			}
			return skin.point(position), normal, err == nil
		}}
	})
}

// index rounds a number that a UV set holds, and reports whether it is below count.
func index(stored float32, count int) (int, bool) {
	rounded := math.Floor(float64(stored) + 0.5)
	return int(rounded), rounded >= 0 && rounded < float64(count)
}

// meshPieces poses each primitive of the playback mesh.
func meshPieces(ctx context.Context, m *moment, read func(context.Context) (span, error), moverOf func(*scene.MeshPrimitive) mover) ([]*piece, error) {
	frames, err := read(ctx)
	if err != nil {
		return nil, err
	}
	mesh, err := playback.ReadLOD(ctx, m.Bake, m.lod)
	if err != nil {
		return nil, err
	}
	partStarts := map[int][]int{}
	for _, part := range m.Parts {
		partStarts[part.MeshPrimitive] = append(partStarts[part.MeshPrimitive], part.FirstVertex)
	}
	pieces := make([]*piece, len(mesh.Primitives))
	for i := range pieces {
		primitive := &mesh.Primitives[i]
		p, move := paintedPiece(primitive), moverOf(primitive)
		for v := range primitive.Vertices {
			position, normal, held := move.at(frames.from, v)
			if !held {
				return nil, fault.Check.Errorf("vertex %d of primitive %d of %s points outside the textures: restore the files or bake again", v, i, m.Mesh)
			}
			nextPosition, nextNormal, _ := move.at(frames.to, v)
			if p.positions = position.towards(nextPosition, frames.share).appendTo(p.positions); move.normals {
				p.normals = normal.towards(nextNormal, frames.share).unitOr(normal).appendTo(p.normals)
			}
		}
		if hidden := collapsed(p, primitive.Attributes["POSITION"], partStarts[i], move.step); m.lod > 0 || slices.Contains(hidden, true) {
			p.leaveOut(hidden)
		}
		pieces[i] = p
	}
	return pieces, nil
}

// paintedPiece takes from a primitive all that does not move.
func paintedPiece(from *scene.MeshPrimitive) *piece {
	p := &piece{mode: from.Mode, indices: from.Indices}
	// A model without UVs has zeros below its lookup.
	if uvs := from.Attributes["TEXCOORD_0"]; largest(uvs) > 0 {
		for uv := range slices.Chunk(uvs, 2) {
			p.uvs = append(p.uvs, uv[0], 1-uv[1])
		}
	}
	if colors := from.Attributes["COLOR_0"]; colors != nil {
		for stored := range slices.Chunk(colors, from.Widths["COLOR_0"]) {
			color := [4]float32{3: 1}
			copy(color[:], stored)
			for _, light := range color[:3] {
				p.colors = append(p.colors, float32(playback.SRGB(float64(light))))
			}
			p.colors = append(p.colors, min(max(color[3], 0), 1))
		}
	}
	return p
}
