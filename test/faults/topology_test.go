package faults

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
)

// addToSample changes one 16-bit sample in the first uncompressed KTX2 page of a texture.
func addToSample(t *testing.T, b *vat.Bake, role vat.Role, texel, channel int, by uint16) {
	const levelOffset = 80
	name := b.Textures.Get(role).Files[0]
	data, err := os.ReadFile(filepath.Join(b.Dir, name))
	must(t, err)
	sample := data[int(binary.LittleEndian.Uint64(data[levelOffset:]))+8*texel+2*channel:]
	binary.LittleEndian.PutUint16(sample, binary.LittleEndian.Uint16(sample)+by)
	must(t, os.WriteFile(filepath.Join(b.Dir, name), data, 0o666))
	b.Checksums[name] = vat.Checksum(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func TestEditedTopologiesFail(t *testing.T) {
	const firstTriangle = 2 * 12
	sample := func(role vat.Role, texel, channel int, by uint16) func(*vat.Bake) {
		return func(b *vat.Bake) { addToSample(t, b, role, texel, channel, by) }
	}
	paint := func(channel int) func(*vat.Bake) {
		return func(b *vat.Bake) { addToSample(t, b, vat.RoleIndex, firstTriangle+b.Topology.Triangles+5, channel, 2) }
	}
	for name, e := range map[string]edit{
		"a position":          {manifest: sample(vat.RolePosition, 7, 1, 3), says: "frame 0, vertex 7, the position is off"},
		"a normal":            {manifest: sample(vat.RoleNormal, 7, 2, 1<<15), says: "the normal is off"},
		"a corner":            {manifest: sample(vat.RoleIndex, firstTriangle, 0, 1), says: "triangle 0 has the vertices"},
		"a corner's top bits": {manifest: sample(vat.RoleIndex, firstTriangle, 3, 1<<10), says: "and the frame has"},
		"a UV":                {manifest: paint(1), says: "vertex 5 has the UV"},
		"a colour":            {manifest: paint(3), says: "vertex 5 has the colour"},
		"the colours dropped": {manifest: func(b *vat.Bake) { b.Topology.Colors = false }, says: "colours false"},
		"the range of UVs":    {manifest: func(b *vat.Bake) { b.Topology.UVs[2] *= 1 + 1e-9 }, says: "topology.uvs"},
		"a first vertex":      {manifest: sample(vat.RoleIndex, 4, 0, 1), says: "neither repeats nor follows"},
		"a count":             {manifest: sample(vat.RoleIndex, firstTriangle-1, 2, 1), says: "and the manifest says"},
		"the most triangles":  {manifest: func(b *vat.Bake) { b.Topology.MostTriangles-- }, says: "and the manifest says"},
		"a part":              {manifest: func(b *vat.Bake) { b.Parts[0].Vertices++ }, says: "parts is not"},
		"a bias":              {manifest: func(b *vat.Bake) { b.Textures.Position.Bias[0] += 0.01 }, says: "the position is off"},
		"bounds":              {manifest: func(b *vat.Bake) { b.Clips[0].Bounds.Max[1] += 0.1 }, says: "the bounds of clip"},
		"a loop hint":         {manifest: func(b *vat.Bake) { b.Clips[0].Loop = true }, says: "loop"},
		"a duration":          {manifest: func(b *vat.Bake) { b.Clips[0].Duration *= 2 }, says: "but in the source"},
		"a promise":           {manifest: func(b *vat.Bake) { b.Options.MaxError, b.Request.MaxError = 1e-7, 1e-7 }, says: "promises"},
		"the lookup wiped":    {mesh: zero("attributes/TEXCOORD_1"), says: "looks up"},
		"the indices wiped":   {mesh: zero("indices"), says: "of the mesh is vertex 0"},
		"the shape wiped":     {mesh: zero("attributes/POSITION"), says: "in the largest frame"},
	} {
		t.Run(name, func(t *testing.T) {
			args, manifest := command(t, "bake FLUID --max-error 1mm --normal f16 --container ktx2 --compress none")
			expect(t, 0, "wrote", args...)
			expect(t, 0, "skipped", args...)
			e.apply(t, manifest)
			expect(t, 1, e.says, "verify", manifest)
		})
	}
}
