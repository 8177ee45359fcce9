package origin

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// lacked is the commits that the older copies lack.
type lacked struct {
	onLine     map[object.ID]bool
	moves      map[object.ID]bool // Those of them that moved such a copy's original to its present place.
	beforeMove map[object.ID]*history.Commit
}

func newLacked() lacked {
	return lacked{map[object.ID]bool{}, map[object.ID]bool{}, map[object.ID]*history.Commit{}}
}

func (l lacked) add(commit object.ID, beforeMove *history.Commit) {
	l.onLine[commit] = true
	if beforeMove != nil {
		l.moves[commit], l.beforeMove[beforeMove.ID] = true, beforeMove
	}
}

// addedByLacking returns the upstream paths that were added by commits which an older copy lacks.
// We have not chosen to do without those, and one may be that copy's new name.
func (s *search) addedByLacking(pin object.ID, lacking lacked) (added []string, err error) {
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
func (s *search) onlyMovedIn(move *history.Commit, lacking lacked) (map[string]bool, error) {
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
