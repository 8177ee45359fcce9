package history

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
)

// searchOldBranches is for a branch that began before the pin and was merged after it. The listing does not go back
// to where it began, so it may change a file under a name that the pin no longer has. As git did for the merge,
// this pairs such a file with one that is new in the pin.
func (s *moveSearch) searchOldBranches(commits []*Commit, query Query) error {
	if s.copies.Pin.IsZero() || query.Walk != EveryCommit {
		return nil
	}
	pin, err := s.history.Commit(s.copies.Pin)
	if err != nil {
		return err
	}
	beside, isAbove := besidePin(commits, pin.ID, query.Including)
	isKnown := map[string]bool{} // The listing tells what became of these paths.
	for _, commit := range commits {
		for _, change := range commit.Changes {
			if isAbove[commit.ID] || !change.Before.Exists() || !change.After.Exists() {
				isKnown[change.Path] = true
			}
		}
	}
	isUnknown := func(c Change) bool {
		_, wasSearched := s.pinnedAs[c.Path]
		return c.Before.Exists() && !isKnown[c.Path] && !wasSearched
	}
	for _, commit := range beside {
		if len(commit.Changes) > 0 && !slices.ContainsFunc(commit.Changes, isUnknown) {
			continue
		}
		before, err := Before(s.history, commit)
		if err != nil {
			return err
		}
		changes := commit.Changes
		if len(changes) == 0 {
			if changes, err = DiffByPath(before, commit.Snapshot, nil); err != nil {
				return err
			}
		}
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !isUnknown(c) })
		if err := s.pairWithPin(changes, before, pin.Snapshot); err != nil {
			return err
		}
	}
	return nil
}

// besidePin returns the wanted commits that neither have the pin in their history nor are in its, without merges.
// IsAbove holds those that have it. The listing has children first.
func besidePin(commits []*Commit, pin object.ID, wanted []object.ID) (beside []*Commit, isAbove map[object.ID]bool) {
	isWanted, isAbove, isBelow := map[object.ID]bool{}, map[object.ID]bool{pin: true}, map[object.ID]bool{pin: true}
	for _, id := range wanted {
		isWanted[id] = true
	}
	for _, commit := range commits {
		for _, parent := range commit.Parents {
			isBelow[parent] = isBelow[parent] || isBelow[commit.ID]
		}
	}
	for _, commit := range slices.Backward(commits) {
		for _, parent := range commit.Parents {
			isAbove[commit.ID] = isAbove[commit.ID] || isAbove[parent]
		}
		if isWanted[commit.ID] && len(commit.Parents) == 1 && !isAbove[commit.ID] && !isBelow[commit.ID] {
			beside = append(beside, commit)
		}
	}
	return beside, isAbove
}

// pairWithPin finds the pin's names for those of some edited files that it lacks.
func (s *moveSearch) pairWithPin(edits []Change, then, pin object.Snapshot) error {
	var gone []rename.End
	for _, edit := range edits {
		s.pinnedAs[edit.Path] = ""
		if file, err := pin.File(edit.Path); err != nil {
			return err
		} else if !file.Exists() {
			gone = append(gone, rename.End{Source: edit.Path, File: edit.Before})
		}
	}
	if len(gone) == 0 {
		return nil
	}
	changes, err := DiffByPath(then, pin, nil)
	if err != nil {
		return err
	}
	held := slices.DeleteFunc(splitChanges(changes).added, func(e rename.End) bool { return !s.isHeld(e.Source) })
	held = rename.Plausible(gone, held)
	pairs, err := rename.Similar(pin, gone, held)
	for i, e := range gone {
		if j, isPaired := pairs[i]; isPaired {
			s.note(e.Source)
			s.pinnedAs[e.Source] = held[j].Source
		}
	}
	return err
}
