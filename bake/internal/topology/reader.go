package topology

import (
	"context"
	"runtime"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

// reader gives the stored frames in order. It reads a few at once, to use the cores.
type reader struct {
	*Survey
	ready []*scene.FrameMesh
	taken int // of the stored frames, those that are ready included
}

// next returns nil after the last frame.
func (r *reader) next(ctx context.Context) (*scene.FrameMesh, error) {
	const mostHeld = 8
	if len(r.ready) == 0 {
		r.ready = make([]*scene.FrameMesh, min(runtime.GOMAXPROCS(0), mostHeld, len(r.stored)-r.taken))
		if len(r.ready) == 0 {
			return nil, nil
		}
		if err := parallel.For(ctx, len(r.ready), func(i int) (err error) {
			r.ready[i], err = r.readAgain(r.taken + i)
			return err
		}); err != nil {
			return nil, err
		}
		r.taken += len(r.ready)
	}
	frame := r.ready[0]
	r.ready[0], r.ready = nil, r.ready[1:]
	return frame, nil
}

// readAgain refuses a frame that no longer fits its place.
func (s *Survey) readAgain(place int) (*scene.FrameMesh, error) {
	read, err := s.read(place)
	if f := &s.stored[place]; err == nil && (len(read.Positions) != 3*f.Vertices || len(read.Indices) != 3*f.Triangles) {
		return nil, fault.Input.Errorf("its frame at %.6g s has changed since it was first read; bake again once the export has finished", s.order.Model.Scene.Cache.Times[f.number])
	}
	return read, err
}
