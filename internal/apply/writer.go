// Package apply carries plans out in a working tree, so that no edit is lost.
//
// A sync can be killed at any moment. It stays safe because of three rules:
//
//  1. Every file changes by one rename, so it is either as it was or as planned.
//  2. The baseline changes last. Until then the next sync makes the same plan,
//     and a file that already equals it is no obstacle.
//  3. Whatever remains after the baseline, to verify and to commit, is read from
//     how the baseline differs from HEAD's. No journal is kept.
package apply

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

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Writer is the one driftgate that may write to a working tree.
type Writer struct {
	Repo *gitrepo.Repo

	ctx      context.Context //nolint:containedctx // A Writer lives for one command.
	trees    *gitrepo.TreeCache
	lock     *flock.Flock
	scratch  string // In the git folder, beside the index.
	staging  string // On the working tree's file system, so that a rename can reach it.
	sweeping sync.WaitGroup
	opened   []*workspace.Workspace
	// beforeWrite lets tests fail each write in turn.
	beforeWrite func(what string) error
}

// Open opens the downstream that holds dir. Unless readOnly, it waits for any
// other writer, and clears up after one that was killed.
func Open(ctx context.Context, dir string, readOnly bool) (*Writer, error) {
	w := &Writer{ctx: ctx, trees: &gitrepo.TreeCache{}, beforeWrite: func(string) error { return nil }}
	var err error
	if w.Repo, err = gitrepo.Discover(ctx, cmp.Or(dir, "."), w.trees); err != nil {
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

// Workspace reads the working tree. It ends with the writer.
func (w *Writer) Workspace(options workspace.Options) (*workspace.Workspace, error) {
	opened, err := workspace.In(w.ctx, w.Repo, w.trees, options)
	if err == nil {
		w.opened = append(w.opened, opened)
	}
	return opened, err
}

// Close lets the next writer in.
func (w *Writer) Close() {
	for _, opened := range w.opened {
		opened.Close()
	}
	if w.sweeping.Wait(); w.lock != nil {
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
