// Package repin plans a baseline from the copies as they stand at a pin: the first one,
// one for another pin, or the upgrade of one with two columns. It writes no copy. Start with [Plan].
package repin

import (
	"cmp"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/mirror"
)

// Plan plans the baseline of copies that were taken from the input's upstream commit, but for
// those in older, which gives by our path the version that each was taken from. Their rows are behind.
//
// With a nil baseline it plans the first. Otherwise reasons, promises and comments stay, and an edit
// that was not recorded stays red. The steps tell of each row that changed its kind or is left red.
func Plan(in drift.Input, older map[string]drift.File) (mirror.Plan, error) {
	if in.Scope == nil {
		return mirror.Plan{}, drift.ErrNoScope
	}
	isFirst := in.Baseline == nil
	if isFirst {
		in.Baseline = in.Pin(baseline.New(in.Commit), in.Scope.Digest())
	}
	if in.Baseline.TwoColumn() {
		return mirror.Plan{}, errors.New("a two-column baseline has no pin to replace; convert it with driftgate refresh --upgrade")
	}
	found, err := classify(in, older)
	if err != nil {
		return mirror.Plan{}, err
	}
	if isFirst {
		return firstPlan(in, found)
	}
	hasStrays := slices.ContainsFunc(found.Paths, func(p drift.Path) bool { return p.Row == nil && p.State() == drift.DownstreamOnly })
	var steps []mirror.Step
	for i := range found.Paths {
		step, err := repinPath(&in, &found.Paths[i], found.kinds[i], hasStrays)
		if err != nil {
			return mirror.Plan{}, err
		}
		steps = append(steps, keepingHold(found.Paths[i].Record(), step))
	}
	plan := mirror.NewPlan(in.Baseline, steps)
	plan.Steps = slices.DeleteFunc(plan.Steps, func(step mirror.Step) bool { return len(step.Causes) == 0 })
	// The digest stays, so that a sync still brings changed transforms to the patched files.
	plan.Baseline = in.Pin(cmp.Or(plan.Baseline, in.Baseline), in.Baseline.Transforms())
	return plan, nil
}

// repinPath decides one row. The path's Upstream is its new base, and kind is what its content proves against that.
// A step without a cause is not worth a line: the row only gets its new base, or stays as it is.
// Strays are files of ours in the scope that have neither an original nor a row.
func repinPath(in *drift.Input, p *drift.Path, kind baseline.Kind, hasStrays bool) (mirror.Step, error) {
	old, step := p.Record(), mirror.Step{Path: p.Name, Action: mirror.UpdateRow}
	stillDeferred, err := isStillDeferred(in, p, old)
	switch {
	case err != nil, stillDeferred:
		return step, err
	case !p.HasOriginal():
		return step, nil // No content shows which inputs a generated file is from.
	case old.IsVacant() && !p.Downstream.Exists():
		return step, nil // Nobody has said that we do without it.
	case old.Kind == baseline.Omitted && p.State() == drift.Absent:
		return left(p, cause.OmittedAndGone), nil
	case old.Ours.Exists() && p.State() == drift.Absent && hasStrays:
		return left(p, cause.DeletionNotRecorded), nil // Only this row can show that one of those is its copy, renamed.
	case p.Downstream != old.Ours && !canRepinWithoutReason(old.Kind, kind):
		return keepEditRed(p, old.Undeferred()), nil
	}
	next, err := repinned(in, p, old.Undeferred(), kind)
	if next.Kind == baseline.Mirror {
		next.Reasons = next.Reasons.NotAbout(baseline.AboutPick) // A mirror has no commit ahead of its base.
	}
	step.Records = []baseline.Record{next}
	switch {
	case old.Deferred != nil:
		step.Causes = []cause.Cause{cause.DeferralDropped{Reasons: old.Deferred.Reasons}}
	case next.Kind != old.Kind && old.Kind.NeedsReason():
		step.Causes = []cause.Cause{cause.KindChanged{From: old.Kind, To: next.Kind}}
	case next.Kind == baseline.Unreviewed && old.Kind == baseline.Mirror:
		step.Causes = []cause.Cause{cause.NoLongerMirror}
	}
	return step, err
}

// keepingHold lets a row go on waiting for a person. A new pin settles only a doubt about the origin.
func keepingHold(old baseline.Record, step mirror.Step) mirror.Step {
	hold := old.Hold()
	if hold == "" || hold == baseline.HoldOrigin || len(step.Records) == 0 {
		return step
	}
	step.Records[0] = step.Records[0].Held(hold)
	step.Action, step.Open, step.Causes = mirror.Leave, true, []cause.Cause{cause.Held{Hold: hold, Path: step.Path}}
	return step
}

func left(p *drift.Path, why cause.Cause) mirror.Step {
	return mirror.Step{Path: p.Name, Action: mirror.Leave, Open: true, Causes: []cause.Cause{why}}
}

// isStillDeferred reports whether a row defers just the change from its new base to the new pin.
func isStillDeferred(in *drift.Input, p *drift.Path, old baseline.Record) (bool, error) {
	if old.Deferred == nil || old.Base != p.Upstream || !p.HasOriginal() {
		return false, nil
	}
	pinned, err := in.Upstream.File(p.Source)
	return pinned == old.Deferred.Upstream, err
}

// canRepinWithoutReason reports whether a copy that has changed since its row was written is
// upstream's file all the same, and had no patch to lose. So is one that was copied afresh.
func canRepinWithoutReason(old, proven baseline.Kind) bool {
	return old == proven && slices.Contains([]baseline.Kind{baseline.Mirror, baseline.Header, baseline.Whitespace}, old)
}

// keepEditRed gives a row its new base, and lets it go on naming the copy that was recorded.
func keepEditRed(p *drift.Path, record baseline.Record) mirror.Step {
	step := left(p, cause.EditNotRecorded)
	switch {
	case !p.Downstream.Exists():
		return left(p, cause.DeletionNotRecorded) // There is no copy to show another base.
	case record.Kind == baseline.Mirror && !p.Expected.IsUnknown():
		record.Ours = p.Expected
	case p.Expected == p.Downstream:
		step = left(p, cause.DivergenceGone{Kind: record.Kind})
	}
	record.Base = p.Upstream
	if !record.Base.Exists() && !record.Ours.Exists() {
		record = baseline.NoRecord(p.Name)
	}
	step.Records = []baseline.Record{record}
	return step
}

// repinned is the record of a copy that holds no unrecorded edit.
func repinned(in *drift.Input, p *drift.Path, old baseline.Record, kind baseline.Kind) (baseline.Record, error) {
	if p.Upstream == old.Base && p.Downstream == old.Ours && kind != baseline.Mirror {
		return old, nil
	}
	// What driftgate wrote from the content as it was then is written anew.
	reasons := old.Reasons.NotAbout(baseline.AboutMode)
	if slices.Equal(reasons, baseline.ProvenReasons(old.Kind)) {
		reasons = nil
	}
	next := asFound(p, kind, reasons)
	next.Keeps = old.Keeps
	switch {
	case len(reasons) == 0, kind == baseline.Mirror:
		return next, nil
	case !old.Kind.NeedsReason():
		// A remark on a mirror, or on an unreviewed row, excuses nothing.
		next.Kind = asFound(p, kind, nil).Kind
		return next, nil
	}
	holds, err := in.PremiseHolds(p, old.Kind, "")
	switch {
	case holds && old.Kind != baseline.Whitespace:
		next.Kind = old.Kind
	case baseline.ProvenReasons(kind) == nil:
		next.Kind = baseline.Unreviewed // The reason was given for another kind of difference.
	}
	return next, err
}
