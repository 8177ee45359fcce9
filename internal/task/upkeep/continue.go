package upkeep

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
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Aborted is what [Abort] has undone.
type Aborted = worktree.Aborted

// Abort undoes the syncs and picks that are not committed, of all upstreams or of the one that is named, and keeps all other work.
// It reads neither the config nor the upstream.
func Abort(checkout *task.Checkout, name string) (Aborted, error) {
	syncs, err := underWay(checkout, name, "abort")
	if err != nil {
		return Aborted{}, err
	}
	return checkout.Abort(syncs)
}

// underWay returns the uncommitted syncs of all upstreams, or of the one that is named. There is at least one.
func underWay(checkout *task.Checkout, name, verb string) ([]*worktree.UnderWay, error) {
	syncs, err := checkout.UnderWay(name)
	if err == nil && len(syncs) == 0 {
		err = fmt.Errorf("no sync or pick is in progress here, so there is nothing to %s; git status shows what is not committed, "+
			"and driftgate record PATH accepts a resolution at any time", verb)
	}
	return syncs, err
}

// Continued is how far [Continue] got. Either Sync is set, or Pick and its request.
type Continued struct {
	Sync        *Result
	Pick        *PickResult
	PickRequest PickRequest
	// Recorded holds the resolutions that were recorded before an error. Without one, they are among the steps.
	Recorded []Recorded
}

// Continue records the resolutions that are staged. If no conflict is left, it goes on with the sync or the pick
// that is under way: to the same commit, whatever upstream has done since. The reason of the request's choices is added to each row.
func Continue(ctx context.Context, checkout *task.Checkout, request SyncRequest) (result Continued, err error) {
	syncs, err := underWay(checkout, request.Workspace.Name, "continue")
	if err != nil {
		return Continued{Sync: &Result{}}, err
	}
	if i := slices.IndexFunc(syncs, func(s *worktree.UnderWay) bool { return len(s.Command().Picks) > 0 }); i >= 0 {
		syncs = syncs[i : i+1] // A pick makes commits of its own.
	}
	recorded, waiting := map[string]Recorded{}, map[string][]mirror.Step{}
	for _, s := range syncs {
		var open []mirror.Step
		recorded[s.Name], open, err = recordResolutions(checkout, s, request)
		if err != nil {
			result.Sync = &Result{}
			return result, err
		}
		if recorded[s.Name].Written {
			result.Recorded = append(result.Recorded, recorded[s.Name])
		}
		if len(open) > 0 {
			waiting[s.Name] = open
		}
	}

	command := syncs[0].Command()
	request.Commit = request.Commit || !slices.ContainsFunc(syncs, func(s *worktree.UnderWay) bool { return !s.Command().Commit })
	request.AcceptLicence = request.AcceptLicence || command.AcceptLicence
	request.Choices, request.continues = mirror.Choices{}, true
	request.Workspace.Pinned = true
	if len(syncs) == 1 {
		request.Workspace = optionsFor(syncs[0], request.Workspace)
	}
	switch {
	case len(waiting) > 0:
		result.Sync, err = listWaiting(checkout, request, waiting)
	case len(command.Picks) > 0:
		result.PickRequest = PickRequest{
			Workspace: request.Workspace, Revisions: command.Picks, Reason: command.Reason, Commit: request.Commit,
			AcceptLicence: request.AcceptLicence, Messages: request.Messages, continues: true, asOne: command.AsOne,
		}
		result.Pick, err = Pick(ctx, checkout, result.PickRequest)
	default:
		result.Sync, err = Sync(ctx, checkout, request)
	}
	switch {
	case err != nil:
		return result, err
	case result.Sync != nil:
		result.Sync.show(recorded)
	case len(result.Pick.Rounds) > 0:
		result.Pick.Rounds[0].show(recorded)
	}
	result.Recorded = nil
	return result, nil
}

func optionsFor(s *worktree.UnderWay, options workspace.Options) workspace.Options {
	options.Name, options.Upstream, options.Pinned = s.Name, cmp.Or(options.Upstream, s.Command().Location), true
	return options
}

// recordResolutions records the conflicts of one upstream whose resolutions are staged, and returns a step for each that still waits.
func recordResolutions(checkout *task.Checkout, s *worktree.UnderWay, request SyncRequest) (recorded Recorded, waiting []mirror.Step, err error) {
	if command := s.Command(); s.Interrupted() {
		if command.Continued || len(command.Picks) > 0 {
			return recorded, nil, nil // Its target is known, so going on repeats it.
		}
		return recorded, nil, errors.New("the last sync was interrupted before it wrote the baseline; run that command again, or undo it with driftgate sync --abort")
	}
	reason, open := request.Choices.Reason, s.Conflicts()
	resolutions := mirror.Request{AddReason: reason, Resolved: map[string]mirror.Resolution{}}
	for _, path := range slices.Sorted(maps.Keys(open)) {
		conflict, state := open[path], s.State(path)
		isOurs := state.OnDisk == conflict.Ours
		switch {
		case state.Unmerged, !isOurs && state.Staged != state.OnDisk:
			waiting = append(waiting, mirror.Step{Path: path, Action: mirror.Conflict, Open: true, Causes: []cause.Cause{cause.NoStagedResolution}})
			continue
		case isOurs && !state.Resolved:
			continue // Nothing shows that a person has chosen it, so the plan asks again.
		case isOurs && conflict.Reason+reason == "" && !conflict.ProposesOurs():
			resolutions.Resolved[path] = mirror.Resolution{Reasons: baseline.Reasons{baseline.KeptOursReason(s.Name, s.Rows.Pin())}}
		}
		resolutions.Paths = append(resolutions.Paths, filepath.Join(checkout.Repo.Root, filepath.FromSlash(path)))
	}
	if len(resolutions.Paths) > 0 {
		recorded, err = Record(checkout, RecordRequest{Workspace: optionsFor(s, request.Workspace), Request: resolutions, Stage: true})
	}
	return recorded, waiting, err
}

// listWaiting judges the working tree as it is, and lists the conflicts that are left.
func listWaiting(checkout *task.Checkout, request SyncRequest, waiting map[string][]mirror.Step) (*Result, error) {
	request.Commit = false
	j := &job{SyncRequest: request, checkout: checkout, result: &Result{}}
	upstreams, err := j.open()
	if err != nil {
		return j.result, err
	}
	for _, u := range upstreams {
		u.Plan.Steps, u.finishes = waiting[u.Scope.Name], true
	}
	j.result.Upstreams, j.result.Waiting = upstreams, true
	_, err = j.judge(&draft{})
	return j.result, err
}

// show puts what was recorded for each upstream ahead of the steps that followed.
func (r *Result) show(all map[string]Recorded) {
	for _, u := range r.Upstreams {
		recorded := all[u.Scope.Name]
		later := slices.DeleteFunc(u.Plan.Steps, func(step mirror.Step) bool {
			return step.Action == mirror.UpdateRow && slices.ContainsFunc(recorded.Steps, func(s mirror.Step) bool { return s.Path == step.Path })
		})
		u.Plan.Steps, u.Plan.Notes = slices.Concat(recorded.Steps, later), slices.Concat(recorded.Notes, u.Plan.Notes)
		r.Written = r.Written || recorded.Written
	}
}
