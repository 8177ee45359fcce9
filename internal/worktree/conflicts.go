package worktree

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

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
