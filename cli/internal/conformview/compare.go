package conformview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform"
)

// Source is a report and the file that it came from.
type Source struct {
	File   string
	Report *conform.Report
}

// Comparison sets adapters side by side, their differences first.
type Comparison struct {
	Columns  []Column  `json:"adapters"`
	Notes    []string  `json:"notes,omitempty"`
	Sections []Section `json:"sections"` // only those with rows
}

// Column describes one adapter.
type Column struct {
	Label string        `json:"label"`
	File  string        `json:"file"`
	Trust conform.Trust `json:"trust"`
	Tally string        `json:"tally"`
}

// Section is rows of one kind.
type Section struct {
	Title string `json:"title"`
	Rows  []Row  `json:"rows"`
}

// Row is one aspect of one case, with a cell for each column.
type Row struct {
	ID     string `json:"id"`
	Aspect string `json:"aspect,omitempty"` // the choice, if the row is about one
	Cells  []Cell `json:"cells"`
}

// Cell is what one adapter did.
type Cell struct {
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
}

// absent stands for a case or a choice that a report lacks. It differs from nothing.
const absent = "-"

// The sections, in their order.
const (
	verdictsDiffer = iota
	choicesDiffer
	accuracyDiffers
	failEverywhere
	partlyRun
	agree
)

var sectionTitles = []string{
	verdictsDiffer: "Verdicts that differ", choicesDiffer: "Permitted choices that differ",
	accuracyDiffers: "Worst errors that differ, in ULP", failEverywhere: "Failures on every adapter",
	partlyRun: "Cases missing from some reports", agree: "Same verdict on every adapter",
}

// Compare lines up every adapter of every report.
func Compare(sources []Source) Comparison {
	var c Comparison
	var ids []string
	results := map[string]map[int]conform.Result{} // by id, then by column
	seeds := map[uint64]bool{}
	for _, source := range sources {
		seeds[source.Report.Seed] = true
		for _, adapter := range source.Report.Adapters {
			for _, result := range adapter.Cases {
				if results[result.ID] == nil {
					ids, results[result.ID] = append(ids, result.ID), map[int]conform.Result{}
				}
				results[result.ID][len(c.Columns)] = result
			}
			c.Columns = append(c.Columns, Column{label(adapter), source.File, cmp.Or(adapter.Trust, conform.Untested), tally(adapter)})
		}
	}
	if len(seeds) > 1 {
		c.Notes = append(c.Notes, "The reports used different seeds, so their worst errors come from different inputs.")
	}
	rows := make([][]Row, len(sectionTitles))
	for _, id := range ids {
		lineup{id, len(c.Columns), results[id]}.addRows(rows)
	}
	for section, title := range sectionTitles {
		if len(rows[section]) > 0 {
			c.Sections = append(c.Sections, Section{title, rows[section]})
		}
	}
	return c
}

// lineup is the results of one case.
type lineup struct {
	id      string
	columns int
	results map[int]conform.Result
}

// row also returns the different texts among its cells.
func (l lineup) row(aspect string, cell func(conform.Result) Cell) (Row, []string) {
	row := Row{ID: l.id, Aspect: aspect}
	var texts []string
	for column := range l.columns {
		var c Cell
		if result, ran := l.results[column]; ran {
			c = cell(result)
		}
		if c.Text == "" {
			c.Text = absent
		} else if !slices.Contains(texts, c.Text) {
			texts = append(texts, c.Text)
		}
		row.Cells = append(row.Cells, c)
	}
	return row, texts
}

func (l lineup) addRows(sections [][]Row) {
	row, verdicts := l.row("", verdictCell)
	section := agree
	switch {
	case len(verdicts) > 1:
		section = verdictsDiffer
	case len(l.results) < l.columns:
		section = partlyRun
	case verdicts[0] == string(conform.Fail):
		section = failEverywhere
	}
	sections[section] = append(sections[section], row)

	questions := map[string]string{}
	for _, result := range l.results {
		maps.Copy(questions, result.Choices)
	}
	for _, question := range slices.Sorted(maps.Keys(questions)) {
		row, answers := l.row(question, func(r conform.Result) Cell { return Cell{Text: r.Choices[question]} })
		if len(answers) > 1 {
			sections[choicesDiffer] = append(sections[choicesDiffer], row)
		}
	}
	if row, errors := l.row("", accuracyCell); len(errors) > 1 {
		sections[accuracyDiffers] = append(sections[accuracyDiffers], row)
	}
}

func verdictCell(r conform.Result) Cell {
	cell := Cell{string(r.Verdict), r.Reason}
	if r.Verdict == conform.Fail {
		cell.Detail = firstLine(r.Reason) + "\n" + strings.Join(evidence(r), "\n")
	}
	return cell
}

// accuracyCell leaves failures out: they have a row of their own.
func accuracyCell(r conform.Result) Cell {
	if r.Verdict != conform.Pass {
		return Cell{}
	}
	return Cell{Text: ulp(r)}
}

// Title names the row.
func (r Row) Title() string {
	if r.Aspect == "" {
		return r.ID
	}
	return fmt.Sprintf("%s: %s", r.ID, r.Aspect)
}
