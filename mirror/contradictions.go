package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Contradictions returns an open step for each copy that matches its row, but not what the baseline says of single commits.
// Such a copy has a declined commit, or a backport that upstream has undone. Paths are those of a comparison.
//
// It asks the history only about edited copies when upstream has moved on, and about declines that no row names.
func Contradictions(in drift.Input, paths []drift.Path, history History) ([]Step, error) {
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
	steps, err := p.revertedUnreleased(edited)
	if err != nil {
		return nil, err
	}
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

// revertedUnreleased is for a copy that follows releases. It picks from upstream's default branch, so a revert there counts at once.
func (p *planner) revertedUnreleased(files []*file) (steps []Step, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return len(f.record.Why().Picks()) == 0 })
	var sources []string
	for _, f := range files {
		sources = append(sources, f.Source)
	}
	if len(sources) == 0 {
		return nil, nil
	}
	all, err := p.History.Unreleased(sources)
	if err != nil {
		return nil, err
	}
	changes, err := bySource(&p.Input, all, changeAndRevert)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		for i, c := range changes[f.Source] {
			if !f.record.Why().HasPick(c.ID) {
				continue
			}
			revert, err := p.revertOf(f, c, changes[f.Source][i+1:])
			if err != nil && !threeway.IsUnreadable(err) {
				return nil, err
			}
			isDeclined := slices.ContainsFunc(p.Baseline.Declined(), func(note baseline.Declined) bool { return note.Commit == revert })
			if !revert.IsZero() && !isDeclined && !f.record.Why().HasPick(revert) {
				steps = append(steps, f.open(Leave, cause.RevertedUnreleased{Pick: c.ID, Revert: revert}))
			}
		}
	}
	return steps, nil
}

// revertOf returns the one of some later commits since which upstream's file wholly lacks a pick, or the zero ID.
func (p *planner) revertOf(f *file, pick FileChange, later []FileChange) (revert baseline.ID, err error) {
	change, err := pick.change().at(&p.Input, f.Name)
	if err != nil {
		return revert, err
	}
	for _, c := range slices.Backward(later) {
		version, err := p.Theirs(f.Name, c.After)
		if err != nil {
			return baseline.ID{}, err
		}
		// A file that is gone may only have moved.
		hasMoved := !version.Exists() && pick.Before.Exists()
		if state, err := change.StateIn(version); err != nil || state != evidence.Absent || hasMoved {
			return revert, err
		}
		revert = c.ID
	}
	return revert, nil
}

// heldAndUnnamed is [DeclinedButHeld] for the commits that no row names. Most of those merely
// lie ahead of the pin, so it first looks at each alone, which spares a fetch of the history.
func (p *planner) heldAndUnnamed() ([]Step, error) {
	unnamed := unnamedDeclines(p.Baseline)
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
func unnamedDeclines(rows *baseline.Baseline) (ids []baseline.ID) {
	for _, note := range rows.Declined() {
		if note.Source == "" {
			ids = append(ids, note.Commit)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	for record := range rows.Records() {
		if len(record.Reasons) > 0 {
			ids = slices.DeleteFunc(ids, record.Reasons.Decide)
		}
	}
	return ids
}
