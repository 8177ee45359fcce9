package apply

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/upkeep"
)

func (r *syncRun) message() (string, error) {
	var all []upkeep.Carried
	for _, s := range r.Upstreams {
		if s.active() {
			carried, err := s.Carried(s.backlog.pin)
			if err != nil {
				return "", err
			}
			all = append(all, carried)
		}
	}
	return upkeep.Message(all), nil
}

func (r *syncRun) commitAll(written *transaction, message string) error {
	own := r.w.OwnFiles()
	for _, s := range r.Upstreams {
		if s.Plan.Baseline == nil {
			own = append(own, s.Scope.Baseline)
		}
	}
	unstaged, err := r.storedFiles(r.w.Head.Snapshot, own, r.status)
	if err != nil {
		return err
	}
	unstaged = append(unstaged, r.backlogs...)
	if err := r.Repo.StoreBlobs(r.planned.Store, unstaged); err != nil {
		return err
	}
	edits := slices.Concat(editsOf(r.writes), written.stored, unstaged)
	var want object.Snapshot
	var group errgroup.Group
	group.Go(func() error { return written.commit(edits, unstaged, message, r.Messages) })
	group.Go(func() (err error) {
		want, err = r.w.Head.With(edits...)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	made, err := r.Repo.Head()
	if err != nil {
		return err
	}
	r.Outcome.Commit = made.ID
	r.noteUncommitted(edits)
	if want.Root == made.Root {
		return nil
	}
	r.Notes = append(r.Notes, "A hook changed the commit, so the gate judged it again.")
	for _, s := range r.Upstreams {
		in, err := s.Plan.Outcome(s.Input)
		if err != nil {
			return err
		}
		in.Downstream = made.Snapshot
		if s.Gate, _ = gate.Judge(in); s.Gate.Err != nil {
			return s.Gate.Err
		}
	}
	return nil
}

// noteUncommitted warns that a check of the working tree can differ from the verdict on the commit.
func (r *syncRun) noteUncommitted(committed []object.Edit) {
	inCommit := make(map[string]bool, len(committed))
	for _, edit := range committed {
		inCommit[edit.Path] = true
	}
	var left []string
	for _, change := range r.status.Changes {
		if !inCommit[change.Path] && slices.ContainsFunc(r.Upstreams, func(s *Synced) bool { return s.Scope.Matches(change.Path) }) {
			left = append(left, change.Path)
		}
	}
	if len(left) > 0 {
		r.Notes = append(r.Notes, "Your uncommitted changes in scope are not in the commit, and driftgate check will judge them: "+quote.List(left)+".")
	}
}

// storedFiles returns driftgate's own files as git would store them, where HEAD does not have them so.
// A commit without them would not be green in a fresh clone.
func (w *Writer) storedFiles(head object.Snapshot, paths []string, status gitrepo.Status) ([]object.Edit, error) {
	var changes []gitrepo.Change
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		committed, err := head.File(path)
		if err != nil {
			return nil, err
		}
		if !committed.Exists() || slices.ContainsFunc(status.Changes, func(c gitrepo.Change) bool { return c.Path == path }) {
			changes = append(changes, gitrepo.Change{Path: path, Index: committed, Unstaged: true})
		}
	}
	return w.Repo.AsAdded(changes)
}

// commit commits the edits on top of head, and nothing else that is staged.
// Unstaged holds those of them that the index does not have yet.
func (t *transaction) commit(edits, unstaged []object.Edit, message string, messages io.Writer) error {
	return t.withIndexLocked(func() error {
		if now, err := t.Repo.Head(); err != nil || now.ID != t.head.ID {
			return errors.Join(err, errors.New("HEAD moved while the sync was running; run driftgate sync --commit again"))
		}
		if len(unstaged) > 0 {
			index, err := t.nextIndex(unstaged)
			if err == nil {
				err = t.installIndex(index)
			}
			if err != nil {
				return err
			}
		}
		withheld, err := t.withheld(edits)
		if err != nil {
			return err
		}
		index, err := t.nextIndex(withheld)
		if err = errors.Join(err, t.beforeWrite("commit")); err != nil {
			return err
		}
		if err := os.WriteFile(t.commitMarker(), nil, 0o600); err != nil {
			return err
		}
		if err := errors.Join(index.Commit(message, messages), os.Remove(t.commitMarker())); err != nil {
			return fmt.Errorf("%w; the sync is staged, so mend that and run driftgate sync --commit again", err)
		}
		if len(withheld) > 0 {
			return nil
		}
		return t.installIndex(index) // Git has noted in it the state of every file.
	})
}

// withheld returns the edits that take the user's own staged work out of a copy of the index.
func (t *transaction) withheld(edits []object.Edit) (withheld []object.Edit, err error) {
	staged := t.others.changes
	if now, statErr := os.Stat(t.Repo.IndexFile()); statErr != nil || !isSame(t.others.index, now) {
		staged, err = t.Repo.Staged(t.head)
	}
	ours := make(map[string]object.File, len(edits))
	for _, edit := range edits {
		ours[edit.Path] = edit.File
	}
	for _, change := range staged {
		switch planned, isOurs := ours[change.Path]; {
		case change.Unmerged:
			return nil, fmt.Errorf("%s is unmerged; resolve it, and run driftgate sync --commit again", quote.Path(change.Path))
		case !isOurs:
			withheld = append(withheld, object.Edit{Path: change.Path, File: change.Head})
		case planned != change.Index:
			withheld = append(withheld, object.Edit{Path: change.Path, File: planned})
		}
	}
	return withheld, err
}
