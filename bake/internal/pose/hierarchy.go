package pose

import (
	"cmp"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// noParent ends a walk up the hierarchy.
const noParent = math.MaxUint32

// hierarchy is the nodes that matter to the parts, as the kernels read them.
type hierarchy struct {
	sources     []int          // the scene's index of each node
	index       map[int]uint32 // the reverse
	parents     []uint32
	weights     []weightRecord
	firstWeight map[int]uint32 // by the scene's index
}

func newHierarchy(s *scene.Scene, entries []Entry) *hierarchy {
	h := &hierarchy{index: map[int]uint32{}, firstWeight: map[int]uint32{}}
	var include func(node int) uint32
	include = func(node int) uint32 {
		if node < 0 {
			return noParent
		}
		if _, known := h.index[node]; !known {
			parent := include(s.Nodes[node].Parent) // first, as the pose kernel expects
			h.parents = append(h.parents, parent)
			h.index[node] = uint32(len(h.sources))
			h.sources = append(h.sources, node)
		}
		return h.index[node]
	}
	for _, entry := range entries {
		include(entry.Node)
	}
	for _, socket := range s.Sockets {
		include(socket.Node)
	}
	for _, part := range s.Parts {
		if _, known := h.firstWeight[part.Node]; !known && len(part.Targets) > 0 {
			h.firstWeight[part.Node] = uint32(len(h.weights))
			for component, rest := range s.Nodes[part.Node].Weights {
				h.weights = append(h.weights, weightRecord{include(part.Node), uint32(component), float32(rest)})
			}
		}
	}
	return h
}

// Walking from every entry to its root takes time in the square of the depth. So
// in a hierarchy deeper than any character's, the nodes of every so many levels are
// anchors: they are posed first, and walks end at them.
const deepestWalk, anchorGap = 128, 16

// anchors returns the parents at which walks end, and the anchors by level.
func (h *hierarchy) anchors() (parents []uint32, levels [][]entryRecord) {
	depths := make([]int, len(h.parents))
	for i, parent := range h.parents {
		if parent != noParent {
			depths[i] = depths[parent] + 1
		}
	}
	deepest := slices.Max(depths)
	if deepest <= deepestWalk {
		return h.parents, nil
	}
	parents, levels = slices.Clone(h.parents), make([][]entryRecord, deepest/anchorGap)
	for i, depth := range depths {
		if level := depth/anchorGap - 1; depth > 0 && depth%anchorGap == 0 {
			levels[level], parents[i] = append(levels[level], entryRecord{Node: h.parents[i], Anchor: uint32(i)}), noParent
		}
	}
	return parents, levels
}

// nodeRecords moves the roots so that origin becomes zero.
func (h *hierarchy) nodeRecords(s *scene.Scene, origin [3]float64) []nodeRecord {
	records := make([]nodeRecord, len(h.sources))
	for i, source := range h.sources {
		node := &s.Nodes[source]
		var shift [3]float64
		if node.Parent < 0 {
			shift = origin
		}
		if node.Matrix != nil {
			records[i] = nodeRecord{Rest: affineOf(node.Matrix, shift), IsMatrix: 1}
			continue
		}
		for axis := range 3 {
			records[i].Rest[scene.Translation][axis] = float32(node.Translation[axis] - shift[axis])
			records[i].Rest[scene.Scale][axis] = float32(node.Scale[axis])
		}
		for c, v := range node.Rotation {
			records[i].Rest[scene.Rotation][c] = float32(v)
		}
	}
	return records
}

func (h *hierarchy) entryRecords(entries []Entry) []entryRecord {
	records := make([]entryRecord, len(entries))
	for i, entry := range entries {
		records[i] = entryRecord{InverseBind: affineOf(entry.InverseBind, [3]float64{}), Node: h.index[entry.Node]}
	}
	return records
}

func affineOf(columns *[16]float64, shift [3]float64) affine {
	var rows affine
	for k := range rows {
		rows[k] = [4]float32{float32(columns[k]), float32(columns[4+k]), float32(columns[8+k]), float32(columns[12+k] - shift[k])}
	}
	return rows
}

// farOrigin returns the point that the kernels work around. Float32 resolves a
// millimetre at ten kilometres, so a model that stays far away is brought home.
// The origin is zero unless that makes every root translation smaller.
func (h *hierarchy) farOrigin(s *scene.Scene, box vat.Bounds) [3]float64 {
	var origin [3]float64
	for axis := range origin {
		origin[axis] = float64(float32((box.Min[axis] + box.Max[axis]) / 2))
	}
	square := origin[0]*origin[0] + origin[1]*origin[1] + origin[2]*origin[2]
	const farInDiagonals = 8 // nearer than this, float32 loses at most three bits
	helps := math.Sqrt(square) > farInDiagonals*box.Diagonal()
	consider := func(x, y, z float64) { helps = helps && 2*(x*origin[0]+y*origin[1]+z*origin[2]) >= square }
	for _, source := range h.sources {
		if node := &s.Nodes[source]; node.Parent < 0 && node.Matrix != nil {
			consider(node.Matrix[12], node.Matrix[13], node.Matrix[14])
		} else if node.Parent < 0 {
			consider(node.Translation[0], node.Translation[1], node.Translation[2])
		}
	}
	for _, clip := range s.Clips {
		for _, channel := range clip.Channels {
			if _, used := h.index[channel.Node]; used && movesRoot(s, &channel) {
				for key := range channel.Times {
					v := keyValue(&channel, channel.Values, key)
					consider(float64(v[0]), float64(v[1]), float64(v[2]))
				}
			}
		}
	}
	if !helps {
		return [3]float64{}
	}
	return origin
}

// tracks is the keys of the baked clips, as keys.wgsl reads them.
type tracks struct {
	channels []channelRecord
	keys     []float32
	ranges   map[int][2]uint32 // first and end channel, by the scene's clip
}

func newTracks(s *scene.Scene, h *hierarchy, clips []int, origin [3]float64) *tracks {
	t := &tracks{ranges: map[int][2]uint32{}}
	for _, clip := range clips {
		first := len(t.channels)
		var times []float32
		var timesAt int
		for i := range s.Clips[clip].Channels {
			channel := &s.Clips[clip].Channels[i]
			node, used := h.index[channel.Node]
			if !used {
				continue
			}
			if !slices.Equal(channel.Times, times) {
				times, timesAt = channel.Times, len(t.keys)
				t.keys = append(t.keys, times...)
			}
			valuesAt := len(t.keys)
			t.keys = append(t.keys, channel.Values...)
			if movesRoot(s, channel) {
				shiftKeys(channel, t.keys[valuesAt:], origin)
			} else if channel.Path == scene.Rotation && channel.Interpolation == scene.Linear {
				settleTies(t.keys[valuesAt:])
			}
			t.channels = append(t.channels, channelRecord{
				Property: 4*node + uint32(channel.Path), Interpolation: uint32(channel.Interpolation),
				Count: uint32(len(times)), Width: uint32(channel.Width), Times: uint32(timesAt), Values: uint32(valuesAt),
			})
		}
		slices.SortFunc(t.channels[first:], func(a, b channelRecord) int { return cmp.Compare(a.Property, b.Property) })
		t.ranges[clip] = [2]uint32{uint32(first), uint32(len(t.channels))}
	}
	t.keys = append(t.keys, 0, 0, 0) // the kernel reads four numbers at a time
	return t
}

func movesRoot(s *scene.Scene, channel *scene.Channel) bool {
	return channel.Path == scene.Translation && s.Nodes[channel.Node].Parent < 0
}

// keyValue returns one key's value, without a spline's tangents.
func keyValue(channel *scene.Channel, values []float32, key int) []float32 {
	if channel.Interpolation == scene.CubicSpline {
		key = 3*key + 1
	}
	return values[key*channel.Width:][:channel.Width]
}

func shiftKeys(channel *scene.Channel, values []float32, origin [3]float64) {
	for key := range channel.Times {
		value := keyValue(channel, values, key)
		for axis := range value {
			value[axis] = float32(float64(value[axis]) - origin[axis])
		}
	}
}

// tieMargin is twice the kernel's, so that rounding cannot fall between them.
const tieMargin = 2e-6

// settleTies picks the way round between rotations half a turn apart, where the
// sign of a float32 dot product would be left to chance.
func settleTies(quaternions []float32) {
	flipped := false
	for at := 4; at < len(quaternions); at += 4 {
		cosine := 0.0
		for c := range 4 {
			cosine += float64(quaternions[at-4+c]) * float64(quaternions[at+c])
		}
		// An exact tie goes the way the file has it, even after a flip.
		flipped = cosine < 0 && cosine > -tieMargin || cosine == 0 && flipped
		if flipped {
			for c := range 4 {
				quaternions[at+c] = -quaternions[at+c]
			}
		}
	}
}

// Moment is a source time in one of the scene's clips.
type Moment struct {
	Clip int
	Time float64
}

// frameRecord splits the time in two floats, so that a late clip keeps its
// precision and the kernel picks the same keys as float64 would.
func (t *tracks) frameRecord(at Moment) frameRecord {
	time := floor32(at.Time)
	return frameRecord{
		Time: time, TimeRest: float32(at.Time - float64(time)), StepTime: floor32(at.Time + scene.StepSlack(at.Time)),
		FirstChannel: t.ranges[at.Clip][0], EndChannel: t.ranges[at.Clip][1],
	}
}

// floor32 returns the largest float32 that is not above v.
func floor32(v float64) float32 {
	nearest := float32(v)
	if float64(nearest) > v {
		return math.Nextafter32(nearest, float32(math.Inf(-1)))
	}
	return nearest
}
