package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Borrow lends some files to a command that writes them in place. Restore puts them back as they were,
// so that what the command made can go through a transaction. The caller must know that git has their content.
func (w *Writer) Borrow(paths []string) (restore func() error, err error) {
	var undos []func() error
	for _, path := range paths {
		if err := w.makeFolder(object.Parent(path), map[string]bool{}); err != nil {
			return nil, err
		}
		undo, err := w.borrow(path)
		if err != nil {
			return nil, err
		}
		undos = append(undos, undo)
	}
	return func() (err error) {
		for _, undo := range undos {
			err = errors.Join(err, undo())
		}
		return err
	}, nil
}

func (w *Writer) borrow(path string) (undo func() error, err error) {
	onDisk := w.diskPath(path)
	remove := func() error {
		if err := os.Remove(onDisk); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	info, err := os.Lstat(onDisk)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return remove, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder or a symlink, and nothing is written through one; move it away", quote.Path(path))
	}
	content, err := os.ReadFile(onDisk)
	return func() error {
		return errors.Join(remove(), os.WriteFile(onDisk, content, info.Mode().Perm()))
	}, err
}
