package sync

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// uncommitted is how an upstream's baseline on disk is ahead of HEAD's.
// It stands in for a journal: it says what an earlier run has left to verify and to commit.
type uncommitted struct {
	pin    object.ID // HEAD's; zero if it has none.
	paths  []string  // Those whose rows differ. Their files belong in the same commit as the rows.
	isSync bool      // Upstream's changes came in, and not only recorded edits of ours.
}

func findUncommitted(w *workspace.Workspace, side *workspace.Side, status git.Status) (uncommitted, error) {
	changed, err := differsFromHead(w, side.Scope.Baseline, side.Saved, status)
	if err != nil || !changed {
		return uncommitted{pin: side.Baseline.Pin()}, err
	}
	old, err := committedRows(w, side)
	if err != nil {
		return uncommitted{}, err
	}
	headMoved := old.Pin() != side.Baseline.Pin() || old.Transforms() != side.Baseline.Transforms()
	u := uncommitted{pin: old.Pin(), isSync: headMoved && !old.TwoColumn()}
	for row := range side.Baseline.Rows("") {
		before, _ := old.Row(row.Path)
		if before == *row {
			continue
		}
		u.paths = append(u.paths, row.Path)
		u.isSync = u.isSync || changesPicks(before, *row) || movesMergeBase(before, *row)
		// Changed patches give a mirror, and a generator an output, another copy of the same upstream file.
		isPatchedMirror := row.Kind == baseline.Mirror && side.Scope.Patches() != nil
		isDerived := isPatchedMirror || row.Kind == baseline.Generated
		advanced := before.Upstream != row.Upstream || before.Record().Base != row.Record().Base || isDerived
		if advanced && !u.isSync {
			file, err := w.Head.File(row.Path)
			if err != nil {
				return uncommitted{}, err
			}
			u.isSync = file != row.Downstream || row.Kind == baseline.Generated
		}
	}
	u.addDroppedRows(side, old)
	if old.TwoColumn() {
		u.addDeletions(side, status)
	}
	return u, nil
}

// movesMergeBase is true also where our copy stays as it is, since our side of a conflict was chosen.
func movesMergeBase(before, row baseline.Row) bool {
	return before.Upstream.Exists() && before.Record().Base != row.Record().Base
}

// changesPicks reports whether a row has gained or lost a reason that names an upstream commit.
func changesPicks(before, row baseline.Row) bool {
	return !slices.Equal(before.Record().AllReasons().OfCommits(), row.Record().AllReasons().OfCommits())
}

func (u *uncommitted) addDroppedRows(side *workspace.Side, old *baseline.Baseline) {
	for row := range old.Rows("") {
		if _, kept := side.Baseline.Row(row.Path); !kept && side.Scope.Matches(row.Path) {
			u.paths = append(u.paths, row.Path)
			u.isSync = u.isSync || row.Upstream.Exists()
		}
	}
}

// addDeletions serves where HEAD has no rows, so that none can show which files an earlier sync deleted.
func (u *uncommitted) addDeletions(side *workspace.Side, status git.Status) {
	for _, change := range status.Changes {
		_, listed := side.Baseline.Row(change.Path)
		isDeleted := change.Head.Exists() && !change.Index.Exists() && !change.Unstaged
		if isDeleted && !listed && side.Scope.Matches(change.Path) {
			u.paths, u.isSync = append(u.paths, change.Path), true
		}
	}
}

// committedRows returns HEAD's baseline. One that is absent, damaged or has two columns counts as empty.
func committedRows(w *workspace.Workspace, side *workspace.Side) (*baseline.Baseline, error) {
	content, err := w.ReadFrom(w.Head.Snapshot, side.Scope.Baseline)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if rows, err := baseline.Parse(side.Scope.Baseline, content); err == nil && !rows.TwoColumn() {
		return rows, nil
	}
	return baseline.New(object.ID{}), nil
}

// earlierFiles returns the files of the uncommitted rows, but for those that this sync writes.
func (r *run) earlierFiles() (files []object.Edit, err error) {
	written := r.synced()
	for _, u := range r.Upstreams {
		for _, path := range u.uncommitted.paths {
			if _, isWritten := written[path]; isWritten {
				continue
			}
			file, err := u.Downstream.File(path)
			if err != nil {
				return nil, err
			}
			files = append(files, object.Edit{Path: path, File: file})
		}
	}
	return files, nil
}

// blameEarlierSync explains a stop whose obstacles may be the files of an earlier sync, to another commit.
func (r *run) blameEarlierSync(stop error) error {
	for _, u := range r.Upstreams {
		if pin := u.Baseline.Pin(); u.uncommitted.isSync && pin != u.Commit {
			return fmt.Errorf("%w; an earlier sync is not committed yet, and driftgate sync --name %s --ref %s --commit finishes it", stop, u.Scope.Name, pin)
		}
	}
	return stop
}
