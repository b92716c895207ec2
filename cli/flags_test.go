package cli

import (
	"flag"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestTimesAreSecondsOrHaveAUnit(t *testing.T) {
	const refused = -1
	for text, want := range map[string]float64{
		"0.5": 0.5, "0.5s": 0.5, "500ms": 0.5, "1m30s": 90, "0": 0, "-1s": refused, "inf": refused, "5 apples": refused,
	} {
		set := flag.NewFlagSet("", flag.ContinueOnError)
		set.String("time", text, "")
		got, err := secondsFlag(cli.NewContext(nil, set, nil), "time")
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
