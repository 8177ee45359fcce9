package review

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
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
	Delta  threeway.Delta // From what the picks make, to what we hold.
	isMore bool           // The picks merge cleanly, and our copy has changed in another way.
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
	if len(ids) == 0 {
		return picks, nil
	}
	atBase := *side
	if atBase.Input, err = syncedTo(side, *before); err != nil {
		atBase.Input = *before // The picks are then held against the base as it was.
	}
	if ids, err = commits.InOrder(&atBase, ids); err != nil {
		return nil, err
	}
	all, err := commits.Load(&atBase, ids)
	if err != nil {
		return nil, err
	}
	if _, err := commits.Locate(&atBase, all); err != nil {
		return nil, err
	}
	r := replay{Input: atBase.Input, base: atBase.Downstream, head: side.Downstream, byHand: map[string]bool{}}
	paths, err := r.pick(commits.Plain(all))
	if err != nil {
		return nil, err
	}
	naming := rowsByPick(side.Baseline) // These claim the pick, whether or not the commit concerns them.
	for i, c := range all {
		doubts, err := r.doubts(slices.Compact(slices.Sorted(slices.Values(append(paths[i], naming[object.Short(c.ID)]...)))))
		if err != nil {
			return nil, err
		}
		picks = append(picks, Pick{c.ID.String(), c.Subject, doubts})
	}
	return picks, nil
}

// syncedTo returns the base as a plain sync to the side's pin leaves it, since a change may sync and then pick.
func syncedTo(side *workspace.Side, base drift.Input) (drift.Input, error) {
	if base.Commit == side.Commit {
		return base, nil
	}
	move := mirror.Move{Pinned: base.Upstream, Rewind: true}
	base.Upstream, base.Commit, base.AllowEmpty = side.Upstream, side.Commit, true
	plan, err := mirror.Sync(base, move, mirror.Choices{})
	if err != nil {
		return base, err
	}
	plan.Steps = slices.DeleteFunc(plan.Steps, func(step mirror.Step) bool { return step.Open })
	return plan.Outcome(base)
}

// rowsByPick returns the paths whose rows name a picked commit, by its abbreviated id.
func rowsByPick(rows *baseline.Baseline) map[string][]string {
	paths := map[string][]string{}
	for record := range rows.Records() {
		for _, id := range record.Why().Picks() {
			paths[id] = append(paths[id], record.Path)
		}
	}
	return paths
}

// newPicks returns the commits that a row calls picked, and did not in the base.
func newPicks(now, before *baseline.Baseline) (ids []string) {
	known := commits.PicksIn(before)
	for row := range now.Rows("") {
		for _, id := range row.Record().Why().Picks() {
			_, listed := before.Row(row.Path)
			hadIt := slices.Contains(before.Record(row.Path).Why().Picks(), id)
			cameWithRename := !listed && row.Upstream.Exists() && slices.Contains(known, id)
			if !hadIt && !cameWithRename && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// pick returns the paths that each commit concerns.
func (r *replay) pick(all []mirror.Commit) ([][]string, error) {
	steps, outcome, err := mirror.Replay(r.Input, all)
	r.Downstream = outcome
	paths := make([][]string, len(steps))
	for i := range steps {
		for _, step := range steps[i] {
			paths[i] = append(paths[i], step.Path)
			r.byHand[step.Path] = r.byHand[step.Path] || step.Open
		}
	}
	return paths, err
}

func (r *replay) doubts(paths []string) (doubts []Doubt, err error) {
	for _, path := range paths {
		expected, err := r.Downstream.File(path)
		if err != nil {
			return nil, err
		}
		held, err := r.head.File(path)
		if err != nil {
			return nil, err
		}
		old, err := r.base.File(path)
		if err != nil {
			return nil, err
		}
		switch {
		case r.byHand[path] && held != old && !r.Scope.DerivationOf(path).HasOriginal():
			doubts = append(doubts, Doubt{Path: path, Detail: "the commit changes its inputs, and no review runs the generator", Delta: r.delta(path, old, held)})
		case r.byHand[path] && held != old:
			doubts = append(doubts, Doubt{Path: path, Detail: "the commit does not merge cleanly, so this edit was made by hand", Delta: r.delta(path, old, held)})
		case r.byHand[path], held == old && held != expected:
			doubts = append(doubts, Doubt{Path: path, Detail: "the commit changes this file too, and our copy has not changed"})
		case held != expected:
			doubts = append(doubts, Doubt{Path: path, Detail: "our copy differs from the picked one", Delta: r.delta(path, expected, held), isMore: true})
		}
	}
	return doubts, nil
}

func (r *replay) delta(path string, from, to drift.File) threeway.Delta {
	delta, err := threeway.Change{Before: r.Ours(path, from), After: r.head.BlobOf(path, to)}.Diff()
	if err != nil {
		return threeway.Delta{Note: err.Error()}
	}
	return delta
}

// editedUnderCommits returns the files that have changed while their rows go on naming only the same upstream commits.
func editedUnderCommits(head drift.Input, before *drift.Input) (paths []string) {
	if before == nil || head.Scope.AllowsEdits() || head.Baseline.Transforms() != before.Baseline.Transforms() {
		return nil
	}
	for row := range head.Baseline.Rows("") {
		old, _ := before.Baseline.Row(row.Path)
		onlyCommits := row.Kind == baseline.Patch && row.Record().Reasons.OnlyNameCommits()
		if onlyCommits && row.Reason == old.Reason && row.Upstream == old.Upstream && row.Downstream != old.Downstream {
			paths = append(paths, row.Path)
		}
	}
	return paths
}

// hiddenEdits returns the files in which an upstream commit's reason is all that covers some other edit.
func (a *Audit) hiddenEdits(head drift.Input) (paths []string) {
	paths = slices.Clone(a.editedUnderCommits)
	if head.Scope.AllowsEdits() || a.OldPin != a.NewPin {
		return paths
	}
	for _, pick := range a.Picks {
		for _, doubt := range pick.Doubts {
			reasons := head.Baseline.Record(doubt.Path).Why()
			onlyPicks := len(reasons.Picks()) > 0 && reasons.OnlyNameCommits()
			if doubt.isMore && onlyPicks && !slices.Contains(paths, doubt.Path) {
				paths = append(paths, doubt.Path)
			}
		}
	}
	return paths
}

// newlyHeldDeclined returns the copies that have a declined commit, unless the base had both the copy and the decline.
func newlyHeldDeclined(side *workspace.Side, before *drift.Input) ([]mirror.Step, error) {
	if before == nil || len(side.Baseline.Declined()) == 0 {
		return nil, nil
	}
	_, declined, err := commits.History(side).Noted()
	if err != nil {
		return nil, err
	}
	in := side.Pooled()
	steps, err := mirror.DeclinedThatArrives(&in, before, declined)
	if err != nil {
		return nil, err
	}
	newlyDeclined := slices.DeleteFunc(declined, func(c mirror.Commit) bool {
		return slices.ContainsFunc(before.Baseline.Declined(), func(note baseline.Declined) bool { return note.Commit == c.ID })
	})
	held, err := mirror.DeclinedButHeld(&in, newlyDeclined)
	for _, step := range held {
		if !slices.ContainsFunc(steps, func(other mirror.Step) bool { return other.Path == step.Path }) {
			steps = append(steps, step)
		}
	}
	return steps, err
}
