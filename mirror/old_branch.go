package mirror

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file is for a move to a release on another branch. To a merge, a change that only the
// old branch had looks like one that upstream has taken back, so it would go without a word.

// askAboutOldBranch leaves each such file to a person, and holds its row, since no later plan could tell.
// Where it may write, and the new release merges cleanly into a copy that keeps the change, that copy is there to be looked at.
func (p *planner) askAboutOldBranch(files []*file, mayWrite bool) error {
	for _, f := range files {
		lost, isLost := p.LeftBehind[f.from.Source]
		if !isLost || f.state == equal || f.state == undecided || f.isOmitted() || f.record.Base != lost.After.File {
			continue
		}
		f.ask(Leave, cause.OnOldBranch{})
		f.question.setRecord(f.record.Undeferred().Held(baseline.HoldOldBranch))
		var err error
		if f.question.OldBranchHad, err = threeway.OrNote(lost.Diff()); err != nil {
			return err
		}
		if f.awaitsRename() {
			f.question.Records = []baseline.Record{f.record.Undeferred().Held(baseline.HoldOldBranch)} // The copy stays where it is.
		}
		if mayWrite && f.due {
			err = p.keepOldBranch(f, lost.Before)
		}
		if err != nil && !threeway.IsUnreadable(err) {
			return err
		}
	}
	return nil
}

// keepOldBranch merges from the old file without that change, so that the change counts as an edit of ours.
func (p *planner) keepOldBranch(f *file, without drift.Blob) (err error) {
	isPlain := f.from.Patches() == nil && len(f.picked)+len(f.declined) == 0 && !f.edited()
	if !isPlain || !without.IsRegular() || !f.Upstream.IsRegular() {
		return nil
	}
	var change threeway.Change
	if change.Before, err = p.Scope.DerivationOf(f.from.Name).MergeSide(without); err != nil {
		return err
	}
	if change.After, err = p.Theirs(f.Name, f.Upstream); err != nil {
		return err
	}
	merged, err := change.Merge(p.Ours(f.from.Name, f.copied()), threeway.Options{Keep: f.record.Keeps})
	if err != nil || !merged.IsClean() || merged.File == f.Expected || p.Scope.IsFrozen(f.Name) || p.Scope.IsFrozen(f.from.Name) {
		return err
	}
	record := f.record.Undeferred()
	record.Base, record.Ours = f.Upstream, merged.File
	f.question.Action, f.question.Causes = Conflict, []cause.Cause{cause.OnOldBranch{IsKept: true}}
	f.question.write(merged.Blob)
	f.question.setRecord(widened(record).Held(baseline.HoldOldBranch))
	return nil
}
