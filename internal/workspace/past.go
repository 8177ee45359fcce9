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

// ownCommits returns the newest of our own commits that a query asks for.
func (w *Workspace) ownCommits(query history.Query) []*history.Commit {
	if w.Head.ID.IsZero() {
		return nil
	}
	query.From, query.Limit = []object.ID{w.Head.ID}, 200
	commits, _ := w.Repo.Log(query) // A history that cannot be read explains nothing.
	return commits
}

// earlierScopes yields an upstream's config, with its patch files, as our own commits had it, newest first.
// It reads the history only as far as it is asked, and remembers what it has read.
func (w *Workspace) earlierScopes(scope *drift.Scope) iter.Seq[*drift.Scope] {
	versions := sync.OnceValue(func() (versions []func() *drift.Scope) {
		paths := append(patchFolders([]*drift.Scope{scope}), drift.ConfigFile)
		for _, commit := range w.ownCommits(history.Query{Paths: paths, Walk: history.FullHistory}) {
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

// scopeOfRow returns the [drift.Input.ScopeOfRow] of an upstream. It reads the baseline's history only as far as it is asked.
func (w *Workspace) scopeOfRow(scope *drift.Scope) func(*baseline.Row) *drift.Scope {
	type version struct {
		rows  func() *baseline.Baseline
		scope func() *drift.Scope
	}
	versions := sync.OnceValue(func() (versions []version) {
		for _, commit := range w.ownCommits(history.Query{Paths: []string{scope.Baseline}}) {
			rows := func() (rows *baseline.Baseline) {
				if content, err := w.ReadFrom(commit.Snapshot, scope.Baseline); err == nil {
					rows, _ = baseline.Parse(scope.Baseline, content)
				}
				return rows
			}
			versions = append(versions, version{sync.OnceValue(rows), sync.OnceValue(func() *drift.Scope { return w.scopeAt(commit.ID, scope) })})
		}
		return versions
	})
	return func(row *baseline.Row) *drift.Scope {
		written := func() *drift.Scope { return nil }
		for _, v := range versions() {
			if v.rows() == nil {
				break
			}
			if then, _ := v.rows().Row(row.Path); then != *row {
				break
			}
			written = v.scope
		}
		return written()
	}
}

// addPast gives a side what the rule needs of our history and upstream's: earlier configs, and which picks upstream has.
func (w *Workspace) addPast(side *Side) {
	side.Workspace = w
	side.Earlier, side.ScopeOfRow = w.earlierScopes(side.Scope), w.scopeOfRow(side.Scope)
	if digest := side.Baseline.Transforms(); digest != "" && digest != side.Scope.Digest() {
		for earlier := range side.Earlier {
			if earlier.Digest() == digest {
				side.ScopeOfRows = earlier
				break
			}
		}
	}
	side.TransformsPredate = side.Baseline.Transforms() != side.Scope.Digest() && w.transformsPredate(side)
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

// transformsPredate reports whether we committed today's transforms before upstream made the side's commit.
func (w *Workspace) transformsPredate(side *Side) bool {
	theirs, err := side.Source.Log(history.Query{From: []object.ID{side.Commit}, Walk: history.NoWalk})
	if err != nil || len(theirs) == 0 {
		return false
	}
	for _, ours := range w.ownCommits(history.Query{Paths: []string{drift.ConfigFile}}) {
		if then := w.scopeAt(ours.ID, side.Scope); then == nil || then.Digest() != side.Scope.Digest() {
			break
		}
		if ours.Date.Before(theirs[0].Date) {
			return true
		}
	}
	return false
}

func (s *Side) hasInHistory(tip object.ID, abbreviated string) (bool, error) {
	if !s.HasHistory() {
		return false, nil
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
