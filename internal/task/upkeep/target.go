package upkeep

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// This file lets a sync that is not committed keep its target. Without that, the
// command that settles a conflict would also take whatever upstream has now.

// resumable returns the syncs under way whose target a sync without --ref keeps.
// One that was interrupted has not moved the pin, so only its own command knows the target.
func (j *job) resumable() ([]*worktree.UnderWay, error) {
	if j.pick != nil || j.continues || j.Workspace.Ref != "" {
		return nil, nil
	}
	syncs, err := j.checkout.UnderWay(j.Workspace.Name)
	return slices.DeleteFunc(syncs, func(s *worktree.UnderWay) bool { return len(s.Command().Picks) > 0 || s.Interrupted() }), err
}

// takeBackOutdated undoes an interrupted sync that has written what the plan no longer gives, as when upstream has moved on since.
func (j *job) takeBackOutdated(d *draft) (bool, error) {
	if j.pick != nil || j.continues || j.DryRun {
		return false, nil
	}
	for _, u := range j.result.Upstreams {
		left, err := u.pending.Leftovers()
		if err != nil {
			return false, err
		}
		for _, change := range d.changes {
			if file := left[change.Path]; file == change.File || slices.Contains(change.Disposable, file) {
				delete(left, change.Path)
			}
		}
		if len(left) == 0 {
			continue
		}
		syncs, err := j.checkout.UnderWay(u.Scope.Name)
		if err != nil {
			return false, err
		}
		_, err = j.checkout.Abort(syncs)
		return true, err
	}
	return false, nil
}

// keepUpstream repeats the --upstream of the one sync that is under way.
func (j *job) keepUpstream(syncs []*worktree.UnderWay) {
	if len(syncs) == 1 && syncs[0].Command().Location != "" && j.Workspace.Upstream == "" {
		j.Workspace.Name, j.Workspace.Upstream = syncs[0].Name, syncs[0].Command().Location
	}
}

// keepTargets turns the sides of some syncs to their pins. Where a person only chooses sides in those, it drops the other upstreams.
func (j *job) keepTargets(sides []*workspace.Side, syncs []*worktree.UnderWay) (kept []*workspace.Side, err error) {
	choices := slices.Concat(j.Choices.Ours, j.Choices.Theirs)
	onlySettles := len(syncs) > 0 && len(choices) > 0
	for _, side := range sides {
		i := slices.IndexFunc(syncs, func(s *worktree.UnderWay) bool { return s.Name == side.Scope.Name })
		switch {
		case i >= 0:
			if err := j.keepTarget(side, syncs[i]); err != nil {
				return nil, j.w.About(side.Scope, err)
			}
		case onlySettles && !slices.ContainsFunc(choices, object.NewPlaces(side.Scope.Copies()).Overlap):
			continue
		}
		kept = append(kept, side)
	}
	if len(kept) == 0 {
		return sides, nil // The config no longer has the upstream of that sync.
	}
	if left := len(sides) - len(kept); left > 0 {
		j.result.Notes = append(j.result.Notes, fmt.Sprintf("The sync in progress keeps its target, and leaves out %s. Run driftgate sync once it is committed.", quote.Count(left, "other upstream")))
	}
	return kept, nil
}

func (j *job) keepTarget(side *workspace.Side, underWay *worktree.UnderWay) error {
	if side.Scope.SameRepository || side.Baseline.TwoColumn() || side.Commit == side.Baseline.Pin() {
		return nil
	}
	command := underWay.Command()
	settles := len(j.Choices.Ours)+len(j.Choices.Theirs) > 0
	commitsResolutions := j.Commit && underWay.HadConflicts()
	if !settles && !commitsResolutions && !command.NamesRef {
		return nil // The same sync again asks for what the branch has now, which may be a revert.
	}
	pin, err := workspace.PinOf(side.Source, side.Baseline)
	if err != nil {
		return fmt.Errorf("the target of the sync in progress: %w; name another with --ref, or undo it with driftgate sync --abort", err)
	}
	newest := cmp.Or(side.Ref, object.Short(side.Commit))
	if side.Input, err = side.On(pin); err != nil {
		return err
	}
	side.Ref = cmp.Or(command.Ref, side.Ref)
	j.result.Notes = append(j.result.Notes, fmt.Sprintf("The sync of %s in progress keeps its target, %s. Commit it before you go on to %s, or name that with --ref.",
		side.Scope.Name, object.Short(pin.ID), newest))
	return nil
}

// repeats reports whether the sync under way has planned the move to the side's commit before.
func repeats(side *workspace.Side, pending *worktree.Pending) bool {
	if pending == nil || side.Commit != side.Baseline.Pin() {
		return false
	}
	command := pending.Command()
	return command.Ref != "" && len(command.Picks) == 0 && pending.MovesPin()
}
