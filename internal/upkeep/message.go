package upkeep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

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
	commits, err := Commits(&side, since)
	if err != nil {
		return carried, err
	}
	left := map[string]bool{}
	for _, step := range s.Plan.Steps {
		left[step.Path] = step.Open || step.Action == mirror.Leave
	}
	earlier, err := s.behindPin(since, left)
	carried.Commits = touching(append(commits, earlier...), func(name string) []string {
		if left[name] {
			return nil
		}
		return []string{name}
	})
	return carried, err
}

// behindPin lists the commits for the rows that an earlier pin had left behind or deferred.
func (s *Sync) behindPin(pin object.ID, left map[string]bool) (commits []gitrepo.LogEntry, err error) {
	if pin != s.Baseline.Pin() {
		return nil, nil
	}
	side := *s.Side
	if side.Input, err = s.At(pin); err != nil {
		return nil, err
	}
	side.AllowEmpty = true
	result, err := drift.Compare(side.Input)
	if err != nil {
		return nil, nil //nolint:nilerr // The list is a courtesy, and no reason to stop a sync.
	}
	return NotCarried(&side, slices.DeleteFunc(Waiting(result), func(p drift.Path) bool { return left[p.Name] }))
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
