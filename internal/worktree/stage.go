package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// quickOpen means nothing for a regular file, but saves package os four system calls on each.
const quickOpen = syscall.O_NONBLOCK

// stageFiles stores the new blobs, and writes each file where it waits for its rename.
// Git writes those that it would convert. For the others, that takes three times as long.
func (t *Transaction) stageFiles(storeBlobs func() error) error {
	var arriving []*write
	var paths []string
	for i := range t.writes {
		if w := &t.writes[i]; w.File.Exists() {
			arriving, paths = append(arriving, w), append(paths, w.Path)
		}
	}
	for _, w := range t.governed {
		paths = append(paths, w.Path)
	}
	if len(paths) == 0 {
		return nil
	}
	index := t.Repo.ScratchIndex(filepath.Join(t.scratch, "files.index"), t.stagedPath(""))
	converted, err := index.Converted(paths)
	if err != nil {
		return err
	}
	verbatim := func(w *write) bool { return w.File.IsRegular() && !converted[w.Path] }
	var group errgroup.Group
	group.Go(func() error {
		if err := storeBlobs(); err != nil {
			return err
		}
		throughGit := slices.Clone(arriving)
		for i := range t.governed {
			throughGit = append(throughGit, &t.governed[i])
		}
		return t.stageThroughGit(index, slices.DeleteFunc(throughGit, verbatim))
	})
	group.Go(func() error {
		return t.stageAllVerbatim(slices.DeleteFunc(slices.Clone(arriving), func(w *write) bool { return !verbatim(w) }))
	})
	return group.Wait()
}

// stageAllVerbatim fills many small folders, because a file system locks and searches a folder for every new name.
func (t *Transaction) stageAllVerbatim(writes []*write) error {
	const perFolder = 48
	batches := slices.Collect(slices.Chunk(writes, perFolder))
	return parallel.Each(len(batches), func(i int) error {
		folder := filepath.Join(t.verbatimPath(), strconv.Itoa(i))
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return fmt.Errorf("preparing the files: %w; nothing was changed", err)
		}
		for n, w := range batches[i] {
			if err := t.stageVerbatim(w, filepath.Join(folder, strconv.Itoa(n))); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Transaction) stageVerbatim(w *write, staged string) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("preparing %s: %w; nothing was changed", quote.Path(w.Path), err)
		}
	}()
	if err := t.BeforeWrite("stage " + w.Path); err != nil {
		return err
	}
	content, size, err := t.Source.Open(w.File.Blob)
	if err != nil {
		return err
	}
	defer content.Close()
	permissions := fs.FileMode(0o666)
	if w.File.Mode == object.Executable {
		permissions = 0o777
	}
	out, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL|quickOpen, permissions)
	if err != nil {
		return err
	}
	w.staged = staged
	return errors.Join(copySized(out, content, size), out.Close())
}

// copySized is io.Copy with a buffer no larger than the file.
func copySized(to io.Writer, from io.Reader, size int64) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, min(size+1, 1<<17)))
	return err
}

// stageThroughGit also proves that git would store the files again as planned.
func (t *Transaction) stageThroughGit(index *git.Index, writes []*write) error {
	if len(writes) == 0 {
		return nil
	}
	paths, edits := make([]string, len(writes)), make([]object.Edit, len(writes))
	for i, w := range writes {
		paths[i], edits[i], w.staged = w.Path, w.Edit, t.stagedPath(w.Path)
	}
	err := errors.Join(t.BeforeWrite("stage through git"), index.Set(edits))
	if err == nil {
		err = index.Checkout(paths)
	}
	if err != nil {
		return fmt.Errorf("preparing the files: %w; nothing was changed", err)
	}
	stored, err := index.Rehash(paths)
	var altered []string
	for _, edit := range edits {
		if stored[edit.Path] != edit.File {
			altered = append(altered, edit.Path)
		}
	}
	if err != nil || len(altered) == 0 {
		return err
	}
	return fmt.Errorf("git would not store these files as upstream has them, so the sync wrote nothing: %s; "+
		`unset their attributes in .gitattributes (-text -ident -filter), exclude them, or add a transform such as eol = "lf"`, quote.List(altered))
}

func (t *Transaction) stageBaselines() ([]object.Edit, error) {
	changes := make([]git.Change, len(t.Baselines))
	for i, file := range t.Baselines {
		committed, err := t.head.File(file.Path)
		if err = errors.Join(err, t.stage(file)); err != nil {
			return nil, err
		}
		changes[i] = git.Change{Path: file.Path, Index: committed}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	files, err := t.Repo.ScratchIndex(filepath.Join(t.scratch, "baselines.index"), t.stagedPath("")).Add(changes)
	edits := make([]object.Edit, len(changes))
	for i, change := range changes {
		edits[i] = object.Edit{Path: change.Path, File: files[change.Path]}
	}
	return edits, err
}

const attributesFile = ".gitattributes"

// newlyGoverned returns the copies below a .gitattributes file that the transaction changes. If git
// would then store one differently, a fresh clone would be red.
func (t *Transaction) newlyGoverned() (governed []write, err error) {
	var folders []string
	seen := map[string]bool{}
	for _, w := range t.writes {
		seen[w.Path] = true
		if path.Base(w.Path) == attributesFile {
			folders = append(folders, strings.TrimSuffix(w.Path, attributesFile))
		}
	}
	for _, rows := range t.Copies {
		for _, folder := range folders {
			for row := range rows.Rows(folder) {
				file, err := t.head.File(row.Path)
				if err != nil {
					return nil, err
				}
				if file.IsRegular() && !seen[row.Path] {
					seen[row.Path] = true
					governed = append(governed, write{Change: Change{Edit: object.Edit{Path: row.Path, File: file}}})
				}
			}
		}
	}
	return governed, nil
}

// stageAttributes gives the staging tree the .gitattributes files that will govern the new files.
func (t *Transaction) stageAttributes() error {
	planned, seen := map[string]object.File{}, map[string]bool{}
	var paths []string
	for _, w := range append(t.Edits(), editsOf(t.governed)...) {
		if path.Base(w.Path) == attributesFile {
			planned[w.Path] = w.File
		}
		if w.File.Exists() {
			paths = append(paths, w.Path)
		}
	}
	for _, file := range t.Baselines {
		paths = append(paths, file.Path)
	}
	for _, governed := range paths {
		for folder := object.Parent(governed); !seen[folder]; folder = object.Parent(folder) {
			seen[folder] = true
			name := object.Join(folder, attributesFile)
			content, err := t.attributes(name, planned)
			if err == nil && content != nil {
				err = errors.Join(os.MkdirAll(t.stagedPath(folder), 0o700), os.WriteFile(t.stagedPath(name), content, 0o600))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// attributes reads a .gitattributes file as git will: as planned, or from disk, or, as in a sparse checkout, from the commit.
func (t *Transaction) attributes(name string, planned map[string]object.File) (content []byte, err error) {
	file, isPlanned := planned[name]
	if !isPlanned {
		if info, err := os.Lstat(t.diskPath(name)); err == nil && info.Mode().IsRegular() {
			return os.ReadFile(t.diskPath(name))
		}
		file, err = t.head.File(name)
	}
	if err != nil || !file.IsRegular() {
		return nil, err
	}
	return t.Source.Blob(file.Blob, object.MaxContent)
}
