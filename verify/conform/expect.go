package conform

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/text"
)

// Expectations is a list of known failures.
type Expectations struct {
	entries []expectation
}

type expectation struct {
	text    string
	id      *regexp.Regexp
	adapter []string // lower-case words, all of which the adapter must match
}

// ReadExpectations reads one known failure a line: a case id, in which * stands
// for any text, then optional words that limit it to some adapters. Each word
// must be the adapter's backend or part of its name. # starts a comment.
func ReadExpectations(r io.Reader) (*Expectations, error) {
	// Room for a thousand entries and their comments, and small enough for any
	// of them to compile as a pattern.
	const mostBytes = 256 << 10
	data, err := io.ReadAll(io.LimitReader(text.NewReader(r), mostBytes+1))
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	if len(data) > mostBytes {
		return nil, fault.Input.Errorf("a list of known failures has at most %d bytes; * in an id covers many cases", mostBytes)
	}
	var list Expectations
	for i, line := range lineEnd.Split(string(data), -1) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 0 {
			continue
		}
		if !globCharacters.MatchString(words[0]) {
			return nil, fault.Input.Errorf("line %d: %q is not a case id; write one id a line, such as int/div-zero", i+1, words[0])
		}
		if slices.ContainsFunc(allCases(), func(c testCase) bool { return slices.Contains(words[1:], c.ID) }) {
			return nil, fault.Input.Errorf("line %d has several case ids; write one id a line", i+1)
		}
		list.entries = append(list.entries, expectation{words[0], compileGlob(words[0]), words[1:]})
	}
	return &list, nil
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// Mark sets ExpectedFailure on every result that the list names.
func (e *Expectations) Mark(report *Report) {
	for _, adapter := range report.Adapters {
		for i, result := range adapter.Cases {
			adapter.Cases[i].ExpectedFailure = slices.ContainsFunc(e.entries, func(entry expectation) bool {
				return entry.id.MatchString(result.ID) && entry.covers(adapter)
			})
		}
	}
}

// Unknown returns the listed ids that name no case.
func (e *Expectations) Unknown() []string {
	var unknown []string
	for _, entry := range e.entries {
		if !slices.ContainsFunc(allCases(), func(c testCase) bool { return entry.id.MatchString(c.ID) }) {
			unknown = append(unknown, entry.text)
		}
	}
	return unknown
}

func (e expectation) covers(adapter AdapterReport) bool {
	for _, word := range e.adapter {
		if !strings.EqualFold(word, adapter.Backend) && !strings.Contains(strings.ToLower(adapter.Name), word) {
			return false
		}
	}
	return true
}
