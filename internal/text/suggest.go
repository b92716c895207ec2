package text

import (
	"strconv"
	"strings"

	"github.com/xrash/smetrics"
)

// Suggest returns the name that was most likely meant by want, or "" if none is
// near. Case aside, that is a name with a few slips in it, or else the shortest
// that contains want, as "Armature|Idle" does "idle".
func Suggest(want string, names []string) string {
	// Longer names are not typed, and the distance takes quadratic time.
	const longest, lettersPerSlip = 256, 3
	if want = strings.ToLower(strings.TrimSpace(want)); want == "" || len(want) > longest {
		return ""
	}
	nearest, containing, fewest := "", "", len(want)/lettersPerSlip+1
	for _, name := range names {
		lower := strings.ToLower(name)
		if len(lower) < len(want)+fewest {
			if slips := smetrics.WagnerFischer(want, lower, 1, 1, 1); slips < fewest {
				nearest, fewest = name, slips
			}
		}
		if len(want) >= lettersPerSlip && strings.Contains(lower, want) && (containing == "" || len(name) < len(containing)) {
			containing = name
		}
	}
	if nearest == "" {
		return containing
	}
	return nearest
}

// DidYouMean words what Suggest finds, to follow a name in a message. It may be empty.
func DidYouMean(want string, names []string) string {
	if name := Suggest(want, names); name != "" {
		return " (did you mean " + strconv.Quote(name) + "?)"
	}
	return ""
}
