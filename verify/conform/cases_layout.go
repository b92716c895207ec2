package conform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// layout is a struct called Data, with the offsets that WGSL gives its parts.
type layout struct {
	id, declaration string
	members         []member
	// storageOnly marks strides that the uniform address space forbids.
	storageOnly bool
}

type member struct {
	path string
	valueType
	offset int // in bytes
}

// layoutWords is more than any of the layouts takes.
const layoutWords = 64

func layouts() []layout {
	v2, v3, v4 := f32.vec(2), f32.vec(3), f32.vec(4)
	all := []layout{
		{id: "vec3-tail", declaration: "struct Data { a: vec3<f32>, b: u32, c: vec3<f32>, d: vec3<f32> }",
			members: []member{{"a", v3, 0}, {"b", u32, 12}, {"c", v3, 16}, {"d", v3, 32}}},
		{id: "alignment", declaration: "struct Data { a: f32, b: vec2<f32>, c: i32, d: vec4<f32>, e: u32 }",
			members: []member{{"a", f32, 0}, {"b", v2, 8}, {"c", i32, 16}, {"d", v4, 32}, {"e", u32, 48}}},
		{id: "nested", declaration: "struct Inner { a: vec3<f32>, b: vec2<f32> }\nstruct Data { a: u32, b: array<Inner, 2>, c: u32 }",
			members: []member{{"a", u32, 0}, {"b[0].a", v3, 16}, {"b[0].b", v2, 32}, {"b[1].a", v3, 48}, {"b[1].b", v2, 64}, {"c", u32, 80}}},
		{id: "attributes", declaration: "struct Data { @size(20) a: u32, b: f32, @align(64) c: u32, d: u32 }",
			members: []member{{"a", u32, 0}, {"b", f32, 20}, {"c", u32, 64}, {"d", u32, 68}}},
		{id: "vec3-array", declaration: "struct Data { a: array<vec3<f32>, 3>, b: u32 }",
			members: []member{{"a[0]", v3, 0}, {"a[1]", v3, 16}, {"a[2]", v3, 32}, {"b", u32, 48}}},
		{id: "tight-arrays", declaration: "struct Data { a: array<f32, 3>, b: array<vec2<f32>, 2>, c: u32 }", storageOnly: true,
			members: []member{{"a[0]", f32, 0}, {"a[2]", f32, 8}, {"b[0]", v2, 16}, {"b[1]", v2, 24}, {"c", u32, 32}}},
	}
	for _, m := range []valueType{mat(2, 2), mat(3, 2), mat(3, 3), mat(4, 3), mat(3, 4), mat(4, 4)} {
		column := columnBytes(m)
		all = append(all, layout{
			id:          fmt.Sprintf("mat%dx%d", m.columns, m.rows),
			declaration: fmt.Sprintf("struct Data { a: u32, b: %s, c: u32 }", m.name()),
			members:     []member{{"a", u32, 0}, {"b", m, column}, {"c", u32, column * (1 + m.columns)}},
		})
	}
	return all
}

// columnBytes is the alignment of a matrix, and the stride of its columns.
func columnBytes(t valueType) int {
	if t.rows == 2 {
		return 8
	}
	return 16
}

func layoutCases() []testCase {
	var cases []testCase
	for _, l := range layouts() {
		rule := "WGSL, Memory Layout: the offsets in " + strings.ReplaceAll(l.declaration, "\n", " ")
		cases = append(cases, newCase("layout/storage/"+l.id, rule, l.loading("storage, read"), stepFunc(l.storing)))
		if !l.storageOnly {
			cases = append(cases, newCase("layout/uniform/"+l.id, rule, l.loading("uniform")))
		}
	}
	return append(cases, newCase("layout/padding-kept", "WGSL, Internal Layout of Values: storing a whole struct leaves its padding alone",
		stepFunc(layouts()[2].copying)))
}

// places returns the word index in Data of each word of each member.
func (l layout) places() []int {
	var places []int
	for _, m := range l.members {
		for i := range m.words() {
			places = append(places, (m.offset+i/m.rows*columnBytes(m.valueType))/4+i%m.rows)
		}
	}
	return places
}

func (l layout) job(declarations, body string, buffers words, read string) job {
	source := l.declaration + "\n" + declarations + entryPoint(shape{1, 1, 1}, body)
	return job{passes: []string{source}, groups: shape{1, 1, 1}, buffers: buffers, read: []string{read}}
}

func dataBuffer(space string) string {
	return fmt.Sprintf("@group(0) @binding(2) var<%s> data: Data;\n", space)
}

func (l layout) loading(space string) stepFunc {
	return func(t *trial) error {
		var body strings.Builder
		count := 0
		for _, m := range l.members {
			for i := range m.words() {
				fmt.Fprintf(&body, "outputs[%d] = %s;\n", count, m.word("data."+m.path, i))
				count++
			}
		}
		data, places := labels(t.random, layoutWords), l.places()
		buffers := words{"inputs": nil, "data": data, "outputs": blank(count)}
		want := list.Map(places, func(place int) uint32 { return data[place] })
		return t.expectJob(l.job(wordBuffers+dataBuffer(space), body.String(), buffers, "outputs"), "loaded words", summarise(data), want)
	}
}

func (l layout) storing(t *trial) error {
	body, count := "let at = 0u;\n", 0
	for _, m := range l.members {
		body += fmt.Sprintf("data.%s = %s;\n", m.path, m.load(count))
		count += m.words()
	}
	return l.expectStored(t, inputBuffer, body, func(member, _ int) int { return member })
}

func (l layout) copying(t *trial) error {
	const whole = "@group(0) @binding(0) var<storage, read> inputs: Data;\n"
	return l.expectStored(t, whole, "data = inputs;", func(_, place int) int { return place })
}

// expectStored runs body, which must change the members' words and no others.
// origin tells which word of the inputs goes to a place.
func (l layout) expectStored(t *trial, declaration, body string, origin func(member, place int) int) error {
	inputs, want := labels(t.random, layoutWords), blank(layoutWords)
	buffers := words{"inputs": inputs, "data": slices.Clone(want)}
	j := l.job(declaration+dataBuffer("storage, read_write"), body, buffers, "data")
	for i, place := range l.places() {
		want[place] = inputs[origin(i, place)]
	}
	return t.expectJob(j, "stored words", summarise(inputs), want)
}
