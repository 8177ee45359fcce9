package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// File is the new content of the config or a baseline.
type File struct {
	Path    string
	Content []byte
	Was     []byte // What it held when it was read; nil if it did not exist.
}

// Write replaces all the files or none, and none if someone has changed one since it was read.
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
	if err := w.saveJournal(); err != nil {
		return err
	}
	return w.together(w.stagedPaths(files), func() error { return w.install(files) })
}

// stagedPaths returns where each of the files waits, by its path.
func (w *Writer) stagedPaths(files []File) map[string]string {
	staged := map[string]string{}
	for _, file := range files {
		staged[file.Path] = w.stagedPath(file.Path)
	}
	return staged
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

// install moves staged files into place.
func (w *Writer) install(files []File) error {
	for _, file := range files {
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
	}
	for _, file := range files {
		if err := w.moveIn(w.stagedPath(file.Path), file.Path, false); err != nil {
			return err
		}
	}
	return nil
}

// replacement is an entry of the rollback log: one of several files that must change together.
type replacement struct {
	Path          string
	Before, After object.ID // Hashes of the bytes on disk; zero for no file.
	Content       []byte    // What it held before.
	Committed     object.File
}

func (w *Writer) rollbackPath() string { return filepath.Join(w.Repo.GitDir, "driftgate-rollback") }

// together runs work, which renames several files into place. Staged has where each waits, or "" if it is to go.
// For as long as that takes, a log holds their old content, so that a kill or an error can be rolled back.
func (w *Writer) together(staged map[string]string, work func() error) error {
	if len(staged) < 2 {
		return work()
	}
	head, err := w.Repo.Head()
	if err != nil {
		return err
	}
	var log []replacement
	for _, path := range slices.Sorted(maps.Keys(staged)) {
		r := replacement{Path: path}
		if r.Committed, err = head.File(path); err != nil {
			return err
		}
		if r.Content, r.Before, err = readHashed(w.diskPath(path)); err != nil {
			return err
		}
		if _, r.After, err = readHashed(staged[path]); err != nil {
			return err
		}
		if r.Before != r.After {
			log = append(log, r)
		}
	}
	if err := w.save(w.rollbackPath(), log); err != nil {
		return err
	}
	if err := work(); err != nil {
		_ = w.rollBack() // If that fails too, as on a full disk, the next writer does it.
		return err
	}
	return os.Remove(w.rollbackPath())
}

func readHashed(path string) (content []byte, hash object.ID, err error) {
	content, err = os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, hash, nil
	case err != nil:
		return nil, hash, err
	}
	return content, object.SHA256.Sum("blob", content), nil
}

// rollBack puts back the files of a log of which only some were replaced.
func (w *Writer) rollBack() error {
	var log []replacement
	found, err := load(w.rollbackPath(), &log)
	if err != nil || !found {
		return err
	}
	replaced, err := w.halfDone(log)
	if err != nil {
		return err
	}
	if err := w.prepareStaging(); err != nil {
		return err
	}
	var paths []string
	for _, r := range replaced {
		if err := w.putBack(r); err != nil {
			return fmt.Errorf("undoing an interrupted command: %w", err)
		}
		paths = append(paths, r.Path)
	}
	if len(paths) > 0 {
		zerolog.Ctx(w.ctx).Warn().Str("paths", quote.LogLine(quote.List(paths))).Msg("an interrupted command had written only some of its files, and those are as before again")
	}
	return os.Remove(w.rollbackPath())
}

// halfDone returns the files of a log that were replaced. It returns none if all were, or if a person has since edited or committed one.
func (w *Writer) halfDone(log []replacement) (replaced []replacement, err error) {
	head, err := w.Repo.Head()
	if err != nil {
		return nil, err
	}
	for _, r := range log {
		committed, err := head.File(r.Path)
		if err != nil {
			return nil, err
		}
		_, now, err := readHashed(w.diskPath(r.Path))
		switch {
		case err != nil, committed != r.Committed:
			return nil, nil //nolint:nilerr // Whatever is there now is not what we left.
		case now == r.After:
			replaced = append(replaced, r)
		case now != r.Before:
			return nil, nil
		}
	}
	if len(replaced) == len(log) {
		return nil, nil
	}
	return replaced, nil
}

func (w *Writer) putBack(r replacement) error {
	if r.Before.IsZero() {
		if err := os.Remove(w.diskPath(r.Path)); err != nil {
			return err
		}
		w.pruneAbove(r.Path)
		return nil
	}
	if err := w.stage(File{Path: r.Path, Content: r.Content}); err != nil {
		return err
	}
	if err := w.makeFolder(object.Parent(r.Path), map[string]bool{}); err != nil {
		return err
	}
	return w.moveIn(w.stagedPath(r.Path), r.Path, false)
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
