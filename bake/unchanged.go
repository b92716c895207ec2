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
	if p.damage = verify.Describes(ctx, stored, p.source); p.damage != nil {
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

// replacementWarnings tells what the user may not expect to lose with the earlier bake of this name.
func (p *Plan) replacementWarnings() []string {
	earlier, err := vat.Open(p.manifestPath())
	switch {
	case err != nil || len(earlier.Inputs) == 0:
	case earlier.Inputs[0].File != p.order.Inputs[0].File && earlier.Inputs[0].SHA256 != p.order.Inputs[0].SHA256:
		return []string{fmt.Sprintf("this replaces the bake of another file of the same name, %s; bake both in one command to keep both", earlier.Inputs[0].File)}
	case p.damage != nil:
		return []string{fmt.Sprintf("the earlier bake was edited or damaged, so it is replaced (%v)", p.damage)}
	case earlier.Options.Engine != "" && p.order.Request.Engine == "":
		return []string{fmt.Sprintf("the earlier bake had a player and this one has none; add ‹engine› %s to keep it", earlier.Options.Engine)}
	}
	return nil
}
