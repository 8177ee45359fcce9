package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

const statusContext = "driftgate"

// candidate is a commit that is proposed for merging. It has one status,
// however many pull requests propose it, so the worst of their reviews counts.
type candidate struct {
	head  object.ID
	pulls []forge.Pull
}

// gatePulls gives the head of every open pull request its status. A review
// without a verdict is that pull request's error, and not the visit's.
func gatePulls(ctx context.Context, d *downstream, pulls *openPulls) error {
	candidates, failures := candidatesOf(d, pulls.all)
	heads := make([]object.ID, len(candidates))
	for i, c := range candidates {
		heads[i] = c.head
	}
	d.remote.Prefetch(heads)
	for _, c := range candidates {
		if ctx.Err() != nil {
			return errors.Join(append(failures, context.Cause(ctx))...)
		}
		if err := c.gate(ctx, d); err != nil {
			failures = append(failures, fmt.Errorf("pull request %d: %w", c.pulls[0].Number, err))
		}
	}
	return errors.Join(failures...)
}

// candidatesOf puts a merge queue's entries first, since those time out.
func candidatesOf(d *downstream, open []forge.Pull) (candidates []candidate, failures []error) {
	pulls := queued(d)
	for _, pull := range open {
		pull.Head.Pull = pull.Number
		pulls = append(pulls, pull)
	}
	for _, pull := range pulls {
		head, err := headOf(d, pull)
		if err != nil {
			failures = append(failures, fmt.Errorf("pull request %d: %w", pull.Number, err))
			continue
		}
		pull.Head.Commit = head.String()
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.head == head }); i >= 0 {
			candidates[i].pulls = append(candidates[i].pulls, pull)
		} else {
			candidates = append(candidates, candidate{head, []forge.Pull{pull}})
		}
	}
	return candidates, failures
}

// headOf believes git before the forge's API, which lags behind a push.
func headOf(d *downstream, pull forge.Pull) (object.ID, error) {
	if tip := d.tip(pull.Head.Branch); pull.Head.SameRepo && !tip.IsZero() {
		return tip, nil
	}
	if id, known := object.ParseID(pull.Head.Commit); known {
		return id, nil
	}
	commit, err := d.remote.Resolve(pull.Head.Ref)
	return commit.ID, err
}

// gate writes a [tag] into the status. While the tag stays the same, the status stands and no review runs.
func (c candidate) gate(ctx context.Context, d *downstream) error {
	head, bases, err := c.fetch(d)
	if err != nil {
		return c.giveUp(ctx, d, err)
	}
	if configured, err := someHaveConfig(append([]git.Commit{head.Commit}, bases...)); err != nil {
		return c.giveUp(ctx, d, err)
	} else if !configured {
		return nil // As on a branch of web pages.
	}
	inputs, unread := c.inputs(ctx, d, bases)
	now := tag{proposal: c.proposal(d), inputs: inputs}
	switch standing := c.standing(ctx, d); {
	case unread == nil && standing == now:
		return nil
	case unread != nil && standing.proposal == now.proposal:
		return keptDespite(unread) // The same commit could be read before, so the trouble is ours.
	}
	statuses := make([]forge.Status, len(c.pulls))
	for i, pull := range c.pulls {
		statuses[i] = statusOf(d, pull, &head, d.review(ctx, c.head, bases[i].ID))
	}
	worst := slices.MaxFunc(statuses, func(a, b forge.Status) int { return severity(a.State) - severity(b.State) })
	if unread == nil && worst.State != forge.StatusError {
		worst.Description += now.String()
	}
	zerolog.Ctx(ctx).Info().Str("pull", c.pulls[0].WebURL).Str("status", worst.Description).Msg("reviewed a pull request")
	return c.set(ctx, d, worst)
}

// giveUp marks a commit that could not be read, unless it has its verdict from before the trouble.
func (c candidate) giveUp(ctx context.Context, d *downstream, trouble error) error {
	if c.standing(ctx, d).proposal == c.proposal(d) {
		return keptDespite(trouble)
	}
	return errors.Join(trouble, c.set(ctx, d, notRun(d.site.Describe(trouble))))
}

func keptDespite(trouble error) error {
	return fmt.Errorf("it has not changed, so its status stands: %w", trouble)
}

func (c candidate) fetch(d *downstream) (head inspected, bases []git.Commit, err error) {
	if head, err = fetchAndInspect(d, c.head); err != nil {
		return head, nil, err
	}
	for _, pull := range c.pulls {
		base, err := d.fetchBranch(pull.Base)
		if err != nil {
			return head, nil, err
		}
		bases = append(bases, base)
	}
	return head, bases, nil
}

func someHaveConfig(commits []git.Commit) (bool, error) {
	for _, commit := range commits {
		if config, err := commit.Entry(drift.ConfigFile); err != nil || config.Exists() {
			return err == nil, err
		}
	}
	return false, nil
}

// set writes for each pull request, since on GitLab each has a pipeline of its own.
func (c candidate) set(ctx context.Context, d *downstream, status forge.Status) error {
	status.Context = statusContext
	var failures []error
	for _, pull := range c.pulls {
		failures = append(failures, d.site.Forge.SetStatus(ctx, d.FullName, pull.Head, status))
	}
	return errors.Join(failures...)
}
