package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

const maxListBytes = 1 << 30

// uncommitted is the snapshot to judge, and how it differs from Head.
type uncommitted struct {
	snapshot object.Snapshot
	status   gitrepo.Status
}

func (w *Workspace) chooseSnapshot() (err error) {
	bare := w.Repo.Root == ""
	switch {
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
	case w.options.Rev == "" && !bare:
		w.Label, w.changes, w.worktree = "the working tree", sync.OnceValues(w.readWorktree), true
	default:
		w.Label = "commit " + object.Short(w.Head.ID)
		w.changes = func() (uncommitted, error) { return uncommitted{snapshot: w.Head.Snapshot}, nil }
	}
	return err
}

// Status returns how the index and the working tree differ from Head, in the scope and in driftgate's own files.
func (w *Workspace) Status() (gitrepo.Status, error) {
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
	return uncommitted{snapshot, gitrepo.Status{Changes: changes}}, err
}

// readWorktree builds what git add -A would store, as far as the scopes reach.
func (w *Workspace) readWorktree() (uncommitted, error) {
	folders := w.OwnFiles()
	for _, scope := range w.Scopes {
		folders = append(folders, scope.Baseline)
		for _, m := range scope.Maps {
			folders = append(folders, m.To)
		}
	}
	status, err := w.Repo.Status(folders)
	if err != nil {
		return uncommitted{}, err
	}
	inScope := slices.DeleteFunc(slices.Clone(status.Changes), func(change gitrepo.Change) bool {
		return !slices.ContainsFunc(w.Scopes, func(scope *drift.Scope) bool { return change.Path != scope.Baseline && scope.Matches(change.Path) })
	})
	snapshot, err := w.withAdded(w.Head.Snapshot, inScope)
	return uncommitted{snapshot, status}, err
}

func (w *Workspace) withAdded(snapshot object.Snapshot, changes []gitrepo.Change) (object.Snapshot, error) {
	edits, err := w.Repo.AsAdded(changes)
	if err != nil {
		return object.Snapshot{}, err
	}
	return snapshot.With(edits...)
}

// SnapshotFor returns the snapshot, with the ignored files that a baseline lists.
func (w *Workspace) SnapshotFor(rows *baseline.Baseline) (object.Snapshot, error) {
	changes, err := w.changes()
	if err != nil {
		return object.Snapshot{}, err
	}
	var listed []gitrepo.Change
	for _, ignored := range changes.status.Ignored {
		for row := range rows.Rows(ignored) {
			if (row.Path == ignored || strings.HasSuffix(ignored, "/")) && w.isFileOnDisk(row.Path) {
				listed = append(listed, gitrepo.Change{Path: row.Path, Unstaged: true})
			}
		}
	}
	return w.withAdded(changes.snapshot, listed)
}

// isFileOnDisk reports whether a file or a symlink is at path, and not behind a symlink.
func (w *Workspace) isFileOnDisk(path string) bool {
	info, err := os.Lstat(w.DiskPath(path))
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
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

// ReadFile returns the config, a baseline or a path list from the snapshot.
// The error for an absent one is [fs.ErrNotExist].
func (w *Workspace) ReadFile(path string) ([]byte, error) {
	snapshot := w.Head.Snapshot
	if w.worktree || w.options.FromDisk && w.Repo.Root != "" {
		info, err := os.Lstat(w.DiskPath(path))
		switch {
		case err == nil && !info.Mode().IsRegular():
			return nil, notRegular(path)
		case !errors.Is(err, fs.ErrNotExist):
			return readList(w.DiskPath(path))
		}
		if hidden, err := w.hiddenBySparseCheckout(path); err != nil || !hidden {
			return nil, errors.Join(err, absentError{path, "the working tree"})
		}
	} else {
		changes, err := w.changes()
		if err != nil {
			return nil, err
		}
		snapshot = changes.snapshot
	}
	return w.ReadFrom(snapshot, path)
}

// readList reads a config, a baseline or a path list, unless its size alone rules it out.
func readList(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxListBytes {
		return nil, fmt.Errorf("%s %w: the limit is 1 GiB; split the scope over several upstreams", quote.Path(path), object.ErrTooLarge)
	}
	return os.ReadFile(path)
}

// ReadFrom is ReadFile for any snapshot of the downstream.
func (w *Workspace) ReadFrom(snapshot object.Snapshot, path string) ([]byte, error) {
	file, err := snapshot.Entry(path)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists():
		return nil, absentError{path, w.Label}
	case !file.IsRegular():
		return nil, notRegular(path)
	}
	content, err := snapshot.Store.Blob(file.Blob, maxListBytes)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", quote.Path(path), err)
	}
	return content, nil
}

// hiddenBySparseCheckout reports whether git counts a file that is not on disk as unchanged.
func (w *Workspace) hiddenBySparseCheckout(path string) (bool, error) {
	if file, err := w.Head.File(path); err != nil || !file.Exists() {
		return false, err
	}
	status, err := w.Repo.Status([]string{path})
	return len(status.Changes) == 0, err
}

func notRegular(path string) error {
	return fmt.Errorf("%s is a folder or a symlink, and symlinks are never followed; put the file itself there", quote.Path(path))
}

type absentError struct{ path, snapshot string }

func (e absentError) Error() string { return quote.Path(e.path) + " is not in " + e.snapshot }

func (absentError) Unwrap() error { return fs.ErrNotExist }
