// Package listing prints what the commands that give no verdict have to say:
// plans, the status, the log and diffs. Other people's text stays text in all of them.
package listing

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/mirror"
)

// Printer writes text for a person. Its first error is kept for Flush.
type Printer struct {
	out    *bufio.Writer
	colour bool
	err    error
}

// NewPrinter returns a printer, which must be flushed.
func NewPrinter(out io.Writer, colour bool) *Printer {
	return &Printer{out: bufio.NewWriter(out), colour: colour}
}

// Flush writes what is left, and returns any error so far.
func (p *Printer) Flush() error { return errors.Join(p.err, p.out.Flush()) }

// Linef prints one line, which other people's text must not start. Whatever a terminal or a CI runner would act on is escaped.
func (p *Printer) Linef(format string, args ...any) {
	fmt.Fprintln(p.out, escape.Line(fmt.Sprintf(format, args...)))
}

func (p *Printer) hunks(d mirror.Delta) {
	if !d.Empty() {
		p.err = errors.Join(p.err, report.Hunks(p.out, d, p.colour))
	}
}

// findings prints the gate's errors, but not those of paths that a step has explained.
func (p *Printer) findings(judged gate.Upstream, explained []mirror.Step) {
	skip := map[string]bool{}
	for _, step := range explained {
		skip[step.Path], skip[step.From] = true, true
	}
	all := judged.Findings
	judged.Findings = nil
	for _, finding := range all {
		if !skip[finding.Path] {
			judged.Findings = append(judged.Findings, finding)
		}
	}
	p.err = errors.Join(p.err, report.Findings(p.out, &judged, p.colour))
}

// exact is [escape.Exact] for a list, which it never leaves nil.
func exact(texts []string) []string {
	held := make([]string, len(texts))
	for i, text := range texts {
		held[i] = escape.Exact(text)
	}
	return held
}
