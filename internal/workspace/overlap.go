package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
)

// Overlapping loads as much of the other upstreams as decides who owns a file.
func (w *Workspace) Overlapping(scope *drift.Scope) (map[string]drift.Rival, error) {
	baselines, trees := scope.Rivals()
	overlapping := map[string]drift.Rival{}
	for _, other := range w.AllScopes {
		if !slices.Contains(baselines, other.Name) {
			continue
		}
		loaded, err := w.overlapping(other, slices.Contains(trees, other.Name))
		if err != nil {
			return nil, fmt.Errorf("upstream %q shares files with %q: %w", other.Name, scope.Name, err)
		}
		overlapping[other.Name] = loaded
	}
	return overlapping, nil
}

func (w *Workspace) overlapping(scope *drift.Scope, needsTree bool) (loaded drift.Rival, err error) {
	loaded.Baseline, _, err = w.Baseline(scope)
	if errors.Is(err, ErrNoBaseline) {
		err = nil // It is being adopted, and has no rows to claim anything with.
	}
	if err != nil || !needsTree {
		return loaded, err
	}
	src, err := w.Source(scope)
	if err != nil {
		return loaded, err
	}
	var commit history.Commit
	if loaded.Baseline == nil {
		commit, _, err = source.Tracked(src, scope)
	} else {
		commit, _, err = w.target(src, scope, func() (*baseline.Baseline, error) { return loaded.Baseline, nil })
	}
	loaded.Upstream, loaded.Commit = commit.Snapshot, commit.ID
	loaded.HasCommit = func(tip, id object.ID) bool {
		if src.NeedCommits() != nil || src.Reach(tip) != nil {
			return false
		}
		has, _ := src.IsAncestor(id, tip) // It may be a commit of another repository.
		return has
	}
	return loaded, err
}
