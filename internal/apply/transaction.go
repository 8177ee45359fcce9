package apply

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
)

// transaction is everything that one sync writes before it verifies.
type transaction struct {
	*Writer
	writes    []write
	governed  []write // Files that stay as they are, but get new attributes.
	baselines []File
	head      gitrepo.Commit
	source    object.Store // Has every planned blob.
	refresh   bool         // No commit follows that would note the new files' state in the index.
	onPublish func()

	stored []object.Edit // The baselines, as git stores them.
	others staged
}

// staged is what the user had staged, good for as long as the index is the same file.
type staged struct {
	changes []gitrepo.Change
	index   fs.FileInfo
}

// run prepares all that can fail, and only then touches the working tree.
func (t *transaction) run() error {
	if err := t.stageAttributes(); err != nil {
		return err
	}
	resolved := slices.DeleteFunc(slices.Clone(t.writes), func(w write) bool { return w.conflicted })
	return t.withIndexLocked(func() error {
		var index *gitrepo.Index
		var group errgroup.Group
		group.Go(t.stageFiles)
		group.Go(func() (err error) {
			if t.stored, err = t.stageBaselines(); err != nil {
				return err
			}
			if index, err = t.nextIndex(append(editsOf(resolved), t.stored...)); err != nil {
				return err
			}
			// Asked now, git answers from its cached trees, which our edits are about to spoil.
			t.others.changes, err = t.Repo.Staged(t.head)
			return err
		})
		if err := group.Wait(); err != nil {
			return err
		}
		t.onPublish()
		if err := t.publish(index); err != nil {
			return err
		}
		t.sweeping.Go(t.sweep)
		t.others.index, _ = os.Stat(t.Repo.IndexFile())
		return nil
	})
}

func editsOf(writes []write) []object.Edit {
	edits := make([]object.Edit, len(writes))
	for i := range writes {
		edits[i] = writes[i].Edit
	}
	return edits
}

// nextIndex returns a copy of the index with edits made.
func (w *Writer) nextIndex(edits []object.Edit) (*gitrepo.Index, error) {
	if err := w.beforeWrite("copy the index"); err != nil {
		return nil, err
	}
	index, err := w.Repo.CopyIndex(filepath.Join(w.scratch, "next.index"))
	if err != nil {
		return nil, err
	}
	return index, index.Set(edits)
}

func (w *Writer) installIndex(index *gitrepo.Index) error {
	if err := w.beforeWrite("install the index"); err != nil {
		return err
	}
	if err := os.Rename(index.Path(), w.Repo.IndexFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil // An empty index that nothing was added to has no file.
}
