package rig

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/internal/parallel"
)

// onCPU has the kernels' Go twins.
type onCPU struct {
	*Rig
	standIn *pose.Skeleton
	room    int
	window  *window
}

func (c *onCPU) origin() vec    { return c.standIn.Origin }
func (c *onCPU) capacity() int  { return c.room }
func (c *onCPU) load(w *window) { c.window = w }
func (c *onCPU) release()       {}

// split is the Go twin of rig_split.wgsl.
func (c *onCPU) split(ctx context.Context, moments []pose.Moment) ([]float32, error) {
	samples := make([]float32, len(moments)*c.floats)
	return samples, parallel.For(ctx, len(moments), func(i int) error {
		at, sample := c.standIn.At(moments[i]), samples[i*c.floats:][:c.floats]
		defer c.standIn.Recycle(at)
		for j := range c.joints {
			m, q, own := &at.Palette[2*j], quaternionOf(&at.Palette[2*j+1]), (*[jointFloats]float32)(sample[jointFloats*j:])
			own[0], own[1], own[2], own[3] = q.x, q.y, q.z, q.w
			x, y, z := q.columns()
			for k := range 3 {
				column := triple{m[0][k], m[1][k], m[2][k]}
				own[placeAt+k], own[stretchAt+k], own[stretchAt+3+k], own[stretchAt+6+k] = m[k][3], x.dot(column), y.dot(column), z.dot(column)
			}
		}
		for n, slot := range c.slots {
			sample[jointFloats*len(c.joints)+n] = at.Weights[c.standIn.FirstWeight(slot.node)+slot.target] - float32(c.Scene.Nodes[slot.node].Weights[slot.target])
		}
		return nil
	})
}

// quaternionOf takes the one of four candidates that loses the least.
func quaternionOf(m *[3][4]float32) quad {
	trace := m[0][0] + m[1][1] + m[2][2]
	q := quad{m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + trace}
	yz, zx, xy := m[1][2]+m[2][1], m[2][0]+m[0][2], m[0][1]+m[1][0]
	switch x, y, z := 1-trace+2*m[0][0], 1-trace+2*m[1][1], 1-trace+2*m[2][2]; {
	case z >= x && z >= y && z >= q.w:
		q = quad{zx, yz, z, q.z}
	case y >= x && y >= q.w:
		q = quad{xy, y, yz, q.y}
	case x >= q.w:
		q = quad{x, xy, zx, q.x}
	}
	scale := 1 / sqrt(q.dot(q))
	return quad{q.x * scale, q.y * scale, q.z * scale, q.w * scale}
}
