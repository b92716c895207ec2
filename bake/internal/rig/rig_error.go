package rig

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/internal/parallel"
)

// errors is the Go twin of rig_error.wgsl.
func (c *onCPU) errors(ctx context.Context, spans []spanRecord, g *gauge, limit float32) ([]float32, error) {
	errors := make([]float32, len(spans))
	return errors, parallel.For(ctx, len(spans), func(i int) error {
		first, last := int(spans[i].First), int(spans[i].Last)
		early, late := g.stored(c.sampleAt(first)), g.stored(c.sampleAt(last))
		for at := 0; at < jointFloats*len(g.joints); at += jointFloats {
			if early[at]*late[at]+early[at+1]*late[at+1]+early[at+2]*late[at+2]+early[at+3]*late[at+3] < -0.1 {
				errors[i] = 1e30
			}
		}
		timings, played, count := c.window.timings, make([]float32, len(early)), last-first+1
		for k := 0; k < count && errors[i] <= limit; k++ {
			moment, share := first+(k+count/2)%count, float32(0)
			if seconds := timings[last].Time - timings[first].Time; seconds > 0 {
				share = (timings[moment].Time - timings[first].Time) / seconds
			}
			for n := range played {
				played[n] = early[n] + (late[n]-early[n])*share
			}
			for j := 0; j < len(g.joints) && errors[i] <= limit; j++ {
				errors[i] = max(errors[i], float32(g.jointError(j, played, c.sampleAt(moment)))+timings[moment].Slack)
			}
		}
		return nil
	})
}

func (c *onCPU) sampleAt(moment int) []float32 { return c.window.samples[moment*c.floats:][:c.floats] }

// stored returns a sample as a player gets it back.
func (g *gauge) stored(sample []float32) []float32 {
	stored := make([]float32, len(sample))
	for n, v := range sample {
		if grid := &g.grids[n/4]; !g.exact {
			v = grid.Bias[n%4] + grid.Step[n%4]*float32(grid.level(n%4, v))
		}
		stored[n] = v
	}
	for j, joint := range g.joints {
		if k := stored[jointFloats*j+stretchAt:]; joint.Stretched == 0 {
			copy(k, []float32{k[0], 0, 0, 0, k[0], 0, 0, 0, k[0]})
		}
	}
	return stored
}

func stretchOf(joint []float32) mgl64.Mat3 {
	return mgl64.Mat3FromRows(vecAt(joint[stretchAt:], 3, 0), vecAt(joint[stretchAt:], 3, 1), vecAt(joint[stretchAt:], 3, 2))
}

// linearOf returns a joint's rotation times its stretch.
func linearOf(joint []float32) mgl64.Mat3 {
	x, y, z, w := float64(joint[0]), float64(joint[1]), float64(joint[2]), float64(joint[3])
	s := 2 / max(x*x+y*y+z*z+w*w, 1e-30)
	return mgl64.Mat3{
		1 - s*(y*y+z*z), s * (x*y + z*w), s * (x*z - y*w),
		s * (x*y - z*w), 1 - s*(x*x+z*z), s * (y*z + x*w),
		s * (x*z + y*w), s * (y*z - x*w), 1 - s*(x*x+y*y),
	}.Mul3(stretchOf(joint))
}

func sizeOf(m *mgl64.Mat3) (size float64) {
	for _, v := range m {
		size += v * v
	}
	return math.Sqrt(size)
}

func (g *gauge) jointError(j int, playedSample, trueSample []float32) float64 {
	joint, played, truth := &g.joints[j], playedSample[jointFloats*j:], trueSample[jointFloats*j:]
	linear := linearOf(played)
	off, centre := linear.Sub(linearOf(truth)), vecAt(played[placeAt:], 3, 0).Sub(vecAt(truth[placeAt:], 3, 0))
	x, y, z := off.Mul3x1(vecAt(joint.X[:], 3, 0)), off.Mul3x1(vecAt(joint.Y[:], 3, 0)), off.Mul3x1(vecAt(joint.Z[:], 3, 0))
	corners := func(corner vec) float64 { return corner.Dot(corner) + 2*math.Abs(corner.Dot(centre)) }
	err := math.Sqrt(centre.Dot(centre) + max(corners(x.Add(y).Add(z)), corners(x.Add(y).Sub(z)), corners(x.Sub(y).Add(z)), corners(x.Sub(y).Sub(z))))
	if joint.FirstPull == joint.EndPull {
		return err
	}
	offSize, gain := sizeOf(&off), math.Abs(float64(played[stretchAt]))
	if joint.Stretched != 0 {
		gain = sizeOf(&linear)
	}
	for _, pull := range g.pulls[joint.FirstPull:joint.EndPull] {
		at := jointFloats*len(g.joints) + int(pull.Slot)
		err += float64(pull.Reach) * (offSize*math.Abs(float64(trueSample[at])) + gain*math.Abs(float64(playedSample[at]-trueSample[at])))
	}
	return err
}
