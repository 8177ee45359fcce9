package apply

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// backlog is how an upstream's baseline on disk is ahead of HEAD's.
type backlog struct {
	pin   object.ID // HEAD's; zero if it has none.
	paths []string  // Those whose rows differ. Their files belong in the same commit as the rows.
	sync  bool      // It is a sync that was not committed, and not only recorded edits.
}

func findBacklog(w *workspace.Workspace, side *workspace.Side, status gitrepo.Status) (backlog, error) {
	path := side.Scope.Baseline
	committed, err := w.Head.File(path)
	if err != nil {
		return backlog{}, err
	}
	if committed.Exists() && !slices.ContainsFunc(status.Changes, func(c gitrepo.Change) bool { return c.Path == path }) {
		return backlog{pin: side.Baseline.Pin()}, nil
	}
	old := baseline.New(object.ID{})
	if content, err := w.ReadFrom(w.Head.Snapshot, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return backlog{}, err
	} else if parsed, parseErr := baseline.Parse(path, content); parseErr == nil && !parsed.TwoColumn() {
		old = parsed
	}
	b := backlog{pin: old.Pin(), sync: !old.TwoColumn() && (old.Pin() != side.Baseline.Pin() || old.Transforms() != side.Baseline.Transforms())}
	for row := range side.Baseline.Rows("") {
		before, _ := old.Row(row.Path)
		if before == *row {
			continue
		}
		b.paths = append(b.paths, row.Path)
		if !b.sync && (before.Upstream != row.Upstream || before.Deferral.Base != row.Deferral.Base) {
			file, err := w.Head.File(row.Path)
			if err != nil {
				return backlog{}, err
			}
			b.sync = file != row.Downstream
		}
	}
	for row := range old.Rows("") {
		if _, kept := side.Baseline.Row(row.Path); !kept && side.Scope.Matches(row.Path) {
			b.paths, b.sync = append(b.paths, row.Path), b.sync || row.Upstream.Exists()
		}
	}
	return b, nil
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
func (w *Writer) commit(head gitrepo.Commit, edits, unstaged []object.Edit, message string, messages io.Writer) error {
	return w.withIndexLocked(func() error {
		if now, err := w.Repo.Head(); err != nil || now.ID != head.ID {
			return errors.Join(err, errors.New("HEAD moved while the sync was running; run driftgate sync --commit again"))
		}
		if len(unstaged) > 0 {
			index, err := w.nextIndex(unstaged)
			if err == nil {
				err = w.installIndex(index)
			}
			if err != nil {
				return err
			}
		}
		withheld, err := w.withheld(head, edits)
		if err != nil {
			return err
		}
		index, err := w.nextIndex(withheld)
		if err = errors.Join(err, w.beforeWrite("commit")); err != nil {
			return err
		}
		if err := os.WriteFile(w.commitMarker(), nil, 0o600); err != nil {
			return err
		}
		if err := errors.Join(index.Commit(message, messages), os.Remove(w.commitMarker())); err != nil {
			return fmt.Errorf("%w; the sync is staged, so mend that and run driftgate sync --commit again", err)
		}
		if len(withheld) > 0 {
			return nil
		}
		return w.installIndex(index) // Git has noted in it the state of every file.
	})
}

// withheld returns the edits that take the user's own staged work out of a copy of the index.
func (w *Writer) withheld(head gitrepo.Commit, edits []object.Edit) (withheld []object.Edit, err error) {
	staged, err := w.Repo.Staged(head)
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
