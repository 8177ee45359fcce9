package workspace

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/patch"
)

// patchFolders returns where the patches of some upstreams lie.
func patchFolders(scopes []*drift.Scope) (folders []string) {
	for _, scope := range scopes {
		for _, t := range scope.Transforms {
			if t.Patches != "" {
				folders = append(folders, patch.Folder(t.Patches))
			}
		}
	}
	return folders
}

// readPatches lets each selected upstream read its patch files from the snapshot.
func (w *Workspace) readPatches() error {
	if len(patchFolders(w.Scopes)) == 0 {
		return nil
	}
	changes, err := w.changes()
	if err != nil {
		return err
	}
	for i, scope := range w.Scopes {
		patched, err := scope.WithPatches(changes.snapshot)
		if err != nil {
			return err
		}
		w.Scopes[i] = patched // Scopes is a subslice of AllScopes, so that gets it too.
	}
	return nil
}

// PatchFiles returns the selected upstreams' patch files, and those that Head has and the snapshot has not.
func (w *Workspace) PatchFiles() (paths []string) {
	for _, scope := range w.Scopes {
		paths = append(paths, scope.Patches().OwnFiles()...)
		// Patches that cannot be read there are being mended.
		if committed, err := scope.WithPatches(w.Head.Snapshot); err == nil {
			paths = append(paths, committed.Patches().OwnFiles()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
