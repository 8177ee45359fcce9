package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Sync plans how upstream's changes come into the downstream, keeping every local edit.
//
// The input's downstream should be a commit. The plan then depends on nothing
// that carrying it out changes before the baseline, so an interrupted sync plans the same again.
func Sync(in drift.Input, move Move, choices Choices) (Plan, error) {
	if err := choices.validate(); err != nil {
		return Plan{}, err
	}
	p, err := newPlanner(in, move)
	if err != nil {
		return Plan{}, err
	}
	if err := p.refuseHalfMoved(); err != nil {
		return Plan{}, err
	}
	if err := p.carryNewTransforms(); err != nil {
		return Plan{}, err
	}
	files, err := p.files(p.classifyForSync)
	if err != nil {
		return Plan{}, err
	}
	if err := p.askAboutOldBranch(files, true); err != nil {
		return Plan{}, err
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return f.state == current && choices.byName(f) == noSide })
	steps, err := p.steps(files, func(f *file) (Step, error) { return p.syncFile(f, &choices) })
	if err != nil {
		return Plan{}, err
	}
	brought, broughtSteps, unmappedSteps, err := p.bringNeeded(files, steps, &choices)
	if err != nil {
		return Plan{}, err
	}
	files, steps = append(files, brought...), append(steps, broughtSteps...)
	if err := p.weigh(files, steps, &choices, p.sinceBase(files)); err != nil {
		return Plan{}, err
	}
	if err := leaveObstructed(p.Downstream, steps); err != nil {
		return Plan{}, err
	}
	if err := leaveDangling(p.Downstream, steps, choices.Theirs); err != nil {
		return Plan{}, err
	}
	outputSteps, err := p.generate(&choices, files, steps)
	if err != nil {
		return Plan{}, err
	}
	if err := p.weighOutputs(files, steps, outputSteps, &choices); err != nil {
		return Plan{}, err
	}
	patchSteps, err := stepsForPatches(p.Scope, steps)
	if err != nil {
		return Plan{}, err
	}
	notes, err := p.upstreamNotes(steps)
	if err != nil {
		return Plan{}, err
	}
	plan, err := p.plan(slices.Concat(steps, unmappedSteps, patchSteps, outputSteps), p.digestAfter(files, steps), notes)
	if err != nil {
		return Plan{}, err
	}
	losses := lossFinder{p.Input, p.History, &p.result}
	if err := losses.notePassedOver(&plan); err != nil {
		return Plan{}, err
	}
	// Keeping our side records its edits, as a record by name does.
	kept := object.NewPlaces(choices.Ours)
	isKept := func(step *Step) bool { return step.Action == UpdateRow && kept.Hold(step.Path) }
	losses.noteUndone(&plan, isKept, isKept)
	return plan, nil
}

// classifyForSync spares the proof where a sync needs none.
func (p *planner) classifyForSync(f *file) (state, error) {
	switch {
	case f.isEqual():
		return equal, nil
	case f.isDeferred() && !f.due:
		return waiting, nil
	case p.isUntouchedMirror(f) && len(f.declined) == 0:
		return untouched, nil
	}
	return p.prove(f)
}

// isUntouchedMirror tells, without reading any content, that our copy holds nothing of ours.
func (p *planner) isUntouchedMirror(f *file) bool {
	switch {
	case !f.isAsMirrored(), f.record.Keeps != "", f.hasNoTarget:
		return false
	case f.record.Ours == f.record.Base:
		return true
	}
	// Under other transforms or patches than the row's, its two blobs cannot be checked against each other.
	return p.MayDeriveAnew() && !f.isDeferred()
}

// digestAfter keeps the old digest while a mirror waits for its rewrite, since only the digest tells it from an edit.
func (p *planner) digestAfter(files []*file, steps []Step) string {
	for i, f := range files {
		if steps[i].Open && f.record.Ours != f.record.Base && p.isUntouchedMirror(f) {
			return p.Baseline.Transforms()
		}
	}
	return p.Scope.Digest()
}

// syncFile plans for one file, lets a person's choice overrule that, and holds back what must not be written.
func (p *planner) syncFile(f *file, choices *Choices) (step Step, err error) {
	switch f.state {
	case current:
		step = f.step(Leave, cause.Unchanged)
	case waiting:
		step = f.step(Leave, cause.Deferred{Until: f.record.Deferred.Until})
	case undecided:
		step = f.question
	case untouched:
		step, err = p.take(f)
	case equal, contained, notHeld:
		step, err = p.provedStep(f)
	case behind:
		step, err = p.bringIn(f)
	}
	if threeway.IsUnreadable(err) {
		step = f.unreadable(err)
	} else if err != nil {
		return step, err
	}
	step = f.derivation.finish(f, step)
	if chosen := choices.sideFor(f, step); chosen != noSide {
		return p.choose(f, step, chosen, choices.Reason)
	}
	return p.vet(f, f.Upstream, step)
}

// take makes our copy upstream's.
func (p *planner) take(f *file) (Step, error) {
	target, err := f.derivation.target(p, f)
	if err != nil {
		return Step{}, err
	}
	step := f.replacement(target)
	switch {
	case f.due:
	case step.Action == Copy && p.transformsChanged():
		step.Causes = []cause.Cause{cause.TransformsChanged}
	case p.Scope.Patches() != nil:
		step.Causes = []cause.Cause{cause.PatchesChanged}
	}
	step.setRecord(mirrorRecord(f.Path, f.record))
	return step, nil
}

// bringIn carries upstream's change into a copy that may hold work of ours.
func (p *planner) bringIn(f *file) (Step, error) {
	change, err := p.incoming(f)
	if err != nil {
		return Step{}, err
	}
	holdsNothingOfOurs := f.copied() == change.Before.File && !change.isFormatted && !f.hasNoTarget
	switch {
	case change.needsFormatter:
		return f.open(Leave, cause.NeedsFormatter), nil
	case change.entangledWith != nil && change.conflicts == 0:
		return f.open(Conflict, cause.BuildsOnDeclined{Commit: change.entangledWith.ID}), nil
	case holdsNothingOfOurs && f.edited() && p.guardsPatch(f):
		// The pin moves on, so only a sync can give the patch up: record would find its premise false.
		return f.open(Leave, cause.Overwritten{Kind: f.record.Kind, Keeps: f.record.Keeps}), nil
	case holdsNothingOfOurs && f.record.Keeps == "" && len(f.declined) == 0:
		return p.take(f)
	}

	step, err := p.carry(f, change, func(covered drift.Blob) (baseline.Record, error) { return p.advanced(f, covered) })
	if err != nil || !step.Writes {
		return step, err
	}
	if slices.Contains([]Action{Copy, ChangeMode, ChangeType}, step.Action) {
		step.Action = Merge
	}
	step.Writes = f.renamed() || step.File != f.Downstream
	switch {
	case step.Open && f.renamed():
		step.setRecord(f.record) // The row stays behind, but goes where the file goes.
	case step.Open:
	case len(f.declined) > 0:
		step.Causes = []cause.Cause{cause.WithoutDeclined{Commits: commitIDs(f.declined)}}
	case step.File == f.Expected && step.Records[0].Kind == baseline.Mirror && !f.isAsMirrored():
		step.Causes = []cause.Cause{cause.MirrorAgain}
	case f.renamed():
		step.Causes = []cause.Cause{cause.WithOurChanges}
	default:
		step.Causes = nil
	}
	return step, nil
}

// upstreamNotes tells of what changed upstream and is easy to overlook.
func (p *planner) upstreamNotes(steps []Step) (notes []string, err error) {
	note := func(text string, paths []string) {
		if len(paths) > 0 {
			notes = append(notes, text+": "+quote.List(paths)+".")
		}
	}
	licences, err := licence.ChangedFiles(&p.Input, p.Pinned, p.result.Paths)
	if err != nil {
		return nil, err
	}
	note("Upstream changed a licence file", licences)
	var omitted []string
	for i := range p.result.Paths {
		if path := &p.result.Paths[i]; path.Behind() && path.Record().IsOmission() && !p.IsFilled(path.Name, path.Upstream) {
			omitted = append(omitted, path.Name)
		}
	}
	note("Upstream changed files that we have omitted", omitted)
	unlisted, err := p.newBesideOurs(steps)
	note("Upstream has new files beside ours, which only_existing leaves out", unlisted)
	return notes, err
}

func (p *planner) newBesideOurs(steps []Step) (names []string, err error) {
	if p.Pinned.Format == 0 || p.Pinned.Root == p.Upstream.Root {
		return nil, nil
	}
	carried := map[string]bool{}
	for i := range steps {
		carried[steps[i].Path] = true
	}
	for _, path := range p.result.Unlisted {
		folder, err := p.Downstream.Entry(object.Parent(path.Name))
		if err != nil {
			return nil, err
		}
		if !folder.Exists() || carried[path.Name] {
			continue
		}
		before, err := p.Pinned.File(path.Source)
		if err != nil {
			return nil, err
		}
		if !before.Exists() {
			names = append(names, path.Name)
		}
	}
	return names, nil
}
