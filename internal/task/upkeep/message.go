package upkeep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// carried is what a commit brings in from one upstream.
type carried struct {
	Input    *drift.Input
	From, To object.ID // The pins before and after. From is zero for a first import.
	Versions Versions
	Commits  []*history.Commit
}

// carriedSince lists the commits that the sync brings in since an earlier pin.
func (p *Planned) carriedSince(since object.ID) (carried, error) {
	brought := carried{Input: &p.Input, From: since, To: p.Baseline.Pin()}
	if p.Plan.Baseline != nil {
		brought.To = p.Plan.Baseline.Pin()
	}
	brought.Versions = p.versionsBetween(since, brought.To)
	if since.IsZero() || !p.HasHistory() {
		return brought, nil
	}
	if _, err := p.Source.Commit(since); err != nil {
		return brought, nil //nolint:nilerr // After a rewrite there is no range to list, and the plan's notes say so.
	}
	commits, err := p.Commits(since, brought.To)
	if err != nil {
		return brought, err
	}
	left := map[string]bool{}
	for _, step := range p.Plan.Steps {
		left[step.Path] = step.Open || step.Action == mirror.Leave
	}
	earlier, err := p.behindPin(since, left)
	// A commit that a copy lacks any of is not claimed.
	notes := cmp.Or(p.Plan.Baseline, p.Baseline).Declined()
	commits = slices.DeleteFunc(append(commits, earlier...), func(c *history.Commit) bool {
		return slices.ContainsFunc(notes, func(note baseline.Declined) bool { return note.Commit == c.ID }) || p.isLeftOut(c)
	})
	brought.Commits = history.MapPaths(commits, func(name string) []string {
		if left[name] {
			return nil
		}
		return []string{name}
	})
	return brought, err
}

// isLeftOut reports whether a copy lacks a commit because that is a declined one under another id.
func (p *Planned) isLeftOut(c *history.Commit) bool {
	rows := cmp.Or(p.Plan.Baseline, p.Baseline)
	return slices.ContainsFunc(c.Changes, func(change history.Change) bool {
		record := rows.Record(change.Path)
		if len(record.Reasons.About(baseline.AboutDecline)) == 0 {
			return false
		}
		copied := p.Pooled().Downstream.BlobOf(record.Path, record.Ours)
		if i := slices.IndexFunc(p.Plan.Steps, func(step mirror.Step) bool { return step.Path == record.Path && step.Writes }); i >= 0 {
			copied.File, copied.Content = p.Plan.Steps[i].File, p.Plan.Steps[i].Content
		}
		lacking, _ := mirror.UpstreamChange(&p.Input, record.Path, change.Before, &drift.Path{Name: record.Path, Upstream: change.After})
		state, err := lacking.StateIn(copied)
		return err == nil && state == evidence.Absent
	})
}

// isDeclined reports whether the baseline declines a whole commit.
func isDeclined(rows *baseline.Baseline, commit object.ID) bool {
	return slices.ContainsFunc(rows.Declined(), func(d baseline.Declined) bool { return d.Commit == commit && d.Source == "" })
}

// behindPin lists the commits for the rows that an earlier pin had left behind or deferred.
func (p *Planned) behindPin(pin object.ID, left map[string]bool) (commits []*history.Commit, err error) {
	if pin != p.Baseline.Pin() {
		return nil, nil
	}
	side := *p.Side
	if side.Input, err = p.At(pin); err != nil {
		return nil, err
	}
	side.AllowEmpty = true
	result, err := drift.Compare(side.Input)
	if err != nil {
		return nil, nil //nolint:nilerr // The list is a courtesy, and no reason to stop a sync.
	}
	return side.NotCarried(slices.DeleteFunc(workspace.Waiting(result), func(p drift.Path) bool { return left[p.Name] }))
}

// message returns the message of a sync's commit. It is for people: nothing reads it back.
func message(all []carried) string {
	const most = 500
	var targets []string
	var body strings.Builder
	for _, c := range all {
		target := "to " + object.Short(c.To)
		switch {
		case source.IsNoPin(c.To):
			targets = append(targets, c.Input.Scope.Name+" with its originals")
			continue
		case c.Input.Archive.Version != "":
			target = cmp.Or(c.Versions.String(), "to "+quote.Line(c.Input.Archive.Version))
		case c.Versions.To.Version != "":
			target = c.Versions.String() + " (" + object.Short(c.To) + ")"
		}
		targets = append(targets, c.Input.Scope.Name+" "+target)
		fmt.Fprintf(&body, "\nUpstream %s: %s\n", c.Input.Scope.Name, quote.Line(git.Redact(source.Location(c.Input.Scope.Location(), c.Input.Archive))))
		if !c.From.IsZero() {
			fmt.Fprintf(&body, "From: %s\n", c.From)
		}
		fmt.Fprintf(&body, "To:   %s\n", c.To)
		if len(c.Commits) > 0 {
			body.WriteString("\n")
		}
		for _, commit := range c.Commits[:min(len(c.Commits), most)] {
			fmt.Fprintf(&body, "* %s %s (%s)\n", object.Short(commit.ID), defused(commit.Subject), defused(commit.Author))
		}
		if len(c.Commits) > most {
			fmt.Fprintf(&body, "* and %d earlier commits\n", len(c.Commits)-most)
		}
	}
	return "Sync " + strings.Join(targets, ", ") + "\n" + body.String()
}

// defused keeps upstream's words from acting on the downstream's forge, where
// "Fixes #12" would close the wrong issue, "@name" would call someone, and "[skip ci]" would skip the tests.
func defused(text string) string {
	var out strings.Builder
	text = quote.Line(text)
	for i := range len(text) {
		out.WriteByte(text[i])
		if opensForgeCommand(text, i) {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

func opensForgeCommand(text string, at int) bool {
	rest := strings.ToLower(text[at+1 : min(len(text), at+9)])
	switch text[at] {
	case '#', '!':
		return rest != "" && rest[0] >= '0' && rest[0] <= '9'
	case '@':
		return at == 0 || strings.IndexByte(" ([,", text[at-1]) >= 0
	case '[':
		return slices.ContainsFunc([]string{"skip", "ci skip", "no ci", "actions "}, func(word string) bool { return strings.HasPrefix(rest, word) })
	}
	return false
}
