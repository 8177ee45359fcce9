// Package sync brings upstream's changes into the downstream. [Run] does so in a
// working tree, [Pick] does so for single commits, and [Refresh] notes what a person has carried there by hand.
// [Continue] finishes a sync or a pick that stopped at conflicts, and [Abort] undoes one.
// The service, which has no working tree, calls [Plan] and [Planned.Tree].
package sync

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
	"github.com/driftgate/driftgate/internal/task/check"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Request says what to sync, and how far to go.
type Request struct {
	Workspace     workspace.Options
	DryRun        bool
	Commit        bool
	AllowRewind   bool
	AcceptLicence bool
	Choices       mirror.Choices // With paths as the user typed them.
	Messages      io.Writer      // Gets the output of verify commands and hooks.

	continues bool // It goes on with what is under way.
}

// run is one sync in a working tree.
type run struct {
	Request
	Result
	checkout *task.Checkout
	w        *workspace.Workspace
	status   git.Status
	message  func() (git.Message, error)

	notes   *underway.Notes
	command underway.Command // For the notes.
	picks   []mirror.Commit

	format       func(*drift.Formatter, string, []byte) ([]byte, error)
	before       *run                     // The round that this one finishes, once its generators have run.
	outputs      map[string]mirror.Output // What they made.
	commitsLater bool                     // The commit waits for that second round.

	changes     []worktree.Change // What the plans write.
	earlier     []object.Edit     // Uncommitted files that belong in the commit, and that the plans do not write.
	own         []object.Edit     // The same for the config, its lists and the baselines.
	transaction *worktree.Transaction
	planned     drift.Snapshot // The tree that the gate judged.
}

// Run plans, judges the planned tree, writes it, verifies it and commits it, in that order.
// The result says how far it got also when there is an error.
func Run(ctx context.Context, checkout *task.Checkout, request Request) (*Result, error) {
	request.Workspace.AcceptOtherBytes = request.AllowRewind
	return withGenerators(ctx, func(earlier *run) (*run, error) {
		r := &run{Request: request, checkout: checkout, before: earlier}
		r.message = r.syncMessage
		if err := r.open(ctx); err != nil {
			return r, err
		}
		if err := r.plan(); err != nil {
			return r, err
		}
		return r, r.execute(ctx)
	})
}

// execute takes the upstreams' plans, whoever made them, as far as the request goes.
func (r *run) execute(ctx context.Context) error {
	r.holdCommitForGenerators()
	if err := r.begin(); err != nil {
		return err
	}
	if err := r.judgeAndGuard(); err != nil {
		return err
	}
	if r.stopAtNewLicence(r.AcceptLicence) || r.DryRun || !r.hasWork() {
		return nil
	}
	return r.carryOut(ctx)
}

func (r *run) hasWork() bool { return slices.ContainsFunc(r.Upstreams, (*Upstream).hasWork) }

func (r *run) open(ctx context.Context) (err error) {
	r.Workspace.History, r.format = true, r.formatter(ctx)
	if r.before != nil {
		r.Workspace.Parent, r.Workspace.Pinned, r.Workspace.Ref = r.before.w, true, ""
	}
	if r.w, err = r.checkout.Workspace(r.Workspace); err != nil {
		return err
	}
	if r.Choices.Ours, err = r.w.Paths(r.Choices.Ours); err != nil {
		return err
	}
	if r.Choices.Theirs, err = r.w.Paths(r.Choices.Theirs); err != nil {
		return err
	}
	if operation := r.w.Repo.Operation(); operation != "" && r.Request.Commit {
		return fmt.Errorf("a %s is in progress; finish or abort it before you use --commit", operation)
	}
	if r.notes = (&underway.Notes{}); !r.DryRun {
		r.notes, err = underway.Load(r.checkout.Writer)
	}
	return err
}

func (r *run) plan() error {
	sides, err := r.w.LoadAll()
	if err != nil {
		return err
	}
	for _, side := range sides {
		if earlier := r.notes.Of(side.Scope.Name); earlier != nil && r.continues {
			side.Ref = earlier.Command.Ref // The name that led to the pin.
		}
		if r.before != nil {
			side.Ref = r.before.Upstreams[len(r.Upstreams)].Ref
		}
		if err := r.refuseUncommittedOriginals(side); err != nil {
			return err
		}
		u := &Upstream{}
		if u.Planned, err = Plan(r.w, side, r.AllowRewind, r.Choices, r.tools()); err != nil {
			return r.w.About(side.Scope, err)
		}
		r.Upstreams = append(r.Upstreams, u)
	}
	for _, path := range slices.Concat(r.Choices.Ours, r.Choices.Theirs) {
		if r.before == nil && !slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return u.concerns(path) }) {
			r.Upstreams = nil
			return fmt.Errorf("there is nothing to choose for %s; driftgate sync --dry-run lists the paths that are open", quote.Path(path))
		}
	}
	return nil
}

// refuseUncommittedOriginals keeps a copy from being committed ahead of its original.
func (r *run) refuseUncommittedOriginals(side *workspace.Side) error {
	originals, err := r.w.UncommittedOriginals(side.Scope)
	// One that a sync has written is a copy too, and is committed with its row.
	originals = slices.DeleteFunc(originals, func(edit object.Edit) bool {
		return slices.ContainsFunc(r.w.Scopes, func(scope *drift.Scope) bool { return scope.Matches(edit.Path) })
	})
	if err != nil || !r.Request.Commit || len(originals) == 0 {
		return err
	}
	return fmt.Errorf("the original %s has changes that are not committed; commit them first, or sync without --commit and commit both together", quote.Path(originals[0].Path))
}

// reconcilePatches keeps one upstream's plan from spoiling another's patches.
func (r *run) reconcilePatches() error {
	var edits task.PatchEdits
	for _, u := range r.Upstreams {
		edits.Add(u.Scope, &u.Plan)
	}
	r.changes = edits.Once(r.changes)
	return cmp.Or(edits.RefuseTheft(r.w.AllScopes), edits.RefuseRivals())
}

// begin gathers what the plans write, and what else belongs in their commit.
func (r *run) begin() (err error) {
	if r.status, err = r.w.Status(); err != nil {
		return err
	}
	for _, u := range r.Upstreams {
		if u.uncommitted, err = findUncommitted(r.w, u.Side, r.status); err != nil {
			return err
		}
		changes := changesOf(&u.Plan)
		if r.continues && len(r.command.Picks) > 0 {
			r.buildOnEarlierRounds(u, changes)
		}
		r.changes = append(r.changes, changes...)
	}
	if err := r.reconcilePatches(); err != nil {
		return err
	}
	if r.earlier, err = r.earlierFiles(); err != nil {
		return err
	}
	if r.Request.Commit && r.hasWork() {
		if r.own, err = r.uncommittedOwnFiles(); err != nil {
			return err
		}
	}
	r.transaction, err = r.checkout.Begin(r.w.Head, r.changes)
	return err
}

// judgeAndGuard asks the gate about the planned tree while the guard looks for work that would be lost.
func (r *run) judgeAndGuard() error {
	guarded := make(chan error, 1)
	go func() { guarded <- r.guard() }()
	err := r.judge()
	return cmp.Or(err, <-guarded)
}

// judge looks at the working tree as it will be or, where a commit is wanted, at that commit.
func (r *run) judge() error {
	plans := make([]check.Planned, len(r.Upstreams))
	for i, u := range r.Upstreams {
		plans[i] = check.Planned{Input: u.Input, Plan: &u.Plan}
		plans[i].Input.Unmerged = u.unmergedAfter()
	}
	var further []object.Edit
	if r.Request.Commit {
		further = r.earlier
		for i := range plans {
			plans[i].Input.Downstream.Root = r.w.Head.Root
		}
	}
	verdicts, planned, err := check.Plans(plans, further...)
	if err != nil {
		return err
	}
	r.planned = planned
	for i, u := range r.Upstreams {
		u.Gate = verdicts[i]
		if u.Gate.Err != nil {
			return r.w.About(u.Scope, u.Gate.Err)
		}
	}
	return nil
}

func (r *run) commits() bool { return r.Request.Commit && r.Done() }

func (r *run) carryOut(ctx context.Context) error {
	message := sync.OnceValues(r.message)
	var background sync.WaitGroup
	defer background.Wait()
	batch := worktree.Batch{Source: r.planned.Store, CommitFollows: r.commits(), OnPublish: func() {
		// The file system takes renames one at a time, which leaves a core for the history.
		if r.commits() {
			background.Go(func() { _, _ = message() })
		}
	}}
	for _, u := range r.Upstreams {
		batch.Baselines = append(batch.Baselines, task.BaselineFile(u.Side, &u.Plan)...)
		batch.Copies = append(batch.Copies, u.Baseline)
	}
	if err := cmp.Or(r.storeRecorded(), r.note(batch.Baselines)); err != nil {
		return err
	}
	if err := r.transaction.Write(batch); err != nil {
		return err
	}
	r.Written = len(r.changes)+len(batch.Baselines) > 0
	r.offerToRerere()

	if r.awaitsGenerators() {
		return nil
	}
	if err := r.verifyAll(ctx); err != nil || !r.commits() {
		return err
	}
	text, err := message()
	if err != nil {
		return err
	}
	return r.commit(text)
}

// storeRecorded keeps the copies that rows name and no file holds, so that record can see whether their patch is lost.
func (r *run) storeRecorded() error {
	var copies []object.Edit
	for _, u := range r.Upstreams {
		for i := range u.Plan.Steps {
			if step := &u.Plan.Steps[i]; step.Recorded.File.Exists() {
				copies = append(copies, step.Recorded.Edit(step.Path))
			}
		}
	}
	if len(copies) == 0 {
		return nil
	}
	holding, err := r.planned.With(copies...)
	if err != nil {
		return err
	}
	return r.w.Repo.StoreBlobs(holding.Store, copies)
}

// synced returns every copy that this sync or an earlier one has written, by its path.
func (r *run) synced() map[string]object.File {
	files := make(map[string]object.File, len(r.changes)+len(r.earlier))
	for _, change := range r.changes {
		files[change.Path] = change.File
	}
	for _, edit := range r.earlier {
		files[edit.Path] = edit.File
	}
	return files
}
