package upkeep

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// unrenamedNames returns a note on the identifiers that a plan brings in as upstream spells them, though
// a words transform renames others like them. The code would compile, and export the name that we meant to hide.
func unrenamedNames(side *workspace.Side, plan *mirror.Plan) []string {
	if !slices.ContainsFunc(side.Scope.Transforms, func(t drift.Transform) bool { return t.Words != nil }) {
		return nil
	}
	var names []string
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if !step.Writes || !step.File.IsRegular() {
			continue
		}
		// This is advice, so a file that cannot be read gives none.
		old, _ := side.Downstream.File(cmp.Or(step.From, step.Path))
		before, _ := side.Downstream.Content(old)
		after := step.Content
		if after == nil {
			after, _ = side.Upstream.Content(step.File)
		}
		for _, rule := range side.Scope.RulesFor(step.Path) {
			names = append(names, rule.Unrenamed(before, after)...)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return []string{fmt.Sprintf(`New names come in unchanged, though words renames others like them: %s. Add them to it, or a pair for their prefix, such as "old_*" = "new_*".`, quote.List(slices.Compact(names)))}
}
