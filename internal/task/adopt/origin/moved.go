package origin

import (
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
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

func (s *search) followMove(arrival gitrepo.Step, tracks []*track) error {
	if arrival.Parent.IsZero() {
		return nil
	}
	deleted, err := s.deletedBy(arrival)
	if err != nil {
		return err
	}
	byOldPath := map[string][]*track{}
	for _, t := range tracks {
		if old := t.earlierPath(deleted); old != "" {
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
					t.versions = slices.Insert(t.versions, 1, version{change.After, t.versions[1].since})
				}
			}
		}
	}
	return err
}

// deletedBy lists the files that a commit deleted, anywhere in the repository.
func (s *search) deletedBy(step gitrepo.Step) (deleted []gitrepo.FileChange, err error) {
	before, err := s.Side.Source.Commit(step.Parent)
	if err != nil {
		return nil, err
	}
	after, err := s.Side.Source.Commit(step.ID)
	if err != nil {
		return nil, err
	}
	paths, err := object.Changed(before.Snapshot, after.Snapshot, nil)
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		change := gitrepo.FileChange{Path: name}
		if change.After, err = after.File(name); err == nil && !change.After.Exists() {
			change.Before, err = before.File(name)
			deleted = append(deleted, change)
		}
		if err != nil {
			return nil, err
		}
	}
	return deleted, nil
}

// earlierPath returns the deleted file with the content of the first version, or else the only one with its name, or "".
// A wrong guess is harmless: its versions will be unrelated to the copy.
func (t *track) earlierPath(deleted []gitrepo.FileChange) string {
	var namesakes []string
	for _, change := range deleted {
		if change.Before.Blob == t.versions[1].Blob {
			return change.Path
		}
		if path.Base(change.Path) == path.Base(t.Source) {
			namesakes = append(namesakes, change.Path)
		}
	}
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return ""
}

// addedByLacking returns the upstream paths that were added by commits which an older copy lacks.
// We have not chosen to do without those, and one may be that copy's new name.
func (s *search) addedByLacking(pin object.ID, lacking map[object.ID]bool) (added []string, err error) {
	takesNewFiles := slices.ContainsFunc(s.Side.Scope.Maps, func(m drift.Map) bool { return !m.OnlyExisting })
	if len(lacking) == 0 || !takesNewFiles {
		return nil, nil
	}
	steps, err := s.history.Line(pin, s.Side.Folders())
	for _, step := range steps {
		for _, change := range step.Changes {
			if lacking[step.ID] && !change.Before.Exists() {
				added = append(added, change.Path)
			}
		}
	}
	return added, err
}
