package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/record"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Continued is how far [Continue] got. Either Sync is set, or Pick and its request.
type Continued struct {
	Sync        *Result
	Pick        *PickResult
	PickRequest PickRequest
}

// Continue records the resolutions that are staged. If no conflict is left, it goes on with the sync or the pick
// that is under way: to the same commit, whatever upstream has done since. The reason of the request's choices is added to each row.
func Continue(ctx context.Context, checkout *task.Checkout, request Request) (Continued, error) {
	c := continuation{Request: request, checkout: checkout, recorded: map[string]record.Result{}, waiting: map[string][]mirror.Step{}}
	syncs, err := underWay(checkout, request.Workspace.Name, "continue")
	if err != nil {
		return Continued{Sync: &Result{}}, err
	}
	if i := slices.IndexFunc(syncs, func(s *underway.Sync) bool { return len(s.Command.Picks) > 0 }); i >= 0 {
		syncs = syncs[i : i+1] // A pick makes commits of its own.
	}
	for _, s := range syncs {
		if err := c.record(s); err != nil {
			return Continued{Sync: &Result{}}, err
		}
	}
	return c.goOn(ctx, syncs)
}

// underWay returns the uncommitted syncs of all upstreams, or of the one that is named. There is at least one.
func underWay(checkout *task.Checkout, name, verb string) ([]*underway.Sync, error) {
	notes, err := underway.Load(checkout.Writer)
	if err != nil {
		return nil, err
	}
	syncs := slices.DeleteFunc(notes.Syncs, func(s *underway.Sync) bool { return name != "" && s.Name != name })
	if len(syncs) == 0 {
		return nil, fmt.Errorf("no sync or pick is under way here, so there is nothing to %s; git status shows what is not committed, "+
			"and driftgate record PATH accepts a resolution at any time", verb)
	}
	return syncs, nil
}

type continuation struct {
	Request
	checkout *task.Checkout
	recorded map[string]record.Result // By upstream.
	waiting  map[string][]mirror.Step
}

func (c *continuation) optionsFor(s *underway.Sync) workspace.Options {
	options := c.Workspace
	options.Name, options.Upstream, options.Pinned = s.Name, cmp.Or(options.Upstream, s.Command.Location), true
	return options
}

func (c *continuation) record(s *underway.Sync) error {
	look, err := s.Look(c.checkout.Repo)
	if err != nil {
		return err
	}
	rows, err := baseline.Parse(quote.Path(s.Baseline), look.Baseline)
	if err != nil {
		return err
	}
	if s.Interrupted(look.Baseline) {
		return errors.New("the last sync or pick was interrupted before it wrote the baseline; run that command again, or undo it with driftgate sync --abort")
	}
	request := record.Request{Workspace: c.optionsFor(s), Stage: true, Request: mirror.Request{AddReason: c.Choices.Reason, Resolved: map[string]mirror.Resolution{}}}
	open := s.Open(rows)
	for _, path := range slices.Sorted(maps.Keys(open)) {
		state := look.Copies[path]
		isOurs := state.OnDisk == open[path].Ours.File()
		switch {
		case state.Unmerged, !isOurs && state.Staged != state.OnDisk:
			c.waiting[s.Name] = append(c.waiting[s.Name], mirror.Step{Path: path, Action: mirror.Conflict, Open: true, Causes: []cause.Cause{cause.NoStagedResolution}})
			continue
		case isOurs && !state.Resolved:
			continue // Nothing shows that a person has chosen it, so the plan asks again.
		case isOurs && open[path].Reason+c.Choices.Reason == "" && !open[path].ProposesOurs():
			request.Resolved[path] = mirror.Resolution{Reasons: baseline.Reasons{baseline.KeptOursReason(s.Name, rows.Pin())}}
		}
		request.Paths = append(request.Paths, filepath.Join(c.checkout.Repo.Root, filepath.FromSlash(path)))
	}
	if len(request.Paths) > 0 {
		c.recorded[s.Name], err = record.Run(c.checkout, request)
	}
	return err
}

func (c *continuation) goOn(ctx context.Context, syncs []*underway.Sync) (result Continued, err error) {
	command := syncs[0].Command
	c.Commit = c.Commit || !slices.ContainsFunc(syncs, func(s *underway.Sync) bool { return !s.Command.Commit })
	if c.Workspace.Pinned = true; len(syncs) == 1 {
		c.Workspace = c.optionsFor(syncs[0])
	}
	switch {
	case len(c.waiting) > 0:
		result.Sync, err = c.stop(ctx)
		c.show(result.Sync)
	case len(command.Picks) > 0:
		result.PickRequest = PickRequest{
			Workspace: c.Workspace, Revisions: command.Picks, Reason: command.Reason, Commit: c.Commit,
			AcceptLicence: c.AcceptLicence || command.AcceptLicence, Messages: c.Messages, continues: true, asOne: command.AsOne,
		}
		if result.Pick, err = Pick(ctx, c.checkout, result.PickRequest); len(result.Pick.Rounds) > 0 {
			c.show(result.Pick.Rounds[0].Result)
		}
	default:
		c.Choices, c.continues = mirror.Choices{}, true
		c.AcceptLicence = c.AcceptLicence || command.AcceptLicence
		result.Sync, err = Run(ctx, c.checkout, c.Request)
		c.show(result.Sync)
	}
	return result, err
}

// stop judges the working tree as it is, and lists the conflicts that are left.
func (c *continuation) stop(ctx context.Context) (*Result, error) {
	r := &run{Request: c.Request, checkout: c.checkout}
	r.Request.Commit = false
	if err := r.open(ctx); err != nil {
		return &r.Result, err
	}
	sides, err := r.w.LoadAll()
	if err != nil {
		return &r.Result, err
	}
	for _, side := range sides {
		plan := mirror.Plan{Steps: c.waiting[side.Scope.Name]}
		r.Upstreams = append(r.Upstreams, &Upstream{Planned: Planned{side, plan}, uncommitted: uncommitted{isSync: true}})
	}
	r.Waiting = true
	return &r.Result, r.judge()
}

// show puts what was recorded ahead of the steps that followed.
func (c *continuation) show(result *Result) {
	for _, u := range result.Upstreams {
		recorded := c.recorded[u.Scope.Name]
		later := slices.DeleteFunc(u.Plan.Steps, func(step mirror.Step) bool {
			return step.Action == mirror.UpdateRow && slices.ContainsFunc(recorded.Steps, func(s mirror.Step) bool { return s.Path == step.Path })
		})
		u.Plan.Steps, u.Plan.Notes = slices.Concat(recorded.Steps, later), slices.Concat(recorded.Notes, u.Plan.Notes)
		result.Written = result.Written || recorded.Written
	}
}
