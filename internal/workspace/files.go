package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

const maxListBytes = 1 << 30

// ReadFile returns the config, a baseline or a path list from the snapshot.
// The error for an absent one is [fs.ErrNotExist].
func (w *Workspace) ReadFile(path string) ([]byte, error) {
	snapshot := w.Head.Snapshot
	if w.Repo.Root != "" && (w.worktree || w.options.FromDisk) {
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
	return fmt.Errorf("%s is a directory or a symlink, and symlinks are never followed; put the file itself there", quote.Path(path))
}

type absentError struct{ path, snapshot string }

func (e absentError) Error() string { return quote.Path(e.path) + " is not in " + e.snapshot }

func (absentError) Unwrap() error { return fs.ErrNotExist }
