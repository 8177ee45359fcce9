package workspace

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/threeway"
)

// pinName is a side's Ref where it stands at the baseline's pin.
const pinName = "the pin"

// addReleases lets a side name its upstream's commits. The scope and the rows are those that it was loaded with.
func (s *Side) addReleases() {
	loaded := *s
	s.Releases = source.NewReleases(s.Source, s.Scope, loaded.follows)
	if s.Ref != pinName {
		s.Releases.Know(history.Commit{ID: s.Commit, Snapshot: s.Upstream}, s.Ref)
	}
}

// Upgrade is a move to a higher release that does not descend from the old pin.
type Upgrade struct {
	From, To source.Release
	// LeftBehind holds what only the old branch has. See [source.LeftBehind].
	LeftBehind map[string]threeway.Change
}

// UpgradeFrom returns the move from a commit to the side's own, if that is a higher release on another branch. Otherwise it returns nil.
// A commit that is no release counts as the first one that has it.
func (s *Side) UpgradeFrom(from object.ID) (*Upgrade, error) {
	u := &Upgrade{From: s.Releases.Of(from), To: s.Releases.Of(s.Commit)}
	if u.From.Version == "" && u.To.Version != "" {
		u.From = s.Releases.Containing(from)
	}
	if !u.From.IsLowerThan(u.To) {
		return nil, nil //nolint:nilnil // It is no upgrade.
	}
	goesBack, err := s.Source.IsAncestor(s.Commit, from)
	if err != nil || goesBack {
		return nil, err
	}
	u.LeftBehind, err = source.LeftBehind(s.Source, s.moveFrom(from, baseline.Archive{}))
	return u, err
}
