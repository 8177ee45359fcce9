package report

import (
	"fmt"
	"io"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/mirror"
)

func writeText(out io.Writer, run *Run) error {
	forPerson := run.Terminal && !run.ShellForm
	return printTo(out, run.Colour && forPerson, func(p printer) {
		for i := range run.Upstreams {
			u := &run.Upstreams[i]
			if forPerson {
				p.upstreamForPerson(run, u)
			} else {
				p.upstreamLines(run, u)
			}
			if run.checked() != gate.NotRun {
				p.line("DIVERGENCE: ", divergence(u))
			}
		}
		p.verdicts(run)
	})
}

func (p printer) verdicts(run *Run) {
	p.verdict("DRIFT-GATE", run.checked(), checkDetail(run))
	if run.Command == SelfTest && run.Outcome() != gate.NotRun {
		p.verdict("SELF-TEST", run.Outcome(), selfTestDetail(run))
	}
}

func selfTestDetail(run *Run) string {
	check := "the real check is green"
	if run.checked() == gate.Fail {
		check = "the real check is red"
	} else if run.checked() == gate.NotRun {
		check = "the real check has no verdict"
	}
	return controlTally(run.Upstreams...) + "; " + check
}

// upstreamLines writes the lines that scripts rely on.
func (p printer) upstreamLines(run *Run, u *gate.Upstream) {
	if len(run.Upstreams) > 1 {
		p.columns("UPSTREAM", escape.Path(u.Name))
	}
	p.controls(run, u)
	if audit := run.Audits[u.Name]; audit != nil {
		p.auditLines(audit, run.checked() != gate.NotRun)
	}
	for _, f := range u.Findings {
		cells := []string{"DRIFT", escape.Path(f.Path), string(f.State), f.UpstreamBlob, string(f.Kind)}
		if f.Severity != drift.Error {
			cells[0] = "WARN"
		} else if run.ShellForm {
			cells = cells[:4]
		}
		p.columns(cells...)
	}
}

func (p printer) controls(run *Run, u *gate.Upstream) {
	for i, c := range foldedControls(u) {
		s := plain
		if c.Result == controls.Broken {
			s = red
		} else if run.Command != SelfTest {
			continue
		}
		p.line(p.paint(s, fmt.Sprintf("control %d: %s", i+1, controlResult(c))), " ", p.paint(dim, "("+escape.Line(c.Detail)+")"))
	}
}

func (p printer) auditLines(audit *review.Audit, withSum bool) {
	p.columns("PIN", audit.OldPin.String(), audit.NewPin.String())
	for _, commit := range audit.Commits {
		p.columns("COMMIT", commit.ID.String(), escape.Path(commit.Subject))
	}
	for _, change := range audit.Changes {
		p.columns("CHANGE", escape.Path(change.Path), string(change.Outcome))
		p.changeDetail("\t", change)
	}
	if withSum {
		p.line("OUTCOMES: ", outcomeSum(audit))
	}
	for _, weakening := range audit.Weakenings {
		p.columns("WEAKENED", escape.Line(weakening))
	}
	for _, row := range audit.Added {
		p.columns("ADDED", escape.Path(row.Path), string(row.Kind), escape.Path(row.Reason))
	}
	for _, row := range audit.GivenUp {
		p.columns("GIVEN-UP", escape.Path(row.Path), string(row.Kind), escape.Path(row.Reason))
	}
	p.pathLines("UNREVIEWED", audit.Unreviewed)
	p.pathLines("INHERITED", audit.Inherited)
	p.pathLines("BASE-MOVED", audit.BaseMoved)
}

func (p printer) pathLines(label string, paths []string) {
	for _, path := range paths {
		p.columns(label, escape.Path(path))
	}
}

func (p printer) changeDetail(indent string, change mirror.Change) {
	if change.From != "" {
		p.line(indent, "renamed from ", escape.Path(change.From))
	}
	if change.Reason != "" && !routine(change) {
		p.line(indent, "reason: ", escape.Line(change.Reason))
	}
	if !change.Missing.Empty() {
		p.line(indent, "our copy lacks:")
		p.delta(indent, change.Missing)
	}
}
