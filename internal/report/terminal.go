package report

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/mirror"
)

const (
	longestList   = 20 // Of things that do not fail the gate.
	widestAligned = 48
)

// Findings writes an upstream's errors as a terminal shows them: in groups, each with the commands that deal with it.
func Findings(out io.Writer, u *gate.Upstream, colour bool) error {
	return printTo(out, colour, func(p printer) { p.errors(u) })
}

func (p printer) upstreamForPerson(run *Run, u *gate.Upstream) {
	if len(run.Upstreams) > 1 {
		p.line(p.paint(bold+";"+cyan, "== "+escape.Path(u.Name)+" =="))
	}
	p.controls(run, u)
	if run.Command == SelfTest && len(u.Controls) > 0 {
		p.line()
	}
	var inheritedPaths []string
	if audit := run.Audits[u.Name]; audit != nil {
		p.auditForPerson(audit, run.checked() != gate.NotRun)
		inheritedPaths = audit.Inherited
	}
	// Errors come last, next to the verdict.
	for _, g := range groups(u, drift.Warning, inheritedPaths) {
		p.group(yellow, "Warning: "+g.title, g, longestList)
	}
	p.errors(u)
}

func (p printer) errors(u *gate.Upstream) {
	for _, g := range groups(u, drift.Error, nil) {
		p.group(red, g.title, g, len(g.findings))
	}
}

func (p printer) group(s style, title string, g group, most int) {
	width := 0
	for _, f := range g.findings[:min(most, len(g.findings))] {
		width = max(width, min(widestAligned, utf8.RuneCountInString(escape.Path(f.Path))))
	}
	list(p, s, title, g.findings, most, func(f gate.Finding) string {
		return fmt.Sprintf("%-*s  %s", width, escape.Path(f.Path), p.paint(dim, escape.Line(f.Message)))
	})
	for _, step := range g.steps {
		p.line("  ", step.Purpose, ": ", p.paint(cyan, step.Command))
	}
	p.line()
}

func list[Item any](p printer, s style, title string, items []Item, most int, show func(Item) string) {
	p.line(p.paint(bold+";"+s, title), fmt.Sprintf(" (%d)", len(items)))
	for _, item := range items[:min(most, len(items))] {
		p.line("    ", show(item))
	}
	if len(items) > most {
		p.line(fmt.Sprintf("    and %d more; piped output lists them all", len(items)-most))
	}
}

func paragraph[Item any](p printer, s style, title string, items []Item, most int, show func(Item) string) {
	if len(items) > 0 {
		list(p, s, title, items, most, show)
		p.line()
	}
}

func (p printer) auditForPerson(audit *review.Audit, withSum bool) {
	p.line(pinMove(audit, func(id string) string { return id }))
	if withSum {
		p.line(p.paint(bold, outcomeSum(audit)))
	}
	p.line()
	doubtful, carried := splitChanges(audit)
	paragraph(p, green, "Carried", carried, longestList, func(change mirror.Change) string {
		return fmt.Sprintf("%-8s  %s", change.Outcome, escape.Path(change.Path))
	})
	for _, change := range doubtful {
		p.line(p.paint(bold+";"+yellow, string(change.Outcome)), "  ", p.paint(bold, escape.Path(change.Path)))
		p.changeDetail("    ", change)
		p.line()
	}
	row := func(row baseline.Row) string {
		return fmt.Sprintf("%s  %s  %s", escape.Path(row.Path), row.Kind, p.paint(dim, escape.Line(row.Reason)))
	}
	paragraph(p, yellow, "The gate is weaker", audit.Weakenings, len(audit.Weakenings), func(sentence string) string { return "- " + escape.Line(sentence) })
	paragraph(p, cyan, "Divergences added", audit.Added, longestList, row)
	paragraph(p, cyan, "Divergences given up", audit.GivenUp, longestList, row)
	if audit.Adoption {
		paragraph(p, yellow, "Adopted without a reason", audit.Unreviewed, longestList, escape.Path)
	}
	paragraph(p, yellow, "The base has moved in these files; merge it and review again", audit.BaseMoved, longestList, escape.Path)
}
