package origin

import (
	"slices"

	"github.com/driftgate/driftgate/internal/git"
)

// findStale notes the copies that are older than their originals in the same repository, going by our own history.
func (s *search) findStale(found *Origin) error {
	differing, err := s.differingFrom(found.ID)
	// A file without an original is ours, even if it once moved here from among them.
	differing = slices.DeleteFunc(differing, func(c *copied) bool { return !c.Upstream.Exists() })
	if err != nil || len(differing) == 0 || s.Head.IsZero() {
		return err
	}
	s.history = s.Downstream
	l, err := s.lineOf(s.Head, differing)
	if err != nil {
		return err
	}
	l.hasFollowedMoves = true // That would take commits, which this source does not give.
	// The working tree counts as one more commit.
	l.commits = append(l.commits, git.Step{})
	for _, t := range l.tracks {
		if t.versions[t.last()].File != t.Upstream {
			t.versions = append(t.versions, version{File: t.Upstream, since: l.end()})
		}
	}
	older := newOrigin(s.Head, found.Method)
	err = s.findOlder(l, l.end(), older)
	found.Bases, found.Uncarried = older.Bases, older.Uncarried
	return err
}
