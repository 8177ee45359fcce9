package drift

import (
	"bytes"
	"errors"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file is the rule: it gives one path its finding. There are three versions, chosen by the baseline's format
// and the config's downstream_edits, and in each the first case that fits decides. A path that differs and is
// still green is then checked for changes that its row cannot show: see [Due].

var noRow = baseline.Row{Kind: baseline.Mirror}

// judge sets the finding of a path in scope.
func (in *Input) judge(p *Path) (err error) {
	row := p.Row
	if row == nil {
		row = &noRow
	}
	switch {
	case in.Baseline.TwoColumn():
		p.Finding, p.Severity = twoColumnRule(p, row)
	case in.Scope.AllowsEdits():
		p.Finding, p.Severity, err = in.allowRule(p, row)
	default:
		p.Finding, p.Severity, err = in.recordRule(p, row)
	}
	if err != nil || p.Row == nil || p.Severity == Error || p.Expected == p.Downstream || in.Baseline.TwoColumn() {
		return err
	}
	p.Due, err = in.due(p, row)
	switch p.Due {
	case NewTransforms:
		p.Finding, p.Severity = PremiseFailed, Error
	case RevertedPick, HiddenChange, StoppedTransform:
		p.Finding, p.Severity = UpstreamChanged, Error
	}
	return err
}

// due is for a copy that differs, and that its row excuses. It returns what the copy lacks although upstream's
// file is still the row's: a change of the transforms or the patches, or the revert of a picked commit.
func (in *Input) due(p *Path, row *baseline.Row) (Due, error) {
	switch {
	case row.Kind == baseline.Deferred, !p.Derivation.HasOriginal(): // No transform has to reach it yet.
	case row.Kind == baseline.Mirror && row.Downstream == p.Downstream && in.MayDeriveAnew():
		return NewTransforms, nil
	case in.hasNewTransforms && p.Upstream.IsRegular() && p.Downstream.IsRegular():
		if lacks, err := in.lacksNewTransforms(p); err != nil || lacks {
			return NewTransforms, err
		}
	case p.Upstream.IsRegular() && p.Downstream.IsRegular():
		if state, err := in.ChangeOfPatches(p).StateIn(in.Ours(p.Name, p.Downstream)); err != nil || state != evidence.Present {
			return NewTransforms, err
		}
	}
	if isReverted, err := in.hasRevertedPick(row); err != nil || isReverted {
		return RevertedPick, err
	}
	return 0, nil
}

// hasRevertedPick is for a row whose upstream file is still the one from before its picks.
// So if upstream has had one of those commits since, it has undone it.
func (in *Input) hasRevertedPick(row *baseline.Row) (bool, error) {
	if in.HasCommit == nil || in.Commit == in.Baseline.Pin() {
		return false, nil
	}
	for _, pick := range row.Record().Why().Picks() {
		has, err := in.HasCommit(in.Commit, pick)
		if err == nil && has && row.Kind == baseline.Deferred {
			var isDeferred bool // One that the pin has is a part of the change that waits.
			isDeferred, err = in.HasCommit(in.Baseline.Pin(), pick)
			has = !isDeferred
		}
		if err != nil || has {
			return has, err
		}
	}
	return false, nil
}

// lacksNewTransforms reports whether an edited copy may lack what a change of the transforms does to its original.
func (in *Input) lacksNewTransforms(p *Path) (bool, error) {
	if in.ScopeOfRows == nil && in.Baseline.Transforms() != "" {
		return true, nil // Nobody knows what the old ones did.
	}
	change, err := in.ChangeOfTransforms(p.Name, p.Upstream)
	if threeway.IsUnreadable(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	ours := in.Ours(p.Name, p.Downstream)
	state, err := change.StateIn(ours)
	if err != nil || state != evidence.Unclear || in.ScopeOfRows != nil {
		return state != evidence.Present, err
	}
	// We have edited the very lines that they change. The rows had no transforms, so the copy lacks these if they would still change it.
	text, _ := ours.Text()
	return !bytes.Equal(in.Scope.Transform(p.Name, text), text), nil
}

// findHidden turns those paths red whose copy is as expected only because a transform keeps upstream's change out, or no longer matches.
func (in *Input) findHidden(paths []Path) error {
	var suspects []*Path
	var bases []File
	for i := range paths {
		p := &paths[i]
		if p.Finding != OutdatedRow || p.Row == nil || !p.Behind() || !p.HasOriginal() {
			continue
		}
		record := p.Record()
		isTransformed := p.Expected.Blob != p.Upstream.Blob || record.Ours.Blob != record.Base.Blob
		if isTransformed && len(in.Scope.RulesFor(p.Name)) > 0 {
			suspects, bases = append(suspects, p), append(bases, record.Base)
		}
	}
	if len(suspects) == 0 || in.Baseline.TwoColumn() {
		return nil
	}
	_ = object.Prefetch(in.Upstream, bases) // One that is gone shows nothing.
	scope, byName := in.OnBalance(), map[string]*Path{}
	for i, p := range suspects {
		before, err := in.MergeBase(p.Name, bases[i])
		if err != nil {
			continue
		}
		upstream := balance.Change{Before: in.Upstream.BlobOf(p.Name, bases[i]).Old(), After: in.Upstream.BlobOf(p.Name, p.Upstream)}
		ours := balance.Change{Before: before, After: in.Ours(p.Name, p.Downstream)}
		scope.Files, byName[p.Name] = append(scope.Files, balance.File{Path: p.Name, Upstream: upstream, Ours: ours, ByHand: true}), p
	}
	findings, err := balance.Check(scope)
	for _, finding := range findings {
		switch p := byName[finding.Path]; {
		case finding.Kind.HidesChange():
			p.Finding, p.Severity, p.Due = UpstreamChanged, Error, HiddenChange
		case finding.Kind == balance.RuleStopped, finding.Kind == balance.Lost:
			p.Finding, p.Severity, p.Due = UpstreamChanged, Error, StoppedTransform
		}
	}
	return err
}

// transformAndJudge is judge for a path that needs content. A file past the size
// limit proves nothing, so its path is red unless the row needs no such proof.
func (in *Input) transformAndJudge(p *Path) error {
	expected, err := p.Derivation.Expected(in.Upstream.BlobOf(p.Name, p.Upstream))
	untransformed := errors.Is(err, object.ErrTooLarge)
	bad, isBadPatch := errors.AsType[BadPatchError](err)
	switch {
	case untransformed:
		p.Expected = object.Unknown(p.Upstream.Mode)
	case isBadPatch:
		p.Expected, p.BadPatch = object.Unknown(p.Upstream.Mode), bad.Patch.Path
	case err != nil:
		return err
	default:
		p.Expected = expected.File
	}
	err = in.judge(p)
	if errors.Is(err, object.ErrTooLarge) {
		p.Finding, p.Severity, p.TooLarge = PremiseFailed, Error, true
		return nil
	}
	p.TooLarge = untransformed && needsTransform(p)
	return err
}

// needsTransform reports whether a finding is one that only the transformed file could clear.
func needsTransform(p *Path) bool {
	switch p.Finding {
	case UpstreamAdded, UpstreamChanged:
		return p.Severity == Error
	case PremiseFailed:
		return p.Recorded().Kind == baseline.Mirror && p.Recorded().Keeps == ""
	default:
		return false
	}
}

// recordRule lets a row excuse one exact state of both sides.
func (in *Input) recordRule(p *Path, row *baseline.Row) (Kind, Severity, error) {
	switch {
	case p.Expected == p.Downstream && row.Kind != baseline.Mirror:
		return StaleRow, Error, nil
	case p.Expected == p.Downstream && outdated(p, row):
		if kept, err := in.Keeps(p, row.Keeps); err != nil || !kept {
			return PremiseFailed, Error, err
		}
		return OutdatedRow, Warning, nil
	case p.Expected == p.Downstream:
		return "", "", nil
	case p.Upstream != row.Upstream:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error, nil
	case p.Downstream != row.Downstream:
		return move(row.Downstream, p.Downstream, DownstreamAdded, DownstreamChanged, DownstreamDeleted), Error, nil
	case row.Kind.NeedsReason() && row.Reason == "":
		return NoReason, Error, nil
	}
	if holds, err := in.PremiseHolds(p, row.Kind, row.Keeps); err != nil || !holds {
		return PremiseFailed, Error, err
	}
	switch {
	case in.Expired(row):
		return Expired, Error, nil
	case row.Kind == baseline.Unreviewed:
		return Unreviewed, Warning, nil
	}
	return "", "", nil
}

// allowRule lets the downstream move freely, as long as it keeps what it promised to.
func (in *Input) allowRule(p *Path, row *baseline.Row) (Kind, Severity, error) {
	if kept, err := in.Keeps(p, row.Keeps); err != nil || !kept {
		return PremiseFailed, Error, err
	}
	switch {
	case in.Expired(row):
		return Expired, Error, nil
	case p.Expected == p.Downstream && row.Kind != baseline.Mirror:
		return OutdatedRow, Warning, nil
	case p.Expected == p.Downstream && outdated(p, row):
		return OutdatedRow, Warning, nil
	case p.Expected == p.Downstream:
		return "", "", nil
	case p.Upstream != row.Upstream:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error, nil
	case !p.Derivation.HasOriginal() && p.Downstream != row.Downstream:
		// No merge could keep the edit when upstream moves.
		return move(row.Downstream, p.Downstream, DownstreamAdded, DownstreamChanged, DownstreamDeleted), Error, nil
	}
	if holds, err := p.Derivation.admits(in, p, row.Kind); err != nil || !holds {
		return PremiseFailed, Error, err
	}
	if row.Kind == baseline.Unreviewed {
		return Unreviewed, Warning, nil
	}
	return "", "", nil
}

// twoColumnRule is the shell gate's, with a warning for what that misses.
func twoColumnRule(p *Path, row *baseline.Row) (Kind, Severity) {
	switch {
	case p.Upstream.Exists() && p.Expected.Blob != p.Downstream.Blob && p.Upstream.Blob != row.Upstream.Blob:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error
	case !p.Upstream.Exists() && row.Upstream.Exists():
		return UpstreamDeleted, Warning
	case p.State() == Differs && p.Expected.Mode != p.Downstream.Mode:
		return UpstreamChanged, Warning
	case p.Row != nil && p.Upstream.Blob != row.Upstream.Blob:
		return OutdatedRow, Warning
	}
	return "", ""
}

func outdated(p *Path, row *baseline.Row) bool {
	isNowhere := !p.Upstream.Exists() && !p.Downstream.Exists()
	return row.Upstream != p.Upstream || row.Downstream != p.Downstream || isNowhere
}

func move(from, to File, added, changed, deleted Kind) Kind {
	switch {
	case !from.Exists():
		return added
	case !to.Exists():
		return deleted
	}
	return changed
}

// Expired reports whether a row is a deferral whose last day has passed.
func (in *Input) Expired(row *baseline.Row) bool {
	if row == nil || row.Kind != baseline.Deferred {
		return false
	}
	return in.Today == "" || in.Today > row.Deferral.Until // Without a date, nothing shows that it still runs.
}

// needsContent reports which sides of a path judge will read.
func (in *Input) needsContent(p *Path) (theirs, ours bool) {
	transformed, ours := p.Derivation.reads(p)
	mayHaveOtherRules := transformed || in.ScopeOfRows != nil
	switch row := p.Row; {
	case ours:
		return transformed, true
	case row == nil:
		return transformed, false
	case in.hasNewTransforms && mayHaveOtherRules && p.Upstream == row.Upstream && p.Upstream != p.Downstream:
		return true, true
	case in.Scope.AllowsEdits():
		return transformed, row.Keeps != "" // The only premise that this rule verifies.
	case row.Keeps == "" && !comparesText(row.Kind):
		return transformed, false
	case row.Kind == baseline.Mirror:
		return transformed, true // It may keep a text that both sides have lost.
	case p.Upstream != row.Upstream || p.Downstream != row.Downstream:
		return transformed, false // A move decides before the premise does.
	}
	return transformed || comparesText(p.Row.Kind), true
}
