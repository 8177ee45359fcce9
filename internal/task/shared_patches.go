package task

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// PatchEdits is what the plans of several upstreams do to patch files. Each plan is made
// from the files as they are, and knows of no other upstream that reads them.
type PatchEdits []patchEdit

type patchEdit struct {
	object.Edit
	by *drift.Scope
}

// Add takes those of one upstream's plan.
func (all *PatchEdits) Add(scope *drift.Scope, plan *mirror.Plan) {
	own := scope.Patches().OwnFiles()
	for i := range plan.Steps {
		if step := &plan.Steps[i]; step.Writes && slices.Contains(own, step.Path) {
			*all = append(*all, patchEdit{step.Edits()[0], scope})
		}
	}
}

// RefuseRivals is for two plans that give one file different texts.
func (all PatchEdits) RefuseRivals() error {
	for i, first := range all {
		for _, second := range all[i+1:] {
			if first.Path == second.Path && first.File != second.File {
				return fmt.Errorf("%s and %s both have to rewrite %s, so nothing was written; run this for one upstream at a time, first with --name %s",
					first.by.Name, second.by.Name, quote.Path(first.Path), quote.LogArgument(first.by.Name))
			}
		}
	}
	return nil
}

// RefuseTheft is for an edit of a section that another upstream applies too, and still needs as it is.
// Its next sync would take that for our wish, and take the change out of its copy.
func (all PatchEdits) RefuseTheft(scopes []*drift.Scope) error {
	for _, edit := range all {
		for _, other := range scopes {
			agrees := func(e patchEdit) bool { return e.by.Name == other.Name && e.Path == edit.Path && e.File == edit.File }
			if slices.ContainsFunc(all, agrees) {
				continue
			}
			// Patches that cannot be read give no copy, and that upstream's own verdict says so.
			if read, err := other.WithPatches(edit.by.Patches().Tree); err == nil && read.Patches().IsChangedBy(edit.Edit) {
				return fmt.Errorf("%s has to change a part of %s that %s applies too, so nothing was written; sync both to the same version at once, or give each its own copy of the patch",
					edit.by.Name, quote.Path(edit.Path), other.Name)
			}
		}
	}
	return nil
}

// Mark tells the transaction which of some changes are to patch files, and leaves one for a file that several plans rewrite alike.
func (all PatchEdits) Mark(changes []worktree.Change) []worktree.Change {
	if len(all) == 0 {
		return changes
	}
	var marked []worktree.Change
	seen := map[string]bool{}
	for _, change := range changes {
		change.IsPatch = slices.ContainsFunc(all, func(edit patchEdit) bool { return edit.Path == change.Path })
		if !change.IsPatch || !seen[change.Path] {
			marked = append(marked, change)
		}
		seen[change.Path] = true
	}
	return marked
}
