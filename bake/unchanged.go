package bake

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Unchanged describes the bake that the folder already holds, if that was made
// from the same bytes with the same options, every file of it is intact, and its
// manifest is true to the model. Otherwise it returns nil. Like Bake, it removes
// what killed runs left behind.
func (p *Plan) Unchanged(ctx context.Context) *Report {
	p.job.folder().Tidy(p.job.Name + vat.ManifestSuffix)
	stored, err := vat.Open(p.manifestPath())
	if err != nil || !slices.Equal(stored.Inputs, p.Manifest.Inputs) || !p.asksFor(&stored.Manifest) {
		return nil
	}
	report := newReport(p.job.Name, &stored.Manifest, nil)
	report.listFiles(p.job.Dir, &stored.Manifest)
	for _, name := range report.Files {
		info, err := os.Stat(filepath.Join(p.job.Dir, name))
		if err != nil {
			return nil
		}
		report.FileBytes += info.Size()
	}
	if verify.Describes(ctx, stored, p.order.Model.Scene) != nil {
		return nil
	}
	return report
}

func (p *Plan) manifestPath() string { return filepath.Join(p.job.Dir, p.job.Name+vat.ManifestSuffix) }

// asksFor compares as JSON, to which an empty list and a missing one are alike.
func (p *Plan) asksFor(stored *vat.Manifest) bool {
	recorded, asked := &stored.Options, &p.Manifest.Options
	if stored.Request != nil {
		recorded, asked = stored.Request, &p.order.Request
	}
	a, _ := json.Marshal(recorded) // plain, checked values
	b, _ := json.Marshal(asked)
	return bytes.Equal(a, b)
}

// replacementWarnings tells of another model's bake that has this one's name.
func (p *Plan) replacementWarnings() []string {
	earlier, err := vat.Open(p.manifestPath())
	if err != nil || len(earlier.Inputs) == 0 || earlier.Inputs[0].File == p.order.Inputs[0].File || earlier.Inputs[0].SHA256 == p.order.Inputs[0].SHA256 {
		return nil
	}
	return []string{fmt.Sprintf("this replaces the bake of another file of the same name, %s; bake both in one command to keep both", earlier.Inputs[0].File)}
}
