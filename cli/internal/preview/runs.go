package preview

import "math/bits"

// runs mirrors the dictionary that LZW builds from a frame: a tree of the runs
// of entries seen so far. Were it to differ, the file would only be larger.
type runs struct {
	nodes          [1 << 12]runNode // by code
	current        uint16
	roots, highest uint16
}

type runNode struct {
	parent         uint16
	child, sibling uint16 // 0 for none
	entry          uint8
}

func newRuns(entries int) *runs {
	// Two codes follow those of single entries: one to start again and one to end.
	roots := uint16(1) << max(bits.Len(uint(entries-1)), 2)
	return &runs{roots: roots, highest: roots + 1}
}

// follow lengthens the current run by an entry, or records that and starts anew.
func (r *runs) follow(entry uint8, first bool) {
	if first {
		r.current = uint16(entry)
		return
	}
	parent := &r.nodes[r.current]
	for run := parent.child; run != 0; run = r.nodes[run].sibling {
		if r.nodes[run].entry == entry {
			r.current = run
			return
		}
	}
	r.highest++
	r.nodes[r.highest], parent.child = runNode{parent: r.current, sibling: parent.child, entry: entry}, r.highest
	if int(r.highest) == len(r.nodes)-1 {
		*r = runs{roots: r.roots, highest: r.roots + 1}
	}
	r.current = uint16(entry)
}

// spell writes out a run, which has as many entries as fit.
func (r *runs) spell(run uint16, entries []uint8) {
	for i := len(entries) - 1; i > 0; i-- {
		entries[i], run = r.nodes[run].entry, r.nodes[run].parent
	}
	entries[0] = uint8(run)
}
