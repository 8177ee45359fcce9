package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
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

// junitCase has passed if it has no failure, no error, and was not skipped.
type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func writeJUnit(out io.Writer, run *Run) error {
	cases := map[string][]junitCase{}
	for _, p := range problems(run) {
		cases[p.upstream] = append(cases[p.upstream], problemCase(&p))
	}
	document := junitSuites{Name: "driftgate " + string(run.Command)}
	document.add("driftgate", cases[""])
	for i := range run.Upstreams {
		u := &run.Upstreams[i]
		document.add(quote.LogLine(u.Name), append(cases[u.Name], evidenceCases(run, u)...))
	}
	encoded, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+quote.Markup(string(encoded))+"\n")
	}
	return err
}

func problemCase(p *problem) junitCase {
	c := junitCase{Class: p.rule, Name: quote.LogPath(p.path), File: quote.LogPath(p.path)}
	if p.path == drift.ConfigFile {
		c.Name = quote.Clip(p.message, 200) // Viewers show only one case of a name.
	}
	switch detail := (&junitDetail{p.rule, p.message, p.withAdvice()}); {
	case p.isGateFailure():
		c.Error = detail
	case p.severity == drift.Error:
		c.Failure = detail
	default:
		c.Skipped = &junitDetail{Message: "warning: " + p.withAdvice()} // JUnit has no warnings.
	}
	return c
}

// evidenceCases returns what went right. A run without a verdict shows nothing as passed.
func evidenceCases(run *Run, u *gate.Upstream) (cases []junitCase) {
	if run.Final() == gate.NotRun {
		return nil
	}
	if u.Verdict == gate.Pass {
		gateCase := junitCase{Class: "gate", Name: "every path is accounted for", Output: divergence(u)}
		if audit := run.Audits[u.Name]; audit != nil {
			gateCase.Output += "; " + outcomeSum(audit)
		}
		cases = append(cases, gateCase)
	}
	for i, c := range foldedControls(u) {
		controlCase := junitCase{Class: "control", Name: fmt.Sprintf("control %d: %s", i+1, c.Name), Output: quote.LogLine(c.Detail)}
		if c.Result == controls.NotApplicable {
			controlCase.Skipped = &junitDetail{Message: controlCase.Output}
		}
		if c.Result != controls.Broken {
			cases = append(cases, controlCase)
		}
	}
	return cases
}

func (s *junitSuites) add(name string, cases []junitCase) {
	if len(cases) == 0 {
		return
	}
	suite := junitSuite{Name: name, Cases: cases}
	for i := range cases {
		cases[i].Class = name + "." + cases[i].Class
		suite.count(&cases[i])
		s.count(&cases[i])
	}
	s.Suites = append(s.Suites, suite)
}

func (n *junitCounts) count(c *junitCase) {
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
