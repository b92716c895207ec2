package cli

import (
	"strings"
	"testing"
)

func TestTimesAreSecondsOrHaveAUnit(t *testing.T) {
	const refused = -1
	for text, want := range map[string]float64{
		"0.5": 0.5, "0.5s": 0.5, "500ms": 0.5, "1m30s": 90, "0": 0, "10 s": 10, "+2": 2, "": refused, "-1s": refused, "inf": refused, "5 apples": refused,
	} {
		got, err := (&typed{text: text, given: true}).seconds()
		if (err != nil) != (want == refused) || err == nil && got != want {
			t.Errorf("%s: got %g and %v, want %g", text, got, err, want)
		}
	}
}

func TestRunTakesACommaList(t *testing.T) {
	want, _ := command(t, 0, "conform", "--list", "--run", "int/add", "--run", "float/*")
	for _, text := range []string{"int/add,float/*", "int/ad{1,2}|^float/"} {
		if got, _ := command(t, 0, "conform", "--list", "--run", text); got != want {
			t.Errorf("%s lists %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{"int/add,nothing": `matches "nothing"`, "int/add,": "empty pattern"} {
		if _, message, _ := conformRun(t, "--list", "--run", text); !strings.Contains(message, want) {
			t.Errorf("%s gave %q, want %q", text, message, want)
		}
	}
}
