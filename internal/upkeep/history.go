// Package upkeep gives the planners of package mirror what they need from
// history, and answers the questions that only history can.
package upkeep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// ErrRewind marks a target whose history does not hold the pin.
var ErrRewind = errors.New("pass --allow-rewind")

// Move checks that the pin may go to the side's commit, and says what a person should know of that.
func Move(side *workspace.Side, allowRewind bool) (move mirror.Move, notes []string, err error) {
	if err := workspace.NeedPin(side.Scope, side.Baseline); err != nil {
		return move, nil, err
	}
	pin := side.Baseline.Pin()
	move.Rewind = allowRewind
	var problem string
	switch atPin, err := side.Source.Commit(pin); {
	case errors.Is(err, gitrepo.ErrNoRevision):
		problem = fmt.Sprintf("the pin is gone, so nothing shows that %s contains it (%s)", object.Short(side.Commit), err)
	case err != nil:
		return move, nil, err
	default:
		move.Pinned = atPin.Snapshot
		move.BeforeDeletion = func(source string) (drift.Snapshot, error) { return beforeDeletion(side.Source.Repo(), pin, source) }
		if problem, err = rewindProblem(side, pin); err != nil {
			return move, nil, err
		}
	}
	if problem != "" && side.Source.Repo().IsShallow() {
		problem += " (the upstream is a shallow clone; git fetch --unshallow there may show otherwise)"
	}
	switch {
	case problem == "":
		return move, nil, nil
	case allowRewind:
		return move, []string{"As --allow-rewind permits, " + problem + "."}, nil
	}
	return move, nil, fmt.Errorf("%s; choose a --ref that contains the pin, or %w to move it anyway", problem, ErrRewind)
}

func beforeDeletion(repo *gitrepo.Repo, pin object.ID, source string) (drift.Snapshot, error) {
	deletions, err := repo.Log(gitrepo.LogQuery{From: []object.ID{pin}, Paths: []string{source}, Limit: 1})
	if len(deletions) == 0 {
		return drift.Snapshot{}, err
	}
	parent, err := repo.Resolve(deletions[0].ID.String() + "^")
	if errors.Is(err, gitrepo.ErrNoRevision) {
		err = nil
	}
	return parent.Snapshot, err
}

func rewindProblem(side *workspace.Side, pin object.ID) (string, error) {
	repo := side.Source.Repo()
	if contained, err := repo.IsAncestor(pin, side.Commit); err != nil || contained {
		return "", err
	}
	dropped, err := repo.Log(gitrepo.LogQuery{From: []object.ID{pin}, Not: []object.ID{side.Commit}})
	if err != nil {
		return "", err
	}
	const most = 30
	var list []string
	for _, commit := range dropped[:min(len(dropped), most)] {
		list = append(list, object.Short(commit.ID)+" "+quote.Always(commit.Subject))
	}
	if len(dropped) > most {
		list = append(list, fmt.Sprintf("and %d more", len(dropped)-most))
	}
	return fmt.Sprintf("the pin %s is not an ancestor of %s, and moving it drops what only the pin has: %s",
		object.Short(pin), object.Short(side.Commit), strings.Join(list, ", ")), nil
}

// Commits lists upstream's commits after from, up to the side's, that touch our files, newest first.
// The Paths of each are our paths.
func Commits(side *workspace.Side, from object.ID) ([]gitrepo.LogEntry, error) {
	if from == side.Commit {
		return nil, nil
	}
	commits, err := side.Source.Repo().Log(gitrepo.LogQuery{From: []object.ID{side.Commit}, Not: []object.ID{from}, Paths: side.Folders(), ListPaths: true})
	return touching(commits, func(source string) []string { return placesOf(side, source) }), err
}

// touching renames the commits' paths, and drops the commits that are left with none.
func touching(commits []gitrepo.LogEntry, places func(source string) []string) []gitrepo.LogEntry {
	for i := range commits {
		var names []string
		for _, source := range commits[i].Paths {
			names = append(names, places(source)...)
		}
		commits[i].Paths = names
	}
	return slices.DeleteFunc(commits, func(commit gitrepo.LogEntry) bool { return len(commit.Paths) == 0 })
}

func placesOf(side *workspace.Side, source string) (names []string) {
	for _, m := range side.Scope.Maps {
		rest, below := object.Below(source, m.From)
		name := object.Join(m.To, rest)
		if !below || slices.Contains(names, name) {
			continue
		}
		if _, listed := side.Baseline.Row(name); listed && side.Scope.Matches(name) || side.Scope.Admits(name, source) {
			names = append(names, name)
		}
	}
	return names
}

// Waiting returns the paths whose upstream change is not carried: those that are behind or deferred.
func Waiting(result drift.Result) []drift.Path {
	return slices.DeleteFunc(slices.Clone(result.Paths), func(p drift.Path) bool {
		return !p.InScope() || p.Expected == p.Downstream || (!p.Behind() || p.Severity != drift.Error) && p.Recorded().Kind != baseline.Deferred
	})
}

// NotCarried lists the commits behind the waiting paths, newest first. For a
// row that the pin has left behind, they go back to the row's own blob.
func NotCarried(side *workspace.Side, waiting []drift.Path) ([]gitrepo.LogEntry, error) {
	if len(waiting) == 0 {
		return nil, nil
	}
	atPin, err := side.Source.Commit(side.Baseline.Pin())
	if err != nil {
		return nil, fmt.Errorf("the pin: %w", err)
	}
	places, bases := map[string][]string{}, map[string]drift.File{}
	var older []string
	for _, p := range waiting {
		places[p.Source] = append(places[p.Source], p.Name)
		base := p.Recorded().Upstream
		if p.Recorded().Kind == baseline.Deferred {
			base = p.Row.Deferral.Base
		}
		if pinned, err := atPin.File(p.Source); err != nil {
			return nil, err
		} else if pinned != base {
			bases[p.Source], older = base, append(older, p.Source)
		}
	}
	repo := side.Source.Repo()
	commits, err := repo.Log(gitrepo.LogQuery{From: []object.ID{side.Commit}, Not: []object.ID{atPin.ID}, Paths: side.Folders(), ListPaths: true})
	if err == nil && len(older) > 0 {
		var earlier []gitrepo.LogEntry
		if earlier, err = repo.Log(gitrepo.LogQuery{From: []object.ID{atPin.ID}, Paths: older, ListPaths: true}); err == nil {
			err = keepAfterBases(atPin.Snapshot, earlier, bases)
		}
		commits = append(commits, earlier...)
	}
	return touching(commits, func(source string) []string { return places[source] }), err
}

// keepAfterBases strikes each path from the commit that made its base, and from all older ones.
func keepAfterBases(tree drift.Snapshot, commits []gitrepo.LogEntry, bases map[string]drift.File) (err error) {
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
