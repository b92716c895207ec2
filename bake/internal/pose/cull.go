package pose

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/lanes"
)

const (
	// cullSlack, as a share of the numbers that meet in a position, is more than float32
	// loses in skinning with the most joints and targets. cull.wgsl has it too.
	cullSlack = 1.0 / 1024
	// mostBoxes is how many joints a cluster may follow before it is cheaper to skin it.
	mostBoxes = 48
)

// clusters bound runs of neighbouring vertices. A skinned vertex is a mean of its
// joints' images, so it lies in any box that holds the image of each joint's box.
type clusters struct {
	records []clusterRecord
	boxes   []jointBoxRecord
	reaches []reachRecord
}

var emptyBox = func() lanes.Box {
	inf := float32(math.Inf(1))
	return lanes.Box{Low: [3]float32{inf, inf, inf}, High: [3]float32{-inf, -inf, -inf}}
}()

func widen(box *lanes.Box, low, high *[3]float32) {
	for axis := range 3 {
		if low[axis] < box.Low[axis] {
			box.Low[axis] = low[axis]
		}
		if high[axis] > box.High[axis] {
			box.High[axis] = high[axis]
		}
	}
}

func (c *clusters) add(vertices []lanes.Vertex) {
	var entries []uint32
	var boxes []lanes.Box
	rest, firstReach, reachOf := emptyBox, len(c.reaches), map[uint32]int{}
	for i := range vertices {
		v := &vertices[i]
		widen(&rest, &v.Rest, &v.Rest)
		for _, influence := range v.Influences {
			if at := slices.Index(entries, influence.Entry); at >= 0 {
				widen(&boxes[at], &v.Position, &v.Position)
			} else if len(entries) <= mostBoxes {
				entries, boxes = append(entries, influence.Entry), append(boxes, lanes.Box{Low: v.Position, High: v.Position})
			}
		}
		for _, morph := range v.Morphs {
			at, known := reachOf[morph.Weight]
			if !known {
				at = len(c.reaches)
				reachOf[morph.Weight], c.reaches = at, append(c.reaches, reachRecord{Weight: morph.Weight})
			}
			for axis, offset := range morph.Position {
				c.reaches[at].Reach[axis] = max(c.reaches[at].Reach[axis], abs(offset))
			}
		}
	}
	record := clusterRecord{RestLow: rest.Low, RestHigh: rest.High, FirstBox: uint32(len(c.boxes)), FirstReach: uint32(firstReach), EndReach: uint32(len(c.reaches))}
	for i := 0; i < len(boxes) && len(boxes) <= mostBoxes; i++ {
		box := jointBoxRecord{Entry: entries[i]}
		for axis, low := range boxes[i].Low {
			box.Centre[axis], box.Half[axis] = low/2+boxes[i].High[axis]/2, boxes[i].High[axis]/2-low/2
		}
		c.boxes = append(c.boxes, box)
	}
	record.EndBox = uint32(len(c.boxes))
	c.records = append(c.records, record)
}

// cull is the Go twin of cull.wgsl. It reports that a cluster can widen neither box.
func (c *clusters) cull(cluster int, at *lanes.Pose, bounds, values *lanes.Box) bool {
	record := &c.records[cluster]
	var morphed [3]float32
	for _, reach := range c.reaches[record.FirstReach:record.EndReach] {
		for axis := range morphed {
			morphed[axis] += abs(at.Weights[reach.Weight]) * reach.Reach[axis]
		}
	}
	for i := record.FirstBox; i < record.EndBox; i++ {
		box := &c.boxes[i]
		x, y, z := box.Centre[0], box.Centre[1], box.Centre[2]
		grown := func(axis int) float32 {
			return (box.Half[axis]+morphed[axis])*(1+cullSlack) + cullSlack*abs(box.Centre[axis])
		}
		halfX, halfY, halfZ := grown(0), grown(1), grown(2)
		for axis := range 3 {
			r := &at.Palette[box.Entry][axis]
			centre := r[0]*x + r[1]*y + r[2]*z + r[3]
			half := abs(r[0])*halfX + abs(r[1])*halfY + abs(r[2])*halfZ + cullSlack*abs(r[3])
			low, high := centre-half, centre+half
			if within := low >= bounds.Low[axis] && high <= bounds.High[axis] &&
				low-record.RestHigh[axis] >= values.Low[axis] && high-record.RestLow[axis] <= values.High[axis]; !within {
				return false
			}
		}
	}
	return record.FirstBox < record.EndBox
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) & math.MaxInt32) }
