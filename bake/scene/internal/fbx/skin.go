package fbx

import (
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// influences has the joints and weights of each control point, from starts[point] to starts[point+1].
type influences struct {
	starts  []int
	joints  []uint32
	weights []float32
}

// binding is how one node's mesh lies in the model.
type binding struct {
	// placement takes control points to the model's vertices, before their units change.
	placement  mgl64.Mat4
	influences *influences // nil without a skin
}

// bind reads a node's skin, if it has one. A skinned mesh is stored where it was in the
// world when it was bound, so that the inverse bind matrices give the skeleton's pose.
func (r *reader) bind(n *node, geometry *object) binding {
	geometric := n.geometric()
	b := binding{placement: r.inMetres(geometric)}
	clusters := r.clustersOf(n, geometry)
	if clusters == nil {
		return b
	}
	skin := source.Skin{Place: n.place() + ", skin"}
	var toJoints []mgl64.Mat4
	for i, cluster := range clusters {
		joint := r.nodeOf[linked(cluster.parts, "Model", "")[0]]
		place := skin.Place + ", joint " + source.Quote(joint.label)
		toJoint, ok := r.readMatrix(place, cluster.child("Transform"))
		if !ok {
			r.Broken(place, "it has no Transform")
			return b
		}
		toJoint = toJoint.Mul4(geometric)
		skin.Joints, toJoints = append(skin.Joints, joint.index), append(toJoints, r.inMetres(toJoint))
		if i == 0 {
			toWorld, _ := r.readMatrix(place, cluster.child("TransformLink"))
			if b.placement = r.inModelSpace(toWorld.Mul4(toJoint)); b.placement.Inv() == (mgl64.Mat4{}) {
				b.placement = mgl64.Ident4()
			}
		}
	}
	if !r.ClipsOnly {
		var loose bool
		if b.influences, loose = r.readInfluences(skin.Place, clusters, geometry.child("Vertices")); loose {
			skin.Joints, toJoints = append(skin.Joints, n.index), append(toJoints, r.inMetres(geometric))
		}
	}
	var matrices []float32
	fromModel := b.placement.Inv()
	for _, toJoint := range toJoints {
		for _, value := range toJoint.Mul4(fromModel) {
			matrices = append(matrices, float32(value))
		}
	}
	skin.InverseBind = floatsRef(skin.Place, 16, matrices)
	r.model.Nodes[n.index].Skin, r.model.Skins = new(len(r.model.Skins)), append(r.model.Skins, skin)
	return b
}

// clustersOf returns those that bind a geometry to a joint.
func (r *reader) clustersOf(n *node, geometry *object) []*object {
	skins := linked(geometry.parts, "Deformer", "Skin")
	const numbersInJoint = 128
	if skins == nil || !r.Spend(n.place(), numbersInJoint*len(skins[0].parts)) {
		return nil
	}
	problems := map[string]bool{}
	note := func(problem string, found bool) {
		if found && !r.ClipsOnly {
			problems[problem] = true
		}
	}
	note("it has several skins, and only the first is baked; merge them", len(skins) > 1)
	method := skins[0].child("SkinningType").text(0)
	isUsed := func(share float64) bool { return share > 0 }
	note("its dual-quaternion skin is baked as a linear one, so twisted joints lose volume; make the skin linear to see the same in both",
		method == "DualQuaternion" || method == "Blend" && slices.ContainsFunc(numbers[float64](r, n.place(), skins[0].child("BlendWeights")), isUsed))
	var clusters []*object
	for _, cluster := range linked(skins[0].parts, "Deformer", "Cluster") {
		weighs, hasJoint := cluster.child("Indexes").count() > 0, linked(cluster.parts, "Model", "") != nil
		note("some weights belong to joints that the file lacks, and are dropped; export the whole skeleton", weighs && !hasJoint)
		note("its additive skin is baked as a normalised one; normalise its weights", cluster.child("Mode").text(0) == "Additive")
		if hasJoint && (weighs || cluster.child("Transform") != nil) {
			clusters = append(clusters, cluster)
		}
	}
	for _, problem := range source.SortedKeys(problems) {
		r.Warnf("%s: %s", n.place(), problem)
	}
	return clusters
}

// readInfluences sorts the clusters' weights by control point. It reports whether some
// points have none. Those get one more joint, which is the mesh's own node.
func (r *reader) readInfluences(place string, clusters []*object, positions *record) (all *influences, loose bool) {
	arrays := []*record{positions} // unpacking proves their count
	for _, cluster := range clusters {
		arrays = append(arrays, cluster.child("Indexes"), cluster.child("Weights"))
	}
	r.unpack(place, arrays...)
	count := positions.count() / 3
	if count == 0 || positions.array.err != nil || !r.Spend(place, 4*count) {
		return nil, false // reading the mesh will say why
	}
	points, weights := make([][]int32, len(clusters)), make([][]float32, len(clusters))
	all = &influences{starts: make([]int, count+1)}
	for j, cluster := range clusters {
		place := place + ", joint " + source.Quote(linked(cluster.parts, "Model", "")[0].label)
		points[j], weights[j] = numbers[int32](r, place, cluster.child("Indexes")), numbers[float32](r, place, cluster.child("Weights"))
		if len(points[j]) != len(weights[j]) {
			r.Broken(place, "it has %d Indexes but %d Weights", len(points[j]), len(weights[j]))
			return nil, false
		}
		for i, point := range points[j] {
			if point < 0 || int(point) >= count {
				r.Broken(place, "control point %d is out of range, as there are %d", point, count)
				return nil, false
			}
			if weights[j][i] != 0 {
				all.starts[point]++
			}
		}
	}
	total := 0
	for point, own := range all.starts[:count] { // each start begins at its run's end, and counts down
		total, loose = total+max(own, 1), loose || own == 0
		all.starts[point] = total - (1 - min(own, 1))
	}
	all.starts[count] = total
	all.joints, all.weights = slices.Repeat([]uint32{uint32(len(clusters))}, total), slices.Repeat([]float32{1}, total)
	for j := range slices.Backward(clusters) {
		for i, point := range points[j] {
			if weights[j][i] != 0 {
				all.starts[point]--
				all.joints[all.starts[point]], all.weights[all.starts[point]] = uint32(j), weights[j][i]
			}
		}
	}
	return all, loose
}

// addInfluences gives a primitive its joints and weights, in sets of four.
func (m *meshReader) addInfluences(p *primitive) {
	all, most := m.influences, 0
	for _, id := range p.vertices {
		point := m.vertices[id].point
		most = max(most, all.starts[point+1]-all.starts[point])
	}
	for set := 0; 4*set < most && m.Within(m.place, most, source.MaxInfluences, "influences") && m.Spend(m.place, 8*len(p.vertices)); set++ {
		joints, weights := make([]uint32, 4*len(p.vertices)), make([]float32, 4*len(p.vertices))
		for i, id := range p.vertices {
			point := m.vertices[id].point
			if first, end := all.starts[point]+4*set, all.starts[point+1]; first < end {
				copy(joints[4*i:4*i+4], all.joints[first:end])
				copy(weights[4*i:4*i+4], all.weights[first:end])
			}
		}
		p.Attributes.Arrays["JOINTS_"+strconv.Itoa(set)] = integersRef(m.place, 4, joints)
		p.Attributes.Arrays["WEIGHTS_"+strconv.Itoa(set)] = floatsRef(m.place, 4, weights)
	}
}
