package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

const driverAdvice = "install your GPU's driver, or on Debian and Ubuntu `apt install mesa-vulkan-drivers libvulkan1`"

func adaptersCommand() *cli.Command {
	return &cli.Command{
		Name:   "adapters",
		Usage:  "list the GPUs that vatbake can use",
		Flags:  []cli.Flag{jsonFlag()},
		Action: runAdapters,
	}
}

func runAdapters(c *cli.Context) error {
	if c.NArg() > 0 {
		return fault.Input.Errorf("adapters takes no file names")
	}
	type listed struct {
		gpu.Adapter
		Default bool `json:"default"`
	}
	chosen, _ := gpu.Select("") // fails only when the list is empty
	adapters := []listed{}
	for _, adapter := range gpu.Adapters() {
		adapters = append(adapters, listed{adapter, adapter.Index == chosen.Index})
	}
	if len(adapters) == 0 {
		note(c, "no GPU adapter found; %s", driverAdvice)
	}
	if c.Bool("json") {
		return printJSON(c, map[string]any{"adapters": adapters})
	}
	rows := []string{"INDEX\tNAME\tVENDOR\tBACK END\tTYPE\tTEXTURE SIDE\tBINDING\tWORKGROUP"}
	for _, a := range adapters {
		mark := ""
		if a.Default {
			mark = " (default)"
		}
		rows = append(rows, fmt.Sprintf("%d%s\t%s\t%s\t%s\t%s\t%d\t%s\t%d", a.Index, mark, a.Name, a.Vendor, a.Backend, a.Type,
			a.Limits.TextureSide, byteSize(int64(a.Limits.StorageBindingBytes)), a.Limits.WorkgroupInvocations))
	}
	if len(adapters) > 0 {
		printTable(c, rows)
	}
	return nil
}

func adapterFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "adapter",
		Usage: "`GPU` to use: an index, part of a name, vulkan, gl, metal, dx12, or cpu for no WebGPU",
	}
}

// openDevice opens the adapter for commands that cannot work without a GPU.
func openDevice(c *cli.Context) (*gpu.Device, error) {
	if strings.EqualFold(c.String("adapter"), "cpu") {
		return nil, fault.Input.Errorf("%s needs a WebGPU adapter, so it cannot use --adapter cpu", c.Command.Name)
	}
	device, err := gpu.Open(c.String("adapter"))
	return device, withDriverAdvice(err)
}

func withDriverAdvice(err error) error {
	if errors.Is(err, gpu.ErrNoAdapter) {
		return fmt.Errorf("%w; %s", err, driverAdvice)
	}
	return err
}
