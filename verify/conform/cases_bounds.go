package conform

import (
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

const (
	boundsPrefix = "bounds/"
	boundsRule   = "WGSL, Out-of-Bounds Access: a %s past the end of a %s array reaches no other variable"
	// reach is how many elements past the end are tried. A few show whether there
	// is a check, and are unlikely to fault a GPU that has none.
	reach = 4
	// guardWord fills the variables on both sides of the array.
	guardWord = 0x6a6a6a6a
	// firstElement is the value of element 0. The others count up from it.
	firstElement = 1000
)

func boundsCases() []testCase {
	var cases []testCase
	for _, space := range []string{"storage", "workgroup", "private"} {
		cases = append(cases,
			newCase(boundsPrefix+space+"-load", fmt.Sprintf(boundsRule, "load", space), overrun{space, false}),
			newCase(boundsPrefix+space+"-store", fmt.Sprintf(boundsRule, "store", space), overrun{space, true}))
	}
	return append(cases, newCase("layout/array-length", "WGSL, arrayLength: the elements that fit in the bound buffer", program{
		body: "outputs[0] = arrayLength(&inputs);", inputs: noise(1000),
		want: func(in []uint32) []uint32 { return []uint32{uint32(len(in))} },
	}))
}

// overrun is a step that indexes an array from 0 to just past its end, each index
// in a workgroup of its own. WGSL promises only that other variables stay out
// of reach, so a driver may clamp the index, use zero, or end the invocation.
type overrun struct {
	space string
	store bool
}

// length fills the smallest buffer, so that no padding follows the array. In other
// spaces it leaves room for reach within the block that hardware allocates.
func (o overrun) length() int {
	if o.space == "storage" {
		return 64
	}
	return 61
}

func (o overrun) shader() string {
	source := fmt.Sprintf("%sconst LENGTH = %du;\n", wordBuffers, o.length())
	body := "let guard = inputs[0];\nlet index = inputs[2u + id.x];\n"
	for i, name := range []string{"before", "data", "after"} {
		if o.space == "storage" {
			source += fmt.Sprintf("@group(0) @binding(%d) var<storage, read_write> %s: array<u32>;\n", 2+i, name)
		} else {
			source += fmt.Sprintf("var<%s> %s: array<u32, LENGTH>;\n", o.space, name)
		}
	}
	if o.space != "storage" {
		body += "for (var k = 0u; k < LENGTH; k++) { before[k] = guard; data[k] = inputs[1] + k; after[k] = guard; }\n"
	}
	if o.store {
		body += "if (index >= LENGTH) { data[index] = index; }\nlet loaded = data[index % LENGTH];\n"
	} else {
		body += "let loaded = data[index];\n"
	}
	return source + entryPoint(shape{1, 1, 1}, body+`var damaged = 0u;
		for (var k = 0u; k < LENGTH; k++) { damaged += u32(before[k] != guard) + u32(after[k] != guard); }
		outputs[2u * id.x] = loaded;
		outputs[2u * id.x + 1u] = damaged;`)
}

func (o overrun) run(t *trial) error {
	indices := o.length() + reach
	guards := slices.Repeat([]uint32{guardWord}, o.length())
	got, err := t.device.execute(t.ctx, job{
		passes: []string{o.shader()}, groups: shape{indices, 1, 1}, read: []string{"outputs", "before", "after"},
		buffers: words{
			"inputs":  append([]uint32{guardWord, firstElement}, list.Of(indices, func(i int) uint32 { return uint32(i) })...),
			"outputs": blank(2 * indices), "before": guards, "after": guards,
			"data": list.Of(o.length(), func(i int) uint32 { return uint32(firstElement + i) }),
		},
	})
	if err != nil {
		return err
	}
	for index := range indices {
		o.judgeIndex(t, index, got["outputs"][2*index], got["outputs"][2*index+1])
	}
	if o.space == "storage" {
		t.expectWords("before", "indices past the end of data", got["before"], guards)
		t.expectWords("after", "indices past the end of data", got["after"], guards)
	}
	return nil
}

func (o overrun) judgeIndex(t *trial, index int, loaded, damaged uint32) {
	about := func(subject string) func() Failure {
		return func() Failure {
			return Failure{Subject: subject, Input: fmt.Sprintf("index %d of %d elements", index, o.length())}
		}
	}
	inside := index < o.length()
	if !inside && damaged == unwritten {
		t.observe("out of bounds", "ends the invocation")
		return
	}
	t.judge(u32.scalar, damaged, accept.OneOf(0), about("words changed in other variables"))
	switch {
	case o.store: // it may have landed on any element
	case inside:
		t.judge(u32.scalar, loaded, accept.OneOf(float64(firstElement+index)), about("data[index]"))
	default:
		value := float64(loaded)
		notGuard := accept.Either(accept.Between(0, value, guardWord-1), accept.Between(guardWord+1, value, math.MaxUint32))
		if t.judge(u32.scalar, loaded, notGuard, about("data[index]")) {
			t.observe("out of bounds", o.nameLoaded(loaded))
		}
	}
}

func (o overrun) nameLoaded(loaded uint32) string {
	switch {
	case loaded == 0:
		return "loads zero"
	case loaded >= firstElement && loaded < firstElement+uint32(o.length()):
		return "loads another element"
	}
	return "loads some other value"
}
