package mirror

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
)

// planner is what every plan that carries upstream's changes starts from.
type planner struct {
	drift.Input
	Move
	result   drift.Result
	prepared Plan         // What Input already includes.
	labels   merge.Labels // For conflict markers.
	isPick   bool         // The merge bases stay.
	picking  object.ID    // The commit that a pick carries.
}

// newPlanner compares, and lets the rows follow a map that has moved.
func newPlanner(in drift.Input, move Move) (*planner, error) {
	in.All, in.Only = false, ""
	result, err := drift.Compare(in)
	if err != nil {
		return nil, err
	}
	p := &planner{Input: in.Pooled(), Move: move, result: result, labels: labelsFor(in.Scope, in.Commit)}
	followed, err := followMaps(&p.Input, result.Paths, move.Pinned)
	if err != nil {
		return nil, err
	}
	return p, p.prepare(followed)
}

func labelsFor(scope *drift.Scope, commit object.ID) merge.Labels {
	return merge.Labels{Ours: "ours", Theirs: scope.Name + " " + object.Short(commit)}
}

// prepare carries a plan out in memory, so that the planner starts from its outcome.
func (p *planner) prepare(plan Plan) error {
	p.prepared = p.prepared.then(plan)
	if plan.Baseline == nil && len(plan.Edits()) == 0 {
		return nil
	}
	outcome, err := plan.Outcome(p.Input)
	if err != nil {
		return err
	}
	p.Input = outcome.Pooled()
	p.result, err = drift.Compare(p.Input)
	return err
}

func (p *planner) transformsChanged() bool { return p.Baseline.Transforms() != p.Scope.Digest() }

// sinceBase returns upstream's raw change to each file since its merge base.
func (p *planner) sinceBase(files []*file) func(i int) balance.Change {
	return func(i int) balance.Change {
		f := files[i]
		return balance.Change{Before: p.Upstream.BlobOf(f.Name, f.record.Base).Old(), After: p.Upstream.BlobOf(f.Name, f.Upstream)}
	}
}

// files lists the copies that have an original and may need a step. A rename is one file, and classify gives each its state.
func (p *planner) files(classify func(*file) (state, error)) ([]*file, error) {
	var files []*file
	var due []drift.Path
	for i := range p.result.Paths {
		path := &p.result.Paths[i]
		if !path.HasOriginal() || isAsExpected(path) || isUnmappedNeed(path) {
			continue
		}
		f := newFile(path)
		files = append(files, f)
		f.due = p.IsDue(path)
		if f.due {
			due = append(due, *path)
		}
	}
	if err := p.PrefetchMerges(due); err != nil {
		return nil, err
	}
	files, err := p.pairRenames(files)
	if err != nil {
		return nil, err
	}
	if err := p.askAboutOurRenames(files); err != nil {
		return nil, err
	}
	if err := p.assignCommits(files); err != nil {
		return nil, err
	}
	if files, err = p.assignBackports(files); err != nil {
		return nil, err
	}
	for _, f := range files {
		gained, err := gainedDeclines(&p.Input, f.from, p.History)
		if err != nil {
			return nil, err
		}
		if len(gained) > 0 && p.Scope.AllowsEdits() && !f.isEqual() {
			f.ask(Leave, cause.HoldsDeclined{Commit: gained[0]}) // A new row would cover the edit.
		}
	}
	return files, p.classify(files, classify)
}

func isAsExpected(path *drift.Path) bool {
	return path.Finding == "" && path.Expected == path.Downstream
}

// classify gives each file its state, unless it already waits for a person.
func (p *planner) classify(files []*file, classify func(*file) (state, error)) error {
	return parallel.Each(len(files), func(i int) error {
		f := files[i]
		switch hold := f.record.Hold(); {
		case f.Due == drift.StoppedTransform:
			f.ask(Leave, cause.StoppedTransform)
		case hold == "", hold == baseline.HoldReverted, f.isEqual() && !hasUndonePatch(f.from):
		case hold == baseline.HoldNeeded:
			f.ask(Conflict, cause.Held{Hold: hold, Path: f.from.Name}) // So that the choice of a directory reaches it.
		default:
			f.ask(Leave, cause.Held{Hold: hold, Path: f.from.Name})
		}
		err := f.derivation.prepare(p, f)
		switch {
		case threeway.IsUnreadable(err):
			f.state, f.question = undecided, f.unreadable(err)
			return nil
		case err == nil && f.state != undecided:
			f.state, err = classify(f)
		}
		return err
	})
}

// steps turns each file into a step, in the same order.
func (p *planner) steps(files []*file, decide func(*file) (Step, error)) ([]Step, error) {
	steps := make([]Step, len(files))
	err := parallel.Each(len(files), func(i int) error {
		step, err := decide(files[i])
		if err == nil {
			err = p.showDeclined(files[i], &step)
		}
		if threeway.IsUnreadable(err) {
			step, err = files[i].unreadable(err), nil
		}
		steps[i] = step
		return err
	})
	if err != nil {
		return nil, err
	}
	return steps, p.holdOmissions(files, steps)
}

// plan moves the pin along with the rows, and says whether other terms come in.
func (p *planner) plan(steps []Step, digest string, notes []string) (Plan, error) {
	steps, err := p.withHeldDeclined(steps)
	if err != nil {
		return Plan{}, err
	}
	plan := p.prepared.then(NewPlan(p.Baseline, steps))
	if err := p.endOverruledDeletions(&plan); err != nil {
		return Plan{}, err
	}
	if plan.Baseline != nil || digest != p.Baseline.Transforms() || p.pinMustMove() {
		plan.Baseline = p.Pin(cmp.Or(plan.Baseline, p.Baseline), digest)
	}
	found, err := p.syncedTerms(steps)
	plan.Relicensed, plan.Notes = found.Changes, slices.Concat(plan.Notes, notes, found.Notes)
	if len(plan.Relicensed) > 0 && p.Scope.StopsAtNewLicence() && plan.Baseline == nil {
		// The pin moves past a new licence in any case, so that it stops only one sync.
		plan.Baseline = p.Pin(p.Baseline, p.Baseline.Transforms())
	}
	return plan, err
}

// pinMustMove reports whether the old pin would hide, from record and from a
// pinned check, which rows are behind now.
func (p *planner) pinMustMove() bool {
	switch {
	case !p.Archive.IsPinnedBy(p.Baseline.Archive()):
		return true // The config may be the only other place that says which version we hold.
	case p.Commit == p.Baseline.Pin():
		return false
	case p.Rewind, p.Pinned.Format == 0:
		return true
	}
	in := p.Input
	in.Upstream = p.Pinned
	atPin, err := drift.Compare(in)
	if err != nil {
		return true // A pin that cannot be compared with is worth leaving.
	}
	onlyBehind := func(paths []drift.Path) []drift.Path {
		return slices.DeleteFunc(slices.Clone(paths), func(path drift.Path) bool { return !path.Behind() })
	}
	return !slices.EqualFunc(onlyBehind(atPin.Paths), onlyBehind(p.result.Paths), func(x, y drift.Path) bool {
		return x.Name == y.Name && x.Upstream == y.Upstream
	})
}
