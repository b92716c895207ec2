package fbx

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/parallel"
)

// sampleTakes makes a clip of each take.
func (r *reader) sampleTakes() {
	var complete map[*node]bool
	if r.ClipsOnly { // what a take leaves still must not fall back to another file's pose
		complete = r.skeleton()
	}
	for _, t := range r.takes {
		var tracks []*track
		for _, n := range r.nodes {
			const numbersInMover = 256
			if !r.Spend(t.place, numbersInMover) {
				return
			}
			tracks = append(append(tracks, r.transformTracks(t, n, complete[n])...), r.weightTracks(t, n)...)
		}
		if tracks == nil && r.nodes != nil { // a clip is as long as its channels
			tracks = r.transformTracks(t, r.nodes[0], true)
		}
		r.addClip(t, tracks)
	}
}

func (r *reader) addClip(t *take, tracks []*track) {
	var spent atomic.Int64
	afford := func(numbers int) bool { return spent.Add(int64(numbers)) <= int64(r.Disk.Allowance) }
	_ = parallel.For(r.Context(), len(tracks), func(i int) error { // Spend tells of a failure
		tracks[i].sample(t, afford)
		return nil
	})
	if !r.Spend(t.place, int(spent.Load())) {
		return
	}
	clip := source.Clip{Place: t.place, Name: t.name, Rate: r.rate}
	var flipping []string
	for _, k := range tracks {
		node := &r.model.Nodes[k.node]
		place, width := t.place+", "+node.Place, k.width
		if k.path == "weights" {
			width = 1
		}
		clip.Channels = append(clip.Channels, source.Channel{
			Place: place, KeysPlace: place, Node: k.node, Path: k.path, Interpolation: "LINEAR",
			Times: floatsRef(place, 1, k.times), Values: floatsRef(place, width, k.values),
		})
		if k.flips {
			flipping = append(flipping, source.Quote(node.Name))
		}
	}
	if flipping != nil {
		r.Warnf("%s, %s: Euler angles flip between neighbouring keys, so the node whirls round between them; "+
			"apply an Euler filter before you export, or set ‹fps› to source", t.place, source.ListNames(flipping))
	}
	r.model.Clips = append(r.model.Clips, clip)
}

// transformTracks returns those that leave the node's unanimated values, or all.
func (r *reader) transformTracks(t *take, n *node, all bool) (tracks []*track) {
	m := r.newMover(n, t)
	if r.Err != nil {
		return nil
	}
	add := func(k *track, rest []float64, inputs ...[]signal) {
		for _, s := range slices.Concat(inputs...) {
			k.curves = append(k.curves, s.curves()...)
		}
		isSum := k.path == "translation" && !m.pivots() && m.parentProportions == nil || k.path == "scale" && n.mode == scaleAsMatrix
		k.direct = k.direct || isSum && !slices.ContainsFunc(k.curves, func(c *curve) bool { return c.handles != nil })
		if k.width = len(rest); all && k.node == n.index || k.leaves(rest) {
			tracks = append(tracks, k)
		}
	}
	rest := &r.model.Nodes[n.index]

	moved, movers := m.clone(), m.inputs[:rotationPivot+1]
	if m.pivots() {
		movers = m.inputs[:]
	}
	add(&track{node: n.index, path: "translation", unit: mgl64.ExtractMaxScale(r.worldAbove(n)), evaluate: func(time float64, to *sample) {
		*(*mgl64.Vec3)(to.value) = moved.translation(time)
		if moved.pivots() {
			to.degrees = moved.inputs[rotation].at(time)
		}
	}}, rest.Translation, movers, m.parentProportions)

	turned := m.clone()
	add(&track{node: n.index, path: "rotation", direct: r.madeBy(assimp), evaluate: func(time float64, to *sample) {
		var q mgl64.Quat
		q, to.degrees = turned.rotation(time)
		*(*mgl64.Vec4)(to.value) = q.V.Vec4(q.W)
	}}, rest.Rotation, m.inputs[preRotation:postRotation+1])

	grown := m.clone()
	add(&track{node: n.index, path: "scale", evaluate: func(time float64, to *sample) { *(*mgl64.Vec3)(to.value) = grown.scale(time) }},
		rest.Scale, m.inputs[scaling:], m.parentSize, m.carriedProportions)

	if n.helper > 0 {
		helperRest := r.model.Nodes[n.helper].Scale
		if all { // a model's own helper rests at the identity, or agrees with this one
			helperRest = ones[:]
		}
		add(&track{node: n.helper, path: "scale", evaluate: func(time float64, to *sample) { *(*mgl64.Vec3)(to.value) = m.helperScale(time) }},
			helperRest, m.parentProportions)
	}
	return tracks
}

// clone returns a mover for another goroutine.
func (m mover) clone() *mover {
	m.parentSize, m.parentProportions = slices.Clone(m.parentSize), slices.Clone(m.parentProportions)
	m.carriedProportions = slices.Clone(m.carriedProportions)
	return &m
}

// weightTracks returns the track of a node's morph weights, if the take changes them.
func (r *reader) weightTracks(t *take, n *node) []*track {
	mesh := r.model.Nodes[n.index].Mesh
	if mesh == nil || n.blends == nil || !r.Spend(t.place, 32*len(n.blends)) {
		return nil
	}
	rest := r.model.Meshes[*mesh].Weights
	k := &track{node: n.index, path: "weights", width: len(rest)}
	percents := n.blends.percents(t)
	for i := range percents {
		k.curves = append(k.curves, percents[i].curves()...)
	}
	k.evaluate = func(time float64, to *sample) { n.blends.weigh(percents, time, to.value) }
	if !k.leaves(rest) {
		return nil
	}
	return []*track{k}
}

// leaves reports whether a track ever differs from some values.
func (k *track) leaves(rest []float64) bool {
	if k.curves != nil {
		return true
	}
	still := sample{value: make([]float64, k.width)}
	k.evaluate(0, &still)
	// Keys are float32, and a node's own values are float64.
	return !slices.EqualFunc(still.value, rest, func(a, b float64) bool { return math.Abs(a-b) <= 0x1p-23*math.Abs(b) })
}
