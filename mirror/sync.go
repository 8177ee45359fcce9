package mirror

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
)

// Choices settle paths without a merge. Each is a file or a folder.
type Choices struct {
	Ours   []string // Keep our copy, and record that upstream's change was passed over.
	Theirs []string // Take upstream's file, and give our divergence up.
	Reason string   // For the rows of Ours.
}

type syncer struct {
	*advance
	Choices
}

// Sync plans how upstream's changes come into the downstream, keeping every local edit.
//
// The input's downstream should be a commit. The plan then depends on nothing
// that carrying it out changes before the baseline, so an interrupted sync plans the same again.
func Sync(in drift.Input, move Move, choices Choices) (Plan, error) {
	a, err := newAdvance(in, move)
	if err != nil {
		return Plan{}, err
	}
	s := syncer{a, choices}
	tasks, err := a.tasks(func(from, to *drift.Path) bool {
		row := undeferred(from.Recorded())
		return from.Downstream.Exists() != to.Downstream.Exists() || !from.Downstream.Exists() && leftOut(&row)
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
	plan, err := a.plan(steps)
	if err != nil {
		return Plan{}, err
	}
	if plan.Baseline != nil {
		plan.Baseline = plan.Baseline.WithHead(a.Commit, a.Scope.Digest())
	}
	notes, err := s.upstreamNotes(plan.Steps)
	plan.Notes = append(plan.Notes, notes...)
	return plan, err
}

func (t *task) isIn(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return object.Within(t.Name, path) || object.Within(t.from.Name, path) })
}

func (s syncer) decide(t *task) (Step, error) {
	step, err := s.carry(t)
	switch {
	case t.due && t.isIn(s.Ours), t.isIn(s.Theirs) && (t.due || slices.Contains(s.Theirs, t.Name) && t.Expected != t.Downstream):
		markers := step.File
		if step, err = s.choose(t); step.Action != "" {
			step.Disposable = markers
		}
	case err != nil:
		return step, err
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
			return t.overwritten(), nil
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

func (t *task) choiceCommands() string {
	return fmt.Sprintf("driftgate sync --ours %s, or --theirs", quote.Argument(t.Name))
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
	step := t.step(Merge, "")
	if result.conflicts > 0 {
		step = t.open(Conflict, quote.Count(result.conflicts, "conflict")+", marked in the file", "resolve the markers, then "+recordCommand(t.Name))
		if row := t.from.Recorded(); t.renamed() {
			row.Path = t.Name
			step.setRow(row)
		}
	} else if step, err = s.recordMerge(t, result); err != nil || step.Open && step.Action == Conflict {
		return step, err
	}
	step.Writes, step.File, step.Content = t.renamed() || result.File != t.Downstream, result.File, result.made
	return step, nil
}

// recordMerge advances the row after a clean merge.
func (s syncer) recordMerge(t *task, result merged) (Step, error) {
	if t.row.Keeps != "" {
		if content, _, err := result.text(); err != nil || !bytes.Contains(content, []byte(t.row.Keeps)) {
			return t.open(Conflict, "the merged file would not contain "+quote.Always(t.row.Keeps)+", which its row keeps", t.choiceCommands()), err
		}
	}
	step, vouched := t.step(Merge, ""), result.File
	if t.renamed() {
		step.Action, step.Detail = Rename, "with our changes"
	}
	if result.File == t.Expected {
		step.Detail = "upstream has our change now, so it is a mirror again"
	}
	if t.row.Kind != baseline.Mirror && t.copied() != t.row.Downstream && !s.Scope.AllowsEdits() {
		// Our copy has an edit that nobody recorded. The merge keeps it, and the row must not vouch for it.
		recorded, err := s.mergeRecorded(t)
		if err != nil && !isGone(err) {
			return Step{}, err
		}
		if vouched = recorded.File; err != nil || !recorded.clean() {
			return t.open(Conflict, "our copy has edits that are not recorded", recordCommand(t.from.Name)+", then sync again"), nil
		}
	}
	step.setRow(t.advanced(vouched))
	return step, nil
}

// choose takes one side whole.
func (s syncer) choose(t *task) (Step, error) {
	if !t.isIn(s.Ours) || t.copied() == t.Expected {
		step, err := s.take(t)
		step.Detail = "upstream's, as chosen"
		return step, err
	}
	if unresolved, err := hasNewMarkers(&s.Input, t.Path, t.copied()); err != nil || unresolved {
		return t.open(Conflict, "our committed copy holds conflict markers", "resolve them, then "+recordCommand(t.Name)), err
	}
	passedOver := fmt.Sprintf("Kept ours over the change in %s %s.", s.Scope.Name, object.Short(s.Commit))
	row := baseline.Row{Path: t.Name, Upstream: t.Upstream, Downstream: t.copied(), Kind: baseline.Patch, Keeps: t.row.Keeps,
		Reason: cmp.Or(s.Reason, strings.TrimSpace(t.row.Reason+" "+passedOver))}
	if !row.Downstream.Exists() {
		row.Kind, row.Keeps = baseline.Omitted, ""
	} else if !row.Upstream.Exists() {
		row.Kind = baseline.Local
	}
	step := t.step(UpdateRow, "ours, as chosen")
	step.Writes, step.File = row.Downstream.IsRegular() && !s.Scope.IsFrozen(t.Name) || t.renamed(), row.Downstream
	step.setRow(row)
	var err error
	step.Missing, err = lacks(&s.Input, t.from.Name, t.row.Upstream, t.Path, row.Downstream)
	return step, err
}
