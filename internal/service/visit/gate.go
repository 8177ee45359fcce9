package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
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
	var candidates []candidate
	var failures []error
	for _, pull := range pulls.all {
		head, err := headOf(d, pull)
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.head == head }); err != nil {
			failures = append(failures, fmt.Errorf("pull request %d: %w", pull.Number, err))
		} else if i >= 0 {
			candidates[i].pulls = append(candidates[i].pulls, pull)
		} else {
			candidates = append(candidates, candidate{head, []forge.Pull{pull}})
		}
	}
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

// gate writes a digest of the review's inputs into the status. While they stay
// the same, the status stands and no review runs.
func (c candidate) gate(ctx context.Context, d *downstream) error {
	head, bases, err := c.fetch(d)
	var inputs string
	if err == nil {
		inputs, err = c.inputs(ctx, d, &head, bases)
	}
	if err != nil {
		return errors.Join(err, c.set(ctx, d, notRun(d.site.Describe(err))))
	}
	if inputs == "" {
		return nil
	}
	tag := " [" + inputs[:12] + "]"
	standing, err := d.site.Forge.Status(ctx, d.FullName, c.head.String(), statusContext)
	decided := standing.State == forge.StatusSuccess || standing.State == forge.StatusFailure
	if err == nil && decided && standing.Author == d.self.Login && strings.HasSuffix(standing.Description, tag) {
		return nil
	}
	statuses := make([]forge.Status, len(c.pulls))
	for i, pull := range c.pulls {
		statuses[i] = statusOf(d, pull, &head, d.review(ctx, c.head, bases[i].ID))
	}
	worst := slices.MaxFunc(statuses, func(a, b forge.Status) int { return severity(a.State) - severity(b.State) })
	if worst.State != forge.StatusError {
		worst.Description += tag
	}
	if worst.State != standing.State || worst.State != forge.StatusError {
		zerolog.Ctx(ctx).Info().Str("pull", c.pulls[0].WebURL).Str("status", worst.Description).Msg("reviewed a pull request")
	}
	return c.set(ctx, d, worst)
}

func (c candidate) fetch(d *downstream) (head inspected, bases []gitrepo.Commit, err error) {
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

// inputs returns a digest of all that the verdict depends on beside the head, or
// "" where neither side has a config, as on a branch of web pages.
func (c candidate) inputs(ctx context.Context, d *downstream, head *inspected, bases []gitrepo.Commit) (string, error) {
	configured := false
	for _, commit := range append([]gitrepo.Commit{head.Commit}, bases...) {
		config, err := commit.Entry(drift.ConfigFile)
		if err != nil {
			return "", err
		}
		configured = configured || config.Exists()
	}
	if !configured {
		return "", nil
	}
	var parts []string
	for i, pull := range c.pulls {
		mergeBase, err := d.git().MergeBase(c.head, bases[i].ID)
		if err != nil {
			return "", err
		}
		name, isSync := syncedUpstream(pull)
		parts = append(parts, fmt.Sprint(mergeBase, isSync, name))
	}
	slices.Sort(parts)
	return digest(append(parts, d.site.Version, expiries(ctx, d, c.head))...), nil
}

// expiries lists the head's deferrals that have run out: they are how time changes a verdict.
func expiries(ctx context.Context, d *downstream, head object.ID) string {
	const unreadable = "unreadable" // The review says why.
	w, err := d.workspace(ctx, head, workspace.Options{})
	if err != nil {
		return unreadable
	}
	today := drift.Input{Today: d.now.UTC().Format(time.DateOnly)}
	var expired []string
	for _, scope := range w.Scopes {
		rows, _, err := w.Baseline(scope)
		if err != nil {
			return unreadable
		}
		for row := range rows.Rows("") {
			if row.Kind == baseline.Deferred && today.Expired(row) {
				expired = append(expired, row.Path)
			}
		}
	}
	return digest(expired...)
}

func (c candidate) set(ctx context.Context, d *downstream, status forge.Status) error {
	head := c.pulls[0].Head
	head.Commit, status.Context = c.head.String(), statusContext
	return d.site.Forge.SetStatus(ctx, d.FullName, head, status)
}
