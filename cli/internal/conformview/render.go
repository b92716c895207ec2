package conformview

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"text/tabwriter"

	"github.com/vatbake/vatbake/internal/text"
)

// oneLine keeps text from a report file inside its cell, and out of control of
// the terminal.
func oneLine(cell string) string { return text.Printable(cell, ' ', "") }

// table is a heading row followed by other rows.
type table [][]string

func (c Comparison) legend() table {
	rows := table{{"#", "Adapter", "Bakes trusted", "Cases", "Report"}}
	for i, column := range c.Columns {
		rows = append(rows, []string{fmt.Sprintf("#%d", i+1), column.Label, string(column.Trust), column.Tally, column.File})
	}
	return rows
}

// table heads the columns with their numbers, as names are too wide.
func (s Section) table() table {
	rows := table{{"Case"}}
	for i := range s.Rows[0].Cells {
		rows[0] = append(rows[0], fmt.Sprintf("#%d", i+1))
	}
	for _, row := range s.Rows {
		cells := []string{row.Title()}
		for _, cell := range row.Cells {
			cells = append(cells, cell.Text)
		}
		rows = append(rows, cells)
	}
	return rows
}

// document joins the parts of the comparison with blank lines.
func (c Comparison) document(headingMark string, render func(table) string) string {
	parts := []string{render(c.legend())}
	for _, note := range c.Notes {
		parts = append(parts, note+"\n")
	}
	for _, section := range c.Sections {
		parts = append(parts, fmt.Sprintf("%s%s (%d)\n", headingMark, section.Title, len(section.Rows)), render(section.table()))
	}
	return strings.Join(parts, "\n")
}

// Text returns the comparison as aligned tables for a terminal.
func (c Comparison) Text() string {
	return c.document("", func(rows table) string {
		var text strings.Builder
		aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			fmt.Fprintln(aligned, joinCells(row, "\t", oneLine))
		}
		_ = aligned.Flush() // a Builder takes every write
		return text.String()
	})
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;")

// Markdown returns the comparison as GitHub's tables.
func (c Comparison) Markdown() string {
	escape := func(cell string) string {
		if cell == "fail" {
			return "**fail**"
		}
		return markdownEscaper.Replace(oneLine(cell))
	}
	return c.document("## ", func(rows table) string {
		var text strings.Builder
		for i, row := range rows {
			fmt.Fprintf(&text, "| %s |\n", joinCells(row, " | ", escape))
			if i == 0 {
				fmt.Fprintf(&text, "|%s\n", strings.Repeat("---|", len(row)))
			}
		}
		return text.String()
	})
}

func joinCells(row []string, separator string, escape func(string) string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = escape(cell)
	}
	return strings.Join(cells, separator)
}

//go:embed compare.html
var pageSource string

// HTML returns the comparison as a page that needs no other file and no script.
func (c Comparison) HTML() (string, error) {
	page, err := template.New("compare").Parse(pageSource)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = page.Execute(&text, c)
	return text.String(), err
}
