package scene

import (
	"slices"
	"strconv"
)

// influenceSet is one JOINTS_n and WEIGHTS_n pair, 4 entries a vertex.
type influenceSet struct {
	joints  []uint32
	weights []float32
	spoilt  []int  // the vertices with a weight that is no number
	place   string // of the joints
}

// readInfluences binds a primitive to a skin of so many joints, or 0 for none.
func (l *loader) readInfluences(attributes attributeSet, g *Geometry, joints int) {
	if joints == 0 {
		return
	}
	sets := l.readInfluenceSets(attributes)
	if l.Err != nil {
		return
	}
	if len(sets) == 0 {
		l.Warnf("%s: its node has a skin but it has no JOINTS_0, so it follows the node", attributes.Place)
		return
	}
	clearSpoilt(sets)
	negative := 0
	g.Influences = 1
	for vertex := range g.Vertices {
		count := 0
		for _, set := range sets {
			for _, weight := range set.weights[4*vertex:][:4] {
				if weight > 0 {
					count++
				} else if weight < 0 {
					negative++
				}
			}
		}
		g.Influences = max(g.Influences, count)
	}
	if negative > 0 {
		l.Warnf("%s: %d negative weights are taken as 0", attributes.Place, negative)
	}
	l.sortInfluences(attributes.Place, g, sets, joints)
}

// clearSpoilt takes the weights of other sets from the vertices that lost those
// of one, since they mean nothing alone.
func clearSpoilt(sets []influenceSet) {
	var spoilt []int
	for _, set := range sets {
		spoilt = append(spoilt, set.spoilt...)
	}
	for i := 0; i < len(sets) && len(spoilt) > 0; i++ {
		sets[i].weights = slices.Clone(sets[i].weights)
		for _, vertex := range spoilt {
			clear(sets[i].weights[4*vertex:][:4])
		}
	}
}

func (l *loader) readInfluenceSets(attributes attributeSet) (sets []influenceSet) {
	for n := 0; l.Err == nil; n++ {
		joints, weights, next := "JOINTS_"+strconv.Itoa(n), "WEIGHTS_"+strconv.Itoa(n), "JOINTS_"+strconv.Itoa(n+1)
		switch {
		case attributes.has(joints) != attributes.has(weights):
			l.Broken(attributes.Place, "it has only one of %s and %s", joints, weights)
		case !attributes.has(joints) && attributes.has(next):
			l.Broken(attributes.Place, "it has %s but no %s", next, joints)
		case !attributes.has(joints):
			return sets
		case l.Within(attributes.Place, 4*(n+1), MaxInfluences, "influences"):
			a := attributes.open(joints, 4)
			set := influenceSet{joints: decode(l.input, a, a.Integers), place: a.Place}
			set.weights, set.spoilt = attributes.repaired(weights, 0, "all their weights count as zero", 4)
			sets = append(sets, set)
		}
	}
	return nil
}

func (l *loader) sortInfluences(place string, g *Geometry, sets []influenceSet, jointCount int) {
	g.Joints, g.Weights = make([]uint16, g.Vertices*g.Influences), make([]float32, g.Vertices*g.Influences)
	unweighted := 0
	for vertex := range g.Vertices {
		joints, weights := g.Joints[vertex*g.Influences:][:g.Influences], g.Weights[vertex*g.Influences:][:g.Influences]
		count, sum := 0, 0.0
		for _, set := range sets {
			for i := 4 * vertex; i < 4*vertex+4; i++ {
				joint, weight := set.joints[i], set.weights[i]
				if weight <= 0 {
					continue
				}
				if int(joint) >= jointCount {
					l.Broken(set.place, "joint %d of vertex %d is out of range, as the skin has %d", joint, vertex, jointCount)
					return
				}
				at := count // the largest weight stays first
				for ; at > 0 && weights[at-1] < weight; at-- {
					joints[at], weights[at] = joints[at-1], weights[at-1]
				}
				joints[at], weights[at] = uint16(joint), weight
				count, sum = count+1, sum+float64(weight)
			}
		}
		for i := range count {
			if weights[i] = float32(float64(weights[i]) / sum); weights[i] == 0 {
				joints[i] = 0
			}
		}
		if count == 0 { // bound as three.js binds it
			unweighted++
			if weights[0] = 1; int(sets[0].joints[4*vertex]) < jointCount {
				joints[0] = uint16(sets[0].joints[4*vertex])
			}
		}
	}
	if unweighted > 0 {
		l.Warnf("%s: the weights of %d vertices sum to zero, so each follows its first joint", place, unweighted)
	}
}
