// Package record writes down why our copies differ.
package record

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Request says what to record. Its paths are as the user typed them; none stands for all.
type Request struct {
	Workspace workspace.Options
	mirror.Request
	Stage bool // Stage the baselines too.
}

// Result is what was recorded, and what was passed over.
type Result struct {
	mirror.Plan      // The steps of every upstream.
	Written     bool // A baseline has changed.
}

// Run compares with each upstream's pin, so that it can accept no change that nobody saw.
// It writes all baselines or none.
func Run(checkout *task.Checkout, request Request) (result Result, err error) {
	request.Workspace.Pinned = true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	sides, err := request.resolve(w)
	if err != nil {
		return result, err
	}
	var all writes
	var patchEdits task.PatchEdits
	for _, side := range sides {
		pending, err := checkout.Pending(w, side)
		if err != nil {
			return Result{}, err
		}
		ofSide := request.Request
		ofSide.Resolved, ofSide.History = resolutions(side, pending, &request.Request), HistoryOf(side)
		plan, err := mirror.Record(side.Input, ofSide)
		if err != nil {
			return result, err
		}
		patchEdits.Add(side.Scope, &plan)
		if err := all.add(side, pending, &plan, ofSide.Resolved); err != nil {
			return result, err
		}
		result.Steps, result.Notes = append(result.Steps, plan.Steps...), append(result.Notes, plan.Notes...)
	}
	if err := patchEdits.RefuseRivals(); err != nil {
		return Result{}, err
	}
	all.patches = patchEdits.Mark(all.patches)
	result.Written = len(all.baselines)+len(all.patches) > 0
	notes, err := all.write(checkout, w, sides[0].Downstream, request.Stage)
	result.Notes = append(result.Notes, notes...)
	return result, err
}

// resolve turns the request's paths into downstream paths, and returns the sides that it is for.
func (r *Request) resolve(w *workspace.Workspace) ([]*workspace.Side, error) {
	if len(r.Paths) == 0 {
		r.Paths = []string{""}
		return w.LoadAll()
	}
	selected, err := w.Select(r.Paths)
	r.Paths = selected.Named
	if err != nil || !r.Forget {
		return selected.Sides, err
	}
	// A row may be left in one baseline while another upstream owns its path, and only that row is to be forgotten.
	var stale []*workspace.Side
	for i, paths := range selected.Paths {
		if slices.ContainsFunc(paths, func(p drift.Path) bool { return !p.InScope() }) {
			stale = append(stale, selected.Sides[i])
		}
	}
	if len(stale) > 0 {
		return stale, nil
	}
	return selected.Sides, nil
}
