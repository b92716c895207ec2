package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

// Cloud is the points of a Scattered cache. It is safe for concurrent use.
type Cloud struct {
	Counts []int // of points, in each frame
	// Widest is the greatest width of any point, and 0 if none has one.
	Widest float32
	// Colored is true if any point has a colour, and Translucent if any has an alpha below 1.
	Colored, Translucent bool
	Warnings             []string

	stream *stream
	clues  []clues // for each object
}

// clues are what tells an object's points apart, in all of its frames.
type clues struct{ lacksIDs, repeatsIDs, shrinks bool }

// PointKey is unique within a frame. A point lives for as long as each next frame has its key.
type PointKey struct {
	object int32
	// Points that share an id are told apart by their order, while there are as many.
	twins, twin int32
	id          uint64
}

// Compare orders keys as a CloudFrame has them.
func (k PointKey) Compare(other PointKey) int {
	switch {
	case k.object != other.object:
		return cmp.Compare(k.object, other.object)
	case k.id != other.id:
		return cmp.Compare(k.id, other.id)
	}
	return cmp.Or(cmp.Compare(k.twins, other.twins), cmp.Compare(k.twin, other.twin))
}

// CloudFrame is the points of one frame, by rising key. Widths and Colors are nil if the cloud has none. Where
// only some objects have them, the others are widest and white.
type CloudFrame struct {
	Keys      []PointKey
	Positions []float32 // 3 a point
	Widths    []float32
	Colors    []float32 // 4 a point: linear RGBA from 0 to 1
}

// Cloud reads every frame of a Scattered cache when it is first called.
func (c *Cache) Cloud(ctx context.Context) (*Cloud, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cloud == nil {
		cloud := &Cloud{Counts: make([]int, len(c.Times)), stream: c.stream, clues: make([]clues, len(c.stream.objects))}
		if err := cloud.survey(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), fault.Input.Wrap(err))
		}
		c.cloud = cloud
	}
	return c.cloud, nil
}

// objects returns those of a frame that have points, in the order of their numbers.
func (c *Cloud) objects(frame int) ([]source.Object, error) {
	s := c.stream
	objects, err := s.placed(frame)
	objects = slices.DeleteFunc(objects, func(o source.Object) bool { return len(o.Positions) == 0 })
	for _, o := range objects {
		_, known := s.numbers[o.Name]
		switch count := len(o.Positions) / 3; {
		case err != nil:
		case !known:
			err = c.changed(frame)
		case o.IDs != nil && len(o.IDs) != count || o.Sizes != nil && len(o.Sizes) != count || o.Colors != nil && len(o.Colors) != 4*count:
			err = fmt.Errorf("%s: its ids, sizes or colours are not one for each of its %d points; export it again", s.describe(frame), count)
		case firstNonFinite(o.Colors) >= 0 || slices.ContainsFunc(o.Sizes, func(size float32) bool { return !(c.width(size) <= math.MaxFloat32) }):
			err = errors.New(s.describe(frame) + ": a size or colour is not a finite number; export it again, or without them")
		}
	}
	slices.SortFunc(objects, func(a, b source.Object) int { return s.numbers[a.Name] - s.numbers[b.Name] })
	return objects, err
}

func (c *Cloud) changed(frame int) error {
	return errors.New(c.stream.describe(frame) + ": it has changed since it was first read; bake again once the export has finished")
}

// width takes a size to the scene's units. The space scales all axes alike, and never turns X.
func (c *Cloud) width(size float32) float32 {
	return float32(math.Abs(float64(size) * c.stream.space[0][0]))
}

func (c *Cloud) survey(ctx context.Context) error {
	var mu sync.Mutex
	counts, errs, glows := make([]map[int]int, len(c.Counts)), make([]error, len(c.Counts)), false
	if err := parallel.For(ctx, len(c.Counts), func(frame int) error {
		var objects []source.Object
		objects, errs[frame] = c.objects(frame)
		counts[frame] = map[int]int{}
		for _, o := range objects {
			number, repeats := c.stream.numbers[o.Name], len(slices.Compact(slices.Sorted(slices.Values(o.IDs)))) < len(o.IDs)
			counts[frame][number], c.Counts[frame] = len(o.Positions)/3, c.Counts[frame]+len(o.Positions)/3
			mu.Lock()
			found := &c.clues[number]
			found.lacksIDs, found.repeatsIDs, c.Colored = found.lacksIDs || o.IDs == nil, found.repeatsIDs || repeats, c.Colored || o.Colors != nil
			for _, size := range o.Sizes {
				c.Widest = max(c.Widest, c.width(size))
			}
			for i, channel := range o.Colors {
				c.Translucent, glows = c.Translucent || i%4 == 3 && channel < 1, glows || channel > 1
			}
			mu.Unlock()
		}
		return nil
	}); err != nil {
		return err
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for frame := 1; frame < len(counts); frame++ {
		for number, count := range counts[frame] {
			c.clues[number].shrinks = c.clues[number].shrinks || count < counts[frame-1][number]
		}
	}
	c.warn(glows)
	return nil
}

func (c *Cloud) warn(glows bool) {
	warnOf := func(applies func(clues) bool, format string) {
		if number := slices.IndexFunc(c.clues, applies); number >= 0 {
			subject := "the points"
			if len(c.clues) > 1 {
				subject = fmt.Sprintf("the points of %q", c.stream.objects[number].name)
			}
			c.Warnings = append(c.Warnings, fmt.Sprintf(format, subject))
		}
	}
	warnOf(func(o clues) bool { return o.lacksIDs && o.shrinks },
		"%s have no ids and some of them die, so nothing tells which is which: each frame is shown as it is, without blending or ages; export them with an id attribute")
	warnOf(func(o clues) bool { return o.repeatsIDs && !o.lacksIDs },
		"some of %s share an id, so those are followed by their order, and start anew when their number changes; give each an id of its own")
	if glows {
		c.Warnings = append(c.Warnings, "some colours are brighter than 1, and are stored as 1; scale them down, and brighten them in the player")
	}
}

// Frame reads the points of a frame.
func (c *Cloud) Frame(frame int) (*CloudFrame, error) {
	objects, err := c.objects(frame)
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	count := c.Counts[frame]
	p := &CloudFrame{Keys: make([]PointKey, 0, count), Positions: make([]float32, 0, 3*count)}
	if c.Widest > 0 {
		p.Widths = make([]float32, 0, count)
	}
	if c.Colored {
		p.Colors = make([]float32, 0, 4*count)
	}
	for i := range objects {
		c.add(p, &objects[i], frame)
	}
	if len(p.Keys) != count {
		return nil, fault.Input.Wrap(c.changed(frame))
	}
	return p, nil
}

func (c *Cloud) add(p *CloudFrame, o *source.Object, frame int) {
	number, order, first := c.stream.numbers[o.Name], make([]int32, len(o.Positions)/3), len(p.Keys)
	for i := range order {
		order[i] = int32(i)
	}
	byID := !c.clues[number].lacksIDs && o.IDs != nil
	if byID && !slices.IsSorted(o.IDs) {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(o.IDs[a], o.IDs[b]), int(a-b)) })
	}
	for _, i := range order {
		key := PointKey{object: int32(number), id: uint64(i)}
		if byID {
			key.id = o.IDs[i]
		} else if c.clues[number].shrinks {
			key.id |= uint64(frame) << 32
		}
		p.Keys, p.Positions = append(p.Keys, key), append(p.Positions, o.Positions[3*int(i):][:3]...)
		if p.Widths != nil && o.Sizes != nil {
			p.Widths = append(p.Widths, c.width(o.Sizes[i]))
		} else if p.Widths != nil {
			p.Widths = append(p.Widths, c.Widest)
		}
		if p.Colors != nil && o.Colors != nil {
			for _, channel := range o.Colors[4*int(i):][:4] {
				p.Colors = append(p.Colors, min(max(channel, 0), 1))
			}
		} else if p.Colors != nil {
			p.Colors = append(p.Colors, 1, 1, 1, 1)
		}
	}
	if c.clues[number].repeatsIDs {
		numberTwins(p.Keys[first:])
	}
}

func numberTwins(keys []PointKey) {
	for len(keys) > 0 {
		count := 1
		for count < len(keys) && keys[count].id == keys[0].id {
			count++
		}
		for i := range count {
			keys[i].twins, keys[i].twin = int32(count), int32(i)
		}
		keys = keys[count:]
	}
}
