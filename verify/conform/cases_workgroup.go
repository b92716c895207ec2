package conform

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// workgroupShapes are every power of two that an adapter may allow, sizes that
// fill no hardware's vector lanes, and the shapes that bakes use.
var workgroupShapes = []shape{
	{1, 1, 1}, {2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1},
	{512, 1, 1}, {1024, 1, 1}, {33, 1, 1}, {7, 5, 1}, {8, 8, 1}, {16, 16, 1}, {32, 8, 1}, {4, 4, 4},
}

// severalGroups is enough for workgroups to share a compute unit.
const severalGroups = 5

func workgroupCases() []testCase {
	var cases []testCase
	for _, kind := range []struct {
		id, rule string
		build    func(size int) program
	}{
		{"barrier", "WGSL, workgroupBarrier: workgroup writes before it are visible to the whole workgroup after it", exchange},
		{"reduce", "WGSL, workgroupBarrier: a tree sum through workgroup memory is exact", treeSum},
		{"atomic", "WGSL, Atomic Built-in Functions: no update of workgroup memory is lost", sharedAtomics},
		{"partial", "WGSL, Compute Shaders and Workgroups: a guard leaves the end of the last workgroup idle", partialGroup},
	} {
		for _, group := range workgroupShapes {
			p := kind.build(group.volume())
			p.group, p.groups = group, shape{severalGroups, 1, 1}
			cases = append(cases, newCase(fmt.Sprintf("workgroup/%s/%s", kind.id, group), kind.rule, p))
		}
	}
	return append(cases,
		newCase("workgroup/ids", "WGSL, Built-in Inputs and Outputs: each invocation gets its own global, local and workgroup ids", invocationIDs()),
		newCase("workgroup/count", "WGSL, num_workgroups: the size of the dispatch", stepFunc(workgroupCount)),
		newCase("workgroup/zeroed", "WGSL, var Declarations: workgroup memory starts at zero", zeroedMemory()),
		newCase("workgroup/storage-barrier", "WGSL, storageBarrier: storage writes before it are visible to the workgroup after it", storageExchange()),
		newCase("workgroup/uniform-load", "WGSL, workgroupUniformLoad: every invocation gets the stored value", uniformLoad()),
		newCase("workgroup/most-groups", "WebGPU, Limits: a dispatch of 65535 workgroups runs them all", mostGroups()),
	)
}

// exchange passes values round the workgroup twice through the same memory.
func exchange(size int) program {
	return program{
		declarations: "var<workgroup> tile: array<u32, SIZE>;",
		body: `let at = group.x * SIZE + thread;
			tile[thread] = inputs[at];
			workgroupBarrier();
			let mirrored = tile[SIZE - 1u - thread];
			workgroupBarrier();
			tile[thread] = mirrored;
			workgroupBarrier();
			outputs[at] = tile[(thread + 1u) % SIZE];`,
		inputs: noise(severalGroups * size),
		want: func(in []uint32) []uint32 {
			return list.Of(len(in), func(i int) uint32 { return in[i/size*size+size-1-(i+1)%size] })
		},
	}
}

func total(values []uint32) (sum uint32) {
	for _, value := range values {
		sum += value
	}
	return sum
}

func treeSum(size int) program {
	return program{
		declarations: "var<workgroup> tile: array<u32, SIZE>;",
		body: `tile[thread] = inputs[group.x * SIZE + thread];
			for (var stride = 1u; stride < SIZE; stride *= 2u) {
				workgroupBarrier();
				if (thread % (2u * stride) == 0u && thread + stride < SIZE) { tile[thread] += tile[thread + stride]; }
			}
			if (thread == 0u) { outputs[group.x] = tile[0]; }`,
		inputs: noise(severalGroups * size),
		want: func(in []uint32) []uint32 {
			return list.Of(severalGroups, func(g int) uint32 { return total(in[g*size:][:size]) })
		},
	}
}

func sharedAtomics(size int) program {
	return program{
		declarations: "var<workgroup> cells: array<atomic<u32>, 3>;",
		body: `if (thread == 0u) { atomicStore(&cells[0], 0u); atomicStore(&cells[1], 0xffffffffu); atomicStore(&cells[2], 0u); }
			workgroupBarrier();
			let value = inputs[group.x * SIZE + thread];
			atomicAdd(&cells[0], value);
			atomicMin(&cells[1], value);
			atomicMax(&cells[2], value);
			workgroupBarrier();
			if (thread == SIZE - 1u) {
				for (var k = 0u; k < 3u; k++) { outputs[group.x * 3u + k] = atomicLoad(&cells[k]); }
			}`,
		inputs: noise(severalGroups * size),
		want: func(in []uint32) (want []uint32) {
			for part := range slices.Chunk(in, size) {
				want = append(want, total(part), slices.Min(part), slices.Max(part))
			}
			return want
		},
	}
}

// partialGroup works on a count, in inputs[0], that ends within the last group.
// The idle invocations still reach the barrier.
func partialGroup(size int) program {
	all := severalGroups * size
	count := all - (size+1)/2
	return program{
		declarations: "var<workgroup> first: u32;",
		body: `let at = group.x * SIZE + thread;
			if (at < inputs[0] && thread == 0u) { first = inputs[at + 1u]; }
			workgroupBarrier();
			if (at >= inputs[0]) { return; }
			outputs[at] = inputs[at + 1u] + first;`,
		inputs: func(r *rand.Rand) []uint32 { return append([]uint32{uint32(count)}, randomWords(r, all)...) },
		want: func(in []uint32) []uint32 {
			written := list.Of(count, func(i int) uint32 { return in[1+i] + in[1+i/size*size] })
			return append(written, blank(all-count)...)
		},
	}
}

func invocationIDs() program {
	group, groups := shape{3, 4, 2}, shape{2, 3, 4}
	width, height := group[0]*groups[0], group[1]*groups[1]
	return program{
		group: group, groups: groups, inputs: given(uint32(width), uint32(height)),
		// One hexadecimal digit for each id, and two for the index.
		body: `let digits = vec3<u32>(1u, 16u, 256u);
			outputs[id.x + inputs[0] * (id.y + inputs[1] * id.z)] = dot(local, digits) | (dot(group, digits) << 12u) | (thread << 24u);`,
		want: func([]uint32) []uint32 {
			return list.Of(group.volume()*groups.volume(), func(i int) uint32 {
				ids, thread, stride := 0, 0, 1
				for axis, id := range []int{i % width, i / width % height, i / width / height} {
					ids |= id%group[axis]<<(4*axis) | id/group[axis]<<(4*axis+12)
					thread += id % group[axis] * stride
					stride *= group[axis]
				}
				return uint32(ids | thread<<24)
			})
		},
	}
}

func workgroupCount(t *trial) error {
	j := wordJob(wordBuffers+`@compute @workgroup_size(2)
		fn main(@builtin(num_workgroups) count: vec3<u32>, @builtin(global_invocation_id) id: vec3<u32>) {
			if (id.y + id.z == 0u && id.x < 3u) { outputs[id.x] = count[id.x]; }
		}`, shape{5, 3, 2}, nil, 3)
	return t.expectJob(j, "outputs", "a dispatch of 5x3x2", []uint32{5, 3, 2})
}

// perInvocation is a program of 64 groups of rowGroup, with one input each.
func perInvocation(declarations, body string, want func(in []uint32, i int) uint32) program {
	const groups = 64
	return program{
		declarations: declarations, body: body, group: shape{rowGroup, 1, 1}, groups: shape{groups, 1, 1},
		inputs: noise(groups * rowGroup),
		want: func(in []uint32) []uint32 {
			return list.Of(len(in), func(i int) uint32 { return want(in, i) })
		},
	}
}

// zeroedMemory has each workgroup leave its inputs behind for a later one to find.
func zeroedMemory() program {
	return perInvocation("var<workgroup> tile: array<u32, SIZE>;",
		`let found = tile[SIZE - 1u - thread];
		workgroupBarrier();
		tile[thread] = inputs[id.x];
		workgroupBarrier();
		outputs[id.x] = found + tile[thread ^ 1u];`,
		func(in []uint32, i int) uint32 { return in[i^1] })
}

func storageExchange() program {
	return perInvocation("",
		`outputs[id.x] = inputs[id.x];
		storageBarrier();
		let mirrored = outputs[id.x ^ (SIZE - 1u)];
		storageBarrier();
		outputs[id.x] = mirrored;`,
		func(in []uint32, i int) uint32 { return in[i^(rowGroup-1)] })
}

func uniformLoad() program {
	return perInvocation("var<workgroup> chosen: u32;",
		`if (thread == SIZE - 1u) { chosen = inputs[id.x]; }
		outputs[id.x] = workgroupUniformLoad(&chosen);`,
		func(in []uint32, i int) uint32 { return in[i|(rowGroup-1)] })
}

func mostGroups() program {
	const groups = 65535
	return program{
		body: "outputs[group.x] = group.x + inputs[0];", groups: shape{groups, 1, 1}, inputs: noise(1),
		want: func(in []uint32) []uint32 { return list.Of(groups, func(i int) uint32 { return uint32(i) + in[0] }) },
	}
}
