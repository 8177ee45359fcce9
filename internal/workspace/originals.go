package workspace

import (
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// readBesideCopies returns where a comparison reads more of the downstream: patches, originals, and what a generator or covers names.
func (w *Workspace) readBesideCopies() []string {
	folders := patchFolders(w.Scopes)
	for _, scope := range w.AllScopes {
		folders = append(folders, scope.OwnOriginals()...)
	}
	for _, scope := range w.Scopes {
		for i := range scope.Generators {
			folders = append(folders, scope.Generators[i].NamedFiles()...)
		}
	}
	covers, _ := w.Scopes[0].Coverage()
	for _, pattern := range covers {
		folders = append(folders, glob.Root(pattern))
	}
	return folders
}

func (w *Workspace) isReadBeside(path string, folders []string) bool {
	isBaseline := slices.ContainsFunc(w.AllScopes, func(scope *drift.Scope) bool { return scope.Baseline == path })
	return !isBaseline && slices.ContainsFunc(folders, func(folder string) bool { return object.Within(path, folder) })
}

// mayBeMoved is for changes that delete an original or a patch file. It returns the other new files with the same extension.
// Without them, a move that is not committed yet would look like a deletion.
func (w *Workspace) mayBeMoved(changes []git.Change) ([]git.Change, error) {
	isListed, extensions := map[string]bool{}, map[string]bool{}
	isPatch := object.NewPlaces(patchFolders(w.Scopes)).Hold
	for _, change := range changes {
		isListed[change.Path] = true
		isGone := change.Deleted || (!change.Index.Exists() && !change.Unstaged)
		isOriginal := func(scope *drift.Scope) bool { return scope.IsOwnOriginal(change.Path) }
		if isGone && (isPatch(change.Path) || slices.ContainsFunc(w.Scopes, isOriginal)) {
			extensions[path.Ext(change.Path)] = true
		}
	}
	if len(extensions) == 0 {
		return nil, nil
	}
	everywhere, err := w.Repo.Status([]string{""})
	return slices.DeleteFunc(everywhere.Changes, func(change git.Change) bool {
		return isListed[change.Path] || change.Head.Exists() || !extensions[path.Ext(change.Path)]
	}), err
}

// KeepOriginals stores the uncommitted originals of the copies within this repository.
// A row is about to name them as merge bases, and the next edit would leave no trace of them.
func (w *Workspace) KeepOriginals() error {
	if !slices.ContainsFunc(w.Scopes, func(scope *drift.Scope) bool { return scope.OwnOriginals() != nil }) {
		return nil
	}
	changes, err := w.changes()
	if err != nil {
		return err
	}
	var originals []object.Edit
	for _, scope := range w.Scopes {
		edits, err := w.UncommittedOriginals(scope)
		if err != nil {
			return err
		}
		originals = append(originals, edits...)
	}
	return w.Repo.StoreBlobs(changes.snapshot.Store, originals)
}

// UncommittedOriginals returns the originals in this repository that are not as Head has them.
func (w *Workspace) UncommittedOriginals(scope *drift.Scope) (originals []object.Edit, err error) {
	changes, err := w.changes()
	if err != nil || scope.OwnOriginals() == nil {
		return nil, err
	}
	differences, err := object.Differences(w.Head.Snapshot, changes.snapshot)
	for _, d := range differences {
		if scope.IsOwnOriginal(d.Path) {
			originals = append(originals, object.Edit{Path: d.Path, File: d.After})
		}
	}
	return originals, err
}
