package scene

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
)

// Flow says what stays the same through a cache's frames.
type Flow int

// The flows.
const (
	Deforming Flow = iota // the faces, so the scene has parts
	Remeshed              // nothing: each frame has faces of its own
	Scattered             // there are only points
)

// Cache is motion that is stored vertex by vertex, in frames that are read as they are
// needed. Between two frames, vertices move in straight lines. It is safe for concurrent use.
type Cache struct {
	Flow  Flow
	Times []float32 // of each frame, rising
	// Moves is false if all frames are alike.
	Moves bool

	stream  *stream
	sources []vertexSource // for each vertex of the scene
	shading shading

	mu     sync.Mutex
	recent []*keptFrame // the latest last
	err    error
	cloud  *Cloud
}

// FrameSlack returns how far a time may be from that of a cache's frame, and still be it.
func FrameSlack(time float64) float64 { return 0x1p-22 * max(math.Abs(time), 1) }

// vertexSource is where a vertex is in a frame. The corner has its normal.
type vertexSource struct{ object, point, corner int32 }

// Frame has 3 numbers for each vertex of the scene. The caller must not change them. A
// hidden object is drawn together in one point.
type Frame struct {
	Positions []float32
	// Normals works them out when it is first called. They have unit length.
	Normals func() []float32
}

type keptFrame struct {
	index int
	get   func() *Frame
}

// Frame reads a frame of a deforming cache. The latest are kept, since a bake and its check
// need the same ones. After a failure it has zeros, and Err tells why.
func (c *Cache) Frame(index int) *Frame {
	const keptBytes, fewest, bytesAVertex = 96 << 20, 4, 24
	c.mu.Lock()
	kept := &keptFrame{index, sync.OnceValue(func() *Frame { return c.read(index) })}
	if at := slices.IndexFunc(c.recent, func(k *keptFrame) bool { return k.index == index }); at >= 0 {
		kept = c.recent[at]
		c.recent = slices.Delete(c.recent, at, at+1)
	} else if len(c.recent) >= max(fewest, min(keptBytes/(bytesAVertex*len(c.sources)), 256)) {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, kept)
	c.mu.Unlock()
	return kept.get()
}

// Err returns the first failure to read a frame that Load had read, as when its file has
// changed since. A nil cache has none.
func (c *Cache) Err() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

func (c *Cache) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = fault.Input.Wrap(err)
	}
}

func (c *Cache) read(index int) *Frame {
	frame := &Frame{Positions: make([]float32, 3*len(c.sources))}
	objects, err := c.stream.aligned(index)
	if err != nil {
		c.fail(err)
		frame.Normals = func() []float32 { return c.shading.rest }
		return frame
	}
	for v, from := range c.sources {
		points, at := objects[from.object].Positions, 3*from.point
		if points == nil {
			points, at = c.stream.hiddenAt(int(from.object), index), 0
		}
		*(*[3]float32)(frame.Positions[3*v:]) = [3]float32(points[at:])
	}
	stated := make([]func() (source.Values, error), len(objects))
	for i := 0; i < len(objects) && c.shading.stated; i++ {
		stated[i] = objects[i].Normals
	}
	frame.Normals = sync.OnceValue(func() []float32 {
		normals, err := c.normalsOf(frame.Positions, stated)
		if err != nil {
			c.fail(fmt.Errorf("%s: %w", c.stream.describe(index), err))
		}
		return normals
	})
	return frame
}

// shading is how a cache's vertices get their normals.
type shading struct {
	stated bool // by the frames, where they have any
	// groups has the number that each vertex shares with those that take the same normal.
	groups    []int32
	count     int      // of groups
	triangles []uint32 // of the scene's vertices
	rest      []float32
}

// normalsOf takes those that each object states, and otherwise those of the faces. A vertex
// on no face keeps its normal at rest.
func (c *Cache) normalsOf(positions []float32, stated []func() (source.Values, error)) ([]float32, error) {
	s, values := &c.shading, make([]source.Values, len(stated))
	normals, missing := slices.Clone(s.rest), false
	for i, read := range stated {
		var err error
		if read != nil {
			if values[i], err = read(); err != nil {
				return normals, err
			}
		}
		missing = missing || read == nil
	}
	var sums []vector
	if missing {
		sums = s.faceSums(positions)
	}
	for v, from := range c.sources {
		var normal vector
		if own := &values[from.object]; own.Numbers != nil {
			normal = c.stream.space.direction(elementAt(own, int(from.point), int(from.corner), 3))
		} else if missing {
			normal = sums[s.groups[v]]
		}
		if length := normal.length(); length > 0 && length < 1e300 {
			normal.times(1/length).store(normals, 3, v)
		}
	}
	return normals, nil
}

func (s *shading) faceSums(positions []float32) []vector {
	sums := make([]vector, s.count)
	for corners := s.triangles; len(corners) >= 3; corners = corners[3:] {
		a, b, c := positions[3*corners[0]:][:3], positions[3*corners[1]:][:3], positions[3*corners[2]:][:3]
		ux, uy, uz := float64(b[0])-float64(a[0]), float64(b[1])-float64(a[1]), float64(b[2])-float64(a[2])
		vx, vy, vz := float64(c[0])-float64(a[0]), float64(c[1])-float64(a[1]), float64(c[2])-float64(a[2])
		x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		for _, corner := range corners[:3] {
			sum := &sums[s.groups[corner]]
			sum[0], sum[1], sum[2] = sum[0]+x, sum[1]+y, sum[2]+z
		}
	}
	return sums
}

// numbersAt returns a corner's element of some values, or nil if it is out of range.
func numbersAt(values *source.Values, point, corner, width int) []float32 {
	element := point
	if values.Indices != nil && corner >= len(values.Indices) {
		return nil
	} else if values.Indices != nil {
		element = int(values.Indices[corner])
	}
	if width*(element+1) > len(values.Numbers) {
		return nil
	}
	return values.Numbers[width*element:][:width]
}

// elementAt is numbersAt for a direction, which is 0 where there is none.
func elementAt(values *source.Values, point, corner, width int) vector {
	if numbers := numbersAt(values, point, corner, width); numbers != nil {
		return vectorAt(numbers, width, 0)
	}
	return vector{}
}

// Pieces returns a number for each vertex, from 0 up, that it shares with those that
// triangles or seams join it to.
func (c *Cache) Pieces() (pieces []int32, count int) {
	parents := make([]int32, len(c.sources))
	for v := range parents {
		parents[v] = int32(v)
	}
	root := func(v int32) int32 {
		for ; parents[v] != v; v = parents[v] {
			parents[v] = parents[parents[v]]
		}
		return v
	}
	join := func(a, b int32) { parents[max(root(a), root(b))] = min(root(a), root(b)) }
	for corners := c.shading.triangles; len(corners) >= 3; corners = corners[3:] {
		join(int32(corners[0]), int32(corners[1]))
		join(int32(corners[0]), int32(corners[2]))
	}
	firsts := map[[2]uint64]int32{}
	for v, from := range c.sources {
		key := [2]uint64{uint64(from.object), c.stream.objects[from.object].paths[from.point]}
		if first, known := firsts[key]; known {
			join(first, int32(v))
		} else {
			firsts[key] = int32(v)
		}
	}
	pieces = make([]int32, len(parents))
	for v := range pieces {
		if pieces[v] = pieces[root(int32(v))]; root(int32(v)) == int32(v) {
			pieces[v], count = int32(count), count+1
		}
	}
	return pieces, count
}
