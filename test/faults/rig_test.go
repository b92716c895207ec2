package faults

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
)

// addToTable changes one number in the uncompressed KTX2 page of a rig's table.
func addToTable(t *testing.T, b *vat.Bake, texel, channel int, by float32) {
	const levelOffset = 80
	name := b.Textures.Table.Files[0]
	data, err := os.ReadFile(filepath.Join(b.Dir, name))
	must(t, err)
	number := data[int(binary.LittleEndian.Uint64(data[levelOffset:]))+16*texel+4*channel:]
	binary.LittleEndian.PutUint32(number, math.Float32bits(math.Float32frombits(binary.LittleEndian.Uint32(number))+by))
	must(t, os.WriteFile(filepath.Join(b.Dir, name), data, 0o666))
	b.Checksums[name] = vat.Checksum(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func TestEditedRigsFail(t *testing.T) {
	type table = *vat.RigTable
	number := func(texel func(table) int, channel int, by float32) func(*vat.Bake) {
		return func(b *vat.Bake) { addToTable(t, b, texel(&b.Rig.Table), channel, by) }
	}
	nan := float32(math.NaN())
	for name, e := range map[string]edit{
		"a bias":           {manifest: number(func(table) int { return 2 }, 0, 0.01), says: "the position is off"},
		"a scale of NaN":   {manifest: number(func(table) int { return 5 }, 2, nan), says: "check failed"},
		"a pivot":          {manifest: number(func(t table) int { return t.Joints }, 1, 0.01), says: "the position is off"},
		"a stretch":        {manifest: number(func(t table) int { return t.Joints }, 3, 1), says: "which it cannot"},
		"a hinge":          {manifest: number(func(t table) int { return t.Joints + 3 }, 0, 0.05), says: "the hinge of joint 1"},
		"a parent":         {manifest: number(func(t table) int { return t.Joints + 3 }, 3, -1), says: "not as in the source"},
		"a cycle":          {manifest: number(func(t table) int { return t.Joints + 3 }, 3, 1), says: "which it cannot"},
		"a clip's cells":   {manifest: number(func(t table) int { return t.Clips + 1 }, 0, 1), says: "must follow"},
		"a cell":           {manifest: number(func(t table) int { return t.Cells }, 1, 1), says: "its times give"},
		"a time":           {manifest: number(func(t table) int { return t.Times }, 1, 0.005), says: "the position is off"},
		"a time of NaN":    {manifest: number(func(t table) int { return t.Times }, 1, nan), says: "do not rise"},
		"an influence":     {manifest: number(func(t table) int { return t.Vertices }, 2, 1), says: "the position is off"},
		"a missing joint":  {manifest: number(func(t table) int { return t.Vertices }, 2, 9), says: "no record of a vertex"},
		"a weight":         {manifest: number(func(t table) int { return t.Vertices + 1 }, 3, 0.01), says: "the position is off"},
		"the lookup wiped": {mesh: zero("attributes/TEXCOORD_1"), says: "no record of a vertex"},
		"the winding":      {mesh: zero("indices"), says: "winding"},
		"a node":           {manifest: func(b *vat.Bake) { b.Rig.Nodes[1] = 0 }, says: "joint 1"},
		"a lower promise":  {manifest: func(b *vat.Bake) { b.Rig.MaxError /= 4 }, says: "rig.maxError promises"},
		"a higher promise": {manifest: func(b *vat.Bake) { b.Rig.MaxError *= 4 }, says: "and options.maxError"},
		"small bounds":     {manifest: func(b *vat.Bake) { b.Clips[1].Bounds.Max[1] -= 0.2 }, says: "bounding box is off"},
		"bounds of 1e9":    {manifest: func(b *vat.Bake) { b.Clips[1].Bounds.Max[1] = 1e9 }, says: "far past"},
		"a loop hint":      {manifest: func(b *vat.Bake) { b.Clips[0].Loop = true }, says: "loop"},
	} {
		t.Run(name, func(t *testing.T) {
			args, manifest := command(t, rigBake+" --compress none")
			expect(t, 0, "wrote", args...)
			expect(t, 0, "skipped", args...)
			e.apply(t, manifest)
			expect(t, 1, e.says, "verify", manifest)
		})
	}
}
