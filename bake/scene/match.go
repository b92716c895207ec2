package scene

import (
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/retarget"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// givenJoint is one entry of Options.MapJoints.
type givenJoint struct {
	from string
	to   int // or -1 to pair it with none
	used bool
}

func (l *loader) givenJoints() (given []*givenJoint) {
	for _, entry := range l.options.MapJoints {
		from, to, paired := strings.Cut(entry, "=")
		joint := &givenJoint{from: strings.TrimSpace(from), to: -1}
		if to = strings.TrimSpace(to); to != "" {
			joint.to = findJoint(l.Nodes, to)
		}
		switch {
		case !paired || joint.from == "":
			l.Failf("‹mapJoints› %s: write FROM=TO, with the joint of the clip's file first and the model's second", source.Quote(entry))
		case len(l.options.Animations) == 0:
			l.Failf("‹mapJoints› pairs the joints of another file with the model's; name that file with ‹animations›")
		case to != "" && joint.to < 0 && findJoint(l.Nodes, joint.from) >= 0:
			l.Failf("‹mapJoints› %s: the model has no one node called %s; its own joint comes second, so you may mean %s", source.Quote(entry), source.Quote(to), source.Quote(to+"="+joint.from))
		case to != "" && joint.to < 0:
			l.Failf("‹mapJoints› %s: the model has no one node called %s; `vatbake inspect` lists its joints", source.Quote(entry), source.Quote(to))
		case slices.ContainsFunc(given, func(other *givenJoint) bool { return other.from == joint.from && other.to != joint.to }):
			l.Failf("‹mapJoints› pairs %s with two joints; keep one", source.Quote(joint.from))
		}
		given = append(given, joint)
	}
	return given
}

// findJoint returns the node of that name, a joint before a mesh; or else that index; or
// else the only one of that name but for namespace, case and separators; or -1.
func findJoint(nodes []source.Node, name string) int {
	if exact := find(len(nodes), func(i int) string { return nodes[i].Name }, name); exact != nil {
		return exact[max(slices.IndexFunc(exact, func(i int) bool { return nodes[i].Mesh == nil }), 0)]
	}
	found, loose := -1, retarget.Loose(name)
	for i := range nodes {
		if loose != "" && retarget.Loose(nodes[i].Name) == loose {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func (l *loader) checkGiven(given []*givenJoint) {
	for _, joint := range given {
		if !joint.used {
			l.Failf("‹mapJoints›: no file of ‹animations› has one node called %s; write FROM=TO, with the joint of the clip's file first", source.Quote(joint.from))
		}
	}
}

// givenPairs returns the model's node for each of the file's that the user paired.
func (b *borrowing) givenPairs(given []*givenJoint) map[int]int {
	pairs, claimed := map[int]int{}, map[int]int{}
	for _, joint := range given {
		node := findJoint(b.Nodes, joint.from)
		if node < 0 {
			continue
		}
		if other, twice := claimed[joint.to]; twice && other != node && joint.to >= 0 {
			b.Failf("‹mapJoints› pairs both %s and %s with one joint of the model; keep one", b.nameOf(other), b.nameOf(node))
		}
		pairs[node], claimed[joint.to], joint.used = joint.to, node, true
	}
	return pairs
}

// matchNodes pairs the nodes of a clip's file with the model's.
func (b *borrowing) matchNodes(given []*givenJoint) {
	b.given = b.givenPairs(given)
	if b.names = retarget.MatchNames(b.modelBind, b.fileBind, b.given); b.names.Repeated != nil {
		b.Warnf("the model has several nodes named %s, which are matched in order", b.modelNames(b.names.Repeated))
	}
}

func (b *borrowing) checkRivals() {
	for _, node := range source.SortedKeys(b.names.Rivals) {
		if b.fileBind.Nodes[node].Keyed {
			b.Failf("joint %s is like the model's %s, and the match is not the only one; settle it with ‹mapJoints› FROM=TO", b.nameOf(node), b.modelNames(b.names.Rivals[node]))
		}
	}
}

// nameOf names a node of the clip's file.
func (b *borrowing) nameOf(node int) string {
	if b.Nodes[node].Name == "" {
		return b.Nodes[node].Place
	}
	return source.Quote(b.Nodes[node].Name)
}

func (b *borrowing) modelNames(nodes []int) string {
	var names []string
	for _, node := range nodes {
		names = append(names, source.Quote(b.model.Nodes[node].Name))
	}
	return source.ListNames(names)
}

// stillJoints returns the model's joints that move vertices, and that nothing in the file stands for.
func (b *borrowing) stillJoints() (still []int, joints int) {
	matched := map[int]bool{}
	for _, target := range b.names.Targets {
		matched[target] = true
	}
	for i, node := range b.modelBind.Nodes {
		if !node.Joint || !node.Carries {
			continue
		}
		if joints++; !matched[i] {
			still = append(still, i)
		}
	}
	return still, joints
}

// checkMatches warns of keys that find no node, and refuses another rig altogether.
func (b *borrowing) checkMatches(clips []Clip) {
	var lost, idle, described []string
	keyed, paths := 0, map[int][]string{}
	for _, clip := range b.Clips {
		for _, channel := range clip.Channels {
			if channel.Skip == "" && !slices.Contains(paths[channel.Node], channel.Path) {
				paths[channel.Node] = append(paths[channel.Node], channel.Path)
			}
		}
	}
	moving := map[int]bool{}
	for _, clip := range clips {
		for _, channel := range clip.Channels {
			moving[channel.Node] = moving[channel.Node] || channel.Path > Scale || leavesRest(&channel, &b.scene.Nodes[channel.Node])
		}
	}
	for _, node := range source.SortedKeys(paths) {
		_, given := b.given[node]
		switch name := b.nameOf(node); {
		case b.names.Targets[node] >= 0:
			keyed++
		case given:
		case moving[node] || slices.Contains(paths[node], "weights"):
			lost, described = append(lost, name), append(described, name+" ("+strings.Join(paths[node], ", ")+")")
		default: // exporters key the ends of limbs too
			idle = append(idle, name)
		}
	}
	const remedy = "use clips made for this rig, or pair the joints with ‹mapJoints› FROM=TO; `vatbake inspect` lists the model's"
	if still, joints := b.stillJoints(); keyed == 0 {
		b.Failf("animations: no channel applies to the model, and these found no node: %s; %s", source.ListNames(append(lost, idle...)), remedy)
	} else if len(lost) > keyed && 2*len(still) > joints {
		b.Failf("animations: only %d of its %d animated nodes match the model's, and these found none: %s; %s", keyed, keyed+len(lost), source.ListNames(lost), remedy)
	}
	for group := range slices.Chunk(described, source.MostListed) {
		b.Warnf("these channels found no node of that name in the model, which ‹mapJoints› can settle: %s", source.ListNames(group))
	}
}

func leavesRest(channel *Channel, node *Node) bool {
	const rounding = 1e-4
	rest := [...][]float64{node.Translation[:], node.Rotation[:], node.Scale[:]}[channel.Path]
	slack := rounding * max(1, slices.Max(rest), -slices.Min(rest))
	for key := range channel.Times {
		if !slices.EqualFunc(channel.value(key), rest, func(v float32, want float64) bool { return math.Abs(float64(v)-want) <= slack }) {
			return true
		}
	}
	return false
}
