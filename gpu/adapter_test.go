package gpu

import (
	"testing"

	"github.com/cogentcore/webgpu/wgpu"
)

func TestEitherLibraryNamesTheAdapter(t *testing.T) {
	for _, test := range []struct {
		info         wgpu.AdapterInfo
		name, driver string
	}{
		{wgpu.AdapterInfo{Name: "0x2330", DriverDescription: "a card"}, "a card", ""},
		{wgpu.AdapterInfo{Name: "a card", DriverDescription: "580.1"}, "a card", "580.1"},
		{wgpu.AdapterInfo{Name: "a card"}, "a card", ""},
	} {
		if name, driver := nameAndDriver(test.info); name != test.name || driver != test.driver {
			t.Errorf("%+v: got %q and %q", test.info, name, driver)
		}
	}
}
