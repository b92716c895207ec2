// Package words splits the text of OBJ, MTL and PLY files into lines and words.
package words

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/text"
)

// Scanner keeps its first failure in Err, and then gives no more lines.
type Scanner struct {
	Text []byte
	At   int // the next byte
	Line int // counted from 1, once NextLine has been called
	Err  error
}

// New copies a file as UTF-8.
func New(data []byte) *Scanner {
	decoded := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	_, err := decoded.ReadFrom(text.NewReader(bytes.NewReader(data)))
	return &Scanner{Text: decoded.Bytes(), Err: err}
}

// IsLineEnd is true of either byte that ends lines.
func IsLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// endLine steps over the line end at At.
func (s *Scanner) endLine() {
	if s.Text[s.At] == '\r' && s.At+1 < len(s.Text) && s.Text[s.At+1] == '\n' {
		s.At++
	}
	s.At++
	s.Line++
}

// NextLine goes to the next line that has a word, and reports whether there is one.
func (s *Scanner) NextLine() bool {
	if s.Line == 0 {
		if s.Line = 1; s.More() {
			return s.Err == nil
		}
	}
	for s.Err == nil {
		for s.More() {
			s.Word()
		}
		if s.Rest(); s.At == len(s.Text) {
			break
		}
		if s.endLine(); s.More() {
			return true
		}
	}
	return false
}

// More goes to the line's next word, and reports whether there is one. A # starts a
// comment, and a backslash at the end joins the next line on.
func (s *Scanner) More() bool {
	for s.At < len(s.Text) {
		switch c := s.Text[s.At]; {
		case c == '\\' && s.At+1 < len(s.Text) && IsLineEnd(s.Text[s.At+1]):
			s.At++
			s.endLine()
		case c > ' ':
			return c != '#'
		case IsLineEnd(c):
			return false
		case c == 0: // a disk that failed leaves these, and no text has them
			return true
		default:
			s.At++
		}
	}
	return false
}

// Word returns the line's next word, which is empty at its end.
func (s *Scanner) Word() []byte {
	if !s.More() {
		return nil
	}
	rest, n := s.Text[s.At:], 1
	for n < len(rest) && (rest[n] > ' ' || rest[n] == 0) {
		n++
	}
	if n > 1 && rest[n-1] == '\\' && n < len(rest) && IsLineEnd(rest[n]) {
		n--
	}
	s.At += n
	return rest[:n]
}

// Rest returns what is left of the line, without the space round it.
func (s *Scanner) Rest() []byte {
	start := s.At
	for s.At < len(s.Text) && !IsLineEnd(s.Text[s.At]) {
		s.At++
	}
	return bytes.TrimSpace(s.Text[start:s.At])
}

// Number reads the line's next word.
func (s *Scanner) Number() float64 {
	word := s.Word()
	number, err := strconv.ParseFloat(string(word), 64)
	switch {
	case word == nil:
		s.Failf("it has too few numbers")
	case err != nil || number-number != 0:
		s.Failf("%s is not a finite number", source.Quote(string(word)))
	}
	return number
}

// Failf refuses the current line. One that the file ends within was cut short.
func (s *Scanner) Failf(format string, args ...any) {
	switch {
	case s.Err != nil:
	case s.At == len(s.Text):
		s.Err = source.Truncated("line %d: %s", s.Line, fmt.Sprintf(format, args...))
	default:
		s.Err = source.Malformed("line %d: %s", s.Line, fmt.Sprintf(format, args...))
	}
}
