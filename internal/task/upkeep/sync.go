// Package upkeep keeps the copies and their baselines up to date. Start with [Sync], which brings upstream's changes into a working tree.
//
// [Pick] does the same for single commits, [Continue] finishes either after conflicts, and [Abort] undoes it.
// [Record] writes down why our copies differ, [Decline] which upstream commits we do not want,
// and [Refresh] what a person has carried by hand. The service, which has no working tree, calls [Plan] and [Planned.Tree].
package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// SyncRequest says what to sync, and how far to go.
type SyncRequest struct {
	Workspace     workspace.Options
	DryRun        bool
	Commit        bool
	AllowRewind   bool
	AcceptLicence bool
	Choices       mirror.Choices // With paths as the user typed them.
	Messages      io.Writer      // Gets the output of generators, verify commands and hooks.

	continues bool // It goes on with what is under way.
}

// job is one pass through the stages: a sync, or one commit's worth of a pick.
type job struct {
	SyncRequest
	checkout *task.Checkout
	w        *workspace.Workspace
	result   *Result
	pick     *picking // Nil in a sync.
}

// planner plans for one upstream. Tools has the formatter, the prover, and the generators' outputs once they have run.
type planner func(u *Upstream, tools mirror.Move) (mirror.Plan, error)

// Sync syncs a working tree. The result says how far it got also when there is an error.
func Sync(ctx context.Context, checkout *task.Checkout, request SyncRequest) (*Result, error) {
	request.Workspace.AcceptOtherBytes = request.AllowRewind
	j := &job{SyncRequest: request, checkout: checkout, result: &Result{}}
	return j.result, j.run(ctx, j.planSync)
}

// run is a sync from start to end: plan, judge, guard, write, verify, commit.
// Nothing in the working tree changes before write.
func (j *job) run(ctx context.Context, plan planner) error {
	request := j.SyncRequest
	if err := j.openAndPlan(plan); err != nil {
		return err
	}
	d, err := j.draft()
	if err != nil {
		return err
	}
	if tookBack, err := j.takeBackOutdated(d); err != nil {
		return err
	} else if tookBack {
		j.SyncRequest, *j.result = request, Result{}
		return j.run(ctx, plan)
	}
	transaction, err := j.checkout.Begin(j.w.Head, d.changes)
	if err != nil {
		return err
	}

	guarded := make(chan error, 1)
	go func() { guarded <- j.guard(d, transaction) }()
	planned, err := j.judge(d)
	if err := cmp.Or(err, <-guarded); err != nil {
		return err
	}
	if j.result.stopAtNewLicence(j.AcceptLicence) || j.DryRun || d.isEmpty {
		return nil
	}

	message := sync.OnceValues(j.message)
	var prepare func()
	if j.commits() {
		prepare = func() { _, _ = message() }
	}
	if err := j.write(d, transaction, planned, prepare); err != nil {
		return err
	}
	if err := j.verify(ctx, d); err != nil {
		return err
	}
	if !j.commits() {
		return nil
	}
	text, err := message()
	if err != nil {
		return err
	}
	return j.commit(d, transaction, planned, text)
}

// commits reports whether a commit is wanted, and nothing has stood in its way so far.
func (j *job) commits() bool { return j.Commit && j.result.Done() }

// status is how the index and the working tree differed from HEAD when the job began.
func (j *job) status() git.Status { return j.result.Upstreams[0].pending.Status }

// open reads the working tree, each upstream, and what is pending for it.
func (j *job) open() (upstreams []*Upstream, err error) {
	underWay, err := j.resumable()
	if err != nil {
		return nil, err
	}
	j.keepUpstream(underWay)
	j.Workspace.History = true
	if j.w, err = j.checkout.Workspace(j.Workspace); err != nil {
		return nil, err
	}
	if j.Choices.Ours, err = j.w.Paths(j.Choices.Ours); err != nil {
		return nil, err
	}
	if j.Choices.Theirs, err = j.w.Paths(j.Choices.Theirs); err != nil {
		return nil, err
	}
	if operation := j.w.Repo.Operation(); operation != "" && j.Commit {
		return nil, fmt.Errorf("a %s is in progress; finish or abort it before you use --commit", operation)
	}
	sides, err := j.w.LoadAll()
	if err != nil {
		return nil, err
	}
	if sides, err = j.keepTargets(sides, underWay); err != nil {
		return nil, err
	}
	for _, side := range sides {
		pending, err := j.checkout.Pending(j.w, side)
		if err != nil {
			return nil, err
		}
		upstreams = append(upstreams, &Upstream{Planned: Planned{Side: side}, pending: pending, finishes: pending.IsSync})
	}
	return upstreams, nil
}

// plan puts the upstreams and their plans into the result. If the plans ask for generators, it runs those and plans again.
func (j *job) plan(upstreams []*Upstream, plan planner) (err error) {
	tools := mirror.Move{Format: j.checkout.Formatter()}
	provers := map[*Upstream]mirror.Prover{}
	for _, u := range upstreams {
		if provers[u], err = j.prover(u, upstreams); err != nil {
			return err
		}
		tools.Prove, tools.Siblings = provers[u], siblingsOf(u, upstreams)
		if u.Plan, err = plan(u, tools); err != nil {
			return err
		}
		j.result.Upstreams = append(j.result.Upstreams, u)
	}
	for _, path := range slices.Concat(j.Choices.Ours, j.Choices.Theirs) {
		if !slices.ContainsFunc(upstreams, func(u *Upstream) bool { return u.concerns(path) }) {
			j.result.Upstreams = nil
			return fmt.Errorf("there is nothing to choose for %s; driftgate sync --dry-run lists the paths that are open", quote.Path(path))
		}
	}
	if tools.Outputs, err = j.generate(); err != nil || len(tools.Outputs) == 0 {
		return err
	}
	for _, u := range upstreams {
		if !u.has(mirror.Generate) {
			continue
		}
		tools.Prove, tools.Siblings = provers[u], siblingsOf(u, upstreams)
		if u.Plan, err = plan(u, tools); err != nil {
			return err
		}
	}
	return nil
}

// siblingsOf returns the inputs of the other upstreams that come from the same place.
func siblingsOf(u *Upstream, upstreams []*Upstream) (siblings []drift.Input) {
	for _, other := range upstreams {
		if other != u && other.Scope.Location() == u.Scope.Location() {
			siblings = append(siblings, other.Input)
		}
	}
	return siblings
}

// planSync is the planner of a sync.
func (j *job) planSync(u *Upstream, tools mirror.Move) (mirror.Plan, error) {
	if j.continues {
		u.Ref = cmp.Or(u.pending.Command().Ref, u.Ref) // The name that led to the pin.
	}
	if err := j.refuseUncommittedOriginals(u.Scope); err != nil {
		return mirror.Plan{}, err
	}
	planned, err := Plan(j.w, u.Side, u.pending, j.AllowRewind, j.Choices, tools)
	if err != nil {
		return mirror.Plan{}, j.w.About(u.Scope, err)
	}
	u.Versions = u.versionsBetween(u.pending.Committed.Pin(), u.Commit)
	return planned.Plan, nil
}

// planFromStart plans from [worktree.Start], so that a rerun after a crash makes the same plan.
// If a row has changed since HEAD, it uses the file on disk, unless the plan from HEAD gives that very file.
// Without pending, the input's downstream is a commit.
func planFromStart(in drift.Input, pending *worktree.Pending, plan func(drift.Input) (mirror.Plan, error)) (mirror.Plan, error) {
	in.AllowEmpty = true // The gate on the planned tree refuses an empty map.
	if pending == nil {
		return plan(in)
	}
	start, err := pending.Start()
	if err != nil {
		return mirror.Plan{}, err
	}
	if start.Snapshot, err = withScripts(start.Snapshot, &in); err != nil {
		return mirror.Plan{}, err
	}
	in.Downstream = start.Snapshot
	first, err := plan(in)
	if err != nil {
		return mirror.Plan{}, err
	}
	onDisk := start.RowMoved
	for i := range first.Steps {
		step := &first.Steps[i]
		if file, isEdited := start.Edited[step.Path]; isEdited && needsFileOnDisk(in.Scope, step) {
			onDisk[step.Path] = file
		}
	}
	if len(onDisk) == 0 {
		return first, nil
	}
	for _, change := range changesOf(&first) {
		file := onDisk[change.Path]
		isItsConflict := file.Exists() && slices.Contains(change.Disposable, file)
		if file == change.File || isItsConflict {
			delete(onDisk, change.Path)
		}
	}
	if len(onDisk) == 0 {
		return first, nil
	}
	if in.Downstream, err = start.With(editsOf(onDisk)...); err != nil {
		return mirror.Plan{}, err
	}
	return plan(in)
}

// needsFileOnDisk reports a row that must not advance on HEAD's copy alone. The file on
// disk may have lost the change, and where edits are allowed, the gate would never say so.
func needsFileOnDisk(scope *drift.Scope, step *mirror.Step) bool {
	return scope.AllowsEdits() && step.Action == mirror.UpdateRow && !step.Writes
}

// judge has the gate look at the working tree as it will be or, where a commit is wanted, at that commit. It returns that tree.
func (j *job) judge(d *draft) (drift.Snapshot, error) {
	upstreams := j.result.Upstreams
	plans := make([]task.Planned, len(upstreams))
	for i, u := range upstreams {
		plan := u.Plan
		plan.Baseline = cmp.Or(d.rows, plan.Baseline)
		plans[i] = task.Planned{Input: u.Input, Plan: &plan}
		plans[i].Input.Unmerged = u.unmergedAfter()
		if j.Commit {
			plans[i].Input.Downstream.Root = j.w.Head.Root
		}
	}
	var further []object.Edit
	if j.Commit {
		further = d.earlier
	}
	verdicts, planned, err := task.JudgePlans(plans, further...)
	if err != nil {
		return planned, err
	}
	for i, u := range upstreams {
		u.Gate = verdicts[i]
		if u.Gate.Err != nil {
			return planned, j.w.About(u.Scope, u.Gate.Err)
		}
	}
	return planned, nil
}
