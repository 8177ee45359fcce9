package sync

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// assisted makes a planner's conflicts what the config asks for.
func assisted(w *workspace.Workspace, scope *drift.Scope, plain planner) planner {
	return func(in drift.Input) (mirror.Plan, error) {
		plan, err := plain(in)
		mayHaveConflict := slices.ContainsFunc(plan.Steps, func(step mirror.Step) bool { return step.Action == mirror.Conflict || step.Disposable.Exists() })
		switch {
		case err != nil:
			return plan, err
		case scope.AssistsConflicts():
			style := ""
			if mayHaveConflict {
				style, err = w.Repo.ConflictStyle()
			}
			return plan, cmp.Or(err, plan.Assist(style))
		case slices.ContainsFunc(plan.Steps, func(step mirror.Step) bool { return step.Action == mirror.Conflict && step.Writes }):
			plan.Notes = append(plan.Notes, `With conflicts = "assisted" in `+drift.ConfigFile+", git's own tools work on conflicts, and the mechanical ones get a proposal.")
		}
		return plan, nil
	}
}

// changesOf returns what a plan does to the working tree and the index.
func changesOf(plan *mirror.Plan) (changes []apply.Change) {
	for i := range plan.Steps {
		changes = append(changes, changesOfStep(&plan.Steps[i])...)
	}
	return changes
}

func changesOfStep(step *mirror.Step) (changes []apply.Change) {
	edits := step.Edits()
	if step.Sides != nil && !step.Writes {
		edits = []object.Edit{sideAt(step.Path, step.Sides.Ours)} // The file stays, and the index changes.
	}
	for _, edit := range edits {
		change := apply.Change{Edit: edit, Conflicted: step.Action == mirror.Conflict && edit.File.Exists()}
		if step.Disposable.Exists() {
			change.Disposable = []object.File{step.Disposable}
		}
		if sides := step.Sides; sides != nil && edit.Path == step.Path {
			change.Conflicted = step.Open
			change.Sides = &apply.Sides{sideAt(step.Path, sides.Base), sideAt(step.Path, sides.Ours), sideAt(step.Path, sides.Theirs)}
			if !step.Open {
				change.Disposable = append(change.Disposable, sides.Ours.File, sides.Theirs.File)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func sideAt(path string, side mirror.Version) object.Edit {
	return object.Edit{Path: path, File: side.File, Content: side.Content}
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
