package fbx

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

var (
	errNotFBX = errors.New("this is not an FBX file, as it has no FBX header; name it for its real format, or " + copyAgain)
	escapes   = strings.NewReplacer("&quot;", `"`, "&cr;", "\r", "&lf;", "\n")
)

// textParser reads records of the form `Name: value, value { children }`. A failure
// takes it to the end of the text.
type textParser struct {
	data   []byte
	at     int
	names  names
	within string // the record being read
	err    error
}

func parseText(data []byte) (document, error) {
	p := &textParser{data: data, names: names{}}
	doc := document{root: &record{}, isText: true}
	if p.peek(); !bytes.HasPrefix(data[p.at:], []byte("FBXHeaderExtension")) {
		return doc, errNotFBX
	}
	header := p.record(0)
	doc.root.children, doc.version = []*record{header}, int(header.child("FBXVersion").value(0).whole)
	if p.err == nil {
		p.err = checkVersion(doc.version)
	}
	for p.err == nil && p.peek() != 0 {
		doc.root.children = append(doc.root.children, p.record(0))
	}
	return doc, p.err
}

func (p *textParser) failf(format string, args ...any) {
	if p.err == nil {
		problem := fmt.Sprintf(format, args...)
		if p.at == len(p.data) {
			problem = "the file is truncated"
		}
		p.err = fmt.Errorf("%s at line %d: %s; %s", source.Shorten(p.within), 1+bytes.Count(p.data[:p.at], []byte("\n")), problem, copyAgain)
	}
	p.at = len(p.data)
}

// peek skips spaces and comments, and returns the next byte, or 0 at the end.
func (p *textParser) peek() byte {
	for inComment := false; p.at < len(p.data); p.at++ {
		switch c := p.data[p.at]; {
		case c == '\n' || c == '\r':
			inComment = false
		case c == ';':
			inComment = true
		case c > ' ' && !inComment:
			return c
		}
	}
	return 0
}

func (p *textParser) accept(c byte) bool {
	found := p.peek() == c
	if found {
		p.at++
	}
	return found
}

// word reads a name, a number or a bare value.
func (p *textParser) word() []byte {
	p.peek()
	start := p.at
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c <= ' ' || c == ',' || c == ':' || c == ';' || c == '{' || c == '}' || c == '"' {
			break
		}
	}
	return p.data[start:p.at]
}

// until returns all before the next closing byte, and moves past that.
func (p *textParser) until(closing byte) []byte {
	inside, _, found := bytes.Cut(p.data[p.at:], []byte{closing})
	if p.at += len(inside); !found {
		p.failf("%q is missing", closing)
		return nil
	}
	p.at++
	return inside
}

func (p *textParser) record(depth int) *record {
	r := &record{name: p.names.of(p.word())}
	if !p.accept(':') {
		p.failf("a name and a colon should follow, not %s", source.Quote(r.name))
	}
	if p.within = r.name; depth >= maxNesting {
		p.failf("records are nested more than %d deep", maxNesting)
	}
	if p.accept('*') {
		r.array = p.array()
		return r
	}
	for p.value(r); p.accept(','); {
		p.value(r)
	}
	if p.accept('{') {
		for p.err == nil && !p.accept('}') {
			r.children = append(r.children, p.record(depth+1))
		}
	}
	return r
}

// value reads one, if there is one.
func (p *textParser) value(r *record) {
	if p.accept('"') {
		data := p.until('"')
		if bytes.IndexByte(data, '&') >= 0 {
			data = []byte(escapes.Replace(string(data)))
		}
		r.values = append(r.values, value{data: data})
		return
	}
	start := p.at
	word := p.word()
	if len(word) == 0 || p.peek() == ':' { // the next record's name
		p.at = start
	} else if whole, err := strconv.ParseInt(string(word), 10, 64); err == nil {
		r.values = append(r.values, wholeValue(whole))
	} else if number, ok := parseNumber(word); ok {
		r.values = append(r.values, realValue(number))
	} else {
		r.values = append(r.values, value{data: word})
	}
}

// array reads `3 { a: 1,2,3 }`, and leaves the numbers as text.
func (p *textParser) array() *array {
	count, err := strconv.ParseUint(string(p.word()), 10, 32)
	if err != nil || !p.accept('{') {
		p.failf("a count and a brace should follow the *")
	}
	if p.accept('a') && !p.accept(':') {
		p.failf("a colon should follow the a")
	}
	return &array{kind: 'd', count: int(count), packing: asText, packed: p.until('}')}
}

func parseNumber(word []byte) (float64, bool) {
	number, err := strconv.ParseFloat(string(word), 64)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return number, true
	}
	// Microsoft's C library prints 1.#INF, -1.#IND and -nan(ind).
	word = bytes.TrimPrefix(word, []byte("-"))
	return math.NaN(), bytes.HasPrefix(word, []byte("1.#")) || bytes.HasPrefix(word, []byte("nan"))
}
