package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// Change is one planned change to the working tree.
type Change struct {
	object.Edit
	Conflicted bool          // It is written, but not staged.
	IsPatch    bool          // Plans are made from it, so it changes together with the baselines.
	Disposable []object.File // Uncommitted content that it may replace.
	// Sides go into the index if it is Conflicted. In any case, it may replace that same conflict there.
	Sides *Sides
}

// Transaction changes files, the index and baselines together. Call Guard, then Write, and then Commit if one is wanted.
type Transaction struct {
	*Writer
	head   history.Commit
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
	// Index is staged in place of what the changes and the baselines would stage at its paths.
	Index []object.Edit
	// ForgetResolved makes git forget that the conflicts which it replaces were ever there.
	ForgetResolved bool
	// Copies lists the files that git must go on storing as they are, should a change bring new attributes.
	Copies []*baseline.Baseline
	// CommitFollows spares the index a refresh, since a commit notes the new files' state too.
	CommitFollows bool
	// OnPublish is called when all is prepared, and the renames begin.
	OnPublish func()
}

// Begin returns a transaction on top of a commit. It touches nothing yet.
func (w *Writer) Begin(head history.Commit, changes []Change) (t *Transaction, err error) {
	t = &Transaction{Writer: w, head: head, writes: make([]write, len(changes))}
	for i, change := range changes {
		planned := &t.writes[i]
		planned.Change = change
		planned.expendable = slices.Clone(change.Disposable)
		if planned.head, err = head.File(change.Path); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Edits returns what the transaction does to files.
func (t *Transaction) Edits() []object.Edit { return editsOf(t.writes) }

// staged is what the user had staged, good for as long as the index is the same file.
type staged struct {
	changes []git.Change
	index   fs.FileInfo
}

// Write prepares all that can fail, and only then touches the working tree.
func (t *Transaction) Write(batch Batch) (err error) {
	t.Batch = batch
	if len(t.writes)+len(t.Baselines)+len(t.Index) == 0 {
		return nil
	}
	if t.governed, err = t.newlyGoverned(); err != nil {
		return err
	}
	conflicts, err := t.unmerged()
	if err = errors.Join(err, t.Repo.StoreBlobs(t.Source, t.Index), t.prepareStaging()); err != nil {
		return err
	}
	return t.withIndexLocked(func() error {
		index, err := t.prepare(conflicts)
		if err != nil {
			return err
		}
		if t.OnPublish != nil {
			t.OnPublish()
		}
		if err := t.publish(index); err != nil {
			return err
		}
		t.sweeping.Go(t.sweep)
		if t.CommitFollows {
			t.others.index, _ = os.Stat(t.Repo.IndexFile())
		}
		return nil
	})
}

// prepare saves the journal and stages the files, the baselines and the next index, side by side.
func (t *Transaction) prepare(conflicts map[string]git.Stages) (index *git.Index, err error) {
	attributes := sync.OnceValue(t.stageAttributes)
	storeBlobs := sync.OnceValue(func() error {
		return errors.Join(t.BeforeWrite("store the blobs"), t.Repo.StoreBlobs(t.Source, t.Edits()))
	})
	var group errgroup.Group
	group.Go(t.saveJournal)
	group.Go(func() error {
		if err := attributes(); err != nil {
			return err
		}
		return t.stageFiles(storeBlobs)
	})
	group.Go(func() (err error) {
		if err := attributes(); err != nil {
			return err
		}
		if t.stored, err = t.stageBaselines(); err != nil {
			return err
		}
		// In a partial clone, git would ask the remote for a blob that the index names and the repository lacks.
		if t.Repo.IsPartial() {
			if err := storeBlobs(); err != nil {
				return err
			}
		}
		index, err = t.plannedIndex(conflicts)
		return err
	})
	if t.CommitFollows {
		// Asked now, git answers from its cached trees, which our edits are about to spoil.
		group.Go(func() (err error) {
			t.others.changes, err = t.Repo.Staged(t.head)
			return err
		})
	}
	err = group.Wait()
	return index, err
}

// plannedIndex returns a copy of the index as the transaction leaves it.
func (t *Transaction) plannedIndex(conflicts map[string]git.Stages) (*git.Index, error) {
	overruled := make(map[string]bool, len(t.Index))
	for _, edit := range t.Index {
		overruled[edit.Path] = true
	}
	resolved := make([]object.Edit, 0, len(t.writes)+len(t.stored))
	for i := range t.writes {
		// Only the change is read, because the files are being staged meanwhile.
		if change := &t.writes[i].Change; !change.Conflicted {
			resolved = append(resolved, change.Edit)
		}
	}
	edits := slices.DeleteFunc(append(resolved, t.stored...), func(edit object.Edit) bool { return overruled[edit.Path] })
	index, err := t.nextIndex(append(edits, t.Index...))
	if err == nil && t.ForgetResolved {
		err = index.ForgetResolved()
	}
	if err != nil {
		return nil, err
	}
	return index, index.SetUnmerged(conflicts)
}

func editsOf(writes []write) []object.Edit {
	edits := make([]object.Edit, len(writes))
	for i := range writes {
		edits[i] = writes[i].Edit
	}
	return edits
}

// nextIndex returns a copy of the index with edits made.
func (w *Writer) nextIndex(edits []object.Edit) (*git.Index, error) {
	if err := w.BeforeWrite("copy the index"); err != nil {
		return nil, err
	}
	index, err := w.Repo.CopyIndex(filepath.Join(w.scratch, "next.index"))
	if err != nil {
		return nil, err
	}
	return index, index.Set(edits)
}

func (w *Writer) installIndex(index *git.Index) error {
	if err := w.BeforeWrite("install the index"); err != nil {
		return err
	}
	if err := os.Rename(index.Path(), w.Repo.IndexFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil // An empty index that nothing was added to has no file.
}

// Sides is the base, our side and their side of a conflict, each at the conflict's path.
type Sides [3]object.Edit

// Stages returns the sides as the index holds them.
func (s *Sides) Stages() git.Stages { return git.Stages{s[0].File, s[1].File, s[2].File} }

// unmerged stores the sides of the open conflicts, and returns them by path.
func (t *Transaction) unmerged() (map[string]git.Stages, error) {
	conflicts := map[string]git.Stages{}
	var byStage [3][]object.Edit
	for i := range t.writes {
		if w := &t.writes[i]; w.Conflicted && w.Sides != nil {
			conflicts[w.Path] = w.Sides.Stages()
			for stage, side := range w.Sides {
				byStage[stage] = append(byStage[stage], side)
			}
		}
	}
	source := object.Snapshot{Store: t.Source, Format: t.Repo.Format}
	for _, sides := range byStage {
		with, err := source.With(sides...)
		if err != nil {
			return nil, err
		}
		source.Store = with.Store
	}
	return conflicts, t.Repo.StoreBlobs(source.Store, slices.Concat(byStage[:]...))
}

// Rerere lets git rerere learn new conflicts and resolutions, or with "clear" forget those under way.
// It returns those of the paths into which git has put a resolution that it knew.
func (w *Writer) Rerere(paths []string, args ...string) (resolved []string, err error) {
	before := make([]fs.FileInfo, len(paths))
	for i, path := range paths {
		before[i], _ = os.Lstat(w.diskPath(path))
	}
	// Like a commit, it takes a lock that a kill would leave behind.
	if err := errors.Join(os.MkdirAll(w.scratch, 0o700), os.WriteFile(w.commitMarker(), nil, 0o600)); err != nil {
		return nil, err
	}
	err = errors.Join(w.Repo.Rerere(args...), os.Remove(w.commitMarker()))
	for i, path := range paths {
		if now, statErr := os.Lstat(w.diskPath(path)); statErr == nil && !Untouched(before[i], now) {
			resolved = append(resolved, path)
		}
	}
	return resolved, err
}
