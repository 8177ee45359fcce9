package mirror

import (
	"errors"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// patched is the derivation of a copy that our patch files change.
//
// A file's sections are always for its row's merge base, so they are rewritten when the row moves, and only then.
type patched struct {
	result   drift.Blob // What the patches make of upstream's new file, once they are rebased.
	move     patch.Move
	rewrites patch.Rewrites
	renamed  patch.Rewrites // Those that only give the sections upstream's new name.
	stuck    *patch.File    // The first that conflicts with upstream's change.
}

// patchChanges is what the patch files must say once a step's row has moved.
type patchChanges struct {
	rewrites patch.Rewrites
	fromCopy bool // A person's choice is behind them, and not upstream's change.
}

// prepare rebases the patches, and makes the file expect what they will give.
func (d *patched) prepare(p *planner, f *file) (err error) {
	series := p.Scope.Patches()
	d.move, err = patchMove(&p.Input, f.from.Name, f.record.Base, f.Upstream)
	if err != nil {
		return err
	}
	if f.renamed() {
		d.move.NewPath, d.move.NewSource = f.Name, f.Source
		for _, base := range d.move.Bases {
			inPlace := d.move
			inPlace.Now = base
			_, d.renamed, _ = series.Rebase(inPlace)
		}
	} else if f.isEqual() {
		d.move.Bases = nil // Someone has done it by hand.
	}
	var result patch.Version
	result, d.rewrites, d.stuck = series.Rebase(d.move)
	d.result = p.Upstream.BlobOf(f.Name, drift.File{}).With(result.Mode, result.Content)
	if d.stuck != nil {
		d.result.File, f.hasNoTarget = object.Unknown(drift.Regular), true
	}
	f.Expected = d.result.File
	return nil
}

// patchMove reads upstream's two versions of a patched file. Without the base, the patches must apply as they are.
func patchMove(in *drift.Input, path string, base, now drift.File) (move patch.Move, err error) {
	move.Path = path
	old, err := patch.VersionOf(in.Upstream.BlobOf(path, base))
	if err == nil {
		move.Bases = []patch.Version{old}
	} else if !errors.Is(err, object.ErrMissing) {
		return move, err
	}
	move.Now, err = patch.VersionOf(in.Upstream.BlobOf(path, now))
	return move, err
}

func (d *patched) target(p *planner, f *file) (drift.Blob, error) {
	_, err := p.Theirs(f.Name, f.Upstream) // It says why a file could not be rebased.
	return d.result, err
}

func (*patched) mirrored(p *planner, f *file) (drift.Blob, error) { return p.recordedCopy(f), nil }

func (d *patched) obstacle() cause.Cause {
	if d.stuck != nil || len(d.rewrites) > 0 {
		return cause.PatchesMustMove
	}
	return nil
}

// finish lets a step that moves the row take the patches along, or else names the one that is stuck.
func (d *patched) finish(f *file, step Step) Step {
	switch {
	case f.state == waiting, f.state == current:
		return step
	case d.stuck != nil && step.Open:
		step.Causes = slices.Insert(slices.Clone(step.Causes), 0, cause.Cause(cause.PatchConflicts{Patch: d.stuck.String()}))
	case d.stuck != nil:
		step.Action, step.Open, step.Records = Conflict, true, nil
		step.Causes = []cause.Cause{cause.PatchConflicts{Patch: d.stuck.String(), CopyTakesIt: true}}
	case !step.Open:
		step.patches.rewrites = d.rewrites
	}
	if !step.Open || !step.Writes || !f.renamed() {
		return step
	}
	// The file moves and waits for a person. Its row and its patches go along, still for the old merge base:
	// patches that stayed at the old name would seem to be deleted, and the next sync would take them out of our copy.
	if d.renamed == nil {
		return f.open(Conflict, cause.RenamedWithBadPatches)
	}
	step.patches.rewrites = d.renamed
	step.setRecord(f.record)
	return step
}

// choose takes one side whole, and makes the patches say so.
func (d *patched) choose(p *planner, f *file, chosen side, reason string) (step Step, err error) {
	series := p.Scope.Patches()
	switch {
	case chosen == theirSide && d.stuck == nil && f.state == undecided && (f.hasUnnamedPick || hasUndonePatch(f.from)):
		return f.question, nil // The patches may bring back what upstream has reverted.
	case chosen == theirSide && d.stuck == nil:
		// The patches still hold. What goes is only what our copy has beyond them.
		step, err = p.takeTheirs(f, cause.ChoseTheirsWithPatches)
		step.patches.rewrites = d.rewrites
		return step, err
	case chosen == theirSide:
		d.result, err = p.Theirs(f.Name, f.Upstream)
		if err != nil {
			return step, err
		}
		f.Expected = d.result.File
		step, err = p.takeTheirs(f, cause.ChoseTheirs)
		step.patches = patchChanges{series.Drop(d.move), true}
		return step, err
	}
	step, err = p.keepOurs(f, reason)
	if err != nil || step.Open {
		return step, err
	}
	ours, err := patch.VersionOf(p.Ours(f.Name, f.copied()))
	if err != nil {
		return step, err
	}
	rewrites, err := series.Refit(d.move, ours)
	if err != nil {
		return f.open(Conflict, cause.PatchNotRewritten{Err: err}), nil //nolint:nilerr // The step holds it.
	}
	// The patches give our copy now. The reason stays, as a remark on the mirror.
	step.Records[0].Kind, step.patches = baseline.Mirror, patchChanges{rewrites, true}
	return step, nil
}

// record rewrites the patches so that they give our copy, where its row moves past a change that they lack or a person asks for a mirror.
func (*patched) record(r *recorder, path *drift.Path) (Step, error) {
	old := path.Record()
	switch {
	case old.Ours.Exists() && !path.Downstream.Exists() && !r.named[path.Name]:
		return r.passOver(path, cause.LostPatch)
	case !path.Behind() && old.Deferred == nil && r.Kind != baseline.Mirror:
		return r.recordCopy(path)
	case !r.named[path.Name]:
		return r.passOver(path, cause.PatchesInBulk)
	case r.theirRenames[path.Name] != "" && r.Kind != baseline.Local:
		return r.passOver(path, cause.RenamedByUpstream{Source: r.theirRenames[path.Name]})
	case path.Upstream != old.Base && path.Downstream == old.Ours && !r.givesReason():
		return Step{}, refuse(path, cause.CopyUnchanged)
	}
	if err := r.refuseMarkers(path); err != nil {
		return Step{}, err
	}
	move, err := patchMove(&r.Input, path.Name, old.Base, path.Upstream)
	if err != nil {
		return Step{}, err
	}
	ours, err := patch.VersionOf(r.Ours(path.Name, path.Downstream))
	if err != nil {
		return Step{}, err
	}
	rewrites, err := r.Scope.Patches().Refit(move, ours)
	if err != nil {
		return Step{}, refuse(path, cause.PatchNotRewritten{Err: err, InRecord: true})
	}
	kept, err := r.Input.Keeps(path, old.Keeps)
	if err != nil {
		return Step{}, err
	}
	if !kept {
		return Step{}, refuse(path, cause.FalsePremise{Kind: baseline.Mirror, Keeps: old.Keeps, OnlyByText: true})
	}
	record := baseline.Record{Base: path.Upstream, Ours: path.Downstream, Kind: baseline.Mirror, Reasons: r.reasonsAfter(old.Reasons), Keeps: old.Keeps}
	if path.Upstream != old.Base {
		record.Reasons = record.Reasons.Own() // The patches hold whatever is left of a picked commit.
	}
	step := Step{Path: path.Name, Action: UpdateRow, Causes: []cause.Cause{cause.RecordedWithPatches}, patches: patchChanges{rewrites, true}}
	step.setRecord(record)
	step.Missing, err = Lacking(&r.Input, path.Name, old.Base, path, path.Downstream)
	return step, err
}

// stepsForPatches returns the steps that rewrite or delete patch files, for those of the others that are carried out.
func stepsForPatches(scope *drift.Scope, steps []Step) (patchSteps []Step, err error) {
	all, fromCopy := patch.Rewrites{}, map[*patch.File]bool{}
	for i := range steps {
		changes := steps[i].patches
		maps.Copy(all, changes.rewrites)
		for section := range changes.rewrites {
			fromCopy[section.File] = fromCopy[section.File] || changes.fromCopy
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	edits, err := scope.Patches().Edits(all)
	for _, edit := range edits {
		why := cause.PatchRewritten{IsSeries: edit.Patch == nil, IsDeleted: !edit.File.Exists(), FromCopy: fromCopy[edit.Patch], FilesTaken: edit.Dropped}
		step := Step{Path: edit.Path, Action: Merge, Causes: []cause.Cause{why}, Writes: true, File: edit.File, Content: edit.Content, occupied: true}
		if why.IsDeleted {
			step.Action = Delete
		}
		// The new text is made from the old, even if that is not committed. It is stored all the same, for an abort.
		step.Disposable, step.Recorded = edit.Was.File, drift.Blob{File: edit.Was.File, Content: edit.Was.Content}
		patchSteps = append(patchSteps, step)
	}
	return patchSteps, err
}

// ScopeAfter returns the scope with its patch files as the plan leaves them.
func (p *Plan) ScopeAfter(scope *drift.Scope) (*drift.Scope, error) {
	if scope == nil {
		return nil, drift.ErrNoScope
	}
	own := scope.Patches().OwnFiles()
	if len(own) == 0 || !slices.ContainsFunc(p.Edits(), func(edit object.Edit) bool { return slices.Contains(own, edit.Path) }) {
		return scope, nil
	}
	tree, err := scope.Patches().Tree.With(p.Edits()...)
	if err != nil {
		return nil, err
	}
	return scope.WithPatches(tree)
}
