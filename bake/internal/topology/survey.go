// Package topology is the mode for a mesh whose faces change: each frame keeps its own
// vertices and triangles, and all frames lie end to end.
package topology

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

// Survey is what one pass over the frames that an order needs has found.
type Survey struct {
	order *mesh.Order
	fps   vat.FrameRate
	clips []vat.Clip // with their bounds and loop hints
	// stored has each frame of the cache once, in the order in which clips first show them,
	// and shown the place there of each overall frame.
	stored  []frame
	shown   []int
	counts  vat.Topology
	largest int // a place in stored
	box     vat.Bounds
	uvs     vat.Bounds // in x and y
	leftOut []string
}

// frame is one of the cache's, and its place in the textures.
type frame struct {
	vat.TopologyFrame
	number int
	box    vat.Bounds
}

// NewSurvey reads the frames of an order whose scene is a cache with faces.
func NewSurvey(ctx context.Context, order *mesh.Order) (*Survey, error) {
	s := &Survey{order: order, fps: cmp.Or(order.Request.FPS, vat.SourceRate), box: pack.EmptyBox(), uvs: pack.EmptyBox()}
	s.clips = order.Model.ClipTable(order.Model.FrameCounts(s.fps))
	if frames := (&vat.Manifest{Clips: s.clips}).Frames(); frames > draft.MaxFrames {
		return nil, fault.Input.Errorf("the clips come to %d frames and the limit is %d; lower ‹fps›, or bake fewer at once", frames, draft.MaxFrames)
	}
	places := map[int]int{}
	for _, clip := range s.clips {
		for i := range clip.Frames {
			number := nearest(order.Model.Scene.Cache.Times, clip.Time(i))
			if _, known := places[number]; !known {
				places[number], s.stored = len(s.stored), append(s.stored, frame{number: number})
			}
			s.shown = append(s.shown, places[number])
		}
	}
	if err := s.count(ctx); err != nil {
		return nil, err
	}
	if err := s.layOut(); err != nil {
		return nil, err
	}
	return s, s.describeClips()
}

// nearest returns the frame that is nearest to a time. Half way, that is the earlier.
func nearest(times []float32, time float64) int {
	return sort.Search(len(times)-1, func(i int) bool {
		return time <= (float64(times[i])+float64(times[i+1]))/2+scene.FrameSlack(time)
	})
}

func (s *Survey) read(place int) (*scene.FrameMesh, error) {
	return s.order.Model.Scene.FrameMesh(s.stored[place].number, s.order.Request.RecomputeNormals)
}

func (s *Survey) count(ctx context.Context) error {
	var mu sync.Mutex
	return parallel.For(ctx, len(s.stored), func(i int) error {
		read, err := s.read(i)
		if err != nil {
			return err
		}
		f := &s.stored[i]
		f.Vertices, f.Triangles, f.box = len(read.Positions)/3, len(read.Indices)/3, pack.BoxOf(read.Positions)
		uvs := pack.EmptyBox()
		for uv := range slices.Chunk(read.UVs, 2) {
			pack.Widen(&uvs, [3]float64{float64(uv[0]), float64(uv[1])})
		}
		mu.Lock()
		defer mu.Unlock()
		s.uvs, s.counts.Colors = pack.Union(s.uvs, uvs), s.counts.Colors || read.Colors != nil
		s.leftOut = slices.Compact(slices.Sorted(slices.Values(append(s.leftOut, read.LeftOut...))))
		return nil
	})
}

func (s *Survey) layOut() error {
	all := &s.counts
	for i := range s.stored {
		f := &s.stored[i]
		if f.Vertices > vat.MaxFrameVertices {
			return fault.Input.Errorf("its frame at %.6g s has %d vertices, and the limit for one frame is %d; mesh it more coarsely",
				s.order.Model.Scene.Cache.Times[f.number], f.Vertices, vat.MaxFrameVertices)
		}
		if f.FirstVertex, f.FirstTriangle = all.Vertices, all.Triangles; f.Triangles > all.MostTriangles {
			all.MostTriangles, s.largest = f.Triangles, i
		}
		all.Vertices, all.Triangles, s.box = all.Vertices+f.Vertices, all.Triangles+f.Triangles, pack.Union(s.box, f.box)
	}
	if low, high := s.uvs.Min, s.uvs.Max; low[0] <= high[0] {
		all.UVs = &[4]float64{low[0], low[1], high[0] - low[0], high[1] - low[1]}
	}
	switch {
	case all.Triangles == 0:
		return fault.Input.Errorf("none of the frames to bake has a triangle; choose other ‹clips›, or another ‹fps›")
	case max(all.Vertices, all.IndexTexels(len(s.shown))) > math.MaxInt32:
		return fault.Input.Errorf("the frames come to %d vertices and %d triangles, more than a shader can count; lower ‹fps›, or bake less at once", all.Vertices, all.Triangles)
	case !pack.IsFinite(s.box):
		return fault.Input.Errorf("its vertices lie too far out for 32-bit floats; bring them in with ‹scale›")
	}
	return nil
}

func (s *Survey) describeClips() error {
	for i := range s.clips {
		clip, box := &s.clips[i], pack.EmptyBox()
		places := s.shown[clip.FirstFrame:][:clip.Frames]
		for _, place := range places {
			box = pack.Union(box, s.stored[place].box)
		}
		if pack.IsFinite(box) { // one that shows nothing keeps a box of zeros
			clip.Bounds = box
		}
		first, err := s.read(places[0])
		last, lastErr := s.read(places[len(places)-1])
		if err = cmp.Or(err, lastErr); err != nil {
			return err
		}
		clip.Loop = alike(first, last, mesh.LoopShare*clip.Bounds.Diagonal())
	}
	return nil
}

func alike(a, b *scene.FrameMesh, distance float64) bool {
	if len(a.Positions) != len(b.Positions) || !slices.Equal(a.Indices, b.Indices) {
		return false
	}
	for at := 0; at < len(a.Positions); at += 3 {
		gap := func(axis int) float64 { return float64(a.Positions[at+axis]) - float64(b.Positions[at+axis]) }
		if math.Hypot(gap(0), math.Hypot(gap(1), gap(2))) > distance {
			return false
		}
	}
	return true
}

// Warnings covers what the survey and a draft of it show.
func (s *Survey) Warnings(m *vat.Manifest) []string {
	warnings := slices.Concat(s.order.Model.Scene.Warnings, draft.Warnings(m))
	if len(s.leftOut) > 0 {
		warnings = append(warnings, "a topology bake has triangles of one material, so it leaves out the cache's "+strings.Join(s.leftOut, " and "))
	}
	return warnings
}
