package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/scene"
)

// Vertex is one posed vertex, in world space.
type Vertex struct {
	Position Vec
	// Normal and Tangent have unit length. Where the transform leaves nothing of
	// one, it is the source's; a part without tangents has +X.
	Normal, Tangent Vec

	// The most that float32 arithmetic may move each of the above.
	positionErr, normalErr, tangentErr float64
	flat                               bool // the opposite normal is as good
}

// Position returns where one vertex of a part is. It is cheaper than Vertex.
func (p *Pose) Position(part, vertex int) Vec {
	source, joints, bound := &p.scene.Parts[part], p.joints(part), p.Morphed(part, vertex)
	if source.Skin < 0 {
		return joints[0].point(bound)
	}
	var position Vec
	weights, share := influences(source.Geometry, vertex)
	for i, index := range source.Joints[vertex*source.Influences:][:len(weights)] {
		joint := &joints[index]
		position = position.plus(joint.vector(bound).plus(joint.origin).times(float64(weights[i])))
	}
	return position.times(share)
}

// influences returns a vertex's non-zero weights, and one over their sum: what
// float32 leaves of the sum is a millimetre at ten kilometres.
func influences(geometry *scene.Geometry, vertex int) (weights []float32, share float64) {
	weights = geometry.Weights[vertex*geometry.Influences:][:geometry.Influences]
	sum, count := 0.0, 0
	for ; count < len(weights) && weights[count] != 0; count++ {
		sum += float64(weights[count])
	}
	return weights[:count], 1 / sum
}

// Vertex poses one vertex of a part.
func (p *Pose) Vertex(part, vertex int) (posed Vertex) {
	p.pose(&posed, part, vertex)
	return posed
}

// pose fills in its result, which spares the check a copy for every vertex.
func (p *Pose) pose(posed *Vertex, part, vertex int) {
	geometry := p.scene.Parts[part].Geometry
	var skin transform
	p.blendJoints(&skin, part, vertex)

	position, normal := vecAt(geometry.Positions, 3, vertex), vecAt(geometry.Normals, 3, vertex)
	sourceNormal, normalLength := normal, 1.0
	var positionErr, normalErr float64
	if len(geometry.Targets) > 0 {
		position, positionErr = p.morph(part, vertex, position, targetPositions)
		normal, normalErr = p.morph(part, vertex, normal, targetNormals)
		normalLength = normal.length()
	} else if p.shares != nil {
		position, normal, positionErr = p.cached(p.scene.Parts[part].Offset+vertex, true)
		normalLength, normalErr = normal.length(), 2*ulp
	}
	posed.Position = skin.vector(position).plus(skin.origin)
	posed.positionErr = skin.originErr + skin.linearErr*position.length() + skin.stretch*positionErr

	turned, err, flat := skin.normal(normal, normalLength, normalErr)
	posed.flat = flat
	posed.Normal, posed.normalErr = skin.unitOr(sourceNormal, turned, err)

	posed.Tangent, posed.tangentErr = Vec{X: 1}, math.Inf(1)
	if geometry.Tangents != nil {
		source := vecAt(geometry.Tangents, 4, vertex)
		tangent, morphErr := p.morph(part, vertex, source, targetTangents)
		err = skin.linearErr*tangent.length() + skin.stretch*morphErr
		posed.Tangent, posed.tangentErr = skin.unitOr(source, skin.vector(tangent), err)
	}
}

// blendJoints sets sum to the weighted sum of a vertex's joint matrices.
func (p *Pose) blendJoints(sum *transform, part, vertex int) {
	geometry, joints := p.scene.Parts[part].Geometry, p.joints(part)
	if p.scene.Parts[part].Skin < 0 {
		*sum = joints[0]
		return
	}
	weights, share := influences(geometry, vertex)
	for i := range weights {
		joint, weight := &joints[geometry.Joints[vertex*geometry.Influences+i]], float64(weights[i])*share
		sum.x = sum.x.plus(joint.x.times(weight))
		sum.y = sum.y.plus(joint.y.times(weight))
		sum.z = sum.z.plus(joint.z.times(weight))
		sum.origin = sum.origin.plus(joint.origin.times(weight))
		sum.stretch += joint.stretch * weight
		sum.linearErr += joint.linearErr * weight
		sum.originErr += joint.originErr * weight
	}
	// The weights round once, then the products, then each sum.
	rounding := float64(len(weights)+1) * ulp
	sum.linearErr += rounding * sum.stretch
	sum.originErr += rounding * sum.origin.taxicab()
}

func targetPositions(t *scene.Target) []float32 { return t.Positions }
func targetNormals(t *scene.Target) []float32   { return t.Normals }
func targetTangents(t *scene.Target) []float32  { return t.Tangents }

// morph adds the weighted targets to one attribute, and bounds its error.
func (p *Pose) morph(part, vertex int, value Vec, attribute func(*scene.Target) []float32) (morphed Vec, err float64) {
	targets := p.scene.Parts[part].Targets
	for i := range targets {
		node := &p.nodes[p.place[p.scene.Parts[part].Node]]
		if offsets := attribute(&targets[i]); offsets != nil {
			if offset := vecAt(offsets, 3, vertex); offset != (Vec{}) {
				value = value.plus(offset.times(node.weights[i]))
				err += (node.weightErr+2*ulp*math.Abs(node.weights[i]))*offset.length() + ulp*value.length()
			}
		}
	}
	return value, err
}

// normal applies the inverse transpose, up to a positive factor, and bounds the
// error of the result given the length and error of n. On a surface squashed
// flat, either side may face out.
func (t *transform) normal(n Vec, length, nErr float64) (turned Vec, err float64, flat bool) {
	yz, zx, xy := t.y.cross(t.z), t.z.cross(t.x), t.x.cross(t.y)
	turned = yz.times(n.X).plus(zx.times(n.Y)).plus(xy.times(n.Z))
	// The determinant over the size of the cofactors is about the least stretch.
	determinant, cofactors := t.x.dot(yz), yz.dot(yz)+zx.dot(zx)+xy.dot(xy)
	thinnest := 2 * (flatness*t.stretch + t.linearErr)
	flat = determinant*determinant <= thinnest*thinnest*cofactors
	if determinant < 0 && !flat {
		turned = turned.times(-1)
	}
	// A cofactor is a product of two entries.
	return turned, 2*t.stretch*t.linearErr*length + t.stretch*t.stretch*nErr, flat
}

// unitOr normalises v, and turns its error into one of the unit vector.
func (t *transform) unitOr(fallback, v Vec, err float64) (Vec, float64) {
	length := v.length()
	if length == 0 || t.stretch < leastStretch {
		return fallback, math.Inf(1)
	}
	inverse := 1 / length
	return v.times(inverse), err*inverse + normalisingError
}

// Morphed returns a vertex in its part's own space, before any joint moves it.
func (p *Pose) Morphed(part, vertex int) Vec {
	geometry := p.scene.Parts[part].Geometry
	position := vecAt(geometry.Positions, 3, vertex)
	if len(geometry.Targets) > 0 {
		position, _ = p.morph(part, vertex, position, targetPositions)
	} else if p.shares != nil {
		position, _, _ = p.cached(p.scene.Parts[part].Offset+vertex, false)
	}
	return position
}
