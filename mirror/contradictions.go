package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// Contradictions returns an open step for each copy that matches its row, but not what the baseline says of single commits.
// Such a copy has a declined commit, or a backport that upstream has undone. Paths are those of a comparison.
//
// It asks the history only about edited copies when upstream has moved on, and about declines that no row names.
func Contradictions(in drift.Input, paths []drift.Path, history History) ([]Step, error) {
	if in.Commit == in.Baseline.Pin() && len(in.Baseline.Declined()) == 0 {
		return nil, nil
	}
	p := &planner{Input: in.Pooled(), Move: Move{History: history}}
	var edited []*file
	for i := range paths {
		if path := &paths[i]; path.HasOriginal() && path.Upstream != path.Downstream {
			edited = append(edited, newFile(path))
		}
	}
	edited, err := p.assignBackports(edited)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, f := range edited {
		if f.hasUnnamedPick {
			steps = append(steps, f.open(Leave, cause.Held{Hold: baseline.HoldReverted, Path: f.Name}))
		}
	}
	for i := range paths {
		gained, err := gainedDeclines(&p.Input, &paths[i], history)
		if err != nil {
			return nil, err
		}
		for _, id := range gained {
			steps = append(steps, holdsDeclined(paths[i].Name, id))
		}
	}
	held, err := p.heldAndUnnamed()
	return append(steps, held...), err
}

// heldAndUnnamed is [DeclinedButHeld] for the commits that no row names. Most of those merely
// lie ahead of the pin, so it first looks at each alone, which spares a fetch of the history.
func (p *planner) heldAndUnnamed() ([]Step, error) {
	unnamed := unnamedDeclines(&p.Input)
	alone, err := p.History.Alone(unnamed)
	if err != nil {
		return nil, err
	}
	suspects, err := DeclinedButHeld(&p.Input, alone)
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	_, declined, err := p.History.Noted()
	if err != nil {
		return nil, err
	}
	return DeclinedButHeld(&p.Input, slices.DeleteFunc(declined, func(c Commit) bool { return !slices.Contains(unnamed, c.ID) }))
}

// unnamedDeclines returns the declined commits that no row names, as one does once a sync has kept the commit out.
// That says nothing of a generated file, so with a generator it returns all.
func unnamedDeclines(in *drift.Input) (ids []baseline.ID) {
	rows := in.Baseline
	for _, note := range rows.Declined() {
		if note.Source == "" {
			ids = append(ids, note.Commit)
		}
	}
	if len(ids) == 0 || len(in.Scope.Generators) > 0 {
		return ids
	}
	for record := range rows.Records() {
		if len(record.Reasons) > 0 {
			ids = slices.DeleteFunc(ids, record.Reasons.Decide)
		}
	}
	return ids
}
