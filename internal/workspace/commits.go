package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
)

// HasHistory reports whether the upstream has commits, and not only snapshots.
func (s *Side) HasHistory() bool { return s.Source.NeedCommits() == nil }

// Log lists commits of the side's upstream.
func (s *Side) Log(query history.Query) ([]*history.Commit, error) { return s.Source.Log(query) }

// LogOurs lists the commits that change something below the maps, or a file of ours that upstream has moved from or to there.
func (s *Side) LogOurs(query history.Query) ([]*history.Commit, error) {
	pin, err := s.ReadablePin()
	if err != nil {
		return nil, err
	}
	query.Paths = s.Folders()
	return history.LogThroughMoves(s.Source, query, history.Copies{Pin: pin, IsHeld: s.holds, IsMapped: s.follows})
}

// ReadablePin returns the zero ID if there is no pin, or upstream has lost it.
func (s *Side) ReadablePin() (object.ID, error) {
	if s.Baseline.Pin().IsZero() {
		return object.ID{}, nil
	}
	pin, err := s.Source.Commit(s.Baseline.Pin())
	if errors.Is(err, git.ErrNoRevision) {
		return object.ID{}, nil
	}
	return pin.ID, err
}

// JudgeMove says what the pin would lose by going from another version to the side's own.
func (s *Side) JudgeMove(from object.ID, release baseline.Archive) (source.MoveVerdict, error) {
	return s.Source.JudgeMove(s.moveFrom(from, release))
}

func (s *Side) moveFrom(from object.ID, release baseline.Archive) source.Move {
	to := history.Commit{ID: s.Commit, Snapshot: s.Upstream}
	return source.Move{From: from, FromRelease: release, To: to, Folders: s.Folders(), InScope: s.follows}
}

// follows reports whether an upstream path is in scope. Under only_existing, a copy counts even without a row.
func (s *Side) follows(path string) bool {
	return len(s.CopiesOf(path))+len(s.Scope.OutputsOf(path)) > 0 || s.holds(path)
}

// holds reports whether we have a file where the maps put an upstream path.
func (s *Side) holds(path string) bool {
	return slices.ContainsFunc(s.Scope.Places(path), func(name string) bool {
		ours, err := s.Downstream.File(name)
		return err != nil || ours.Exists()
	})
}

// Commits lists upstream's commits after from, up to to, that touch our files, newest first.
// Their changes are under our paths.
func (s *Side) Commits(from, to object.ID) ([]*history.Commit, error) {
	if from == to {
		return nil, nil
	}
	then, folders := s.before(from), s.Folders()
	if then != s {
		folders = slices.Concat(folders, then.Folders())
	}
	commits, err := s.Log(history.Query{From: []object.ID{to}, Not: []object.ID{from}, Paths: folders, Changes: true})
	return history.MapPaths(commits, func(source string) []string {
		names := s.CopiesOf(source)
		if len(names) == 0 && then != s {
			names = then.CopiesOf(source)
		}
		return append(names, s.Scope.OutputsOf(source)...)
	}), err
}

// before returns the side with the maps that fit an earlier commit. They are others once a map has followed a folder that upstream moved.
func (s *Side) before(id object.ID) *Side {
	commit, err := s.Source.Commit(id)
	fits := func(scope *drift.Scope) bool {
		return !slices.ContainsFunc(scope.Maps, func(m drift.Map) bool {
			entry, err := commit.Entry(m.From)
			return m.From != "" && err == nil && !entry.Exists()
		})
	}
	if err != nil || s.Earlier == nil || fits(s.Scope) {
		return s
	}
	for scope := range s.Earlier {
		if fits(scope) {
			then := *s
			then.Scope = scope
			return &then
		}
	}
	return s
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
func (s *Side) NotCarried(waiting []drift.Path) ([]*history.Commit, error) {
	if len(waiting) == 0 || !s.HasHistory() {
		return nil, nil
	}
	ahead, err := s.Ahead()
	if err != nil {
		return nil, err
	}
	return s.NotCarriedAmong(ahead, waiting)
}

// Ahead is [Side.LogOurs] of the commits after the pin. It lists none if upstream has lost the pin.
func (s *Side) Ahead() ([]*history.Commit, error) {
	pin, err := s.ReadablePin()
	if err != nil || pin.IsZero() || pin == s.Commit {
		return nil, err
	}
	return s.LogOurs(history.Query{From: []object.ID{s.Commit}, Not: []object.ID{pin}})
}

// NotCarriedAmong is [Side.NotCarried] for a caller that has [Side.Ahead] already. It edits those commits.
func (s *Side) NotCarriedAmong(commits []*history.Commit, waiting []drift.Path) ([]*history.Commit, error) {
	if len(waiting) == 0 {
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
		if p.InScope() && !p.HasOriginal() {
			outputs[p.Name] = true
			continue
		}
		places[p.Source] = append(places[p.Source], p.Name)
		base := p.Record().Base
		pinned, err := atPin.File(p.Source)
		if err != nil {
			return nil, err
		}
		if pinned != base {
			bases[p.Source] = base
			older = append(older, p.Source)
		}
	}
	if len(older) > 0 {
		earlier, err := s.Log(history.Query{From: []object.ID{atPin.ID}, Paths: older, Changes: true})
		if err != nil {
			return nil, err
		}
		keepAfterBases(earlier, bases)
		commits = append(commits, earlier...)
	}
	return history.MapPaths(commits, func(source string) []string {
		return append(slices.DeleteFunc(s.Scope.OutputsOf(source), func(name string) bool { return !outputs[name] }), places[source]...)
	}), nil
}

// keepAfterBases strikes each path from the commit that made its base, and from all older ones.
func keepAfterBases(commits []*history.Commit, bases map[string]drift.File) {
	for _, commit := range commits {
		commit.Changes = slices.DeleteFunc(commit.Changes, func(change history.Change) bool {
			base, isOpen := bases[change.Path]
			if isOpen && change.After == base {
				delete(bases, change.Path)
				return true
			}
			return !isOpen
		})
	}
}
