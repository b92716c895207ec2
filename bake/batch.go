package bake

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/outdir"
)

// Batch returns the job to copy for each of several models, changing Model and
// Name. No copy replaces one of the models or a file that one refers to. The
// copies also share one look at Dir, which each would otherwise search anew.
func (j *Job) Batch(models []string) Job {
	job := *j
	job.shared = outdir.NewFolder(job.Dir, func() (inputs []string) {
		if job.Options.Cache != "" {
			inputs = scene.Files(job.Options.Cache, job.Root)
		}
		for _, model := range slices.Concat(models, job.Options.Animations) {
			inputs = append(inputs, scene.Files(model, job.Root)...)
		}
		return inputs
	})
	return job
}

func (j *Job) folder() *outdir.Folder {
	if j.shared != nil && j.shared.Dir == j.Dir {
		return j.shared
	}
	return outdir.NewFolder(j.Dir, nil)
}
