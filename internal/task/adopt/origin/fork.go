package origin

import (
	"fmt"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// mergeBase returns the newest commit that the downstream shares with the tracked ref, or the zero ID.
func (s *search) mergeBase() (newest object.ID, err error) {
	if s.Head.IsZero() {
		return newest, nil
	}
	shared, err := s.Downstream.NewestShared(s.Head, s.Side.Upstream.Store.Has)
	if err != nil {
		return newest, err
	}
	// Upstream's repository may hold a commit that the tracked ref does not reach.
	for _, commit := range shared {
		base, err := s.history.MergeBase(s.Side.Commit, commit)
		if err != nil {
			return newest, err
		}
		if newest, err = s.newerOf(newest, base); err != nil {
			return newest, err
		}
	}
	return newest, nil
}

// newerOf returns the second commit if it descends from the first, and otherwise the first. Either may be zero.
func (s *search) newerOf(first, second object.ID) (object.ID, error) {
	switch {
	case first.IsZero():
		return second, nil
	case second.IsZero():
		return first, nil
	}
	descends, err := s.history.IsAncestor(first, second)
	if descends {
		return second, err
	}
	return first, err
}

// fromMergeBase returns the merge base, unless the fork has since copied a later commit without
// merging it. That needs more matching files, since a patched one is only a guess.
func (s *search) fromMergeBase(base object.ID) (*Origin, error) {
	shared, err := s.atMergeBase(base)
	if err != nil || base == s.Side.Commit {
		return shared, err
	}
	l, err := s.locatedLine()
	if err != nil || len(l.commits) == 0 {
		return shared, err
	}
	// Two projects that grew from one template share its history, which has next to none of the copied files.
	if known := len(l.tracks) - len(l.unrelated()); 2*shared.Shared < known {
		found, _, err := s.bestOn(l)
		if err != nil || found.Shared > 2*shared.Shared {
			return found, err
		}
	}
	if l.matchesAt(l.likeliest()) <= shared.matches() {
		return shared, nil
	}
	later, _, err := s.bestOn(l)
	if err != nil || later.matches() <= shared.matches() {
		return shared, err
	}
	if descends, err := s.history.IsAncestor(base, later.ID); err != nil || !descends {
		return shared, err
	}
	return later, nil
}

func (s *search) atMergeBase(base object.ID) (*Origin, error) {
	own, err := s.Downstream.Log(history.Query{From: []object.ID{s.Head}, Not: []object.ID{base}, Walk: history.FirstParents})
	if err != nil {
		return nil, err
	}
	// There is no such commit where our history has a root of its own.
	branchedAt, err := s.Downstream.Resolve(fmt.Sprintf("%s~%d", s.Head, len(own)))
	s.onceHeldPin = err == nil && branchedAt.ID == base
	defer func() { s.onceHeldPin = false }()
	return s.at(base, MergeBase)
}

func (o *Origin) matches() int { return o.Equal + o.Alike }

func (l *line) matchesAt(commit int) (count int) {
	for _, t := range l.tracks {
		count += t.matchCount(t.versions[t.at(commit)].File)
	}
	return count
}
