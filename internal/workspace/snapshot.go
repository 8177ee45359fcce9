package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// uncommitted is the snapshot to judge, and how it differs from Head.
type uncommitted struct {
	snapshot object.Snapshot
	status   git.Status
}

func (w *Workspace) chooseSnapshot() (err error) {
	bare := w.Repo.Root == ""
	switch {
	case w.options.Planned != nil:
		w.Head = *w.options.Planned
	case w.options.Rev != "":
		w.Head, err = w.Repo.Resolve(w.options.Rev)
	case bare && w.options.Staged:
		return fmt.Errorf("%s is bare, so it has no index; use --rev", w.Repo)
	case bare:
		w.Head, err = w.Repo.Resolve("HEAD")
	default:
		w.Head, err = w.Repo.Head()
	}
	switch {
	case w.options.Staged:
		w.Label, w.changes = "the index", sync.OnceValues(w.readIndex)
	case w.options.Rev == "" && w.options.Planned == nil && !bare:
		w.Label, w.changes = "the working tree", sync.OnceValues(w.readWorktree)
		w.worktree = true
	default:
		w.Label = "commit " + object.Short(w.Head.ID)
		w.changes = func() (uncommitted, error) { return uncommitted{snapshot: w.Head.Snapshot}, nil }
	}
	return err
}

// Status returns how the index and the working tree differ from Head, in the scope and in driftgate's own files.
func (w *Workspace) Status() (git.Status, error) {
	changes, err := w.changes()
	return changes.status, err
}

// OwnFiles returns the config and the path lists that it names.
func (w *Workspace) OwnFiles() []string {
	files := []string{drift.ConfigFile}
	for _, scope := range w.AllScopes {
		for _, m := range scope.Maps {
			files = append(files, m.IncludeFrom...)
		}
	}
	return files
}

func (w *Workspace) readIndex() (uncommitted, error) {
	changes, err := w.Repo.Staged(w.Head)
	if err != nil {
		return uncommitted{}, err
	}
	edits := make([]object.Edit, len(changes))
	for i, change := range changes {
		if change.Unmerged {
			return uncommitted{}, fmt.Errorf("%s is unmerged in the index; resolve it and git add it, or check the working tree", quote.Path(change.Path))
		}
		edits[i] = object.Edit{Path: change.Path, File: change.Index}
	}
	snapshot, err := w.Head.With(edits...)
	return uncommitted{snapshot, git.Status{Changes: changes}}, err
}

// readWorktree builds what git add -A would store, as far as the scopes reach.
func (w *Workspace) readWorktree() (uncommitted, error) {
	beside := w.readBesideCopies()
	folders := append(w.OwnFiles(), beside...)
	for _, scope := range w.Scopes {
		folders = append(append(folders, scope.Baseline), scope.Copies()...)
	}
	status, err := w.Repo.Status(folders)
	if err != nil {
		return uncommitted{}, err
	}
	wanted := slices.DeleteFunc(slices.Clone(status.Changes), func(change git.Change) bool {
		isCopy := slices.ContainsFunc(w.Scopes, func(scope *drift.Scope) bool { return change.Path != scope.Baseline && scope.Matches(change.Path) })
		return !isCopy && !w.isReadBeside(change.Path, beside)
	})
	moved, err := w.mayBeMoved(status.Changes)
	if err != nil {
		return uncommitted{}, err
	}
	snapshot, err := w.withAdded(w.Head.Snapshot, append(wanted, moved...))
	return uncommitted{snapshot, status}, err
}

func (w *Workspace) withAdded(snapshot object.Snapshot, changes []git.Change) (object.Snapshot, error) {
	edits, err := w.Repo.AsAdded(changes)
	if err != nil {
		return object.Snapshot{}, err
	}
	return snapshot.With(edits...)
}

// SnapshotFor returns the snapshot, with the ignored files that a baseline lists.
func (w *Workspace) SnapshotFor(rows *baseline.Baseline) (object.Snapshot, error) {
	return w.snapshotFor(nil, rows)
}

func (w *Workspace) snapshotFor(scope *drift.Scope, rows *baseline.Baseline) (object.Snapshot, error) {
	changes, err := w.changes()
	if err != nil {
		return object.Snapshot{}, err
	}
	var listed []git.Change
	var paths []string
	for _, ignored := range changes.status.Ignored {
		for row := range rows.Rows(ignored) {
			isIgnored := row.Path == ignored || strings.HasSuffix(ignored, "/")
			if isIgnored && w.isFileOnDisk(row.Path) {
				listed, paths = append(listed, git.Change{Path: row.Path, Unstaged: true}), append(paths, row.Path)
			}
		}
	}
	w.warnOfIgnored(scope, paths)
	w.warnOfCaseTwins(scope, changes.snapshot, changes.status.Changes, rows)
	return w.withAdded(changes.snapshot, listed)
}

// isFileOnDisk reports whether a file or a symlink is at path, and not behind a symlink.
func (w *Workspace) isFileOnDisk(path string) bool {
	info, err := os.Lstat(w.DiskPath(path))
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return false
	}
	folder := w.DiskPath(object.Parent(path))
	real, err := filepath.EvalSymlinks(folder)
	return err == nil && real == folder
}

// DiskPath returns where a downstream path is in the working tree.
func (w *Workspace) DiskPath(path string) string {
	return filepath.Join(w.Repo.Root, filepath.FromSlash(path))
}

// unmerged returns a scope's conflicts in the index.
func (w *Workspace) unmerged(scope *drift.Scope) (paths []string) {
	status, _ := w.Status() // Whoever reads the snapshot gets the error.
	for _, change := range status.Changes {
		if change.Unmerged && change.Path != scope.Baseline && scope.Matches(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
