package commits

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// How many of a file's latest upstream commits are looked at: a share of the budget, within two bounds.
const (
	commitBudget  = 5000
	fewestCommits = 20
	mostCommits   = 200
)

// mostRenames is how many of the commits that added the files are searched for their earlier names.
const mostRenames = 10

// edit is a copy that a plan records anew, and the upstream commits that it had and has no more.
type edit struct {
	mirror.Edit
	synced  []history.Change // What our own commits did to the copy, where upstream's past may be gone.
	lost    []history.Change
	missing threeway.Delta
}

func (h planHistory) Undone(all []mirror.Edit) (lost []mirror.Lost, err error) {
	edits := make([]*edit, len(all))
	for i := range all {
		edits[i] = &edit{Edit: all[i]}
	}
	if err := findLosses(h.side, edits); err != nil {
		return nil, err
	}
	for _, e := range edits {
		for _, change := range e.lost {
			lost = append(lost, mirror.Lost{Path: e.New.Path, Commit: commitOf(change), Source: change.Path, Delta: e.missing})
			e.missing = threeway.Delta{} // It is that of all its commits.
		}
	}
	return lost, nil
}

func findLosses(side *workspace.Side, edits []*edit) error {
	versions, err := latestChanges(side, edits)
	if err != nil {
		return err
	}
	if !side.HasHistory() && !side.Scope.SameRepository {
		if err := addOurCommits(side, edits); err != nil {
			return err
		}
	} else if len(versions) == 0 {
		return nil
	}
	pinned, err := side.Source.Commit(side.Commit)
	if err != nil {
		return err
	}
	in := side.Input
	in.Upstream = pinned.Snapshot
	in.Upstream.Store = object.Either(in.Upstream.Store, in.Downstream.Store)
	in.Downstream.Store = object.Either(in.Downstream.Store, pinned.Store)
	var wanted []object.File
	for _, changes := range versions {
		for _, change := range changes {
			wanted = append(wanted, change.Before, change.After)
		}
	}
	if err := object.Prefetch(in.Upstream, wanted); err != nil {
		return err
	}
	return parallel.Each(len(edits), func(i int) error { return edits[i].findLost(&in, versions[edits[i].Source]) })
}

// latestChanges returns the latest edits of each file along the pin's first parents, by upstream's path at the pin.
func latestChanges(side *workspace.Side, edits []*edit) (map[string][]history.Change, error) {
	if err := side.Source.Reach(side.Commit); err != nil {
		return nil, err
	}
	if side.Source.IsShallow() {
		return nil, fmt.Errorf("it is a shallow clone; run git fetch --unshallow in %s", side.Source)
	}
	query := history.Query{From: []object.ID{side.Commit}, Walk: history.FirstParents, StandIns: history.TaggedReleases | history.PinnedReleases | history.OwnCommits}
	for _, e := range edits {
		query.Paths = append(query.Paths, e.Source)
	}
	slices.Sort(query.Paths)
	query.Paths = slices.Compact(query.Paths)
	most := min(max(commitBudget/len(edits), fewestCommits), mostCommits)
	pasts, err := history.Files(side.Source, query, history.Bounds{Renames: mostRenames, Changes: most})
	for path, past := range pasts {
		pasts[path] = slices.DeleteFunc(past, func(change history.Change) bool { return !change.Before.IsRegular() || !change.After.IsRegular() })
	}
	maps.DeleteFunc(pasts, func(_ string, past []history.Change) bool { return len(past) == 0 })
	return pasts, err
}

// addOurCommits gives each edit the changes that our own commits made to its copy. Earlier releases may be gone, but those show what they brought.
func addOurCommits(side *workspace.Side, edits []*edit) error {
	w := side.Workspace
	if w.Head.ID.IsZero() {
		return nil
	}
	query := history.Query{From: []object.ID{w.Head.ID}, Walk: history.FirstParents}
	for _, e := range edits {
		query.Paths = append(query.Paths, e.New.Path)
	}
	pasts, err := history.Files(w.Repo, query, history.Bounds{Changes: fewestCommits})
	for _, e := range edits {
		for _, change := range pasts[e.New.Path] {
			if change.Before.IsRegular() && change.After.IsRegular() {
				change.Commit, change.Path = &history.Commit{StandIn: true}, e.Source
				e.synced = append(e.synced, change)
			}
		}
	}
	return err
}

// commitOf returns the zero ID for a release's change, which nobody can decline.
func commitOf(change history.Change) object.ID {
	if change.Commit.StandIn {
		return object.ID{}
	}
	return change.Commit.ID
}

func (e *edit) findLost(in *drift.Input, changes []history.Change) error {
	undoing, err := e.undoing(in)
	if errors.Is(err, object.ErrTooLarge) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		err := e.checkChange(in, undoing, change)
		if err != nil && !errors.Is(err, object.ErrTooLarge) {
			return err
		}
	}
	if len(e.lost) > 0 {
		return nil
	}
	for _, change := range e.synced {
		texts, _ := object.Texts(in.Ours(e.New.Path, change.Before), in.Ours(e.New.Path, change.After)) // What cannot be read shows nothing.
		if texts != nil {
			hunks, undone := undoing.Undoes(texts[0], texts[1])
			e.noteLoss(change, hunks, undone)
		}
	}
	return nil
}

// undoing compares the copy that was recorded with the one that is there now.
func (e *edit) undoing(in *drift.Input) (*evidence.Undoing, error) {
	recorded, err := in.Downstream.Content(e.Old.Ours)
	if errors.Is(err, object.ErrMissing) || !e.Old.Ours.Exists() {
		recorded, err = in.ExpectedContent(e.New.Path, e.Old.Upstream()) // That copy was omitted or never committed, but its row claims upstream's file.
	}
	if err != nil {
		return nil, err
	}
	copied, err := in.Downstream.Content(e.New.Ours)
	if err != nil {
		return nil, err
	}
	carried, err := in.ExpectedContent(e.New.Path, carriedBy(e.New))
	if err != nil {
		return nil, err
	}
	// A copy that has lost our transforms too must be compared as they would leave it.
	if rewritten := in.Scope.Transform(e.New.Path, copied); evidence.Distance(rewritten, carried) < evidence.Distance(copied, carried) {
		copied = rewritten
	}
	return evidence.NewUndoing(recorded, copied, carried), nil
}

func (e *edit) checkChange(in *drift.Input, undoing *evidence.Undoing, change history.Change) error {
	before, err := in.ExpectedContent(e.New.Path, change.Before)
	if err != nil {
		return err
	}
	after, err := in.ExpectedContent(e.New.Path, change.After)
	if err != nil {
		return err
	}
	hunks, undone := undoing.Undoes(before, after)
	e.noteLoss(change, hunks, undone && change.Before.Blob != change.After.Blob)
	return nil
}

// carriedBy returns the version of upstream's file that a record says our copy has.
func carriedBy(record baseline.Record) drift.File {
	if record.Base.IsRegular() {
		return record.Base
	}
	return record.Upstream()
}

// noteLoss keeps a change whose lines, or whose mode, the edit takes back.
func (e *edit) noteLoss(change history.Change, hunks []merge.Hunk, losesLines bool) {
	before, after := change.Before.Mode, change.After.Mode
	losesMode := before != after && e.Old.Ours.Mode == after && e.New.Ours.Mode == before
	if losesMode {
		e.missing.Note = fmt.Sprintf("mode %s becomes %s", before, after)
	}
	if losesLines {
		e.missing.AddHunks(hunks)
	}
	if losesLines || losesMode {
		e.lost = append(e.lost, change)
	}
}
