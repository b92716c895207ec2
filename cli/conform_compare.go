package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/cli/internal/conformview"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify/conform"
)

func runConformCompare(c *cli.Context) error {
	err := refuseConformFlags(c, "with --compare", "adapter", "run", "list", "seed", "expect", "timeout", "junit", "verbose")
	if err == nil && c.Bool("json") {
		err = refuseConformFlags(c, "with --json", "format", "output")
	}
	if err != nil {
		return err
	}
	if c.NArg() == 0 {
		return fault.Input.Errorf("--compare needs reports; make one with `vatbake conform --json > report.json`")
	}
	output := c.String("output")
	if err := checkConformOutput(output, c.Args().Slice()...); err != nil {
		return err
	}
	var sources []conformview.Source
	for _, path := range c.Args().Slice() {
		report, err := readConformReport(path)
		if err != nil {
			return err
		}
		sources = append(sources, conformview.Source{File: path, Report: report})
	}
	comparison := conformview.Compare(sources)
	if c.Bool("json") {
		return printJSON(c, comparison)
	}
	text, err := renderComparison(comparison, c.String("format"), output)
	if err != nil {
		return err
	}
	if output != "" {
		return writeConformOutput(output, []byte(text))
	}
	say(c, "%s", strings.TrimSuffix(text, "\n"))
	return nil
}

func readConformReport(path string) (*conform.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	defer file.Close()
	report, err := conform.ReadReport(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

func renderComparison(comparison conformview.Comparison, format, output string) (string, error) {
	if format == "" {
		format = map[string]string{".md": "markdown", ".html": "html", ".htm": "html"}[strings.ToLower(filepath.Ext(output))]
	}
	switch strings.ToLower(format) {
	case "", "table":
		return comparison.Text(), nil
	case "markdown", "md":
		return comparison.Markdown(), nil
	case "html":
		return comparison.HTML()
	}
	return "", fault.Input.Errorf("--format %q is not table, markdown or html", format)
}

// checkConformOutput refuses, before any work, a file that could not be written
// or that is also an input.
func checkConformOutput(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fault.Input.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	existing, _ := os.Stat(path) // nil for a new file
	if existing != nil && existing.IsDir() {
		return fault.Input.Errorf("cannot write %s: it is a folder", path)
	}
	for _, input := range inputs {
		if other, err := os.Stat(input); err == nil && os.SameFile(existing, other) {
			return fault.Input.Errorf("cannot write %s: it is also an input", path)
		}
	}
	return nil
}

func writeConformOutput(path string, contents []byte) error {
	return fault.System.Wrap(os.WriteFile(path, contents, 0o666))
}
