package upkeep

import (
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Sync is the plan for one upstream.
type Sync struct {
	*workspace.Side
	Plan mirror.Plan
}

// PlanSync plans a sync to the side's commit.
func PlanSync(w *workspace.Workspace, side *workspace.Side, allowRewind bool, choices mirror.Choices) (Sync, error) {
	move, notes, err := Move(side, allowRewind)
	if err != nil {
		return Sync{}, err
	}
	in := side.Input
	in.AllowEmpty = true // The gate on the planned tree refuses an empty map.
	if in.Downstream, err = settled(w, side); err != nil {
		return Sync{}, err
	}
	plan, err := mirror.Sync(in, move, choices)
	plan.Notes = append(notes, plan.Notes...)
	return Sync{side, plan}, err
}

// PlanRefresh plans the baseline for the workspace's snapshot.
func PlanRefresh(side *workspace.Side, allowRewind bool) (mirror.Plan, error) {
	move, notes, err := Move(side, allowRewind)
	if err != nil {
		return mirror.Plan{}, err
	}
	plan, err := mirror.Refresh(side.Input, move)
	plan.Notes = append(notes, plan.Notes...)
	return plan, err
}
