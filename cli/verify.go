package cli

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/batch"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

type verifyOptions struct {
	request
	stored verify.StoredOptions
}

func verifyCommand() *cli.Command {
	o := &verifyOptions{}
	return &cli.Command{
		Name:      "verify",
		Usage:     "reopen stored bakes and check all of them against the reference, without a GPU",
		ArgsUsage: "DIR|MANIFEST...",
		Flags:     []cli.Flag{general.flag(&o.stored.Source, "source", sourceUsage), rootFlag(&o.stored.Root), o.jsonFlag()},
		Action:    o.action(o.run),
	}
}

const sourceUsage = "the `MODEL`, or its folder, if it has moved"

// verified is one entry of verify's JSON document.
type verified struct {
	Manifest string         `json:"manifest"`
	Passed   bool           `json:"passed"`
	Error    string         `json:"error,omitempty"`
	Verify   *verify.Report `json:"verify"`
}

func (o *verifyOptions) run(ctx context.Context, t *terminal) error {
	if len(o.args) == 0 {
		return fault.Input.Errorf("verify needs a bake: vatbake verify DIR")
	}
	var manifests []string
	for _, argument := range o.args {
		found, err := vat.Find(argument)
		if err != nil {
			return err
		}
		manifests = append(manifests, found...)
	}
	var bakes []verified
	var failures []error
	for _, manifest := range manifests {
		bar := newProgressBar(t, "vertex-frames")
		o.stored.Progress = bar.count
		report, err := verify.Stored(ctx, manifest, o.stored)
		bar.clear()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		entry := verified{Manifest: manifest, Passed: err == nil, Verify: report}
		if err != nil {
			entry.Error, failures = withFlags(err.Error()), append(failures, err)
		}
		if bakes = append(bakes, entry); report != nil && !o.json {
			t.say("%s:", manifest)
			printCheck(t, report)
		}
	}
	var err error
	if o.json {
		err = t.printJSON(map[string]any{"passed": len(failures) == 0, "bakes": bakes})
	}
	return cmp.Or(batch.Verdict(failures, len(manifests)), err)
}
