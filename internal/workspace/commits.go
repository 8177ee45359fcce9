package workspace

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// HasHistory reports whether the upstream has commits, and not only snapshots.
func (s *Side) HasHistory() bool {
	_, err := s.Source.History()
	return err == nil
}

// Log lists commits of the side's upstream.
func (s *Side) Log(query git.LogQuery) ([]git.LogEntry, error) {
	history, err := s.Source.History()
	if err != nil {
		return nil, err
	}
	return history.Log(query)
}

// IsAncestor reports whether an upstream commit is, or is in the history of, another.
func (s *Side) IsAncestor(ancestor, descendant object.ID) (bool, error) {
	history, err := s.Source.History()
	if err != nil {
		return false, err
	}
	return history.IsAncestor(ancestor, descendant)
}

// Commits lists upstream's commits after from, up to to, that touch our files, newest first.
// The Paths of each are our paths.
func (s *Side) Commits(from, to object.ID) ([]git.LogEntry, error) {
	if from == to || !s.HasHistory() {
		return nil, nil
	}
	commits, err := s.Log(git.LogQuery{From: []object.ID{to}, Not: []object.ID{from}, Paths: s.Folders(), ListPaths: true})
	return MapPaths(commits, func(source string) []string { return append(s.CopiesOf(source), s.Scope.OutputsOf(source)...) }), err
}

// MapPaths replaces each path of each commit, and drops the commits that are left with none.
func MapPaths(commits []git.LogEntry, replace func(path string) []string) []git.LogEntry {
	for i := range commits {
		var replaced []string
		for _, path := range commits[i].Paths {
			replaced = append(replaced, replace(path)...)
		}
		commits[i].Paths = replaced
	}
	return slices.DeleteFunc(commits, func(commit git.LogEntry) bool { return len(commit.Paths) == 0 })
}

// CopiesOf returns the downstream paths in scope that stand for an upstream path.
func (s *Side) CopiesOf(source string) (names []string) {
	for _, name := range s.Scope.Places(source) {
		if _, listed := s.Baseline.Row(name); listed || s.Admits(name, source) || s.holdsWithoutRow(name) {
			names = append(names, name)
		}
	}
	return names
}

// holdsWithoutRow reports a file that has come into an only_existing map by being copied there.
// One that cannot be looked at counts, so that whoever reads it next gets the error.
func (s *Side) holdsWithoutRow(name string) bool {
	if ours, err := s.Downstream.File(name); err != nil || !ours.Exists() {
		return err != nil
	}
	in := s.Input
	in.Only, in.All, in.AllowEmpty = name, true, true
	result, err := drift.Compare(in)
	return err != nil || slices.ContainsFunc(result.Paths, func(p drift.Path) bool { return p.InScope() })
}

// Waiting returns the paths whose upstream change is not carried: those that are behind or deferred.
func Waiting(result drift.Result) []drift.Path {
	return slices.DeleteFunc(slices.Clone(result.Paths), func(p drift.Path) bool { return !isWaiting(&p) })
}

func isWaiting(p *drift.Path) bool {
	switch {
	case !p.InScope(), p.Expected == p.Downstream:
		return false
	case p.Recorded().Kind == baseline.Deferred:
		return true
	}
	return p.Behind() && p.Severity == drift.Error
}

// NotCarried lists the commits behind the waiting paths, newest first. For a
// row that the pin has left behind, they go back to the row's own blob.
func (s *Side) NotCarried(waiting []drift.Path) ([]git.LogEntry, error) {
	if len(waiting) == 0 || !s.HasHistory() {
		return nil, nil
	}
	atPin, err := s.Source.Commit(s.Baseline.Pin())
	if err != nil {
		return nil, fmt.Errorf("the pin: %w", err)
	}
	places, bases := map[string][]string{}, map[string]drift.File{}
	var older []string
	outputs := map[string]bool{}
	for _, p := range waiting {
		if outputs[p.Name] = p.InScope() && !p.HasOriginal(); outputs[p.Name] {
			continue
		}
		places[p.Source] = append(places[p.Source], p.Name)
		base := p.Record().Base
		if pinned, err := atPin.File(p.Source); err != nil {
			return nil, err
		} else if pinned != base {
			bases[p.Source], older = base, append(older, p.Source)
		}
	}
	commits, err := s.Log(git.LogQuery{From: []object.ID{s.Commit}, Not: []object.ID{atPin.ID}, Paths: s.Folders(), ListPaths: true})
	if err == nil && len(older) > 0 {
		var earlier []git.LogEntry
		if earlier, err = s.Log(git.LogQuery{From: []object.ID{atPin.ID}, Paths: older, ListPaths: true}); err == nil {
			err = keepAfterBases(atPin.Snapshot, earlier, bases)
		}
		commits = append(commits, earlier...)
	}
	return MapPaths(commits, func(source string) []string {
		return append(slices.DeleteFunc(s.Scope.OutputsOf(source), func(name string) bool { return !outputs[name] }), places[source]...)
	}), err
}

// keepAfterBases strikes each path from the commit that made its base, and from all older ones.
func keepAfterBases(tree drift.Snapshot, commits []git.LogEntry, bases map[string]drift.File) (err error) {
	for i := range commits {
		tree.Root = commits[i].Tree
		commits[i].Paths = slices.DeleteFunc(commits[i].Paths, func(source string) bool {
			base, open := bases[source]
			if open && err == nil {
				var file drift.File
				if file, err = tree.File(source); file == base {
					delete(bases, source)
					return true
				}
			}
			return !open
		})
	}
	return err
}
