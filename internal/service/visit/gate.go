package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/task/review"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/history"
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
func (d *downstream) gatePulls(ctx context.Context, pulls *openPulls) error {
	candidates, failures := d.candidatesOf(pulls.all)
	return errors.Join(append(failures, d.gateAll(ctx, candidates))...)
}

func (d *downstream) gateAll(ctx context.Context, candidates []candidate) error {
	var failures []error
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
func (d *downstream) candidatesOf(open []forge.Pull) (candidates []candidate, failures []error) {
	pulls := d.queued()
	for _, pull := range open {
		pull.Head.Pull = pull.Number
		pulls = append(pulls, pull)
	}
	for _, pull := range pulls {
		head, err := d.headOf(pull)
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
func (d *downstream) headOf(pull forge.Pull) (object.ID, error) {
	if tip := d.tip(pull.Head.Branch); pull.Head.SameRepo && !tip.IsZero() {
		return tip, nil
	}
	if id, known := object.ParseID(pull.Head.Commit); known {
		return id, nil
	}
	commit, err := d.remote.Resolve(pull.Head.Ref)
	return commit.ID, err
}

// gate reviews the commit against each pull request's base, and sets the worst result as its status.
//
// The service keeps no state, so the status is its own cache: its description ends with a [tag], and while the
// tag stays the same no review runs. If the commit cannot be read, a status whose terms still match is kept,
// so that an outage turns no reviewed pull request red.
func (c candidate) gate(ctx context.Context, d *downstream) error {
	head, bases, err := c.fetch(d)
	if err != nil {
		return c.giveUp(ctx, d, err)
	}
	configured, err := someHaveConfig(append([]history.Commit{head.Commit}, bases...))
	if err != nil {
		return c.giveUp(ctx, d, err)
	}
	if !configured {
		return nil // As on a branch of web pages.
	}
	inputs, unread := c.inputs(ctx, d, bases)
	now := tag{terms: c.terms(d), inputs: inputs}
	switch last := c.currentTag(ctx, d); {
	case unread == nil && last == now:
		return nil
	case unread != nil && last.terms == now.terms:
		return statusKept(unread) // The same commit could be read before, so the trouble is ours.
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
func (c candidate) giveUp(ctx context.Context, d *downstream, cause error) error {
	if c.currentTag(ctx, d).terms == c.terms(d) {
		return statusKept(cause)
	}
	return errors.Join(cause, c.set(ctx, d, notRun(d.site.Describe(cause))))
}

func statusKept(cause error) error {
	return fmt.Errorf("it has not changed, so its status stands: %w", cause)
}

func (c candidate) fetch(d *downstream) (head syncCommit, bases []history.Commit, err error) {
	if head, err = d.fetchSyncCommit(c.head); err != nil {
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

func someHaveConfig(commits []history.Commit) (bool, error) {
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
	if status.State != forge.StatusSuccess {
		status.URL = c.reviewURL(d)
	}
	var failures []error
	for _, pull := range c.pulls {
		failures = append(failures, d.site.Forge.SetStatus(ctx, d.FullName, pull.Head, status))
	}
	return errors.Join(failures...)
}

const termsDigits, inputsDigits = 6, 10

// tag ends the description of a status that has a verdict. It holds
// two digests of all that the verdict depends on beside the commit.
type tag struct {
	terms  string // What the forge's API says, which is known also when a fetch fails.
	inputs string // What git says: merge bases, frozen paths and expired deferrals.
}

func (t tag) String() string { return " [" + t.terms + t.inputs + "]" }

func readTag(description string) tag {
	digits, isClosed := strings.CutSuffix(description[strings.LastIndexByte(description, '[')+1:], "]")
	if !isClosed || len(digits) != termsDigits+inputsDigits {
		return tag{}
	}
	return tag{digits[:termsDigits], digits[termsDigits:]}
}

// currentTag returns the tag of the verdict that this account gave all the pull requests. In doubt it is zero.
func (c candidate) currentTag(ctx context.Context, d *downstream) (common tag) {
	for i, pull := range c.pulls {
		status, err := d.site.Forge.Status(ctx, d.FullName, pull.Head, statusContext)
		decided := status.State == forge.StatusSuccess || status.State == forge.StatusFailure
		if err != nil || !decided || status.Author != d.self.Login {
			return tag{}
		}
		if link := c.reviewURL(d); status.State == forge.StatusFailure && link != "" && status.URL != link {
			return tag{}
		}
		if i > 0 && readTag(status.Description) != common {
			return tag{}
		}
		common = readTag(status.Description)
	}
	return common
}

// termsOf lists the properties of a pull request that bear on its commit's verdict.
func termsOf(pull forge.Pull) string {
	name, isSync := syncedUpstream(pull)
	return fmt.Sprintf("%q %t %q %t", pull.Base, isSync, name, isUnguardedDraft(pull))
}

func (c candidate) terms(d *downstream) string {
	parts := make([]string, len(c.pulls))
	for i, pull := range c.pulls {
		parts[i] = termsOf(pull)
	}
	slices.Sort(parts)
	return digest(append(slices.Compact(parts), d.site.Version)...)[:termsDigits]
}

// inputs covers the terms too, since their own digest is short enough for a deliberate collision.
func (c candidate) inputs(ctx context.Context, d *downstream, bases []history.Commit) (string, error) {
	w, err := d.workspace(ctx, c.head, workspace.Options{})
	if err != nil {
		return "", err
	}
	var parts []string
	for i, pull := range c.pulls {
		mergeBase, err := d.git().MergeBase(c.head, bases[i].ID)
		if err != nil {
			return "", err
		}
		frozen, err := frozenPaths(w, bases[i])
		if err != nil {
			return "", err
		}
		parts = append(parts, fmt.Sprint(termsOf(pull), mergeBase, frozen))
	}
	slices.Sort(parts)
	expired, err := expiredDeferrals(w, d.now)
	if err != nil {
		return "", err
	}
	return digest(slices.Concat(parts, expired, []string{d.site.Version})...)[:inputsDigits], nil
}

// frozenPaths lists what the base's tip freezes, which binds a pull request that started before it too.
func frozenPaths(w *workspace.Workspace, base history.Commit) (frozen []string, err error) {
	scopes, err := review.ScopesAtTip(w, base.Snapshot)
	for _, scope := range scopes {
		if len(scope.Frozen) > 0 {
			frozen = append(frozen, fmt.Sprintf("%q %q", scope.Name, scope.Frozen))
		}
	}
	return frozen, err
}

// expiredDeferrals lists the head's deferrals that have run out: they are how time changes a verdict.
func expiredDeferrals(w *workspace.Workspace, now time.Time) (expired []string, err error) {
	today := drift.Input{Today: now.UTC().Format(time.DateOnly)}
	for _, scope := range w.Scopes {
		rows, _, err := w.Baseline(scope)
		if err != nil {
			return nil, err
		}
		for row := range rows.Rows("") {
			if row.Kind == baseline.Deferred && today.Expired(row) {
				expired = append(expired, row.Path)
			}
		}
	}
	return expired, nil
}
