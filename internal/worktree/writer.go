// Package worktree changes files in a working tree, so that no edit is lost. Start with [Open].
// [Writer.Write] replaces driftgate's own files, and a [Transaction] changes the copies with them.
//
// A sync can be killed at any moment. It stays safe because of three rules:
//
//  1. Every file changes by one rename, so it is either as it was or as planned.
//  2. The baseline changes last. Until then the next sync makes the same plan,
//     and a file that already equals it is no obstacle.
//  3. Whatever remains after the baseline, to verify and to commit, is read from
//     how the baseline differs from HEAD's. No journal is needed:
//     the notes of [Writer.WriteNotes] serve only sync --continue and --abort.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftgate/driftgate/internal/git"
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
	return errors.Join(os.RemoveAll(w.staging), os.RemoveAll(w.scratch))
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

const stagingFolders = 4

// prepareStaging makes the folders in which files wait for their rename.
func (w *Writer) prepareStaging() error {
	if w.lock == nil {
		return errors.New("a read-only writer cannot write")
	}
	w.sweeping.Wait()
	err := errors.Join(os.MkdirAll(w.scratch, 0o700), os.MkdirAll(w.stagedPath(""), 0o700), os.WriteFile(filepath.Join(w.staging, ".gitignore"), []byte("*\n"), 0o600))
	for i := range stagingFolders {
		err = errors.Join(err, os.MkdirAll(filepath.Join(w.staging, strconv.Itoa(i)), 0o700))
	}
	return err
}

// sweep deletes the files that were swapped out, while git commits on the other core.
// Close removes the rest: until then, the staging folder's .gitignore hides it from hooks.
func (w *Writer) sweep() {
	for i := range stagingFolders {
		_ = os.RemoveAll(filepath.Join(w.staging, strconv.Itoa(i)))
	}
}

// stagedPath returns where a file waits that git must see under its own path.
func (w *Writer) stagedPath(path string) string {
	return filepath.Join(w.staging, "tree", filepath.FromSlash(path))
}
