package commits

import (
	"errors"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// History returns what answers a plan's questions about an upstream's past.
func History(side *workspace.Side) mirror.History { return planHistory{side} }

// Contradictions returns an open step for each copy that matches its row, and fails all the same for what single commits have done.
func Contradictions(side *workspace.Side, paths []drift.Path) ([]mirror.Step, error) {
	steps, err := mirror.Contradictions(side.Input, paths, History(side))
	if err != nil || side.Scope.Tags == "" || !side.IsTracked() {
		return steps, err
	}
	reverted, err := mirror.RevertedUnreleased(side.Input, paths, History(side))
	return append(steps, reverted...), err
}

type planHistory struct{ side *workspace.Side }

func (h planHistory) Noted() (picked, declined []mirror.Commit, err error) { return allNoted(h.side) }

func (h planHistory) Alone(ids []object.ID) (all []mirror.Commit, err error) {
	if !h.side.HasHistory() {
		return nil, nil
	}
	for _, id := range ids {
		commit, err := h.side.Source.Commit(id)
		alone := mirror.Commit{ID: id, After: commit.Snapshot, InPin: true}
		if err == nil {
			alone.Before, err = history.Before(h.side.Source, &commit)
		}
		if err == nil {
			all = append(all, alone)
		} else if !errors.Is(err, git.ErrNoRevision) {
			return nil, err
		}
	}
	return all, nil
}

func (h planHistory) BeforeDeletion(source string) (drift.Snapshot, error) {
	pin := h.side.Baseline.Pin()
	if _, err := h.side.Source.Commit(pin); errors.Is(err, git.ErrNoRevision) {
		return drift.Snapshot{}, nil
	}
	deletions, err := h.side.Log(history.Query{From: []object.ID{pin}, Paths: []string{source}, Limit: 1})
	if len(deletions) == 0 {
		return drift.Snapshot{}, err
	}
	if len(deletions[0].Parents) == 0 {
		return drift.Snapshot{}, nil
	}
	return history.Before(h.side.Source, deletions[0])
}

func (h planHistory) Picked(abbreviated, path string) (mirror.FileChange, error) {
	side := h.side
	if !side.HasHistory() {
		return mirror.FileChange{}, nil
	}
	ids, _, err := ResolvePicks(side, []string{abbreviated})
	if err != nil || len(ids) == 0 {
		return mirror.FileChange{}, err
	}
	all, err := Load(side, ids)
	if err != nil {
		return mirror.FileChange{}, err
	}
	if _, err := Locate(side, all); err != nil {
		return mirror.FileChange{}, err
	}
	c := &all[0]
	changes, err := history.Diff(c.Before, c.After)
	for _, change := range changes {
		for _, source := range []string{change.Path, change.OldPath()} {
			if slices.Contains(c.Copies[source], path) || slices.Contains(side.Scope.Places(source), path) {
				return mirror.FileChange{ID: c.ID, Subject: c.Subject, Source: source, Before: change.Before, After: change.After}, nil
			}
		}
	}
	return mirror.FileChange{}, err
}

func (h planHistory) Ahead(sources []string) (changes []mirror.FileChange, err error) {
	side := h.side
	if !side.HasHistory() || side.Baseline.TwoColumn() {
		return nil, nil
	}
	pin, tip := side.Baseline.Pin(), side.Commit
	if tip == pin {
		tracked, _, err := source.Tracked(side.Source, side.Scope)
		if err != nil || tracked.ID == pin {
			return nil, err
		}
		tip = tracked.ID
	}
	pinned, err := side.Source.Commit(pin)
	if errors.Is(err, git.ErrNoRevision) {
		return nil, nil
	}
	if err := side.Source.Reach(tip); err != nil {
		return nil, err
	}
	query := history.Query{From: []object.ID{tip}, Not: []object.ID{pin}, Paths: sources, Walk: history.FullHistory}
	earlier, err := h.underEarlierNames(query, pinned.Snapshot)
	if err != nil {
		return nil, err
	}
	changes, err = h.changes(query)
	return append(earlier, changes...), err
}

// underEarlierNames lists what happened to those files of a query that the pin lacks, before they got their present paths.
func (h planHistory) underEarlierNames(query history.Query, pinned drift.Snapshot) (changes []mirror.FileChange, err error) {
	query.Paths = slices.DeleteFunc(slices.Clone(query.Paths), func(source string) bool {
		file, err := pinned.File(source)
		return err != nil || file.Exists()
	})
	pasts, err := history.Files(h.side.Source, query, history.Bounds{Renames: mostRenames})
	for _, source := range query.Paths {
		for _, c := range slices.Backward(pasts[source]) {
			if c.Path != source && !c.Commit.IsMerge() {
				changes = append(changes, mirror.FileChange{ID: c.Commit.ID, Subject: c.Commit.Subject, Source: source, Before: c.Before, After: c.After})
			}
		}
	}
	return changes, err
}

func (h planHistory) Unreleased(sources []string) ([]mirror.FileChange, error) {
	side := h.side
	if !side.HasHistory() || side.Scope.Tags == "" {
		return nil, nil
	}
	tip, err := side.Source.Tip("HEAD")
	if errors.Is(err, git.ErrNoRevision) {
		return nil, nil
	}
	if err == nil {
		err = side.Source.Reach(tip.ID)
	}
	if err != nil {
		return nil, err
	}
	return h.changes(history.Query{From: []object.ID{tip.ID}, Not: []object.ID{side.Commit}, Paths: sources})
}

func (h planHistory) Behind(bases map[string]drift.File) ([]mirror.FileChange, error) {
	pin, err := h.side.ReadablePin()
	if err != nil || pin.IsZero() || !h.side.HasHistory() {
		return nil, err
	}
	if err := h.side.Source.Reach(pin); err != nil {
		return nil, err
	}
	changes, err := h.changes(history.Query{From: []object.ID{pin}, Paths: slices.Sorted(maps.Keys(bases))})
	start := map[string]int{}
	for i, change := range changes {
		if change.Before == bases[change.Source] {
			start[change.Source] = i
		}
	}
	var since []mirror.FileChange
	for i, change := range changes {
		if first, isFound := start[change.Source]; isFound && i >= first {
			change.InPin = true
			since = append(since, change)
		}
	}
	return since, err
}

// changes lists what the commits of a query do, but for merges, oldest first.
func (h planHistory) changes(query history.Query) (changes []mirror.FileChange, err error) {
	query.Order, query.Changes = history.Topological, true
	commits, err := h.side.Log(query)
	for _, r := range slices.Backward(commits) {
		for _, change := range r.Changes {
			if len(r.Parents) == 1 {
				changes = append(changes, mirror.FileChange{ID: r.ID, Subject: r.Subject, Source: change.Path, Before: change.Before, After: change.After})
			}
		}
	}
	return changes, err
}
