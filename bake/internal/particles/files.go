package particles

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/qmuntal/gltf"
	"github.com/qmuntal/gltf/modeler"

	"github.com/vatbake/vatbake/bake/vat"
)

const (
	// cardShare is a card's side over the clip's diagonal, as the players draw it.
	cardShare = 1.0 / 300
	// smallestCard keeps importers from deleting cards as degenerate.
	smallestCard = 0.01
	cardLookup   = "TEXCOORD_1"
)

// writeCards writes a mesh with a square for each particle. All lie round the
// origin and face +Z; a player moves and turns them.
func writeCards(w io.Writer, m *vat.Manifest) error {
	side := float32(max(cardShare*m.Clips[0].Bounds.Diagonal(), smallestCard))
	var positions [][3]float32
	var corners, lookups [][2]float32
	var indices []uint32
	for n := range m.Elements {
		column, row := m.Layout.Cell(n)
		first := uint32(len(positions))
		indices = append(indices, first, first+1, first+2, first, first+2, first+3)
		for _, uv := range [][2]float32{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
			positions = append(positions, [3]float32{(uv[0] - 0.5) * side, (0.5 - uv[1]) * side, 0})
			corners, lookups = append(corners, uv), append(lookups, [2]float32{float32(column), float32(row)})
		}
	}
	name, doc := m.Clips[0].Name, gltf.NewDocument()
	doc.Asset.Generator = vat.FormatName
	cards := &gltf.Primitive{Material: new(0), Indices: new(modeler.WriteIndices(doc, indices)), Attributes: gltf.PrimitiveAttributes{
		gltf.POSITION:   modeler.WritePosition(doc, positions),
		gltf.TEXCOORD_0: modeler.WriteTextureCoord(doc, corners),
		cardLookup:      modeler.WriteTextureCoord(doc, lookups),
	}}
	doc.Materials = []*gltf.Material{{Name: name, DoubleSided: true, PBRMetallicRoughness: &gltf.PBRMetallicRoughness{MetallicFactor: new(0.0)}}}
	doc.Meshes = []*gltf.Mesh{{Name: name, Primitives: []*gltf.Primitive{cards}}}
	doc.Nodes = []*gltf.Node{{Name: name, Mesh: new(0)}}
	doc.Scenes[0].Nodes = []int{0}
	return gltf.NewEncoder(w).Encode(doc)
}

const plyHeader = `ply
format binary_little_endian 1.0
comment vatbake particles, frame %d, age in seconds
element vertex %d
property float x
property float y
property float z
property float age
end_header
`

// writePLY writes a frame's float32 state as a point cloud.
func writePLY(w io.Writer, m *vat.Manifest, frame int, state particleState) error {
	_, err := fmt.Fprintf(w, plyHeader, frame, m.Elements)
	stepSeconds, record := agePerStep(m)*m.MaxAge, make([]byte, 0, Bytes)
	for n := 0; n < m.Elements && err == nil; n++ {
		p := state.particle(n)
		record = record[:0]
		for _, v := range [...]float32{p.Position[0], p.Position[1], p.Position[2], float32(float64(p.Age()) * stepSeconds)} {
			record = binary.LittleEndian.AppendUint32(record, math.Float32bits(v))
		}
		_, err = w.Write(record)
	}
	return err
}
