package sync

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// differsFromHead reports whether one of driftgate's own files is new or changed. It goes by the
// content that was read, because git's status passes over files that are marked assume-unchanged or skip-worktree.
func differsFromHead(w *workspace.Workspace, path string, content []byte, status git.Status) (bool, error) {
	committed, err := w.Head.File(path)
	switch {
	case err != nil:
		return false, err
	case !committed.Exists() || isListed(status, path):
		return true, nil
	case w.Repo.Format.Sum("blob", content) == committed.Blob:
		return false, nil
	}
	// Git may only have converted the line endings.
	stored, err := w.Repo.AsAdded([]git.Change{{Path: path, Index: committed, Unstaged: true}})
	return err == nil && stored[0].File.Blob != committed.Blob, err
}

func isListed(status git.Status, path string) bool {
	return slices.ContainsFunc(status.Changes, func(c git.Change) bool { return c.Path == path })
}

// ownPaths returns the config, its path lists, and the patches and the baselines of this sync.
func (r *run) ownPaths() []string {
	paths := append(r.w.OwnFiles(), r.w.PatchFiles()...)
	for _, u := range r.Upstreams {
		paths = append(paths, u.Scope.Baseline)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// uncommittedOwnFiles returns driftgate's own files as git would store them, where HEAD does not have them so
// and the sync does not write them. A commit without them would not be the one that the gate judged.
func (r *run) uncommittedOwnFiles() ([]object.Edit, error) {
	var changes []git.Change
	written := r.synced()
	for _, path := range r.ownPaths() {
		owner := slices.IndexFunc(r.Upstreams, func(u *Upstream) bool { return u.Scope.Baseline == path })
		isBaseline := owner >= 0
		_, isWritten := written[path]
		if isBaseline {
			isWritten = r.Upstreams[owner].Plan.Baseline != nil
		}
		if isWritten {
			continue
		}
		content, err := r.w.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // A patch may have been deleted.
			return nil, err
		}
		changed, err := differsFromHead(r.w, path, content, r.status)
		if err != nil {
			return nil, err
		}
		if !changed {
			continue
		}
		committed, _ := r.w.Head.File(path)
		if hidden := committed.Exists() && !isListed(r.status, path); hidden && !isBaseline {
			return nil, hiddenError(path)
		}
		changes = append(changes, git.Change{Path: path, Index: committed, Unstaged: true})
	}
	return r.w.Repo.AsAdded(changes)
}

// hiddenError refuses to choose between publishing a private edit and committing what was not judged.
func hiddenError(path string) error {
	return fmt.Errorf("%s has changes that are hidden from git, so the commit would not hold what the gate judged, and the sync wrote nothing; "+
		"undo them, sync without --commit, or let them be committed: git update-index --no-assume-unchanged %[2]s && git update-index --no-skip-worktree %[2]s",
		quote.Path(path), quote.LogArgument(path))
}
