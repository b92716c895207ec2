package rig

import (
	"context"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

// onCPU has the kernels' Go twins, and takes its poses from the reference.
type onCPU struct {
	*Rig
	reference *verify.Reference // of the stand-in
	room      int
	window    *window
}

func (c *onCPU) origin() vec    { return c.home }
func (c *onCPU) capacity() int  { return c.room }
func (c *onCPU) load(w *window) { c.window = w }
func (c *onCPU) release()       {}

// split is the Go twin of rig_split.wgsl.
func (c *onCPU) split(ctx context.Context, moments []pose.Moment) ([]float32, error) {
	samples := make([]float32, len(moments)*c.floats)
	return samples, parallel.For(ctx, len(moments), func(i int) error {
		at, sample := c.reference.At(moments[i].Clip, moments[i].Time), samples[i*c.floats:][:0]
		matrix := func(entry int) affine {
			rows := at.Joint(0, entry)
			return mgl64.Mat4FromRows(rows[0], rows[1], rows[2], mgl64.Vec4{3: 1})
		}
		for j := range c.joints {
			m, q := matrix(2*j), mgl64.Mat4ToQuat(matrix(2*j+1)).Normalize()
			place, stretchByRows := m.Col(3).Vec3().Sub(c.home), m.Mat3().Transpose().Mul3(q.Mat4().Mat3())
			for _, values := range [][]float64{q.V[:], {q.W}, place[:], stretchByRows[:]} {
				for _, v := range values {
					sample = append(sample, float32(v))
				}
			}
		}
		for _, slot := range c.slots {
			sample = append(sample, float32(at.Weights(slot.node)[slot.target]-c.Scene.Nodes[slot.node].Weights[slot.target]))
		}
		return nil
	})
}
