package apply

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
)

// transaction is everything that one sync writes before it verifies.
type transaction struct {
	*Writer
	writes    []write
	baselines []File
	head      object.Snapshot
	source    object.Store // Has every planned blob.
	refresh   bool         // No commit follows that would note the new files' state in the index.
}

// run prepares all that can fail, and only then touches the working tree.
// It returns the baselines as git stores them.
func (t *transaction) run() (stored []object.Edit, err error) {
	var arriving, staged []object.Edit
	for _, w := range t.writes {
		if w.File.Exists() {
			arriving = append(arriving, w.Edit)
		}
		if !w.conflicted {
			staged = append(staged, w.Edit)
		}
	}
	if err := t.beforeWrite("store the blobs"); err != nil {
		return nil, err
	}
	if err := errors.Join(t.Repo.StoreBlobs(t.source, arriving), t.stageAttributes(arriving)); err != nil {
		return nil, err
	}
	err = t.withIndexLocked(func() error {
		var index *gitrepo.Index
		var group errgroup.Group
		group.Go(func() error { return t.stageFiles(arriving) })
		group.Go(func() (err error) {
			if stored, err = t.stageBaselines(); err == nil {
				index, err = t.nextIndex(append(staged, stored...))
			}
			return err
		})
		if err := group.Wait(); err != nil {
			return err
		}
		return t.publish(index)
	})
	return stored, err
}

// stageAttributes copies the .gitattributes files that govern the new files, unless they are new themselves.
func (t *transaction) stageAttributes(arriving []object.Edit) error {
	tree, err := t.stagingTree()
	if err != nil {
		return err
	}
	planned, seen := map[string]bool{}, map[string]bool{}
	var paths []string
	for _, w := range t.writes {
		planned[w.Path] = true
	}
	for _, edit := range arriving {
		paths = append(paths, edit.Path)
	}
	for _, file := range t.baselines {
		paths = append(paths, file.Path)
	}
	for _, path := range paths {
		for folder := object.Parent(path); !seen[folder]; folder = object.Parent(folder) {
			seen[folder] = true
			name := object.Join(folder, ".gitattributes")
			content, err := t.attributes(name)
			if err != nil {
				return err
			}
			if content == nil || planned[name] {
				continue
			}
			if err := errors.Join(os.MkdirAll(filepath.Join(tree, folder), 0o700), os.WriteFile(filepath.Join(tree, name), content, 0o600)); err != nil {
				return err
			}
		}
	}
	return nil
}

// attributes reads a .gitattributes file as git does: from disk, or else from the commit, as in a sparse checkout.
func (t *transaction) attributes(name string) ([]byte, error) {
	if info, err := os.Lstat(t.diskPath(name)); err == nil && info.Mode().IsRegular() {
		return os.ReadFile(t.diskPath(name))
	}
	file, err := t.head.File(name)
	if err != nil || !file.IsRegular() {
		return nil, err
	}
	return t.head.Content(file)
}

// stageFiles has git write the files, and proves that git would store them again as planned.
func (t *transaction) stageFiles(arriving []object.Edit) error {
	if len(arriving) == 0 {
		return nil
	}
	index := t.Repo.ScratchIndex(filepath.Join(t.scratch, "files.index"), filepath.Join(t.staging, "tree"))
	paths := make([]string, len(arriving))
	for i, edit := range arriving {
		paths[i] = edit.Path
	}
	err := t.beforeWrite("stage the files")
	if err == nil {
		err = index.Set(arriving)
	}
	if err == nil {
		err = index.Checkout(paths)
	}
	if err != nil {
		return fmt.Errorf("preparing the files: %w; nothing was changed", err)
	}
	stored, err := index.Rehash(paths)
	var altered []string
	for _, edit := range arriving {
		if stored[edit.Path] != edit.File {
			altered = append(altered, edit.Path)
		}
	}
	if err != nil || len(altered) == 0 {
		return err
	}
	return fmt.Errorf("git would not store these files as upstream has them, so the sync wrote nothing: %s; "+
		`unset their attributes in .gitattributes (-text -ident -filter), or add a transform such as eol = "lf"`, quote.List(altered))
}

func (t *transaction) stageBaselines() ([]object.Edit, error) {
	changes := make([]gitrepo.Change, len(t.baselines))
	for i, file := range t.baselines {
		committed, err := t.head.File(file.Path)
		if err = errors.Join(err, t.stage(file)); err != nil {
			return nil, err
		}
		changes[i] = gitrepo.Change{Path: file.Path, Index: committed}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	files, err := t.Repo.ScratchIndex(filepath.Join(t.scratch, "baselines.index"), filepath.Join(t.staging, "tree")).Add(changes)
	edits := make([]object.Edit, len(changes))
	for i, change := range changes {
		edits[i] = object.Edit{Path: change.Path, File: files[change.Path]}
	}
	return edits, err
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

func (t *transaction) publish(index *gitrepo.Index) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w; the sync is incomplete but nothing is lost, so mend that and run it again", err)
		}
	}()
	// Removals come first: a file may give way to a folder, or a folder to a file.
	for i := range t.writes {
		if w := &t.writes[i]; !w.File.Exists() {
			if err := t.remove(w); err != nil {
				return err
			}
		}
	}
	made := map[string]bool{}
	for i := range t.writes {
		if w := &t.writes[i]; w.File.Exists() {
			if err := t.put(w, made); err != nil {
				return err
			}
		}
	}
	if t.refresh {
		if err := index.Refresh(); err != nil {
			return err
		}
	}
	if err := t.installIndex(index); err != nil {
		return err
	}
	for _, file := range t.baselines {
		if err := t.install(file); err != nil {
			return err
		}
	}
	return nil
}

// unchanged makes sure that nobody has saved the file since the guard looked. It returns what is there.
func (t *transaction) unchanged(w *write) (fs.FileInfo, error) {
	now, err := os.Lstat(t.diskPath(w.Path))
	if err != nil {
		return nil, nil //nolint:nilerr,nilnil // With nothing there, nothing can be lost.
	}
	if now.IsDir() || w.seen != nil && os.SameFile(w.seen, now) && now.ModTime().Equal(w.seen.ModTime()) && now.Size() == w.seen.Size() {
		return now, nil
	}
	return nil, fmt.Errorf("%s changed while the sync was running, and was left as it is", quote.Path(w.Path))
}

func (t *transaction) remove(w *write) error {
	if w.seen != nil {
		if _, err := t.unchanged(w); err != nil {
			return err
		}
		if err := t.beforeWrite("remove " + w.Path); err != nil {
			return err
		}
		if err := os.Remove(t.diskPath(w.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// Empty folders go too, also those of a file that an interrupted sync removed.
	for folder := object.Parent(w.Path); folder != ""; folder = object.Parent(folder) {
		resolved, err := filepath.EvalSymlinks(t.diskPath(folder))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if info, err := os.Lstat(resolved); err != nil || resolved != t.diskPath(folder) || !info.IsDir() || os.Remove(resolved) != nil {
			break
		}
	}
	return nil
}

func (t *transaction) put(w *write, made map[string]bool) error {
	if err := t.makeFolder(object.Parent(w.Path), made); err != nil {
		return err
	}
	there, err := t.unchanged(w)
	if err == nil && there != nil && there.IsDir() {
		err = removeEmptyFolders(t.diskPath(w.Path))
	}
	if err != nil {
		return err
	}
	return t.moveIn(w.Path, made)
}

// removeEmptyFolders fails rather than remove a file.
func removeEmptyFolders(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() && err == nil {
			err = removeEmptyFolders(filepath.Join(folder, entry.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.Remove(folder)
}
