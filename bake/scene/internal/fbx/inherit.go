package fbx

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// The values of InheritType, by what becomes of the parent's scale. In all three it
// moves the child's origin.
const (
	scaleAlongOwnAxes = 0 // RrSs: it applies along the child's axes, so nothing shears
	scaleAsMatrix     = 1 // RSrs: the plain product of matrices
	scaleIgnored      = 2 // Rrs: Maya's segment scale compensation
)

// inheritance turns the other two modes into plain products. A scale is split into its
// size, which is its x, and its proportions. Size commutes with rotation, so a child
// can undo it in its own scale. Only proportions need a node between the two.
type inheritance struct {
	mode int
	// carried are the ancestors whose proportions apply along this node's axes.
	// proportioned adds the node itself, if its scale is ever uneven.
	carried, proportioned *ancestors
	helper                int  // the node that undoes the parent's proportions, or 0 for none
	divisor               bool // a child divides by its scale, so that must not be 0
}

// ancestors is a list whose tail many nodes may share.
type ancestors struct {
	*node
	next *ancestors
}

func (r *reader) planInheritance() {
	uneven := r.unevenNodes()
	for _, n := range r.nodes {
		n.mode = scaleAsMatrix
		if mode, p := n.number("InheritType", scaleAsMatrix), n.parent; p != nil && (mode == scaleAlongOwnAxes || mode == scaleIgnored) {
			if n.mode, n.carried = int(mode), p.proportioned; mode == scaleIgnored {
				n.carried, p.divisor = p.carried, true
			}
			if p.proportioned != nil {
				p.divisor = true
				n.helper = r.addNode(source.Node{Place: n.place(), Name: n.label + " (parent scale)", Helper: true})
			}
		}
		if n.proportioned = n.carried; uneven[n.object] {
			n.proportioned = &ancestors{n, n.carried}
		}
	}
}

// unevenNodes finds those whose scale ever differs between axes.
func (r *reader) unevenNodes() map[*object]bool {
	isUneven := func(scale mgl64.Vec3) bool { // by more than exporters' noise
		return max(math.Abs(scale[1]-scale[0]), math.Abs(scale[2]-scale[0])) > relativeTolerance*math.Abs(scale[0])
	}
	uneven := map[*object]bool{}
	for _, n := range r.nodes {
		uneven[n.object] = isUneven(n.vector(inputNames[scaling], ones))
	}
	for _, t := range r.takes {
		for target, scale := range t.signals {
			if target.property != inputNames[scaling] || uneven[target.object] {
				continue
			}
			times, _ := t.moments(scale.curves())
			for i := range len(times) - 1 { // equal keys may have unequal slopes
				times = append(times, times[i]+(times[i+1]-times[i])/3)
			}
			uneven[target.object] = slices.ContainsFunc(times, func(time float64) bool { return isUneven(scale.at(time)) })
		}
	}
	return uneven
}

// awayFromZero leaves a scale too small to see, but one that can be undone.
func awayFromZero(scale mgl64.Vec3) mgl64.Vec3 {
	const least = 1e-6
	for axis, value := range scale {
		if math.Abs(value) < least {
			scale[axis] = least
		}
	}
	return scale
}

// proportions multiplies those of some scales.
func proportions(scales []signal, time float64) mgl64.Vec3 {
	product := ones
	for i := range scales {
		scale := awayFromZero(scales[i].at(time))
		product = scaled(product, scale.Mul(1/scale[0]))
	}
	return product
}
