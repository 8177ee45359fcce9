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

func (h planHistory) Former(edits []mirror.Edit) (former []string, err error) {
	side := h.side
	var paths, deleted []string
	for _, edit := range edits {
		if edit.New.Ours.Exists() {
			paths = append(paths, edit.New.Path)
		} else {
			deleted = append(deleted, edit.New.Path)
		}
	}
	former, err = lateComers(side, deleted)
	if err != nil || len(paths) == 0 {
		return former, err
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit mirror.Edit) bool { return !edit.New.Ours.Exists() })
	ours, err := ourVersions(side, paths)
	if err != nil {
		return nil, err
	}
	theirs, err := theirVersions(side, edits)
	if err != nil {
		return append(former, paths...), nil //nolint:nilerr // Nothing shows that any of them is new work.
	}
	for _, edit := range edits {
		versions := ours[edit.New.Path]
		// What came after the recorded copy is the edit itself. If that was never committed, only the last version is.
		end := max(0, len(versions)-1)
		for i, version := range versions {
			if version.Blob == edit.Old.Ours.Blob {
				end = i
			}
		}
		isCopy := func(version drift.File) bool { return version.Blob == edit.New.Ours.Blob }
		wasUpstreams := !edit.New.Base.Exists() && edit.Old.IsVacant() && len(theirs[edit.Source]) > 0
		isOldCopy := edit.Old.Ours.Blob != edit.New.Ours.Blob && slices.ContainsFunc(slices.Concat(versions[:end], theirs[edit.Source]), isCopy)
		if wasUpstreams || isOldCopy {
			former = append(former, edit.New.Path)
		}
	}
	return former, nil
}

// lateComers returns those of some deleted copies that the rest of their folder once did without, as before the sync which added them.
func lateComers(side *workspace.Side, deleted []string) (late []string, err error) {
	w := side.Workspace
	if len(deleted) == 0 || w.Head.ID.IsZero() {
		return nil, nil
	}
	pasts, err := history.Files(w.Repo, history.Query{From: []object.ID{w.Head.ID}, Paths: deleted, Walk: history.FirstParents}, history.Bounds{})
	if err != nil {
		return nil, err
	}
	for _, path := range deleted {
		past := pasts[path]
		if len(past) == 0 {
			continue
		}
		before, err := history.Before(w.Repo, past[len(past)-1].Commit)
		if err != nil {
			return nil, err
		}
		rest := object.Parent(path)
		for ; rest != ""; rest = object.Parent(rest) {
			if left, err := side.Downstream.Entry(rest); err != nil || left.Exists() {
				break
			}
		}
		folder, folderErr := before.Entry(rest)
		rows, rowsErr := before.File(side.Scope.Baseline)
		if err := errors.Join(folderErr, rowsErr); err != nil {
			return nil, err
		}
		if folder.Exists() && rows.Exists() {
			late = append(late, path)
		}
	}
	return late, nil
}

// ourVersions returns what our commits have had at some paths, oldest first.
func ourVersions(side *workspace.Side, paths []string) (map[string][]drift.File, error) {
	w := side.Workspace
	if w.Head.ID.IsZero() {
		return map[string][]drift.File{}, nil
	}
	return versionsIn(w.Repo, w.Head.ID, paths)
}

// theirVersions returns what upstream has had at the originals of some edits, oldest first.
// It leaves out those where it cannot have had our copy.
func theirVersions(side *workspace.Side, edits []mirror.Edit) (map[string][]drift.File, error) {
	if err := side.Source.Reach(side.Commit); err != nil {
		return nil, err
	}
	var sources []string
	for _, edit := range edits {
		if edit.Old.IsVacant() || side.Source.MayHold(edit.New.Ours.Blob) {
			sources = append(sources, edit.Source)
		}
	}
	switch {
	case len(sources) == 0:
		return map[string][]drift.File{}, nil
	case side.Scope.SameRepository:
		return ourVersions(side, sources)
	}
	return versionsIn(side.Source, side.Commit, sources)
}

func versionsIn(past history.History, tip object.ID, paths []string) (map[string][]drift.File, error) {
	query := history.Query{From: []object.ID{tip}, Paths: paths, Walk: history.FirstParents, StandIns: history.TaggedReleases | history.PinnedReleases}
	pasts, err := history.Files(past, query, history.Bounds{})
	versions := map[string][]drift.File{}
	for path, changes := range pasts {
		for _, change := range slices.Backward(changes) {
			versions[path] = append(versions[path], change.After)
		}
	}
	return versions, err
}
