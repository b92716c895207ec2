// Package clipspec splits what users type about clips into its fields. Names may hold
// any character, so each function first tries the whole text as a name that exists.
package clipspec

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Pick is one value of ‹clips›: [NAME=]SOURCE[@FROM..TO(s|f)].
type Pick struct {
	Name, Source string
	Range        *Range
}

// Range is on the time axis of the clip's file.
type Range struct {
	From, To float64
	Frames   bool // rather than seconds
}

// ParsePick splits a text so that its source exists, or else in the likeliest way.
func ParsePick(text string, exists func(source string) bool) (Pick, error) {
	pick, found := splitName(text, exists)
	at := strings.LastIndex(text, "@")
	if found || at < 0 {
		return pick, nil
	}
	cut, found := splitName(text[:at], exists)
	if !found && !strings.Contains(text[at:], "..") {
		return pick, nil
	}
	var err error
	cut.Range, err = parseRange(text[at+1:])
	return cut, err
}

func splitName(text string, exists func(string) bool) (likeliest Pick, found bool) {
	if likeliest.Source = text; exists(text) {
		return likeliest, true
	}
	if trimmed := strings.TrimSpace(text); exists(trimmed) {
		return Pick{Source: trimmed}, true
	}
	for at, letter := range text {
		if letter != '=' {
			continue
		}
		pick := Pick{Name: strings.TrimSpace(text[:at]), Source: strings.TrimSpace(text[at+1:])}
		if pick.Name != "" && exists(pick.Source) {
			return pick, true
		} else if pick.Name != "" && likeliest.Name == "" {
			likeliest = pick
		}
	}
	return likeliest, false
}

var rangeSyntax = regexp.MustCompile(`^(-?\d*\.?\d+)([sf]?)\.\.(-?\d*\.?\d+)([sf]?)$`)

func parseRange(text string) (*Range, error) {
	fields := rangeSyntax.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if fields == nil || fields[4] == "" || fields[2] != "" && fields[2] != fields[4] {
		return nil, fmt.Errorf("%q is not a range; write seconds as in @1.2..2.3s, or frames as in @36..69f", "@"+text)
	}
	from, _ := strconv.ParseFloat(fields[1], 64) // too many digits give infinity, which no clip holds
	to, _ := strconv.ParseFloat(fields[3], 64)
	if from >= to {
		return nil, fmt.Errorf("the range %q must end after it starts", "@"+text)
	}
	return &Range{from, to, fields[4] == "f"}, nil
}

// Pattern returns what matches whole names, with * for any text and ? for any letter.
// It is nil for a text with neither.
func Pattern(text string) *regexp.Regexp {
	if !strings.ContainsAny(text, "*?") {
		return nil
	}
	pattern, _ := regexp.Compile(`(?s)^` + strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(text)) + `$`)
	return pattern // nil for broken UTF-8, which no name has
}

// ParseLoop splits CLIP[=SECONDS]. Seconds are 0 if they are left out.
func ParseLoop(text string, exists func(clip string) bool) (clip string, seconds float64, _ error) {
	at := strings.LastIndex(text, "=")
	if at < 0 || exists(text) {
		return text, 0, nil
	}
	number, milli := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text[at+1:])), "s"), "m")
	seconds, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if milli {
		seconds /= 1000
	}
	if err != nil || !(seconds > 0) || math.IsInf(seconds, 0) {
		return "", 0, errors.New("the length of the blend must be seconds above 0, as in Walk=0.2")
	}
	return strings.TrimSpace(text[:at]), seconds, nil
}

// ParseFile splits [NAME=]PATH.
func ParseFile(text string, exists func(path string) bool) (name, path string) {
	name, path, named := strings.Cut(text, "=")
	if name = strings.TrimSpace(name); !named || name == "" || exists(text) || strings.ContainsAny(name, `/\`) && !exists(path) {
		return "", text
	}
	return name, path
}

// File undoes ParseFile.
func File(name, path string) string {
	if name == "" {
		return path
	}
	return name + "=" + path
}

// Event is one value of ‹events›: CLIP:NAME@TIME(s|f).
type Event struct {
	Clip, Name string
	Time       float64
	Frames     bool // rather than seconds
}

var eventSyntax = regexp.MustCompile(`(?s)^(.+:.+)@\s*(\d*\.?\d+)\s*([sSfF])\s*$`)

// ParseEvent splits a text so that its clip exists, or else at its last colon.
func ParseEvent(text string, exists func(clip string) bool) (event Event, _ error) {
	fields := eventSyntax.FindStringSubmatch(text)
	for at := 0; fields != nil && at < len(fields[1]) && (event.Name == "" || !exists(event.Clip)); at++ {
		if fields[1][at] == ':' {
			event.Clip, event.Name = strings.TrimSpace(fields[1][:at]), strings.TrimSpace(fields[1][at+1:])
		}
	}
	if event.Name == "" {
		return event, errors.New("write CLIP:NAME@TIME, as in Walk:step@0.3s, or in frames as in Walk:step@9f")
	}
	event.Time, _ = strconv.ParseFloat(fields[2], 64) // too many digits give infinity, which no clip holds
	event.Frames = strings.EqualFold(fields[3], "f")
	return event, nil
}

// ParseRootMotion splits NODE, NODE:xz or NODE:xyz.
func ParseRootMotion(text string, exists func(node string) bool) (node, axes string, _ error) {
	at := strings.LastIndex(text, ":")
	if at < 0 {
		return text, "", nil
	}
	switch node, axes = text[:at], strings.ToLower(text[at+1:]); {
	case (axes == "xz" || axes == "xyz") && (exists(node) || !exists(text)):
		return node, axes, nil
	case exists(node) && !exists(text):
		return node, "", errors.New("after the node comes :xz, :xyz or nothing")
	}
	return text, "", nil
}
