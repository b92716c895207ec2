package conform

import (
	"cmp"
	"fmt"
	"math/rand/v2"
)

// program is a step that runs statements whose outputs are exactly known. Its
// WGSL may use SIZE, the number of invocations in a workgroup.
type program struct {
	declarations, body string
	group, groups      shape  // the zero value is a single one
	meaning            string // of the outputs, for failures
	inputs             func(*rand.Rand) []uint32
	want               func(inputs []uint32) []uint32
}

func noise(count int) func(*rand.Rand) []uint32 {
	return func(r *rand.Rand) []uint32 { return randomWords(r, count) }
}

func given(inputs ...uint32) func(*rand.Rand) []uint32 {
	return func(*rand.Rand) []uint32 { return inputs }
}

func (s shape) orSingle() shape {
	if s == (shape{}) {
		return shape{1, 1, 1}
	}
	return s
}

func (p program) run(t *trial) error {
	group := p.group.orSingle()
	limits := t.device.open().Adapter.Limits
	if group.volume() > limits.WorkgroupInvocations {
		return skipf("the adapter's workgroups stop at %d invocations", limits.WorkgroupInvocations)
	}
	for axis, most := range limits.WorkgroupSize {
		if group[axis] > most {
			return skipf("the adapter's workgroups stop at %d along %c", most, "xyz"[axis])
		}
	}
	inputs := p.inputs(t.random)
	want := p.want(inputs)
	source := fmt.Sprintf("%sconst SIZE = %du;\n%s\n%s", wordBuffers, group.volume(), p.declarations, entryPoint(group, p.body))
	return t.expectJob(wordJob(source, p.groups.orSingle(), inputs, len(want)), cmp.Or(p.meaning, "outputs"), summarise(inputs), want)
}

// summarise describes the inputs of a whole program. The seed gives the rest.
func summarise(inputs []uint32) string {
	const shown = 4
	if len(inputs) <= shown {
		return fmt.Sprint(inputs)
	}
	return fmt.Sprintf("%d words, starting %v", len(inputs), inputs[:shown])
}
