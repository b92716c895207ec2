package lod

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/internal/parallel"
)

// simplifier takes points away one at a time, by moving each onto a neighbour. All wedges
// of a point go together, so no crack can open.
type simplifier struct {
	*surface
	keys  []posedTree // the full mesh in the key poses
	home  []uint8     // for each point, the key in which its triangles are largest
	tris  []tri       // at the indices of the full mesh's
	fans  [][]int32   // the living triangles round each point
	plans []plan
	// owners has, for each triangle of the full mesh, the living one that holds its centre.
	owners []int32
	counts map[int32]int // of living triangles, by primitive
	living int
	// widestFan keeps the hub of a fan from being weighed again for each of its spokes.
	widestFan int
	limit     float64 // the highest cost that the last round allowed
	trials    sync.Pool
}

// tri is a triangle as it is now.
type tri struct {
	face
	wedges triangle
	chart  int32
	dead   bool
	// marks are the places of the full mesh that it stands for.
	marks []mark
}

// mark is a point of the full mesh, or the centre of one of its triangles.
type mark struct {
	spot
	chart    int32
	triangle int32 // or -1
}

// plan is a point's cheapest move.
type plan struct {
	onto  int32 // or -1
	cost  float64
	fresh bool
	// bothWays is set once the cost from the full mesh alone, which is quicker, has proved too low.
	bothWays bool
}

func newSimplifier(s *surface, full *tree, keys []shape) *simplifier {
	points := len(s.atPoint)
	z := &simplifier{
		surface: s, home: make([]uint8, points), fans: make([][]int32, points), plans: make([]plan, points), counts: map[int32]int{}, widestFan: 24,
	}
	z.trials.New = func() any { return &trial{simplifier: z} }
	marked := make([]bool, len(s.wedges))
	for i, f := range full.faces {
		c, index := f.corners, int32(i)
		t := tri{face: f, wedges: s.triangles[i], chart: s.wedges[s.triangles[i][0]].chart, dead: c[0] == c[1] || c[1] == c[2] || c[2] == c[0]}
		if !t.dead {
			t.marks = []mark{{centreSpot(c), t.chart, index}}
			for k, w := range t.wedges {
				if z.fans[c[k]] = append(z.fans[c[k]], index); !marked[s.wedges[w].coat] {
					t.marks, marked[s.wedges[w].coat] = append(t.marks, mark{pointSpot(c[k]), t.chart, -1}), true
				}
			}
			z.counts[f.primitive]++
			z.living++
		}
		z.tris, z.owners = append(z.tris, t), append(z.owners, index)
	}
	z.keepHidden()
	z.setKeys(full, keys)
	return z
}

// keepHidden keeps one triangle of each part that is shrunk to a point throughout, which
// would otherwise count as far from the level, and of each primitive that never has any area.
func (z *simplifier) keepHidden() {
	kept := map[face]bool{}
	for i := range z.tris {
		t := &z.tris[i]
		point := t.corners[0]
		if alone := (t.corners == corners{point, point, point}) && len(z.fans[point]) == 0; alone && !kept[t.face] || z.counts[t.primitive] == 0 {
			t.dead, kept[t.face] = false, true
			z.counts[t.primitive]++
			z.living++
		}
	}
}

func (z *simplifier) setKeys(full *tree, keys []shape) {
	// Most points stay with the first key, which is kind to the cache.
	const muchLarger = 4
	largest := make([]float64, len(z.fans))
	for k, key := range keys {
		posed := posedTree{tree: full, shape: key}
		for _, root := range full.roots {
			posed.fit(root)
		}
		z.keys = append(z.keys, posed)
		for point, fan := range z.fans {
			size := 0.0
			for _, t := range fan {
				size += key.normal(z.tris[t].corners).squared()
			}
			if size > muchLarger*largest[point] {
				z.home[point], largest[point] = uint8(k), size
			}
		}
	}
}

// reduce goes on until there are at most so many triangles, or no point can move. Each
// round weighs moves side by side, and then makes the cheapest in a fixed order.
func (z *simplifier) reduce(ctx context.Context, goal int) error {
	const roundShare = 8
	for z.living > goal {
		movable, err := z.replan(ctx)
		if err != nil {
			return err
		}
		if len(movable) == 0 {
			if z.widestFan > z.living {
				return nil
			}
			z.widestFan *= 2
			clear(z.plans)
			continue
		}
		// Most moves take two triangles, and none should be made that the goal does not need.
		movable = movable[:1+min(len(movable)/roundShare, (z.living-goal-1)/2)]
		z.limit = z.plans[movable[len(movable)-1]].cost
		t := z.trials.Get().(*trial)
		for _, point := range movable {
			if p := &z.plans[point]; p.fresh && z.living > goal {
				// Moves nearby may have changed what it costs.
				if t.weigh(point, p.onto, math.Nextafter(z.limit, never), true) <= z.limit {
					t.commit()
				} else {
					p.fresh, p.bothWays = false, true
				}
			}
		}
		z.trials.Put(t)
	}
	return nil
}

// replan returns the points that can move, the cheapest first.
func (z *simplifier) replan(ctx context.Context) (movable []int32, _ error) {
	// A stale plan is left until its old cost says that its turn is coming.
	const run, soon = 128, 1.1
	err := parallel.For(ctx, (len(z.plans)+run-1)/run, func(i int) error {
		t := z.trials.Get().(*trial)
		defer z.trials.Put(t)
		for point := i * run; point < min((i+1)*run, len(z.plans)); point++ {
			if p := &z.plans[point]; !p.fresh && (p.onto < 0 || p.cost <= soon*z.limit) {
				*p = t.cheapest(int32(point), p.bothWays)
			}
		}
		return nil
	})
	for point, p := range z.plans {
		if p.onto >= 0 {
			movable = append(movable, int32(point))
		}
	}
	slices.SortFunc(movable, func(a, b int32) int { return cmp.Or(cmp.Compare(z.plans[a].cost, z.plans[b].cost), cmp.Compare(a, b)) })
	return movable, err
}

// commit makes the move that was weighed last.
func (t *trial) commit() {
	fan := t.fans[t.from]
	t.fans[t.from], t.plans[t.from].onto = nil, -1
	var marks []mark
	var heirs []int32
	for _, index := range fan {
		old := &t.tris[index]
		for i := range old.marks {
			heir, _, _ := t.place(&old.marks[i], old.primitive, 0, 0)
			heirs = append(heirs, t.patch[heir].index)
		}
		marks, old.marks = append(marks, old.marks...), old.marks[:0]
		for _, point := range old.corners {
			t.plans[point].fresh, t.plans[point].bothWays = false, false
		}
		if old.dead = slices.Contains(old.corners[:], t.onto); old.dead {
			t.counts[old.primitive]--
			t.living--
			for _, point := range old.corners {
				t.fans[point] = slices.DeleteFunc(t.fans[point], func(other int32) bool { return other == index })
			}
		}
	}
	for _, moved := range t.patch[:t.moved] {
		t.tris[moved.index].corners, t.tris[moved.index].wedges = moved.corners, moved.wedges
		t.fans[t.onto] = append(t.fans[t.onto], moved.index)
	}
	for i, m := range marks {
		if t.tris[heirs[i]].marks = append(t.tris[heirs[i]].marks, m); m.triangle >= 0 {
			t.owners[m.triangle] = heirs[i]
		}
	}
}

// snapshot returns the living triangles, in the full mesh's order.
func (z *simplifier) snapshot() (triangles []triangle) {
	for i := range z.tris {
		switch t := &z.tris[i]; {
		case t.dead:
		case t.wedges == z.triangles[i]:
			triangles = append(triangles, t.wedges)
		default:
			triangles = append(triangles, z.dress(t.wedges))
		}
	}
	return triangles
}
