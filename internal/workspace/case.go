package workspace

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// warnOfCaseTwins explains a copy that looks edited because the checkout wrote another file over it.
func (w *Workspace) warnOfCaseTwins(scope *drift.Scope, worktree object.Snapshot, changes []git.Change, rows *baseline.Baseline) {
	if !w.Repo.IgnoresCase {
		return
	}
	var paths []string
	for _, change := range changes {
		if _, hasRow := rows.Row(change.Path); hasRow && change.Unstaged {
			paths = append(paths, change.Path)
		}
	}
	twins, _ := object.CaseTwins(worktree, paths) // The comparison reads the same trees, and reports their errors.
	for _, path := range paths {
		if twins[path] != "" && w.isFirstWarning("case "+path) {
			w.warn(scope, w.warning().Str("paths", quote.LogLine(quote.Path(path)+" and "+quote.Path(twins[path]))),
				"two names differ only in case, and this disk holds them as one file; do not record that, but check with --staged, or exclude or rename one")
		}
	}
}
