package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/report/advice"
	"github.com/driftgate/driftgate/internal/text/merge"
)

const (
	transformsDetail = "the transforms changed"
	heldBackDetail   = "the transforms changed, and our patched copy could not be given that change"
	heldBackReason   = "The transforms changed, and our copy may lack that."
)

// heldBack returns a row that is red until a person records its file. It is a deferral
// of nothing that has long run out, which every release and both policies judge alike.
func heldBack(row baseline.Row) baseline.Row {
	row = undeferred(row)
	return deferredLike(baseline.Row{Upstream: row.Upstream, Kind: baseline.Deferred, Reason: heldBackReason, Deferral: baseline.DeferralCells{Until: "2000-01-01"}}, row)
}

func isHeldBack(row baseline.Row) bool {
	return row.Kind == baseline.Deferred && row.Reason == heldBackReason
}

// retransform plans that each patched copy gets what a change of the transforms does to its merge base.
// The untouched mirrors need no merge: the sync writes them anew.
func (s syncer) retransform() (Plan, error) {
	if !s.transformsChanged() {
		return Plan{}, nil
	}
	var entries []*entry
	var paths []drift.Path
	for i := range s.result.Paths {
		p := &s.result.Paths[i]
		e := &entry{Path: p, from: p, row: undeferred(p.Recorded())}
		isText := p.InScope() && p.Downstream.IsRegular() && e.row.Upstream.IsRegular()
		writtenAnew := s.isUntouchedMirror(e) && !e.isDeferred()
		if isText && !writtenAnew && !e.isEqual() && !isHeldBack(p.Recorded()) {
			entries, paths = append(entries, e), append(paths, *p)
		}
	}
	if err := Prefetch(&s.Input, paths); err != nil {
		return Plan{}, err
	}
	steps := make([][]Step, len(entries))
	err := parallel.Each(len(entries), func(i int) (err error) {
		if steps[i], err = s.retransformed(entries[i]); isUnreadable(err) {
			steps[i], err = holdBack(entries[i]), nil
		}
		return err
	})
	return newPlan(s.Baseline, slices.Concat(steps...)), err
}

// retransformed returns the entry's step, or none if the change does not concern its copy.
func (s syncer) retransformed(e *entry) ([]Step, error) {
	if s.Earlier == nil && s.Baseline.Transforms() != "" {
		return holdBack(e), nil // Nobody knows what the old transforms did.
	}
	change, err := s.changeOfTransforms(e)
	if err != nil {
		return nil, err
	}
	if missing, err := lacking(change.base, change.changed, ours(&s.Input, e.Name, e.Downstream)); err != nil || missing.Empty() {
		return nil, err
	}
	result, err := e.mergeCopy(&s.Input, merge.Labels{}, change)
	if err != nil || !result.clean() {
		return holdBack(e), err
	}
	covered, known, err := e.coveredBy(&s.Input, change, result.version)
	if err != nil || !known {
		return holdBack(e), err
	}
	step, row := e.step(Merge, transformsDetail), e.row
	if row.Downstream = covered.File; row.Kind == baseline.Mirror {
		row.Downstream = change.changed.File
	}
	step.write(result.version)
	step.setRow(deferredLike(e.Recorded(), row))
	if step, err = vet(&s.Input, e, step); step.Open {
		return holdBack(e), err
	}
	return []Step{step}, err
}

// changeOfTransforms returns the merge base under the old transforms and under the new.
func (s syncer) changeOfTransforms(e *entry) (change incoming, err error) {
	change.base = version{File: e.row.Upstream, snapshot: s.Upstream, path: e.Name, past: true}
	if s.Earlier != nil {
		earlier := s.Input
		earlier.Scope = s.Earlier
		if change.base, err = theirsThen(&earlier, e.Name, e.row.Upstream); err != nil {
			return change, err
		}
	}
	change.changed, err = theirsThen(&s.Input, e.Name, e.row.Upstream)
	return change, err
}

func holdBack(e *entry) []Step {
	step := e.open(Leave, heldBackDetail, advice.ApplyTransforms(e.Name))
	step.setRow(heldBack(e.Recorded()))
	return []Step{step}
}
