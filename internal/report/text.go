package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func writeText(out io.Writer, run *Run) error {
	shown, untouched := splitUntouched(run, quote.LogPath)
	return Print(out, run.Colour && run.isForPerson(), func(p *Printer) {
		for _, u := range shown {
			if run.isForPerson() {
				p.upstreamForPerson(run, u)
			} else {
				p.upstreamLines(run, u)
			}
		}
		switch {
		case untouched == "":
		case run.isForPerson():
			p.Linef("%s", untouched)
		default:
			p.Linef("UNTOUCHED: %s", untouched)
		}
		p.verdicts(run)
	})
}

func (r *Run) isForPerson() bool { return r.Terminal && !r.ShellForm }

// NextSteps writes what to run about a failed gate, for whoever reads piped text in a log. Each kind of failure comes once.
func NextSteps(out io.Writer, run *Run) error {
	if run.Terminal || run.ShellForm || run.checked() != gate.Fail {
		return nil
	}
	var all []group
	for i := range run.Upstreams {
		for _, g := range groups(&run.Upstreams[i], drift.Error, nil) {
			if at := slices.IndexFunc(all, func(earlier group) bool { return earlier.title == g.title }); at >= 0 {
				all[at].findings = append(all[at].findings, g.findings...)
			} else {
				all = append(all, g)
			}
		}
	}
	return Print(out, false, func(p *Printer) {
		for _, g := range all {
			p.Linef("%s (%d)", g.title, len(g.findings))
			p.steps("  ", g.steps...)
		}
	})
}

func (p *Printer) verdicts(run *Run) {
	p.verdict("DRIFT-GATE", run.checked(), checkDetail(run))
	if run.Command == SelfTest && run.Final() != gate.NotRun {
		p.verdict("SELF-TEST", run.Final(), selfTestDetail(run))
	}
}

func (p *Printer) verdict(label string, verdict gate.Verdict, detail string) {
	s := red
	if verdict == gate.Pass {
		s = green
	}
	p.line(paint(bold+";"+s, label+": "+string(verdict)), unpainted(" ("+detail+")"))
}

func selfTestDetail(run *Run) string {
	check := "the real check passes"
	if run.checked() == gate.Fail {
		check = "the real check fails"
	} else if run.checked() == gate.NotRun {
		check = "the real check has no verdict"
	}
	return controlTally(run.Upstreams...) + "; " + check
}

// upstreamLines writes the lines that scripts rely on.
func (p *Printer) upstreamLines(run *Run, u *gate.Upstream) {
	if len(run.Upstreams) > 1 {
		p.columns("UPSTREAM", quote.LogPath(u.Name))
	}
	p.controls(run, u)
	if audit := run.Audits[u.Name]; audit != nil {
		p.auditLines(audit, run.checked() != gate.NotRun)
	}
	for _, f := range u.Findings {
		cells := []string{"DRIFT", quote.LogPath(f.Path), string(f.State), f.UpstreamBlob, string(f.Kind)}
		if f.Severity != drift.Error {
			cells[0] = "WARN"
		} else if run.ShellForm {
			cells = cells[:4]
		}
		p.columns(cells...)
	}
	if run.checked() != gate.NotRun {
		p.Linef("DIVERGENCE: %s", divergence(u))
	}
}

func (p *Printer) controls(run *Run, u *gate.Upstream) {
	for i, c := range foldedControls(u) {
		s := plain
		if c.Result == controls.Broken {
			s = red
		} else if run.Command != SelfTest {
			continue
		}
		result := controlOutcome(c)
		if c.Result == controls.Red && !run.isForPerson() {
			result = "red as required" // Scripts match these words.
		}
		p.line(paint(s, fmt.Sprintf("control %d: %s", i+1, result)), unpainted(" "), paint(dim, "("+c.Detail+")"))
	}
}

func (p *Printer) auditLines(audit *review.Audit, withSum bool) {
	for _, sentence := range audit.Relicensed {
		p.columns("LICENCE", sentence)
	}
	p.columns("PIN", audit.OldPin.String(), audit.NewPin.String())
	if from, to := audit.OldRelease.Version, audit.NewRelease.Version; from+to != "" {
		p.columns("VERSION", quote.LogPath(cmp.Or(from, "-")), quote.LogPath(cmp.Or(to, "-")))
	}
	for _, commit := range audit.Commits {
		p.columns("COMMIT", commit.ID.String(), quote.LogPath(commit.Subject))
	}
	for _, change := range audit.Changes {
		p.columns("CHANGE", quote.LogPath(change.Path), string(change.Outcome))
		p.changeDetail("\t", change)
	}
	if withSum {
		p.Linef("OUTCOMES: %s", outcomeSum(audit))
	}
	for _, need := range audit.LeftOut {
		p.columns("LEFT-OUT", quote.LogPath(need.Source), whyNeeded(need))
	}
	for _, weakening := range audit.Weakenings {
		p.columns("WEAKENED", weakening)
	}
	p.rowLines("ADDED", audit.Added)
	p.rowLines("GIVEN-UP", audit.GivenUp)
	p.rowLines("REPLACED", audit.Replaced)
	for _, pick := range audit.Picks {
		verdict := "confirmed"
		if len(pick.Doubts) > 0 {
			verdict = "unconfirmed"
		}
		p.columns("PICK", pick.ID, verdict, quote.LogPath(pick.Subject))
		p.pickDoubts("\t", pick)
	}
	for _, note := range audit.Declined {
		p.columns("DECLINED", note.Commit.String(), quote.LogPath(cmp.Or(note.Source, "-")), quote.LogPath(note.Reason))
	}
	p.pathLines("UNREVIEWED", audit.Unreviewed)
	p.pathLines("INHERITED", audit.Inherited)
	p.pathLines("BASE-MOVED", audit.BaseMoved)
}

func (p *Printer) rowLines(label string, rows []baseline.Row) {
	for _, row := range rows {
		p.columns(label, quote.LogPath(row.Path), string(row.Kind), quote.LogPath(row.Reason))
	}
}

func (p *Printer) pathLines(label string, paths []string) {
	for _, path := range paths {
		p.columns(label, quote.LogPath(path))
	}
}

func (p *Printer) changeDetail(indent string, change review.Change) {
	if change.From != "" {
		p.indented(indent, unpainted("renamed from "+quote.LogPath(change.From)))
	}
	if change.Reason != "" && !routine(change) {
		p.indented(indent, unpainted("reason: "+change.Reason))
	}
	if !change.Missing.Empty() {
		p.indented(indent, unpainted("our copy lacks:"))
		p.delta(indent, change.Missing)
	}
}

func (p *Printer) pickDoubts(indent string, pick review.Pick) {
	for _, doubt := range pick.Doubts {
		p.indented(indent, unpainted("in "+quote.LogPath(doubt.Path)+": "+doubt.Detail))
		p.delta(indent, doubt.Delta)
	}
}
