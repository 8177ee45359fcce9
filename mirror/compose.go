package mirror

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
)

// then returns one plan that does what p does, and then what next does. Next was made for p's outcome.
func (p *Plan) then(next Plan) Plan {
	next.Notes = slices.Concat(p.Notes, next.Notes)
	next.Relicensed = slices.Concat(p.Relicensed, next.Relicensed)
	next.Baseline = cmp.Or(next.Baseline, p.Baseline)
	if len(p.Steps) == 0 {
		return next
	}
	steps, made := map[string]Step{}, map[object.ID][]byte{}
	for _, step := range p.Steps {
		steps[step.Path] = step
		if step.Content != nil {
			made[step.File.Blob] = step.Content
		}
	}
	for _, step := range next.Steps {
		if step.Writes && step.Content == nil {
			step.Content = made[step.File.Blob]
		}
		addStep(steps, step)
	}
	next.Steps = slices.Collect(maps.Values(steps))
	sortSteps(next.Steps)
	for i := range next.Steps {
		if step := &next.Steps[i]; step.Writes && steps[step.From].Writes {
			step.From = "" // Another file has taken the old name, and must stay.
		}
	}
	return next
}

// addStep puts a later step in place of the earlier one for its file, and keeps what that one wrote.
func addStep(steps map[string]Step, step Step) {
	earlier, found := steps[step.Path]
	if step.Writes && step.From != "" {
		earlier, found = steps[step.From]
		delete(steps, step.From)
	}
	if found && earlier.Writes {
		step.From = cmp.Or(earlier.From, step.From)
		if !step.Writes {
			step.Writes, step.File, step.Content = true, earlier.File, earlier.Content
		}
		if step.Action == UpdateRow || earlier.Action == Add {
			step.Action = laterAction(earlier, step)
		}
	}
	steps[step.Path] = step
}

// laterAction names two steps by the first, unless the second needs a person or deletes the file.
func laterAction(earlier, later Step) Action {
	if later.Open || !later.File.Exists() {
		return later.Action
	}
	return earlier.Action
}
