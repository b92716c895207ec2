package run

import (
	"context"

	"github.com/vatbake/vatbake/bake/vat"
)

// Levelled is a mode whose mesh can have levels of detail.
type Levelled interface {
	// WriteLODs makes the levels that a manifest has drafts of.
	WriteLODs(ctx context.Context, m *vat.Manifest, meshPath string, write WriteFile) (made []vat.LOD, warnings []string, err error)
}

func (j *Job) writeLODs(ctx context.Context, result *Result, meshPath string, out *output) error {
	mode, can := j.Mode.(Levelled)
	if !can || len(result.Manifest.LODs) == 0 {
		return nil
	}
	defer j.Clock.Overlapped("levels of detail")()
	made, warnings, err := mode.WriteLODs(ctx, result.Manifest, meshPath, out.writeFile)
	result.Manifest.LODs, result.Warnings = made, append(result.Warnings, warnings...)
	return err
}
