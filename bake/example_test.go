package bake_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "bake")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// Planning needs no GPU.
	plan, err := bake.Prepare(ctx, bake.Job{Model: "../testdata/creature.glb", Dir: dir, Options: vat.Options{Clips: []string{"Walk"}, FPS: 10}})
	if err != nil {
		log.Panic(err)
	}
	device, err := gpu.Open("") // a nil device bakes on the CPU
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()
	report, err := plan.Bake(ctx, device, bake.Workgroups{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Verify.Passed, report.Files)
	// Output: true [creature.vat.json creature.normal.0.png creature.position.0.exr creature.vat.glb]
}

func ExampleJob_Validate() {
	job := bake.Job{Options: vat.Options{MaxSize: 100_000}}
	var refusal *fault.Error
	if errors.As(job.Validate(), &refusal) && refusal.Kind == fault.Input {
		fmt.Println(refusal.Field)
		fmt.Println(refusal)
	}
	// Output:
	// maxSize
	// ‹maxSize› must be from 1 to 32768
}
