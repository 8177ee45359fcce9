package sync

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// changesOf returns what a plan does to the working tree and the index.
func changesOf(plan *mirror.Plan) (changes []worktree.Change) {
	for i := range plan.Steps {
		changes = append(changes, changesOfStep(&plan.Steps[i])...)
	}
	return changes
}

func changesOfStep(step *mirror.Step) (changes []worktree.Change) {
	edits := step.Edits()
	if step.Sides != nil && !step.Writes {
		edits = []object.Edit{step.Sides.Ours.Edit(step.Path)} // The file stays, and the index changes.
	}
	for _, edit := range edits {
		change := worktree.Change{Edit: edit, Conflicted: step.Action == mirror.Conflict && edit.File.Exists()}
		if step.Disposable.Exists() {
			change.Disposable = []object.File{step.Disposable}
		}
		if sides := step.Sides; sides != nil && edit.Path == step.Path {
			change.Conflicted = step.Open
			change.Sides = &worktree.Sides{sides.Base.Edit(step.Path), sides.Ours.Edit(step.Path), sides.Theirs.Edit(step.Path)}
			if !step.Open {
				change.Disposable = append(change.Disposable, sides.Ours.File, sides.Theirs.File)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// unmergedAfter returns the paths that the index has as conflicts once the plan is carried out.
func (u *Upstream) unmergedAfter() []string {
	paths := slices.Clone(u.Unmerged)
	for i := range u.Plan.Steps {
		step := &u.Plan.Steps[i]
		if step.Sides != nil {
			paths = slices.DeleteFunc(paths, func(path string) bool { return path == step.Path })
		}
		if step.Sides != nil && step.Open {
			paths = append(paths, step.Path)
		}
	}
	return paths
}

// HasUnmerged reports whether conflicts wait in git's index.
func (r *Result) HasUnmerged() bool {
	return slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return len(u.unmergedAfter()) > 0 })
}

// offerToRerere lets git put in the resolutions that it remembers. They stay unmerged, like proposals.
func (r *run) offerToRerere() {
	var paths []string
	for _, change := range r.changes {
		if change.Conflicted && change.Sides != nil {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return
	}
	resolved, err := r.checkout.Rerere(paths)
	if err != nil {
		r.Notes = append(r.Notes, "git rerere did not run: "+err.Error()+".")
	}
	if len(resolved) > 0 {
		r.Notes = append(r.Notes, "git rerere has put an earlier resolution in place of the markers; check it with git diff: "+quote.List(resolved)+".")
	}
}
