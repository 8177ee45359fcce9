package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// lockMark is the content of an index.lock that is ours, so that the next writer may remove it.
const lockMark = "Held by driftgate. If it was killed, run driftgate sync again.\n"

func (w *Writer) commitMarker() string { return filepath.Join(w.scratch, "committing") }

// withIndexLocked keeps git's own commands off the index while work runs.
func (w *Writer) withIndexLocked(work func() error) error {
	lock, marked := w.Repo.IndexFile()+".lock", filepath.Join(w.scratch, "index.mark")
	err := errors.Join(w.BeforeWrite("lock the index"), os.MkdirAll(w.scratch, 0o700))
	if err == nil {
		err = os.WriteFile(marked, []byte(lockMark), 0o600)
	}
	if err != nil {
		return err
	}
	// An editor's git status holds the lock for a moment.
	for attempt := 0; ; attempt++ {
		if err = takeLock(marked, lock); !errors.Is(err, fs.ErrExist) || attempt == 40 {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("git is at work in %s; wait for it, or delete %s if it has crashed", w.Repo, quote.Path(lock))
	} else if err != nil {
		return err
	}
	return errors.Join(work(), os.Remove(lock))
}

// takeLock prefers a hard link, which makes the lock and its mark appear in one step.
func takeLock(marked, lock string) error {
	if err := os.Link(marked, lock); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	file, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lockMark)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(lock))
	}
	return nil
}

// removeStaleLocks removes the locks that a killed writer, or its git commit, left.
func (w *Writer) removeStaleLocks() error {
	indexLock := w.Repo.IndexFile() + ".lock"
	if content, err := os.ReadFile(indexLock); err == nil && string(content) == lockMark {
		if err := os.Remove(indexLock); err != nil {
			return err
		}
	}
	began, err := os.Stat(w.commitMarker())
	if err != nil {
		return nil //nolint:nilerr // No commit was under way.
	}
	locks, err := w.Repo.RefLocks()
	for _, lock := range locks {
		first, statErr := os.Stat(lock)
		if statErr != nil || first.ModTime().Before(began.ModTime()) {
			continue
		}
		// A git that is alive holds a ref's lock for milliseconds.
		time.Sleep(time.Second - min(time.Since(first.ModTime()), time.Second))
		if still, statErr := os.Stat(lock); statErr == nil && Untouched(first, still) {
			err = errors.Join(err, os.Remove(lock))
		}
	}
	return err
}
