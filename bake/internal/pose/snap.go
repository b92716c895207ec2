package pose

import (
	"slices"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/meshopt"
)

const (
	// restShare is the largest step of a compact rest pose, over its diagonal.
	// Offsets are taken from the snapped pose, so it costs no accuracy.
	restShare = 0x1p-12
	// bindShare is the same for a bind pose, whose rounding shows in every frame.
	bindShare = 0x1p-14
	// budgetShare is how much of an error budget a bind pose's step may be.
	budgetShare = 1.0 / 16
)

// Compact snaps the poses that playback meshes are made of to grids, so that they
// compress well. It comes before any poser. A maxError of 0 is no budget.
func (m *Model) Compact(maxError float64) {
	size, snapped := m.RestBox().Diagonal(), *m.Rest
	snapped.Positions = slices.Clone(snapped.Positions)
	meshopt.Snap(snapped.Positions, restShare*size)
	m.StoredRest, m.bindShare = &snapped, bindShare
	if maxError > 0 {
		m.bindShare = min(bindShare, budgetShare*maxError/size)
	}
}

// StoredBindPose returns the bind pose as a playback mesh has it. Parts of one skin
// or node share a grid, which keeps their seams shut; others may be in other units.
func (m *Model) StoredBindPose() *scene.Pose {
	pose, boxes := m.Scene.BindPose(), map[int]vat.Bounds{}
	if m.bindShare == 0 {
		return pose
	}
	positionsOf := func(part scene.Part) []float32 { return pose.Positions[3*part.Offset:][:3*part.Vertices] }
	for i, part := range m.Scene.Parts {
		box := pack.BoxOf(positionsOf(part))
		if earlier, known := boxes[m.Palette.firstEntry[i]]; known {
			box = pack.Union(box, earlier)
		}
		boxes[m.Palette.firstEntry[i]] = box
	}
	for i, part := range m.Scene.Parts {
		meshopt.Snap(positionsOf(part), m.bindShare*boxes[m.Palette.firstEntry[i]].Diagonal())
	}
	return pose
}
