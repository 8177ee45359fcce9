package upkeep

import (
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

// Stand compares a side, and looks up the commits that are not carried.
func Stand(side *workspace.Side, now time.Time) (Standing, error) {
	result, err := drift.Compare(side.Input)
	if err != nil {
		return Standing{}, err
	}
	s := Standing{Side: side, Waiting: Waiting(result)}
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
	if s.Commits, err = NotCarried(side, s.Waiting); errors.Is(err, gitrepo.ErrNoRevision) {
		s.NoHistory, err = err, nil
	}
	return s, err
}
