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
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Writer is the one driftgate that may write to a working tree.
type Writer struct {
	Repo *gitrepo.Repo

	ctx     context.Context //nolint:containedctx // A Writer lives for one command.
	trees   *gitrepo.TreeCache
	lock    *flock.Flock
	scratch string // In the git folder, beside the index.
	staging string // On the working tree's file system, so that a rename can reach it.
	opened  []*workspace.Workspace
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
	if w.lock != nil {
		// What cannot be removed now is removed by the next writer.
		_, _, _ = os.RemoveAll(w.staging), os.RemoveAll(w.scratch), w.lock.Close()
	}
	w.Repo.Close()
}

// stagingTree returns the folder in which files wait, at their own paths, for their rename.
func (w *Writer) stagingTree() (string, error) {
	tree := filepath.Join(w.staging, "tree")
	if w.lock == nil {
		return "", errors.New("a read-only writer cannot write")
	}
	return tree, errors.Join(os.MkdirAll(w.scratch, 0o700), os.MkdirAll(tree, 0o700),
		os.WriteFile(filepath.Join(w.staging, ".gitignore"), []byte("*\n"), 0o600))
}

// File is the new content of the config or a baseline.
type File struct {
	Path    string
	Content []byte
	Was     []byte // What it held when it was read; nil if it did not exist.
}

// Baseline returns the file that a plan writes for a side, if it writes one.
func Baseline(side *workspace.Side, plan *mirror.Plan) []File {
	if plan.Baseline == nil {
		return nil
	}
	return []File{{side.Scope.Baseline, plan.Baseline.Bytes(), side.Saved}}
}

// Write replaces each file whole, unless someone has changed it since it was read.
func (w *Writer) Write(files ...File) error {
	for _, file := range files {
		if err := w.stage(file); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := w.install(file); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) stage(file File) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("writing %s: %w", quote.Path(file.Path), err)
		}
	}()
	tree, err := w.stagingTree()
	staged := filepath.Join(tree, file.Path)
	if err = errors.Join(err, w.beforeWrite("stage "+file.Path), os.MkdirAll(filepath.Dir(staged), 0o700)); err != nil {
		return err
	}
	out, err := os.Create(staged)
	if err != nil {
		return err
	}
	if info, statErr := os.Lstat(w.diskPath(file.Path)); statErr == nil {
		err = out.Chmod(info.Mode().Perm())
	}
	_, writeErr := out.Write(file.Content)
	return errors.Join(err, writeErr, out.Sync(), out.Close())
}

func (w *Writer) install(file File) error {
	current, err := os.ReadFile(w.diskPath(file.Path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && (file.Was == nil || !bytes.Equal(current, file.Was)) {
		return fmt.Errorf("%s changed while driftgate was running, and was left as it is; run the command again", quote.Path(file.Path))
	}
	return w.moveIn(file.Path, map[string]bool{})
}

func (w *Writer) diskPath(path string) string {
	return filepath.Join(w.Repo.Root, filepath.FromSlash(path))
}

// moveIn renames a staged file into place. Made holds the folders known to be real ones.
func (w *Writer) moveIn(path string, made map[string]bool) error {
	err := w.beforeWrite("move " + path)
	if err == nil {
		err = w.makeFolder(object.Parent(path), made)
	}
	if err == nil {
		err = replace(filepath.Join(w.staging, "tree", filepath.FromSlash(path)), w.diskPath(path))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", quote.Path(path), err)
	}
	return nil
}

// makeFolder is os.MkdirAll that refuses to pass through a symlink.
func (w *Writer) makeFolder(folder string, made map[string]bool) error {
	if folder == "" || made[folder] {
		return nil
	}
	if err := w.makeFolder(object.Parent(folder), made); err != nil {
		return err
	}
	info, err := os.Lstat(w.diskPath(folder))
	if errors.Is(err, fs.ErrNotExist) {
		err = os.Mkdir(w.diskPath(folder), 0o777) //nolint:gosec // The user's umask decides, as it does for git.
	} else if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file or a symlink, and nothing is written through one; move it away", quote.Path(folder))
	}
	made[folder] = err == nil
	return err
}

func replace(staged, target string) error { return os.Rename(staged, target) }
