package worktree

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Commit commits what Write wrote and some further files, which the batch's source has. One of those may stand in for a baseline.
// The user's other staged work stays staged. It returns the commit, and what that was to have beside the changes.
func (t *Transaction) Commit(further []object.Edit, message git.Message, messages io.Writer) (made history.Commit, beside []object.Edit, err error) {
	if err := t.Repo.StoreBlobs(t.Source, further); err != nil {
		return made, nil, err
	}
	beside = slices.DeleteFunc(slices.Clone(t.stored), func(stored object.Edit) bool {
		return slices.ContainsFunc(further, func(edit object.Edit) bool { return edit.Path == stored.Path })
	})
	beside = append(beside, further...)
	if err := t.commit(append(editsOf(t.writes), beside...), further, message, messages); err != nil {
		return made, nil, err
	}
	made, err = t.Repo.Head()
	return made, beside, err
}

// commit commits the edits on top of head, and nothing else that is staged.
// Unstaged holds those of them that the index does not have yet.
func (t *Transaction) commit(edits, unstaged []object.Edit, message git.Message, messages io.Writer) error {
	return t.withIndexLocked(func() error {
		if err := t.refuseMovedHead(); err != nil {
			return err
		}
		if err := t.addToIndex(unstaged); err != nil {
			return err
		}
		withheld, err := t.withheld(edits)
		if err != nil {
			return err
		}
		index, err := t.nextIndex(withheld)
		if err != nil {
			return err
		}
		if err := t.moveBranch(func() error { return index.Commit(message, messages) }); err != nil {
			return err
		}
		if len(withheld) > 0 {
			return nil
		}
		return t.installIndex(index) // Git has noted in it the state of every file.
	})
}

// Advance moves the branch to a stored commit that has what Write wrote. Why goes into the reflog.
func (t *Transaction) Advance(to object.ID, why string) error {
	return t.withIndexLocked(func() error {
		if err := t.refuseMovedHead(); err != nil {
			return err
		}
		return t.moveBranch(func() error { return t.Repo.MoveHead(t.head.ID, to, why) })
	})
}

func (t *Transaction) refuseMovedHead() error {
	if now, err := t.Repo.Head(); err != nil || now.ID != t.head.ID {
		return errors.Join(err, errors.New("HEAD moved meanwhile; run the command again"))
	}
	return nil
}

// moveBranch runs a git that locks the branch, and marks that time, so that the next writer knows a stale lock for ours.
func (t *Transaction) moveBranch(run func() error) error {
	if err := t.BeforeWrite("commit"); err != nil {
		return err
	}
	if err := os.WriteFile(t.commitMarker(), nil, 0o600); err != nil {
		return err
	}
	if err := errors.Join(run(), os.Remove(t.commitMarker())); err != nil {
		return fmt.Errorf("%w; the files are staged, so fix that and run the command again", err)
	}
	return nil
}

func (t *Transaction) addToIndex(edits []object.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	index, err := t.nextIndex(edits)
	if err != nil {
		return err
	}
	return t.installIndex(index)
}

// withheld returns the edits that take the user's own staged work out of a copy of the index.
func (t *Transaction) withheld(edits []object.Edit) (withheld []object.Edit, err error) {
	staged := t.others.changes
	if now, statErr := os.Stat(t.Repo.IndexFile()); statErr != nil || !Untouched(t.others.index, now) {
		staged, err = t.Repo.Staged(t.head)
	}
	if len(staged) == 0 {
		return nil, err
	}
	ours := make(map[string]object.File, len(edits))
	for _, edit := range edits {
		ours[edit.Path] = edit.File
	}
	for _, change := range staged {
		switch planned, isOurs := ours[change.Path]; {
		case change.Unmerged && !isOurs:
			return nil, fmt.Errorf("%s is unmerged; resolve it, and run the command again", quote.Path(change.Path))
		case !isOurs:
			withheld = append(withheld, object.Edit{Path: change.Path, File: change.Head})
		case planned != change.Index:
			withheld = append(withheld, object.Edit{Path: change.Path, File: planned})
		}
	}
	return withheld, err
}
