package origin

import (
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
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

func (s *search) followMove(arrival *history.Commit, tracks []*track) error {
	if len(arrival.Parents) == 0 {
		return nil
	}
	_, deleted, err := s.addedAndDeleted(arrival)
	if err != nil {
		return err
	}
	byOldPath := map[string][]*track{}
	for _, t := range tracks {
		if old := earlierPath(t.Source, t.versions[1].Blob, deleted); old != "" {
			byOldPath[old] = append(byOldPath[old], t)
		}
	}
	query := history.Query{From: arrival.Parents[:1], Paths: slices.Sorted(maps.Keys(byOldPath)), Walk: history.FirstParents}
	pasts, err := history.Files(s.history, query, history.Bounds{})
	for old, past := range pasts {
		for _, t := range byOldPath[old] {
			t.prepend(past)
		}
	}
	return err
}

// prepend gives a track the versions from before its move, which come newest first.
// No commit of the line has them, so they can be bases, but do not move the pin.
func (t *track) prepend(past []history.Change) {
	for _, change := range past {
		if change.After != t.versions[1].File {
			t.versions = slices.Insert(t.versions, 1, version{File: change.After, since: t.versions[1].since})
		}
		t.versions[1].beforeMove = change.Commit
	}
}

// addedAndDeleted lists the files that a commit added and deleted, anywhere in the repository.
func (s *search) addedAndDeleted(commit *history.Commit) (added, deleted []history.Change, err error) {
	before, err := history.Before(s.history, commit)
	if err != nil {
		return nil, nil, err
	}
	changes, err := history.DiffByPath(before, commit.Snapshot, nil)
	for _, change := range changes {
		switch {
		case !change.Before.Exists():
			added = append(added, change)
		case !change.After.Exists():
			deleted = append(deleted, change)
		}
	}
	return added, deleted, err
}

// earlierPath returns the deleted file with the content of a new one, or else the only one with its name, or "".
// A wrong guess is harmless: its versions will be unrelated to the copy.
func earlierPath(source string, blob object.ID, deleted []history.Change) string {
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

// missingCommits is the commits that the older copies lack.
type missingCommits struct {
	onLine     map[object.ID]bool
	moves      map[object.ID]bool // Those of them that moved such a copy's original to its present place.
	beforeMove map[object.ID]*history.Commit
}

func newMissingCommits() missingCommits {
	return missingCommits{map[object.ID]bool{}, map[object.ID]bool{}, map[object.ID]*history.Commit{}}
}

func (l missingCommits) add(commit object.ID, beforeMove *history.Commit) {
	l.onLine[commit] = true
	if beforeMove != nil {
		l.moves[commit], l.beforeMove[beforeMove.ID] = true, beforeMove
	}
}

// addedByLacking returns the upstream paths that were added by commits which an older copy lacks.
// We have not chosen to do without those, and one may be that copy's new name.
func (s *search) addedByLacking(pin object.ID, lacking missingCommits) (added []string, err error) {
	takesNewFiles := slices.ContainsFunc(s.Side.Scope.Maps, func(m drift.Map) bool { return !m.OnlyExisting })
	if len(lacking.onLine) == 0 || !takesNewFiles {
		return nil, nil
	}
	steps, err := s.firstParents(pin, s.Side.Folders())
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if !lacking.onLine[step.ID] {
			continue
		}
		isOld, err := s.onlyMovedIn(step, lacking)
		if err != nil {
			return nil, err
		}
		for _, change := range step.Changes {
			if !change.Before.Exists() && !isOld[change.Path] {
				added = append(added, change.Path)
			}
		}
	}
	return added, nil
}

// onlyMovedIn returns the files that a move brought into the maps, and that were there to be copied before it.
// If we lack one, we left it out or renamed it.
func (s *search) onlyMovedIn(move *history.Commit, lacking missingCommits) (map[string]bool, error) {
	isOld, isNew := map[string]bool{}, map[string]bool{}
	if !lacking.moves[move.ID] {
		return isOld, nil
	}
	for _, step := range lacking.beforeMove {
		added, _, err := s.addedAndDeleted(step)
		if err != nil {
			return nil, err
		}
		for _, change := range added {
			isNew[change.Path] = true
		}
	}
	_, deleted, err := s.addedAndDeleted(move)
	for _, change := range move.Changes {
		old := earlierPath(change.Path, change.After.Blob, deleted)
		isOld[change.Path] = old != "" && !isNew[old] && len(s.Side.Scope.Places(old)) == 0
	}
	return isOld, err
}
