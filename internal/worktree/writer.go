// Package worktree is the one way to change a working tree, and knows what is not committed there. Start with [Open].
//
// [Writer.Write] replaces driftgate's own files, and a [Transaction] changes the copies and the index with them.
// [Pending] says what earlier commands have left uncommitted, and [Writer.Abort] takes that back.
//
// A command can be killed at any moment, and running it again finishes the job, because of four rules:
//
//  1. Every file changes by one rename, so it is either as it was or as planned.
//  2. The files that plans are made from (the config, patches and baselines) change together.
//     If only some have, the next writer puts those back before it reads anything.
//  3. The baselines change last. Until then the next sync makes the same plan,
//     and a copy that already equals it is no obstacle.
//  4. What remains after that, to verify and to commit, shows in how the baseline differs from HEAD's.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Writer is the one driftgate that may write to a working tree.
type Writer struct {
	Repo *git.Repo
	// BeforeWrite is called ahead of each write, so that tests can fail each in turn.
	BeforeWrite func(what string) error

	ctx      context.Context //nolint:containedctx // A Writer lives for one command.
	lock     *flock.Flock
	scratch  string // In the git folder, beside the index.
	staging  string // On the working tree's file system, so that a rename can reach it.
	sweeping sync.WaitGroup
	journal  *journal // Nil until it is needed.
}

// Open opens the downstream that holds dir. Unless readOnly, it waits for any
// other writer, and clears up after one that was killed.
func Open(ctx context.Context, dir string, trees *git.TreeCache, readOnly bool) (*Writer, error) {
	w := &Writer{ctx: ctx, BeforeWrite: func(string) error { return nil }}
	var err error
	if w.Repo, err = git.Discover(ctx, cmp.Or(dir, "."), trees); err != nil {
		return nil, err
	}
	w.scratch = filepath.Join(w.Repo.GitDir, "driftgate-work")
	if w.staging = filepath.Join(w.scratch, "staging"); filepath.Dir(w.Repo.GitDir) != w.Repo.Root {
		w.staging = filepath.Join(w.Repo.Root, ".driftgate-staging")
	}
	if w.Repo.Root == "" {
		err = fmt.Errorf("%s has no working tree to write to; run this in a checkout", w.Repo)
	} else if !readOnly {
		err = w.acquire()
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) acquire() error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	lock := flock.New(filepath.Join(w.Repo.GitDir, "driftgate.flock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another driftgate is writing to %s; run this again when it has ended", w.Repo)
	} else if err != nil {
		return fmt.Errorf("locking %s: %w", w.Repo, err)
	}
	w.lock = lock
	if err := w.removeStaleLocks(); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(w.staging), removeAll(w.scratch)); err != nil {
		return err
	}
	return w.rollBack()
}

// Close lets the next writer in.
func (w *Writer) Close() {
	w.sweeping.Wait()
	if w.lock != nil {
		// What cannot be removed now is removed by the next writer.
		_, _, _ = os.RemoveAll(w.staging), os.RemoveAll(w.scratch), w.lock.Close()
	}
	w.Repo.Close()
}

var errReadOnly = errors.New("a read-only writer cannot write")

// save replaces a file of ours in the git directory by one rename.
func (w *Writer) save(path string, value any) error {
	if w.lock == nil {
		return errReadOnly
	}
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(value); err != nil {
		return err
	}
	next := filepath.Join(w.scratch, filepath.Base(path))
	err := errors.Join(w.BeforeWrite("save "+filepath.Base(path)), os.MkdirAll(w.scratch, 0o700))
	if err == nil {
		err = os.WriteFile(next, content.Bytes(), 0o600)
	}
	if err == nil {
		err = os.Rename(next, path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", quote.Path(path), err)
	}
	return nil
}

// load reads what save wrote. A file that a crash of the machine has cut short gives nothing, and must not stop a command.
func load[Value any](path string, value *Value) (found bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var decoded Value
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&decoded) == nil {
		*value = decoded
	}
	return true, nil
}

// prepareStaging makes the folders in which files wait for their rename.
func (w *Writer) prepareStaging() error {
	if w.lock == nil {
		return errReadOnly
	}
	w.sweeping.Wait()
	return errors.Join(os.MkdirAll(w.scratch, 0o700), os.MkdirAll(w.stagedPath(""), 0o700), os.WriteFile(filepath.Join(w.staging, ".gitignore"), []byte("*\n"), 0o600))
}

// verbatimPath returns the folder below which those files wait that git need not see.
func (w *Writer) verbatimPath() string { return filepath.Join(w.staging, "files") }

// sweep deletes the files that were swapped out, while git commits on the other core.
// Close removes the rest: until then, the staging folder's .gitignore hides it from hooks.
// Freeing a file's blocks waits for the disk, so several folders go at a time.
func (w *Writer) sweep() {
	folders, _ := os.ReadDir(w.verbatimPath())
	_ = parallel.Each(len(folders), func(i int) error { return os.RemoveAll(filepath.Join(w.verbatimPath(), folders[i].Name())) })
}

// stagedPath returns where a file waits that git must see under its own path.
func (w *Writer) stagedPath(path string) string {
	return filepath.Join(w.staging, "tree", filepath.FromSlash(path))
}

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
