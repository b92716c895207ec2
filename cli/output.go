package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"sync/atomic"
	"text/tabwriter"
	"unicode"

	"github.com/vatbake/vatbake/internal/text"
)

// terminal is where a command prints. As a writer, it is stdout.
type terminal struct {
	stdout, stderr io.Writer
	written        atomic.Bool // to stdout
}

func (t *terminal) Write(data []byte) (int, error) {
	t.written.Store(true)
	return t.stdout.Write(data)
}

func (t *terminal) printJSON(document any) error {
	encoder := json.NewEncoder(t)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// say prints one line of the report.
func (t *terminal) say(format string, args ...any) { line(t, format, args...) }

// note prints one line beside the report, on stderr.
func (t *terminal) note(format string, args ...any) { line(t.stderr, format, args...) }

func (t *terminal) warn(warnings ...string) {
	for _, warning := range warnings {
		t.note("warning: %s", warning)
	}
}

func line(w io.Writer, format string, args ...any) {
	// A closed terminal is no reason to fail finished work.
	_, _ = fmt.Fprintln(w, printable(fmt.Sprintf(format, args...)))
}

// printTable aligns rows whose cells are separated by tabs.
func (t *terminal) printTable(rows []string) {
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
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
