package conformview

import (
	"encoding/xml"
	"strings"

	"github.com/vatbake/vatbake/verify/conform"
)

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a report as XML with a suite for each adapter. It is red exactly
// when the command fails, so an expected failure counts as skipped.
func JUnit(report *conform.Report) ([]byte, error) {
	all := junitSuites{Name: "vatbake conform"}
	for _, adapter := range report.Adapters {
		suite := junitSuite{Name: label(adapter)}
		if adapter.Error != "" {
			suite.Cases = append(suite.Cases, junitCase{Class: suite.Name, Name: "open", Error: &junitMessage{Message: adapter.Error}})
		}
		for _, result := range adapter.Cases {
			suite.Cases = append(suite.Cases, junitCaseOf(suite.Name, result))
		}
		for _, c := range suite.Cases {
			suite.count(c)
			all.count(c)
		}
		suite.Time = adapter.Seconds
		all.Time += adapter.Seconds
		all.Suites = append(all.Suites, suite)
	}
	document, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(document) + "\n"), err
}

func junitCaseOf(class string, r conform.Result) junitCase {
	c := junitCase{Class: class, Name: r.ID, Time: r.Seconds}
	switch {
	case r.Unexpected():
		c.Failure = &junitMessage{firstLine(r.Reason), strings.Join(evidence(r), "\n")}
	case r.Verdict == conform.Fail:
		c.Skipped = &junitMessage{Message: "expected failure: " + firstLine(r.Reason)}
	case r.Verdict == conform.Skip:
		c.Skipped = &junitMessage{Message: r.Reason}
	case r.Fixed():
		c.Output = "unexpected pass: the case is listed as an expected failure"
	default:
		c.Output = measurements(r)
	}
	return c
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
