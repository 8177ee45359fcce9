package record

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/upstream"
	"github.com/driftgate/driftgate/internal/workspace"
)

// How many of a file's latest upstream commits are looked at: a share of the budget, within two bounds.
const (
	commitBudget  = 5000
	fewestCommits = 20
	mostCommits   = 200
)

func findLosses(side *workspace.Side, edits []*edit) error {
	history, err := side.Source.History()
	if err != nil {
		return err
	}
	if err := history.Reach(side.Commit); err != nil {
		return err
	}
	versions, err := latestChanges(history, side.Commit, edits)
	if err != nil {
		return err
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
	return parallel.Each(len(edits), func(i int) error { return edits[i].findLost(&in, versions[edits[i].source]) })
}

// upstreamChange is what one commit did to one file.
type upstreamChange struct {
	commit object.ID
	gitrepo.FileChange
}

// latestChanges returns the latest edits of each file along the pin's first parents, by upstream path.
func latestChanges(history upstream.History, pin object.ID, edits []*edit) (map[string][]upstreamChange, error) {
	versions := map[string][]upstreamChange{}
	for _, e := range edits {
		versions[e.source] = nil
	}
	steps, err := history.Line(pin, slices.Sorted(maps.Keys(versions)))
	most := min(max(commitBudget/len(edits), fewestCommits), mostCommits)
	for _, step := range slices.Backward(steps) {
		for _, change := range step.Changes {
			known, wanted := versions[change.Path]
			if wanted && len(known) < most && change.Before.IsRegular() && change.After.IsRegular() {
				versions[change.Path] = append(known, upstreamChange{step.ID, change})
			}
		}
	}
	return versions, err
}

func (e *edit) findLost(in *drift.Input, changes []upstreamChange) error {
	recorded, err := in.Downstream.Content(e.old.Downstream)
	if errors.Is(err, object.ErrMissing) || !e.old.Downstream.Exists() {
		recorded, err = in.ExpectedContent(e.row.Path, e.old.Upstream) // That copy was omitted or never committed, but its row claims upstream's file.
	}
	copied, copyErr := in.Downstream.Content(e.row.Downstream)
	carried, carriedErr := e.carried(in)
	if err = cmp.Or(err, copyErr, carriedErr); errors.Is(err, object.ErrTooLarge) {
		return nil
	} else if err != nil {
		return err
	}
	undoing := evidence.NewUndoing(recorded, copied, carried)
	for _, change := range changes {
		before, beforeErr := in.ExpectedContent(e.row.Path, change.Before)
		after, afterErr := in.ExpectedContent(e.row.Path, change.After)
		if err := cmp.Or(beforeErr, afterErr); errors.Is(err, object.ErrTooLarge) {
			continue
		} else if err != nil {
			return err
		}
		if hunks, undone := undoing.Undoes(before, after); undone {
			e.lost = append(e.lost, change.commit)
			for _, hunk := range hunks {
				e.missing.Hunks = append(e.missing.Hunks, hunk.Text)
			}
		}
	}
	return nil
}

// carried returns the version of upstream's file that the new row says our copy has.
func (e *edit) carried(in *drift.Input) ([]byte, error) {
	if e.row.Kind == baseline.Deferred && e.row.Deferral.Base.IsRegular() {
		return in.ExpectedContent(e.row.Path, e.row.Deferral.Base)
	}
	return in.ExpectedContent(e.row.Path, e.row.Upstream)
}
