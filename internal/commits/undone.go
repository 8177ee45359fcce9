package commits

import (
	"cmp"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// showSincePicks adds to what a row passes over the changes that upstream made to a picked commit's lines.
// A revert of those is in no diff from the row's merge base.
func showSincePicks(side *workspace.Side, plan *mirror.Plan) error {
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if step.Action != mirror.UpdateRow || plan.Baseline == nil {
			continue
		}
		old, _ := side.Baseline.Row(cmp.Or(step.From, step.Path))
		row, _ := plan.Baseline.Row(step.Path)
		ended := slices.DeleteFunc(PicksOf(&old), func(id string) bool { return slices.Contains(PicksOf(&row), id) })
		if len(ended) == 0 || old.Upstream == row.Upstream || !row.Upstream.IsRegular() || !row.Downstream.IsRegular() {
			continue
		}
		ids, _, err := ResolvePicks(side, ended[len(ended)-1:])
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := showSince(side, id, step, row.Upstream, row.Downstream); err != nil && !errors.Is(err, object.ErrTooLarge) {
				return err
			}
		}
	}
	return nil
}

func showSince(side *workspace.Side, pick object.ID, step *mirror.Step, now, copied drift.File) error {
	then, err := side.At(pick)
	if err != nil {
		return err
	}
	then.Only, then.All, then.AllowEmpty = cmp.Or(step.From, step.Path), true, true
	result, err := drift.Compare(then)
	if err != nil || len(result.Paths) != 1 || !result.Paths[0].Upstream.IsRegular() {
		return err
	}
	before, beforeErr := then.ExpectedContent(step.Path, result.Paths[0].Upstream)
	after, afterErr := side.ExpectedContent(step.Path, now)
	ours, oursErr := side.Downstream.Content(copied)
	if err := cmp.Or(beforeErr, afterErr, oursErr); err != nil || merge.IsBinary(ours) {
		return err
	}
	answer, err := evidence.Of(before, after, ours)
	for _, hunk := range answer.Lacking {
		if !slices.Contains(step.Missing.Hunks, hunk.Text) {
			step.Missing.Hunks = append(step.Missing.Hunks, hunk.Text)
		}
	}
	return err
}
