package mirror

import "github.com/driftgate/driftgate/drift"

// Refresh plans the baseline after someone has carried upstream's changes by hand.
// It advances a row only with proof, and writes no other file.
func Refresh(in drift.Input, move Move) (Plan, error) {
	a, err := newAdvance(in, move)
	if err != nil {
		return Plan{}, err
	}
	tasks, err := a.tasks(func(from, to *drift.Path) bool {
		row := undeferred(from.Recorded())
		return !from.Downstream.Exists() && to.Downstream.Exists() != leftOut(&row)
	})
	if err != nil {
		return Plan{}, err
	}
	steps, err := decideAll(tasks, a.refresh)
	if err != nil {
		return Plan{}, err
	}
	return a.plan(steps), nil
}

func (a *advance) refresh(t *task) (Step, error) {
	step, err := a.prove(t)
	if !t.due && isGone(err) && t.Expected != t.Downstream {
		return Step{}, nil // A deferral that still runs needs no proof.
	}
	if err != nil || step.Action != "" || !t.due {
		return step, err
	}
	step = t.open(Leave, "upstream's change is not in our copy", "driftgate sync, or "+recordCommand(t.Name)+" --reason \"why not\"")
	if step.Missing, err = lacks(&a.Input, t.from.Name, t.row.Upstream, t.Path, t.Downstream); step.Missing.Empty() {
		step.Detail, step.Next = "our copy has upstream's change, and other edits too", recordCommand(t.Name)+" --reason \"why it differs\""
	}
	return step, err
}
