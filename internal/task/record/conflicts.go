package record

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// settling is what a record does for the conflicts of a sync or a pick, beyond their rows.
type settling struct {
	notes  *underway.Notes
	stages bool // The baselines are staged in any case.
	staged []object.Edit
	kept   []object.Edit // Staged baselines that must stay as they are.

	patches  []worktree.Change // The patch files that are rewritten from a copy.
	replaced []object.Edit     // The same, as they were.
}

// open returns the conflicts that wait for their rows.
func (s *settling) open(side *workspace.Side) map[string]*underway.Conflict {
	if sync := s.notes.Of(side.Scope.Name); sync != nil {
		return sync.Open(side.Baseline)
	}
	return nil
}

// resolved returns the named paths that are conflicts.
func (s *settling) resolved(side *workspace.Side, request *mirror.Request) map[string]mirror.Resolution {
	open, resolved := s.open(side), map[string]mirror.Resolution{}
	standIn := baseline.Reasons{baseline.ResolvedReason(side.Scope.Name, side.Baseline.Pin())}
	for _, path := range request.Paths {
		if open[path] == nil && !slices.Contains(side.Unmerged, path) {
			continue
		}
		conflict, row := cmp.Or(open[path], &underway.Conflict{}), side.Baseline.Record(path)
		resolution := mirror.Resolution{Reasons: request.Resolved[path].Reasons, Proposal: conflict.Proposal.File()}
		hasNoReason := len(row.AllReasons()) == 0 && request.Reason+request.AddReason == ""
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

// add settles each conflict whose new row covers the file on disk.
func (s *settling) add(w *workspace.Workspace, side *workspace.Side, plan *mirror.Plan, resolved map[string]mirror.Resolution) error {
	open := s.open(side)
	if len(resolved) == 0 && !slices.ContainsFunc(plan.Steps, func(step mirror.Step) bool { return open[step.Path] != nil }) {
		return nil
	}
	status, err := w.Status()
	if err != nil {
		return err
	}
	for path := range resolved {
		file, err := side.Downstream.File(path)
		if err != nil {
			return err
		}
		if row, _ := cmp.Or(plan.Baseline, side.Baseline).Row(path); row.Downstream == file {
			s.staged = append(s.staged, object.Edit{Path: path, File: file})
		}
	}
	sync := s.notes.Of(side.Scope.Name)
	for _, change := range status.Changes {
		if change.Path == side.Scope.Baseline && holdsOwnWork(w, change, sync) {
			s.kept = append(s.kept, object.Edit{Path: change.Path, File: change.Index})
		}
	}
	if sync != nil && plan.Baseline != nil {
		sync.AddRound(underway.Round{Before: side.Saved, After: plan.Baseline.Bytes(), IsRecord: true})
		return s.notes.Save()
	}
	return nil
}

// addPatches takes the plan's changes to patch files, and lets an abort undo them.
func (s *settling) addPatches(side *workspace.Side, plan *mirror.Plan) error {
	sync, isNoted := s.notes.Of(side.Scope.Name), false
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if !step.Writes {
			continue
		}
		change := worktree.Change{Edit: step.Edits()[0], Disposable: []object.File{step.Disposable}}
		s.replaced = append(s.replaced, object.Edit{Path: step.Path, File: step.Disposable})
		if sync != nil && sync.Copies[step.Path] != nil {
			c := sync.Copies[step.Path]
			c.Written, isNoted = append(c.Written, underway.Saved(step.File)), true
		}
		s.patches = append(s.patches, change)
	}
	if isNoted {
		return s.notes.Save()
	}
	return nil
}

// beginPatches returns a transaction that writes the patch files, and the store of their blobs.
func (s *settling) beginPatches(checkout *task.Checkout, w *workspace.Workspace, onDisk object.Snapshot) (*worktree.Transaction, object.Store, error) {
	transaction, err := checkout.Begin(w.Head, s.patches)
	if err != nil || len(s.patches) == 0 {
		return transaction, onDisk.Store, err
	}
	var edits []object.Edit
	for _, change := range s.patches {
		edits = append(edits, change.Edit)
	}
	status, statusErr := w.Status()
	after, err := onDisk.With(edits...)
	if err = cmp.Or(statusErr, err); err == nil {
		err = transaction.Guard(status, onDisk)
	}
	if err == nil {
		err = w.Repo.StoreBlobs(onDisk.Store, s.replaced)
	}
	return transaction, after.Store, err
}

// holdsOwnWork reports whether the index may be the only place that has a version of the baseline.
func holdsOwnWork(w *workspace.Workspace, change git.Change, sync *underway.Sync) bool {
	if !change.Unstaged || change.Unmerged || change.Index == change.Head {
		return false
	}
	return sync == nil || !slices.ContainsFunc(sync.Rounds, func(round underway.Round) bool {
		return w.Repo.Format.Sum("blob", round.After) == change.Index.Blob
	})
}

// write stages the baselines with the resolutions, so that a plain git commit has both.
func (s *settling) write(checkout *task.Checkout, w *workspace.Workspace, onDisk object.Snapshot, files []worktree.File) (notes []string, err error) {
	if len(s.staged)+len(s.patches) == 0 && !s.stages {
		return nil, checkout.Write(files...)
	}
	transaction, source, err := s.beginPatches(checkout, w, onDisk)
	if err != nil {
		return nil, err
	}
	if err := transaction.Write(worktree.Batch{Source: source, Baselines: files, Index: slices.Concat(s.staged, s.kept)}); err != nil {
		return nil, err
	}
	if _, err := checkout.Rerere(nil); err != nil {
		notes = append(notes, "git rerere has not learned the resolution: "+err.Error()+".")
	}
	return notes, nil
}
