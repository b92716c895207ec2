package verify

import (
	"cmp"
	"fmt"
	"slices"
)

// together returns one member for each set of the given points that a level may have joined.
// It errs towards joining: it looks at a few moments, and along one line at a time.
func (l *lodCheck) together(points []int32) map[int32]int32 {
	const looks = 8
	slices.Sort(points)
	sets, along := [][]int32{slices.Compact(points)}, make([]float64, len(l.points))
	for look := range looks {
		moment := l.moments[look*len(l.moments)/looks]
		pose := l.reference.At(l.Clips[moment.clip], moment.time)
		reach := l.blur + 2*l.roundingIn(pose)
		for _, line := range []Vec{{X: 1}, {Y: 1}, {Z: 1}, {0.48, 0.6, 0.64}} {
			var finer [][]int32
			for _, set := range sets {
				for _, point := range set {
					along[point] = pose.Position(int(l.points[point].part), int(l.points[point].vertex)).dot(line)
				}
				slices.SortFunc(set, func(a, b int32) int { return cmp.Compare(along[a], along[b]) })
				for start, end := 0, 1; end <= len(set); end++ {
					if end == len(set) || along[set[end]]-along[set[end-1]] > reach {
						finer, start = append(finer, set[start:end]), end
					}
				}
			}
			sets = slices.DeleteFunc(finer, func(set []int32) bool { return len(set) == 1 })
		}
	}
	leaders := map[int32]int32{}
	for _, set := range sets {
		for _, point := range set {
			leaders[point] = set[0]
		}
	}
	return leaders
}

func leaderOf(leaders map[int32]int32, point int32) int32 {
	if leader, joined := leaders[point]; joined {
		return leader
	}
	return point
}

// borders returns the ends of the edges that more triangles run along one way than the other.
func (l lodMesh) borders(leaders map[int32]int32) (points []int32) {
	balances := map[[2]int32]int{}
	for _, primitive := range l {
		for _, corners := range primitive {
			for k := range corners {
				a, b := leaderOf(leaders, corners[k]), leaderOf(leaders, corners[(k+1)%3])
				balances[[2]int32{min(a, b), max(a, b)}] += cmp.Compare(a, b)
			}
		}
	}
	for edge, balance := range balances {
		if balance != 0 {
			points = append(points, edge[:]...)
		}
	}
	slices.Sort(points)
	return slices.Compact(points)
}

func (l lodMesh) corners() (points []int32) {
	for _, primitive := range l {
		for _, corners := range primitive {
			points = append(points, corners[:]...)
		}
	}
	return points
}

// checkCracks lets a level be open only at points where the full mesh is.
func (l *lodCheck) checkCracks(level lodMesh) error {
	allowed := l.full.borders(nil)
	leaders, open := l.together(append(level.borders(nil), allowed...)), map[int32]bool{}
	for _, point := range allowed {
		open[leaderOf(leaders, point)] = true
	}
	for _, point := range level.borders(leaders) {
		if !open[point] {
			return fmt.Errorf("has a crack at vertex %d, where the full mesh is closed", l.vertexOf(point))
		}
	}
	return nil
}

// sparePoint finds one that could go without opening a crack or emptying a primitive.
func (l *lodCheck) sparePoint(level lodMesh) (point int32, found bool) {
	leaders, held := l.together(level.corners()), map[int32]bool{}
	for _, point := range append(level.borders(nil), l.full.borders(nil)...) {
		held[point] = true
	}
	uses := make([]int, len(l.points))
	for _, point := range level.corners() {
		uses[point]++
	}
	for _, primitive := range level {
		own := map[int32]int{}
		corners := lodMesh{primitive}.corners()
		for _, point := range corners {
			own[point]++
		}
		for _, point := range corners {
			if _, joined := leaders[point]; !joined && !held[point] && own[point] == uses[point] && own[point] < len(primitive) {
				return point, true
			}
		}
	}
	return 0, false
}

// withArea counts the triangles whose corners ever part.
func (l *lodCheck) withArea(mesh lodMesh) (count int) {
	leaders := l.together(mesh.corners())
	for _, primitive := range mesh {
		for _, corners := range primitive {
			if a, b, c := leaderOf(leaders, corners[0]), leaderOf(leaders, corners[1]), leaderOf(leaders, corners[2]); a != b && b != c && c != a {
				count++
			}
		}
	}
	return count
}
