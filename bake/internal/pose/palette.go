package pose

import "github.com/vatbake/vatbake/bake/scene"

// Palette numbers the matrices that vertices are skinned by. Each joint of a used
// skin has one entry, and so has each placement of a rigid node.
type Palette struct {
	Entries    []Entry
	firstEntry []int // for each part
}

// Entry names its matrix as one joint of a part that uses it.
type Entry struct {
	Part, Joint int
	node        int
	inverseBind *[16]float64
}

func newPalette(s *scene.Scene) *Palette {
	type owner struct{ skin, node, instance int }
	r, firsts := &Palette{}, map[owner]int{}
	for i := range s.Parts {
		part := &s.Parts[i]
		key := owner{skin: part.Skin}
		if part.Skin < 0 {
			key.node, key.instance = part.Node, part.Instance
		}
		if _, known := firsts[key]; !known {
			firsts[key] = len(r.Entries)
			if part.Skin < 0 {
				r.Entries = append(r.Entries, Entry{i, 0, part.Node, &part.Placement})
			} else {
				skin := &s.Skins[part.Skin]
				for joint, node := range skin.Joints {
					r.Entries = append(r.Entries, Entry{i, joint, node, &skin.InverseBind[joint]})
				}
			}
		}
		r.firstEntry = append(r.firstEntry, firsts[key])
	}
	return r
}

// Influence returns a vertex's kth entry and weight. Past its last influence, it
// returns the first entry and no weight.
func (m *Model) Influence(part, vertex, k int) (entry int, weight float32) {
	p, r := &m.Scene.Parts[part], m.Palette
	if p.Skin < 0 {
		if k == 0 {
			weight = 1
		}
		return r.firstEntry[part], weight
	}
	at := vertex * p.Influences
	if k < p.Influences && p.Weights[at+k] > 0 {
		return r.firstEntry[part] + int(p.Joints[at+k]), p.Weights[at+k]
	}
	return r.firstEntry[part] + int(p.Joints[at]), 0
}

func mostInfluences(s *scene.Scene) int {
	most := 1
	for _, part := range s.Parts {
		if part.Skin >= 0 {
			most = max(most, part.Influences)
		}
	}
	return most
}
