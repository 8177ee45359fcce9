package upkeep

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// PickRequest says which upstream commits to carry, and how far to go.
type PickRequest struct {
	Workspace     workspace.Options
	Revisions     []string // Commits, and ranges A..B.
	Reason        string   // In place of each commit's subject.
	DryRun        bool
	Commit        bool // Make one commit for each.
	AcceptLicence bool
	Messages      io.Writer
	Progress      io.Writer

	continues bool // It goes on with a pick that stopped.
	asOne     bool // That pick has staged several commits together, so they can only be committed together.
}

// Round is the pick of all the commits or, where each is committed, of one.
type Round struct {
	Commits []commits.Commit
	*Result
}

// PickResult is how far a pick got.
type PickResult struct {
	Rounds []Round
	Notes  []string
}

// Done reports whether nothing is left for a person to do.
func (r *PickResult) Done() bool {
	return !slices.ContainsFunc(r.Rounds, func(round Round) bool { return !round.Done() })
}

// picking is the part of a pick that one job carries.
type picking struct {
	commits  []commits.Commit
	later    []commits.Commit // They wait for jobs of their own.
	reason   string
	isSeries bool            // The job only writes them, and each has its commit already.
	memory   *commits.Memory // All the jobs share it.
	chain    *mirror.Chain   // Set where the job's tree is just what the last one planned.
}

// picker hands out the jobs of one pick.
type picker struct {
	SyncRequest
	checkout *task.Checkout
	wanted   []commits.Commit
	reason   string
	memory   *commits.Memory
	progress io.Writer
}

// job returns one for the wanted commits from one index up to another.
func (p *picker) job(from, to int) *job {
	pick := &picking{commits: p.wanted[from:to], later: p.wanted[to:], reason: p.reason, memory: p.memory}
	return &job{SyncRequest: p.SyncRequest, checkout: p.checkout, result: &Result{}, pick: pick}
}

// round picks the wanted commits from one index up to another, as one change.
func (p *picker) round(ctx context.Context, from, to int) ([]Round, error) {
	j := p.job(from, to)
	err := j.run(ctx, j.planPick)
	return []Round{{j.pick.commits, j.result}}, err
}

// commitEach makes one commit for each that is wanted: in series where it can, and otherwise one by one.
func (p *picker) commitEach(ctx context.Context) (all []Round, err error) {
	// What stops one series may be only its first commit. What stops two in a row is likely to stop them all.
	const mostMisses = 2
	misses := 0
	for len(all) < len(p.wanted) {
		var rounds []Round
		next := len(all)
		if misses < mostMisses && len(p.wanted)-next > 1 {
			if rounds, err = p.inSeries(ctx, next); len(rounds) > 0 {
				misses = 0
			} else {
				misses++
			}
		}
		if len(rounds) == 0 {
			p.showProgress(next)
			rounds, err = p.round(ctx, next, next+1)
		}
		all = append(all, rounds...)
		if err != nil || !all[len(all)-1].Done() {
			break
		}
	}
	return all, err
}

func (p *picker) showProgress(index int) {
	if p.progress != nil && len(p.wanted) > 1 {
		fmt.Fprintf(p.progress, "Picking commit %d of %d\r", index+1, len(p.wanted))
	}
}

// Pick carries single commits ahead of the pin, each time as [Sync] does: it plans, judges, writes,
// verifies and commits. It stops at the first that needs a person, and the same request goes on from there.
func Pick(ctx context.Context, checkout *task.Checkout, request PickRequest) (*PickResult, error) {
	result := &PickResult{}
	request.Workspace.Pinned, request.Workspace.History = true, true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	sides, err := w.LoadAll()
	if err != nil {
		return result, err
	}
	side, named, err := commits.Named(sides, request.Revisions)
	if err != nil {
		return result, err
	}
	pending, err := checkout.Pending(w, side)
	if err != nil {
		return result, err
	}
	commitsEach := request.Commit && !request.DryRun && !request.asOne
	if commitsEach && leftSeriesOf(pending, named) {
		if err := pending.TakeBack(); err != nil {
			return result, fmt.Errorf("an interrupted pick must be undone before it can start again, but %w", err)
		}
		return Pick(ctx, checkout, request)
	}
	wanted, err := result.sift(w, side, pending, named)
	if err != nil {
		return result, err
	}
	each := SyncRequest{
		Workspace: request.Workspace, DryRun: request.DryRun, Commit: request.Commit,
		AcceptLicence: request.AcceptLicence, Messages: request.Messages, continues: request.continues,
	}
	each.Workspace.Name, each.Workspace.Parent = side.Scope.Name, w
	p := &picker{each, checkout, wanted, request.Reason, commits.Remember(wanted), request.Progress}
	switch {
	case commitsEach:
		result.Rounds, err = p.commitEach(ctx)
	case len(wanted) > 0:
		result.Rounds, err = p.round(ctx, 0, len(wanted))
	}
	if err != nil || request.DryRun || !result.Done() {
		return result, err
	}
	return result, checkout.EndRange(side.Scope.Name)
}

// planPick is the planner of a pick.
func (j *job) planPick(u *Upstream, tools mirror.Move) (mirror.Plan, error) {
	wanted := commits.Plain(j.pick.commits)
	tools.History, tools.ConflictStyle, tools.MarkerSize = j.pick.memory.History(u.Side), sync.OnceValues(j.w.Repo.ConflictStyle), j.w.Repo.MarkerSize
	tools.Chain = j.pick.chain
	return planFromStart(u.Input, u.pending, func(in drift.Input) (mirror.Plan, error) { return mirror.Pick(in, tools, wanted, j.pick.reason) })
}

// sift returns the commits that there is something to pick of. Of those that a range names it passes some over, with a note.
func (r *PickResult) sift(w *workspace.Workspace, side *workspace.Side, pending *worktree.Pending, named []commits.Commit) (wanted []commits.Commit, err error) {
	judged, err := commits.Locate(side, named)
	if err != nil {
		return nil, err
	}
	done, err := pickedBefore(w, side, pending.Committed, named)
	if err != nil {
		return nil, err
	}
	inRows := commits.PicksIn(side.Baseline)
	for i := range named {
		c := &named[i]
		// The pick itself may have deleted our only file of that commit.
		isForeign := len(judged[i].Files) == 0 && !slices.Contains(inRows, object.Short(c.ID))
		switch {
		case c.IsMerge && !c.InRange:
			return nil, commits.RefuseMerge(c, "pick")
		case isForeign && !c.InRange:
			return nil, fmt.Errorf("%s touches no file that we hold, so there is nothing to pick; driftgate log lists the commits that do", c)
		case isForeign:
		case c.IsMerge:
			r.Notes = append(r.Notes, fmt.Sprintf("%s is a merge. Its commits are picked, and whatever it changed besides comes with a sync.", c))
		case c.InRange && isDeclined(side.Baseline, c.ID):
			r.Notes = append(r.Notes, fmt.Sprintf("%s is declined, and stays out.", c))
		case c.InRange && done[c.ID], c.InPin && judged[i].Content.Strong:
			r.Notes = append(r.Notes, fmt.Sprintf("Our copy has %s already.", c))
		default:
			wanted = append(wanted, *c)
		}
	}
	if len(wanted)+len(r.Notes) == 0 {
		r.Notes = append(r.Notes, "No commit of that range touches a file that we hold.")
	}
	return wanted, nil
}

// pickedBefore returns those of a range's commits that HEAD has from an earlier pick.
//
// The rows cannot tell alone: a revert takes a reason away, and a commit may be only half picked.
// So the content speaks too, as upstream had it at the last commit that a row or a message names.
func pickedBefore(w *workspace.Workspace, side *workspace.Side, rows *baseline.Baseline, named []commits.Commit) (map[object.ID]bool, error) {
	if !slices.ContainsFunc(named, func(c commits.Commit) bool { return c.InRange }) || w.Head.ID.IsZero() {
		return map[object.ID]bool{}, nil
	}
	named, err := upToLastPick(w, rows, named)
	if err != nil || len(named) == 0 {
		return nil, err
	}
	then := *side
	if last := &named[len(named)-1]; !last.InPin {
		if then.Input, err = side.At(last.ID); err != nil {
			return nil, err
		}
	}
	then.Downstream.Root = w.Head.Root
	judged, err := changes.Judge(&then, commits.IDs(named), changes.Options{})
	done := map[object.ID]bool{}
	for i, c := range judged {
		done[c.ID] = !slices.ContainsFunc(c.Files, func(f changes.File) bool {
			return f.State != changes.Carried && !rows.Record(f.Path).Why().HasPick(c.ID) && !onlyRenames(&named[i], f.Source)
		})
	}
	return done, err
}

// onlyRenames reports whether a commit does no more to a file than to name it, which a patched copy does not follow.
func onlyRenames(c *commits.Commit, source string) bool {
	edits, _ := c.Edits() // The pick reports what cannot be read.
	return slices.ContainsFunc(edits, func(e history.Change) bool { return e.Path == source && e.Before == e.After })
}

// upToLastPick drops the commits that follow the last one which a row, or a message of ours, calls picked.
func upToLastPick(w *workspace.Workspace, rows *baseline.Baseline, named []commits.Commit) ([]commits.Commit, error) {
	ours, err := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Grep: `^\(cherry picked from commit `, Messages: true})
	if err != nil {
		return nil, err
	}
	trailers := map[string]bool{}
	for _, commit := range ours {
		for line := range strings.Lines(commit.Message) {
			trailers[strings.TrimSpace(line)] = true
		}
	}
	picks := commits.PicksIn(rows)
	for i, c := range slices.Backward(named) {
		if slices.Contains(picks, object.Short(c.ID)) || trailers[pickTrailer(c.ID)] {
			return named[:i+1], nil
		}
	}
	return nil, nil
}
