package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Judged is the verdict on one upstream, and what it was reached from.
// Its snapshots can be read until the workspace closes.
type Judged struct {
	gate.Upstream
	Side     *workspace.Side // Nil if it could not be loaded.
	Compared drift.Result
}

// Checked is the verdict on a workspace.
type Checked struct {
	gate.Result
	Judged []*Judged // In the order of Upstreams.
}

// CheckOptions says what a task needs beside the verdict.
type CheckOptions struct {
	ListMirrors bool // Compared lists the plain mirrors too.
	// Amend may change the findings of an upstream that was compared, before its verdict is drawn. It gets them in turn.
	Amend func(*Judged) error
}

// Check judges each upstream that the workspace selects. As with [gate.Check], an error means that there is no verdict.
func Check(w *workspace.Workspace, options CheckOptions) (result Checked, err error) {
	result.Judged = workspace.JudgeEach(w, options.judge, unjudged)

	verdicts := make([]gate.Upstream, len(result.Judged))
	for i, judged := range result.Judged {
		if err := options.amend(judged); err != nil {
			result.Judged[i] = unjudged(judged.Side.Scope, err)
		}
		verdicts[i] = result.Judged[i].Upstream
	}
	result.Result, err = gate.Conclude(w.Label, verdicts)
	return result, err
}

func unjudged(scope *drift.Scope, cause error) *Judged {
	return &Judged{Upstream: gate.Unjudged(scope, cause)}
}

func (o CheckOptions) judge(side *workspace.Side) *Judged {
	judged := &Judged{Side: side}
	judged.Upstream, judged.Compared = gate.JudgeLoaded(side, o.ListMirrors, false)
	return judged
}

func (o CheckOptions) amend(judged *Judged) error {
	switch {
	case o.Amend == nil, judged.Side == nil:
		return nil
	case judged.Err != nil && !errors.Is(judged.Err, gate.ErrBrokenControl):
		return judged.Err
	}
	return o.Amend(judged)
}

// Planned is a plan, and the input whose downstream it is to change.
type Planned struct {
	Input drift.Input
	Plan  *mirror.Plan
}

// JudgePlans judges the tree that some plans and further edits would leave, once for each plan.
// It also returns that tree, whose store has every planned blob.
//
// A red path is only reported, but a verdict with an Err must stop the plans. A broken
// control gives one even in a red tree, where it could hide what a plan has got wrong.
func JudgePlans(all []Planned, further ...object.Edit) (verdicts []gate.Upstream, tree drift.Snapshot, err error) {
	together := combine(all, further)
	for _, planned := range all {
		in, err := planned.after(together)
		if err != nil {
			return nil, tree, err
		}
		verdict, _ := gate.Judge(in)
		if i := slices.IndexFunc(verdict.Controls, isBroken); i >= 0 {
			verdict.Err = fmt.Errorf("%w: %s", gate.ErrBrokenControl, verdict.Controls[i].Detail)
		}
		verdicts, tree = append(verdicts, verdict), in.Downstream
	}
	return verdicts, tree, nil
}

func isBroken(c controls.Control) bool { return c.Result == controls.Broken }

// outcome is what all the plans do together.
type outcome struct {
	edits     []object.Edit
	lenders   object.Lenders                // The upstream of each planned blob.
	upstreams object.Store                  // All of them, for any other blob.
	baselines map[string]*baseline.Baseline // The new ones, by their upstreams' names.
	trees     map[object.ID]drift.Snapshot  // By the root that they were made from, which most plans share.
}

func combine(all []Planned, further []object.Edit) *outcome {
	o := &outcome{lenders: object.Lenders{}, baselines: map[string]*baseline.Baseline{}, trees: map[object.ID]drift.Snapshot{}}
	for _, planned := range all {
		edits, store := planned.Plan.Edits(), planned.Input.Upstream.Store
		for _, edit := range edits {
			if edit.File.Exists() {
				o.lenders[edit.File.Blob] = store
			}
		}
		o.edits, o.upstreams = append(o.edits, edits...), object.Either(o.upstreams, store)
		o.baselines[planned.Input.Scope.Name] = planned.Plan.Baseline
	}
	o.edits = append(o.edits, further...)
	return o
}

func (o *outcome) treeFrom(downstream drift.Snapshot) (drift.Snapshot, error) {
	if tree, made := o.trees[downstream.Root]; made {
		return tree, nil
	}
	tree, err := downstream.With(o.edits...)
	tree.Store = object.Either(object.Either(tree.Store, o.lenders), o.upstreams)
	o.trees[downstream.Root] = tree
	return tree, err
}

// after returns the input as it is once all plans are carried out. Where
// upstreams overlap, the others' new rows decide who owns a file.
func (p *Planned) after(together *outcome) (in drift.Input, err error) {
	in = p.Input
	in.Baseline = cmp.Or(p.Plan.Baseline, in.Baseline)
	in.Scope, err = p.Plan.ScopeAfter(in.Scope)
	if err != nil {
		return in, err
	}
	if in.Downstream, err = together.treeFrom(in.Downstream); err != nil {
		return in, err
	}
	in.Rivals = maps.Clone(in.Rivals)
	for name, overlapping := range in.Rivals {
		overlapping.Baseline = cmp.Or(together.baselines[name], overlapping.Baseline)
		in.Rivals[name] = overlapping
	}
	if in.Scope.SameRepository {
		in.Upstream = in.Downstream // A plan may have written an original too.
	}
	return in, nil
}
