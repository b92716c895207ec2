package models

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/internal/gltftest"
)

type limb struct {
	name, parent string
	offset       mgl64.Vec3
}

var limbs = []limb{
	{"Root", "", mgl64.Vec3{}}, {"Hips", "Root", mgl64.Vec3{0, 1, 0}},
	{"Spine", "Hips", mgl64.Vec3{0, 0.2, 0}}, {"Chest", "Spine", mgl64.Vec3{0, 0.25, 0.02}}, {"Head", "Chest", mgl64.Vec3{0, 0.2, 0}},
	{"LeftArm", "Chest", mgl64.Vec3{0.2, 0.1, 0}}, {"LeftForeArm", "LeftArm", mgl64.Vec3{0.3, 0, 0}}, {"LeftHand", "LeftForeArm", mgl64.Vec3{0.25, 0, 0}},
	{"RightArm", "Chest", mgl64.Vec3{-0.2, 0.1, 0}}, {"RightForeArm", "RightArm", mgl64.Vec3{-0.3, 0, 0}}, {"RightHand", "RightForeArm", mgl64.Vec3{-0.25, 0, 0}},
	{"LeftUpLeg", "Hips", mgl64.Vec3{0.1, 0, 0}}, {"LeftLeg", "LeftUpLeg", mgl64.Vec3{0, -0.5, 0}}, {"LeftFoot", "LeftLeg", mgl64.Vec3{0, -0.5, 0}},
	{"RightUpLeg", "Hips", mgl64.Vec3{-0.1, 0, 0}}, {"RightLeg", "RightUpLeg", mgl64.Vec3{0, -0.5, 0}}, {"RightFoot", "RightLeg", mgl64.Vec3{0, -0.5, 0}},
}

// figure is one character and its one motion, as some exporter wrote them. The zero figure
// is in metres, has the world's axes at every joint, and is bound and saved in a T-pose.
type figure struct {
	rename     func(string) string
	parents    map[string]string
	axes       func(name string) mgl64.Quat
	unit, legs float64 // factors of all lengths, and of the legs'
	// above is a node over the skeleton, which the root makes up for if compensated.
	above       mgl64.Mat4
	compensated bool
	// Arms are bound lowered by so many degrees. A posed figure is saved at its first keys.
	lowered               float64
	posed, noSkin         bool
	noRoot, stillHead     bool // noRoot leaves the root's motion to the clip's file
	cubic, still, reaches bool
}

func randomTurn(r *rand.Rand, most float64) mgl64.Quat {
	return mgl64.QuatRotate(most*(0.3+0.7*r.Float64()), mgl64.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}.Normalize())
}

// anyAxes gives each joint axes of its own.
func anyAxes(seed uint64) func(string) mgl64.Quat {
	return func(name string) mgl64.Quat {
		return randomTurn(rand.New(rand.NewPCG(seed, uint64(limbIndex(name)))), math.Pi)
	}
}

func limbIndex(name string) int {
	return slices.IndexFunc(limbs, func(l limb) bool { return l.name == name })
}

func floats(values ...float64) (narrow []float32) {
	for _, v := range values {
		narrow = append(narrow, float32(v))
	}
	return narrow
}

func (g figure) axesOf(name string) mgl64.Quat {
	if g.axes == nil || name == "" {
		return mgl64.QuatIdent()
	}
	return g.axes(name)
}

// pose returns a joint's local transform at one of three keys, or in the bind pose for -1.
func (g figure) pose(l limb, key int) (mgl64.Vec3, mgl64.Quat) {
	offset, turn := l.offset, mgl64.QuatIdent()
	if legs := cmp.Or(g.legs, 1); offset.Y() < 0 || l.name == "Hips" {
		offset = offset.Mul(legs)
	}
	if key >= 0 && (l.name != "Head" || !g.stillHead) {
		turn = randomTurn(rand.New(rand.NewPCG(uint64(key), uint64(limbIndex(l.name)))), 0.6)
	} else if l.name == "LeftArm" || l.name == "RightArm" {
		turn = mgl64.QuatRotate(math.Copysign(g.lowered*math.Pi/180, -offset.X()), mgl64.Vec3{0, 0, 1})
	}
	if key >= 0 && l.name == "Root" {
		offset, turn = mgl64.Vec3{0, 0, 0.4 * float64(key)}.Mul(cmp.Or(g.legs, 1)), mgl64.QuatRotate(0.3*float64(key), mgl64.Vec3{0, 1, 0})
	} else if key >= 0 && l.name == "Hips" {
		offset = offset.Add(mgl64.Vec3{0.1, -0.05, 0.2}.Mul(float64(key+1) * cmp.Or(g.legs, 1)))
	}
	if key >= 0 && l.name == "LeftHand" && g.reaches {
		offset = offset.Mul(1.5 + 0.1*float64(key))
	}
	back := g.axesOf(l.parent).Conjugate()
	offset, turn = back.Rotate(offset.Mul(cmp.Or(g.unit, 1))), back.Mul(turn).Mul(g.axesOf(l.name))
	if size := g.above.Col(0).Len(); g.compensated {
		if offset = offset.Mul(1 / size); l.parent == "" {
			undo := mgl64.Mat4ToQuat(g.above.Mat3().Mul(1 / size).Mat4()).Conjugate()
			offset, turn = undo.Rotate(offset.Sub(g.above.Col(3).Vec3().Mul(1/size))), undo.Mul(turn)
		}
	}
	return offset, turn
}

func (g figure) file() *gltftest.File {
	f, above := gltftest.New(), cmp.Or(g.above, mgl64.Ident4())
	size := above.Col(0).Len()
	children, nodes, worlds := map[string][]int{}, map[string]int{}, map[string]mgl64.Mat4{"": above}
	var joints []int
	var binds, positions, weights []float32
	var followed []uint16
	var channels []channel
	for _, l := range limbs {
		offset, turn := g.pose(l, -1)
		worlds[l.name] = worlds[l.parent].Mul4(mgl64.Translate3D(offset.Elem())).Mul4(turn.Mat4())
		if g.noRoot && l.name == "Root" {
			continue
		}
		if g.posed {
			offset, turn = g.pose(l, 0)
		}
		name, parent := l.name, cmp.Or(g.parents[l.name], l.parent)
		if g.rename != nil {
			name = g.rename(name)
		}
		if g.noRoot && parent == "Root" {
			parent = ""
		}
		nodes[l.name] = f.Node(object{"name": name, "translation": offset, "rotation": append(turn.V[:], turn.W)})
		children[parent] = append(children[parent], nodes[l.name])
		bind := worlds[l.name].Mul(1 / size).Inv().Mul(1 / size)
		for corner := 0; corner < 3 && l.name != "Root"; corner++ {
			local := mgl64.Ident3().Col(corner).Mul(0.1 * cmp.Or(g.unit, 1))
			if g.compensated {
				local = local.Mul(1 / size)
			}
			position := mgl64.TransformCoordinate(g.axesOf(l.name).Conjugate().Rotate(local), worlds[l.name])
			positions, followed, weights = append(positions, floats(position[:]...)...), append(followed, uint16(len(joints)), 0, 0, 0), append(weights, 1, 0, 0, 0)
		}
		joints, binds = append(joints, nodes[l.name]), append(binds, floats(bind[:]...)...)
		channels = append(channels, g.keys(l, nodes[l.name])...)
	}
	for name, node := range nodes {
		if children[name] != nil {
			f.Get("nodes").([]any)[node].(object)["children"] = children[name]
		}
	}
	turn := mgl64.Mat4ToQuat(above.Mat3().Mul(1 / size).Mat4())
	roots := []int{f.Node(object{"name": "Armature", "children": children[""], "translation": above.Col(3).Vec3(), "rotation": append(turn.V[:], turn.W), "scale": mgl64.Vec3{size, size, size}})}
	if !g.noSkin {
		skin := f.Add("skins", object{"joints": joints, "inverseBindMatrices": f.Floats("MAT4", binds...)})
		attributes := object{"POSITION": f.Positions(positions...), "JOINTS_0": f.Accessor("VEC4", followed), "WEIGHTS_0": f.Floats("VEC4", weights...)}
		roots = append(roots, f.Draw(object{"skin": skin}, object{"attributes": attributes}))
	}
	if f.JSON["scenes"] = []any{object{"nodes": roots}}; !g.still {
		f.Clip("mixamo.com", channels...)
	}
	return f
}

func (g figure) keys(l limb, node int) []channel {
	moves, turns := channel{Node: node, Path: "translation", Times: []float32{0, 0.4, 1}}, channel{Node: node, Path: "rotation", Times: []float32{0, 0.6, 1}}
	for key := range 3 {
		offset, turn := g.pose(l, key)
		if moves.Values, turns.Values = append(moves.Values, floats(offset[:]...)...), append(turns.Values, floats(append(turn.V[:], turn.W)...)...); g.cubic {
			slope := floats(offset.Mul(0.1)[0], 0, 0)
			moves.Interpolation, moves.Values = "CUBICSPLINE", slices.Concat(moves.Values[:9*key], slope, moves.Values[9*key:], slope)
		}
	}
	switch {
	case l.name == "Head" && g.stillHead:
		return nil
	case l.name == "Root" || l.name == "Hips" || g.reaches:
		return []channel{moves, turns}
	}
	return []channel{turns}
}
