package bake

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qmuntal/gltf"

	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// expectDamageFound edits one file of a bake and puts its checksum right.
func expectDamageFound(t *testing.T, change func(*vat.Options), file, message string, damage func([]byte) []byte) {
	t.Helper()
	report, stored := bakeParticles(t, nil, smallParticleJob(t, func(o *vat.Options) {
		o.Count, o.Container, o.Compress = 50, "ktx2", "none"
		change(o)
	}), wgsl.Shape{})
	path := filepath.Join(stored.Dir, file)
	data, err := os.ReadFile(path)
	must(t, err)
	data = damage(data)
	must(t, os.WriteFile(path, data, 0o600))
	stored.Checksums[file] = vat.Checksum(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
	data, err = stored.Encode()
	must(t, err)
	must(t, os.WriteFile(report.Manifest, data, 0o600))
	if _, err := verify.Stored(t.Context(), report.Manifest, verify.StoredOptions{}); fault.KindOf(err) != fault.Check || !strings.Contains(err.Error(), message) {
		t.Errorf("%s: got %v, want a failed check that mentions %q", file, err, message)
	}
}

func TestAgesThatStandStillFailHoweverLongMaxAgeIs(t *testing.T) {
	for _, shape := range []string{vat.ShapeCone, vat.ShapeNone} {
		for _, substeps := range []int{1, 2} {
			long := func(o *vat.Options) { o.Shape, o.Substeps, o.Drift, o.Warmup = shape, substeps, 0, 600 }
			expectDamageFound(t, long, "particles.age.0.ktx2", "stored age", func(data []byte) []byte {
				const levelIndex = 80 // where a KTX2 file has the offset of its texels
				for red := int(binary.LittleEndian.Uint64(data[levelIndex:])); red < len(data); red += 4 {
					data[red] = 0
				}
				return data
			})
		}
	}
}

func TestADamagedPointCloudFails(t *testing.T) {
	for message, damage := range map[string]func([]byte) []byte{
		"is at [0 0 0]":    func(b []byte) []byte { clear(b[len(b)-16 : len(b)-4]); return b },
		"and 2 s old":      func(b []byte) []byte { return append(b[:len(b)-4], 0, 0, 0, 0x40) },
		"ends at point 49": func(b []byte) []byte { return b[:len(b)-1] },
		"goes on":          func(b []byte) []byte { return append(b, 0) },
		"header":           func(b []byte) []byte { return bytes.Replace(b, []byte("float y"), []byte("float z"), 1) },
	} {
		expectDamageFound(t, func(o *vat.Options) { o.PLY = new(7) }, "particles.ply", message, damage)
	}
}

func TestDamagedCardsFail(t *testing.T) {
	for _, part := range []string{gltf.POSITION, gltf.TEXCOORD_0, "index"} {
		expectDamageFound(t, func(*vat.Options) {}, "particles.vat.glb", "has the "+part, func(data []byte) []byte {
			var doc gltf.Document
			must(t, gltf.NewDecoder(bytes.NewReader(data)).Decode(&doc))
			cards := doc.Meshes[0].Primitives[0]
			accessor, isAttribute := cards.Attributes[part]
			if !isAttribute {
				accessor = *cards.Indices
			}
			view := doc.BufferViews[*doc.Accessors[accessor].BufferView]
			clear(doc.Buffers[0].Data[view.ByteOffset+view.ByteLength/2 : view.ByteOffset+view.ByteLength])
			var damaged bytes.Buffer
			must(t, gltf.NewEncoder(&damaged).Encode(&doc))
			return damaged.Bytes()
		})
	}
}

func TestAdviceFitsTheBake(t *testing.T) {
	paged := func(engine string, pages int) func(*vat.Options) {
		return func(o *vat.Options) { o.Engine, o.Count, o.MaxSize, o.Frames = engine, 64, 8, pages/2 }
	}
	for i, c := range []struct {
		change       func(*vat.Options)
		want, unsaid string
	}{
		{paged("godot", 16), "binds 17 textures", "mobile"},
		{paged("godot", 14), "", "samplers"},
		{paged("unity", 16), "binds 18 textures", "godot"},
		{paged("unreal", 18), "binds 18 textures", "godot"},
		{paged("webgpu", 18), "", "samplers"},
		{func(o *vat.Options) { o.Position = vat.F32Bytes }, "‹container› ktx2", "samplers"},
		{func(o *vat.Options) { o.Position, o.Engine = vat.F32Bytes, "godot" }, "PNG's alpha", "ktx2"},
		{func(o *vat.Options) { o.Count = 9_000_000 }, "no mesh of cards", "import the mesh"},
		{func(o *vat.Options) { o.FPS = 20_000 }, "‹fps› must be", "source"},
	} {
		job := smallParticleJob(t, c.change)
		var said string
		if m, err := job.draft(); err != nil {
			said = err.Error()
		} else {
			said = strings.Join(particles.Warnings(m), "\n")
		}
		if !strings.Contains(said, c.want) || strings.Contains(said, c.unsaid) {
			t.Errorf("case %d says %q; want %q without %q", i, said, c.want, c.unsaid)
		}
	}
}
