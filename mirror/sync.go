package mirror

import (
	"bytes"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type syncer struct {
	*advance
	Choices
}

// Sync plans how upstream's changes come into the downstream, keeping every local edit.
//
// The input's downstream should be a commit. The plan then depends on nothing
// that carrying it out changes before the baseline, so an interrupted sync plans the same again.
func Sync(in drift.Input, move Move, choices Choices) (Plan, error) {
	if err := choices.validate(); err != nil {
		return Plan{}, err
	}
	a, err := newAdvance(in, move)
	if err != nil {
		return Plan{}, err
	}
	s := syncer{a, choices}
	tasks, err := a.tasks(func(from, to *drift.Path) bool {
		if row := undeferred(from.Recorded()); leftOut(&row) && !from.Downstream.Exists() {
			return !to.Downstream.Exists()
		}
		return from.Downstream.Exists() != to.Downstream.Exists()
	})
	if err != nil {
		return Plan{}, err
	}
	steps, err := decideAll(tasks, s.decide)
	if err != nil {
		return Plan{}, err
	}
	if err := s.leaveObstructed(tasks, steps); err != nil {
		return Plan{}, err
	}
	digest := s.digestAfter(tasks, steps)
	plan := a.plan(steps)
	if plan.Baseline != nil {
		plan.Baseline = plan.Baseline.WithHead(a.Commit, digest)
	}
	notes, err := s.upstreamNotes(plan.Steps)
	plan.Notes = append(plan.Notes, notes...)
	return plan, err
}

// digestAfter keeps the old digest while a mirror waits for its rewrite, since only the digest tells it from an edit.
func (s syncer) digestAfter(tasks []task, steps []Step) string {
	for i := range tasks {
		if t := &tasks[i]; steps[i].Open && t.row.Downstream != t.row.Upstream && s.isUntouchedMirror(t) {
			return s.Baseline.Transforms()
		}
	}
	return s.Scope.Digest()
}

func (s syncer) decide(t *task) (Step, error) {
	step, err := s.carry(t)
	if chosen, keepOurs := s.choiceFor(t, step.Open || isGone(err)); chosen {
		markers := step.File
		step, err = s.choose(t, keepOurs)
		step.Disposable = markers
	}
	if err != nil || !step.Writes {
		return step, err
	}
	return s.vet(t, step)
}

func (s syncer) carry(t *task) (Step, error) {
	if deferral := t.from.Recorded(); deferral.Kind == baseline.Deferred && !t.due && t.Expected != t.Downstream {
		return t.step(Leave, "deferred until "+deferral.Deferral.Until), nil
	}
	if s.isUntouchedMirror(t) && t.Expected != t.Downstream {
		return s.take(t)
	}
	// An old copy that is gone proves nothing, but the merge below does not need it.
	if step, err := s.prove(t); step.Action != "" && err == nil || !t.due || err != nil && (!isGone(err) || t.Expected == t.Downstream) {
		return step, err
	}
	base, changed, err := upstreamChange(&s.Input, t.from.Name, t.row.Upstream, t.Path)
	if err != nil {
		return Step{}, err
	}
	if t.copied() == base.File {
		if t.row.Kind != baseline.Mirror && t.copied() != t.row.Downstream && !s.Scope.AllowsEdits() {
			// The pin moves on, so record --kind mirror would find its premise false.
			return t.overwritten("driftgate sync --theirs " + escape.Argument(t.Name)), nil
		}
		if t.row.Keeps == "" {
			return s.take(t)
		}
	}
	return s.merge(t, base, changed)
}

// isUntouchedMirror tells, without reading any content, that our copy holds nothing of ours.
func (s syncer) isUntouchedMirror(t *task) bool {
	if t.row.Kind != baseline.Mirror || t.copied() != t.row.Downstream || t.row.Keeps != "" {
		return false
	}
	// Under other transforms than the row's, its two blobs cannot be checked against each other.
	return t.row.Downstream == t.row.Upstream || s.transformsChanged() && t.from.Recorded().Kind == baseline.Mirror
}

// take makes our copy upstream's.
func (s syncer) take(t *task) (Step, error) {
	changed, err := theirs(&s.Input, t.Name, t.Upstream)
	step := t.step(Copy, "")
	switch before := t.copied(); {
	case t.renamed():
		step.Action = Rename
	case !changed.Exists():
		step.Action = Delete
	case !before.Exists():
		step.Action = Add
	case before.IsRegular() != changed.IsRegular() || !before.IsRegular() && before.Mode != changed.Mode:
		step.Action = ChangeType
	case before.Blob == changed.Blob:
		step.Action, step.Detail = ChangeMode, fmt.Sprintf("%s becomes %s", before.Mode, changed.Mode)
	case !t.due:
		step.Detail = "the transforms changed"
	}
	step.Writes, step.File, step.Content = true, changed.File, changed.made
	step.setRow(mirrorRow(t.Path, &t.row))
	return step, err
}

func (s syncer) merge(t *task, base, changed version) (Step, error) {
	if t.copied() != t.row.Downstream {
		if unresolved, err := hasNewMarkers(&s.Input, t.Path, t.copied()); err != nil || unresolved {
			return t.open(Conflict, "our copy still holds conflict markers", "resolve them, then "+recordCommand(t.Name)), err
		}
	}
	result, err := merge3(&s.Input, base, changed, ours(&s.Input, t.from.Name, t.copied()))
	if err != nil || result.refusal != "" {
		return t.open(Conflict, result.refusal, t.choiceCommands()), err
	}
	if t.row.Keeps != "" && result.clean() {
		if content, _, err := result.text(); err != nil || !bytes.Contains(content, []byte(t.row.Keeps)) {
			return t.open(Conflict, "the merged file would not contain "+quote.Always(t.row.Keeps)+", which its row keeps", t.choiceCommands()), err
		}
	}
	step := t.open(Conflict, quote.Count(result.conflicts, "conflict")+", marked in the file", "resolve the markers, then "+recordCommand(t.Name))
	if result.clean() {
		if step, err = s.recordMerge(t, result.File); err != nil {
			return step, err
		}
	}
	if row := t.from.Recorded(); step.Open && t.renamed() {
		row.Path = t.Name // The row stays behind, but goes where the file goes.
		step.setRow(row)
	}
	step.Writes, step.File, step.Content = t.renamed() || result.File != t.Downstream, result.File, result.made
	return step, nil
}

// recordMerge advances the row after a clean merge.
func (s syncer) recordMerge(t *task, result drift.File) (Step, error) {
	step, vouched := t.step(Merge, ""), result
	if t.renamed() {
		step.Action, step.Detail = Rename, "with our changes"
	}
	if t.row.Kind != baseline.Mirror && t.copied() != t.row.Downstream && !s.Scope.AllowsEdits() {
		// Our copy has an edit that nobody recorded. The merge keeps it, and the row must not vouch for it.
		recorded, err := s.mergeRecorded(t)
		gone := isGone(err)
		if err != nil && !gone {
			return Step{}, err
		}
		if vouched = recorded.File; gone || !recorded.clean() {
			// The merge is written all the same: a record before it would let upstream's change go.
			return t.open(step.Action, "our copy has edits that are not recorded", recordCommand(t.Name)), nil
		}
	}
	if result == t.Expected && (vouched == result || t.row.Kind == baseline.Mirror) {
		step.Detail = "upstream has our change now, so it is a mirror again"
	}
	step.setRow(t.advanced(vouched))
	return step, nil
}
