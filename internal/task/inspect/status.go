// Package inspect answers the questions that change nothing: [Status] (which
// is also the log), [Diff], [Export] and [Inventory].
package inspect

import (
	"cmp"
	"errors"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/workspace"
)

// expiryNotice is how many days ahead a deferral counts as soon to expire.
const expiryNotice = 30

// Standing is where one upstream's copies stand. It is no verdict: no control has run.
type Standing struct {
	*workspace.Side
	Waiting    []drift.Path       // Upstream's change to these is not carried.
	Commits    []gitrepo.LogEntry // Those that made the changes.
	NoHistory  error              // Why Commits could not be listed.
	Red        int
	Unreviewed []string
	Expiring   []baseline.Row // Deferrals that have ended, or soon will.
}

// Status returns the standing of each selected upstream. The workspace must have History set.
func Status(w *workspace.Workspace) ([]Standing, error) {
	sides, err := w.LoadAll()
	if err != nil {
		return nil, err
	}
	all := make([]Standing, len(sides))
	for i, side := range sides {
		if all[i], err = stand(side, w.Now()); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Log is [Status] for those who want the commits, so that an upstream without them is an error.
func Log(w *workspace.Workspace) ([]Standing, error) {
	all, err := Status(w)
	for i := range all {
		err = cmp.Or(err, all[i].NoHistory)
	}
	return all, err
}

// stand compares a side, and looks up the commits that are not carried.
func stand(side *workspace.Side, now time.Time) (Standing, error) {
	result, err := drift.Compare(side.Input)
	if err != nil {
		return Standing{}, err
	}
	s := Standing{Side: side, Waiting: workspace.Waiting(result)}
	soon := now.UTC().AddDate(0, 0, expiryNotice).Format(time.DateOnly)
	for _, p := range result.Paths {
		if p.Severity == drift.Error {
			s.Red++
		}
		switch row := p.Recorded(); {
		case row.Kind == baseline.Unreviewed:
			s.Unreviewed = append(s.Unreviewed, p.Name)
		case row.Kind == baseline.Deferred && row.Deferral.Until <= soon:
			s.Expiring = append(s.Expiring, row)
		}
	}
	if s.NoHistory = workspace.NeedPin(side.Scope, side.Baseline); s.NoHistory != nil {
		return s, nil //nolint:nilerr // The standing holds it.
	}
	if s.Commits, err = side.NotCarried(s.Waiting); errors.Is(err, gitrepo.ErrNoRevision) {
		s.NoHistory, err = err, nil
	}
	return s, err
}
