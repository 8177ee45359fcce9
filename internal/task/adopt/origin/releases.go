package origin

import (
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
)

// findInReleases notes the copies that are older than an archive. The releases before it stand in for a history.
func (s *search) findInReleases(found *Origin) error {
	differing, err := s.differingFrom(found.ID)
	if err != nil || len(differing) == 0 {
		return err
	}
	pin, err := s.Side.At(found.ID)
	if err != nil {
		return err
	}
	before := object.Snapshot{Format: pin.Upstream.Format}
	for _, release := range append(source.ReleasedBefore(s.Side.Source, found.ID), source.Released{Archive: pin.Archive, Snapshot: pin.Upstream}) {
		differences, err := object.Differences(before, release.Snapshot)
		if err != nil {
			return err
		}
		step := git.Step{ID: release.SHA256}
		for _, difference := range differences {
			step.Changes = append(step.Changes, git.FileChange(difference))
		}
		s.releases, found.Compared, before = append(s.releases, step), append(found.Compared, release.Version), release.Snapshot
	}
	if len(s.releases) == 1 {
		return nil
	}
	l, err := s.lineOf(found.ID, differing)
	if err != nil || len(l.commits) == 0 {
		return err
	}
	return s.findOlder(l, l.end(), found)
}

// stepsTo lists what led to a version, at least as far as it changes some paths.
func (s *search) stepsTo(tip object.ID, paths []string) ([]git.Step, error) {
	if s.releases != nil {
		return s.releases, nil
	}
	return s.history.Line(tip, paths)
}
