package record

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// resolutions returns the named paths that are conflicts, with the reasons that their rows get unasked.
func resolutions(side *workspace.Side, pending *worktree.Pending, request *mirror.Request) map[string]mirror.Resolution {
	open, resolved := pending.Conflicts(), map[string]mirror.Resolution{}
	standIn := baseline.Reasons{baseline.ResolvedReason(side.Scope.Name, side.Baseline.Pin())}
	for _, path := range request.Paths {
		if open[path] == nil && !slices.Contains(side.Unmerged, path) {
			continue
		}
		conflict := cmp.Or(open[path], &worktree.Conflict{})
		resolution := mirror.Resolution{Reasons: request.Resolved[path].Reasons, Proposal: conflict.Proposal}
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

// writes is all that a record changes: beside the baselines, patch files, and the index where it settles conflicts.
type writes struct {
	baselines []worktree.File
	patches   []worktree.Change
	replaced  []object.Edit // The patch files as they were.
	resolved  []object.Edit // The resolutions, to be staged.
	kept      []object.Edit // Staged baselines that must stay as they are.
}

// add takes one upstream's plan. If that settles a conflict, an abort of its sync is to undo it too.
func (all *writes) add(side *workspace.Side, pending *worktree.Pending, plan *mirror.Plan, resolved map[string]mirror.Resolution) error {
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
func (all *writes) write(checkout *task.Checkout, w *workspace.Workspace, onDisk object.Snapshot, stage bool) (notes []string, err error) {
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
