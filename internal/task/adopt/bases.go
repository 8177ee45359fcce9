package adopt

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/workspace"
)

// leaveSideBranch moves the recorded bases back to where the old pin's branch began, if the new pin is there or earlier.
// What only that branch has is then a patch of ours. As part of a base, the next sync would take it out unasked.
func leaveSideBranch(query *origin.Query) error {
	side := query.Side
	if query.Pin.IsZero() || len(query.Recorded) == 0 {
		return nil
	}
	old, err := workspace.PinOf(side.Source, side.Baseline)
	if errors.Is(err, git.ErrNoRevision) {
		return nil
	} else if err != nil {
		return err
	}
	fork, err := forkAfter(side, old.ID, query.Pin)
	if err != nil || fork.ID.IsZero() {
		return err
	}
	for _, p := range query.Files {
		pinned, err := old.File(p.Source)
		if base, isRecorded := query.Recorded[p.Name]; isRecorded && err == nil && base == pinned {
			query.Recorded[p.Name], err = fork.File(p.Source)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// forkAfter returns the commit at which a branch leaves the tracked ref, or none if that does not contain since.
func forkAfter(side *workspace.Side, branch, since object.ID) (none history.Commit, err error) {
	fork, err := side.Source.MergeBase(branch, side.Commit)
	if err != nil || fork.IsZero() {
		return none, err
	}
	if contains, err := side.Source.IsAncestor(since, fork); err != nil || !contains {
		return none, err
	}
	return side.Source.Commit(fork)
}

// forgetNamesakes takes a deleted file for no copy's base if the copy is more like one that the pin has.
// The copy then counts as renamed. Tied to its namesake, it would get no fix, and pass every audit.
func forgetNamesakes(side *workspace.Side, found *origin.Origin) error {
	if len(found.Bases) == 0 {
		return nil
	}
	in, err := side.At(found.ID)
	if err != nil {
		return err
	}
	in.All, in.AllowEmpty = true, true
	result, err := drift.Compare(in)
	if err != nil {
		return err
	}
	var orphans, deleted, unheld []rename.End
	for _, p := range slices.Concat(result.Paths, result.Unlisted) {
		switch base := found.Bases[p.Name]; {
		case p.State() == drift.DownstreamOnly && base.Exists():
			orphans = append(orphans, rename.End{Name: p.Name, Source: p.Source, File: p.Downstream})
			deleted = append(deleted, rename.End{Name: p.Name, Source: p.Source, File: base})
		case p.Upstream.Exists() && !p.Downstream.Exists():
			unheld = append(unheld, rename.End{Name: p.Name, Source: p.Source, File: p.Upstream})
		}
	}
	files := in.Downstream
	files.Store = object.Either(files.Store, in.Upstream.Store)
	// The deleted files come first, so that they win a tie: upstream itself may have renamed them.
	pairs, err := rename.Similar(files, orphans, slices.Concat(deleted, rename.Plausible(orphans, unheld)))
	for orphan, original := range pairs {
		if original >= len(deleted) {
			delete(found.Bases, orphans[orphan].Name)
		}
	}
	return err
}
