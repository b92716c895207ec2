package scene

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/internal/text"
)

// at names an entry of a glTF array, as in accessors[3].
func at[Index ~int](list string, index Index) string {
	return list + "[" + strconv.Itoa(int(index)) + "]"
}

func printable(name string) string { return text.Printable(name, '_', "") }

// shorten keeps text from a file to about a line of a message.
func shorten(text string) string {
	const longest = 100
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

func quote(text string) string { return `"` + shorten(text) + `"` }

// mostListed is how many names one message holds.
const mostListed = 40

// listNames joins names for a message, and counts those that would not fit.
func listNames(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	list := strings.Join(names[:min(len(names), mostListed)], ", ")
	if len(names) > mostListed {
		list += fmt.Sprintf(" and %d more", len(names)-mostListed)
	}
	return list
}
