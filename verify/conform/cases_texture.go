package conform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
)

// texelFormat is a storage format: its name, and its bytes read as a value.
type texelFormat struct {
	name  string
	texel valueType
}

func formatOf(name string, channel scalar, channels int) texelFormat {
	return texelFormat{name, packed(channel).vec(channels * channel.bits / 32)}
}

// store is a step that writes one operand to each texel of an image.
type store struct {
	format texelFormat
	expression
}

func textureCases() []testCase {
	const rule = "WGSL, Texel Formats: a store to %s %s"
	unchanged := lanewise(func(x ...float64) accept.Set { return accept.OneOf(x[0]) })
	flushable := unary(func(a accept.Set) accept.Set { return a })
	var cases []testCase
	add := func(name string, channel scalar, channels int, effect string, m model, o operand, observers ...observer) {
		format := formatOf(name, channel, channels)
		stored := func(operands [][]float64) sets { return m(operands)[:channels] }
		e := evaluate("a", format.texel, stored, o.vec(4)).observing(observers...)
		cases = append(cases, newCase("texture/"+name, fmt.Sprintf(rule, name, effect), store{format, e}))
	}
	const scales, keeps = "clamps and scales, rounding either way", "keeps each value that fits"
	add("rgba8unorm", unsigned(8), 4, scales, unorm8.by(accept.Store), unorm8.floats(), rounding)
	add("rgba8snorm", signed(8), 4, scales, snorm8.by(accept.Store), snorm8.floats(), rounding)
	add("rgba16float", float16Scalar, 4, "gives either neighbouring f16", toHalf, halves(), rounding, subnormals)
	for _, size := range []struct {
		prefix         string
		bits, channels int
	}{{"rgba8", 8, 4}, {"rgba16", 16, 4}, {"r32", 32, 1}, {"rg32", 32, 2}, {"rgba32", 32, 4}} {
		top := int64(1) << (size.bits - 1)
		add(size.prefix+"uint", unsigned(size.bits), size.channels, keeps, unchanged, integers(u32, 0, 2*top-1))
		add(size.prefix+"sint", signed(size.bits), size.channels, keeps, unchanged, integers(i32, -top, top-1))
		if size.bits == 32 {
			add(size.prefix+"float", float32Scalar, size.channels, "keeps each normal number", flushable, anyFloat(), subnormals)
		}
	}
	for _, format := range []texelFormat{
		formatOf("rgba8uint", unsigned(8), 4), formatOf("rgba16uint", unsigned(16), 4), formatOf("rgba32uint", unsigned(32), 4),
	} {
		cases = append(cases, newCase(fmt.Sprintf("read-back/row-padding/%d-byte", format.texel.words()*4),
			"WebGPU, Texel Copies: rows arrive a multiple of 256 bytes apart, whatever the width", rowPadding(format)))
	}
	return append(cases,
		newCase("texture/load", "WGSL, textureLoad: a later dispatch reads what an earlier one stored", stepFunc(storeThenLoad)),
		newCase("bounds/texture-store", "WGSL, textureStore: a store outside the texture is not executed", stepFunc(storeOutside)))
}

// storageImage declares the image of a job.
func (f texelFormat) storageImage() string {
	return fmt.Sprintf("@group(0) @binding(2) var image: texture_storage_2d<%s, write>;\n", f.name)
}

// imageGroup is the side of the square workgroups that fill images.
const imageGroup = 8

// imagePass returns a shader that runs body for each texel, whose index is `texel`.
func imagePass(declarations string, im image, body string) string {
	guard := fmt.Sprintf("if (id.x >= %[1]du || id.y >= %[2]du) { return; }\nlet texel = id.y * %[1]du + id.x;\n", im.width, im.height)
	return declarations + entryPoint(shape{imageGroup, imageGroup, 1}, guard+body)
}

// fill is a job that stores the WGSL value `result`, declared by lets, to each texel.
func (im image) fill(lets string, inputs []uint32) job {
	return job{
		passes:  []string{imagePass(inputBuffer+im.format.storageImage(), im, lets+"textureStore(image, vec2<i32>(id.xy), result);")},
		groups:  shape{groupsFor(im.width, imageGroup)[0], groupsFor(im.height, imageGroup)[0], 1},
		buffers: words{"inputs": inputs}, image: &im, read: []string{"image"},
	}
}

func (s store) run(t *trial) error {
	const width = 40 // no format's rows come to a multiple of 256 bytes
	rows := drawRows(t.random, s.operands)
	im := image{width, len(rows) / width, s.format}
	rows = rows[:im.width*im.height]
	got, err := t.device.execute(t.ctx, im.fill(s.bindOperands("texel"), slices.Concat(rows...)))
	if err != nil && strings.HasPrefix(s.format.name, "rg32") && t.device.open().Adapter.Backend == "gl" {
		return skipf("OpenGL ES has no storage textures of two channels")
	}
	if err != nil {
		return err
	}
	s.code = "textureStore of a"
	for i, texel := range slices.Collect(slices.Chunk(got["image"], s.result.words())) {
		s.judgeRow(t, rows[i], texel)
	}
	return nil
}

// copyTexels is fill for an unsigned format, and gives texels the words of inputs.
func (im image) copyTexels(inputs []uint32) job {
	texel := im.format.texel
	channels := make([]string, 4)
	for i := range channels {
		bit := i * texel.bits
		channels[i] = fmt.Sprintf("(inputs[texel * %du + %du] >> %du) & %du", texel.words(), bit/32, bit%32, texel.mask())
	}
	return im.fill("let result = vec4<u32>("+strings.Join(channels, ", ")+");\n", inputs)
}

// rowPadding tries rows that are shorter than, equal to and just over 256 bytes.
func rowPadding(format texelFormat) stepFunc {
	return func(t *trial) error {
		const height, alignedWords = 5, 256 / 4
		exact := alignedWords / format.texel.words()
		for _, width := range []int{1, exact - 1, exact, exact + 1} {
			inputs := randomWords(t.random, width*height*format.texel.words())
			j := image{width, height, format}.copyTexels(inputs)
			if err := t.expectJob(j, "image words", fmt.Sprintf("%dx%d random texels", width, height), inputs); err != nil {
				return err
			}
		}
		return nil
	}
}

// smallImage leaves partial workgroups on both axes.
var smallImage = image{13, 11, formatOf("rgba32uint", unsigned(32), 4)}

func storeThenLoad(t *trial) error {
	inputs := randomWords(t.random, smallImage.width*smallImage.height*4)
	j := smallImage.copyTexels(inputs)
	j.buffers["outputs"], j.read = blank(len(inputs)), []string{"outputs"}
	j.passes = append(j.passes, imagePass(wordBuffers+"@group(0) @binding(2) var image: texture_2d<u32>;\n", smallImage,
		`let loaded = textureLoad(image, vec2<i32>(id.xy), 0);
		for (var k = 0u; k < 4u; k++) { outputs[texel * 4u + k] = loaded[k]; }`))
	return t.expectJob(j, "loaded words", summarise(inputs), inputs)
}

func storeOutside(t *trial) error {
	inputs := randomWords(t.random, smallImage.width*smallImage.height*4)
	j := smallImage.copyTexels(inputs)
	j.passes = append(j.passes, imagePass(smallImage.format.storageImage(), smallImage, fmt.Sprintf(
		`let inside = vec2<i32>(id.xy);
		textureStore(image, inside + vec2<i32>(%d, 0), vec4<u32>(texel));
		textureStore(image, inside + vec2<i32>(0, %d), vec4<u32>(texel));
		textureStore(image, vec2<i32>(-1 - inside.x, inside.y), vec4<u32>(texel));`, smallImage.width, smallImage.height)))
	return t.expectJob(j, "image words", "stores to the left, to the right and below", inputs)
}
