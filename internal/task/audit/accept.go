package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Acceptance is a person's judgement of an advisory.
type Acceptance struct {
	ID     string // Or an alias.
	Reason string
	Until  string // The last day that it holds, as YYYY-MM-DD; "" for no end.
}

// Accept writes an acceptance into the baseline of each selected upstream that the advisory fails.
// It writes all of them or none. The result lists what was accepted.
func Accept(ctx context.Context, checkout *task.Checkout, where workspace.Options, options Options, acceptance Acceptance) (Report, error) {
	where.History = true
	w, err := checkout.Workspace(where)
	if err != nil {
		return Report{}, err
	}
	acceptance.Reason = strings.TrimSpace(acceptance.Reason)
	if acceptance.Reason == "" {
		return Report{}, errors.New("--accept needs --reason, which says why the advisory can stand")
	}
	if err := baseline.CheckUntil(acceptance.Until, w.Now().UTC().Format(time.DateOnly)); err != nil {
		return Report{}, err
	}
	result, upstreams := run(ctx, w, options, func(record *osv.Record) bool { return record.IsCalled(acceptance.ID) })
	if err := result.Cause(); err != nil {
		return Report{}, err
	}
	if err := refuseIfNeedless(&result, acceptance.ID); err != nil {
		return Report{}, err
	}
	var files []worktree.File
	for i, s := range upstreams {
		u := &result.Upstreams[i]
		u.Advisories = slices.DeleteFunc(u.Advisories, func(a Advisory) bool { return !a.State.Fails() && a.State != Accepted })
		if len(u.Advisories) > 0 {
			files = append(files, task.BaselineFile(s.configured, &mirror.Plan{Baseline: s.withAccepted(u.Advisories, acceptance)})...)
		}
	}
	return result, checkout.Write(files...)
}

func refuseIfNeedless(result *Report, id string) error {
	switch {
	case result.Count(Affected)+result.Count(Unclear)+result.Count(Accepted) > 0:
		return nil
	case result.Count(Fixed)+result.Count(NotAffected) > 0:
		return fmt.Errorf("%s does not affect our copy, so there is nothing to accept; driftgate audit shows why", quote.Path(id))
	}
	return fmt.Errorf("no advisory about our upstreams is called %s; driftgate audit lists them", quote.Always(id))
}

// withAccepted returns the baseline with a note for each of the advisories, which it marks as accepted.
func (s *audited) withAccepted(advisories []Advisory, acceptance Acceptance) *baseline.Baseline {
	notes := s.Baseline.Accepted()
	for i := range advisories {
		a := &advisories[i]
		notes = slices.DeleteFunc(notes, func(note baseline.Accepted) bool { return note.Advisory == a.ID })
		notes = append(notes, baseline.Accepted{Advisory: a.ID, Until: acceptance.Until, Files: s.fingerprint(a.Paths), Reason: acceptance.Reason})
		a.Unaccepted = cmp.Or(a.Unaccepted, a.State)
		a.State, a.Reason, a.Until = Accepted, acceptance.Reason, acceptance.Until
	}
	return s.configured.Baseline.WithAccepted(notes)
}

// fingerprint identifies the contents of some of our files. If it is not known which are concerned, all are.
func (s *audited) fingerprint(paths []string) string {
	if len(paths) == 0 {
		paths = slices.Sorted(maps.Keys(s.copy.held))
	}
	sum := sha256.New()
	for _, path := range paths {
		fmt.Fprintf(sum, "%s\x00%s\x00", path, s.copy.held[path].Downstream.Blob)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

func (s *audited) isUnchanged(note baseline.Accepted, f *Finding) bool {
	if f.otherPaths != nil && note.Files == s.fingerprint(*f.otherPaths) {
		return true
	}
	return note.Files == s.fingerprint(f.Paths)
}

// applyAcceptance lets the baseline's note stand for a failing state, or says why it no longer does.
func (s *audited) applyAcceptance(a *Advisory) {
	if !a.State.Fails() {
		return
	}
	lapse := ""
	for _, note := range s.Baseline.Accepted() {
		switch {
		case note.Advisory != a.ID:
		case note.Until != "" && note.Until < s.Today:
			lapse = "; its acceptance ran out after " + note.Until
		case !s.isUnchanged(note, &a.Finding):
			lapse = "; its acceptance has ended, because the files concerned have changed"
		default:
			a.Evidence = fmt.Sprintf("%s (otherwise %s: %s)", note.Reason, a.State, a.Evidence)
			a.Unaccepted, a.State, a.Reason, a.Until = a.State, Accepted, note.Reason, note.Until
			return
		}
	}
	a.Evidence += lapse
}
