package upkeep

import (
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Sync is the plan for one upstream.
type Sync struct {
	*workspace.Side
	Plan mirror.Plan
}

// PlanSync plans a sync to the side's commit.
func PlanSync(w *workspace.Workspace, side *workspace.Side, allowRewind bool, choices mirror.Choices) (Sync, error) {
	move, notes, err := Move(side, allowRewind)
	if err != nil {
		return Sync{}, err
	}
	in := side.Input
	in.AllowEmpty = true // The gate on the planned tree refuses an empty map.
	if in.Downstream, err = settled(w.Head.Snapshot, side); err != nil {
		return Sync{}, err
	}
	plan, err := mirror.Sync(in, move, choices)
	plan.Notes = append(notes, plan.Notes...)
	return Sync{side, plan}, err
}

// settled returns the commit with those uncommitted changes that the baseline
// records. Any other may be the work of an interrupted sync, and must not alter its plan.
func settled(head drift.Snapshot, side *workspace.Side) (drift.Snapshot, error) {
	paths, err := object.Changed(head, side.Downstream, nil)
	if err != nil {
		return head, err
	}
	var recorded []object.Edit
	for _, path := range paths {
		file, err := side.Downstream.File(path)
		if err != nil {
			return head, err
		}
		row, _ := side.Baseline.Row(path)
		// A row whose file no commit has yet belongs to a conflict that came with a rename.
		committed, err := head.File(path)
		if err != nil {
			return head, err
		}
		if row.Downstream == file || row.Downstream.Exists() && !committed.Exists() {
			recorded = append(recorded, object.Edit{Path: path, File: file})
		}
	}
	head.Store = side.Downstream.Store
	return head.With(recorded...)
}

// PlanRefresh plans the baseline for the workspace's snapshot.
func PlanRefresh(side *workspace.Side, allowRewind bool) (mirror.Plan, error) {
	move, notes, err := Move(side, allowRewind)
	if err != nil {
		return mirror.Plan{}, err
	}
	plan, err := mirror.Refresh(side.Input, move)
	plan.Notes = append(notes, plan.Notes...)
	return plan, err
}

// Carried is what a commit brings in from one upstream.
type Carried struct {
	Input    *drift.Input
	From, To object.ID // The pins before and after. From is zero for a first import.
	Commits  []gitrepo.LogEntry
}

// Carried lists the commits that the sync brings in since an earlier pin.
func (s *Sync) Carried(since object.ID) (Carried, error) {
	carried := Carried{Input: &s.Input, From: since, To: s.Baseline.Pin()}
	if s.Plan.Baseline != nil {
		carried.To = s.Plan.Baseline.Pin()
	}
	if since.IsZero() {
		return carried, nil
	}
	if _, err := s.Source.Commit(since); err != nil {
		return carried, nil //nolint:nilerr // After a rewrite there is no range to list, and the plan's notes say so.
	}
	side := *s.Side
	side.Commit = carried.To
	var err error
	carried.Commits, err = Commits(&side, since)
	return carried, err
}

// Message returns the message of a sync's commit. It is for people: nothing reads it back.
func Message(all []Carried) string {
	const most = 500
	var targets []string
	var body strings.Builder
	for _, c := range all {
		target := object.Short(c.To)
		if c.Input.Scope.Tags != "" && c.To == c.Input.Commit {
			target = c.Input.Ref
		}
		targets = append(targets, c.Input.Scope.Name+" to "+target)
		fmt.Fprintf(&body, "\nUpstream %s: %s\n", c.Input.Scope.Name, quote.Line(gitrepo.Redact(c.Input.Scope.URL)))
		if !c.From.IsZero() {
			fmt.Fprintf(&body, "From: %s\n", c.From)
		}
		fmt.Fprintf(&body, "To:   %s\n", c.To)
		if len(c.Commits) > 0 {
			body.WriteString("\n")
		}
		for _, commit := range c.Commits[:min(len(c.Commits), most)] {
			fmt.Fprintf(&body, "* %s %s (%s)\n", object.Short(commit.ID), inert(commit.Subject), inert(commit.Author))
		}
		if len(c.Commits) > most {
			fmt.Fprintf(&body, "* and %d earlier commits\n", len(c.Commits)-most)
		}
	}
	return "Sync " + strings.Join(targets, ", ") + "\n" + body.String()
}

// inert keeps upstream's words from acting on the downstream's forge, where
// "Fixes #12" would close the wrong issue, "@name" would call someone, and "[skip ci]" would skip the tests.
func inert(text string) string {
	var out strings.Builder
	text = quote.Line(text)
	for i := range len(text) {
		c, rest := text[i], strings.ToLower(text[i+1:min(len(text), i+9)])
		out.WriteByte(c)
		switch {
		case (c == '#' || c == '!') && rest != "" && rest[0] >= '0' && rest[0] <= '9',
			c == '@' && (i == 0 || strings.IndexByte(" ([,", text[i-1]) >= 0),
			c == '[' && (strings.HasPrefix(rest, "skip") || strings.HasPrefix(rest, "ci skip") || strings.HasPrefix(rest, "no ci") || strings.HasPrefix(rest, "actions ")):
			out.WriteByte(' ')
		}
	}
	return out.String()
}
