package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// File is the new content of the config or a baseline.
type File struct {
	Path    string
	Content []byte
	Was     []byte // What it held when it was read; nil if it did not exist.
}

// Write replaces each file whole, unless someone has changed it since it was read.
func (w *Writer) Write(files ...File) error {
	if len(files) == 0 {
		return nil
	}
	if err := w.prepareStaging(); err != nil {
		return err
	}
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
	staged := w.stagedPath(file.Path)
	if err = errors.Join(w.BeforeWrite("stage "+file.Path), os.MkdirAll(filepath.Dir(staged), 0o700)); err != nil {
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
	asRead := file.Was != nil && bytes.Equal(current, file.Was)
	if err == nil && !asRead {
		return fmt.Errorf("%s changed while driftgate was running, and was left as it is; run the command again", quote.Path(file.Path))
	}
	if err := w.makeFolder(object.Parent(file.Path), map[string]bool{}); err != nil {
		return err
	}
	return w.moveIn(w.stagedPath(file.Path), file.Path, false)
}

func (w *Writer) diskPath(path string) string {
	return filepath.Join(w.Repo.Root, filepath.FromSlash(path))
}

// moveIn renames a staged file into place.
func (w *Writer) moveIn(staged, path string, overFile bool) error {
	err := w.BeforeWrite("move " + path)
	swapped := err == nil && overFile && exchange(staged, w.diskPath(path))
	if err == nil && !swapped {
		err = os.Rename(staged, w.diskPath(path))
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
