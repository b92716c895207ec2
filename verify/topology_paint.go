package verify

import (
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// samePaint checks that each UV and colour is within half a step of the source's.
func samePaint(t *vat.Topology, got *vat.TopologyMesh, want *scene.FrameMesh) error {
	for v, uv := range got.UVs {
		for axis, stored := range uv {
			truth := t.UVs[axis]
			if want.UVs != nil {
				truth = float64(want.UVs[2*v+axis])
			}
			if !(math.Abs(stored-truth) <= (0.5/math.MaxUint16)*t.UVs[2+axis]+ulp*math.Abs(truth)) {
				return fmt.Errorf("vertex %d has the UV %.6g, with %.6g where the source has %.6g", v, uv, stored, truth)
			}
		}
	}
	for v, color := range got.Colors {
		for channel, stored := range color {
			truth := 1.0
			if want.Colors != nil {
				truth = min(max(float64(want.Colors[4*v+channel]), 0), 1)
			}
			light := func(level float64) float64 {
				if channel == 3 {
					return level
				} else if level <= 0.04045 {
					return level / 12.92
				}
				return math.Pow((level+0.055)/1.055, 2.4)
			}
			if !(truth >= light(stored-0.5/math.MaxUint8)-ulp && truth <= light(stored+0.5/math.MaxUint8)+ulp) {
				return fmt.Errorf("vertex %d has the colour %.4g, with %.4g of linear light where the source has %.4g", v, color, light(stored), truth)
			}
		}
	}
	return nil
}

// checkPaint checks that the bake has UVs and colours if some frame does, and the range of those UVs.
func (c *topologyChecker) checkPaint() error {
	t, uvs, colored := c.bake.Topology, emptyBox(), false
	for _, s := range c.showings {
		if colored = colored || s.colored; !math.IsInf(s.uvs.low.X, 0) {
			uvs.merge(&s.uvs)
		}
	}
	switch mapped := !math.IsInf(uvs.low.X, 0); {
	case t.Colors != colored || (t.UVs != nil) != mapped:
		return fmt.Errorf("whether it has UVs is %t and colours %t, and its source gives %t and %t", t.UVs != nil, t.Colors, mapped, colored)
	case mapped && *t.UVs != [4]float64{uvs.low.X, uvs.low.Y, uvs.high.X - uvs.low.X, uvs.high.Y - uvs.low.Y}:
		return fmt.Errorf("topology.uvs is %.6g, and its UVs reach from %s", *t.UVs, &uvs)
	}
	return nil
}
