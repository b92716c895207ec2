package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

type adaptersOptions struct{ request }

func adaptersCommand() *cli.Command {
	o := &adaptersOptions{}
	return &cli.Command{
		Name:   "adapters",
		Usage:  "list the GPUs that vatbake can use",
		Flags:  []cli.Flag{o.jsonFlag()},
		Action: o.action(o.run),
	}
}

func (o *adaptersOptions) run(_ context.Context, t *terminal) error {
	if len(o.args) > 0 {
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
		t.note("no GPU adapter found; %s", driverAdvice)
	}
	if o.json {
		return t.printJSON(map[string]any{"adapters": adapters})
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
		t.printTable(rows)
	}
	return nil
}
