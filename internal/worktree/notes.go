package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// NotesPath returns where a sync that is under way keeps its notes. Each working tree has its own.
func (w *Writer) NotesPath() string { return filepath.Join(w.Repo.GitDir, "driftgate-sync") }

// Notes returns what WriteNotes last wrote, or nil.
func (w *Writer) Notes() ([]byte, error) {
	content, err := os.ReadFile(w.NotesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// WriteNotes replaces the notes by one rename. Nil removes them.
func (w *Writer) WriteNotes(content []byte) error {
	if w.lock == nil {
		return errors.New("a read-only writer cannot write")
	}
	if content == nil {
		return os.RemoveAll(w.NotesPath())
	}
	next := filepath.Join(w.scratch, "notes")
	err := errors.Join(w.BeforeWrite("note the sync"), os.MkdirAll(w.scratch, 0o700))
	if err == nil {
		err = os.WriteFile(next, content, 0o600)
	}
	if err == nil {
		err = os.Rename(next, w.NotesPath())
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", quote.Path(w.NotesPath()), err)
	}
	return nil
}
