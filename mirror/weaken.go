package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// weakenings lists how the config and the rows make the gate see less than the base's did.
// What needs history or a URL is left to the caller.
func (r *reviewer) weakenings(then []drift.Path) (found []string) {
	add := func(when bool, text string) {
		if when {
			found = append(found, text)
		}
	}
	before, after := r.base.Scope, r.head.Scope
	add(len(r.leftScope) > 0, fmt.Sprintf("%s left the scope: %s.", quote.Count(len(r.leftScope), "path"), quote.List(r.leftScope)))
	for _, m := range before.Maps {
		add(!slices.ContainsFunc(after.Maps, func(now drift.Map) bool { return coversAsMuch(&now, &m) }),
			fmt.Sprintf("The map from %s to %s was narrowed, moved or removed, so new files there may go unseen.", quote.Always(cmp.Or(m.From, ".")), quote.Always(cmp.Or(m.To, "."))))
	}
	add(after.AllowsEdits() && !before.AllowsEdits(), `The policy is looser: downstream_edits is now "allow", so our edits need no reason.`)
	add(before.Ref != after.Ref || before.Tags != after.Tags, fmt.Sprintf("The tracked ref changed from %s to %s.", tracked(before), tracked(after)))
	add(before.Digest() != after.Digest(), fmt.Sprintf("The transforms changed, and they decide what counts as equal. Before: %s. Now: %s.", transforms(before), transforms(after)))
	for _, path := range dropped(before.Watch, after.Watch) {
		add(true, "The watch on "+quote.Path(path)+" was removed.")
	}
	for _, pattern := range dropped(before.Frozen, after.Frozen) {
		add(true, quote.Path(pattern)+" is no longer frozen.")
	}
	for _, verify := range before.Verify {
		add(!slices.ContainsFunc(after.Verify, func(now drift.Verify) bool {
			return slices.Equal(now.Run, verify.Run) && len(dropped(verify.Artifacts, now.Artifacts)) == 0 && (verify.Optional || !now.Optional)
		}), "The verify command "+quote.Always(strings.Join(verify.Run, " "))+" was removed or loosened.")
	}
	renamed := map[string]string{}
	for _, change := range r.Changes {
		renamed[change.From] = change.Path
	}
	for i := range then {
		old, row := then[i].Recorded(), baseline.Row{}
		if p := r.now[cmp.Or(renamed[old.Path], old.Path)]; p != nil {
			row = p.Recorded()
		}
		if old.Keeps != "" && !strings.Contains(row.Keeps, old.Keeps) {
			add(true, fmt.Sprintf("%s no longer has keeps=%s.", quote.Path(old.Path), quote.Path(old.Keeps)))
		}
		if (old.Kind == baseline.Header || old.Kind == baseline.Whitespace) && row.Kind == baseline.Patch {
			add(true, fmt.Sprintf("%s went from %s to patch, so its code may differ now.", quote.Path(old.Path), old.Kind))
		}
		if old.Kind == baseline.Deferred && row.Deferral.Until > old.Deferral.Until {
			add(true, fmt.Sprintf("The deferral of %s was extended from %s to %s.", quote.Path(old.Path), old.Deferral.Until, row.Deferral.Until))
		}
	}
	return append(found, newAcceptances(r.base.Baseline, r.head.Baseline)...)
}

// coversAsMuch reports whether a map plainly admits every file that an earlier one did.
func coversAsMuch(now, before *drift.Map) bool {
	includesAll := func(m *drift.Map) bool { return len(m.Include)+len(m.IncludeFrom) == 0 }
	keepsIncludes := !includesAll(before) && len(dropped(before.Include, now.Include))+len(dropped(before.IncludeFrom, now.IncludeFrom)) == 0
	return now.From == before.From && now.To == before.To && (before.OnlyExisting || !now.OnlyExisting) &&
		(includesAll(now) || keepsIncludes) && len(dropped(now.Exclude, before.Exclude)) == 0
}

func dropped(before, after []string) []string {
	return slices.DeleteFunc(slices.Clone(before), func(item string) bool { return slices.Contains(after, item) })
}

func tracked(scope *drift.Scope) string {
	if scope.Tags != "" {
		return "tags " + quote.Always(scope.Tags)
	}
	return quote.Always(scope.Ref)
}

func transforms(scope *drift.Scope) string {
	return cmp.Or(strings.Join(scope.DescribeTransforms(), "; "), "none")
}
