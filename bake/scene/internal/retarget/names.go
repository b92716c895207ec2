package retarget

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Names is how the nodes of a clip's file pair with those of a model.
type Names struct {
	// Targets has the model's node for each of the file's, or -1.
	Targets []int
	// Loosely marks those that pair only past a prefix, case or separators.
	Loosely []bool
	// Repeated has the first of the model's nodes for each name that paired by order.
	Repeated []int
	// Rivals has the model's candidates for each node that could not be paired for that reason.
	Rivals map[int][]int
}

// MatchNames pairs nodes by the given pairs, then by exact names, and then by loose ones.
// Nodes that share an exact name pair up in order, from the top down, and meshes with meshes.
func MatchNames(ofModel, ofFile *Skeleton, given map[int]int) Names {
	model, file := ofModel.Nodes, ofFile.Nodes
	m := Names{Targets: make([]int, len(file)), Loosely: make([]bool, len(file))}
	taken := map[int]bool{}
	for _, target := range given {
		taken[target] = true
	}
	type identity struct {
		name  string
		draws bool
	}
	byName, seen := map[identity][]int{}, map[identity]int{}
	for _, i := range ofModel.topDown() {
		if key := (identity{model[i].Name, model[i].Draws}); key.name != "" && !taken[i] {
			byName[key] = append(byName[key], i)
		}
	}
	hasChildren := map[int]bool{}
	for _, node := range file {
		hasChildren[node.Parent] = true
	}
	for _, i := range ofFile.topDown() {
		// A file of clips may have lost its meshes, and then keeps their nodes without keys.
		key := identity{file[i].Name, file[i].Draws || !file[i].Keyed && !file[i].Joint && !hasChildren[i]}
		if byName[key] == nil {
			key.draws = !key.draws
		}
		target, isGiven := given[i]
		if candidates := byName[key]; !isGiven && len(candidates) > 0 {
			target = candidates[min(seen[key], len(candidates)-1)]
			seen[key]++
			if len(candidates) > 1 && seen[key] == 1 {
				m.Repeated = append(m.Repeated, target)
			}
		} else if !isGiven {
			target = -1
		}
		m.Targets[i], taken[target] = target, true
	}
	open := func(i int) bool { _, isGiven := given[i]; return !isGiven && m.Targets[i] < 0 }
	pairs, rivals := bestPairs(model, file, func(i int) bool { return !taken[i] }, open)
	for i, target := range pairs {
		m.Targets[i], m.Loosely[i] = target, true
	}
	m.Rivals = rivals
	return m
}

// topDown lists the nodes by their depth, and then by their index.
func (s *Skeleton) topDown() []int {
	depths := make([]int, len(s.Nodes))
	for _, i := range s.Order {
		if parent := s.Nodes[i].Parent; parent >= 0 {
			depths[i] = depths[parent] + 1
		}
	}
	return slices.SortedFunc(slices.Values(s.Order), func(a, b int) int { return cmp.Or(depths[a]-depths[b], a-b) })
}

// bestPairs drops as much of each side's usual prefix as pairs the most nodes.
func bestPairs(model, file []Node, free, open func(int) bool) (best map[int]int, rivals map[int][]int) {
	const leastGain = 2 // one pair may be chance
	modelNames, fileNames := looseNames(model), looseNames(file)
	modelPrefix, filePrefix := usualPrefix(model, modelNames), usualPrefix(file, fileNames)
	toBeat := -1
	for a := range len(modelPrefix) + 1 {
		targets := group(model, func(i int) string { return strings.TrimPrefix(modelNames[i], modelPrefix[:a]) }, free)
		for b := 0; b <= len(filePrefix) && len(targets) > 0; b++ {
			sources := group(file, func(i int) string { return strings.TrimPrefix(fileNames[i], filePrefix[:b]) }, open)
			if pairs, unsure := pair(sources, targets); len(pairs) > toBeat {
				if best, rivals, toBeat = pairs, unsure, len(pairs); a+b == 0 {
					toBeat += leastGain - 1
				}
			}
		}
	}
	return best, rivals
}

func pair(sources, targets map[string][]int) (pairs map[int]int, rivals map[int][]int) {
	pairs, rivals = map[int]int{}, map[int][]int{}
	for name, nodes := range sources {
		if len(nodes) == 1 && len(targets[name]) == 1 {
			pairs[nodes[0]] = targets[name][0]
			continue
		}
		for i := 0; i < len(nodes) && len(targets[name]) > 0; i++ {
			rivals[nodes[i]] = targets[name]
		}
	}
	return pairs, rivals
}

func group(nodes []Node, name func(int) string, keep func(int) bool) map[string][]int {
	groups := map[string][]int{}
	for i := range nodes {
		if key := name(i); key != "" && keep(i) {
			groups[key] = append(groups[key], i)
		}
	}
	return groups
}

// Loose returns a name without its namespace, case and separators.
func Loose(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name[strings.LastIndexAny(name, ":|")+1:])
}

func looseNames(nodes []Node) []string {
	names := make([]string, len(nodes))
	for i := range nodes {
		names[i] = Loose(nodes[i].Name)
	}
	return names
}

// usualPrefix returns the longest that three in four of a skeleton's names begin with.
func usualPrefix(nodes []Node, names []string) (prefix string) {
	const longest = 24
	var skeleton []string
	for i, node := range nodes {
		if node.Joint || node.Keyed {
			skeleton = append(skeleton, names[i])
		}
	}
	if len(skeleton) < 2 {
		skeleton = names
	}
	for grew := true; grew && len(prefix) < longest; {
		counts, end := map[string]int{}, len(prefix)+1
		grew = false
		for _, name := range skeleton {
			if len(name) > end && !grew && strings.HasPrefix(name, prefix) {
				if counts[name[:end]]++; 4*counts[name[:end]] >= 3*len(skeleton) && counts[name[:end]] > 1 {
					prefix, grew = name[:end], true
				}
			}
		}
	}
	return prefix
}
