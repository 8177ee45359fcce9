package workspace

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// refuseNestedConfig stops a command that runs in or below a subfolder with a
// config of its own. The user would take the root's verdict for that folder's.
func (w *Workspace) refuseNestedConfig() error {
	if w.Repo.Root == "" || w.options.Connect != nil || w.options.Parent != nil {
		return nil // No person is running the command from a directory of these.
	}
	here, _ := w.Path(".") // A folder outside the working tree is in no subfolder.
	for folder := here; folder != ""; folder = object.Parent(folder) {
		config := object.Join(folder, drift.ConfigFile)
		if w.holds(config) && !w.isCopy(config) {
			return fmt.Errorf("%s is not read: only the %s at the repository's root is; move its upstreams there, with paths from the root, or run this in %s to use the root's alone",
				quote.Path(config), drift.ConfigFile, quote.Path(w.Repo.Root))
		}
	}
	return nil
}

// holds reports whether a file is on disk, or in the snapshot that is judged.
func (w *Workspace) holds(path string) bool {
	if w.isFileOnDisk(path) {
		return true
	}
	if w.worktree {
		return false
	}
	_, err := w.ReadFile(path)
	return err == nil
}

// isCopy reports whether a baseline lists a file as a copy of an upstream's.
func (w *Workspace) isCopy(path string) bool {
	return slices.ContainsFunc(w.AllScopes, func(scope *drift.Scope) bool {
		if !scope.Matches(path) {
			return false
		}
		rows, _, err := w.Baseline(scope)
		if err != nil {
			return false
		}
		row, listed := rows.Row(path)
		return listed && row.Upstream.Exists()
	})
}
