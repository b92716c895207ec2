package fbx

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// skeleton marks the joints, and the nodes that they hang from.
func (r *reader) skeleton() map[*node]bool {
	marked := map[*node]bool{}
	for _, n := range slices.Backward(r.nodes) {
		if marked[n] || n.kind == "LimbNode" || n.kind == "Limb" || n.kind == "Root" || linked(n.uses, "Deformer", "Cluster") != nil {
			marked[n], marked[n.parent] = true, true
		}
	}
	return marked
}

// restInBindPose gives a file of clips the pose that its skeleton was bound in, to
// compare with a model's. Its nodes hold only the frame that was shown on export.
// The clips are not affected, as they have channels for the whole skeleton.
func (r *reader) restInBindPose() {
	if !r.ClipsOnly {
		return
	}
	bound, skeleton := r.bindMatrices(), r.skeleton()
	for _, n := range r.nodes {
		from := &r.model.Nodes[n.index]
		translation, scale := mgl64.Vec3(from.Translation), mgl64.Vec3(from.Scale)
		rotation := mgl64.Quat{V: mgl64.Vec3(from.Rotation), W: from.Rotation[3]}
		if world, ok := r.readMatrix(n.place(), bound[n.object]); ok && skeleton[n] {
			if local := r.worldAbove(n).Inv().Mul4(r.inModelSpace(world)); local.Det() != 0 {
				translation, rotation, scale = decompose(local, scale)
			}
		}
		r.setTransform(n, translation, rotation, scale)
	}
}

// bindMatrices finds world matrices by node. Those of skins overrule those of poses.
func (r *reader) bindMatrices() map[*object]*record {
	bound := map[*object]*record{}
	for _, pose := range r.ofClass("Pose") {
		for _, entry := range pose.named("PoseNode") {
			if pose.kind == "BindPose" {
				bound[r.byID[entry.child("Node").value(0).whole]] = entry.child("Matrix")
			}
		}
	}
	for _, cluster := range r.ofClass("Deformer") {
		if joints, matrix := linked(cluster.parts, "Model", ""), cluster.child("TransformLink"); joints != nil && matrix != nil {
			bound[joints[0]] = matrix
		}
	}
	return bound
}

// readMatrix reports false for one that is absent.
func (r *reader) readMatrix(place string, from *record) (m mgl64.Mat4, ok bool) {
	values := numbers[float64](r, place, from)
	if values != nil && (len(values) != len(m) || slices.ContainsFunc(values, func(x float64) bool { return !isFinite(x) })) {
		r.Broken(place+", "+from.name, "it is not a matrix of 16 finite numbers")
	}
	copy(m[:], values)
	m.SetRow(3, mgl64.Vec4{3: 1})
	return m, values != nil && r.Err == nil
}

// decompose drops shear. It mirrors the axes that a known scale does, if it can.
func decompose(m mgl64.Mat4, like mgl64.Vec3) (translation mgl64.Vec3, rotation mgl64.Quat, scale mgl64.Vec3) {
	scale[0], scale[1], scale[2] = mgl64.Extract3DScale(m)
	for axis := range scale {
		if like[axis] < 0 {
			scale[axis] *= -1
		}
	}
	if m.Det()*scale[0]*scale[1]*scale[2] < 0 {
		scale[0] *= -1
	}
	return m.Col(3).Vec3(), mgl64.Mat4ToQuat(m.Mul4(mgl64.Scale3D(1/scale[0], 1/scale[1], 1/scale[2]))).Normalize(), scale
}
