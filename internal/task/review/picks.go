package review

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/reasons"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Pick is an upstream commit that the change says it has picked.
type Pick struct {
	ID      string // In full, unless the upstream has no such commit.
	Subject string
	Doubts  []Doubt // None if the edit is that commit, whole, and nothing more.
}

// Doubt is a file that is not what picking the commits into the base makes of it.
type Doubt struct {
	Path   string
	Detail string
	Delta  mirror.Delta // From what the picks make, to what we hold.
	isMore bool         // The picks merge cleanly, and our copy has changed in another way.
}

// replay picks the change's commits into the base once more.
type replay struct {
	drift.Input // The base, with the picks so far.
	base, head  drift.Snapshot
	byHand      map[string]bool
}

// confirmPicks compares each newly picked commit with what the change really does.
func confirmPicks(side *workspace.Side, before *drift.Input) (picks []Pick, err error) {
	if before == nil || before.Baseline.TwoColumn() || before.Commit != before.Baseline.Pin() {
		return nil, nil
	}
	ids, unknown, err := commits.ResolvePicks(side, newPicks(side.Baseline, before.Baseline))
	if err != nil {
		return nil, err
	}
	for _, id := range unknown {
		picks = append(picks, Pick{ID: id, Doubts: []Doubt{{Path: side.Scope.Baseline, Detail: "the upstream has no such commit"}}})
	}
	atBase := *side
	atBase.Input = *before
	if ids, err = commits.InOrder(&atBase, ids); err != nil {
		return nil, err
	}
	all, err := commits.Load(&atBase, ids)
	if err != nil {
		return nil, err
	}
	r := replay{Input: *before, base: before.Downstream, head: side.Downstream, byHand: map[string]bool{}}
	paths := make([][]string, len(all))
	for i := range all {
		if paths[i], err = r.pick(all[i].Commit); err != nil {
			return nil, err
		}
	}
	for i, c := range all {
		doubts, err := r.doubts(paths[i])
		if err != nil {
			return nil, err
		}
		picks = append(picks, Pick{c.ID.String(), c.Subject, doubts})
	}
	return picks, nil
}

// newPicks returns the commits that a row calls picked, and did not in the base.
func newPicks(now, before *baseline.Baseline) (ids []string) {
	picksOf := func(row *baseline.Row) []string {
		return slices.Concat(reasons.Picks(row.Reason), reasons.Picks(row.Deferral.WasReason))
	}
	known := commits.PicksIn(before)
	for row := range now.Rows("") {
		for _, id := range picksOf(row) {
			old, listed := before.Row(row.Path)
			hadIt := slices.Contains(picksOf(&old), id)
			cameWithRename := !listed && row.Upstream.Exists() && slices.Contains(known, id)
			if row.Kind != baseline.Mirror && !hadIt && !cameWithRename && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// pick returns the paths that a commit concerns.
func (r *replay) pick(commit mirror.Commit) (paths []string, err error) {
	plan, err := mirror.Pick(r.Input, []mirror.Commit{commit}, "")
	if err != nil {
		return nil, err
	}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if paths = append(paths, step.Path); step.Open {
			r.byHand[step.Path], step.Writes = true, false
		}
	}
	r.Input, err = plan.Outcome(r.Input)
	return paths, err
}

func (r *replay) doubts(paths []string) (doubts []Doubt, err error) {
	for _, path := range paths {
		expected, expectedErr := r.Downstream.File(path)
		held, heldErr := r.head.File(path)
		old, oldErr := r.base.File(path)
		switch err := cmp.Or(expectedErr, heldErr, oldErr); {
		case err != nil:
			return nil, err
		case r.byHand[path] && held != old:
			doubts = append(doubts, Doubt{Path: path, Detail: "the commit does not merge cleanly, so this edit was made by hand", Delta: r.delta(old, held)})
		case r.byHand[path], held == old && held != expected:
			doubts = append(doubts, Doubt{Path: path, Detail: "the commit changes this file too, and our copy has not changed"})
		case held != expected:
			doubts = append(doubts, Doubt{Path: path, Detail: "our copy differs from the picked one", Delta: r.delta(expected, held), isMore: true})
		}
	}
	return doubts, nil
}

func (r *replay) delta(from, to drift.File) (d mirror.Delta) {
	old, oldErr := r.Downstream.Content(from)
	now, nowErr := r.head.Content(to)
	if from.Blob == to.Blob || merge.IsBinary(old) || merge.IsBinary(now) {
		return mirror.Delta{Note: "its mode or its binary content differs"}
	}
	hunks, err := merge.Diff(old, now)
	if err = cmp.Or(oldErr, nowErr, err); err != nil {
		return mirror.Delta{Note: err.Error()}
	}
	for _, hunk := range hunks {
		d.Hunks = append(d.Hunks, hunk.Text)
	}
	return d
}

// smuggled returns the files in which a pick's reason is all that covers some other edit.
func (a *Audit) smuggled(head drift.Input) (paths []string) {
	if head.Scope.AllowsEdits() || a.OldPin != a.NewPin {
		return nil
	}
	for _, pick := range a.Picks {
		for _, doubt := range pick.Doubts {
			row, _ := head.Baseline.Row(doubt.Path)
			onlyPicks := len(reasons.Picks(row.Reason)) > 0 && reasons.Own(row.Reason) == ""
			if doubt.isMore && onlyPicks && !slices.Contains(paths, doubt.Path) {
				paths = append(paths, doubt.Path)
			}
		}
	}
	return paths
}
