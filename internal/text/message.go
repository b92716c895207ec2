package text

import (
	"regexp"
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

var field = regexp.MustCompile(`‹[a-z][a-zA-Z0-9]*›`)

// FirstField returns the first option that a message names, or "".
func FirstField(message string) string { return strings.Trim(field.FindString(message), "‹›") }

// WordFields puts a front end's own words in place of the options that a message names.
func WordFields(message string, word func(field string) string) string {
	return field.ReplaceAllStringFunc(message, func(quoted string) string { return word(FirstField(quoted)) })
}
