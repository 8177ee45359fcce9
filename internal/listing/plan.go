package listing

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// Plan prints a line for each step, those that wait for a person last, and then the notes.
func (p *Printer) Plan(plan *mirror.Plan) {
	for _, open := range []bool{false, true} {
		for i := range plan.Steps {
			if step := &plan.Steps[i]; step.Open == open {
				p.step(step)
			}
		}
	}
	p.notes(plan.Notes)
}

func (p *Printer) notes(notes []string) {
	for _, note := range notes {
		p.Linef("Note: %s", note)
	}
}

func (p *Printer) step(step *mirror.Step) {
	line := fmt.Sprintf("%-9s", step.Action)
	if step.From != "" {
		line += escape.Path(step.From) + " -> "
	}
	if line += escape.Path(step.Path); step.Detail != "" {
		line += " (" + step.Detail + ")"
	}
	p.Linef("%s", line)
	if !step.Missing.Empty() {
		p.Linef("         our copy lacks this of upstream's:")
		p.hunks(step.Missing)
	}
	if step.Next != "" {
		p.Linef("         next: %s", step.Next)
	}
}

// tally counts the steps by action, as in "3 copied, 1 merged".
func tally(steps []mirror.Step) string {
	var parts []string
	for _, kind := range []struct {
		action mirror.Action
		word   string
	}{
		{mirror.Copy, "copied"}, {mirror.Add, "added"}, {mirror.Delete, "deleted"}, {mirror.ChangeMode, "changed mode"}, {mirror.ChangeType, "changed type"},
		{mirror.Rename, "renamed"}, {mirror.Merge, "merged"}, {mirror.Conflict, "in conflict"}, {mirror.UpdateRow, "updated in the baseline"}, {mirror.Leave, "left"},
	} {
		count := 0
		for i := range steps {
			if steps[i].Action == kind.action {
				count++
			}
		}
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, kind.word))
		}
	}
	if len(parts) == 0 {
		return "nothing new"
	}
	return strings.Join(parts, ", ")
}

// Advanced prints the plan of a refresh or a sync, and what is still red after it.
func (p *Printer) Advanced(plan *mirror.Plan, judged gate.Upstream) {
	p.Plan(plan)
	p.findings(judged, plan.Open())
	summary := fmt.Sprintf("%s at %.12s (%s): %s", judged.Name, judged.Commit, judged.Ref, tally(plan.Steps))
	if red := judged.Errors(); red > 0 {
		summary += "; " + quote.Count(red, "path") + " still red"
	}
	p.Linef("%s.", summary)
}

// Sync prints how far a sync got. Target is the flags that chose its upstream and commit, which the advice must repeat.
func (p *Printer) Sync(outcome *apply.Outcome, options apply.SyncOptions, target string, failure error) {
	for _, s := range outcome.Upstreams {
		if s.Gate.Name == "" || s.Gate.Err != nil {
			continue
		}
		p.Advanced(&s.Plan, s.Gate)
		for _, v := range s.Verified {
			p.Linef("verify %s: %s", v.Result, strings.Trim(strings.Join(v.Command, " ")+": "+v.Detail, ": "))
		}
	}
	p.notes(outcome.Notes)
	switch pending := outcome.Written || slices.ContainsFunc(outcome.Upstreams, func(s *apply.Synced) bool { return s.Backlog }); {
	case failure != nil:
	case options.DryRun:
		p.Linef("This was a dry run: nothing was written.")
	case !outcome.Commit.IsZero():
		p.Linef("Committed as %s.", object.Short(outcome.Commit))
	case !outcome.Done() && pending:
		p.Linef("Nothing is committed. Deal with what is left, then run driftgate sync%s --commit.", target)
		if slices.ContainsFunc(outcome.Upstreams, hasConflict) {
			p.Linef("To take one side of a conflict whole: driftgate sync%s --ours PATH, or --theirs PATH.", target)
		}
	case pending:
		p.Linef("The sync is staged. Look with git diff --cached; driftgate sync%s --commit commits it.", target)
	}
}

func hasConflict(s *apply.Synced) bool {
	return slices.ContainsFunc(s.Plan.Steps, func(step mirror.Step) bool { return step.Action == mirror.Conflict })
}

type jsonSync struct {
	Schema    int          `json:"schema"`
	Verdict   gate.Verdict `json:"verdict"`
	Error     *string      `json:"error"`
	Written   bool         `json:"written"`
	Commit    *string      `json:"commit"`
	Notes     []string     `json:"notes"`
	Upstreams []jsonPlan   `json:"upstreams"`
}

type jsonPlan struct {
	Name     string               `json:"name"`
	From     string               `json:"from"`
	Commit   string               `json:"commit"`
	Steps    []jsonStep           `json:"steps"`
	Notes    []string             `json:"notes"`
	Findings []jsonFinding        `json:"findings"`
	Verify   []apply.Verification `json:"verify"`
}

type jsonStep struct {
	Path   string        `json:"path"`
	From   string        `json:"from,omitempty"`
	Action mirror.Action `json:"action"`
	Detail string        `json:"detail"`
	Open   bool          `json:"open"`
	Next   string        `json:"next,omitempty"`
}

type jsonFinding struct {
	Path     string `json:"path"`
	Kind     string `json:"kind"`
	Severity string `json:"severity"`
}

// SyncJSON writes how far a sync got, as one document.
func SyncJSON(out io.Writer, outcome *apply.Outcome, failure error) error {
	document := jsonSync{Schema: 1, Verdict: gate.Fail, Written: outcome.Written, Notes: append([]string{}, outcome.Notes...), Upstreams: []jsonPlan{}}
	if failure != nil {
		document.Verdict, document.Error = gate.NotRun, new(report.Cause(failure))
	} else if outcome.Done() {
		document.Verdict = gate.Pass
	}
	if !outcome.Commit.IsZero() {
		document.Commit = new(outcome.Commit.String())
	}
	for _, s := range outcome.Upstreams {
		plan := jsonPlan{s.Scope.Name, s.Baseline.Pin().String(), s.Commit.String(), []jsonStep{},
			append([]string{}, s.Plan.Notes...), []jsonFinding{}, append([]apply.Verification{}, s.Verified...)}
		for _, step := range s.Plan.Steps {
			plan.Steps = append(plan.Steps, jsonStep{escape.Exact(step.Path), escape.Exact(step.From), step.Action, step.Detail, step.Open, step.Next})
		}
		for _, f := range s.Gate.Findings {
			plan.Findings = append(plan.Findings, jsonFinding{escape.Exact(f.Path), string(f.Kind), string(f.Severity)})
		}
		document.Upstreams = append(document.Upstreams, plan)
	}
	return escape.WriteJSON(out, document)
}
