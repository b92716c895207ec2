package text

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Printable replaces the characters that could steer a terminal, but for those in keep.
func Printable(text string, replacement rune, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) && !strings.ContainsRune(keep, r) {
			return replacement
		}
		return r
	}, text)
}

// Join lists words with commas between them.
func Join[Word ~string](words []Word) string {
	var list []string
	for _, word := range words {
		list = append(list, string(word))
	}
	return strings.Join(list, ", ")
}

// Figure rounds to so many digits, and has no exponent for everyday sizes: 3840, not 3.84e+03.
func Figure(value float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // NaN and Inf read back too
	return strconv.FormatFloat(rounded, 'g', max(digits, 6), 64)
}

// A field is a word of its own. Users' names stand in double quotes or within paths,
// so those are matched whole, and left alone.
var (
	token = regexp.MustCompile(`\B"(?:[^"\\\n]|\\.)*"|[^\s"(][^\s(]*`)
	field = regexp.MustCompile("^‹([a-z][a-zA-Z0-9]*)›([,;:.)`]*)$")
)

// FirstField returns the first option that a message names, or "".
func FirstField(message string) (first string) {
	WordFields(message, func(name string) string {
		first = cmp.Or(first, name)
		return name
	})
	return first
}

// WordFields puts a front end's own words in place of the options that a message names.
func WordFields(message string, word func(field string) string) string {
	return token.ReplaceAllStringFunc(message, func(text string) string {
		if match := field.FindStringSubmatch(text); match != nil {
			return word(match[1]) + match[2]
		}
		return text
	})
}
