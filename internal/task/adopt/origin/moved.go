package origin

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// followMoves gives a track the versions that its file had under an earlier
// name, where the copy may have been taken before upstream moved it.
// That renumbers the versions, so it happens once.
func (s *search) followMoves(l *line) error {
	if l.hasFollowedMoves {
		return nil
	}
	l.hasFollowedMoves = true
	byArrival := map[int][]*track{}
	for _, t := range l.tracks {
		mayBeOlder := t.last() > 0 && t.nearest(t.last()) <= 1 && t.fitAt(1).likeness != equal
		if mayBeOlder {
			byArrival[t.versions[1].since] = append(byArrival[t.versions[1].since], t)
		}
	}
	for _, commit := range slices.Sorted(maps.Keys(byArrival)) {
		if err := s.followMove(l.commits[commit], byArrival[commit]); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) followMove(arrival git.Step, tracks []*track) error {
	if arrival.Parent.IsZero() {
		return nil
	}
	_, deleted, err := s.changesOf(arrival)
	if err != nil {
		return err
	}
	byOldPath := map[string][]*track{}
	for _, t := range tracks {
		if old := earlierPath(t.Source, t.versions[1].Blob, deleted); old != "" {
			byOldPath[old] = append(byOldPath[old], t)
		}
	}
	if len(byOldPath) == 0 {
		return nil
	}
	steps, err := s.history.Line(arrival.Parent, slices.Sorted(maps.Keys(byOldPath)))
	for _, step := range slices.Backward(steps) {
		for _, change := range step.Changes {
			for _, t := range byOldPath[change.Path] {
				// No commit of the line has these versions, so they can be bases, but do not move the pin.
				if change.After != t.versions[1].File {
					t.versions = slices.Insert(t.versions, 1, version{File: change.After, since: t.versions[1].since})
				}
				t.versions[1].beforeMove = &step
			}
		}
	}
	return err
}

// changesOf lists the files that a commit added and deleted, anywhere in the repository.
func (s *search) changesOf(step git.Step) (added, deleted []git.FileChange, err error) {
	before, err := s.Side.Source.Commit(step.Parent)
	if err != nil {
		return nil, nil, err
	}
	after, err := s.Side.Source.Commit(step.ID)
	if err != nil {
		return nil, nil, err
	}
	paths, err := object.Changed(before.Snapshot, after.Snapshot, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range paths {
		old, oldErr := before.File(name)
		now, nowErr := after.File(name)
		switch change := (git.FileChange{Path: name, Before: old, After: now}); {
		case oldErr != nil, nowErr != nil:
			return nil, nil, errors.Join(oldErr, nowErr)
		case !old.Exists():
			added = append(added, change)
		case !now.Exists():
			deleted = append(deleted, change)
		}
	}
	return added, deleted, nil
}

// earlierPath returns the deleted file with the content of a new one, or else the only one with its name, or "".
// A wrong guess is harmless: its versions will be unrelated to the copy.
func earlierPath(source string, blob object.ID, deleted []git.FileChange) string {
	var namesakes []string
	for _, change := range deleted {
		if change.Before.Blob == blob {
			return change.Path
		}
		if path.Base(change.Path) == path.Base(source) {
			namesakes = append(namesakes, change.Path)
		}
	}
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return ""
}
