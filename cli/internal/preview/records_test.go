package preview

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
)

// The GPU reads each field of a struct from a buffer whose words hold their own
// offsets, so the test needs no copy of WGSL's layout rules.
func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	device, source := gputest.Device(t), shaders("view", "play", "mesh", "heat", "sprite", "look", "finish")
	offsets := make([]float32, 128)
	for i := range offsets {
		offsets[i] = float32(4 * i)
	}
	for name, record := range map[string]any{
		"View": viewRecord{}, "Member": memberRecord{}, "Material": materialRecord{},
		"HeatScale": heatRecord{}, "Sprite": spriteRecord{}, "Look": lookRecord{}, "Finish": finishRecord{},
	} {
		var reads string
		var want []float32
		for field := range reflect.TypeOf(record).Fields() {
			first := "record." + field.Name
			for kind := field.Type; kind.Kind() == reflect.Array; kind = kind.Elem() {
				first += "[0]"
			}
			reads += fmt.Sprintf("found[%d] = bitcast<f32>(%s);\n", len(want), first)
			want = append(want, float32(field.Offset))
		}
		arena := device.NewArena()
		t.Cleanup(arena.Release)
		found := arena.Buffer(4 * len(want))
		binding := arena.Compile(name, regexp.MustCompile(`struct `+name+` \{[^}]*\}`).FindString(source)+`
			@group(0) @binding(0) var<storage, read> record: `+name+`;
			@group(0) @binding(1) var<storage, read_write> found: array<f32>;
			@compute @workgroup_size(1) fn main() {`+reads+`}`,
			gpu.Resources{"record": arena.Upload(gpu.Bytes(offsets)), "found": found})
		must(0, arena.Err())(t)
		must(0, device.Submit(func(c *gpu.Commands) { c.Dispatch(binding, 1, 1, 1) }))(t)
		if got := must(gpu.Read[float32](t.Context(), device, found, len(want)))(t); !slices.Equal(got, want) {
			t.Errorf("%s has its fields at %v in WGSL, and at %v in Go", name, got, want)
		}
	}
}
