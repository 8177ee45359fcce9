// Package origin finds the upstream commit that a copy was taken from.
// Pinning upstream's tip instead would hide every change that was never carried.
package origin

import (
	"slices"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/upstream"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Method is how commits were compared with the copy.
type Method string

// The methods, each tried only if those before it match nothing.
const (
	Exact      Method = "match exactly"
	Normalised Method = "match after transforms and without headers"
	Lines      Method = "are nearest by shared lines"
)

// Origin is the commit that a copy most likely came from.
type Origin struct {
	gitrepo.LogEntry
	Method     Method
	Matched    int // Of Shared; not meaningful for Lines.
	Shared     int // The files that both the commit and the downstream hold.
	SideBranch bool
	Ties       []gitrepo.LogEntry // Other commits that match as well, newest first.
}

type candidate struct {
	gitrepo.LogEntry
	score
}

// Find looks through the history of the side's commit. The files are the
// downstream's that are in scope, last changed at the given time. It returns nil if upstream never had any of them.
func Find(side *workspace.Side, files []drift.Path, lastChange time.Time) (*Origin, error) {
	if len(files) == 0 {
		return nil, nil //nolint:nilnil // As documented.
	}
	history, err := side.Source.History()
	if err != nil {
		return nil, err
	}
	mainline, err := history.Log(gitrepo.LogQuery{From: []object.ID{side.Commit}, Paths: side.Folders(), FirstParent: true})
	if err != nil {
		return nil, err
	}
	var best []candidate
	var s *scorer
	for _, method := range []Method{Exact, Normalised, Lines} {
		if method == Exact && len(side.Scope.Transforms) > 0 {
			continue
		}
		s = newScorer(side, files, method)
		if best, err = s.best(mainline, true); err != nil {
			return nil, err
		}
		if len(best) == 0 {
			return nil, nil //nolint:nilnil // As documented.
		}
		if best[0].points > 0 {
			break
		}
	}
	found := choose(best, lastChange, s.method)
	if s.method == Lines || found.Matched >= s.mostPossible(history, files) {
		return found, nil
	}
	// On a tie, a side branch can hide changes, so it wins only with strictly more matches.
	aside, err := s.bestAside(history, best[len(best)-1].Date)
	if err == nil && len(aside) > 0 && aside[0].points > best[0].points {
		found = choose(aside, lastChange, s.method)
		found.SideBranch = true
	}
	return found, err
}

// mostPossible bounds the matches: a blob that upstream's repository does not hold is in none of its commits.
func (s *scorer) mostPossible(history upstream.History, files []drift.Path) (most int) {
	for _, p := range files {
		if s.method != Exact || p.Downstream.Mode == object.Submodule || history.MayHold(p.Downstream.Blob) {
			most++
		}
	}
	return most
}

// bestAside looks through all branches and tags, from two years before the mainline's best.
func (s *scorer) bestAside(history upstream.History, around time.Time) ([]candidate, error) {
	tips, err := history.Everything()
	if err != nil {
		return nil, err
	}
	commits, err := history.Log(gitrepo.LogQuery{From: append(tips, s.side.Commit), Paths: s.side.Folders(),
		FullHistory: true, Since: around.AddDate(-2, 0, 0)})
	if err != nil {
		return nil, err
	}
	return s.best(commits, false)
}

// best returns the commits with the most points, newest first. Of commits that
// hold the same versions of our files, only the one that made them so counts.
func (s *scorer) best(commits []gitrepo.LogEntry, linear bool) ([]candidate, error) {
	scores, err := s.scoreAll(commits)
	var best []candidate
	seen := map[uint64]bool{}
	for i, score := range slices.Backward(scores) {
		repeats := linear && i+1 < len(scores) && scores[i+1].state == score.state || !linear && seen[score.state]
		if seen[score.state] = true; repeats || score.shared == 0 {
			continue
		}
		if len(best) > 0 && score.points > best[0].points {
			best = nil
		}
		if len(best) == 0 || score.points == best[0].points {
			best = append(best, candidate{commits[i], score})
		}
	}
	slices.Reverse(best)
	return best, err
}

// choose takes the newest commit that existed when the copy last changed, or else the oldest.
func choose(best []candidate, lastChange time.Time, method Method) *Origin {
	chosen := slices.IndexFunc(best, func(c candidate) bool { return !c.Date.After(lastChange) })
	if chosen < 0 {
		chosen = len(best) - 1
	}
	found := &Origin{LogEntry: best[chosen].LogEntry, Method: method, Matched: best[chosen].points, Shared: best[chosen].shared}
	for i, c := range best {
		if i != chosen {
			found.Ties = append(found.Ties, c.LogEntry)
		}
	}
	return found
}
