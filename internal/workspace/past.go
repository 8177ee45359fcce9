package workspace

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// earlierScopes yields an upstream's config, with its patch files, as our own commits had it, newest first.
// It reads the history only as far as it is asked, and remembers what it has read.
func (w *Workspace) earlierScopes(scope *drift.Scope) iter.Seq[*drift.Scope] {
	const most = 200
	versions := sync.OnceValue(func() (versions []func() *drift.Scope) {
		if w.Head.ID.IsZero() {
			return nil
		}
		paths := append(patchFolders([]*drift.Scope{scope}), drift.ConfigFile)
		// A history that cannot be read explains nothing, which leaves more to a person.
		commits, _ := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Paths: paths, Walk: history.FullHistory, Limit: most})
		for _, commit := range commits {
			versions = append(versions, sync.OnceValue(func() *drift.Scope { return w.scopeAt(commit.ID, scope) }))
		}
		return versions
	})
	return func(yield func(*drift.Scope) bool) {
		for _, version := range versions() {
			if earlier := version(); earlier != nil && !yield(earlier) {
				return
			}
		}
	}
}

// scopeAt returns an upstream as one of our commits had it, or nil.
func (w *Workspace) scopeAt(commit object.ID, scope *drift.Scope) *drift.Scope {
	then, err := w.At(commit)
	if err != nil {
		return nil
	}
	i := slices.IndexFunc(then.AllScopes, func(other *drift.Scope) bool { return other.Name == scope.Name || other.Baseline == scope.Baseline })
	if i < 0 {
		return nil
	}
	return then.AllScopes[i]
}

// scopeOfRow returns the [drift.Input.ScopeOfRow] of an upstream. It reads nothing until it is called.
func (w *Workspace) scopeOfRow(scope *drift.Scope) func(*baseline.Row) *drift.Scope {
	lastCommitted := sync.OnceValues(func() (*drift.Scope, *baseline.Baseline) {
		if w.Head.ID.IsZero() {
			return nil, nil
		}
		commits, _ := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Paths: []string{scope.Baseline}, Limit: 1})
		if len(commits) == 0 {
			return nil, nil
		}
		content, err := w.ReadFrom(w.Head.Snapshot, scope.Baseline)
		if err != nil {
			return nil, nil
		}
		rows, _ := baseline.Parse(scope.Baseline, content)
		return w.scopeAt(commits[0].ID, scope), rows
	})
	return func(row *baseline.Row) *drift.Scope {
		then, rows := lastCommitted()
		if rows == nil {
			return nil
		}
		if committed, _ := rows.Row(row.Path); committed != *row {
			return nil
		}
		return then
	}
}

// addPast gives a side what the rule needs of the two histories.
func (w *Workspace) addPast(side *Side) {
	side.Workspace, side.Earlier, side.ScopeOfRow = w, w.earlierScopes(side.Scope), w.scopeOfRow(side.Scope)
	if digest := side.Baseline.Transforms(); digest != "" && digest != side.Scope.Digest() {
		for earlier := range side.Earlier {
			if earlier.Digest() == digest {
				side.ScopeOfRows = earlier
				break
			}
		}
	}
	var mutex sync.Mutex
	known := map[[2]string]bool{}
	side.HasCommit = func(tip object.ID, abbreviated string) (has bool, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		key := [2]string{tip.String(), abbreviated}
		if has, isKnown := known[key]; isKnown {
			return has, nil
		}
		has, err = side.hasInHistory(tip, abbreviated)
		if err == nil {
			known[key] = has
		}
		return has, err
	}
}

func (s *Side) hasInHistory(tip object.ID, abbreviated string) (bool, error) {
	if s.Source.NeedCommits() != nil {
		return false, nil //nolint:nilerr // It has none.
	}
	if err := s.Source.Reach(tip); err != nil {
		return false, err
	}
	commit, err := s.Source.Resolve(abbreviated)
	if errors.Is(err, git.ErrNoRevision) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return s.Source.IsAncestor(commit.ID, tip)
}
