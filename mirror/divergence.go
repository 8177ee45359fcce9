package mirror

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file is how Record writes down a copy that differs from its original.

// recordCopy writes the row of a copy that differs, at the pin.
func (r *recorder) recordCopy(path *drift.Path) (Step, error) {
	if successor := r.theirRenames[path.Name]; successor != "" && r.Kind != baseline.Local {
		return r.recordBeforeRename(path, successor)
	}
	old := path.Record()
	edited, advances := path.Downstream != old.Ours, path.Behind() || old.Deferred != nil
	if advances && !r.named[path.Name] {
		return r.passOver(path, cause.ChangeInBulk)
	}
	if !edited && old.Kind == baseline.Mirror && !r.named[path.Name] {
		return r.passOver(path, cause.NoEditInBulk)
	}
	if edited || advances {
		if err := r.refuseMarkers(path); err != nil {
			return Step{}, err
		}
	}
	loss, err := r.lostPatch(path)
	if err != nil {
		return Step{}, err
	}
	if loss != nil && !r.named[path.Name] {
		return r.passOver(path, loss)
	}
	next, err := r.divergentRecord(path)
	if err != nil {
		return Step{}, err
	}
	if err := r.refuseFalsePremise(path, next); err != nil {
		return Step{}, err
	}
	step := stepRecording(old, next)
	if loss != nil {
		step.because(cause.Overruled{Cause: loss})
	}
	if !advances {
		return step, r.refuseWithoutReason(path, next, false)
	}

	// The row advances on a person's word, so the step shows what our copy lacks.
	if !edited && !r.givesReason() {
		return Step{}, refuse(path, cause.CopyUnchanged)
	}
	step.Missing, err = Lacking(&r.Input, path.Name, old.Base, path, path.Downstream)
	if err != nil {
		return Step{}, err
	}
	if !edited && len(next.Reasons.NewSince(old.AllReasons())) == 0 && !next.IsOmission() {
		step.because(cause.SameReason)
	}
	return step, r.refuseWithoutReason(path, next, !step.Missing.Empty())
}

// recordBeforeRename covers our edit and leaves the row behind, so that a sync moves the file with its patch.
func (r *recorder) recordBeforeRename(path *drift.Path, successor string) (Step, error) {
	old := path.Record()
	if path.Downstream == old.Ours || !r.named[path.Name] {
		return r.passOver(path, cause.RenamedByUpstream{Source: successor})
	}
	next, err := r.editedRecord(path)
	if err != nil {
		return Step{}, err
	}
	step := stepRecording(old, next)
	step.because(cause.RenamedByUpstream{Source: successor, IsRecorded: true})
	return step, r.refuseMarkers(path)
}

// findSuccessors returns, by our path, what the files that we hold and upstream has dropped seem to have become.
// Once such a copy counted as our own, no fix would reach it. A person who names both paths has seen the rename.
func (r *recorder) findSuccessors(paths []drift.Path, result *drift.Result) (map[string]string, error) {
	successors := map[string]string{}
	var gone, arrived []rename.End
	for i := range paths {
		path := &paths[i]
		if base := path.Record().Base; base.Exists() && path.HasOriginal() && !path.Upstream.Exists() && path.Downstream.Exists() {
			gone = append(gone, rename.End{Name: path.Name, Source: path.Source, File: base})
		}
	}
	if len(gone) == 0 {
		return successors, nil
	}
	for _, path := range slices.Concat(result.Paths, result.Unlisted) {
		isUndecided := path.Record().IsVacant() || path.Record().Kind == baseline.Unreviewed
		if path.Upstream.Exists() && !path.Downstream.Exists() && isUndecided && !r.named[path.Name] {
			arrived = append(arrived, rename.End{Name: path.Name, Source: path.Source, File: path.Upstream})
		}
	}
	arrived = rename.Plausible(gone, arrived)
	pairs, err := rename.Similar(r.Upstream, gone, arrived)
	for i, j := range pairs {
		successors[gone[i].Name] = arrived[j].Source
	}
	return successors, err
}

// editedRecord covers our present copy with a record whose merge base stays behind the pin. It has no deferral.
func (r *recorder) editedRecord(path *drift.Path) (baseline.Record, error) {
	old := path.Record().Undeferred()
	base, err := r.MergeBase(path.Name, old.Base)
	if err != nil {
		return old, err
	}
	atBase := *path
	atBase.Upstream, atBase.Expected, atBase.Row = old.Base, base.File, new(old.Row())
	if base.File == path.Downstream {
		return mirrorRecord(&atBase, old), nil
	}
	next, err := r.divergentRecord(&atBase)
	if err != nil {
		return old, err
	}
	if err := r.refuseFalsePremise(&atBase, next); err != nil {
		return old, err
	}
	return next, r.refuseWithoutReason(path, next, false)
}

func (r *recorder) divergentRecord(path *drift.Path) (next baseline.Record, err error) {
	old := path.Record()
	earlier := old.Why()
	if old.Kind == baseline.Unreviewed && !path.DiffersOnlyInMode() {
		earlier = earlier.NotAbout(baseline.AboutMode)
	}
	next = baseline.Record{Path: path.Name, Base: path.Upstream, Ours: path.Downstream, Reasons: r.reasonsAfter(earlier), Keeps: cmp.Or(r.Request.Keeps, old.Keeps)}
	if path.Upstream == old.Base {
		next.Reasons = next.Reasons.With(earlier.OfCommits()...) // They stay until the row moves past them.
	}
	dropsFile := !path.Downstream.Exists() && r.givesReason()
	if dropsFile || r.Kind == baseline.Mirror {
		next.Keeps = r.Request.Keeps
	}
	next.Kind, err = r.kindOf(path, old.Kind, next.Reasons)
	return next, err
}

// kindOf returns the kind that was asked for, or else the row's own, or else the narrowest that is true.
func (r *recorder) kindOf(path *drift.Path, old baseline.Kind, reasons baseline.Reasons) (baseline.Kind, error) {
	switch {
	case r.Kind != "" && r.Kind != baseline.Deferred:
		return r.Kind, nil
	case !path.HasOriginal() && path.Downstream.Exists():
		return baseline.Patch, nil // No content shows that a generator has made it.
	case old == baseline.Unreviewed && reasons.ExplainNoEdit(), old == baseline.Unreviewed && r.resolves && len(reasons) == 0:
		return old, nil // Nobody has explained the rest.
	case old.NeedsReason() && !r.givesReason():
		return old, nil // The old reason was given for the old kind, so another kind needs a new one.
	case old.NeedsReason():
		if holds, _ := r.PremiseHolds(path, old, ""); holds {
			return old, nil
		}
	}
	kinds, err := r.Classify([]drift.Path{*path}, baseline.Whitespace, baseline.Header)
	if err != nil {
		return "", err
	}
	return kinds[0], nil
}

// lostPatch says why an edit is not plainly new work on top of what its row recorded, or is nil if it is.
// A bulk record accepts only such work. By name, any edit is recorded, and the cause is shown.
func (r *recorder) lostPatch(path *drift.Path) (cause.Cause, error) {
	var none cause.Cause
	old := path.Record()
	onlyGainsMode := cmp.Or(old.Base, old.Ours).Mode == object.Regular && old.Ours.Mode == object.Regular
	losesMode := path.Downstream.Exists() && path.Downstream.Mode != old.Ours.Mode && !onlyGainsMode
	switch {
	case !path.HasOriginal(), path.Downstream == old.Ours, !old.Ours.Exists():
		return none, nil
	case losesMode && !r.named[path.Name]:
		return cause.ModeInBulk, nil
	case !old.Base.Exists(), old.Base == old.Ours:
		return none, nil
	case old.Kind == baseline.Header, old.Kind == baseline.Whitespace:
		if holds, _ := r.PremiseHolds(path, old.Kind, ""); holds {
			return none, nil
		}
	}
	base, err := r.MergeBase(path.Name, old.Base)
	switch {
	case threeway.IsUnreadable(err):
		return cause.ReplacedPatch, nil
	case err != nil:
		return none, err
	case r.undoesTransforms(path, base):
		return cause.LostTransform, nil
	case old.Kind == baseline.Mirror:
		return none, nil
	}
	ourPatch := threeway.Change{Before: base, After: r.Ours(path.Name, old.Ours).Old()}
	copied := r.Ours(path.Name, path.Downstream)
	state, err := ourPatch.StateIn(copied)
	if err != nil || state == evidence.Present {
		return none, err
	}
	texts, _ := object.Texts(base, ourPatch.After, copied) // What cannot be read is no rewording.
	switch {
	case texts != nil && evidence.Rewords(texts[0], texts[1], texts[2]):
		return none, nil
	case state == evidence.Absent:
		return cause.LostPatch, nil
	case state == evidence.Partly:
		return cause.LostPartOfPatch, nil
	}
	return cause.ReplacedPatch, nil
}

// undoesTransforms reports whether an edit brings back a line of upstream's that our transforms rewrite or delete.
func (r *recorder) undoesTransforms(path *drift.Path, base drift.Blob) bool {
	old := path.Record()
	if base.Blob == old.Base.Blob {
		return false
	}
	texts, _ := object.Texts(r.Upstream.BlobOf(path.Name, old.Base).Old(), base, r.Ours(path.Name, old.Ours).Old(), r.Ours(path.Name, path.Downstream))
	if texts == nil {
		return false
	}
	rewritten := map[string]bool{}
	for i, text := range texts[:3] {
		for line := range bytes.Lines(text) {
			rewritten[string(line)] = i == 0
		}
	}
	return slices.ContainsFunc(slices.Collect(bytes.Lines(texts[3])), func(line []byte) bool { return rewritten[string(line)] })
}

func (r *recorder) refuseMarkers(path *drift.Path) error {
	marked, err := r.HasNewMarkers(path, path.Downstream)
	if marked {
		return refuse(path, cause.HasMarkers)
	}
	return err
}

// refuseWithoutReason demands a reason, which under "allow" only a row that lacks an upstream change needs.
func (r *recorder) refuseWithoutReason(path *drift.Path, next baseline.Record, lacksChange bool) error {
	needsReason := lacksChange || !r.Scope.AllowsEdits()
	staysUnreviewed := r.resolves && next.Kind == baseline.Unreviewed
	if needsReason && len(next.Reasons) == 0 && !staysUnreviewed {
		return refuse(path, cause.NeedsReason{Kind: next.Kind})
	}
	return nil
}

func (r *recorder) refuseFalsePremise(path *drift.Path, next baseline.Record) error {
	kind := next.Row().Kind
	holds, err := r.PremiseHolds(path, kind, next.Keeps)
	if holds && r.Kind == baseline.Whitespace {
		// What may be granted is stricter than the premise of a row that exists.
		if kinds, err := r.Classify([]drift.Path{*path}, baseline.Whitespace); err == nil && kinds[0] != baseline.Whitespace {
			return refuse(path, cause.SpaceHasMeaning)
		}
	}
	switch {
	case evidence.IsTooLarge(err):
		return refuse(path, cause.PremiseUnchecked{Err: err})
	case err != nil, holds:
		return err
	case path.Patches() != nil && next.Keeps == "":
		return refuse(path, cause.PatchesDisagree)
	}
	return refuse(path, cause.FalsePremise{Kind: kind, Keeps: next.Keeps, IsOldKind: r.Kind == "" && !r.givesReason()})
}
