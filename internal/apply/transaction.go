package apply

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
)

// Change is one planned change to the working tree.
type Change struct {
	object.Edit
	Conflicted bool        // It is written, but not staged.
	Disposable object.File // Uncommitted content that it may replace.
}

// Transaction changes files, the index and baselines together. Call Guard, then Write, and then Commit if one is wanted.
type Transaction struct {
	*Writer
	head   gitrepo.Commit
	writes []write

	Batch
	governed []write       // Files that stay as they are, but get new attributes.
	stored   []object.Edit // The baselines, as git stores them.
	others   staged
}

// Batch is what a transaction needs beside its changes.
type Batch struct {
	Source    object.Store // Has every planned blob.
	Baselines []File
	// Copies lists the files that git must go on storing as they are, should a change bring new attributes.
	Copies []*baseline.Baseline
	// CommitFollows spares the index a refresh, since a commit notes the new files' state too.
	CommitFollows bool
	// OnPublish is called when all is prepared, and the renames begin.
	OnPublish func()
}

// Begin returns a transaction on top of a commit. It touches nothing yet.
func (w *Writer) Begin(head gitrepo.Commit, changes []Change) (t *Transaction, err error) {
	t = &Transaction{Writer: w, head: head, writes: make([]write, len(changes))}
	for i, change := range changes {
		planned := &t.writes[i]
		planned.Change = change
		if change.Disposable.Exists() {
			planned.expendable = []object.File{change.Disposable}
		}
		if planned.head, err = head.File(change.Path); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// staged is what the user had staged, good for as long as the index is the same file.
type staged struct {
	changes []gitrepo.Change
	index   fs.FileInfo
}

// Write prepares all that can fail, and only then touches the working tree.
func (t *Transaction) Write(batch Batch) (err error) {
	t.Batch = batch
	if len(t.writes)+len(t.Baselines) == 0 {
		return nil
	}
	if t.governed, err = t.newlyGoverned(); err != nil {
		return err
	}
	if err := t.stageAttributes(); err != nil {
		return err
	}
	resolved := slices.DeleteFunc(slices.Clone(t.writes), func(w write) bool { return w.Conflicted })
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
		t.OnPublish()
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
	if err := w.BeforeWrite("copy the index"); err != nil {
		return nil, err
	}
	index, err := w.Repo.CopyIndex(filepath.Join(w.scratch, "next.index"))
	if err != nil {
		return nil, err
	}
	return index, index.Set(edits)
}

func (w *Writer) installIndex(index *gitrepo.Index) error {
	if err := w.BeforeWrite("install the index"); err != nil {
		return err
	}
	if err := os.Rename(index.Path(), w.Repo.IndexFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil // An empty index that nothing was added to has no file.
}
