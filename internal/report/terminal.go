package report

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

const (
	longestList   = 20 // Of things that do not fail the gate.
	widestAligned = 48
	pipedOutput   = "piped output"
)

func (p *Printer) upstreamForPerson(run *Run, u *gate.Upstream) {
	if len(run.Upstreams) > 1 {
		p.line(paint(bold+";"+cyan, "== "+quote.LogPath(u.Name)+" =="))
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
		p.group(yellow, "Warning: "+g.title, g, longestList, pipedOutput)
	}
	p.errors(u)
	if run.checked() != gate.NotRun {
		p.Linef("Files: %s.", fileCounts(u))
	}
	if len(run.Upstreams) > 1 {
		p.line()
	}
}

func (p *Printer) errors(u *gate.Upstream) {
	for _, g := range groups(u, drift.Error, nil) {
		p.group(red, g.title, g, len(g.findings), pipedOutput)
	}
}

// unexplainedErrors prints the gate's errors, less those that another line has explained. Most is how many of each kind are listed.
func (p *Printer) unexplainedErrors(judged gate.Upstream, isExplained func(gate.Finding) bool, most int, whereAll string) {
	judged.Findings = slices.DeleteFunc(slices.Clone(judged.Findings), isExplained)
	for _, g := range groups(&judged, drift.Error, nil) {
		p.group(red, g.title, g, most, whereAll)
	}
}

func (p *Printer) group(s style, title string, g group, most int, whereAll string) {
	width := 0
	for _, f := range g.findings[:min(most, len(g.findings))] {
		width = max(width, min(widestAligned, utf8.RuneCountInString(quote.LogPath(f.Path))))
	}
	list(p, s, title, g.findings, most, whereAll, func(f gate.Finding) []piece {
		return []piece{unpainted(fmt.Sprintf("%-*s  ", width, quote.LogPath(f.Path))), paint(dim, f.Message)}
	})
	p.steps("  ", g.steps...)
	p.line()
}

// list prints the first items, and then whereAll: what lists them all.
func list[Item any](p *Printer, s style, title string, items []Item, most int, whereAll string, show func(Item) []piece) {
	p.line(paint(bold+";"+s, title), unpainted(fmt.Sprintf(" (%d)", len(items))))
	for _, item := range items[:min(most, len(items))] {
		p.indented("    ", show(item)...)
	}
	if len(items) > most {
		p.Linef("    and %d more; %s lists them all", len(items)-most, whereAll)
	}
}

func paragraph[Item any](p *Printer, s style, title string, items []Item, most int, show func(Item) []piece) {
	if len(items) > 0 {
		list(p, s, title, items, most, pipedOutput, show)
		p.line()
	}
}

func (p *Printer) auditForPerson(audit *review.Audit, withSum bool) {
	p.licenceChanges(audit.Relicensed)
	p.Linef("%s", pinMove(audit, unmarked))
	if withSum {
		p.line(paint(bold, outcomeSum(audit)))
	}
	p.line()
	doubtful, carried := splitChanges(audit)
	paragraph(p, green, "Upstream's changes that we have", carried, longestList, func(change review.Change) []piece {
		return []piece{unpainted(fmt.Sprintf("%-8s  %s", change.Outcome, quote.LogPath(change.Path)))}
	})
	for _, change := range doubtful {
		p.line(paint(bold+";"+yellow, string(change.Outcome)), unpainted("  "), paint(bold, quote.LogPath(change.Path)))
		p.changeDetail("    ", change)
		p.line()
	}
	row := func(row baseline.Row) []piece {
		return []piece{unpainted(fmt.Sprintf("%s  %s  ", quote.LogPath(row.Path), row.Kind)), paint(dim, row.Reason)}
	}
	path := func(path string) []piece { return []piece{unpainted(quote.LogPath(path))} }
	paragraph(p, yellow, "Needed, and left out", audit.LeftOut, len(audit.LeftOut), func(need needs.Need) []piece {
		return []piece{unpainted(quote.LogPath(need.Source) + "  "), paint(dim, whyNeeded(need))}
	})
	paragraph(p, yellow, "The gate is weaker", audit.Weakenings, len(audit.Weakenings), func(sentence string) []piece { return []piece{unpainted("- " + sentence)} })
	paragraph(p, cyan, "Local changes added", audit.Added, longestList, row)
	paragraph(p, cyan, "Local changes dropped", audit.GivenUp, longestList, row)
	paragraph(p, cyan, "Reasons replaced", audit.Replaced, longestList, row)
	for _, pick := range audit.Picks {
		p.line(paint(bold, "Picked "+short(pick.ID)), unpainted(" "+quote.Always(pick.Subject)+", "+pickSentence(pick)))
		p.pickDoubts("    ", pick)
		p.line()
	}
	paragraph(p, yellow, "Commits declined", audit.Declined, len(audit.Declined), func(note baseline.Declined) []piece {
		return []piece{unpainted(object.Short(note.Commit) + declinedIn(note, quote.LogPath) + "  "), paint(dim, note.Reason)}
	})
	if audit.Adoption {
		paragraph(p, yellow, "Adopted without a reason", audit.Unreviewed, longestList, path)
	}
	paragraph(p, yellow, "The base has moved in these files; merge it and review again", audit.BaseMoved, longestList, path)
}
