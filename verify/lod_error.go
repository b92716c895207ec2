package verify

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

const (
	// lodRounding is how far docs/format-game.md lets an error be rounded up.
	lodRounding = 1.015
	// lodResolution is how closely the check finds a level's distance, from below.
	lodResolution = 1.001
)

// lodMoment is a time in one of the manifest's clips.
type lodMoment struct {
	clip int
	time float64
}

// lodMoments returns those at which docs/format-game.md measures a level.
func (c *Checker) lodMoments() (moments []lodMoment) {
	const rigRate, mostForFrame = 30, 16
	for i, timing := range c.timings {
		if c.Manifest.Rig != nil {
			timing.Frames = max(timing.Frames, min(frameCount(&c.Scene.Clips[c.Clips[i]], rigRate), mostForFrame*timing.Frames))
		}
		for frame := range timing.Frames {
			moments = append(moments, lodMoment{i, frameTime(&timing, frame)})
		}
	}
	return moments
}

// checkErrors holds each level's error against its distance from the full mesh.
func (l *lodCheck) checkErrors(ctx context.Context, claims []vat.LOD, levels []lodMesh) error {
	rigid, rounding, err := l.survey(ctx)
	if err != nil {
		return err
	}
	// A level that stays under its floor has too large an error, however far under.
	slack, floors := l.blur+2*rounding, []float64{}
	for _, claim := range claims {
		floors = append(floors, max(0, claim.Error/lodRounding-slack)/lodResolution)
	}
	found, err := l.farthest(ctx, rigid, levels, floors)
	if err != nil {
		return err
	}
	for i, claim := range claims {
		if r, moment := found[i], l.moments[found[i].moment]; !(r.worst <= claim.Error+slack) {
			return fault.Check.Errorf("lods[%d] has an error of %.4g mm, and is %.4g mm from the full mesh near vertex %d, in clip %q at %.4g s",
				i, toMillimetres(claim.Error), toMillimetres(r.worst), l.vertexOf(r.point), l.timings[moment.clip].Name, moment.time)
		}
		if found[i].worst < floors[i] {
			if found, err = l.farthest(ctx, rigid, levels[i:i+1], []float64{0}); err != nil {
				return err
			}
			return fault.Check.Errorf("lods[%d] has an error of %.4g mm, which is needlessly large: it gets only %.4g mm from the full mesh",
				i, toMillimetres(claim.Error), toMillimetres(found[0].worst))
		}
	}
	return nil
}

// farthest measures both ways between each level and the full mesh, at every moment.
func (l *lodCheck) farthest(ctx context.Context, rigid *rigidity, levels []lodMesh, floors []float64) (found []*ruler, _ error) {
	const blockPoints, mostPoses = 1 << 17, 64
	rulers := make([]*ruler, 2*len(levels))
	err := parallel.For(ctx, len(rulers), func(i int) error {
		if level, floor := levels[i/2], floors[i/2]; i%2 == 0 {
			rulers[i] = newRuler(l.full, level, cornerSamples, l.rest, rigid, floor)
		} else {
			rulers[i] = newRuler(level, l.full, edgeSamples, l.rest, rigid, floor)
		}
		return nil
	})
	block := make([][]Vec, min(max(blockPoints/len(l.points), runtime.GOMAXPROCS(0)), mostPoses))
	poses := make([]Pose, len(block))
	for first := 0; first < len(l.moments) && err == nil; first += len(block) {
		moments := l.moments[first:min(first+len(block), len(l.moments))]
		err = parallel.For(ctx, len(moments), func(i int) error {
			pose, places := l.reference.poseAt(&poses[i], l.Clips[moments[i].clip], moments[i].time, false), block[i][:0]
			for n, point := range l.points {
				if matrix := rigid.matrixOf[n]; matrix >= 0 {
					places = append(places, pose.palette[matrix].point(rigid.unposed[n]))
				} else {
					places = append(places, pose.Position(int(point.part), int(point.vertex)))
				}
			}
			block[i] = places
			return nil
		})
		if err == nil {
			err = parallel.For(ctx, len(rulers), func(r int) error {
				for i := range moments {
					rulers[r].measure(first+i, block[i])
				}
				return nil
			})
		}
	}
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(rulers, 2) {
		found = append(found, slices.MaxFunc(pair, func(a, b *ruler) int { return cmp.Compare(a.worst, b.worst) }))
	}
	return found, nil
}
