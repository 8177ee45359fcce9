package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/threeway"
)

// carryNewTransforms gives each edited copy what a change of the transforms or the patches does to its merge base, which stays.
// The sync then starts from that outcome. It writes untouched mirrors anew, unless they wait or may have to leave a commit out.
func (p *planner) carryNewTransforms() error {
	if !p.MayDeriveAnew() {
		return nil
	}
	var files []*file
	var paths []drift.Path
	for i := range p.result.Paths {
		f := newFile(&p.result.Paths[i])
		isText := f.InScope() && f.Downstream.IsRegular() && (f.record.Base.IsRegular() || len(f.record.Why().Picks()) > 0)
		mayNeedMerge := f.isDeferred() || (f.Behind() && len(p.Declined)+len(p.DeclinedElsewhere) > 0)
		isWrittenAnew := p.isUntouchedMirror(f) && !mayNeedMerge
		if isText && !isWrittenAnew && !f.isEqual() && f.record.Hold() == "" {
			files, paths = append(files, f), append(paths, *f.Path)
		}
	}
	if err := p.PrefetchMerges(paths); err != nil {
		return err
	}
	originals := make([]drift.File, len(files))
	for i, f := range files {
		var err error
		if originals[i], err = p.originalOf(f); err != nil {
			return err
		}
	}
	steps := make([]Step, len(files))
	err := parallel.Each(len(files), func(i int) error {
		f := files[i]
		step, err := p.transformAnew(f, originals[i])
		if step.Open || threeway.IsUnreadable(err) {
			step, err = f.open(Leave, cause.Held{Hold: baseline.HoldTransforms, Path: f.Name}), nil
			step.setRecord(f.record.Held(baseline.HoldTransforms))
		}
		steps[i] = step
		return err
	})
	if err != nil {
		return err
	}
	return p.prepare(NewPlan(p.Baseline, slices.DeleteFunc(steps, func(step Step) bool { return step.Path == "" })))
}

// originalOf returns upstream's file that a copy was made from: its merge base or, if picks have added it, what the last one made.
func (p *planner) originalOf(f *file) (drift.File, error) {
	picks := f.record.Why().Picks()
	if f.record.Base.Exists() || p.History == nil {
		return f.record.Base, nil
	}
	picked, err := p.History.Picked(picks[len(picks)-1], f.Name)
	return picked.After, err
}

// transformAnew returns the zero Step if the change does not concern the copy.
func (p *planner) transformAnew(f *file, original drift.File) (step Step, err error) {
	change, why := &incoming{}, cause.TransformsChanged
	switch {
	case !original.IsRegular():
		return step, nil
	case !p.transformsChanged():
		change.Change, why = p.ChangeOfPatches(f.Path), cause.PatchesChanged
	case p.ScopeOfRows == nil && p.Baseline.Transforms() != "":
		return f.open(Leave), nil // Nobody knows what the old transforms did.
	default:
		change.Change, err = p.ChangeOfTransforms(f.Name, original)
	}
	if err != nil {
		return step, err
	}
	if has, err := change.IsIn(p.Ours(f.Name, f.Downstream)); err != nil || has {
		return step, err
	}
	step, err = p.carry(f, change, func(covered drift.Blob) (baseline.Record, error) {
		record := f.record
		record.Ours = covered.File
		if record.Kind == baseline.Mirror {
			record.Ours = change.After.File
		}
		return record, nil
	})
	if err != nil || step.Open {
		return step, err
	}
	step.Action, step.Causes = Merge, []cause.Cause{why}
	return p.vet(f, f.Upstream, step)
}
