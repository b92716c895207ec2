package conform

import (
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

const (
	atomicRule = "WGSL, Atomic Built-in Functions: "
	// Each cell is updated by atomicWriters invocations, from as many workgroups.
	atomicCells, atomicWriters = rowGroup, 4
)

func atomicCases() []testCase {
	fold := func(id, function string, t valueType, f func(cell, value uint32) uint32) testCase {
		rule := fmt.Sprintf("%s%s on %s loses no update from other workgroups", atomicRule, function, t.element)
		return newCase("atomic/"+id, rule, atomicFold{function, t, f})
	}
	return []testCase{
		fold("add", "atomicAdd", u32, func(a, b uint32) uint32 { return a + b }),
		fold("sub", "atomicSub", i32, func(a, b uint32) uint32 { return a - b }),
		fold("min-unsigned", "atomicMin", u32, func(a, b uint32) uint32 { return min(a, b) }),
		fold("max-unsigned", "atomicMax", u32, func(a, b uint32) uint32 { return max(a, b) }),
		fold("min-signed", "atomicMin", i32, func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) }),
		fold("max-signed", "atomicMax", i32, func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) }),
		fold("and", "atomicAnd", u32, func(a, b uint32) uint32 { return a & b }),
		fold("or", "atomicOr", u32, func(a, b uint32) uint32 { return a | b }),
		fold("xor", "atomicXor", u32, func(a, b uint32) uint32 { return a ^ b }),
		newCase("atomic/ticket", atomicRule+"atomicAdd returns the old value, so no two invocations get the same",
			tickets("ticket = atomicAdd(&cells[0], inputs[0]);")),
		newCase("atomic/exchange", atomicRule+"atomicExchange hands each stored value to exactly one invocation",
			tickets("ticket = atomicExchange(&cells[0], id.x + inputs[0]);")),
		newCase("atomic/compare-exchange", atomicRule+"atomicCompareExchangeWeak stores only over the expected value",
			tickets(`loop {
				let swap = atomicCompareExchangeWeak(&cells[0], ticket, ticket + inputs[0]);
				if (swap.exchanged) { break; }
				ticket = swap.old_value;
			}`)),
	}
}

func atomicBuffer(t valueType) string {
	return fmt.Sprintf("@group(0) @binding(2) var<storage, read_write> cells: array<atomic<%s>>;\n", t.element)
}

// atomicFold is a step that folds random values into cells, in any order.
type atomicFold struct {
	function string
	cell     valueType
	fold     func(cell, value uint32) uint32
}

func (a atomicFold) run(t *trial) error {
	inputs, start := randomWords(t.random, atomicCells*atomicWriters), randomWords(t.random, atomicCells)
	body := fmt.Sprintf("let at = id.x;\n%s(&cells[thread], %s);", a.function, a.cell.load(0))
	j := job{
		passes: []string{inputBuffer + atomicBuffer(a.cell) + entryPoint(shape{atomicCells, 1, 1}, body)},
		groups: shape{atomicWriters, 1, 1}, buffers: words{"inputs": inputs, "cells": start}, read: []string{"cells"},
	}
	want := slices.Clone(start)
	for i, value := range inputs {
		want[i%atomicCells] = a.fold(want[i%atomicCells], value)
	}
	return t.expectJob(j, "cells", summarise(inputs), want)
}

// tickets is a step in which every invocation draws a ticket from one cell. With
// what is left in the cell, the tickets must be 0 to the count, each once.
type tickets string

func (draw tickets) run(t *trial) error {
	const count = atomicCells * atomicWriters
	body := "var ticket = 0u;\n" + string(draw) + "\noutputs[id.x] = ticket;"
	got, err := t.device.execute(t.ctx, job{
		passes:  []string{wordBuffers + atomicBuffer(u32) + entryPoint(shape{atomicCells, 1, 1}, body)},
		groups:  shape{atomicWriters, 1, 1},
		buffers: words{"inputs": {1}, "outputs": blank(count), "cells": {0}}, read: []string{"outputs", "cells"},
	})
	if err != nil {
		return err
	}
	drawn := slices.Concat(got["outputs"], got["cells"])
	slices.Sort(drawn)
	t.expectWords("sorted tickets", fmt.Sprintf("%d invocations", count), drawn, list.Of(count+1, func(i int) uint32 { return uint32(i) }))
	return nil
}
