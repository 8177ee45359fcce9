package upkeep

import (
	"errors"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep/branches"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Refresh brings the baselines up to date after a person has carried upstream's
// changes by hand. A row advances only with proof, and no other file is written.
// A baseline that a git merge has left in conflict is merged first.
func Refresh(checkout *task.Checkout, options workspace.Options, allowRewind, acceptLicence bool) (*Result, error) {
	options.AcceptOtherBytes = allowRewind
	w, err := openForRefresh(checkout, options)
	if err != nil {
		return nil, err
	}
	merged, err := branches.Resolve(checkout, w)
	if err != nil {
		return nil, err
	}
	result, err := refresh(checkout, w, allowRewind, acceptLicence)
	if err = errors.Join(err, branches.Stage(w.Repo, merged)); err != nil {
		return nil, err
	}
	result.Merged = merged
	return result, nil
}

// openForRefresh stays at the pins while a sync has unmerged files, or two branches are merged.
// Neither carries anything newer of upstream's, so a newer pin would only turn it red.
func openForRefresh(checkout *task.Checkout, options workspace.Options) (*workspace.Workspace, error) {
	options.History = true
	w, err := checkout.Workspace(options)
	if err != nil {
		return nil, err
	}
	if options.PreferPin, err = branches.AgreeOnPins(w); err != nil {
		return nil, err
	}
	syncs, _ := checkout.UnderWay(options.Name) // It fails on a baseline that is still to be merged.
	options.PreferPin = options.PreferPin || slices.ContainsFunc(syncs, hasUnmerged)
	if !options.PreferPin {
		return w, nil
	}
	return checkout.Workspace(options)
}

func hasUnmerged(s *worktree.UnderWay) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Conflicts())), func(path string) bool { return s.State(path).Unmerged })
}

func refresh(checkout *task.Checkout, w *workspace.Workspace, allowRewind, acceptLicence bool) (*Result, error) {
	sides, err := w.LoadAll()
	if err != nil {
		return nil, err
	}
	result := &Result{}
	var plans []task.Planned
	var files []worktree.File
	for _, side := range sides {
		u := &Upstream{Planned: Planned{Side: side}}
		if u.Plan, err = planRefresh(side, allowRewind); err != nil {
			return nil, err
		}
		u.Versions = u.versionsBetween(side.Baseline.Pin(), side.Commit)
		result.Upstreams = append(result.Upstreams, u)
		plans = append(plans, task.Planned{Input: side.Input, Plan: &u.Plan})
		files = append(files, task.BaselineFile(side, &u.Plan)...)
	}
	verdicts, _, err := task.JudgePlans(plans)
	if err != nil {
		return nil, err
	}
	// No copy changes, so a refresh needs no more than a verdict, and red will do.
	if _, err := gate.Conclude(w.Label, verdicts); err != nil {
		return nil, err
	}
	for i, u := range result.Upstreams {
		u.Gate = verdicts[i]
	}
	if result.stopAtNewLicence(acceptLicence) {
		return result, nil
	}
	result.Written = len(files) > 0
	return result, checkout.Write(files...)
}

func planRefresh(side *workspace.Side, allowRewind bool) (mirror.Plan, error) {
	move, notes, err := planMove(side, allowRewind)
	if err != nil {
		return mirror.Plan{}, err
	}
	plan, err := mirror.Refresh(side.Input, move)
	plan.Notes = append(notes, plan.Notes...)
	return plan, err
}
