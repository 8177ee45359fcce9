package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// publish moves the prepared files, the index and, last, the baselines into place.
func (t *Transaction) publish(index *git.Index) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w; the sync is incomplete but nothing is lost, so fix that and run it again", err)
		}
	}()
	staged := t.stagedPaths(t.Baselines)
	for i := range t.writes {
		if w := &t.writes[i]; w.IsPatch {
			staged[w.Path] = w.staged
		}
	}
	return t.together(staged, func() error { return t.moveAll(index) })
}

func (t *Transaction) moveAll(index *git.Index) error {
	if err := t.makeRoom(); err != nil {
		return err
	}
	if err := parallel.Each(len(t.writes), func(i int) error { return t.put(&t.writes[i]) }); err != nil {
		return err
	}
	if !t.CommitFollows {
		if err := index.Refresh(); err != nil {
			return err
		}
	}
	if err := t.installIndex(index); err != nil {
		return err
	}
	return t.install(t.Baselines)
}

// makeRoom removes the files that go, and makes the folders of those that come.
func (t *Transaction) makeRoom() error {
	// Removals come first: a file may give way to a folder, or a folder to a file.
	for i := range t.writes {
		if w := &t.writes[i]; !w.File.Exists() {
			if err := t.remove(w); err != nil {
				return err
			}
		}
	}
	made := map[string]bool{}
	for i := range t.writes {
		if w := &t.writes[i]; w.File.Exists() {
			if err := t.makeFolder(object.Parent(w.Path), made); err != nil {
				return err
			}
		}
	}
	return nil
}

// unchanged makes sure that nobody has saved the file since the guard looked. It returns what is there.
func (t *Transaction) unchanged(w *write) (fs.FileInfo, error) {
	now, err := os.Lstat(t.diskPath(w.Path))
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // With nothing there, nothing can be lost.
	}
	if now.IsDir() || Untouched(w.seen, now) {
		return now, nil
	}
	return nil, fmt.Errorf("%s changed while the sync was running, and was left as it is", quote.Path(w.Path))
}

// Untouched reports whether a file has not been written since an earlier look, which may have found nothing.
func Untouched(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) && now.Size() == before.Size()
}

func (t *Transaction) remove(w *write) error {
	if w.seen != nil {
		if _, err := t.unchanged(w); err != nil {
			return err
		}
		if err := t.BeforeWrite("remove " + w.Path); err != nil {
			return err
		}
		if err := os.Remove(t.diskPath(w.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// Empty folders go too, also those of a file that an interrupted sync removed.
	t.pruneAbove(w.Path)
	return nil
}

// pruneAbove removes the empty folders above a path, and never looks behind a symlink.
func (w *Writer) pruneAbove(path string) {
	for folder := object.Parent(path); folder != ""; folder = object.Parent(folder) {
		resolved, err := filepath.EvalSymlinks(w.diskPath(folder))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if info, err := os.Lstat(resolved); err != nil || resolved != w.diskPath(folder) || !info.IsDir() || os.Remove(resolved) != nil {
			return
		}
	}
}

func (t *Transaction) put(w *write) error {
	if !w.File.Exists() {
		return nil
	}
	there, err := t.unchanged(w)
	if err == nil && there != nil && there.IsDir() {
		there, err = nil, removeEmptyFolders(t.diskPath(w.Path))
	}
	if err != nil {
		return err
	}
	return t.moveIn(w.staged, w.Path, there != nil)
}

// removeEmptyFolders fails rather than remove a file.
func removeEmptyFolders(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() && err == nil {
			err = removeEmptyFolders(filepath.Join(folder, entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.Remove(folder)
}
