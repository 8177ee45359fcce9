package upkeep

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// RecordRequest says what to record. Its paths are as the user typed them; none stands for all.
type RecordRequest struct {
	Workspace workspace.Options
	mirror.Request
	Stage bool // Stage the baselines too.
}

// Recorded is what was recorded, and what was passed over.
type Recorded struct {
	mirror.Plan      // The steps of every upstream.
	Written     bool // A baseline has changed.
}

// Record compares with each upstream's pin, so that it can accept no change that nobody saw.
// It writes all baselines or none.
func Record(checkout *task.Checkout, request RecordRequest) (result Recorded, err error) {
	request.Workspace.Pinned = true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	sides, err := request.resolve(w)
	if err != nil {
		return result, err
	}
	var all recordWrites
	var patchEdits task.PatchEdits
	for _, side := range sides {
		pending, err := checkout.Pending(w, side)
		if err != nil {
			return Recorded{}, err
		}
		ofSide := request.Request
		ofSide.Resolved, ofSide.History = resolutions(side, pending, &request.Request), commits.History(side)
		plan, err := mirror.Record(side.Input, ofSide)
		if err != nil {
			return result, err
		}
		patchEdits.Add(side.Scope, &plan)
		if err := all.add(side, pending, &plan, ofSide.Resolved); err != nil {
			return result, err
		}
		result.Steps, result.Notes = append(result.Steps, plan.Steps...), append(result.Notes, plan.Notes...)
	}
	if err := patchEdits.RefuseRivals(); err != nil {
		return Recorded{}, err
	}
	all.patches = patchEdits.Mark(all.patches)
	result.Written = len(all.baselines)+len(all.patches) > 0
	notes, err := all.write(checkout, w, sides[0].Downstream, request.Stage)
	result.Notes = append(result.Notes, notes...)
	return result, err
}

// resolve turns the request's paths into downstream paths, and returns the sides that it is for.
func (r *RecordRequest) resolve(w *workspace.Workspace) ([]*workspace.Side, error) {
	if len(r.Paths) == 0 {
		r.Paths = []string{""}
		return w.LoadAll()
	}
	selected, err := w.Select(r.Paths)
	r.Paths = selected.Named
	if err != nil || !r.Forget {
		return selected.Sides, err
	}
	// A row may be left in one baseline while another upstream owns its path, and only that row is to be forgotten.
	var stale []*workspace.Side
	for i, paths := range selected.Paths {
		if slices.ContainsFunc(paths, func(p drift.Path) bool { return !p.InScope() }) {
			stale = append(stale, selected.Sides[i])
		}
	}
	if len(stale) > 0 {
		return stale, nil
	}
	return selected.Sides, nil
}

// resolutions returns the named paths that are conflicts, with the reasons that their rows get unasked.
func resolutions(side *workspace.Side, pending *worktree.Pending, request *mirror.Request) map[string]mirror.Resolution {
	open, resolved := pending.Conflicts(), map[string]mirror.Resolution{}
	standIn := baseline.Reasons{baseline.ResolvedReason(side.Scope.Name, side.Baseline.Pin())}
	for _, path := range request.Paths {
		if open[path] == nil && !slices.Contains(side.Unmerged, path) {
			continue
		}
		conflict := cmp.Or(open[path], &worktree.Conflict{})
		resolution := mirror.Resolution{Reasons: request.Resolved[path].Reasons, Proposal: conflict.Proposal, Against: conflict.Against}
		hasNoReason := len(side.Baseline.Record(path).AllReasons()) == 0 && request.Reason+request.AddReason == ""
		switch {
		case conflict.Reason == "" && conflict.ProposesOurs():
			resolution.Reasons = standIn // No edit will show that a person has decided.
		case resolution.Reasons != nil:
		case conflict.Reason != "":
			resolution.Reasons = baseline.ParseReasons(conflict.Reason)
		case side.Scope.AllowsEdits() && hasNoReason:
			resolution.Reasons = standIn // The row has needed none so far, and may need one for what its resolution leaves out.
		}
		resolved[path] = resolution
	}
	return resolved
}

// recordWrites is all that a record changes: beside the baselines, patch files, and the index where it settles conflicts.
type recordWrites struct {
	baselines []worktree.File
	patches   []worktree.Change
	replaced  []object.Edit // The patch files as they were.
	resolved  []object.Edit // The resolutions, to be staged.
	kept      []object.Edit // Staged baselines that must stay as they are.
}

// add takes one upstream's plan. If that settles a conflict, an abort of its sync is to undo it too.
func (all *recordWrites) add(side *workspace.Side, pending *worktree.Pending, plan *mirror.Plan, resolved map[string]mirror.Resolution) error {
	var round worktree.Round
	for _, file := range task.BaselineFile(side, plan) {
		all.baselines, round.Baseline = append(all.baselines, file), file.Content
	}
	open, settles := pending.Conflicts(), len(resolved) > 0
	for i := range plan.Steps {
		step := &plan.Steps[i]
		settles = settles || open[step.Path] != nil
		if step.Writes {
			round.Changes = append(round.Changes, worktree.Change{Edit: step.Edits()[0], Disposable: []object.File{step.Disposable}})
			all.replaced = append(all.replaced, object.Edit{Path: step.Path, File: step.Disposable})
		}
	}
	all.patches = append(all.patches, round.Changes...)
	if !settles {
		return nil
	}
	for path := range resolved {
		file, err := side.Downstream.File(path)
		if err != nil {
			return err
		}
		if cmp.Or(plan.Baseline, side.Baseline).Record(path).Ours == file {
			all.resolved = append(all.resolved, object.Edit{Path: path, File: file})
		}
	}
	if staged, isOnlyThere := pending.OnlyStagedBaseline(); isOnlyThere {
		all.kept = append(all.kept, staged)
	}
	if round.Baseline == nil && len(round.Changes) == 0 {
		return nil
	}
	return pending.NoteRecord(round)
}

// write stages the baselines with the resolutions and the patches, so that a plain git commit has both.
// Without those, it stages nothing unless asked. OnDisk is the working tree.
func (all *recordWrites) write(checkout *task.Checkout, w *workspace.Workspace, onDisk object.Snapshot, stage bool) (notes []string, err error) {
	if len(all.resolved)+len(all.patches) == 0 && !stage {
		return nil, checkout.Write(all.baselines...)
	}
	transaction, err := checkout.Begin(w.Head, all.patches)
	if err != nil {
		return nil, err
	}
	status, err := w.Status()
	if err != nil {
		return nil, err
	}
	if err := transaction.Guard(status, onDisk); err != nil {
		return nil, err
	}
	if err := w.Repo.StoreBlobs(onDisk.Store, all.replaced); err != nil {
		return nil, err
	}
	after, err := onDisk.With(transaction.Edits()...)
	if err != nil {
		return nil, err
	}
	if err := transaction.Write(worktree.Batch{Source: after.Store, Baselines: all.baselines, Index: slices.Concat(all.resolved, all.kept)}); err != nil {
		return nil, err
	}
	if _, err := checkout.Rerere(nil); err != nil {
		notes = append(notes, "git rerere has not learned the resolution: "+err.Error()+".")
	}
	return notes, nil
}

// PassedOver returns the steps by which a record of some folders would leave an edit red, since it is accepted only by name.
func PassedOver(side *workspace.Side, folders []string) ([]mirror.Step, error) {
	plan, err := mirror.Record(side.Input, mirror.Request{Paths: folders, AddReason: "Any reason.", History: commits.History(side)})
	return plan.Open(), err
}
