package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// mostIgnoredBytes is the size above which an ignored file or directory is taken for build output, and not for a tool.
const mostIgnoredBytes = 512 << 20

// Scratch is a copy of the working tree, in which a command can write what it likes.
//
// It has the ignored files too, since tools such as node_modules lie there, unless they are very large.
// A symlink into the working tree leads into the copy. It is a git repository of its own, with the same HEAD.
type Scratch struct {
	Root    string
	LeftOut []string // The ignored files and directories that are too large.

	writer *Writer
	home   string // Holds Root, and whatever else goes with it.
}

// Scratch copies the working tree, and makes some edits in the copy. Source has their blobs.
// It lies in the git directory, where the next writer removes it if this one is killed.
func (w *Writer) Scratch(ctx context.Context, source object.Store, edits []object.Edit) (s *Scratch, err error) {
	if w.lock == nil {
		return nil, errReadOnly
	}
	if err := os.MkdirAll(w.scratch, 0o700); err != nil {
		return nil, err
	}
	s = &Scratch{writer: w}
	if s.home, err = os.MkdirTemp(w.scratch, "copy-"); err != nil {
		return nil, err
	}
	s.Root = filepath.Join(s.home, "tree", filepath.Base(w.Repo.Root))
	if err := s.fill(ctx, source, edits); err != nil {
		s.Remove()
		return nil, fmt.Errorf("copying the working tree: %w", err)
	}
	return s, nil
}

func (s *Scratch) fill(ctx context.Context, source object.Store, edits []object.Edit) error {
	repo := s.writer.Repo
	status, err := repo.Status([]string{""})
	if err != nil {
		return err
	}
	skipped := map[string]bool{repo.GitDir: true, s.writer.staging: true}
	for _, path := range status.Ignored {
		if onDisk := s.writer.diskPath(path); isLargerThan(onDisk, mostIgnoredBytes) {
			skipped[onDisk] = true
			s.LeftOut = append(s.LeftOut, path)
		}
	}
	if err := s.copyTree(ctx, skipped); err != nil {
		return err
	}
	if err := repo.InitStandIn(s.Root); err != nil {
		return err
	}
	return s.edit(source, edits)
}

func isLargerThan(path string, limit int64) bool {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read is not copied either.
		}
		if info, err := entry.Info(); err == nil {
			const block = 4096 // Very many small files count as large too.
			limit -= max(info.Size(), block)
		}
		if limit < 0 {
			return fs.SkipAll
		}
		return nil
	})
	return limit < 0
}

// copyTree leaves out what the generator could not read in the working tree either, and sockets and the like.
func (s *Scratch) copyTree(ctx context.Context, skipped map[string]bool) error {
	root := s.writer.Repo.Root
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		target := s.Root + path[len(root):]
		switch isSkipped := skipped[path] || filepath.Base(path) == ".git"; {
		case err != nil:
		case isSkipped && entry.IsDir():
			return fs.SkipDir
		case isSkipped:
		case entry.IsDir():
			err = os.MkdirAll(target, 0o700) //nolint:gosec // The target is in a new directory that only we can reach.
		case entry.Type() == fs.ModeSymlink:
			err = s.copyLink(path, target)
		case entry.Type().IsRegular():
			err = copyFile(path, target)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// copyLink makes a link that leads where the original does or, if that is in the working tree, to its copy.
func (s *Scratch) copyLink(path, target string) error {
	text, err := os.Readlink(path)
	if err != nil {
		return err
	}
	root, leadsTo := s.writer.Repo.Root, text
	if !filepath.IsAbs(text) {
		leadsTo = filepath.Join(filepath.Dir(path), text)
		if inside, err := filepath.Rel(root, leadsTo); err == nil && filepath.IsLocal(inside) {
			return os.Symlink(text, target)
		}
	}
	if resolved, err := filepath.EvalSymlinks(leadsTo); err == nil {
		leadsTo = resolved
	}
	if inside, err := filepath.Rel(root, leadsTo); err == nil && filepath.IsLocal(inside) {
		leadsTo = filepath.Join(s.Root, inside)
	}
	return os.Symlink(leadsTo, target)
}

// copyFile keeps the mode and the time, which make goes by.
func copyFile(path, target string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, info.ModTime(), info.ModTime()))
}

// edit has git write the files, so that they are converted as they will be in the working tree.
func (s *Scratch) edit(source object.Store, edits []object.Edit) error {
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var paths []string
	for _, edit := range edits {
		if edit.File.Exists() {
			paths = append(paths, edit.Path)
		} else {
			_ = root.Remove(filepath.FromSlash(edit.Path)) // It may be gone already.
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if err := s.writer.Repo.StoreBlobs(source, edits); err != nil {
		return err
	}
	index := s.writer.Repo.ScratchIndex(filepath.Join(s.home, "edits.index"), s.Root)
	if err := index.Set(edits); err != nil {
		return err
	}
	return index.Checkout(paths)
}

// MakeRoom makes the directories of some files that a command is to write. It refuses a path at which that would write through a symlink.
func (s *Scratch) MakeRoom(paths []string) error {
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		name := filepath.FromSlash(path)
		if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a directory or a symlink, and nothing is written through one; move it away", quote.Path(path))
		}
	}
	return nil
}

// Delete removes some files from the copy, and reports whether any was there.
func (s *Scratch) Delete(paths []string) (found bool) {
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return false
	}
	defer root.Close()
	for _, path := range paths {
		if root.Remove(filepath.FromSlash(path)) == nil {
			found = true
		}
	}
	return found
}

// Store puts some files of the copy into the repository as git add would, and returns them by path.
func (s *Scratch) Store(paths []string) (map[string]object.File, error) {
	head, err := s.writer.Repo.Head()
	if err != nil {
		return nil, err
	}
	changes := make([]git.Change, len(paths))
	for i, path := range paths {
		changes[i].Path = path
		if changes[i].Index, err = head.File(path); err != nil {
			return nil, err
		}
	}
	return s.writer.Repo.ScratchIndex(filepath.Join(s.home, "stored.index"), s.Root).Add(changes)
}

// TempDir makes an empty directory beside the copy, which goes with it.
func (s *Scratch) TempDir() (string, error) { return os.MkdirTemp(s.home, "") }

// Remove deletes the copy. What cannot be removed now is removed by the next writer.
func (s *Scratch) Remove() { _ = removeAll(s.home) }

// removeAll also removes the read-only directories that some tools make.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // A directory needs its x.
		}
		return nil
	})
	return os.RemoveAll(path)
}
