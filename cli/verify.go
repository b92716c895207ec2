package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/batch"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "reopen stored bakes and check all of them against the reference, without a GPU",
		ArgsUsage: "DIR|MANIFEST...",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "source", Usage: "the `MODEL`, or its folder, if it has moved"},
			rootFlag(), jsonFlag(),
		},
		Action: runVerify,
	}
}

// verified is one entry of verify's JSON document.
type verified struct {
	Manifest string         `json:"manifest"`
	Passed   bool           `json:"passed"`
	Error    string         `json:"error,omitempty"`
	Verify   *verify.Report `json:"verify"`
}

func runVerify(c *cli.Context) error {
	if c.NArg() == 0 {
		return fault.Input.Errorf("verify needs a bake: vatbake verify DIR")
	}
	var manifests []string
	for _, argument := range c.Args().Slice() {
		found, err := vat.Find(argument)
		if err != nil {
			return err
		}
		manifests = append(manifests, found...)
	}
	var bakes []verified
	var failures []error
	for _, manifest := range manifests {
		bar := newProgressBar(c, "vertex-frames")
		report, err := verify.Stored(c.Context, manifest, verify.StoredOptions{Source: c.String("source"), Root: c.String("root"), Progress: bar.count})
		bar.clear()
		if c.Err() != nil {
			return c.Err()
		}
		entry := verified{Manifest: manifest, Passed: err == nil, Verify: report}
		if err != nil {
			entry.Error, failures = withFlags(err.Error()), append(failures, err)
		}
		if bakes = append(bakes, entry); report != nil && !c.Bool("json") {
			say(c, "%s:", manifest)
			printCheck(c, report)
		}
	}
	var err error
	if c.Bool("json") {
		err = printJSON(c, map[string]any{"passed": len(failures) == 0, "bakes": bakes})
	}
	return cmp.Or(batch.Verdict(failures, len(manifests)), err)
}
