package upkeep

import (
	"fmt"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Planned is the plan for one upstream.
type Planned struct {
	*workspace.Side
	Plan mirror.Plan
}

// Plan plans a sync to the side's commit. Of tools, it takes the formatter, the prover, the generators' outputs and the siblings.
// Pending is nil where the downstream is a commit.
func Plan(w *workspace.Workspace, side *workspace.Side, pending *worktree.Pending, allowRewind bool, choices mirror.Choices, tools mirror.Move) (Planned, error) {
	move, notes, err := planMove(side, allowRewind)
	if err != nil {
		return Planned{}, err
	}
	move.Format, move.Prove, move.Outputs, move.Siblings = tools.Format, tools.Prove, tools.Outputs, tools.Siblings
	move.Repeats = repeats(side, pending)
	move.Earlier, move.ConflictStyle, move.MarkerSize = side.Earlier, sync.OnceValues(w.Repo.ConflictStyle), w.Repo.MarkerSize
	plan, err := planFromStart(side.Input, pending, func(in drift.Input) (mirror.Plan, error) { return mirror.Sync(in, move, choices) })
	plan.Notes = slices.Concat(notes, plan.Notes, unrenamedNames(side, &plan))
	return Planned{side, plan}, err
}

// planMove is movePin, with the picked and the declined commits that the move reaches.
func planMove(side *workspace.Side, allowRewind bool) (move mirror.Move, notes []string, err error) {
	move, notes, err = movePin(side, allowRewind)
	if err != nil {
		return move, nil, err
	}
	move.History = commits.History(side)
	move.PastInputs = sync.OnceValues(func() ([]drift.Snapshot, error) { return pastInputs(side, move.Pinned) })
	move.Picked, move.Declined, err = commits.Noted(side)
	if err != nil {
		return move, nil, err
	}
	move.DeclinedElsewhere, err = commits.DeclinedElsewhere(side, move.Declined)
	return move, notes, err
}

// NeedsAcceptance reports whether the plan brings another licence, and the config wants a person's word on that.
func (p *Planned) NeedsAcceptance() bool {
	return p.Scope.StopsAtNewLicence() && len(p.Plan.Relicensed) > 0
}

// concerns reports whether the plan has a step for a file, or in a folder.
func (p *Planned) concerns(path string) bool {
	return slices.ContainsFunc(p.Plan.Steps, func(step mirror.Step) bool { return object.Within(step.Path, path) || step.From == path })
}

// Tree is a planned sync with its baseline, ready to be stored as a commit.
type Tree struct {
	drift.Snapshot
	Edits   []object.Edit // What made it.
	Gate    gate.Upstream
	Pin     object.ID
	Message string
}

// Tree carries the plan out in memory, on the commit that it was made for. It is an error if the gate cannot judge the result.
func (p *Planned) Tree() (tree Tree, err error) {
	tree.Edits = p.Plan.Edits()
	var rows []object.Edit
	if p.Plan.Baseline != nil {
		old, err := p.Downstream.File(p.Scope.Baseline)
		if err != nil {
			return tree, err
		}
		rows = append(rows, p.Downstream.Put(p.Scope.Baseline, old.Mode, p.Plan.Baseline.Bytes()))
	}
	verdicts, planned, err := task.JudgePlans([]task.Planned{{Input: p.Input, Plan: &p.Plan}}, rows...)
	if err != nil {
		return tree, err
	}
	tree.Snapshot, tree.Edits, tree.Gate = planned, append(tree.Edits, rows...), verdicts[0]
	if tree.Gate.Err != nil {
		return tree, fmt.Errorf("the gate cannot check the planned sync: %w", tree.Gate.Err)
	}
	brought, err := p.carriedSince(p.Baseline.Pin())
	tree.Pin, tree.Message = brought.To, message([]carried{brought})
	return tree, err
}
