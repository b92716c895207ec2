package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/internal/text"
)

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print one JSON document on stdout"}
}

func printJSON(c *cli.Context, document any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// say prints one line of the report.
func say(c *cli.Context, format string, args ...any) { line(c.App.Writer, format, args...) }

// note prints one line beside the report, on stderr.
func note(c *cli.Context, format string, args ...any) { line(c.App.ErrWriter, format, args...) }

func warn(c *cli.Context, format string, args ...any) { note(c, "warning: "+format, args...) }

func line(w io.Writer, format string, args ...any) {
	// A closed terminal is no reason to fail finished work.
	_, _ = fmt.Fprintln(w, printable(fmt.Sprintf(format, args...)))
}

// printTable aligns rows whose cells are separated by tabs.
func printTable(c *cli.Context, rows []string) {
	table := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		line(table, "%s", row)
	}
	_ = table.Flush() // as in line
}

func printable(lines string) string { return text.Printable(lines, unicode.ReplacementChar, "\n\t") }

// byteSize formats a size in binary units.
func byteSize(size int64) string {
	value, unit := float64(size), "B"
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value < 1024 {
			break
		}
		value, unit = value/1024, next
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", size)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}
