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

// A plan of more lines than longPlanLines, or with many open steps, is summed up. Its table has at most mostDirectories rows.
const (
	longPlanLines   = 100
	mostDirectories = 20
	mostOfAKind     = 15
	mostConflicts   = 30
)

func isLong(plan *mirror.Plan) bool {
	const fewSteps = 10 // So few are shown in full, however long their hunks are.
	lines := 0
	for i := range plan.Steps {
		lines++
		if plan.Steps[i].Next() != "" {
			lines++
		}
		lines += missingLines(&plan.Steps[i])
	}
	return (len(plan.Steps) > fewSteps && lines > longPlanLines) || len(plan.Open()) > fewSteps
}

func missingLines(step *mirror.Step) (lines int) {
	for _, hunk := range step.Missing.Hunks {
		lines += strings.Count(hunk, "\n")
	}
	return lines
}

// longPlan prints what was passed over, a table by directory, the notes, and last what waits for a person.
func (p *Printer) longPlan(plan *mirror.Plan) {
	for i := range plan.Steps {
		if step := &plan.Steps[i]; !step.Open && !step.Missing.Empty() {
			p.step(step) // A skipped upstream change is always shown.
		}
	}
	byDirectory := stepsByDirectory(plan.Steps)
	dirs, width := slices.Sorted(maps.Keys(byDirectory)), 0
	for _, dir := range dirs {
		width = max(width, min(widestAligned, utf8.RuneCountInString(quote.LogPath(dir))))
	}
	p.line(paint(bold, quote.Count(len(plan.Steps), "path")+", by directory"), unpainted(" (--verbose lists each, with its hunks)"))
	for _, dir := range dirs {
		p.Linef("    %-*s  %s", width, quote.LogPath(dir), byDirectory[dir])
	}
	p.line()
	p.notes(plan.Notes)
	p.decisions(plan.Open())
}

// stepsByDirectory counts the steps by directory, at the greatest depth that keeps the table short.
func stepsByDirectory(steps []mirror.Step) map[string]actionCounts {
	const deepest = 8
	var best map[string]actionCounts
	for depth := 1; depth <= deepest; depth++ {
		groups := map[string]actionCounts{}
		for i := range steps {
			names := strings.Split(object.Parent(steps[i].Path), "/")
			dir := cmp.Or(strings.Join(names[:min(len(names), depth)], "/"), ".") + "/"
			if groups[dir] == nil {
				groups[dir] = actionCounts{}
			}
			groups[dir][countedAs(&steps[i])]++
		}
		// One row says nothing, so a longer table is better than that.
		if len(best) > 1 && len(groups) > mostDirectories {
			break
		}
		best = groups
	}
	return best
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
