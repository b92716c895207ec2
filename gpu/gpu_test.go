package gpu_test

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
)

const scaleKernel = `
@group(0) @binding(0) var<uniform> factor: u32;
@group(0) @binding(1) var<storage, read_write> values: array<u32>;
@group(0) @binding(2) var<storage, read> unused: array<u32>;
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { values[id.x] *= factor; }`

func scale(ctx context.Context, device *gpu.Device, factor uint32) ([]uint32, error) {
	arena := device.NewArena()
	defer arena.Release()
	values := arena.Upload(gpu.Bytes([]uint32{1, 2, 3, 4}))
	binding := arena.Compile("scale", scaleKernel, gpu.Resources{
		"factor": arena.Upload(gpu.Bytes([]uint32{factor})), "values": values, "unused": arena.Buffer(0),
	})
	if err := arena.Err(); err != nil {
		return nil, err
	}
	if err := device.Submit(func(c *gpu.Commands) { c.Dispatch(binding, 1, 1, 1) }); err != nil {
		return nil, err
	}
	runtime.GC() // the binding's own read-back does not survive a collection
	return gpu.Read[uint32](ctx, device, values, 4)
}

func TestGoroutinesShareADevice(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		var group sync.WaitGroup
		for factor := range uint32(16) {
			group.Go(func() {
				if got, err := scale(t.Context(), device, factor); err != nil || got[3] != 4*factor {
					t.Errorf("factor %d gave %v, %v", factor, got, err)
				}
			})
		}
		group.Wait()
	})
}

func TestTextureRowsArePadded(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		arena := device.NewArena()
		defer arena.Release()
		image := arena.Texture(5, 3, "rgba16uint")
		readback := arena.Readback(3 * image.RowStride())
		binding := arena.Compile("fill", `
			@group(0) @binding(0) var image: texture_storage_2d<rgba16uint, write>;
			@compute @workgroup_size(5, 3)
			fn main(@builtin(global_invocation_id) id: vec3<u32>) {
				textureStore(image, id.xy, vec4(id.x + 1000u * id.y));
			}`, gpu.Resources{"image": image})
		if err := arena.Err(); err != nil {
			t.Fatal(err)
		}
		fill := func(c *gpu.Commands) {
			c.Dispatch(binding, 1, 1, 1)
			c.ReadTexture(readback, 0, image, 3)
		}
		if err := device.Submit(fill); err != nil {
			t.Fatal(err)
		}
		data, err := readback.Wait(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got := binary.LittleEndian.Uint16(data[2*256+4*8:]); got != 2004 {
			t.Errorf("texel (4, 2) is %d", got)
		}
		if device.Submit(fill) == nil {
			t.Error("a read-back was filled again before it was recycled")
		}
		if err := errors.Join(readback.Recycle(), device.Submit(fill)); err != nil {
			t.Error(err)
		}
	})
}

func TestMistakesAreErrors(t *testing.T) {
	device := gputest.Device(t)
	for want, mistake := range map[string]func(*gpu.Arena){
		"empty":                  func(a *gpu.Arena) { a.Compile("k", " ", nil) },
		"compiling broken":       func(a *gpu.Arena) { a.Compile("broken", "fn main( {", nil) },
		"no resource for factor": func(a *gpu.Arena) { a.Compile("k", scaleKernel, nil) },
		"not a storage format":   func(a *gpu.Arena) { a.Texture(1, 1, "bc7") },
		"texture":                func(a *gpu.Arena) { a.Texture(1<<20, 1, "rgba8uint") },
		"buffer":                 func(a *gpu.Arena) { a.Buffer(1 << 40) },
	} {
		arena := device.NewArena()
		mistake(arena)
		if err := arena.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
		arena.Release()
	}
}

func TestSelect(t *testing.T) {
	gputest.Device(t)
	for _, adapter := range gpu.Adapters() {
		if got, err := gpu.Select(strconv.Itoa(adapter.Index)); err != nil || got.String() != adapter.String() {
			t.Errorf("index %d gave %v, %v", adapter.Index, got, err)
		}
		if got, err := gpu.Select(adapter.Backend); err != nil || got.Backend != adapter.Backend {
			t.Errorf("%s gave %v, %v", adapter.Backend, got, err)
		}
		if got, err := gpu.Select(strings.ToUpper(adapter.Name[1:])); err != nil || got.Name != adapter.Name {
			t.Errorf("part of %q gave %v, %v", adapter.Name, got, err)
		}
	}
	if _, err := gpu.Select("abacus"); err == nil || fault.KindOf(err) != fault.Input {
		t.Errorf("an unknown name gave %v", err)
	}
}
