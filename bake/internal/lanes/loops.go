package lanes

//go:generate go run ./generate -out avx2_amd64.s

// loops is the inner loops for one kind of processor. The plain ones describe them.
type loops struct {
	skinPositions func(out, in *Vectors, joints []blockJoint, palette []Matrix)
	skinSurface   func(out, in, source *surface, joints []blockJoint, palette []Matrix, tangents bool)
	toRange       func(out, v, rest *plane, bias, factor float32)
	fromRange     func(out, v, rest *plane, bias, factor float32)
	toHalves      func(out *words, v *plane)
	fromHalves    func(out *plane, bits *words)
	toLevels      func(out *words, v *plane, factor, plus, top float32)
	fromLevels    func(out *plane, bits *words)
	widen         func(v *plane, low, high float32) (least, most float32)
	distances     func(out *plane, from, to, truth *Vectors, share float32)
	narrow        func(out []byte, bits *words)
	joinBytes     func(out []byte, red, green, blue, alpha *words, withAlpha bool)
}

var plain = loops{skinPositions, skinSurface, toRange, fromRange, toHalves, fromHalves, toLevels, fromLevels, widen, distances, narrow, joinBytes}

var use = fastest()
