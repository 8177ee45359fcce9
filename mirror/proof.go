package mirror

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
)

// prove advances a task's row if that needs no file to change. It returns a
// step without an action where there is no proof, and an open one where a divergence was lost.
func (a *advance) prove(t *task) (Step, error) {
	if t.renamed() && t.from.Downstream.Exists() {
		return Step{}, nil
	}
	if t.Expected == t.Downstream {
		return a.proveEqual(t)
	}
	row := t.row
	row.Path, row.Upstream = t.Name, t.Upstream
	switch {
	case !t.due && t.Recorded().Kind != baseline.Deferred:
		return Step{}, nil
	case leftOut(&t.row) && t.Upstream.Exists() && !t.Downstream.Exists():
		step := t.step(UpdateRow, "upstream changed it, and we do not hold it")
		step.setRow(row)
		return step, nil
	}
	carried, err := a.isCarried(t)
	if err != nil || !carried {
		return Step{}, err
	}
	step := t.step(UpdateRow, "our copy contains upstream's change")
	step.setRow(t.advanced(t.Downstream))
	return step, nil
}

// advanced returns the row once upstream's change is in, with the copy that it vouches for.
// A mirror's row vouches for no edit: only record adds a divergence.
func (t *task) advanced(vouched drift.File) baseline.Row {
	if t.row.Kind == baseline.Mirror || vouched == t.Expected {
		return mirrorRow(t.Path, &t.row)
	}
	row := t.row
	row.Path, row.Upstream, row.Downstream = t.Name, t.Upstream, vouched
	return row
}

func (a *advance) isCarried(t *task) (bool, error) {
	if a.Scope.AllowsEdits() {
		missing, err := lacks(&a.Input, t.from.Name, t.row.Upstream, t.Path, t.Downstream)
		if err != nil || missing.Empty() {
			return err == nil, err
		}
	}
	if t.row.Kind == baseline.Mirror && t.row.Upstream != t.Upstream {
		return false, nil
	}
	expected, err := a.mergeRecorded(t)
	return err == nil && expected.clean() && expected.File == t.Downstream, err
}

// mergeRecorded merges upstream's change into the copy that the row recorded.
func (a *advance) mergeRecorded(t *task) (merged, error) {
	base, changed, err := upstreamChange(&a.Input, t.from.Name, t.row.Upstream, t.Path)
	if err != nil {
		return merged{}, err
	}
	return merge3(&a.Input, base, changed, oursThen(&a.Input, t.Name, t.row.Downstream))
}

// proveEqual handles a copy that equals upstream's, which may be because a patch was overwritten.
func (a *advance) proveEqual(t *task) (Step, error) {
	detail, giveUp := "our copy equals upstream's", recordCommand(t.from.Name)+" --kind mirror"
	if !t.Upstream.Exists() {
		detail = "neither side has it any more"
	}
	if kept, err := a.PremiseHolds(t.Path, baseline.Mirror, t.row.Keeps); err != nil || !kept {
		return t.overwritten(giveUp), err
	}
	if t.row.Kind != baseline.Mirror && !leftOut(&t.row) && !a.Scope.AllowsEdits() {
		if taken, err := a.upstreamTookPatch(t); err != nil || !taken {
			return t.overwritten(giveUp), err
		}
		detail = "upstream has our change now, so it is a mirror again"
	}
	step := t.step(UpdateRow, detail)
	step.setRow(mirrorRow(t.Path, &t.row))
	return step, nil
}

func (t *task) overwritten(giveUp string) Step {
	return t.open(Leave, "our "+string(t.row.Kind)+" divergence was overwritten, and upstream does not have it",
		"restore it from git, or give it up with "+giveUp)
}

func (a *advance) upstreamTookPatch(t *task) (bool, error) {
	if t.Downstream == t.row.Downstream {
		return true, nil
	}
	if t.row.Upstream == t.Upstream {
		return false, nil
	}
	base, changed, err := upstreamChange(&a.Input, t.from.Name, t.row.Upstream, t.Path)
	if err != nil {
		return false, err
	}
	missing, err := lacking(base, oursThen(&a.Input, t.Name, t.row.Downstream), changed)
	return err == nil && missing.Empty(), err
}
