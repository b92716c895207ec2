package players_test

import (
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/players"
)

func (r *harness) posedDecoder(t *testing.T) string {
	return r.wgslDecoder(t) + players.Source("decoder/posed.wgsl")
}

// runPosed poses the instances in one kernel, and plays their vertices in another.
func (r *harness) runPosed(t *testing.T, decoder string) []played {
	poser := edited(t, decoder, "read> vat_poses", "read_write> vat_poses") + `
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
	vat_poses[id.y * u32(VAT_POSE_PARTS) + id.x] = vatPosePart(i32(id.x), ` + wgslTracks("id.y") + `);
}`
	player := decoder + r.wgslMain("vatPlayPosed(mesh, id.y)")
	return r.runAfter(t, r.compile(t, players.WGSL, inOneGroup(poser)), r.compile(t, players.WGSL, inOneGroup(player)), unchanged)
}

// These show that the bakes reach each part of the posed path.
func TestPlantedPosingFaultsFail(t *testing.T) {
	r := newHarness(t, bakePuppet(t))
	for name, change := range map[string][2]string{
		"a fade before its start": {"now.fade >= 1.0", "false"},
		"no fade":                 {"now.second, now.fade, part", "now.second, 0.0, part"},
		"no pivot":                {"joint.place - turned * joint.pivot", "joint.place"},
		"three influences":        {"i <= (influences >> 1u)", "i <= min(influences >> 1u, 1)"},
		"one part of weights":     {"+ (slot >> 3u)", ""},
		"four weights a part":     {"texel + 1", "texel"},
	} {
		if r.compare(r.runPosed(t, edited(t, r.posedDecoder(t), change[0], change[1])), unchanged) == nil {
			t.Errorf("%s goes unnoticed", name)
		}
	}
}

// posedFetches returns how many texels each vertex of each instance reads.
func (r *harness) posedFetches(t *testing.T) (counts []int) {
	for _, got := range r.runPosed(t, countingFetches(r.posedDecoder(t), players.WGSL)) {
		counts = append(counts, int(got[0][3]))
	}
	return counts
}

func TestAPosedVertexReadsOnlyItsRecord(t *testing.T) {
	r := newHarness(t, bakePuppet(t))
	r.instances = []instance{{Track: [4]float32{0, 0.4, 0, once}}, {Previous: [4]float32{1, 0.6, 0, once}, Fade: [4]float32{clock - 0.5, 1}}}
	for i, count := range r.posedFetches(t) {
		record := r.record(r.vertices[i%len(r.vertices)])
		if want := 1 + len(record.Influences)/2 + len(record.Morphs)*r.Rig.MorphTexels; count != want {
			t.Fatalf("result %d reads %d texels, and its record has %d", i, count, want)
		}
	}
}

func TestADamagedTableEndsAPosedVertex(t *testing.T) {
	r := newHarness(t, bakePuppet(t))
	r.vertices, r.instances = r.vertices[:1], []instance{{Fade: [4]float32{clock - 0.5, 1}}}
	table := &r.pages[len(r.pages)-1]
	most := 1 + vat.MaxRigInfluences/2 + 8*(r.Elements-r.Rig.FirstMorph)*r.Rig.MorphTexels
	for _, texel := range damagedTexels {
		table.samples = slices.Repeat(texel, table.width*table.height)
		if count := r.posedFetches(t)[0]; count < 1 || count > most {
			t.Errorf("a table of %v takes %d fetches, and may take %d", texel, count, most)
		}
	}
}
