package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/service/board"
)

const branchPrefix = "driftgate/sync-"

// syncBranch keeps one upstream's branch and its pull request.
type syncBranch struct {
	*downstream
	name  string
	pulls *openPulls
	open  *forge.Pull  // Nil if there is none.
	ended []forge.Pull // Newest first. Read only where a new pull request is needed.
	found syncCommit   // The tip; zero if there is no such branch.

	audited board.Audit // The default branch's.
	fixes   fixes
}

func newSyncBranch(d *downstream, pulls *openPulls, name string) *syncBranch {
	b := &syncBranch{downstream: d, name: name, pulls: pulls}
	if open := pulls.from(name); len(open) > 0 {
		b.open = &open[len(open)-1]
	}
	return b
}

// state describes the open pull request.
func (b *syncBranch) state() board.Sync {
	switch {
	case b.open == nil:
		return board.Sync{State: board.NoSync}
	case b.open.Draft:
		return syncOf(board.Draft, b.open)
	}
	return syncOf(board.Proposed, b.open)
}

func syncOf(state board.SyncState, pull *forge.Pull) board.Sync {
	if pull == nil {
		return board.Sync{State: state}
	}
	return board.Sync{State: state, Number: pull.Number, URL: pull.WebURL}
}

// reconcile makes the branch and its pull request hold p, which is nil where no sync is needed.
// It does nothing for content that a person has declined, and only comments on a branch that a
// person has taken over. Otherwise it withdraws the pull request, or offers p.
func (b *syncBranch) reconcile(ctx context.Context, p *proposal, last board.Sync) (board.Sync, error) {
	if b.open == nil {
		if p == nil {
			return b.state(), nil
		}
		if last.State == board.Declined && last.Content == p.content {
			return last, nil // It spares Gitea a walk through all pull requests.
		}
		declined, err := b.declined(ctx, p.content)
		if err != nil {
			return b.state(), err
		}
		if declined != nil {
			sync := syncOf(board.Declined, declined)
			sync.Content = p.content
			return sync, nil
		}
	}
	why, err := b.reasonToHold(p)
	switch {
	case err != nil:
	case why != "":
		return syncOf(board.Held, b.open), b.commentOnce(ctx, why, last)
	case p == nil:
		err = b.withdraw(ctx)
	default:
		err = b.offer(ctx, p, last)
	}
	sync := b.state()
	if b.open != nil {
		sync.Mends, sync.MendsBasis = b.fixes.ids(), b.fixes.basis
	}
	return sync, err
}

// offer pushes first and writes the pull request second. The body names its
// commit, so a visit that was killed in between is finished by the next.
func (b *syncBranch) offer(ctx context.Context, p *proposal, last board.Sync) error {
	current, err := b.holdsProposal(p)
	if err != nil {
		return err
	}
	if current && !b.needsText() {
		return b.refreshFixes(ctx, p, last)
	}
	head := b.found
	if !current {
		id, err := p.commit(b.downstream)
		if err != nil {
			return err
		}
		if head, err = b.readSyncCommit(id); err != nil {
			return err
		}
	}
	run := b.review(ctx, head.ID, b.main.ID)
	// Another upstream's trouble makes this a draft, but does not hide it.
	if !slices.ContainsFunc(run.Upstreams, func(u gate.Upstream) bool { return u.Name == p.Scope.Name && u.Verdict != gate.NotRun }) {
		return fmt.Errorf("the sync cannot be reviewed, so it is not proposed: %w", run.Err)
	}
	if !current {
		if err := b.push(head.ID, b.name); err != nil {
			return err
		}
		zerolog.Ctx(ctx).Info().Str("branch", b.name).Stringer("commit", head.ID).Msg("pushed a sync")
	}
	b.fixes, err = b.findFixes(ctx, &head, p, last) // A failed audit does not hold the sync back.
	text := pullText(b.name, &head, &p.Planned, run, b.site.Forge.BodyLimit()-fixesLimit)
	return errors.Join(err, b.write(ctx, withFixes(text, b.fixes.advisories)))
}

// refreshFixes changes only that part of the body, since an advisory can be published long after its fix.
func (b *syncBranch) refreshFixes(ctx context.Context, p *proposal, last board.Sync) (err error) {
	b.fixes, err = b.findFixes(ctx, &b.found, p, last)
	if err != nil || b.fixes.basis == "" {
		return err
	}
	if !b.isOurs(*b.open) || withFixes(b.open.PullText, b.fixes.advisories) == b.open.PullText {
		return nil
	}
	// An audit can take minutes, in which a person may have edited the text or made it a draft.
	if isOpen, err := b.reloadPull(ctx); err != nil {
		return err
	} else if !isOpen {
		return b.startOver()
	}
	return b.write(ctx, withFixes(b.open.PullText, b.fixes.advisories))
}

// reloadPull reads the pull request anew, if it is still open.
func (b *syncBranch) reloadPull(ctx context.Context) (isOpen bool, err error) {
	now, err := b.site.Forge.OpenPulls(ctx, b.FullName)
	i := slices.IndexFunc(now, func(pull forge.Pull) bool { return pull.Number == b.open.Number })
	if i >= 0 {
		b.open = &now[i]
	}
	return i >= 0, err
}

// needsText reports whether the pull request is yet to be opened, or is ours and describes another commit.
func (b *syncBranch) needsText() bool {
	if b.open == nil {
		return true
	}
	return b.isOurs(*b.open) && readMarker(b.open.Body).commit != b.found.ID.String()
}

// holdsProposal reports whether the branch holds the proposal, though perhaps from older commits on either side.
func (b *syncBranch) holdsProposal(p *proposal) (bool, error) {
	tip := &b.found
	if !tip.intact || tip.content != p.content || tip.basis != p.basis {
		return false, nil
	}
	if tip.signer != b.site.Signer.fingerprint() {
		return false, nil
	}
	if tip.parent != b.main.ID {
		if b.open == nil {
			return false, nil
		}
		// The default branch may have dropped the parent, or taken the sync and reverted it.
		if base, err := b.git().MergeBase(tip.ID, b.main.ID); err != nil || base != tip.parent {
			return false, err
		}
	}
	if !p.HasHistory() {
		return tip.pin == p.Commit, nil
	}
	// Upstream may have rewritten the commit that the sync pins.
	if _, err := p.Source.Commit(tip.pin); errors.Is(err, git.ErrNoRevision) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return p.Source.IsAncestor(tip.pin, p.Commit)
}

func (b *syncBranch) write(ctx context.Context, text forge.PullText) (err error) {
	var pull forge.Pull
	switch {
	case b.open == nil:
		err = retryNotFound(ctx, func() (err error) {
			pull, err = b.site.Forge.CreatePull(ctx, b.FullName, b.name, b.DefaultBranch, text)
			return err
		})
	case b.isOurs(*b.open):
		pull, err = b.site.Forge.UpdatePull(ctx, b.FullName, *b.open, text)
	default:
		return nil
	}
	switch {
	case errors.Is(err, forge.ErrExists):
		return b.startOver()
	case err != nil:
		return err
	case b.open != nil && pull.State != forge.Open:
		// It has just ended, and its body must go on saying what the person saw.
		_, err = b.site.Forge.UpdatePull(ctx, b.FullName, pull, b.open.PullText)
		return errors.Join(err, b.startOver())
	}
	b.open = &pull
	b.pulls.put(pull)
	zerolog.Ctx(ctx).Info().Str("pull", pull.WebURL).Bool("draft", pull.Draft).Msg("proposed a sync")
	return nil
}

// withdraw marks the body before it closes, since nothing else tells this closing from a person's.
func (b *syncBranch) withdraw(ctx context.Context) error {
	if !b.isOurs(*b.open) {
		return nil
	}
	// A merge moves the default branch before it ends the pull request.
	isOpen, err := b.reloadPull(ctx)
	if err != nil {
		return err
	}
	if isOpen {
		if listed, err := b.remote.List(); err != nil {
			return err
		} else if listed.Branch(b.name) != b.found.ID {
			return b.startOver()
		}
		if _, err := b.site.Forge.UpdatePull(ctx, b.FullName, *b.open, withdrawnText(b.open.PullText)); err != nil {
			return err
		}
		if err := b.site.Forge.ClosePull(ctx, b.FullName, b.open.Number); err != nil {
			return err
		}
		zerolog.Ctx(ctx).Info().Str("pull", b.open.WebURL).Msg("closed a sync that is no longer needed")
	}
	b.pulls.remove(b.open.Number)
	b.open = nil
	return nil
}

// startOver returns the error on which [Site.Visit] tries again, since someone else has just changed something.
func (b *syncBranch) startOver() error {
	return fmt.Errorf("%s or its pull request %w; the next run looks again", b.name, git.ErrMoved)
}

// openPulls is a repository's open pull requests, kept up with the visit's own changes.
type openPulls struct {
	all   []forge.Pull
	known bool // Without the list, nothing may be pushed or opened.
}

func (d *downstream) listPulls(ctx context.Context) (*openPulls, error) {
	var all []forge.Pull
	err := retryNotFound(ctx, func() (err error) {
		all, err = d.site.Forge.OpenPulls(ctx, d.FullName)
		return err
	})
	if errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("%w; turn pull requests on for this repository", err)
	}
	return &openPulls{all, err == nil}, err
}

// retryNotFound repeats a call for a few seconds while its answer is "not found": a forge's API lags behind a push.
func retryNotFound(ctx context.Context, call func() error) error {
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		err := call()
		if !errors.Is(err, forge.ErrNotFound) || pause > 2*time.Second {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// from returns those from one of the repository's own branches.
func (p *openPulls) from(branch string) []forge.Pull {
	return slices.DeleteFunc(slices.Clone(p.all), func(pull forge.Pull) bool { return !pull.Head.SameRepo || pull.Head.Branch != branch })
}

func (p *openPulls) remove(number int) {
	p.all = slices.DeleteFunc(p.all, func(pull forge.Pull) bool { return pull.Number == number })
}

func (p *openPulls) put(pull forge.Pull) {
	p.remove(pull.Number)
	p.all = append(p.all, pull)
}

// isOurs reports whether the service wrote a pull request, and so may rewrite or close it.
func (d *downstream) isOurs(pull forge.Pull) bool {
	return pull.Author == d.self.Login || readMarker(pull.Body) != marker{}
}
