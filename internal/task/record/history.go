package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/workspace"
)

// How many of a file's latest upstream commits are looked at: a share of the budget, within two bounds.
const (
	commitBudget  = 5000
	fewestCommits = 20
	mostCommits   = 200
)

// mostRenames is how many of the commits that added the files are searched for their earlier names.
const mostRenames = 10

func findLosses(side *workspace.Side, edits []*edit) error {
	versions, err := latestChanges(side, edits)
	if err != nil || len(versions) == 0 {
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

// upstreamChange is what one commit did to one file. That of a release has no commit.
type upstreamChange struct {
	commit object.ID
	git.FileChange
}

// walk gathers the latest edits of files along the pin's first parents, through their renames.
type walk struct {
	side     *workspace.Side
	history  source.History
	most     int                         // Edits for each file.
	renames  int                         // Commits that may still be searched for renames.
	versions map[string][]upstreamChange // By upstream's path at the pin.
}

func latestChanges(side *workspace.Side, edits []*edit) (map[string][]upstreamChange, error) {
	history, err := side.Source.History()
	if errors.Is(err, source.ErrNoHistory) {
		return changesOfReleases(side, edits)
	} else if err != nil {
		return nil, err
	}
	if err := history.Reach(side.Commit); err != nil {
		return nil, err
	}
	w := walk{side, history, min(max(commitBudget/len(edits), fewestCommits), mostCommits), mostRenames, map[string][]upstreamChange{}}
	names := map[string]string{}
	for _, e := range edits {
		names[e.source] = e.source
	}
	return w.versions, w.from(side.Commit, names)
}

// changesOfReleases lets earlier archives stand in for a history.
func changesOfReleases(side *workspace.Side, edits []*edit) (map[string][]upstreamChange, error) {
	releases, versions := source.Predecessors(side.Source, side.Commit), map[string][]upstreamChange{}
	for _, e := range edits {
		after := e.row.Upstream
		for _, release := range releases {
			before, err := release.File(e.source)
			if err != nil {
				return nil, err
			}
			if before.IsRegular() && after.IsRegular() && before != after {
				versions[e.source] = append(versions[e.source], upstreamChange{FileChange: git.FileChange{Path: e.source, Before: before, After: after}})
				after = before
			}
		}
	}
	return versions, nil
}

// from walks back from a commit. Names holds each file's path at the pin, by its path there.
func (w *walk) from(tip object.ID, names map[string]string) error {
	steps, err := w.history.Line(tip, slices.Sorted(maps.Keys(names)))
	if err != nil {
		return err
	}
	for _, step := range slices.Backward(steps) {
		added := map[string]string{}
		for _, change := range step.Changes {
			name, wanted := names[change.Path]
			switch {
			case !wanted, len(w.versions[name]) >= w.most:
			case change.Before.IsRegular() && change.After.IsRegular():
				w.versions[name] = append(w.versions[name], upstreamChange{step.ID, change})
			case !change.Before.Exists():
				added[change.Path] = name
			}
		}
		if err := w.beyond(step, added); err != nil {
			return err
		}
	}
	return nil
}

// beyond goes on with those of a commit's new files that it has only renamed.
func (w *walk) beyond(step git.Step, added map[string]string) error {
	if len(added) == 0 || step.Parent.IsZero() || w.renames == 0 {
		return nil
	}
	w.renames--
	renames, parent, err := commits.Renames(w.side, step.ID)
	earlier := map[string]string{}
	for path, name := range added {
		if r, renamed := renames[path]; renamed && r.From.File.IsRegular() && r.To.File.IsRegular() {
			earlier[r.From.Source] = name
			w.versions[name] = append(w.versions[name], upstreamChange{step.ID, git.FileChange{Path: path, Before: r.From.File, After: r.To.File}})
		}
	}
	if err != nil || len(earlier) == 0 {
		return err
	}
	return w.from(parent, earlier)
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
		hunks, undone := undoing.Undoes(before, after)
		e.noteLoss(change, hunks, undone && change.Before.Blob != change.After.Blob)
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

// noteLoss keeps a change whose lines, or whose mode, the edit takes back.
func (e *edit) noteLoss(change upstreamChange, hunks []merge.Hunk, losesLines bool) {
	before, after := change.Before.Mode, change.After.Mode
	losesMode := before != after && e.old.Downstream.Mode == after && e.row.Downstream.Mode == before
	if losesMode {
		e.missing.Note = fmt.Sprintf("mode %s becomes %s", before, after)
	}
	if losesLines {
		for _, hunk := range hunks {
			e.missing.Hunks = append(e.missing.Hunks, hunk.Text)
		}
	}
	if losesLines || losesMode {
		e.lost = append(e.lost, change)
	}
}
