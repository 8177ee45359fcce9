package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// A plan of more lines than longPlanLines, or with many open steps, is summed up. Its table has at most mostFolders rows.
const (
	longPlanLines = 100
	mostFolders   = 20
	mostOfAKind   = 15
	mostConflicts = 30
)

func isLong(plan *mirror.Plan) bool {
	const fewSteps = 10 // Their hunks are what a person came for.
	lines := 0
	for i := range plan.Steps {
		lines++
		if plan.Steps[i].Next() != "" {
			lines++
		}
		lines += missingLines(&plan.Steps[i])
	}
	return len(plan.Steps) > fewSteps && lines > longPlanLines || len(plan.Open()) > fewSteps
}

func missingLines(step *mirror.Step) (lines int) {
	for _, hunk := range step.Missing.Hunks {
		lines += strings.Count(hunk, "\n")
	}
	return lines
}

// longPlan prints what was passed over, a table by folder, the notes, and last what waits for a person.
func (p *Printer) longPlan(plan *mirror.Plan) {
	for i := range plan.Steps {
		if step := &plan.Steps[i]; !step.Open && !step.Missing.Empty() {
			p.step(step) // No change is let go unseen.
		}
	}
	byFolder := stepsByFolder(plan.Steps)
	folders, width := slices.Sorted(maps.Keys(byFolder)), 0
	for _, folder := range folders {
		width = max(width, min(widestAligned, utf8.RuneCountInString(quote.LogPath(folder))))
	}
	p.line(paint(bold, quote.Count(len(plan.Steps), "path")+", by directory"), unpainted(" (--verbose lists each, with its hunks)"))
	for _, folder := range folders {
		p.Linef("    %-*s  %s", width, quote.LogPath(folder), byFolder[folder])
	}
	p.line()
	p.notes(plan.Notes)
	p.decisions(plan.Open())
}

// stepsByFolder goes as deep as leaves the table short.
func stepsByFolder(steps []mirror.Step) map[string]actionCounts {
	const deepest = 8
	var best map[string]actionCounts
	for depth := 1; depth <= deepest; depth++ {
		groups := map[string]actionCounts{}
		for i := range steps {
			folder := cmp.Or(firstNames(object.Parent(steps[i].Path), depth), ".") + "/"
			if groups[folder] == nil {
				groups[folder] = actionCounts{}
			}
			groups[folder][countedAs(&steps[i])]++
		}
		// One row says nothing, so a longer table is better than that.
		if len(best) > 1 && len(groups) > mostFolders {
			break
		}
		best = groups
	}
	return best
}

// firstNames cuts a path after some number of names.
func firstNames(path string, count int) string {
	names := strings.Split(path, "/")
	return strings.Join(names[:min(len(names), count)], "/")
}

// decisions lists the open steps by what is to be done about them.
func (p *Printer) decisions(open []mirror.Step) {
	groups := map[string][]mirror.Step{}
	var order []string
	for _, step := range open {
		key := string(step.Action)
		if !isOrdinaryConflict(&step) {
			key += adviceForEach(&step)
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], step)
	}
	if len(open) > 0 {
		p.line(paint(bold+";"+red, "To decide"), unpainted(fmt.Sprintf(" (%d)", len(open))))
	}
	for _, key := range order {
		steps := groups[key]
		shown := steps[:min(len(steps), mostOfAKind)]
		if steps[0].Action == mirror.Conflict {
			shown = steps[:min(len(steps), mostConflicts)]
		}
		why := sharedDetail(steps)
		for _, step := range shown {
			if why != "" {
				p.Linef("%s", stepHead(&step))
			} else {
				p.Linef("%s", stepLine(&step))
			}
			p.proposals(&step)
		}
		if len(shown) < len(steps) {
			p.Linef("         and %d more", len(steps)-len(shown))
		}
		if why != "" {
			p.Linef("         why, for each: %s", why)
		}
		switch {
		case isOrdinaryConflict(&steps[0]):
		case len(steps) == 1:
			p.Linef("         next: %s", steps[0].Next())
		default:
			p.Linef("         next, for each: %s", adviceForEach(&steps[0]))
		}
	}
}

// sharedDetail returns what many steps all say of themselves, to be said once, or else "".
func sharedDetail(steps []mirror.Step) string {
	detail := steps[0].Detail()
	if len(steps) <= aFew || isOrdinaryConflict(&steps[0]) || slices.ContainsFunc(steps, func(step mirror.Step) bool { return step.Detail() != detail }) {
		return ""
	}
	return detail
}

// adviceForEach returns a step's advice with PATH where a command takes its path.
func adviceForEach(step *mirror.Step) string {
	subject := step.Subject()
	subject.Placeholder = "PATH"
	_, next := subject.Words(step.Causes...)
	return next
}
