package mirror

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Refresh plans the baseline after someone has carried upstream's changes by hand.
// It advances a row only with proof, and writes no other file.
func Refresh(in drift.Input, move Move) (Plan, error) {
	p, err := newPlanner(in, move)
	if err != nil {
		return Plan{}, err
	}
	files, err := p.files(p.prove)
	if err != nil {
		return Plan{}, err
	}
	if err := p.askAboutOldBranch(files, false); err != nil {
		return Plan{}, err
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return f.state == current || f.state == waiting })
	steps, err := p.steps(files, p.refreshFile)
	if err != nil {
		return Plan{}, err
	}
	if err := p.weigh(files, steps, &Choices{}, p.sinceBase(files)); err != nil {
		return Plan{}, err
	}
	questions, err := p.askAboutNeeded(files, steps)
	if err != nil {
		return Plan{}, err
	}
	outputSteps, err := p.outputsDue()
	if err != nil {
		return Plan{}, err
	}
	var notes []string
	if p.transformsChanged() {
		notes = append(notes, "The transforms have changed, and only driftgate sync brings that to our files.")
	}
	return p.plan(slices.Concat(steps, questions, outputSteps), p.Baseline.Transforms(), notes)
}

func (p *planner) refreshFile(f *file) (Step, error) {
	switch obstacle := f.derivation.obstacle(); {
	case slices.Contains(p.Unmerged, f.Name):
		return f.open(Conflict, cause.Unmerged), nil
	case obstacle != nil:
		return f.open(Leave, obstacle), nil
	case f.state == undecided:
		return f.question, nil
	case f.state != behind:
		return p.provedStep(f)
	}
	if _, err := p.isCarried(f); err != nil {
		return Step{}, err // It says what cannot be read.
	}
	change, err := p.incoming(f)
	if err != nil {
		return Step{}, err
	}
	missing, err := change.Lacking(p.Ours(f.Name, f.copied()))
	step := f.open(Leave, cause.NotCarried)
	switch {
	case f.awaitsRename():
		step = f.open(Leave, cause.RenameNotFollowed)
	case missing.Empty():
		step = f.open(Leave, cause.HasOtherEdits)
	}
	step.Missing = missing
	return step, err
}

// prove returns how our copy stands to upstream's change. It writes nothing, so only content can speak.
func (p *planner) prove(f *file) (state, error) {
	switch {
	case f.isEqual():
		return equal, nil
	case !f.due && !f.isDeferred():
		return current, nil
	case p.IsFilled(f.Name, f.Upstream):
		return p.proveSubmodule(f), nil
	case f.isOmitted() && f.Upstream.Exists() && len(f.picked) == 0:
		return notHeld, nil
	}
	carried, err := p.isCarried(f)
	switch {
	case carried:
		return contained, nil
	case err != nil && !threeway.IsUnreadable(err):
		return behind, err
	case !f.due:
		return waiting, nil
	}
	return behind, nil
}

// proveSubmodule lets the row of a filled submodule advance only along with the upstream of its folder.
func (p *planner) proveSubmodule(f *file) state {
	filled := p.Filled(f.Name, f.Upstream)
	switch {
	case filled.IsThere && f.isOmitted():
		return notHeld
	case !f.due:
		return waiting
	}
	f.ask(Leave, aboutSubmodule(filled))
	return undecided
}

func aboutSubmodule(filled *drift.FilledSubmodule) cause.Cause {
	return cause.FilledSubmodule{Commit: filled.Commit, Upstream: filled.Upstream, At: filled.At, IsThere: filled.IsThere}
}

// isCarried reports whether our copy is just what a sync would make of the recorded one.
// Where edits are allowed, it is enough that it provably has the change.
func (p *planner) isCarried(f *file) (bool, error) {
	if f.awaitsRename() {
		return false, nil
	}
	change, err := p.incoming(f)
	if err != nil || change.entangledWith != nil || change.undone != nil {
		return false, err
	}
	if p.Scope.AllowsEdits() {
		if has, err := change.IsIn(p.Ours(f.Name, f.Downstream)); err != nil || has {
			return has, err
		}
	}
	return change.Gives(p.recordedCopy(f), f.Downstream)
}

// provedStep advances the row of a file that need not change.
func (p *planner) provedStep(f *file) (Step, error) {
	if f.state == equal {
		return p.equalStep(f)
	}
	if f.state == notHeld {
		step, record := f.step(UpdateRow, cause.NotHeld), f.record.Undeferred()
		if filled := p.Filled(f.Name, f.Upstream); filled != nil {
			step = f.step(UpdateRow, aboutSubmodule(filled))
		}
		record.Base = f.Upstream
		step.setRecord(record)
		return step, nil
	}
	step := f.step(UpdateRow, cause.ContainsChange)
	if len(f.declined) > 0 {
		step = f.step(UpdateRow, cause.WithoutDeclined{Commits: commitIDs(f.declined)})
	}
	record, err := p.advanced(f, p.Ours(f.Name, f.Downstream))
	step.setRecord(record)
	return step, err
}

// advanced returns the record once upstream's change is in, and covers the given copy.
// A mirror's row covers no edit: only record adds a divergence.
func (p *planner) advanced(f *file, covered drift.Blob) (baseline.Record, error) {
	staysMirror := f.record.Kind == baseline.Mirror && len(f.declined) == 0
	if staysMirror || covered.File == f.Expected {
		return mirrorRecord(f.Path, f.record), nil
	}
	record := f.record.Undeferred()
	record.Base, record.Ours = f.Upstream, covered.File
	if len(f.picked)+len(f.declined) == 0 {
		return record, nil
	}
	return p.withCommitReasons(f, record, covered)
}

// equalStep handles a copy that equals upstream's, which may be because a patch was overwritten.
func (p *planner) equalStep(f *file) (Step, error) {
	overwritten := f.open(Leave, cause.Overwritten{Kind: f.record.Kind, Keeps: f.record.Keeps, RowPath: f.from.Name})
	if kept, err := p.Keeps(f.Path, f.record.Keeps); err != nil || !kept {
		return overwritten, err
	}
	why := cause.EqualsUpstream
	if !f.Upstream.Exists() {
		why = cause.GoneFromBoth
		// Our copy may live on under another name, and only this row would show that.
		if hold := f.record.Hold(); hold == baseline.HoldOrigin {
			return f.open(Leave, cause.Held{Hold: hold, Path: f.Name}), nil
		}
	}
	if p.guardsPatch(f) && !f.record.IsOmission() {
		if taken, err := p.upstreamTookPatch(f); err != nil || !taken {
			return overwritten, err
		}
		why = cause.MirrorAgain
		if f.from.Patches() != nil && f.Expected != f.Upstream {
			why = cause.MirrorOfPatches
		}
	}
	step := f.step(UpdateRow, why)
	step.setRecord(mirrorRecord(f.Path, f.record))
	return step, nil
}

// guardsPatch reports whether the file has a divergence that only a person may change or give up.
func (p *planner) guardsPatch(f *file) bool {
	return f.record.Kind != baseline.Mirror && !p.Scope.AllowsEdits()
}

func (p *planner) upstreamTookPatch(f *file) (bool, error) {
	if !f.edited() {
		return true, nil
	}
	change, err := p.incoming(f)
	if err != nil {
		return false, err
	}
	upstream, err := p.Theirs(f.Name, f.Upstream)
	if err != nil {
		return false, err
	}
	return threeway.Change{Before: change.Before, After: p.recordedCopy(f)}.IsIn(upstream)
}

// UpstreamChange returns the change from a merge base, which stood at oldPath, to upstream's present file.
func UpstreamChange(in *drift.Input, oldPath string, base drift.File, path *drift.Path) (change threeway.Change, err error) {
	change.After, err = in.Theirs(path.Name, path.Upstream)
	if err != nil {
		return change, err
	}
	change.Before, err = in.MergeBase(oldPath, base)
	return change, err
}

// Lacking returns what a copy lacks of an [UpstreamChange]. What cannot be read counts as lacking.
func Lacking(in *drift.Input, oldPath string, base drift.File, path *drift.Path, copied drift.File) (threeway.Delta, error) {
	change, err := UpstreamChange(in, oldPath, base, path)
	var missing threeway.Delta
	if err == nil {
		missing, err = change.Lacking(in.Ours(path.Name, copied))
	}
	if errors.Is(err, object.ErrGone) {
		// Without the merge base, any difference from upstream's file may be a change of upstream's.
		whole, _ := threeway.Change{Before: in.Ours(path.Name, copied), After: change.After}.Diff()
		return threeway.Delta{Hunks: whole.Hunks, Note: err.Error()}, nil
	}
	return threeway.OrNote(missing, err)
}
