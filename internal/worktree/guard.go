package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// write is a change, with what the transaction has learned of it.
type write struct {
	Change
	head       object.File
	expendable []object.File // What else may be there now, without anything being lost.
	seen       fs.FileInfo   // What the guard found on disk; nil for nothing.
	staged     string        // Where the new file waits.
}

func (w *write) mayReplace(file object.File) bool {
	return file == w.head || file == w.File || slices.Contains(w.expendable, file)
}

// wouldDestroy reports whether the working tree or the index holds a version that would be in neither afterwards.
func (w *write) wouldDestroy(change git.Change, onDisk object.File) bool {
	losesStaged := change.Index != change.Head && !w.mayReplace(change.Index)
	if change.Unmerged {
		losesStaged = w.Sides == nil || w.Sides.Stages() != *change.Stages
	}
	return losesStaged || !w.mayReplace(onDisk)
}

// InTheWayError names the content that a transaction would destroy.
type InTheWayError struct{ Paths []string }

func (e InTheWayError) Error() string {
	return fmt.Sprintf("the sync would replace uncommitted or untracked content, so it wrote nothing: %s; commit, stash or move that, and sync again", quote.List(e.Paths))
}

// guard refuses the writes if one would replace content that git does not have.
type guard struct {
	*Writer
	writes  []write
	removed map[string]bool
	folders sync.Map // Path to the name of what blocks it, or "".
}

// Guard looks on disk, and returns an error that names whatever the changes would destroy.
// Worktree is the working tree as git would store it.
func (t *Transaction) Guard(status git.Status, worktree object.Snapshot) error {
	writes := t.writes
	g := guard{Writer: t.Writer, writes: writes, removed: map[string]bool{}}
	for i := range writes {
		if !safeToWrite(writes[i].Path) {
			return fmt.Errorf("upstream has the path %s, which is not safe to write; add it to exclude", quote.Path(writes[i].Path))
		}
		g.removed[writes[i].Path] = !writes[i].File.Exists()
	}
	if err := g.checkCase(worktree); err != nil {
		return err
	}
	g.pairCaseTwins()
	changes := map[string]git.Change{}
	for _, change := range status.Changes {
		changes[change.Path] = change
	}

	// Git's status is not enough: it passes over ignored files, and those marked assume-unchanged.
	blockers, unsure := make([]string, len(writes)), make([]bool, len(writes))
	err := parallel.Each(len(writes), func(i int) (err error) {
		write := &writes[i]
		if blockers[i], unsure[i], err = g.inspect(write); err != nil || blockers[i] != "" {
			return err
		}
		if change, listed := changes[write.Path]; listed {
			now, err := worktree.File(write.Path)
			unsure[i] = false
			if write.wouldDestroy(change, now) {
				blockers[i] = write.Path
			}
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	converted, err := g.blockersAfterConversion(unsure)
	blockers = slices.DeleteFunc(slices.Concat(blockers, converted, g.stagedInTheWay(status)), func(path string) bool { return path == "" })
	if err != nil || len(blockers) == 0 {
		return err
	}
	slices.Sort(blockers)
	return InTheWayError{slices.Compact(blockers)}
}

// stagedInTheWay returns the staged files that git would drop from the index,
// because a new file takes the place of their folder, or a new folder takes theirs.
func (g *guard) stagedInTheWay(status git.Status) (blockers []string) {
	staged := slices.DeleteFunc(slices.Clone(status.Changes), func(c git.Change) bool {
		return !c.Index.Exists() || c.Index == c.Head || g.removed[c.Path]
	})
	if len(staged) == 0 {
		return nil
	}
	files, folders := map[string]bool{}, map[string]bool{}
	for path, removed := range g.removed {
		files[path] = !removed
		for folder := object.Parent(path); folder != "" && !removed; folder = object.Parent(folder) {
			folders[folder] = true
		}
	}
	for _, change := range staged {
		displaced := folders[change.Path]
		for folder := object.Parent(change.Path); folder != ""; folder = object.Parent(folder) {
			displaced = displaced || files[folder]
		}
		if displaced {
			blockers = append(blockers, change.Path)
		}
	}
	return blockers
}

// inspect looks at the disk. It is unsure of a file whose raw bytes are not expendable, since git may convert them.
func (g *guard) inspect(w *write) (blocker string, unsure bool, err error) {
	if above := g.blockedAbove(object.Parent(w.Path)); above != "" {
		if w.File.Exists() && !g.removed[above] {
			return above, false, nil
		}
		return "", false, nil
	}
	info, err := os.Lstat(g.diskPath(w.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	case err != nil:
		return "", false, err
	case info.IsDir() && w.File.Exists():
		blocker, err = g.survivorIn(w.Path)
		return blocker, false, err
	case info.IsDir():
		return "", false, nil
	}
	if w.seen = info; !info.Mode().IsRegular() {
		return "", true, nil
	}
	blob, err := g.hash(w.Path, info.Size())
	return "", blob != w.head.Blob && blob != w.File.Blob, err
}

// blockedAbove returns the file or symlink that stands where a folder should.
func (g *guard) blockedAbove(folder string) string {
	if folder == "" {
		return ""
	}
	if known, ok := g.folders.Load(folder); ok {
		blocker, _ := known.(string)
		return blocker
	}
	blocker := g.blockedAbove(object.Parent(folder))
	if info, err := os.Lstat(g.diskPath(folder)); blocker == "" && err == nil && !info.IsDir() {
		blocker = folder
	}
	g.folders.Store(folder, blocker)
	return blocker
}

// survivorIn returns a file that would keep a folder from giving way.
func (g *guard) survivorIn(folder string) (survivor string, err error) {
	err = filepath.WalkDir(g.diskPath(folder), func(onDisk string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if path := filepath.ToSlash(onDisk[len(g.Repo.Root)+1:]); !g.removed[path] {
			survivor = path
			return fs.SkipAll
		}
		return nil
	})
	return survivor, err
}

func (g *guard) hash(path string, size int64) (object.ID, error) {
	file, err := os.OpenFile(g.diskPath(path), os.O_RDONLY|quickOpen, 0)
	if err != nil {
		return object.ID{}, err
	}
	defer file.Close()
	hash := object.Hasher(g.Repo.Format, "blob", size)
	err = copySized(hash, file, size)
	return object.FromBytes(hash.Sum(nil)), err
}

func (g *guard) blockersAfterConversion(unsure []bool) (blockers []string, err error) {
	var changes []git.Change
	byPath := map[string]*write{}
	for i := range g.writes {
		if w := &g.writes[i]; unsure[i] {
			changes, byPath[w.Path] = append(changes, git.Change{Path: w.Path, Index: w.head, Unstaged: true}), w
		}
	}
	added, err := g.Repo.AsAdded(changes)
	for _, edit := range added {
		if !edit.File.Exists() || !byPath[edit.Path].mayReplace(edit.File) {
			blockers = append(blockers, edit.Path)
		}
	}
	return blockers, err
}

// safeToWrite refuses the names that some file system reads as .git, or as more than one name.
func safeToWrite(path string) bool {
	if !object.ValidPath(path) {
		return false
	}
	if runtime.GOOS == "windows" {
		if strings.ContainsAny(path, `\:`) || !filepath.IsLocal(path) {
			return false
		}
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		name, _, _ = strings.Cut(name, ":")
		name = strings.TrimRight(strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToLower(r)
		}, name), ". ")
		if name == ".git" || name == "git~1" || name == ".driftgate-staging" {
			return false
		}
	}
	return true
}

// checkCase refuses a write that this disk could not keep apart from another file.
// Where case counts, it only warns of a new pair, since a colleague's disk may ignore it.
func (g *guard) checkCase(worktree object.Snapshot) error {
	var paths []string
	for i := range g.writes {
		w := &g.writes[i]
		isOfConcern := g.Repo.IgnoresCase || !w.head.Exists()
		if isOfConcern && w.File.Exists() {
			paths = append(paths, w.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	after, err := worktree.With(editsOf(g.writes)...)
	if err != nil {
		return err
	}
	twins, err := object.CaseTwins(after, paths)
	first := slices.IndexFunc(paths, func(path string) bool { return twins[path] != "" })
	if err != nil || first < 0 {
		return err
	}
	pair := quote.Path(paths[first]) + " and " + quote.Path(twins[paths[first]])
	if g.Repo.IgnoresCase {
		return fmt.Errorf("%s differ only in case, and this disk can hold only one of them, so nothing was written; "+
			"exclude one or give it another name with rename, or sync on a disk where case counts", pair)
	}
	zerolog.Ctx(g.ctx).Warn().Str("paths", quote.LogLine(pair)).
		Msg("two names differ only in case, so a checkout on macOS or Windows can hold only one; exclude one, or give it another name with rename")
	return nil
}

// pairCaseTwins handles a rename that changes only case, on a disk where both names are one file.
func (g *guard) pairCaseTwins() {
	gone := map[string]*write{}
	for i := range g.writes {
		if !g.writes[i].File.Exists() {
			gone[strings.ToLower(g.writes[i].Path)] = &g.writes[i]
		}
	}
	for i := 0; i < len(g.writes) && len(gone) > 0; i++ {
		added := &g.writes[i]
		if old := gone[strings.ToLower(added.Path)]; old != nil && added.File.Exists() {
			first, errFirst := os.Lstat(g.diskPath(old.Path))
			second, errSecond := os.Lstat(g.diskPath(added.Path))
			// Some file systems give each spelling of a name its own identity.
			isOneFile := g.Repo.IgnoresCase || os.SameFile(first, second)
			if errFirst == nil && errSecond == nil && isOneFile {
				old.expendable, added.expendable = append(old.expendable, added.File), append(added.expendable, old.head)
			}
		}
	}
}
