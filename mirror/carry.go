package mirror

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/transform"
)

// incoming is the change that our copy is to get.
type incoming struct {
	threeway.Change
	// entangledWith is a declined commit that later ones build on. After then holds conflicts, or could not be made at all.
	entangledWith *Commit
	conflicts     int
	unmarked      drift.Blob // What After was, before it got those conflicts.
	// undone is set where upstream has taken back a picked commit that Before lacks, and our copy may still have.
	undone *undonePick

	isFormatted    bool        // Both versions went through our formatter.
	needsFormatter bool        // They would have, but nothing here may run it.
	formatterDrops cause.Cause // They would have, but it loses part of the change.
}

// carry merges a change into our copy. A sync, a pick and a change of the transforms all go through it, and differ in the
// change and in recordFor, which returns the row once the merge is clean. It is given the copy that the row may cover.
//
// The step is open if a person must look at the result. It writes that result all the same.
func (p *planner) carry(f *file, change *incoming, recordFor func(covered drift.Blob) (baseline.Record, error)) (Step, error) {
	if f.edited() {
		if marked, err := p.HasNewMarkers(f.Path, f.copied()); err != nil || marked {
			return f.open(Conflict, cause.OldMarkers), err
		}
	}
	result, err := change.Merge(p.Ours(f.from.Name, f.copied()), p.mergeOptions(f, change))
	switch {
	case err != nil:
		return Step{}, err
	case !result.IsClean(), change.entangledWith != nil:
		return p.conflict(f, change, result)
	case change.undone != nil && result.File != f.Expected:
		step := f.open(Conflict, cause.PickUndone{Commit: change.undone.commit.ID})
		step.Missing = change.undone.reversal
		return step, nil
	}
	step := f.replacement(result.Blob)
	if step.Action == Copy && result.File != change.After.File {
		step.Action = Merge
	}
	covered, known, err := p.coveredBy(f, change, result.Blob)
	if err != nil {
		return Step{}, err
	}
	if !known {
		// The merge is written all the same: a record before it would let upstream's change go.
		step.Open, step.Causes = true, []cause.Cause{cause.UnrecordedEdits}
		return step, nil
	}
	if covered.File != result.File && covered.Content != nil {
		step.Recorded = covered
	}
	record, err := recordFor(covered)
	step.setRecord(record)
	return step, err
}

func (p *planner) mergeOptions(f *file, change *incoming) threeway.Options {
	isEntangled := change.entangledWith != nil // Its markers are already there, in git's default style.
	options := p.markersFor(f, !isEntangled)
	options.Keep = f.record.Keeps
	// Under new transforms, one line can have two spellings, and a proposal might keep both.
	options.Propose = !isEntangled && !p.transformsChanged() && p.Scope.ProposesResolutions()
	return options
}

// markersFor returns the options that give a file's markers their labels, their size and, if wanted, the user's style.
func (p *planner) markersFor(f *file, inStyle bool) (options threeway.Options) {
	options.Labels = p.labels
	options.Markers = func() (_ merge.Style, size int, err error) {
		var style string
		if inStyle && p.ConflictStyle != nil {
			style, err = p.ConflictStyle()
		}
		if err == nil && p.MarkerSize != nil {
			size, err = p.MarkerSize(f.Name)
		}
		return merge.Style(style), size, err
	}
	return options
}

// conflict returns the step that hands a merge over to a person, in the file and in git's index.
func (p *planner) conflict(f *file, change *incoming, result threeway.Merged) (Step, error) {
	step := f.open(Conflict)
	if change.formatterDrops != nil {
		step.because(change.formatterDrops)
	}
	if result.Refusal != 0 {
		step.because(cause.Refused{Refusal: result.Refusal, Keeps: f.record.Keeps})
	} else {
		if change.entangledWith != nil {
			step.because(cause.BuildsOnDeclined{Commit: change.entangledWith.ID, IsMarked: true})
		}
		marked := result.Conflicts + change.conflicts
		step.because(cause.Conflicts{Marked: marked, Proposals: len(result.Proposals), Doubt: result.Doubt, IsUpstreams: result.File == f.Expected})
		step.write(result.Blob)
		step.Proposals, step.Proposed = result.Proposals, marked == 0
	}

	staysUnderOldName := f.renamed() && !step.Writes
	if staysUnderOldName || p.Scope.IsFrozen(f.Name) {
		return step, nil
	}
	if !f.copied().Exists() {
		if obstacle, err := obstacleTo(p.Downstream, f.Name, map[string]bool{"": true}); err != nil || obstacle != "" {
			return step, err
		}
	}
	sides := change.Change
	if change.entangledWith != nil {
		sides.After = change.unmarked // A side is a whole file.
	}
	var err error
	step.Sides, err = sides.Sides(p.Ours(f.from.Name, f.copied()))
	return step, err
}

// coveredBy returns the copy that a row may cover after a clean merge. An edit that nobody recorded survives
// the merge, and is no part of that copy. It is not known if the change cannot be merged without the edit.
func (p *planner) coveredBy(f *file, change *incoming, result drift.Blob) (covered drift.Blob, known bool, err error) {
	isMirror := f.record.Kind == baseline.Mirror
	isRecorded := !isMirror && !f.edited()
	if isRecorded || p.Scope.AllowsEdits() {
		return result, true, nil
	}
	recorded := p.recordedCopy(f)
	if isMirror {
		recorded, err = f.derivation.mirrored(p, f)
	}
	var expected threeway.Merged
	if err == nil {
		expected, err = change.Merge(recorded, threeway.Options{})
	}
	if errors.Is(err, object.ErrGone) {
		return drift.Blob{}, false, nil
	}
	return expected.Blob, expected.IsClean(), err
}

// recordedCopy returns our copy as its row names it.
func (p *planner) recordedCopy(f *file) drift.Blob { return p.Ours(f.Name, f.record.Ours).Old() }

// vet holds back a write that must not be made. Original is upstream's file that the write comes from.
func (p *planner) vet(f *file, original drift.File, step Step) (Step, error) {
	switch {
	case !step.Writes:
		return step, nil
	case p.Scope.IsFrozen(f.Name), p.Scope.IsFrozen(f.from.Name):
		return f.open(Leave, cause.Frozen), nil
	case step.File.Mode == object.Submodule, f.copied().Mode == object.Submodule:
		return f.open(Leave, cause.Submodule), nil
	case !original.IsRegular(), step.Action == UpdateRow:
		return step, nil
	}
	const enough = 8192
	head, err := object.Beginning(p.Upstream, original, enough)
	if err != nil {
		return step, fmt.Errorf("upstream's %s: %w", quote.Path(f.Name), err)
	}
	if original.Blob != f.copied().Blob && isLFSPointer(head) {
		return f.open(Leave, cause.LFSPointer), nil
	}
	return step, refuseDisplacing(p.Scope, f.Name, head)
}

func isLFSPointer(head []byte) bool {
	return len(head) < 1024 && bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/"))
}

// refuseDisplacing stops a prepend that would push down what only works as the first bytes of a file.
func refuseDisplacing(scope *drift.Scope, path string, head []byte) error {
	opening := transform.FirstBytes(head)
	if opening == "" || bytes.HasPrefix(scope.Transform(path, head), []byte(opening)) {
		return nil
	}
	for _, t := range scope.Transforms {
		if t.Prepend != "" && bytes.Contains(scope.Transform(path, nil), []byte(strings.TrimSpace(t.Prepend))) {
			return fmt.Errorf("%s starts with %+q, and prepend would put its text before that; write header in place of prepend in %s, which goes below it",
				quote.Path(path), opening, drift.ConfigFile)
		}
	}
	return nil
}

// leaveObstructed holds back each new file whose place is taken by something that stays.
// A rename that is held back keeps its old file, which may be in another's way, so it looks again after each.
func leaveObstructed(downstream drift.Snapshot, steps []Step) error {
	for heldRename := true; heldRename; {
		heldRename = false
		var removals []object.Edit
		for i := range steps {
			removals = append(removals, slices.DeleteFunc(steps[i].Edits(), func(e object.Edit) bool { return e.File.Exists() })...)
		}
		remaining, err := downstream.With(removals...)
		if err != nil {
			return err
		}
		free := map[string]bool{"": true}
		for i := range steps {
			step := &steps[i]
			if !step.Writes || !step.File.Exists() || step.occupied {
				continue
			}
			obstacle, err := obstacleTo(remaining, step.Path, free)
			if err != nil {
				return err
			}
			if obstacle != "" {
				heldRename = heldRename || step.From != ""
				*step = Step{Path: step.Path, From: step.From, Action: Conflict, Open: true, Causes: []cause.Cause{cause.Obstructed{By: obstacle}}}
			}
		}
	}
	return nil
}

// leaveDangling holds back each symlink that would lead nowhere in place of a file that can be read now, unless a person names it.
func leaveDangling(downstream drift.Snapshot, steps []Step, named []string) error {
	replacesByLink := func(step Step) bool { return step.Writes && step.File.Mode == object.Symlink }
	if !slices.ContainsFunc(steps, replacesByLink) {
		return nil
	}
	outcome, err := downstream.With((&Plan{Steps: steps}).Edits()...)
	if err != nil {
		return err
	}
	for i, step := range steps {
		if !replacesByLink(step) || slices.Contains(named, step.Path) {
			continue
		}
		_, before, err := object.Resolve(downstream, cmp.Or(step.From, step.Path))
		if err != nil {
			return err
		}
		_, after, err := object.Resolve(outcome, step.Path)
		if err != nil {
			return err
		}
		if before.Exists() && !after.Exists() {
			steps[i] = Step{Path: step.Path, From: step.From, Action: Leave, Open: true, Causes: []cause.Cause{cause.DanglingLink}}
		}
	}
	return nil
}

// obstacleTo returns the folder at a path, or the file above it. Free holds the folders already looked at.
func obstacleTo(tree drift.Snapshot, name string, free map[string]bool) (string, error) {
	if entry, err := tree.Entry(name); err != nil || entry.Exists() {
		return name + "/", err
	}
	for folder := object.Parent(name); !free[folder]; folder = object.Parent(folder) {
		if file, err := tree.File(folder); err != nil || file.Exists() {
			return folder, err
		}
	}
	free[object.Parent(name)] = true
	return "", nil
}
