package verify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// pointChecker follows each point of a source through a bake. It chooses no slots: it reads
// from a frame's flags which slots have a new point, and pairs those with the source's
// births in order. From then on a point must stay where it was found.
type pointChecker struct {
	manifest *vat.Manifest
	cloud    *scene.Cloud
	times    []float32
	step     float64 // of the positions' encoding

	at        int               // the source's frame that now is
	now, next *scene.CloudFrame // next is read when it is needed
	tracks    []pointTrack      // of now's points
	previous  *vat.Frame

	particleTallies
	clips    []pointClip
	oldest   float64
	blend    Blend
	miscount string // ends the check, since nothing can be paired after it
}

// pointTrack is one life of a point.
type pointTrack struct {
	born int32 // the source's frame
	slot int32 // -1 until the bake has shown it
}

// pointClip is what was found in one clip.
type pointClip struct {
	points                      int // the most at once
	reached                     box
	worst, stray, gap, gapSlack float64
	first                       []Vec // the true position in each slot of its first frame that has one
}

func (c *pointChecker) check(ctx context.Context, index int, frame *vat.Frame) error {
	if c.miscount != "" {
		return nil
	}
	number := clipAt(c.manifest.Clips, index)
	clip, found := &c.manifest.Clips[number], &c.clips[number]
	time, starts := frameTime(clip, index-clip.FirstFrame), index == clip.FirstFrame
	reached := func(frame int) bool {
		return frame < len(c.times) && float64(c.times[frame]) <= time+scene.FrameSlack(time)
	}
	if c.frame = index; c.now == nil || !reached(c.at) {
		c.at, c.now, c.next, c.tracks = -1, &scene.CloudFrame{}, nil, nil
	}
	for c.at < 0 || reached(c.at+1) {
		if err := c.advance(ctx); err != nil {
			return err
		}
		if at := float64(c.times[c.at]); !starts && at < time-scene.FrameSlack(time) {
			from := frameTime(clip, index-clip.FirstFrame-1)
			c.checkBlend(found, frame, (at-from)/(time-from))
		}
	}
	if starts {
		found.reached = emptyBox()
		for i := range c.tracks {
			c.tracks[i].slot = -1
		}
	}
	c.previous, found.points = frame, max(found.points, len(c.tracks))
	if c.miscount = c.findSlots(clip, frame); c.miscount != "" {
		return nil
	}
	share := 0.0
	if at := float64(c.times[c.at]); c.at+1 < len(c.times) && time-at > scene.FrameSlack(time) {
		share = (time - at) / (float64(c.times[c.at+1]) - at)
		if err := c.readNext(); err != nil {
			return err
		}
	} else {
		time = at
	}
	var truths []Vec // by slot, which only a clip's ends need
	ends := index == clip.FirstFrame+clip.Frames-1
	if starts || ends {
		truths = slices.Repeat([]Vec{{X: math.NaN()}}, c.manifest.Elements)
	}
	for i, track := range c.tracks {
		if truth := c.checkPoint(found, frame, i, time, share); truths != nil {
			truths[track.slot] = truth
		}
	}
	if starts {
		found.first = truths
	}
	if ends {
		found.measureGap(truths)
	}
	return ctx.Err()
}

func (c *pointChecker) readNext() (err error) {
	if c.next == nil {
		c.next, err = c.cloud.Frame(c.at + 1)
	}
	return err
}

// advance goes to the source's next frame.
func (c *pointChecker) advance(ctx context.Context) error {
	if err := c.readNext(); err != nil {
		return err
	}
	tracks, guess := make([]pointTrack, len(c.next.Keys)), 0
	for i, key := range c.next.Keys {
		tracks[i] = pointTrack{int32(c.at + 1), -1}
		if before, lived := findPoint(c.now, key, guess); lived {
			tracks[i], guess = c.tracks[before], before+1
		}
	}
	c.at, c.now, c.next, c.tracks = c.at+1, c.next, nil, tracks
	return ctx.Err()
}

func findPoint(points *scene.CloudFrame, key scene.PointKey, guess int) (int, bool) {
	if guess < len(points.Keys) && points.Keys[guess] == key {
		return guess, true
	}
	return slices.BinarySearchFunc(points.Keys, key, scene.PointKey.Compare)
}

// findSlots checks every slot's flags, and gives each new point the slot that the bake has it in.
// It describes a wrong number of new points.
func (c *pointChecker) findSlots(clip *vat.Clip, frame *vat.Frame) string {
	kept, births := make([]bool, c.manifest.Elements), []*pointTrack{}
	for i := range c.tracks {
		if track := &c.tracks[i]; track.slot >= 0 {
			kept[track.slot] = true
		} else {
			births = append(births, track)
		}
	}
	filled := 0
	for c.particle = 0; c.particle < len(kept); c.particle++ {
		column, row := cellOf(c.manifest.Layout, c.particle)
		age, jumped := frame.Age(column, row)
		empty, lives := frame.Empty(column, row), kept[c.particle]
		c.compare(compareSlot, Vec{X: flagValue(empty && !lives), Y: flagValue(!lives)}, Vec{X: flagValue(empty), Y: flagValue(jumped)}, 0)
		if corner := vecOf(clip.Bounds.Min); empty && !lives {
			c.compare(compareAge, Vec{X: 1}, Vec{X: age}, 0)
			c.compare(compareBounds, corner, vecOf(frame.Position(column, row)), c.step)
		} else if !lives {
			if filled++; filled <= len(births) {
				births[filled-1].slot = int32(c.particle)
			}
		}
	}
	if filled != len(births) {
		return fmt.Sprintf("frame %d of clip %q has %d new points, and its source %d", c.frame-clip.FirstFrame, clip.Name, filled, len(births))
	}
	return ""
}

// checkPoint checks the values of one of now's points, a share of the way to the source's
// next frame, and returns its true position.
func (c *pointChecker) checkPoint(found *pointClip, frame *vat.Frame, point int, time, share float64) Vec {
	m, later, onward := c.manifest, c.now, point // one that dies waits where it is
	if share > 0 {
		if at, lives := findPoint(c.next, c.now.Keys[point], point); lives {
			later, onward = c.next, at
		}
	}
	blended := func(from, to []float32, width, k int) float64 {
		return float64(from[width*point+k]) + share*(float64(to[width*onward+k])-float64(from[width*point+k]))
	}
	c.particle = int(c.tracks[point].slot)
	column, row := cellOf(m.Layout, c.particle)
	from := vecAt(c.now.Positions, 3, point)
	truth, stored := from.plus(vecAt(later.Positions, 3, onward).minus(from).times(share)), vecOf(frame.Position(column, row))
	// Only a blend is rounded to float32.
	c.compare(comparePosition, truth, stored, c.step+flagValue(later != c.now)*ulp*truth.taxicab())
	found.worst = max(found.worst, stored.minus(truth).length())
	found.reached.add(truth)

	age := time - float64(c.times[c.tracks[point].born])
	storedAge, _ := frame.Age(column, row)
	c.oldest = max(c.oldest, age)
	c.compare(compareAge, Vec{X: age}, Vec{X: storedAge * m.MaxAge}, ageStep*m.MaxAge)
	if c.now.Widths != nil {
		c.compare(compareSize, Vec{X: blended(c.now.Widths, later.Widths, 1, 0)}, Vec{X: frame.Width(column, row) * m.MaxWidth}, widthStep*m.MaxWidth)
	}
	if c.now.Colors != nil {
		for k, encoded := range frame.Color(column, row) {
			c.checkChannel(k, blended(c.now.Colors, later.Colors, 4, k), encoded)
		}
	}
	return truth
}

// widthStep is the error of a stored width as a share of maxWidth: half a step of 16 bits,
// and five roundings on the way to it.
const widthStep = 0.5/math.MaxUint16 + 5*ulp

// halfBytes has the light of each sRGB byte at twice its number, and of the edges between them.
var halfBytes = func() (light [2*math.MaxUint8 + 1]float64) {
	for i := range light {
		if encoded := float64(i) / (2 * math.MaxUint8); encoded <= 0.04045 {
			light[i] = encoded / 12.92
		} else {
			light[i] = math.Pow((encoded+0.055)/1.055, 2.4)
		}
	}
	return light
}()

// checkChannel checks that a colour's byte is the nearest, but for two roundings to float32.
func (c *pointChecker) checkChannel(channel int, truth, encoded float64) {
	const alpha = 3
	stored, allowed := encoded, 0.5/math.MaxUint8
	if at := 2 * int(encoded*math.MaxUint8+0.5); channel != alpha {
		edge := min(at+1, len(halfBytes)-1)
		if stored = halfBytes[at]; truth < stored {
			edge = max(at-1, 0)
		}
		allowed = math.Abs(halfBytes[edge] - stored)
	}
	c.compare(compareColor, Vec{X: truth}, Vec{X: stored}, allowed+2*ulp*truth)
}

// checkBlend measures what a player shows at a frame of the source that lies a share of the
// way between two stored ones. Both paths are straight elsewhere, so they are no farther apart.
func (c *pointChecker) checkBlend(found *pointClip, frame *vat.Frame, share float64) {
	for i, track := range c.tracks {
		if track.slot < 0 { // it is not shown yet
			continue
		}
		column, row := cellOf(c.manifest.Layout, int(track.slot))
		played := vecOf(c.previous.Position(column, row))
		if _, jumped := frame.Age(column, row); !jumped {
			played = played.plus(vecOf(frame.Position(column, row)).minus(played).times(share))
		}
		stray := played.minus(vecAt(c.now.Positions, 3, i)).length()
		if found.stray = max(found.stray, stray); Number(toMillimetres(stray)) > c.blend.WorstMM {
			c.blend = Blend{WorstMM: Number(toMillimetres(stray)), Time: float64(c.times[c.at]), Location: Location{Frame: c.frame - 1, Vertex: int(track.slot)}}
		}
	}
}

// measureGap compares the slots of a clip's last frame with those of its first. An empty one is NaN.
func (found *pointClip) measureGap(last []Vec) {
	for slot, start := range found.first {
		if end := last[slot]; math.IsNaN(start.X) != math.IsNaN(end.X) {
			found.gap = math.Inf(1)
		} else if !math.IsNaN(end.X) {
			found.gap, found.gapSlack = max(found.gap, end.minus(start).length()), max(found.gapSlack, ulp*(start.taxicab()+end.taxicab()))
		}
	}
	found.first = nil
}
