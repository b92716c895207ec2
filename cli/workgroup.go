package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// workgroupFlag returns the shape that --workgroup gives, or the zero shape.
func workgroupFlag(c *cli.Context) (wgsl.Shape, error) {
	if !c.IsSet("workgroup") {
		return wgsl.Shape{}, nil
	}
	shape, err := wgsl.ParseShape(c.String("workgroup"))
	if err != nil {
		return shape, fault.Input.Errorf("--workgroup: %w", err)
	}
	return shape, nil
}

// chooseWorkgroups returns the shapes for the running command on a device,
// which may be nil. given is from workgroupFlag, and is for its main kernel.
// Other kernels get their saved shapes.
func chooseWorkgroups(c *cli.Context, device *gpu.Device, given wgsl.Shape) (shapes bake.Workgroups) {
	var used []string
	choose := func(kernel bench.Kernel, shape wgsl.Shape) wgsl.Shape {
		if shape == (wgsl.Shape{}) && device != nil {
			if shape = savedShape(c, &device.Adapter, kernel); shape != (wgsl.Shape{}) {
				used = append(used, fmt.Sprintf("%s %s", kernel, shape))
			}
		}
		return shape
	}
	switch {
	case c.Command.Name == "particles":
		shapes.Particles = choose(bench.Particles, given)
	case strings.EqualFold(c.String("mode"), string(vat.KindBone)): // nothing is skinned
		shapes.Pose, shapes.Skin = choose(bench.Pose, wgsl.Shape{}), given
	default:
		shapes.Pose, shapes.Skin = choose(bench.Pose, wgsl.Shape{}), choose(bench.Skin, given)
	}
	if len(used) > 0 {
		note(c, "using the workgroups that `vatbake bench` saved: %s", strings.Join(used, ", "))
	}
	return shapes
}

// savedShape returns the zero shape unless the cache has a usable one. No fault
// in the cache is a reason not to bake.
func savedShape(c *cli.Context, adapter *gpu.Adapter, kernel bench.Kernel) wgsl.Shape {
	cache, err := bench.UserCache()
	if err != nil {
		return wgsl.Shape{}
	}
	shape, err := cache.Load(adapter, kernel)
	if err != nil {
		note(c, "ignoring a saved workgroup, as %v; `vatbake bench --save` renews it", err)
	}
	return shape
}
