package lod

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/cache"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
)

// film is a model at the moments for which a level's error holds.
type film struct {
	poser   *pose.CPU
	moments []pose.Moment
}

// newFilm takes the moments that docs/format-game.md gives.
func newFilm(model *pose.Model, m *vat.Manifest) *film {
	const rigRate, mostForRigFrame = 30, 16
	f := &film{poser: pose.NewCPU(model, true)}
	for i, clip := range m.Clips {
		if m.Kind == vat.KindRig {
			clip.Frames = min(max(vat.FrameCount(clip.Duration, rigRate), clip.Frames), mostForRigFrame*clip.Frames)
		}
		for frame := range clip.Frames {
			f.moments = append(f.moments, pose.Moment{Clip: model.Clips[i], Time: clip.Time(frame)})
		}
	}
	return f
}

// projector poses some of the scene's vertices, for one goroutine.
type projector struct {
	*film
	vertices []int32 // rising
	shape    shape
	worker   lanes.Worker
	posed    lanes.Vectors
}

func (f *film) projector(vertices []int32) *projector {
	return &projector{film: f, vertices: vertices, shape: make(shape, len(vertices))}
}

// show returns a shape that holds until the next call.
func (p *projector) show(moment int) shape {
	if s, now := p.poser.Scene, p.moments[moment]; s.Cache != nil {
		positions := cache.At(s, &s.Clips[now.Clip], now.Time).Positions()
		for i, v := range p.vertices {
			p.shape[i] = vec{float64(positions[3*v]), float64(positions[3*v+1]), float64(positions[3*v+2])}
		}
		return p.shape
	}
	at := p.poser.At(p.moments[moment])
	defer p.poser.Recycle(at)
	for _, batch := range p.poser.Batches {
		first, count := batch.Span()
		p.worker.Positions(&p.posed, batch, &at.Pose)
		i, _ := slices.BinarySearch(p.vertices, int32(first))
		for ; i < len(p.vertices) && int(p.vertices[i]) < first+count; i++ {
			lane := int(p.vertices[i]) - first
			p.shape[i] = vec{float64(p.posed[0][lane]), float64(p.posed[1][lane]), float64(p.posed[2][lane])}
		}
	}
	return p.shape
}

// keyShapes returns the poses that differ most in how they strain the surface, so that
// travel and turning count for nothing. The first has the largest mesh.
func (p *projector) keyShapes(ctx context.Context, faces []face) ([]shape, error) {
	const mostShapes, mostMoments, regions = 12, 1 << 11, 128
	// A pose that differs from a key by this share of the edges' length adds nothing.
	const leastStrain = 1e-6
	stride := (len(p.moments) + mostMoments - 1) / mostMoments
	strains := make([][regions]float64, (len(p.moments)+stride-1)/stride)
	next, largest := 0, 0.0
	for i := range strains {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s, total := p.show(i*stride), 0.0
		for region := range regions {
			sum := 0.0
			for f := region * len(faces) / regions; f < (region+1)*len(faces)/regions; f++ {
				c := &faces[f].corners
				length := s[c[f&1]].minus(s[c[2]]).length()
				// With mixed signs, the two sides of a bend do not cancel.
				sum, total = sum+length*float64(1-int(uint32(f)*0x9e3779b1>>30&2)), total+length
			}
			strains[i][region] = sum
		}
		if total > largest {
			next, largest = i, total
		}
	}
	var keys []shape
	gaps := slices.Repeat([]float64{math.Inf(1)}, len(strains))
	for len(keys) < mostShapes && math.Sqrt(gaps[next]) > leastStrain*largest {
		keys = append(keys, slices.Clone(p.show(next*stride)))
		for i := range strains {
			gap := 0.0
			for region, strain := range &strains[i] {
				gap += (strain - strains[next][region]) * (strain - strains[next][region])
			}
			gaps[i] = min(gaps[i], gap)
		}
		next = slices.Index(gaps, slices.Max(gaps))
	}
	return keys, nil
}
