package mesh

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/lod"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// WriteLODs implements run.Levelled. It reads the mesh back, so that a level has its very values.
func (b *Bake) WriteLODs(ctx context.Context, m *vat.Manifest, meshPath string, write run.WriteFile) ([]vat.LOD, []string, error) {
	mesh, err := scene.ReadMesh(meshPath)
	if err != nil {
		return nil, nil, err
	}
	return lod.Write(ctx, b.Model, m, mesh, write)
}
