package released

import (
	"regexp"
	"strings"
	"testing"
)

var (
	commandLine = regexp.MustCompile(`(?m)^   ([a-z]+)  +\S`)
	flagLine    = regexp.MustCompile(`(?m)^   (--\S.*?)  +(\S.*)$`)
	flagName    = regexp.MustCompile(`--?[a-z][-a-z0-9]*`)
	flagDefault = regexp.MustCompile(`\(default: (.*)\)$|(\S+) \(default\)`)
)

// flags maps each spelling of each flag, as in "bake -o", to its default.
func (b build) flags(t *testing.T) map[string]string {
	flags := map[string]string{}
	for _, command := range commandLine.FindAllStringSubmatch(string(b.run(t, "--help")), -1) {
		for _, line := range flagLine.FindAllStringSubmatch(string(b.run(t, command[1], "--help")), -1) {
			preset := ""
			if match := flagDefault.FindStringSubmatch(line[2]); match != nil {
				preset = strings.Trim(match[1]+match[2], `"`)
			}
			for _, name := range flagName.FindAllString(line[1], -1) {
				flags[command[1]+" "+name] = preset
			}
		}
	}
	return flags
}

func TestCommandsFlagsAndDefaultsStay(t *testing.T) {
	released, current := builds(t)
	before, now := released.flags(t), current.flags(t)
	if before["bake --position"] != "f16" || before["particles --count"] != "40000" {
		t.Fatalf("the release's help was misread: %v", before)
	}
	for flag, want := range before {
		if got, found := now[flag]; !found {
			t.Errorf("vatbake %s is gone", flag)
		} else if got != want {
			t.Errorf("the default of vatbake %s was %q, and is %q", flag, want, got)
		}
	}
}
