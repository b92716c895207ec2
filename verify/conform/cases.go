package conform

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vatbake/vatbake/fault"
)

const kernelPrefix = "kernel/"

// Case names one check and the rule that it enforces.
type Case struct {
	ID   string `json:"id"`
	Rule string `json:"rule"`
}

// testCase is a Case with the steps that carry it out.
type testCase struct {
	Case
	steps []step
}

// step runs something on the trial's device and judges the results. It returns
// an error only when there is nothing to judge.
type step interface {
	run(t *trial) error
}

type stepFunc func(t *trial) error

func (f stepFunc) run(t *trial) error { return f(t) }

func newCase(id, rule string, steps ...step) testCase {
	return testCase{Case{id, rule}, steps}
}

// allCases is in running order. The kernels come first, as they matter most.
var allCases = sync.OnceValue(func() []testCase {
	return slices.Concat(
		kernelCases(), operatorCases(), roundingCases(), functionCases(), vectorCases(),
		integerCases(), bitCases(), conversionCases(), packCases(), textureCases(),
		layoutCases(), workgroupCases(), atomicCases(), controlCases(), boundsCases(),
	)
})

// Cases returns the cases whose id matches any of the patterns, or all cases
// when there are none. A pattern that matches nothing is an error.
//
// A pattern is a regular expression that may match anywhere in the id. One made
// only of an id's characters and at least one * is a glob for the whole id.
func Cases(patterns ...string) ([]Case, error) {
	chosen := make([]bool, len(allCases()))
	for _, pattern := range patterns {
		if choose(chosen, pattern) == nil {
			continue
		}
		// A comma may belong to a regular expression, so the whole text came first.
		for part := range strings.SplitSeq(pattern, ",") {
			if part = strings.TrimSpace(part); part == "" {
				return nil, fault.Input.Errorf("the list %q has an empty pattern", pattern)
			}
			if err := choose(chosen, part); err != nil {
				return nil, err
			}
		}
	}
	var cases []Case
	for i, c := range allCases() {
		if chosen[i] || len(patterns) == 0 {
			cases = append(cases, c.Case)
		}
	}
	return cases, nil
}

// choose marks the cases that a pattern matches, and fails if there are none.
func choose(chosen []bool, pattern string) error {
	matcher, err := compilePattern(pattern)
	if err != nil {
		return err
	}
	found := false
	for i, c := range allCases() {
		if matcher.MatchString(c.ID) {
			chosen[i], found = true, true
		}
	}
	if !found {
		return fault.Input.Errorf("no case matches %q; `vatbake conform ‹list›` shows them", pattern)
	}
	return nil
}

var globCharacters = regexp.MustCompile(`^[\w/*-]+$`)

func compilePattern(pattern string) (*regexp.Regexp, error) {
	if strings.Contains(pattern, "*") && globCharacters.MatchString(pattern) {
		return compileGlob(pattern), nil
	}
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fault.Input.Errorf("bad pattern %q: %w", pattern, err)
	}
	return matcher, nil
}

// compileGlob takes text that matches globCharacters. Its * crosses slashes.
func compileGlob(glob string) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ReplaceAll(glob, "*", ".*") + "$")
}
